# Another release saved the model. files.yaml describes the fields.

- patterns: ['unknown attr \w{1,60}? for parse']
  causes:
    - code: attribute-too-new
      check: A later release saved the model than the one that loads it.
      remedy: &convert-or-upgrade >-
        Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the installed release. If that refuses the model, it names
        the oldest release that can run it.
    - {code: malformed, check: "`pirfleet audit MODEL` calls the model invalid."}

- texts: [Type of attribute, attr type not support, "Element in array list MUST be pir::", "elementwise MUST be pir::"]
  patterns:
    - '(strides | paddings | target_shape) is not right'
    - 'is not pir::\w{1,20} attribute'
    - '(attributes\.at\( .{0,150}? | array_list\[0\]\.) isa<pir::'
  variants:
    # The source file tells the operators apart: group_norm is in pd_op2.cc, and layer_norm in pd_op3.cc.
    - when: >-
        porder is not pir::double | at\('porder'\) \.isa<pir::double
        | (epsilon is not | at\('epsilon'\) \.isa<) pir::double .{0,400} pd_op3\.cc
      causes:
        - &later-paddle
          code: wrong-attribute-type
          cause: >-
            A Paddle later than 3.3.1 printed this. Users report that 3.4.0 expects layer_norm's `epsilon` and p_norm's
            `porder` as float64, and earlier releases save them as float32.
          check: "`paddle.__version__` is later than 3.3.1."
          remedy: >-
            Run `pirfleet convert INPUT OUTPUT --to 3.4.0 --paddle 3.4.0=PYTHON`, where PYTHON is an interpreter that
            has that Paddle. For another release, put its number in both places.
    - when: '(epsilon is not | at\(''epsilon''\) \.isa<) pir::double .{0,400} pd_op2\.cc:28912'
      causes:
        - &group-norm
          code: wrong-attribute-type
          cause: Paddle 3.3.1 expects group_norm's `epsilon` as float64, and 3.3.0 saves it as float32.
          check: "`paddle.__version__` is 3.3.1."
          remedy: Run `pirfleet convert INPUT OUTPUT --to 3.3.1`.
    - {when: '(epsilon is not | at\(''epsilon''\) \.isa<) pir::double', causes: [*later-paddle, *group-norm]}
    - when: 'epsilon is not pir::float | at\(''epsilon''\) \.isa<pir::float'
      causes:
        - code: wrong-attribute-type
          cause: >-
            A later release saved `epsilon` as float64, and this one expects float32. If 3.3 printed this, a Paddle
            newer than 3.3.1 probably saved the model; if an earlier one did, 3.3 is enough.
          remedy: &convert Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the release that printed this.
    - when: 'porder is not pir::float | at\(''porder''\) \.isa<pir::float'
      causes:
        - code: wrong-attribute-type
          cause: A Paddle newer than 3.3.1 probably saved p_norm's `porder` as float64, and this one expects float32.
          remedy: *convert
    - when: 'strides is not right (?! .{0,150} int64attribute) | at\(''strides''\) .{0,80} isa<pir::int32'
      causes:
        - code: wrong-attribute-type
          cause: >-
            Paddle 3.0.0 expects a pooling layer's strides as int32, and 3.1 or later saves them as int64. If the
            hint asks for `Int64Attribute`, it is the other way round.
          remedy: Run `pirfleet convert INPUT OUTPUT --to 3.0.0`, or name whichever release printed this.
  causes: [{code: wrong-attribute-type, remedy: *convert}]

- patterns: ['pir::(float | double | int32 | int64) attribute::data', '(?<!pir::) floatattribute::data']
  variants:
    - {when: 'onednn::dialect::fused', causes: [{code: predictor-leaky-relu-crashes}]}
    - when: 'buildphicontext | (double | int32 | int64) attribute::data'
      causes:
        - &unchecked-width
          code: wrong-attribute-type
          cause: Another release saved an attribute in another width. The executor does not check that, and crashes.
          check: "`pirfleet audit MODEL --to RELEASE` reports this code."
          remedy: *convert
  causes:
    - code: predictor-leaky-relu-crashes
      check: Paddle 3.3 crashes in `create_predictor`, and the C++ traceback names a `Fused` operator.
    - *unchecked-width

