# paddle2onnx, OpenVINO, ONNX Runtime, Paddle Lite and FastDeploy. files.yaml describes the fields.

# paddle2onnx.

- texts: ["MUST be ir::", "isa<::pir::"]
  causes:
    - code: wrong-attribute-type
      cause: paddle2onnx 2.1 expects attributes as Paddle 3.2 saves them, and this is probably an export of 3.3.
      remedy: Run `pirfleet convert INPUT OUTPUT --to paddle2onnx-2.1`, and export the result.

- texts: [Due to the unsupported operators, There are some ops not supported yet, operators not supported yet,
          Requires the minimal opset version]
  variants:
    # Releases 1.x announce this with an empty list of unsupported operators.
    - when: '^ (?! .{0,100000} due to the unsupported) .{0,100000}? requires the minimal opset'
      causes:
        - title: an opset that is too low
          cause: The model is not at fault. One of its operators needs a later opset than paddle2onnx was asked for.
          remedy: Give that one as `--opset_version`, or run `pirfleet convert INPUT OUTPUT --to onnx`, which picks it.
    - when: 'fastdeploy'
      causes:
        - code: unsupported-operator
          cause: FastDeploy's ONNX Runtime and TensorRT backends use an old paddle2onnx, which lacks this operator.
          remedy: Call `option.use_paddle_infer_backend()`.
  causes:
    - code: unsupported-operator
      cause: paddle2onnx lacks an operator that the model uses.
      remedy: &for-onnx >-
        Run `pirfleet convert INPUT OUTPUT --to paddle2onnx-2.1`, which rewrites many, and export the result with
        paddle2onnx 2.1. `pirfleet audit MODEL --to paddle2onnx-2.1` names the operators.

- texts: [There are unsupported features, "[ERROR][Paddle2ONNX] [OP:"]
  causes: [{code: unsupported-form, cause: paddle2onnx refuses this use of an operator., remedy: *for-onnx}]

- texts: [Failed to parse paddlepaddle model, Failed to load program of PaddlePaddle model, Paddle model parsing failed]
  vague: true  # The line above it can say that a later Paddle saved the file.
  variants:
    - when: 'fastdeploy | model from memory'
      causes:
        - &for-fastdeploy
          code: needs-conversion
          cause: FastDeploy reads only a .pdmodel, and was given the .json that Paddle 3 exports.
          check: The program begins with `{`.
          remedy: Run `pirfleet convert INPUT OUTPUT --to 2.6`, and load the .pdmodel that it writes.
        - &damaged {code: legacy-damaged, check: "`pirfleet inspect MODEL` refuses the file, and says why."}
  causes:
    - code: needs-conversion
      cause: paddle2onnx 1.x reads only a .pdmodel, and was given a .json.
      check: The program begins with `{`.
      remedy: Install paddle2onnx 2.1, and export what `pirfleet convert INPUT OUTPUT --to paddle2onnx-2.1` writes.
    - *damaged

- patterns: ['cannot found attribute \w{1,60}? in op', 'no attributes? called \w{1,60}? found for']
  variants:
    - when: 'in op: pd_op\.'
      causes:
        - {code: missing-attribute, cause: paddle2onnx expects this operator as Paddle 3.2 saves it., remedy: *for-onnx}
    - when: 'called fix_seed found'
      causes:
        - title: a Paddle Lite that is older than the model
          cause: The model is not at fault. This Lite needs dropout's `fix_seed`, which later exports leave out.
          remedy: Use Paddle Lite 2.13 or later, with its `opt`. Converting does not add this attribute.
  causes:
    - title: an attribute that later exports leave out
      cause: >-
        The model is sound, and its reader is older. FastDeploy, paddle2onnx 1.x and Paddle Lite need attributes that
        Paddle 2.6 no longer saves, such as the `beta` of swish.
      remedy: >-
        Run `pirfleet convert INPUT OUTPUT --to 2.6` on the model's .json file, which writes `beta`. If you have only
        a .pdmodel, get that .json first, with `--to 3.0.0`. For an ONNX file, use `--to onnx` instead.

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
  variants:
    - {when: fastdeploy, causes: [*for-fastdeploy]}
  causes:
    - code: needs-conversion
      cause: OpenVINO reads only a .pdmodel, not the .json that Paddle 3 exports.
      remedy: &for-openvino Run `pirfleet convert INPUT OUTPUT --to openvino`, and load the .pdmodel that it writes.

- texts: ["Model can't be parsed", "m_fw_ptr->ParseFromIstream"]
  causes:
    - code: needs-conversion
      cause: A .json program was given to something that reads only the legacy format. Renaming it does not help.
      check: The file begins with `{`.
      remedy: Run `pirfleet convert INPUT OUTPUT --to openvino` on it, under its .json name.
    - &lfs-program {code: lfs-pointer, check: "The program file has about 130 bytes, and begins with `version`."}
    - *damaged

- texts: [No creator found for, "creator_it != CREATORS_MAP.end()"]
  causes: [{code: unsupported-operator, cause: OpenVINO lacks an operator that the model uses., remedy: *for-openvino}]

