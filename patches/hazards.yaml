# Ways in which a sound program goes wrong in real Paddle. A hazard is cured or reported; it never changes `exact`.
# Groups, conditions and cures are the functions of those names in pirlib/hazards/faults/.
#
# A hazard:
#   runtimes    only in these; without it, wherever the model runs
#   releases    the first and last release in which it happens; without it, all
#   silent      the model runs, and gives wrong values
#   in_the_original  the export itself is at fault, so the target gives its outputs, and the model is not at risk
#   remedy      what helps a model that is not cured
#   symptoms    fragments of Paddle's error, for `pirfleet explain`
# Each of its rules:
#   operators   where to look, `among` a group, or both; with neither, the rule is about the whole model
#   after       only where an operand comes straight from one of these operators
#   dtypes      only where the operator's first result, or with `of: input` its first operand, has one of these
#   when        only where this condition holds
#   across      only between a source and a target on different sides of this release
#   mended_in   only on a downgrade from this release or a later one, to an earlier one
#   cure        what a conversion wraps the operator in

# oneDNN's kernels.

- code: predictor-interpolation-fails
  severity: warning
  runtimes: &onednn [predictor]
  releases: ["3.3.0", "3.3.1"]
  cause: The default CPU predictor of Paddle 3.3 fails on this interpolation; the executor runs it.
  remedy: &no-onednn Call `config.disable_mkldnn()`.
  symptoms: [ConvertPirAttribute2RuntimeAttribute]
  rules:
    - {operators: [pd_op.nearest_interp], dtypes: [float32, float16, bfloat16, uint8], cure: in_float64}
    - {operators: [pd_op.bilinear_interp], dtypes: [float32, float16, bfloat16], cure: in_float64}

- code: predictor-interpolation-differs
  severity: warning
  runtimes: *onednn
  releases: ["3.0.0", "3.2.2"]
  silent: true
  cause: Before 3.3, the default CPU predictor gives other values than the executor for this interpolation.
  remedy: *no-onednn
  rules:
    - {operators: [pd_op.nearest_interp], dtypes: [float32, uint8], when: may_resize_by_a_fraction, cure: in_float64}
    - {operators: [pd_op.bilinear_interp], dtypes: &f32 [float32], when: may_sample_off_pixel_centres, cure: in_float64}
    - operators: &resizes [pd_op.nearest_interp, pd_op.bilinear_interp]
      dtypes: [float32, uint8]
      when: may_spread_one_pixel
      cure: in_float64

- code: predictor-kernel-fails
  severity: warning
  runtimes: *onednn
  cause: The default CPU predictor crashes or raises an error on this use of the operator; the executor runs it.
  remedy: *no-onednn
  symptoms: [Layer Norm supports only last logical axis, "Unknown data layout type string: N"]
  rules:
    - {operators: [pd_op.pad], dtypes: *f32, cure: in_float64}
    - {operators: [pd_op.layer_norm], dtypes: *f32, when: normalises_several_axes, cure: in_float64}
    - {operators: *resizes, dtypes: [float16], cure: in_float64}
    - {operators: [pd_op.sum], dtypes: *f32, of: input, when: changes_the_dtype, cure: in_float64}
    - {operators: [pd_op.pad3d], dtypes: *f32, when: may_crop, cure: in_float64}
    - {operators: [pd_op.pool2d], dtypes: *f32, when: may_start_a_window_outside, cure: in_float64}
    - {operators: [pd_op.prelu], dtypes: *f32, when: names_a_short_layout, cure: in_float64}
    - {operators: [pd_op.matmul], dtypes: *f32, when: transposes_a_vector, cure: in_float64}
    - {operators: [pd_op.flatten], dtypes: *f32, when: takes_a_scalar, cure: in_float64}
    - {operators: [pd_op.slice], dtypes: *f32, when: may_slice_beyond_the_tensor, cure: in_float64}
    - {among: with_more_than_six_axes, dtypes: *f32, when: has_its_layout_converted, cure: in_float64}

