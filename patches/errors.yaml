# Errors that Paddle and the programs around it print, with their causes, for `pirfleet explain`. The `symptoms` of
# hazards.yaml count too: one that an error here matches adds its hazard to that error's causes, if it is not there.
#
# Pasted text is compared in lower case, without white space, colour codes, backslashes or `>`, and with every quote as
# `'`. Patterns must be written for that; their own white space is ignored. A log is cut into failures at its tracebacks.
#
# An error:
#   texts       fragments, any one of which identifies it, such as a part of its message and a part of its hint
#   patterns    the same, as regular expressions
#   vague       much else prints this, so it is explained only if the same failure shows no other known error
#   causes      the likeliest first
#   variants    the first whose pattern `when` is in the same failure gives its `causes` instead
# A cause:
#   code        a code or a hazard; or else a `title`, for what no finding is about
#   cause, remedy   in place of the code's own
#   check       how to tell that it is this one; needed wherever there are several

# The program file is absent, or in the other format.

- texts: [attempting to parse an empty input]
  causes:
    - &wants-json
      code: legacy-model
      cause: Paddle 3 looked for a .json program and found none, because the model is in the legacy format.
      check: The folder has a .pdmodel, and no .json of the same stem.
      remedy: >-
        Run `pirfleet convert INPUT OUTPUT --to RELEASE`, which writes the .json beside it. Without that: pass the
        .pdmodel itself to the predictor (`paddle.inference.Config`), or set `FLAGS_enable_pir_api=0`.
    - &absent
      code: model-not-found
      cause: The program file is absent or cannot be opened, as after a wrong path or a download that broke off.
      check: Your process finds no program at that path, in either format.
      remedy: Correct the path and its permissions, or download the model again. On Windows, try a path in plain ASCII.
    - {code: empty-file, check: The .json has 0 bytes.}
    - &not-utf8 {code: not-utf8, check: "`file` calls the .json UTF-16 or UTF-32, as after saving it in PowerShell."}

- texts: [to load model not exists, "using ``skip_forward=True`` to jit.save"]
  patterns: ['make sure that \*?\.pdmodel (\(json\))? exists']
  variants:
    - when: '\.pdmodel exists or'
      causes:
        - &wants-pdmodel
          code: needs-conversion
          cause: The caller reads only a .pdmodel, and Paddle 3 exported the model as a .json. Renaming does not help.
          check: The folder has a .json, and no .pdmodel of the same stem.
          remedy: >-
            Run `pirfleet convert INPUT OUTPUT --to 2.6`, which writes the .pdmodel beside it. If Paddle 3 is
            installed, you can name the .json instead.
        - *absent
  causes:
    - *wants-json
    - {<<: *absent, remedy: "Give `jit.load` the program's path without its suffix, as in `model/inference`."}

- texts: [please confirm whether the file is normal, IsFileExists(prog_file_), "static_cast<bool>(fin.is_open())"]
  patterns:
    - '\(notfound\) cannot open file'
    - 'cannot open file .{0,300}? (\.json | \.pdmodel | __model__)'
  variants:
    - {when: 'cannot open file [^,]{0,300} \.json', causes: [*wants-json, *absent]}
    - {when: 'cannot open file [^,]{0,300} \.pdmodel', causes: [*wants-pdmodel, *absent]}
    - when: 'cannot open file [^,]{0,300} __model__'
      causes:
        - code: model-not-found
          cause: Given only a folder, the predictor looks for the `__model__` of Paddle 1.x.
          remedy: Name both files, as in `Config("model/inference.json", "model/inference.pdiparams")`.
    - {when: 'cannot open file [^,]{0,300} \.pdiparams', causes: [{code: weights-missing}]}
  causes: [*wants-json, *wants-pdmodel, *absent]

# As toolkits and Python word it.
- patterns:
    - '(inference | model) \.json ''? (does not exist | not found)'
    - '(no such file or directory:'' | not find model file path) [^'',]{0,300}? (inference | model) \.json'
  causes: [*wants-json, *absent]

- patterns:
    - '\.pdmodel ''? (does not exist | not found)'
    - '(no such file or directory:'' | not find model file path) [^'',]{0,300}? \.pdmodel'
  causes: [*wants-pdmodel, *absent]

- texts: [Cannot find any inference model in dir]
  patterns: ['not find model\.pdmodel or inference\.pdmodel', 'neither \w{1,40}\.json nor \w{1,40}\.pdmodel was found']
  causes: [*wants-pdmodel, *wants-json, *absent]

