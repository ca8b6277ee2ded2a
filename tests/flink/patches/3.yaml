op_patches:
  - op_name: pd_op.relu
    actions:
      - {action: add_attr, object: note, type: pir::StrAttribute, data: from a patch}