- code: predictor-kernel-differs
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor gives other values, or another shape, than the executor for this use of the operator.
  remedy: *no-onednn
  rules:
    - {operators: [pd_op.layer_norm], dtypes: *f32, when: has_scale_or_bias_alone, cure: in_float64}
    - {operators: [pd_op.pool2d], dtypes: *f32, when: averages_over_uneven_padding, cure: in_float64}
    - operators: &norms [pd_op.batch_norm, pd_op.batch_norm_]
      dtypes: *f32
      when: lacks_fixed_statistics_or_weights
      cure: in_float64
    - {operators: [pd_op.softplus], dtypes: *f32, when: has_a_low_threshold, cure: in_float64}
    - {operators: [pd_op.slice, pd_op.matmul], dtypes: *f32, when: gives_a_scalar, cure: in_float64}
    - {operators: [pd_op.split], dtypes: *f32, of: input, when: infers_an_inner_section, cure: spelled_out_sections}
    - {operators: [pd_op.split], dtypes: *f32, of: input, when: may_infer_a_computed_section, cure: in_float64}
    - {operators: [pd_op.prelu], dtypes: *f32, when: spreads_one_slope_over_a_reshaped_tensor, cure: in_float64}

- code: predictor-rounds-to-even
  severity: warning
  runtimes: *onednn
  releases: ["3.0.0", "3.0.0"]
  silent: true
  cause: The default CPU predictor of Paddle 3.0.0 rounds halves to the even neighbour, and its executor away from zero.
  remedy: Call `config.disable_mkldnn()`, or convert for 3.1.0 or later.
  rules:
    - {operators: [pd_op.round], dtypes: *f32, when: rounds_to_integers, cure: in_float64}
    - {operators: [pd_op.round], dtypes: *f32, when: rounds_to_decimals}
    - {operators: [pd_op.round_], dtypes: *f32}

- code: predictor-nothing-selected
  severity: warning
  runtimes: *onednn
  cause: The default CPU predictor fails here on an empty tensor, as when the model finds no object in an image.
  remedy: *no-onednn
  rules:
    - {among: sized_by_a_selection, when: has_no_onednn_kernel_for_it, cure: in_float64}
    - {among: sized_by_a_selection, when: is_a_convolution, cure: with_a_spare_row}

- code: predictor-drops-nan
  severity: warning
  runtimes: *onednn
  cause: The default CPU predictor leaves a NaN out of this reduction; the executor passes it on.
  remedy: *no-onednn
  rules:
    - {operators: [pd_op.max, pd_op.min], dtypes: *f32, cure: in_float64}

# Layouts and memory.

- code: predictor-overwrites-operand
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor runs this operator in place, although its operand is read again afterwards.
  remedy: Call `config.delete_pass("inplace_pass")`.
  rules:
    - {among: with_an_in_place_twin, when: overwrites_a_live_operand, cure: on_a_plain_copy}

- code: predictor-channels-last
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor mixes up the axes around an operator that has its channels last.
  remedy: *no-onednn
  symptoms: ["The number of input's channels should be equal to filter's channels"]
  rules:
    - operators:
        [pd_op.conv2d, pd_op.depthwise_conv2d, pd_op.conv2d_transpose, pd_op.depthwise_conv2d_transpose, pd_op.conv3d,
         pd_op.pool2d, pd_op.lp_pool2d, pd_op.batch_norm, pd_op.batch_norm_, pd_op.group_norm, pd_op.lrn, pd_op.prelu,
         pd_op.pad3d, pd_op.nearest_interp, pd_op.bilinear_interp, pd_op.bicubic_interp, pd_op.pixel_shuffle,
         pd_op.pixel_unshuffle, pd_op.channel_shuffle, pd_op.temporal_shift]
      dtypes: [float32, float64, uint8]
      when: has_channels_last
      cure: with_channels_first