- texts: [No valid PaddlePaddle model found]
  causes:
    - {<<: *absent, check: The folder has neither inference.json nor inference.pdmodel.}
    - {code: weights-missing, check: The folder has no inference.pdiparams.}

- patterns: ['keyerror: ''global''', '\[''global''\] \[''model_name''\] .{0,200}? keyerror']
  causes: [{code: config-without-model-name}]

- patterns: ['no such file or directory:'' [^'']{0,300}? inference\.yml']
  causes:
    - title: no inference.yml
      cause: PaddleOCR 3 and PaddleX need an inference.yml beside the program, which older exports lack.
      remedy: Download the model as it is published for PaddleOCR 3, or export it again with that. Converting adds none.

- texts: [Model name mismatch]
  causes:
    - title: another model name in inference.yml
      cause: PaddleOCR 3 or PaddleX expected another architecture than `Global.model_name` in the model's inference.yml.
      remedy: Pass that name together with the folder, as `text_detection_model_name` with `text_detection_model_dir`.

# The program file is not what it should be.

- texts: ["invalid literal; last read: 'v'", "version https://git-lfs.github.com/spec"]
  causes: [{code: lfs-pointer}]

- patterns: ['invalid literal; last read: '' (<u\+000[9ad]){0,99} <''']
  causes: [{code: web-page}]

- texts: [missing closing quote]
  patterns: ['syntax error while parsing [a-z]{1,20} - unexpected end of input']
  causes: [{code: cut-short}]

- {texts: [unexpected end of input], vague: true, causes: [{code: cut-short}]}

- texts: [json.exception.parse_error, syntax error while parsing]
  vague: true
  variants:
    - {when: 'column 1: .{0,80} last read: ''(p | <u\+001f)''', causes: [{code: archived-model}]}
  causes:
    - {code: cut-short, check: "`pirfleet inspect MODEL` says that the file ends early."}
    - {code: malformed, check: "The file begins with `{`, and `pirfleet inspect MODEL` names a place in it."}
    - {code: not-a-program, check: "The file does not begin with `{`."}

