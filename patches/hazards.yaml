# Ways in which a sound program goes wrong in real Paddle. A hazard is cured or reported; it never changes `exact`.
#
#   runtimes         only in these; without it, wherever the model runs
#   releases         the first and last release in which it happens, or null if it still does; without it, all
#   silent           the model runs, and gives wrong values
#   in_the_original  the export itself is at fault, so the target gives its outputs, and the model is not at risk
#   remedy           what helps a model that is not cured
#   symptoms         fragments of Paddle's error, for `pirfleet explain`
#   rules            where it happens, and the cure; docs/development.md describes their fields

# oneDNN's kernels.

- code: predictor-interpolation-fails
  severity: warning
  runtimes: &onednn [predictor]
  releases: ["3.3.0", null]
  cause: The default CPU predictor of Paddle 3.3 fails on this interpolation; the executor runs it.
  remedy: &no-onednn Call `config.disable_mkldnn()`.
  symptoms: [ConvertPirAttribute2RuntimeAttribute]
  rules:
    - {operators: &resizes [nearest_interp, bilinear_interp], dtypes: &f32 [float32], rewrite: by_gathering}
    - {operators: [nearest_interp], dtypes: [uint8], rewrite: by_gathering}
    # For half precision, which has no `gather`, for scales that the formula refuses, and for what is folded.
    - {operators: [nearest_interp], dtypes: [float32, float16, bfloat16, uint8], rewrite: in_float64}
    - {operators: [bilinear_interp], dtypes: [float32, float16, bfloat16], rewrite: in_float64}

- code: predictor-interpolation-differs
  severity: warning
  runtimes: *onednn
  releases: ["3.0.0", "3.2.2"]
  silent: true
  cause: Before 3.3, the default CPU predictor gives other values than the executor for this interpolation.
  remedy: *no-onednn
  rules:
    - {operators: *resizes, dtypes: [float32, uint8], when: may_resample_otherwise, rewrite: by_gathering}
    - {operators: *resizes, dtypes: [float32, uint8], when: may_resample_otherwise, rewrite: in_float64}

- code: predictor-kernel-fails
  severity: warning
  runtimes: *onednn
  cause: The default CPU predictor crashes or raises an error on this use of the operator; the executor runs it.
  remedy: *no-onednn
  symptoms: [Layer Norm supports only last logical axis, "Unknown data layout type string: N"]
  rules:
    - {operators: [pad], dtypes: *f32, rewrite: in_float64}
    - {operators: [layer_norm], dtypes: *f32, when: normalises_several_axes, rewrite: in_float64}
    - {operators: *resizes, dtypes: [float16], rewrite: in_float64}
    - {operators: [sum], dtypes: *f32, when: changes_the_dtype, rewrite: in_float64}
    - {operators: [pad3d], dtypes: *f32, when: may_crop, rewrite: in_float64}
    - {operators: [pool2d], dtypes: *f32, when: may_start_a_window_outside, rewrite: in_float64}
    - {operators: [pool2d], dtypes: *f32, when: pads_a_whole_window, rewrite: in_float64}
    - {operators: [prelu], dtypes: *f32, attributes: {data_format: [NC, NCL, NLC]}, rewrite: in_float64}
    - {operators: [prelu], dtypes: *f32, rank: [6], rewrite: in_float64}
    - {operators: [matmul], dtypes: *f32, when: transposes_a_vector, rewrite: in_float64}
    - {operators: [transpose], when: counts_an_axis_from_the_end, rewrite: with_axes_from_the_front}
    - {operators: [split, split_with_num], dtypes: *f32, computed: [axis], rewrite: in_float64}
    - {operators: [flatten], dtypes: *f32, rank: [0], rewrite: in_float64}
    - {operators: [slice], dtypes: *f32, when: may_slice_beyond_the_tensor, rewrite: in_float64}
    - {operators: [full], among: with_more_than_six_axes, dtypes: *f32, rewrite: filled_in_float64}
    - {among: with_more_than_six_axes, dtypes: *f32, when: has_its_layout_converted, rewrite: in_float64}

