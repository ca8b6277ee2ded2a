# From 3.3.1 to 3.3.1+acme. Drafted from the signatures: settle each `undecided` step, add `native: true`
# where Paddle's own loader applies an entry, and add any change of meaning, which no signature shows.
op_patches:
  - op_name: [pd_op.acme_gate]
    actions:
      - {action: add_op, reason: "only our chip has it"}
  - op_name: [pd_op.conv2d]
    actions:
      - {action: modify_attr, object: groups, type: pir::Int64Attribute, was: pir::Int32Attribute}
  - op_name: [pd_op.relu]
    actions:
      - {action: insert_input, object: 1}