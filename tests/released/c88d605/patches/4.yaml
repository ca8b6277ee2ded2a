op_patches:
  - op_name: pd_op.tanh
    actions:
      - {action: add_attr, object: reviewed_by, type: pir::StrAttribute, data: platform}