- code: predictor-kernel-differs
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor gives other values, or another shape, than the executor for this use of the operator.
  remedy: *no-onednn
  rules:
    - {operators: [layer_norm], dtypes: *f32, when: has_scale_or_bias_alone, rewrite: in_float64}
    - {operators: [pool2d], dtypes: *f32, when: averages_over_uneven_padding, rewrite: in_float64}
    - operators: &norms [batch_norm, batch_norm_]
      dtypes: *f32
      when: lacks_fixed_statistics_or_weights
      rewrite: in_float64
    - {operators: [softplus, mish], dtypes: *f32, when: has_a_low_threshold, rewrite: in_float64}
    - {operators: [log_softmax], among: sized_by_a_selection, dtypes: *f32, rewrite: in_float64}
    - {operators: [log_softmax], dtypes: *f32, when: takes_any_logits, rewrite: with_clamped_logits}
    - {operators: [slice, matmul], dtypes: *f32, when: gives_a_scalar, rewrite: in_float64}
    - {operators: [split], dtypes: *f32, when: infers_an_inner_section, rewrite: spelled_out_sections}
    - {operators: [split], dtypes: *f32, when: may_infer_a_computed_section, rewrite: in_float64}
    - {operators: [prelu], dtypes: *f32, when: spreads_one_slope_over_a_reshaped_tensor, rewrite: in_float64}

- code: predictor-rounds-to-even
  severity: warning
  runtimes: *onednn
  releases: ["3.0.0", "3.0.0"]
  silent: true
  cause: The default CPU predictor of Paddle 3.0.0 rounds halves to the even neighbour, and its executor away from zero.
  remedy: Call `config.disable_mkldnn()`, or convert for 3.1.0 or later.
  rules:
    - {operators: [round], dtypes: *f32, attributes: {decimals: 0}, rewrite: in_float64}
    - {operators: [round], dtypes: *f32, unless: {decimals: 0}}  # Scaling makes other ties in float64.
    - {operators: [round_], dtypes: *f32}

- code: predictor-nothing-selected
  severity: warning
  runtimes: *onednn
  cause: The default CPU predictor fails here on an empty tensor, as when the model finds no object in an image.
  remedy: *no-onednn
  rules:
    - {among: sized_by_a_selection, when: has_no_onednn_kernel_for_it, rewrite: in_float64}
    - {among: sized_by_a_selection, when: is_a_convolution, rewrite: with_a_spare_row}

- code: predictor-drops-nan
  severity: warning
  runtimes: *onednn
  cause: The default CPU predictor leaves a NaN out of this reduction; the executor passes it on.
  remedy: *no-onednn
  rules:
    - {operators: [max, min], dtypes: *f32, when: is_the_models_own, rewrite: in_float64}

# Layouts and memory.

- code: predictor-overwrites-operand
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor runs this operator in place, although its operand is read again afterwards.
  remedy: Call `config.delete_pass("inplace_pass")`.
  rules:
    - {among: with_an_in_place_twin, when: overwrites_a_live_operand, rewrite: on_a_plain_copy}

- code: predictor-channels-last
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor mixes up the axes around an operator that has its channels last.
  remedy: *no-onednn
  symptoms: ["The number of input's channels should be equal to filter's channels"]
  rules:
    - operators:
        [conv2d, depthwise_conv2d, conv2d_transpose, depthwise_conv2d_transpose, conv3d, conv3d_transpose, pool2d,
         lp_pool2d, batch_norm, batch_norm_, group_norm, lrn, prelu, pad3d, nearest_interp, linear_interp,
         bilinear_interp, bicubic_interp, trilinear_interp, interp_antialias, pixel_shuffle, pixel_unshuffle,
         channel_shuffle, temporal_shift]
      dtypes: [float32, float64, uint8]
      attributes: {data_format: [NHWC, NDHWC]}
      rewrite: with_channels_first
    - {operators: [affine_channel], dtypes: *f32, attributes: {data_layout: [NHWC]}, rewrite: with_channels_first}