- texts: [Cannot convert PDPD type]
  patterns: ['fail to convert \w{1,60}? exception']
  causes: [{code: unsupported-form, cause: OpenVINO refuses this use of an operator., remedy: *for-openvino}]

- texts: [File containing constant with name]
  causes: [{code: weights-cut-short, cause: The weights file ends before the program's last parameter.}]

- texts: ["format weight file doesn't exist"]
  causes:
    - code: weights-missing
      cause: The program has parameters, and OpenVINO found no .pdiparams.
      remedy: Put the export's .pdiparams beside the program, under the same stem.

- texts: [TensorDesc size is invalid for]
  causes: *no-weights-file

# ONNX Runtime.

- texts: [Unexpected input data type, Invalid rank for input, Got invalid dimensions for input, Invalid Feed Input Name,
          are missing from input feed, "INVALID_ARGUMENT : Invalid input name",
          "INVALID_ARGUMENT : Invalid output name"]
  patterns: ['model requires \d{1,3} inputs\. input feed contains']
  causes:
    - title: inputs that the ONNX model does not take
      cause: The model is not at fault. The call has other names, dtypes or shapes than the model declares.
      remedy: >-
        Follow `session.get_inputs()` and `session.get_outputs()`. If a size is fixed there and must vary, export the
        Paddle model again with `None` for it in its `InputSpec`.

- texts: [Unsupported model IR version, Unknown model file format version, "ONNX Runtime only *guarantees* support",
          Current official support for domain ai.onnx is till opset]
  causes:
    - title: an ONNX file that is newer than ONNX Runtime
      cause: The model is not at fault. The file's IR version or opset is later than this ONNX Runtime reads.
      remedy: >-
        Upgrade onnxruntime. Or run `pirfleet convert INPUT OUTPUT --to onnx`, which picks the lowest opset that
        paddle2onnx can write the model in, from 9.

- texts: [INVALID_PROTOBUF, No graph was found in the protobuf, ModelProto does not have a graph]
  causes:
    - title: a file that is not ONNX
      cause: ONNX Runtime was given a Paddle program, or a file that a failed export or download left empty or cut.
      remedy: Run `pirfleet convert INPUT OUTPUT --to onnx` on the Paddle model, and load the .onnx that it writes.

- texts: [NO_SUCHFILE, "inputed correct model file path", "Check failed: file_: Unable to open file"]
  patterns: ['readbinaryfromfile failed to open file (?! [^,]{0,300}? \.pdmodel)']
  causes:
    - &absent
      code: model-not-found
      cause: There is no file at the path that the message names.
      check: Your process finds no program there, in either format.
      remedy: Correct the path, which is relative to the working directory, or download the model again.

- texts: [Non-zero status code returned while running, ShapeInferenceError, TypeInferenceError, INVALID_GRAPH,
          This is an invalid model, must be atleast 1 dimensional, must have the same length as the 'input' tensor,
          Attempting to broadcast an axis by a dimension other than 1, Non concat axis dimensions must match,
          cannot be reshaped to the requested shape, Could not find an implementation for]
  patterns: ['type error: type (parameter | \(tensor | ''tensor)']
  vague: true
  variants:
    - when: 'failed to allocate memory | out of memory | cudnn_status | cublas_status | cuda failure'
      causes:
        - title: ONNX Runtime's device
          cause: The model is not at fault. ONNX Runtime ran out of memory, or a CUDA library failed.
          remedy: Try a smaller input or batch, and `providers=["CPUExecutionProvider"]` to rule out the GPU.
    - when: 'could not find an implementation for'
      causes:
        - title: a kernel that ONNX Runtime lacks
          cause: ONNX Runtime has no kernel for this operator in this dtype or opset, as for some in float64 or int8.
          remedy: Upgrade onnxruntime, or run `pirfleet convert INPUT OUTPUT --to onnx --prove` on a float32 model.
    - when: >-
        attempting to broadcast | non concat axis | cannot be reshaped | kernel channels | invalid input shape
        | out of data bounds
      causes:
        - &unfit-size
          title: an input of a size that the network cannot take
          cause: >-
            The model is probably sound. An axis that is declared open need not take every size: PaddleOCR's detectors
            need multiples of 32, for example.
          check: Paddle fails on the same input.
          remedy: Resize or pad the input as the model's own preprocessing does.
        - &bad-export
          title: a wrong export by paddle2onnx
          cause: >-
            The Paddle model is probably sound, and paddle2onnx wrote a wrong graph for it. Its 1.x releases get the
            rank of scalars wrong, for example, which shows in nodes such as Tile.
          check: Paddle runs the original on the same input.
          remedy: >-
            Run `pirfleet convert INPUT OUTPUT --to paddle2onnx-2.1` on the Paddle model, and export the result with
            paddle2onnx 2.1. `--to onnx --prove` does both, and compares the outputs.
    - when: 'running tile node | 1 dimensional | same length as the | load model from | type error'
      causes: [*bad-export]
  causes: [*bad-export, *unfit-size]

- texts: ["[ONNXRuntimeError]"]
  last_resort: true
  causes: [*bad-export, *unfit-size]

# Paddle Lite.

- texts: [These unsupported ops are]
  patterns: ['ops? (are | is) not supported on ''', 'no op found for \w']
  causes:
    - title: an operator that Paddle Lite lacks
      cause: The model is sound, but Paddle Lite lacks the operators that it names, at least for that target.
      remedy: >-
        If the model came from a .json, run `pirfleet convert INPUT OUTPUT --to 2.6` on that again: its rewrites add no
        operator that Lite lacks. If the network itself has the operator, export it without that layer, or try a newer
        Lite, or `--to onnx`.

- texts: [is not supported by Paddle-Lite, "Check failed: it != kernels.end()", "Check failed: kernels.size() > 0",
          "Check failed: (kernels.size() > 0)"]
  causes:
    - &other-opt
      title: a .nb file for another build of Paddle Lite
      cause: >-
        The model is not at fault. A .nb file names kernels, and this library lacks one: `opt` had another version, or
        other `--valid_targets`, or `--enable_fp16`.
      remedy: >-
        Make the .nb again from the .pdmodel, with the `opt` of the library's own version and `--valid_targets` for
        this device. If it still fails, use a library that was built `with_extra`.

- texts: [the version of opt that transformed this model is not consistent]
  vague: true
  causes:
    - <<: *other-opt
      cause: The model is not at fault. The `opt` that made the .nb file is of another version than this Paddle Lite.

- texts: [idx >= blocks.size(), "Error, Unsupported model format!"]
  causes:
    - code: needs-conversion
      cause: Paddle Lite's `opt` reads only a .pdmodel, and not the .json that Paddle 3 exports.
      check: The folder has a .json, and no .pdmodel of the same stem.
      remedy: Run `pirfleet convert INPUT OUTPUT --to 2.6`, and give `opt` the .pdmodel that it writes.
    - <<: *absent
      cause: "`opt` found no program under a name that it expects."
      check: The folder has a .pdmodel already.
      remedy: Name both files, with `--model_file` and `--param_file`.

- texts: [The model format cannot be recognized]
  causes:
    - title: a file that is no .nb
      cause: The model is not at fault. Paddle Lite's `MobileConfig` reads only the .nb file that `opt` writes.
      remedy: Run `opt` on the .pdmodel. If you have a .json, first run `pirfleet convert INPUT OUTPUT --to 2.6`.

- texts: [Only version 0 is supported]
  causes:
    - code: weights-mismatch
      cause: Paddle Lite read something as weights that is none, usually after guessing which file is which.
      remedy: Name both files of the export, with `--model_file` and `--param_file`.

- texts: [PaddleLiteException, Paddle-Lite C++ Exception]
  patterns: ['\[f\d [^\]]{0,80}? /lite/ [^\]]{0,200} \]']  # Its fatal log line.
  last_resort: true
  causes:
    - title: a model that this Paddle Lite cannot take
      cause: If Paddle runs the model, it is sound, and has a form that this release of Paddle Lite does not handle.
      remedy: >-
        Use the newest Lite, with the `opt` of the same version. If you have the model as a .json, give `opt` what
        `pirfleet convert INPUT OUTPUT --to 2.6` writes.

# FastDeploy.

- patterns: ['readbinaryfromfile failed to open file [^,]{0,300}? \.pdmodel']
  causes:
    - <<: *for-fastdeploy
      cause: FastDeploy reads only a .pdmodel, and Paddle 3 exported the model as a .json.
      check: The folder has a .json, and no .pdmodel of the same stem.
    - *absent

- texts: [The FastDeploy didn't compile with]
  patterns: ['the valid \w{1,12}? backends of model']
  causes:
    - title: a backend that this FastDeploy lacks
      cause: The model is not at fault. This FastDeploy lacks the chosen backend or device, at least for this model.
      remedy: Choose another, as with `option.use_ort_backend()`, or install a build that has it, such as the GPU one.

- texts: [FastDeploy initalized failed]
  causes:
    - title: FastDeploy cannot load its libraries
      cause: The model is not at fault. A library of FastDeploy is missing, or clashes with that of an imported Paddle.
      remedy: Try `import fastdeploy` in a process that has not imported Paddle. If that fails, install FastDeploy anew.

- texts: [Error occured while export PaddlePaddle to ONNX format, "Failed to initialize Backend::",
          Failed to initialize fastdeploy backend, Failed to parse ONNX model by TensorRT, "[ERROR] fastdeploy/"]
  last_resort: true
  causes:
    - title: a backend of FastDeploy that cannot take the model
      cause: The model may be sound. FastDeploy's backend failed on it; the first error of its log says why.
      remedy: >-
        Call `option.use_paddle_infer_backend()`. If the program is a .json, first run
        `pirfleet convert INPUT OUTPUT --to 2.6`.
