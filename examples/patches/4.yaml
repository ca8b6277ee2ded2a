# A team's own patch: their operator gained an attribute with file version 4.
op_patches:
  - op_name: custom_op.fused_gate
    actions:
      - {action: add_attr, object: temperature, type: pir::FloatAttribute, data: 1.0}