- code: predictor-misreads-layout
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor reads the result of a convolution in the wrong order in a product, a sum or a cast.
  remedy: *no-onednn
  rules:
    - {among: products_beside_convolutions, dtypes: *f32, when: multiplies_a_blocked_tensor, rewrite: with_plain_factors}
    - {among: sums_of_volumes, dtypes: *f32, when: may_spread_more_than_a_bias, rewrite: with_plain_factors}
    - {operators: [cast], dtypes: *f32, when: may_cast_blocks_in_onednn, rewrite: on_a_plain_copy}

- code: predictor-fails-on-blocks
  severity: warning
  runtimes: *onednn
  cause: >-
    The default CPU predictor fails here if a convolution laid its result out in blocks of channels. On most CPUs a
    grouped or transposed one can, and without AVX2 any.
  remedy: *no-onednn
  symptoms: [could not reshape a memory descriptor, could not construct a memory descriptor using strides]
  rules:
    - {operators: &splits [split, split_with_num], dtypes: *f32, when: may_split_blocks, rewrite: by_slicing}
    - {operators: *splits, dtypes: *f32, when: may_split_blocks, rewrite: on_a_plain_copy}
    - {operators: [slice], dtypes: *f32, when: may_slice_through_a_block, rewrite: on_a_plain_copy}
    - {operators: [stack], dtypes: *f32, when: may_stack_before_blocked_channels, rewrite: in_float64}
    - {among: arithmetic_on_rows, dtypes: *f32, when: may_spread_a_row_over_blocked_images, rewrite: with_plain_factors}

- code: predictor-loses-layout
  severity: warning
  runtimes: *onednn
  cause: >-
    In the default CPU predictor, a tensor that leaves a branch or a loop, or is filled anew, loses its layout, and its
    reader fails.
  remedy: *no-onednn
  symptoms: [could not create a primitive descriptor for a reorder primitive]
  rules:
    - {operators: [cf.yield], when: yields_a_onednn_tensor, rewrite: in_plain_layout}
    - {among: written_in_place, when: is_refilled_on_onednn, rewrite: with_a_plain_result}

# Fusions.

- code: predictor-leaky-relu-crashes
  severity: warning
  runtimes: *onednn
  releases: ["3.3.0", null]
  cause: The default CPU predictor of Paddle 3.3 segfaults when it fuses this leaky_relu into the operator before it.
  remedy: *no-onednn
  symptoms: ["FloatAttribute::data", "Segmentation fault"]
  rules:
    - {operators: &leaky [leaky_relu, leaky_relu_], when: fuses_into_convolution, rewrite: unfused}
    - {operators: *leaky, when: fuses_into_matmul, rewrite: unfused}

- code: predictor-fusion-fails
  severity: warning
  runtimes: *onednn
  cause: The default CPU predictor cannot load or run the model, because it fails to fuse this operator with others.
  remedy: *no-onednn
  symptoms: ["The drr attr [fuse_activation] is not found", "of outputs[0][0] must be equal to type"]
  rules:
    - operators: &activations
        [abs, abs_, clip, clip_, gelu, hardsigmoid, hardswish, leaky_relu, leaky_relu_, mish, relu, relu_, relu6, sigmoid,
         sigmoid_, sqrt, sqrt_, swish, tanh, tanh_]
      when: follows_a_concat_of_fused_convolutions
      rewrite: unfused
    - {operators: [transpose], dtypes: *f32, when: rearranges_a_factor_of_another_rank, rewrite: unfused}
    - {operators: [add], dtypes: *f32, when: ends_a_linear_layer_of_many_axes, rewrite: unfused}
    - {operators: [transpose], when: misdeclares_a_squeezed_tensor, rewrite: unfused}
    - {operators: [reshape, unsqueeze], when: misdeclares_a_reshaped_tensor, rewrite: unfused}
    - {operators: [dequantize_linear], attributes: {only_observer: true}, when: follows_its_quantiser, rewrite: unfused}