- code: predictor-misreads-layout
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor reads the result of a convolution in the wrong order when it multiplies it.
  remedy: *no-onednn
  rules:
    - {among: products_beside_convolutions, dtypes: *f32, when: multiplies_a_blocked_tensor, cure: with_plain_factors}

- code: predictor-loses-layout
  severity: warning
  runtimes: *onednn
  cause: >-
    In the default CPU predictor, a tensor that leaves a branch or a loop, or is filled anew, loses its layout, and its
    reader fails.
  remedy: *no-onednn
  symptoms: [could not create a primitive descriptor for a reorder primitive]
  rules:
    - {operators: [cf.yield], when: yields_a_onednn_tensor, cure: in_plain_layout}
    - {among: written_in_place, dtypes: *f32, when: is_refilled_on_onednn, cure: with_a_plain_result}

# Fusions.

- code: predictor-leaky-relu-crashes
  severity: warning
  runtimes: *onednn
  releases: ["3.3.0", "3.3.1"]
  cause: The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.
  remedy: *no-onednn
  symptoms: ["FloatAttribute::data", "Segmentation fault"]
  rules:
    - {operators: &leaky [pd_op.leaky_relu, pd_op.leaky_relu_], when: fuses_into_convolution, cure: unfused}
    - {operators: *leaky, when: fuses_into_matmul, cure: unfused}

- code: predictor-fusion-fails
  severity: warning
  runtimes: *onednn
  cause: The default CPU predictor cannot load the model, because it fails to fuse this operator with those before it.
  remedy: *no-onednn
  symptoms: ["The drr attr [fuse_activation] is not found", "of outputs[0][0] must be equal to type"]
  rules:
    - operators: &activations
        [pd_op.abs, pd_op.clip, pd_op.gelu, pd_op.hardsigmoid, pd_op.hardswish, pd_op.leaky_relu, pd_op.mish, pd_op.relu,
         pd_op.relu6, pd_op.sigmoid, pd_op.sqrt, pd_op.swish, pd_op.tanh]
      after: [pd_op.concat]
      when: follows_a_concat_of_fused_convolutions
      cure: unfused
    - {operators: [pd_op.transpose], after: [pd_op.squeeze], when: misdeclares_a_squeezed_tensor, cure: unfused}
    - operators: [pd_op.reshape, pd_op.unsqueeze]
      after: [pd_op.transpose, pd_op.multiply]
      when: misdeclares_a_reshaped_tensor
      cure: unfused

- code: predictor-fusion-differs
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor fuses this operator with those before it into one that gives other values.
  remedy: *no-onednn
  rules:
    - {operators: [pd_op.scale], after: [pd_op.scale], dtypes: *f32, when: scales_a_linear_layer_again, cure: in_float64}
    - operators: *activations
      after: *activations
      dtypes: *f32
      when: activates_a_linear_layer_again
      cure: unfused
    - {operators: *norms, after: [pd_op.conv2d_transpose], when: follows_a_grouped_deconvolution, cure: unfused}
    - operators: [pd_op.add]
      after: [pd_op.conv2d, pd_op.depthwise_conv2d, pd_op.conv2d_transpose, pd_op.conv3d]
      dtypes: *f32
      when: adds_a_vector_to_a_convolution
      cure: in_float64
    - {operators: [pd_op.add], after: [pd_op.matmul], dtypes: *f32, when: reshapes_a_product, cure: in_float64}
    - {operators: [pd_op.divide], dtypes: *f32, when: broadcasts_the_dividend, cure: in_float64}
    - {operators: [pd_op.reshape], after: [pd_op.transpose], dtypes: *f32, when: ends_a_near_shuffle, cure: unfused}
    - operators: [pd_op.reshape]
      after: [pd_op.transpose]
      dtypes: *f32
      when: merges_heads_before_an_addition
      cure: unfused