- texts: [of inputs must be equal to, "Expected input_size ==", must less than operands size, large than op input size,
          Expected index < num_operands_, Expected index < InputInfo().size()]
  variants:
    - when: >-
        received input_size:1 !=2 | of inputs must be equal to 2 (?! \d | .{0,60} received input_size:)
        | operands size\[1\] | num_operands_:1\b
      causes:
        - code: operand-count
          cause: >-
            An operator has one operand where the release expects two. Probably a beta or release candidate of 3.0.0
            saved the model: their `mean` keeps its axes in an attribute.
          remedy: *convert
    - when: >-
        received input_size:2 !=1 | of inputs must be equal to 1 (?! \d | .{0,60} received input_size:)
        | op input size\[1\] | inputinfo\(\)\.size\(\):1\b
      causes:
        - code: operand-count
          cause: >-
            An operator has two operands where the release expects one. The installed Paddle is probably a beta or
            release candidate of 3.0.0, whose `mean` differs; `paddle.__version__` then has `b` or `rc` in it.
          remedy: Install Paddle 3.0.0 or later. Betas and release candidates are no targets of `pirfleet convert`.
  causes: [{code: operand-count, remedy: *convert}]

- texts: [of outputs must be equal to, "Expected output_size =="]
  causes: [{code: result-count, remedy: *convert}]

- texts: [Type validation failed for the]
  causes: [{code: wrong-type}]

- texts: ["in attr_map, it maybe need mapping it", Expected attributes.count(, Expected attr_map.find(]
  patterns:
    - 'not found attribute (?<!cannotfoundattribute)'  # That one is paddle2onnx's.
    - 'attribute (?!error) [\w:'']{0,60}? does not exist'
    # The verifier's first line gives only the attribute's name.
    - '\(invalidargument\) (?! the | \w{0,60}? (file | path | dir | var | model)) \w{1,30}? does not exist'
  causes: [{code: missing-attribute, remedy: *convert}]

- texts: [kernel output args, defs should equal op outputs, "op_item->num_results() == output_defs.size()"]
  variants:
    - {when: 'op \[ [\w.]{1,80} \] kernel', causes: [&no-kernel {code: no-kernel, remedy: *convert-or-upgrade}]}
    # Only the line of Paddle's source tells the releases apart.
    - when: 'pd_op_to_kernel_pass\.cc:2477'
      causes:
        - &candidate
          title: a release candidate of Paddle
          cause: The default CPU predictor of 3.0.0rc0 and 3.0.0rc1 fails like this on sound models, even their own.
          check: "`paddle.__version__` has `rc` in it."
          remedy: Install Paddle 3.0.0 or later, or call `config.disable_mkldnn()`.
        - &missing-operator
          code: missing-operator
          check: The brackets of `op []` are empty, and `pirfleet audit MODEL` names an operator that a release lacks.
          remedy: *convert-or-upgrade
    - when: 'pd_op_to_kernel_pass\.cc:2517 .{0,3} $ | op \[\] .{0,400} pd_op_to_kernel_pass\.cc:2517'
      causes:
        - <<: *missing-operator
          cause: Paddle 3.0.0 lacks an operator that a later release put into the model.
          remedy: &for-3-0 >-
            Run `pirfleet convert INPUT OUTPUT --to 3.0.0`, which rewrites most such operators. If that refuses the
            model, it names the oldest release that can run it.
        - {<<: *no-kernel, check: "The brackets hold a name, as in `op [pd_op.tile]`.", remedy: *for-3-0}
  causes:
    - *missing-operator
    - {<<: *no-kernel, check: "The brackets hold a name, as in `op [pd_op.tile]`."}
    - *candidate

- patterns: ['kernel (with key .{0,150}?)? ''\w{1,80}'' (is not registered | fail to fallback)']
  causes: [*no-kernel]

- texts: [op_info_ptr should not be null]
  patterns: ['operator \( \w{1,80} \) is not registered']
  causes:
    - code: custom-operator
      cause: The .pdmodel has a custom operator, whose library is not loaded.
      check: The operator comes from a toolkit's extension, not from Paddle.
    - code: missing-operator
      cause: The .pdmodel has an operator that this Paddle does not have yet, or has dropped.
      check: Another release saved the model; `pirfleet inspect MODEL` says which.
      remedy: Load it in that release, or see whether `pirfleet audit MODEL` can convert it for yours.
