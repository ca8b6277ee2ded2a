# Faults of the predictor, and of the code that calls it. files.yaml describes the fields.

# Threads. A race leaves the predictor in any state, so it has many texts.

- texts: [could not execute a primitive, "Tensor's dimension is out of bound", "SizeOf(dtype()) <= memory_size()",
          trace_order size should be equal to, "Expected trace_order.size() ==",
          Attribute cast error in Op Kernel Context, The current CompatMetaTensor is not initialized,
          Expected meta_tensor.initialized() == true, "Expected it != Instance().id_to_type_map_.end()"]
  patterns:
    - 'variable id -?\d{3,12} is not registered'
    - 'rec_result\[rno\] .{0,300}? indexerror'  # PaddleOCR was handed the results of another thread's batch.
  causes:
    - &threads
      title: threads that share a predictor
      cause: >-
        The model is not at fault. Several threads use one predictor, or one PaddleOCR object, as the handlers of a web
        server do. That can also mix up their results without any error.
      check: It comes and goes on the same input, and never happens with one thread.
      remedy: >-
        Give each thread its own `predictor.clone()` or PaddleOCR object, or serve with processes. A lock must cover
        everything from `copy_from_cpu` to `copy_to_cpu`, and in Paddle 3.0.0 also needs `config.disable_mkldnn()`.

- texts: [Tensor holds no memory, holder_ should not be null, Tensor not initialized yet when]
  variants:
    - when: 'create_predictor\( [^()]{0,80} \) [~^]{0,200} \w{0,30}? error'
      causes:
        - &folding {code: predictor-folding-fails, check: "`create_predictor` raises it, every time."}
        - *threads
  causes:
    - *threads
    - title: an output that was read too early
      cause: The model is not at fault. The code read an output before `predictor.run()` had filled it.
      check: "`copy_to_cpu` raises it, every time."
      remedy: Copy in every input, call `predictor.run()`, and only then read the outputs.
    - *folding

# Quantised models.

- texts: [Delete Weight Dequant Linear Op Pass, delete_weight_dequant_linear_op_pass.cc, filter type is int8_t,
          "filter_data_type:21"]
  causes:
    - title: a pass that cannot take this quantised model
      cause: >-
        The model is not at fault. A pass of the GPU predictor takes the dequantisers off its weights, and cannot handle
        those that are quantised by channel, or that belong to a convolution.
      remedy: >-
        Run it on the CPU, or call `config.delete_pass("delete_weight_dequant_linear_op_pass")` and
        `config.delete_pass("delete_quant_dequant_linear_op_pass")`. It then computes in float32.

- patterns: ['operator < [\w.]{0,40}? quantize_linear error', 'quant\w{0,40}? _pass\.cc:\d{1,5} \)']
  vague: true
  causes:
    - {code: dequantiser-quantises, check: Paddle 3 quantised and saved the model.}
    - title: a pass for quantised models
      cause: The model is probably sound, and one of the predictor's passes cannot handle how it was quantised.
      check: It runs on the CPU after `config.switch_ir_optim(False)`.
      remedy: Keep that call, or remove only the pass that the error names, with `config.delete_pass`.

# Operators and passes.

- texts: ["[pir::ArrayAttribute<pir::DoubleAttribute>]"]
  vague: true
  causes:
    - &interpolation
      code: predictor-interpolation-fails
      check: The message begins with `ConvertPirAttribute2RuntimeAttribute`.
      remedy: >-
        Run `pirfleet convert INPUT OUTPUT --to RELEASE`, which rewrites the interpolation, or call
        `config.disable_mkldnn()`. Users report that 3.4.0 still has the fault; there the command is
        `pirfleet convert INPUT OUTPUT --to 3.4.0 --paddle 3.4.0=PYTHON`, where PYTHON is an interpreter that has it.
    - code: wrong-attribute-type
      check: The message begins with `attr type not support`.
      remedy: &convert Run `pirfleet convert INPUT OUTPUT --to RELEASE` for the release that printed this.

- {texts: [ConvertPirAttribute2RuntimeAttribute], causes: [*interpolation]}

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

# Inputs.

- patterns: ['the variable named (?!fetch_name) [\w./-]{1,200}? is not found in the scope']
  causes:
    - title: an input or output of another name
      cause: The model is not at fault. The code asked for a handle by a name that the model does not have.
      remedy: Take the names from `predictor.get_input_names()` and `predictor.get_output_names()`.