- code: predictor-fusion-differs
  severity: warning
  runtimes: *onednn
  silent: true
  cause: The default CPU predictor fuses this operator with those before it into one that gives other values.
  remedy: *no-onednn
  rules:
    - {operators: [scale], dtypes: *f32, when: scales_a_linear_layer_again, rewrite: unfused}
    - {operators: *activations, dtypes: *f32, when: activates_a_linear_layer_again, rewrite: unfused}
    - {operators: *norms, when: follows_a_grouped_deconvolution, rewrite: unfused}
    - {operators: [scale], dtypes: *f32, when: adds_an_epsilon_to_a_product, rewrite: unfused}
    - {operators: [add], dtypes: *f32, when: adds_a_false_bias_to_a_convolution, rewrite: unfused}
    - {operators: [add], dtypes: *f32, when: may_broadcast_a_residual, rewrite: unfused}
    - {operators: [add], dtypes: *f32, when: may_reshape_a_product, rewrite: unfused}
    - {operators: [matmul], dtypes: *f32, when: may_be_smaller_than_its_mask, rewrite: with_factors_of_full_size}
    - {operators: [add], dtypes: *f32, when: follows_a_product_between_reshapes, rewrite: unfused}
    - {operators: [divide], dtypes: *f32, when: may_broadcast_the_dividend, rewrite: with_a_spread_dividend}
    - {operators: [softmax], dtypes: *f32, when: is_taken_for_self_attention, rewrite: unfused}
    - {operators: [reshape, unsqueeze], dtypes: *f32, when: is_fused_into_another_shape, rewrite: unfused}
    - {operators: [reshape], dtypes: *f32, when: ends_a_near_shuffle, rewrite: unfused}
    - {operators: [reshape], dtypes: *f32, when: merges_heads_before_an_addition, rewrite: unfused}
    - {operators: [transpose], dtypes: *f32, when: gives_a_factor_odd_strides, rewrite: unfused}
    - operators: [full]
      dtypes: [uint8, int8, int16, int32, int64]
      when: is_fused_before_it_is_truncated
      rewrite: as_an_intermediate

- code: predictor-fuses-other-dtype
  severity: warning
  runtimes: *onednn
  silent: true
  cause: >-
    The default CPU predictor fuses this operator with the next although oneDNN lacks its dtype, and then skips the
    next one or cannot load the model.
  remedy: *no-onednn
  rules:
    - {among: fusable_outside_float32, when: fuses_with_its_only_user, rewrite: as_an_intermediate}

- code: predictor-keeps-weights
  severity: warning
  runtimes: *onednn
  silent: true
  cause: >-
    The default CPU predictor keeps this layer's weights from the first request, although the model computes them from
    its inputs.
  remedy: *no-onednn
  rules:
    - operators: [conv2d, depthwise_conv2d, conv2d_transpose, conv3d]
      dtypes: *f32
      when: has_varying_filters
      rewrite: in_float64
    - {among: norms_of_computed_statistics, dtypes: *f32, when: folds_varying_statistics, rewrite: unfused}
    - {operators: [add], dtypes: *f32, when: ends_a_linear_layer_with_varying_weights, rewrite: unfused}

# Constant folding and kept memory, which need no oneDNN.

- code: predictor-loop-hangs
  severity: warning
  runtimes: &predictors [predictor, predictor-no-onednn]
  cause: The predictor folds this loop's counter into a constant, so the loop never ends.
  remedy: &no-folding Call `config.delete_pass("constant_folding_pass")`.
  rules:
    - {among: written_in_place, when: is_a_folded_counter, rewrite: unfolded_result}

- code: predictor-keeps-state
  severity: warning
  runtimes: *predictors
  silent: true
  cause: The predictor keeps a tensor that the model writes into, so one request sees what the last one left there.
  remedy: Make a new predictor for each request, or run the model with the executor.
  rules:
    - {among: written_in_place, when: is_a_folded_buffer, rewrite: unfolded_result}
    - {operators: [index_put], when: is_fetched, rewrite: as_an_intermediate}