- code: predictor-fuses-other-dtype
  severity: warning
  runtimes: *onednn
  silent: true
  cause: >-
    The default CPU predictor fuses this operator with the next although oneDNN lacks its dtype, and then skips the
    next one or cannot load the model.
  remedy: *no-onednn
  rules:
    - {among: fusable_outside_float32, when: fuses_with_its_only_user, cure: as_an_intermediate}

- code: predictor-keeps-weights
  severity: warning
  runtimes: *onednn
  silent: true
  cause: >-
    The default CPU predictor keeps this layer's weights from the first request, although the model computes them from
    its inputs.
  remedy: *no-onednn
  rules:
    - operators: [pd_op.conv2d, pd_op.depthwise_conv2d, pd_op.conv2d_transpose, pd_op.conv3d]
      dtypes: *f32
      when: has_varying_filters
      cure: in_float64
    - operators: [pd_op.add]
      after: [pd_op.matmul]
      dtypes: *f32
      when: ends_a_linear_layer_with_varying_weights
      cure: unfused

# Constant folding and kept memory, which need no oneDNN.

- code: predictor-loop-hangs
  severity: warning
  runtimes: &predictors [predictor, predictor-no-onednn]
  cause: The predictor folds this loop's counter into a constant, so the loop never ends.
  remedy: &no-folding Call `config.delete_pass("constant_folding_pass")`.
  rules:
    - {among: written_in_place, when: is_a_folded_counter, cure: unfolded_result}

- code: predictor-keeps-state
  severity: warning
  runtimes: *predictors
  silent: true
  cause: The predictor keeps a tensor that the model writes into, so one request sees what the last one left there.
  remedy: Make a new predictor for each request, or run the model with the executor.
  rules:
    - {among: written_in_place, when: is_a_folded_buffer, cure: unfolded_result}
    - {operators: [pd_op.index_put], when: is_fetched, cure: as_an_intermediate}

- code: predictor-constant-condition
  severity: warning
  runtimes: *predictors
  cause: The predictor cannot load an `if` whose condition depends on no input.
  remedy: *no-folding
  symptoms: [of regions must be equal to 2]
  rules:
    - {operators: [pd_op.if], when: has_a_constant_condition, cure: unfolded_operand}

- code: predictor-folding-fails
  severity: warning
  runtimes: *predictors
  cause: The predictor cannot load the model, because it fails to compute this operator on weights in advance.
  remedy: *no-folding
  symptoms: [Tensor holds no memory]
  rules:
    - operators:
        [pd_op.fake_quantize_dequantize_moving_average_abs_max, pd_op.fake_quantize_moving_average_abs_max,
         pd_op.fake_quantize_range_abs_max, pd_op.fake_channel_wise_quantize_abs_max, pd_op.moving_average_abs_max_scale,
         pd_op.quantize_linear, pd_op.dequantize_linear, pd_op.batch_norm, pd_op.batch_norm_, pd_op.layer_norm,
         pd_op.unique, pd_op.qr]
      when: is_folded_with_an_unwritten_result
      cure: unfolded_operand

# A cure for these would change the model's outputs, weights or name.

- code: dequantiser-quantises
  severity: warning
  runtimes: &everywhere [predictor, predictor-no-onednn, executor]
  cause: >-
    Paddle 3 runs `dequantize_linear` with the kernel of `quantize_linear`, so the outputs of a model that was quantised
    after training mean nothing. The predictor fails to load it, or drops the operator.
  remedy: Convert the model with `--to 2.6`, where the operator is right. For Paddle 3, convert that result again.
  rules:
    - {operators: [pd_op.dequantize_linear], when: dequantises}

- code: predictor-open-parameter
  severity: warning
  runtimes: *predictors
  cause: The predictor cannot load a parameter that declares a size of -1.
  remedy: Convert the legacy model with its weights beside it, which give the size. Or run it with the executor.
  symptoms: [The meta data must be valid when call the mutable data function]
  rules:
    - {when: has_a_parameter_of_an_open_size}

