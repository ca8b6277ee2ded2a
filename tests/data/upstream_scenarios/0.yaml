op_patches:
  - op_name: builtin.parameter
    actions:
      - {action: add_attr, object: new_attribute, type: pir::StrAttribute, data: new.attribute}
  - op_name: test.operation1
    actions:
      - {action: modify_attr, object: op1_attr1, type: pir::StrAttribute, data: first}
      - {action: delete_attr, object: op1_attr2}
      - {action: add_attr, object: op1_attr3, type: pir::StrAttribute, data: third}
      - {action: modify_name, data: test1.operation1}
  - op_name: test.operation2
    actions:
      - {action: add_output, object: 0, type: pir::DenseTensorType, data: [pir::Float32Type, [-1], NCHW, [], 0]}
      - {action: add_output_attr, object: op2_attr1, type: pir::BoolAttribute, data: true}
op_pair_patches:
  - op_pair: [test1.operation1, test1.operation2]
    actions:
      - {action: add_value, object: [1, 0], type: pir::DenseTensorType, data: [pir::Int32Type, [1], NCHW, [], 0]}
type_patches:
  - type_name: pir::Float32Type
    actions:
      - {action: modify_name, type: pir::Float64Type}
attr_patches:
  - attr_name: pir::FloatAttribute
    actions:
      - {action: modify_name, type: pir::DoubleAttribute}
