# Ways in which a sound program goes wrong in real Paddle. A hazard is reported; it never changes `exact`.
#
#   operators   where to look; without it, the rule is about the whole model
#   dtypes      only where the operator's first result, or with `of: input` its first operand, has one of these
#   when        only where this condition of pirlib/hazards/conditions.py holds
#   releases    the first and last release in which it happens; without it, all
#   runtimes    only in these; without it, wherever the model runs
#   across      only between a source and a target on different sides of this release
#   symptoms    fragments of Paddle's error, for `pirfleet explain`

- code: predictor-interpolation-fails
  severity: warning
  runtimes: [predictor]
  cause: The default CPU predictor of Paddle 3.3 fails on this interpolation; the executor runs it.
  remedy: Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).
  symptoms: [ConvertPirAttribute2RuntimeAttribute]
  releases: ["3.3.0", "3.3.1"]
  rules:
    - {operators: [pd_op.nearest_interp], dtypes: [float32, float16, bfloat16, uint8]}
    - {operators: [pd_op.bilinear_interp], dtypes: [float32, float16, bfloat16]}

- code: predictor-leaky-relu-crashes
  severity: warning
  runtimes: [predictor]
  cause: The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.
  remedy: Call `config.disable_mkldnn()`, or serve the model with 3.2.2 (`--to 3.2`).
  symptoms: ["FloatAttribute::data", "Segmentation fault"]
  releases: ["3.3.0", "3.3.1"]
  rules:
    - {operators: [pd_op.leaky_relu, pd_op.leaky_relu_], when: fuses_into_convolution}
    - {operators: [pd_op.leaky_relu, pd_op.leaky_relu_], when: fuses_into_matmul}

- code: predictor-interpolation-differs
  severity: warning
  runtimes: [predictor]
  cause: Before 3.3, the default CPU predictor gives other values than the executor for this interpolation.
  remedy: Call `config.disable_mkldnn()`.
  releases: ["3.0.0", "3.2.2"]
  rules:
    - {operators: [pd_op.nearest_interp], dtypes: [float32, uint8], when: resizes_by_a_fraction}
    - {operators: [pd_op.bilinear_interp], dtypes: [float32], when: samples_off_pixel_centres}

- code: predictor-loop-hangs
  severity: warning
  runtimes: [predictor, predictor-no-onednn]
  cause: The predictor folds this loop's counter into a constant, so the loop never ends.
  remedy: Call `config.delete_pass("constant_folding_pass")`.
  rules:
    - {operators: [pd_op.while], when: counts_in_place}

- code: predictor-input-fetched
  severity: warning
  runtimes: [predictor, predictor-no-onednn]
  cause: The predictor refuses a model that returns one of its inputs unchanged; the executor runs it.
  remedy: Leave that output out of the export, or run the model with the executor.
  symptoms: [More than one shadow output]
  releases: ["3.1.0", "3.3.1"]
  rules:
    - {operators: [pd_op.fetch], when: fetches_an_input}

- code: predictor-no-parameters
  severity: info
  runtimes: [predictor, predictor-no-onednn]
  cause: The predictor of Paddle 3.0.0 cannot load a program that has no parameters.
  remedy: Use 3.1.0 or later, `paddle.jit.load` or the executor.
  symptoms: [Load operator fail to open file, The number of variables to be saved is 0]
  releases: ["3.0.0", "3.0.0"]
  rules:
    - {when: has_no_parameters}

- code: predictor-wrong-extension
  severity: warning
  runtimes: [predictor, predictor-no-onednn]
  cause: A PIR program under a .pdmodel name, or any name that does not end in lower-case .json, crashes the predictor.
  remedy: Rename the program so that it ends in .json.
  symptoms: ["NaiveExecutor::CreateVariables", "Segmentation fault"]
  rules:
    - {when: is_not_named_json}

- code: dropped-addition
  severity: warning
  cause: The export returns an input where the source code added a constant to it; Paddle's exporter drops that addition.
  remedy: Export again, returning `paddle.assign(x + c)`.
  rules:
    - {operators: [pd_op.fetch], when: skips_an_addition}

- code: empty-reduction
  severity: warning
  cause: Before 3.1.1, reducing a tensor without elements raises an error or returns garbage.
  remedy: Use 3.1.1 or later, or keep the empty tensor out of the model.
  symptoms: [Tensor need be reduced must not empty]
  releases: ["3.0.0", "3.1.0"]
  rules:
    - {operators: [pd_op.mean, pd_op.prod, pd_op.logsumexp], when: takes_an_empty_tensor}

- code: nan-handling-changes
  severity: info
  cause: >-
    The operator treats NaN or zero differently in the source and the target: from 3.1.0 maximum, minimum and angle
    pass a NaN on and digamma(0) is infinite; from 3.2.0 unique keeps NaNs.
  remedy: None is needed unless such values reach the operator.
  rules:
    - {operators: [pd_op.maximum, pd_op.minimum, pd_op.angle, pd_op.digamma], across: "3.1.0", dtypes: &floats [float32, float64]}
    - {operators: [pd_op.unique], across: "3.2.0", dtypes: *floats}

- code: float-equality-changes
  severity: info
  cause: On a CPU, floats count as equal within 1e-8 in 3.0.0, and within 1e-15 from 3.1.0.
  remedy: None is needed unless the model compares values that close.
  rules:
    - {operators: [pd_op.equal, pd_op.not_equal, pd_op.equal_all], across: "3.1.0", dtypes: *floats, of: input}

- code: gradient-at-kink-changes
  severity: info
  cause: >-
    Where the function has no derivative (at a tie, a bound or zero), the source and the target choose different
    gradients.
  remedy: None is needed unless training must repeat bit for bit.
  rules:
    - operators: [pd_op.max_grad, pd_op.min_grad, pd_op.maximum_grad, pd_op.minimum_grad, pd_op.clip_grad, pd_op.logit_grad]
      across: "3.1.0"
    - {operators: [pd_op.elementwise_pow_grad], across: "3.1.1"}
    - {operators: [pd_op.nanmedian_grad], across: "3.2.0"}