- code: predictor-draws-once
  severity: warning
  runtimes: *predictors
  silent: true
  cause: The predictor draws these random numbers once for all requests, or once for two operators of the same operands.
  remedy: Run the model with the executor.
  rules:
    - operators: [bernoulli, binomial, dirichlet, gaussian_inplace, gumbel_softmax, multinomial, poisson, standard_gamma]
      when: may_be_drawn_once
      rewrite: drawn_anew
    - {operators: [rrelu], attributes: {is_test: false}, when: may_be_drawn_once, rewrite: drawn_anew}
    - operators: [fractional_max_pool2d, fractional_max_pool3d]
      attributes: {random_u: 0}
      when: may_be_drawn_once
      rewrite: drawn_anew

- code: predictor-output-repeated
  severity: warning
  runtimes: *predictors
  cause: The predictor computes two equal outputs once, and then knows only one of their names.
  remedy: Leave one of the two out of the export, or run the model with the executor.
  symptoms: [The variable named fetch_name]
  rules:
    - {operators: [fetch], when: repeats_an_output, rewrite: as_a_value_of_its_own}

- code: predictor-constant-condition
  severity: warning
  runtimes: *predictors
  cause: The predictor cannot load an `if` whose condition depends on no input.
  remedy: *no-folding
  symptoms: [of regions must be equal to 2]
  rules:
    - {operators: [if], when: has_a_constant_condition, rewrite: unfolded_operand}

- code: predictor-folding-fails
  severity: warning
  runtimes: *predictors
  cause: The predictor cannot load the model, because it fails to compute this operator on weights in advance.
  remedy: *no-folding
  symptoms: [Tensor holds no memory]
  rules:
    - operators:
        [fake_quantize_dequantize_moving_average_abs_max, fake_quantize_moving_average_abs_max,
         fake_quantize_range_abs_max, fake_channel_wise_quantize_abs_max, moving_average_abs_max_scale, quantize_linear,
         dequantize_linear, batch_norm, batch_norm_, layer_norm, unique, qr]
      when: is_folded_with_an_unwritten_result
      rewrite: unfolded_operand

# A cure for these would change the model's outputs, weights or name.

- code: dequantiser-quantises
  severity: warning
  runtimes: &everywhere [predictor, predictor-no-onednn, executor]
  cause: >-
    Paddle 3 runs `dequantize_linear` with the kernel of `quantize_linear`, so the outputs of a model that was quantised
    after training mean nothing. The predictor fails to load it, or drops the operator.
  remedy: >-
    Convert the model with `--to 2.6 --allow results-differ`, where the operator is right. For Paddle 3, convert that
    result again.
  rules:
    - {operators: [dequantize_linear], attributes: {only_observer: false}}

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
    - {operators: [fetch], dtypes: [complex64, complex128]}

- code: predictor-complex-input
  severity: warning
  runtimes: *predictors
  cause: The predictor's Python interface takes no complex array; the executor does.
  remedy: Export the model with a real input and `paddle.as_complex`, or run it with the executor.
  rules:
    - {operators: [data], dtypes: [complex64, complex128]}

- code: predictor-lacks-dtype
  severity: warning
  runtimes: *predictors
  cause: The predictor of Paddle 2.6 raises an error on this dtype, with or without oneDNN; the executor runs it.
  remedy: Export the model with float32 in that place, or run it with the executor.
  rules: []  # They are in targets/2.6.2.yaml.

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
  releases: ["3.1.0", null]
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
    - {operators: [mean, prod, logsumexp], when: takes_an_empty_tensor}
    - {operators: [mean], among: sized_by_a_selection, mended_in: "3.1.0"}
    - {operators: [prod, logsumexp], among: sized_by_a_selection, mended_in: "3.1.1"}