- code: predictor-complex-output
  severity: warning
  runtimes: *predictors
  cause: The predictor cannot hand out a complex tensor; the executor can.
  remedy: Export the model with `paddle.as_real` on that output, or run it with the executor.
  symptoms: [does not match the type of data (complex]
  rules:
    - {operators: [pd_op.fetch], dtypes: [complex64, complex128]}

- code: predictor-complex-input
  severity: warning
  runtimes: *predictors
  cause: The predictor's Python interface takes no complex array; the executor does.
  remedy: Export the model with a real input and `paddle.as_complex`, or run it with the executor.
  rules:
    - {operators: [pd_op.data], dtypes: [complex64, complex128]}

- code: predictor-training-program
  severity: warning
  runtimes: *predictors
  cause: The program computes gradients. The predictor's passes are made for inference, and often break such a program.
  remedy: Run it with the executor or `paddle.jit.load`, and say so with `--runtime executor`.
  symptoms: [is_test attribute should be set to False in training phase]
  rules:
    - {when: has_gradients}

- code: predictor-input-fetched
  severity: warning
  runtimes: *predictors
  releases: ["3.1.0", "3.3.1"]
  cause: The predictor refuses a model that returns one of its inputs unchanged; the executor runs it.
  remedy: Leave that output out of the export, or run the model with the executor.
  symptoms: [More than one shadow output]
  rules:
    - {among: fetching_an_input}

- code: predictor-no-parameters
  severity: warning
  runtimes: *predictors
  cause: The predictor of Paddle 3.0.0 cannot load a program that has no parameters.
  remedy: Use 3.1.0 or later, `paddle.jit.load` or the executor.
  symptoms: [Load operator fail to open file, The number of variables to be saved is 0]
  releases: ["3.0.0", "3.0.0"]
  rules:
    - {when: has_no_parameters}

- code: predictor-wrong-extension
  severity: warning
  runtimes: *predictors
  cause: A PIR program under a .pdmodel name, or any name that does not end in lower-case .json, crashes the predictor.
  remedy: Rename the program so that it ends in .json.
  symptoms: ["NaiveExecutor::CreateVariables", "Segmentation fault"]
  rules:
    - {when: is_not_named_json}

# The exporter, and kernels that changed on edge values.

- code: dropped-addition
  severity: warning
  in_the_original: true
  cause: The export returns an input where the source code added a constant to it; Paddle's exporter drops that addition.
  remedy: Export again, returning `paddle.assign(x + c)`.
  rules:
    - {among: fetching_an_input_or_parameter, when: skips_an_addition}

- code: empty-reduction
  severity: warning
  cause: Before 3.1.1, reducing a tensor without elements raises an error or returns garbage.
  remedy: Use 3.1.1 or later, or keep the empty tensor out of the model.
  symptoms: [Tensor need be reduced must not empty]
  releases: ["3.0.0", "3.1.0"]
  rules:
    - {operators: [pd_op.mean, pd_op.prod, pd_op.logsumexp], when: takes_an_empty_tensor}
    - {operators: [pd_op.mean], among: sized_by_a_selection, mended_in: "3.1.0"}
    - {operators: [pd_op.prod, pd_op.logsumexp], among: sized_by_a_selection, mended_in: "3.1.1"}

- code: empty-input-fails
  severity: warning
  cause: >-
    The operator gets a tensor without elements, or one that is empty when the model selects nothing. The source takes
    that; the target raises an error, crashes or returns garbage.
  remedy: Use 3.1.1 or later, or make sure that the tensor is never empty.
  releases: ["3.0.0", "3.1.0"]
  rules:
    - operators: &empty_from_3_1_0
        [pd_op.nms, pd_op.index_select, pd_op.frobenius_norm, pd_op.dist, pd_op.nanmedian, pd_op.mode, pd_op.histogram,
         pd_op.logical_or, pd_op.logical_xor, pd_op.complex, pd_op.lerp, pd_op.crop, pd_op.gather_tree, pd_op.fft_c2c,
         pd_op.fft_r2c, pd_op.fft_c2r, pd_op.inverse, pd_op.svd, pd_op.svdvals, pd_op.matrix_rank,
         pd_op.matrix_rank_tol, pd_op.matrix_rank_atol_rtol, pd_op.concat, pd_op.roi_align]
      when: takes_an_empty_tensor
      mended_in: "3.1.0"
    - {operators: *empty_from_3_1_0, among: sized_by_a_selection, when: minds_an_empty_selection, mended_in: "3.1.0"}
    - operators: &empty_from_3_1_1
        [pd_op.conv2d, pd_op.depthwise_conv2d, pd_op.conv3d, pd_op.batch_norm_, pd_op.instance_norm,
         pd_op.nearest_interp, pd_op.topk, pd_op.reshape, pd_op.set_value_with_tensor, pd_op.set_value_with_tensor_,
         pd_op.index_put, pd_op.index_put_, pd_op.multiplex, pd_op.lu, pd_op.lu_unpack, pd_op.lstsq, pd_op.send_u_recv,
         pd_op.send_ue_recv, pd_op.send_uv, pd_op.roi_pool]
      when: takes_an_empty_tensor
      mended_in: "3.1.1"
    - {operators: *empty_from_3_1_1, among: sized_by_a_selection, when: minds_an_empty_selection, mended_in: "3.1.1"}

- code: empty-result-lost
  severity: warning
  runtimes: *everywhere
  releases: ["3.1.0", "3.3.1"]
  cause: >-
    From 3.1.0, a branch or a loop that gives an empty tensor, as when the model selects nothing, gives an earlier value
    or none.
  remedy: Use 3.0.0, or make sure that the tensor is never empty.
  rules:
    - {operators: [cf.yield], when: yields_an_empty_tensor, cure: with_memory}

- code: empty-input-changes
  severity: info
  cause: For a batch of no images, `prior_box` gives its boxes in 3.0.0, and zeros from 3.1.0.
  remedy: None is needed unless the batch can be empty.
  rules:
    - {operators: [pd_op.prior_box], across: "3.1.0"}

- code: nan-handling-changes
  severity: info
  cause: >-
    The operator treats NaN or zero differently in the source and the target: from 3.1.0 maximum, minimum and angle
    pass a NaN on and digamma(0) is infinite, as the gradient of lgamma is from 3.1.1; from 3.2.0 unique keeps NaNs.
    In 3.0.0b2, whose files may look like those of 3.0.0, max skips a NaN; `--from 3.0.0` rules that out.
  remedy: None is needed unless such values reach the operator.
  rules:
    - {operators: [pd_op.maximum, pd_op.minimum, pd_op.angle, pd_op.digamma], across: "3.1.0", dtypes: &floats [float32, float64]}
    - {operators: [pd_op.lgamma_grad, pd_op.gammaln_grad], across: "3.1.1"}
    - {operators: [pd_op.unique], across: "3.2.0", dtypes: *floats}
    - {operators: [pd_op.max], across: "3.0.0rc0", dtypes: *floats}

- code: float-equality-changes
  severity: info
  cause: On a CPU, floats count as equal within 1e-8 in 3.0.0, and within 1e-15 from 3.1.0.
  remedy: None is needed unless the model compares values that close.
  rules:
    - {operators: [pd_op.equal, pd_op.not_equal, pd_op.equal_all], across: "3.1.0", dtypes: *floats, of: input}

- code: gradient-at-kink-changes
  severity: info
  cause: >-
    Where the function has no derivative (at a tie, a bound or zero, or outside its domain), the source and the target
    choose different gradients.
  remedy: None is needed unless training must repeat bit for bit.
  rules:
    - operators: [pd_op.max_grad, pd_op.min_grad, pd_op.maximum_grad, pd_op.minimum_grad, pd_op.clip_grad, pd_op.logit_grad]
      across: "3.1.0"
    - {operators: [pd_op.elementwise_pow_grad], across: "3.1.1"}
    - {operators: [pd_op.nanmedian_grad], across: "3.2.0"}
