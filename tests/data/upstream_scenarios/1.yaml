# The scenarios of Paddle's own compatibility test, in the payload spelling of 3.0.0.
op_patches:
  - op_name: builtin.parameter
    actions:
      - {action: modify_attr, object: parameter_name, type: pir::StrAttribute, default: fc_0}
      - {action: modify_output_attr, object: stop_gradient, type: pir::BoolAttribute, default: "false"}
  - op_name: builtin.constant
    actions:
      - {action: modify_attr, object: value, type: pir::FloatAttribute, default: 1.0}
      - {action: modify_output_type, object: 0, type: pir::Float64Type}
  - op_name: test1.operation4
    actions:
      - {action: modify_attr, object: op4_attr1, type: pir::ArrayAttribute, default: [type: pir::Int64Attribute]}
      - {action: add_attr, object: dtype, type: paddle::dialect::DataTypeAttribute, default: Undefined(ALL_DTYPE)}
      - {action: add_attr, object: place, type: paddle::dialect::PlaceAttribute, default: [0, 0, ""]}
      - {action: add_attr, object: sizes, type: paddle::dialect::IntArrayAttribute, default: [2, 2, 2]}
  - op_name: test1.operation3
    actions:
      - {action: delete_input, object: 0}
op_pair_patches:
  - op_pair: [test1.operation4, test1.operation3]
    actions:
      - {action: delete_value, object: [0, 0]}