- texts: [The type of data we are trying to retrieve, "Expected dtype() == phi::CppTypeToDataType",
          input and filter data type should be consistent, Expected input_data_type == filter_data_type,
          "Expected ref_type != OneDNNDataType::undef"]
  patterns: ['ref tensor type \( \w{1,12} \) is not supported']
  vague: true
  causes:
    - title: an input of the wrong dtype
      cause: The model is probably sound, and was given another dtype than it takes, such as NumPy's default float64.
      check: Your arrays differ from the `inputs` that `pirfleet inspect MODEL` lists.
      remedy: Cast them, as in `x.astype("float32")`.
    - {code: predictor-kernel-fails, check: &only-onednn It runs after `config.disable_mkldnn()`.}

- texts: [should be a 4-D or 5-D Tensor, "Expected in_dims.size() == 4", The size of Op(Conv) inputs should not be 0,
          "Expected in_dims[i] != 0"]
  vague: true
  causes:
    - title: an input that is unset, empty or of the wrong rank
      cause: The model is not at fault. An input was never copied in, is empty, or lacks an axis, such as the batch.
      check: It fails every time on that input.
      remedy: Before each run, copy in all the `inputs` that `pirfleet inspect MODEL` lists, in their shapes.
    - *threads

- texts: ["The number of input's channels should be equal to filter's channels", the shape of scale must equal to,
          "Expected input_channels == filter_channels", "Expected scale.dims()[0] == C"]
  vague: true
  causes:
    - &wrong-input
      title: an input of the wrong shape
      cause: The model was given an input of another shape, or with its axes in another order, than it takes.
      check: It also fails after `config.disable_mkldnn()`.
      remedy: Compare your arrays with the `inputs` that `pirfleet inspect MODEL` lists.
    - {code: predictor-channels-last, check: *only-onednn}

- texts: [Broadcast dimension mismatch, "Expected x_dims_array[i] == y_dims_array[i]",
          "Expected inputs_dims[0][j] == inputs_dims[i][j]"]
  patterns: ['dimension of input\[0\] and input\[\d{1,3}\] is expected to be equal']
  vague: true
  causes: [*wrong-input, {code: predictor-fusion-fails, check: *only-onednn}, *threads]

# Crashes, and errors that say as little.

- texts: ["RuntimeError: std::exception", could not create a primitive descriptor for the]
  patterns: ['could not create a primitive (?!descriptor)']
  vague: true
  causes:
    - code: predictor-kernel-fails
      check: &audited "`pirfleet audit MODEL --to RELEASE` reports this code."
    - *threads
    - {code: predictor-nothing-selected, check: It fails only on inputs in which the model finds nothing.}
    - {code: predictor-channels-last, check: *audited}
    - {code: predictor-fusion-differs, check: *audited}

- texts: [Segmentation fault, SIGSEGV, double free or corruption, corrupted size vs. prev_size, corrupted double-linked,
          malloc assertion failure, "Windows fatal exception: access violation"]
  patterns: ['(free | malloc | munmap_chunk) \(\): (invalid | corrupted | unaligned | double | unsorted | mismatch)']
  vague: true
  variants:
    # The crashes that a C++ traceback identifies are errors of their own, so this one is none of those.
    - when: 'c\+\+ traceback .{0,20000} onednn(phikernel | context)'
      causes:
        - &onednn-crash
          code: predictor-kernel-fails
          check: It crashes with one thread too, and runs after `config.disable_mkldnn()`.
        - *threads
        - &other-crash
          title: another crash
          cause: Much else crashes Paddle, such as a damaged file, or a CPU or library that its wheel was not built for.
          check: "`pirfleet audit MODEL --to RELEASE` reports none of the other causes."
          remedy: Mend whatever that audit does report. If it is nothing, try `paddle.utils.run_check()`.
    - when: 'inflatereset'
      causes:
        - <<: *other-crash
          cause: >-
            The model is not at fault. The crash is in zlib, of which Paddle 2.6 brings a copy that others then call.
          check: The C++ traceback ends in `inflateReset`.
          remedy: Import Paddle last, after `zlib` and the package at whose import it crashes.
        - *onednn-crash
    - {when: 'zerocopyrun | zerocopytensor | paddle_infer::tensor::', causes: [*threads, *other-crash]}
    - {when: 'c\+\+ traceback \(most recent call last\):-*0', causes: [*other-crash, *onednn-crash, *threads]}
    - {when: 'no stack trace in paddle | corrupt | malloc | free\(\) | munmap', causes: [*threads, *other-crash]}
  causes:
    - code: predictor-leaky-relu-crashes
      check: Paddle 3.3 crashes in `create_predictor`, and the C++ traceback names a `Fused` operator.
    - *threads
    - {code: predictor-wrong-extension, check: The C++ traceback ends in `NaiveExecutor::CreateVariables`.}
    - code: wrong-attribute-type
      cause: Another release saved an attribute in another width. The executor does not check that, and crashes.
      check: *audited
      remedy: *convert
    - *onednn-crash
    - *other-crash