- code: empty-input-fails
  severity: warning
  cause: >-
    The operator gets a tensor without elements, or one that is empty when the model selects nothing. The source takes
    that; the target raises an error, crashes or returns garbage.
  remedy: Use 3.1.1 or later, or make sure that the tensor is never empty.
  releases: ["3.0.0", "3.1.0"]
  rules:
    - operators: &empty_from_3_1_0
        [nms, index_select, frobenius_norm, dist, nanmedian, mode, histogram, logical_or, logical_xor, complex, lerp,
         crop, gather_tree, fft_c2c, fft_r2c, fft_c2r, inverse, svd, svdvals, matrix_rank, matrix_rank_tol,
         matrix_rank_atol_rtol, concat, roi_align]
      when: takes_an_empty_tensor
      mended_in: "3.1.0"
    - {operators: *empty_from_3_1_0, among: sized_by_a_selection, when: minds_an_empty_selection, mended_in: "3.1.0"}
    - operators: &empty_from_3_1_1
        [conv2d, depthwise_conv2d, conv3d, batch_norm_, instance_norm, nearest_interp, topk, reshape,
         set_value_with_tensor, set_value_with_tensor_, index_put, index_put_, multiplex, lu, lu_unpack, lstsq,
         send_u_recv, send_ue_recv, send_uv, roi_pool]
      when: takes_an_empty_tensor
      mended_in: "3.1.1"
    - {operators: *empty_from_3_1_1, among: sized_by_a_selection, when: minds_an_empty_selection, mended_in: "3.1.1"}

- code: empty-result-lost
  severity: warning
  runtimes: *everywhere
  releases: ["3.1.0", null]
  cause: >-
    From 3.1.0, a branch or a loop that gives an empty tensor, as when the model selects nothing, gives an earlier value
    or none.
  remedy: Use 3.0.0, or make sure that the tensor is never empty.
  rules:
    - {operators: [cf.yield], when: yields_an_empty_tensor, rewrite: with_memory}

- code: empty-input-changes
  severity: info
  cause: For a batch of no images, `prior_box` gives its boxes in 3.0.0, and zeros from 3.1.0.
  remedy: None is needed unless the batch can be empty.
  rules:
    - {operators: [prior_box], across: "3.1.0"}

- code: nan-handling-changes
  severity: info
  cause: >-
    The operator treats NaN or zero differently in the source and the target: from 3.1.0 maximum, minimum and angle
    pass a NaN on and digamma(0) is infinite, as the gradient of lgamma is from 3.1.1; from 3.2.0 unique keeps NaNs.
    In 3.0.0b2, whose files may look like those of 3.0.0, max skips a NaN; `--from 3.0.0` rules that out.
  remedy: None is needed unless such values reach the operator.
  rules:
    - {operators: [maximum, minimum, digamma], across: "3.1.0", dtypes: &floats [float32, float64]}
    - {operators: [angle], across: "3.1.0", dtypes: [float32, float64, complex64, complex128]}
    - {operators: [lgamma_grad, gammaln_grad], across: "3.1.1"}
    - {operators: [unique], across: "3.2.0", dtypes: *floats}
    - {operators: [max], across: "3.0.0rc0", dtypes: *floats}

- code: float-equality-changes
  severity: info
  cause: On a CPU, floats count as equal within 1e-8 in 3.0.0, and within 1e-15 from 3.1.0.
  remedy: None is needed unless the model compares values that close.
  rules:
    - {operators: [equal, not_equal, equal_all], across: "3.1.0", dtypes: *floats}

- code: gradient-at-kink-changes
  severity: info
  cause: >-
    Where the function has no derivative (at a tie, a bound or zero, or outside its domain), the source and the target
    choose different gradients.
  remedy: None is needed unless training must repeat bit for bit.
  rules:
    - {operators: [max_grad, min_grad, maximum_grad, minimum_grad, clip_grad, logit_grad], across: "3.1.0"}
    - {operators: [elementwise_pow_grad], across: "3.1.1"}
    - {operators: [nanmedian_grad], across: "3.2.0"}