- texts: [UnicodeDecodeError, "'utf-8' codec can't decode byte"]
  vague: true
  variants:
    - when: 'decode byte 0xf[ef] in position 1[0-9][0-9]:'
      causes:
        - *not-utf8
        - &misnamed
          code: legacy-model
          cause: A legacy program was renamed from .pdmodel to .json, and Paddle fails to quote its bytes.
          check: Paddle raised it while loading a .json that is not text.
          remedy: Rename it back to .pdmodel. `pirfleet convert INPUT OUTPUT --to RELEASE` then writes a real .json.
        - &other-text
          title: another file's encoding
          cause: Python read some other file, such as a dictionary or a configuration, in the wrong encoding.
          check: The traceback ends in code that reads text, not in Paddle's loading of the model.
          remedy: Save that file as UTF-8, and open it with `encoding="utf-8"`.
    - {when: '''(gbk | ascii | charmap | cp\d+)'' codec', causes: [*other-text]}
  causes: [*misnamed, *not-utf8, *other-text]

- patterns: ['\(invalidargument\) invalid model file']
  causes: [{code: not-a-program}]

- texts: [Invalid model file]
  vague: true
  causes: [{code: not-a-program}]

- texts: [Failed to parse program_desc from binary string, desc_.ParseFromString(binary_str)]
  causes:
    - &json-as-pdmodel
      code: needs-conversion
      cause: A .json program was given to something that reads only the legacy format. Renaming it does not help.
      check: The file begins with `{`.
      remedy: Run `pirfleet convert INPUT OUTPUT --to 2.6` on it, under its .json name; or load that with Paddle 3.
    - &lfs-program {code: lfs-pointer, check: "The program file has about 130 bytes, and begins with `version`."}
    - &damaged {code: legacy-damaged, check: "`pirfleet inspect MODEL` refuses the file, and says why."}

- texts: ["NaiveExecutor::CreateVariables"]
  causes:
    - code: predictor-wrong-extension
      check: Paddle 3 is installed, and the program begins with `{` but its name does not end in .json.
    - code: needs-conversion
      cause: Paddle 2 cannot read a .json program under any name, so renaming it does not help.
      check: "`paddle.__version__` begins with 2, and the program with `{`."
      remedy: Run `pirfleet convert INPUT OUTPUT --to 2.6` and load the .pdmodel that it writes, or install Paddle 3.
    - title: a .json program from memory
      cause: "`Config.set_model_buffer` takes only the legacy format, so a .json program cannot be loaded from memory."
      check: The code calls `set_model_buffer`, as for an encrypted model.
      remedy: Give the predictor a path, or load the .pdmodel that `pirfleet convert INPUT OUTPUT --to 2.6` writes.
    - *lfs-program

- texts: ["basic_string::at: __n (which is 0) >= this->size() (which is 0)"]
  vague: true
  causes: [{code: empty-file, cause: "Paddle prints this for a .pdmodel of 0 bytes."}]

- patterns: ['indexerror: (unordered_)? map::at']
  causes: [{code: nightly-build}]

- texts: ["map::at", "invalid map<K, T> key"]
  vague: true
  causes: [{code: nightly-build}]

- texts: ["key 'D' not found"]
  causes: [{code: nan-spelling}]

- texts: [for decompress dialect, "Invalid enum data type `float8_e5m2`"]
  patterns: ['\(invalidargument\) unknown id']
  causes: [{code: unreadable}]

- texts: [float8_e5m2]
  vague: true
  causes: [{code: unreadable}]

- patterns: ['unknown attr \w{1,60}? for parse']
  causes:
    - code: attribute-too-new
      check: A later release saved the model than the one that loads it.
      remedy: &convert-or-upgrade >-
        Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the installed release. If that refuses the model, it names
        the oldest release that can run it.
    - {code: malformed, check: "`pirfleet audit MODEL` calls the model invalid."}

# Weights.

- texts: [Deserialize to tensor failed, maybe the loaded file is not a paddle model, Expected version == 0U]
  variants:
    - {when: "1936876918", causes: [{code: weights-lfs-pointer}]}  # The pointer's first four letters, as a number.
  causes:
    - code: weights-mismatch
      cause: >-
        The .pdiparams is no weights file of an export. Most often it is a training checkpoint (.pdparams) that was
        renamed; it can also be a saved web page.
      remedy: Use the .pdiparams that was saved with this program, or load the checkpoint and export the model again.

- texts: [Load operator fail to open file, please check whether the model file is complete or damaged,
          "Expected static_cast<bool>(fin) == true"]
  causes:
    - &weights-missing
      code: weights-missing
      cause: The program has parameters, and their .pdiparams file is absent or was not named.
      check: "`pirfleet inspect MODEL` counts parameters under `weights`."
      remedy: >-
        Put the export's .pdiparams beside the program, under the same stem. A .pdparams is a training checkpoint, and
        renaming it will not do: load it and export the model again.
    - &no-parameters
      code: predictor-no-parameters
      check: "The predictor of 3.0.0 printed it, and `pirfleet inspect MODEL` says `weights  none`."

- patterns:
    - 'keyerror: ''[\w.]{1,200} \.[wb]_\d [\w.]{0,80}'''
    - '(no such file or directory:'' | not find params file path) [^'',]{0,300}? \.pdiparams (?!\.info)'
    - '\.pdiparams ''? (does not exist | not found)'
  causes: [*weights-missing]

- texts: [Cannot read tensor desc size, Expected is.good() == true, Cannot parse tensor desc, desc.ParseFromArray]
  causes:
    - {code: weights-cut-short, check: The .pdiparams is smaller than at its source.}
    - {code: weights-mismatch, check: "The .pdiparams is whole, but comes from another export."}

- texts: [Not allowed to load partial data, Expected fin.eof() == true, Expected buffer->eof() == true]
  causes: [{code: weights-mismatch}]

- texts: [The model to be loaded is not complete]
  causes: [{code: weights-mismatch, cause: The weights or their .pdiparams.info belong to another program.}]

- texts: [The number of variables to be saved is 0, Expected out->size() > 0UL]
  causes:
    - &not-trainable {code: not-trainable, check: 'The program has `"trainable":false` near its start.'}
    - *no-parameters

- patterns:
    - 'saveorloadpirparameters .{0,100} boolattribute::data'
    - 'cannot find [\w.]{1,200} \.[wb]_\d\w{0,40}? in scope'
    - 'var should not be null .{0,200} pir_adaptor_util'
  causes: [{code: not-trainable}]

# Another release saved the model.

- texts: [Type of attribute, attr type not support, "Element in array list MUST be pir::", "elementwise MUST be pir::"]
  patterns:
    - '(strides | paddings | target_shape) is not right'
    - 'is not pir::\w{1,20} attribute'
    - '(attributes\.at\( .{0,150}? | array_list\[0\]\.) isa<pir::'
  variants:
    - when: 'epsilon is not pir::float | at\(''epsilon''\) \.isa<pir::float'
      causes:
        - code: wrong-attribute-type
          cause: >-
            A later release saved `epsilon` as float64, and this one expects float32. If 3.3 printed this, a Paddle
            newer than 3.3.1 probably saved the model; if an earlier one did, 3.3 is enough.
          remedy: &convert Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the release that printed this.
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
    - &leaky-relu
      code: predictor-leaky-relu-crashes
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

- texts: [Not found attribute, "in attr_map, it maybe need mapping it", Expected attributes.count(,
          Expected attr_map.find(]
  patterns:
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

# The predictor.

- texts: ["[pir::ArrayAttribute<pir::DoubleAttribute>]"]
  vague: true
  causes:
    - {code: predictor-interpolation-fails, check: The message begins with `ConvertPirAttribute2RuntimeAttribute`.}
    - {code: wrong-attribute-type, check: The message begins with `attr type not support`., remedy: *convert}

- texts: [Ctx should have corresponding OpInfo pd_op.fused, Ctx should have corresponding OpInfo onednn_op]
  causes: [{code: predictor-fuses-other-dtype}]

- texts: ["phi::BatchNormKernel<float, phi::OneDNNContext>"]
  causes:
    - {code: predictor-kernel-differs, cause: The default CPU predictor crashes on a batch norm that lacks a weight.}

# The hints below errors whose messages are in hazards.yaml.
- {patterns: ['iter !=attr_map_\.end\(\) .{0,200} match_context_impl'], causes: [{code: predictor-fusion-fails}]}
- {texts: ["(*this)->num_regions() == 2u"], causes: [{code: predictor-constant-condition}]}
- {texts: [begin_norm_axis == (src_tz.size() - 1)], causes: [{code: predictor-kernel-fails}]}
- {patterns: ['received dtype\(\):1[23] !=phi::cpptypetodatatype'], causes: [{code: predictor-complex-output}]}

- texts: [Not find predictor_id, Expected map.count(predictor_id)]
  causes:
    - title: memory optimisation with a .json program
      cause: Paddle 3's predictor fails like this on a sound .json program after `config.enable_memory_optim()`.
      remedy: Leave that call out.

- texts: [OneDnnContext does not have the input]
  causes:
    - title: a legacy model in oneDNN
      cause: Users report this from Paddle 3's CPU predictor, when oneDNN runs a .pdmodel, as in PaddleOCR 2.
      remedy: Call `config.disable_mkldnn()`, or serve the .pdmodel with Paddle 2.6.

- texts: ["The number of input's channels should be equal to filter's channels", the shape of scale must equal to,
          "Expected input_channels == filter_channels", "Expected scale.dims()[0] == C"]
  vague: true
  causes:
    - &wrong-input
      title: an input of the wrong shape
      cause: The model was given an input of another shape, or with its axes in another order, than it takes.
      check: It also fails after `config.disable_mkldnn()`.
      remedy: Compare your arrays with the `inputs` that `pirfleet inspect MODEL` lists.
    - {code: predictor-channels-last, check: &only-onednn It runs after `config.disable_mkldnn()`.}

- texts: [Broadcast dimension mismatch, "Expected x_dims_array[i] == y_dims_array[i]"]
  vague: true
  causes: [*wrong-input, {code: predictor-fusion-fails, check: *only-onednn}]

- texts: ["RuntimeError: std::exception", could not create a primitive descriptor for the]
  vague: true
  causes:
    - code: predictor-kernel-fails
      check: &audited "`pirfleet audit MODEL --to RELEASE` reports this code."
    - {code: predictor-nothing-selected, check: It fails only on inputs in which the model finds nothing.}
    - {code: predictor-channels-last, check: *audited}
    - {code: predictor-fusion-differs, check: *audited}

- texts: [Segmentation fault, SIGSEGV]
  vague: true
  variants:
    # The crashes that a C++ traceback identifies are above, so this one is none of those.
    - when: 'c\+\+ traceback .{0,20000} onednn(phikernel | context)'
      causes:
        - &onednn-crash {code: predictor-kernel-fails, check: *only-onednn}
        - &other-crash
          title: another crash
          cause: Much else crashes Paddle, such as a damaged file, or a CPU or library that its wheel was not built for.
          check: "`pirfleet audit MODEL --to RELEASE` reports none of the other causes."
          remedy: Mend whatever that audit does report. If it is nothing, try `paddle.utils.run_check()`.
    - {when: 'c\+\+ traceback \(most recent call last\):-*0', causes: [*other-crash, *onednn-crash]}
  causes:
    - *leaky-relu
    - {code: predictor-wrong-extension, check: The C++ traceback ends in `NaiveExecutor::CreateVariables`.}
    - *unchecked-width
    - *onednn-crash
    - *other-crash

# paddle2onnx.

- texts: ["MUST be ir::", "isa<::pir::"]
  causes:
    - code: wrong-attribute-type
      cause: paddle2onnx 2.1 expects attributes as Paddle 3.2 saves them, and this is probably an export of 3.3.
      remedy: Run `pirfleet convert INPUT OUTPUT --to paddle2onnx-2.1`, and export the result.

- texts: [Due to the unsupported operators, There are some ops not supported yet, operators not supported yet]
  causes:
    - code: unsupported-operator
      cause: paddle2onnx lacks an operator that the model uses.
      remedy: &for-onnx >-
        Run `pirfleet convert INPUT OUTPUT --to paddle2onnx-2.1`, which rewrites many, and export the result with
        paddle2onnx 2.1. `pirfleet audit MODEL --to paddle2onnx-2.1` names the operators.

- texts: [There are unsupported features, "[ERROR][Paddle2ONNX] [OP:"]
  causes: [{code: unsupported-form, cause: paddle2onnx refuses this use of an operator., remedy: *for-onnx}]

- texts: [Failed to parse paddlepaddle model from read content, Failed to load program of PaddlePaddle model]
  causes: &old-paddle2onnx
    - code: needs-conversion
      cause: paddle2onnx 1.x reads only a .pdmodel, and was given a .json.
      check: The program begins with `{`.
      remedy: Install paddle2onnx 2.1, and export what `pirfleet convert INPUT OUTPUT --to paddle2onnx-2.1` writes.
    - *damaged

- texts: [Paddle model parsing failed]
  vague: true
  causes: *old-paddle2onnx

- patterns: ['node input ''[\w.]{1,200} \.[wb]_\d\w{0,40}'' is not a graph input']
  causes:
    - {code: weights-missing, cause: paddle2onnx wrote the model without weights., check: It was given no .pdiparams.}
    - {code: weights-cut-short, check: The .pdiparams is smaller than at its source.}

- texts: [Only support weight with lod_level = 0]
  causes: &no-weights-file
    - {code: weights-lfs-pointer, check: "The .pdiparams has about 130 bytes, and begins with `version`."}
    - {code: weights-mismatch, check: "`pirfleet inspect MODEL` says that the weights are damaged."}

# OpenVINO.

- patterns: ['check that model format: ''?\.json', 'unable to read the model: .{0,300}? \.json']
  causes:
    - code: needs-conversion
      cause: OpenVINO reads only a .pdmodel, not the .json that Paddle 3 exports.
      remedy: &for-openvino Run `pirfleet convert INPUT OUTPUT --to openvino`, and load the .pdmodel that it writes.

- texts: ["Model can't be parsed", "m_fw_ptr->ParseFromIstream"]
  causes:
    - {<<: *json-as-pdmodel, remedy: "Run `pirfleet convert INPUT OUTPUT --to openvino` on it, under its .json name."}
    - *lfs-program
    - *damaged

- texts: [No creator found for, "creator_it != CREATORS_MAP.end()"]
  causes: [{code: unsupported-operator, cause: OpenVINO lacks an operator that the model uses., remedy: *for-openvino}]

- texts: [Cannot convert PDPD type]
  patterns: ['fail to convert \w{1,60}? exception']
  causes: [{code: unsupported-form, cause: OpenVINO refuses this use of an operator., remedy: *for-openvino}]

- texts: [File containing constant with name]
  causes: [{code: weights-cut-short, cause: The weights file ends before the program's last parameter.}]

- texts: ["format weight file doesn't exist"]
  causes: [*weights-missing]

- texts: [TensorDesc size is invalid for]
  causes: *no-weights-file
