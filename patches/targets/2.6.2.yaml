# Where Paddle 2.6.2 falls short of 3.0.0. docs/development.md describes the fields.
# Its operators are those that ../legacy has a name for.

limits:
  # Operators that compute otherwise, or have fewer attributes.
  - operators: [batch_norm, batch_norm_]
    when: has_a_large_epsilon
    fault: refuses an epsilon above 0.001
    rewrite: batch_norm
  - operators: [batch_norm, batch_norm_]
    attributes: {is_test: true}
    when: updates_its_statistics
    fault: takes the statistics of the batch only in training
    rewrite: batch_norm
  - operators: [max_pool2d_with_index, max_pool3d_with_index]
    unless: {ceil_mode: false}
    fault: has no ceil_mode for this pool
    rewrite: max_pool
  - operators: [gather]
    computed: [axis]
    fault: takes no negative axis from a tensor
    rewrite: with_its_axis_made_positive
  - operators: [gather, repeat_interleave, repeat_interleave_with_tensor_index]
    when: counts_from_the_back
    fault: takes no negative axis
    rewrite: counted_from_the_front
  - operators: [
      gather, gather_nd, index_add, index_sample, index_select, put_along_axis, scatter, scatter_nd_add, take_along_axis,
    ]
    when: may_index_from_the_end
    fault: takes no negative index
    rewrite: with_indices_from_the_start
  - operators: [einsum]
    when: broadcasts_along_a_letter
    fault: broadcasts only the axes of an ellipsis
    rewrite: einsum
  - operators: [dequantize_linear]
    attributes: {only_observer: false}
    fault: dequantises, where Paddle 3 runs the kernel of `quantize_linear`
    otherwise: results-differ
  - operators: [slice]
    when: may_end_before_it_starts
    fault: fails if the end lies before the start
    otherwise: empty-input-fails
  - operators: [set_value, set_value_, set_value_with_tensor, set_value_with_tensor_]
    when: names_no_element
    fault: fails if the end lies before the start
    rewrite: unchanged
  - operators: [arange]
    when: is_declared_empty
    fault: fails if the end lies before the start
    otherwise: empty-input-fails
  - operators: [squeeze, unsqueeze]
    when: has_more_than_six_axes
    fault: takes six axes at most
    rewrite: as_a_reshape
  - operators: [expand, expand_as, tile]
    when: has_more_than_six_axes
    fault: takes six axes at most
  - operators: [max, min]
    dtypes: [float32, float64]
    fault: passes over a NaN
    rewrite: passing_nan_on
    otherwise: nan-handling-changes
  - operators: [lu]
    when: reports_on_one_matrix
    fault: gives the status of one matrix the shape [1]
    rewrite: with_a_scalar_status
  - operators: [cast]
    when: rounds_to_bfloat16
    fault: truncates to bfloat16 where Paddle 3 rounds
    otherwise: results-differ

  # Its predictor, which has oneDNN on by default.
  - operators: [pad]
    runtimes: [predictor]
    fault: takes `pad` for `pad3d` in its predictor
    rewrite: pad
    otherwise: predictor-kernel-fails
  - operators: [split]
    when: leaves_a_section_open
    runtimes: [predictor]
    fault: fails on a section of -1 in its predictor
    rewrite: section_by_section
    otherwise: predictor-kernel-fails
  - operators: [matmul]
    when: takes_a_vector
    runtimes: [predictor]
    fault: takes a vector for a matrix in its predictor
    rewrite: as_matrices_of_one_rank
    otherwise: predictor-kernel-fails
  - operators: [matmul]
    when: multiplies_other_ranks
    runtimes: [predictor]
    fault: fuses factors of two ranks wrongly in its predictor
    rewrite: as_matrices_of_one_rank
    otherwise: predictor-kernel-fails
  - operators: [matmul]
    when: may_broadcast_a_batch
    runtimes: [predictor, predictor-no-onednn]
    fault: broadcasts no batch of matrices in its predictor
    rewrite: with_batches_of_one_size
    otherwise: predictor-kernel-fails
  - operators: [uniform, gaussian, randint, bernoulli, multinomial, poisson]
    when: draws_from_constants
    runtimes: [predictor, predictor-no-onednn]
    fault: draws only once in its predictor
    rewrite: tied_to_an_input
    otherwise: predictor-draws-once
  - operators: [randperm]
    runtimes: [predictor, predictor-no-onednn]
    fault: draws only once in its predictor
    otherwise: predictor-draws-once
  - operators: [matmul]
    dtypes: [int32, int64]
    runtimes: [predictor, predictor-no-onednn]
    fault: has no kernel for the dtype in its predictor
    otherwise: predictor-lacks-dtype
  - operators: [prior_box]
    dtypes: [float64]
    runtimes: [predictor]
    fault: has no kernel for the dtype in its predictor
    otherwise: predictor-kernel-fails
  - dtypes: [bfloat16]
    when: mixes_the_half_precisions
    runtimes: [predictor, predictor-no-onednn]
    fault: loads no weights of both float16 and bfloat16 in its predictor
    otherwise: predictor-lacks-dtype
  - operators: [index_put]
    runtimes: [predictor, predictor-no-onednn]
    fault: writes into the result of the last request in its predictor
    rewrite: index_put
    otherwise: predictor-keeps-state
  - operators: [transpose]
    rank: [0]
    runtimes: [predictor]
    fault: transposes no 0-D tensor in its predictor
    rewrite: unchanged
    otherwise: predictor-kernel-fails
  - among: with_more_than_six_axes
    dtypes: [float32]
    spared: [data, fetch, cast]
    runtimes: [predictor]
    fault: takes six axes at most in its predictor
    rewrite: beside_onednn
    otherwise: predictor-kernel-fails
  - operators: [expand]
    dtypes: [float32]
    when: adds_axes_as_it_expands
    runtimes: [predictor]
    fault: expands to no higher rank in its predictor
    rewrite: with_its_axes_first
    otherwise: predictor-kernel-fails
  - operators: [divide]
    dtypes: [float32]
    when: may_broadcast_the_dividend
    runtimes: [predictor]
    fault: divides the other way round in its predictor, if the dividend is the smaller
    rewrite: with_a_dividend_of_full_size
    otherwise: predictor-kernel-differs
  - operators: [log_softmax]
    dtypes: [float32]
    when: takes_any_logits
    runtimes: [predictor]
    fault: does not cut off at -64 in its predictor
    rewrite: log_softmax
    otherwise: predictor-kernel-differs
  - operators: [mish]
    when: has_a_low_threshold
    runtimes: [predictor]
    fault: ignores the threshold in its predictor
    rewrite: mish
    otherwise: predictor-kernel-differs
  - &scalar
    operators: [add, subtract, multiply, divide, pow, sqrt, abs, exp, relu, tanh, sigmoid, clip]
    dtypes: [float32]
    when: gives_a_scalar
    runtimes: [predictor]
    fault: can fail on 0-D tensors in its predictor
    rewrite: on_a_vector
    otherwise: predictor-kernel-fails
  - {<<: *scalar, operators: [scale], when: scales_a_scalar}
  - operators: [conv2d_transpose]
    computed: [output_size]
    runtimes: [predictor]
    fault: takes no computed size in its predictor
    rewrite: cropped_afterwards
    otherwise: predictor-kernel-fails
  - operators: [batch_norm, batch_norm_]
    when: lacks_an_operand
    runtimes: [predictor, predictor-no-onednn]
    fault: needs a scale and a bias in its predictor
    rewrite: batch_norm
    otherwise: predictor-kernel-fails
  - operators: [batch_norm, batch_norm_]
    when: updates_its_statistics
    runtimes: [predictor, predictor-no-onednn]
    fault: always takes the stored statistics in its predictor
    rewrite: batch_norm
    otherwise: predictor-kernel-differs
  - operators: [layer_norm]
    when: lacks_an_operand
    runtimes: [predictor]
    fault: drops a lone scale or bias in its predictor
    rewrite: layer_norm
    otherwise: predictor-kernel-differs
  - operators: [
      conv2d, depthwise_conv2d, conv2d_transpose, depthwise_conv2d_transpose, conv3d, conv3d_transpose, pool2d, pool3d,
      batch_norm, batch_norm_, group_norm, lrn, prelu, pad3d, nearest_interp, linear_interp, bilinear_interp,
      bicubic_interp, trilinear_interp, pixel_shuffle, pixel_unshuffle, channel_shuffle, temporal_shift,
    ]
    attributes: {data_format: [NHWC, NDHWC]}
    runtimes: [predictor]
    fault: takes channels-last tensors for channels-first in its predictor
    rewrite: channels_first
    otherwise: predictor-kernel-differs
  - operators: [nearest_interp]
    when: does_not_repeat_evenly
    runtimes: [predictor]
    fault: picks other neighbours in its predictor
    rewrite: resampled
    otherwise: predictor-kernel-differs
  - operators: [pool2d]
    when: may_average_beyond_the_padding
    runtimes: [predictor]
    fault: counts what lies beyond the padding in its predictor
    rewrite: padded_first
    otherwise: predictor-kernel-differs
  # The last two are for older readers, such as FastDeploy, which take no 0-D constant in a formula.
  - operators: [add, subtract, multiply, divide, less_than, greater_than, maximum, minimum]
    dtypes: [float32]
    when: broadcasts_a_scalar
    runtimes: [predictor]
    fault: broadcasts no 0-D tensor in its predictor
    rewrite: with_a_vector_for_the_scalar
    otherwise: predictor-kernel-fails
  - operators: [slice]
    dtypes: [float32]
    when: gives_a_scalar
    runtimes: [predictor]
    fault: gives a 0-D tensor the shape [1] in its predictor
    rewrite: without_axes
    otherwise: predictor-kernel-differs
  - operators: [round]
    dtypes: [float32]
    runtimes: [predictor]
    fault: rounds halves to even in its predictor
    rewrite: truncated_twice
    otherwise: predictor-kernel-differs
  - operators: [softplus]
    unless: {threshold: 20}
    runtimes: [predictor]
    fault: ignores the threshold in its predictor
    rewrite: usual_softplus
    otherwise: predictor-kernel-differs
  - operators: [prelu]
    unless: {mode: channel}
    runtimes: [predictor]
    fault: can misread a single slope in its predictor
    rewrite: prelu
    otherwise: predictor-kernel-differs
  - &beyond
    operators: [pool2d]
    dtypes: [float32]
    when: may_step_past_the_end
    runtimes: [predictor]
    fault: can fail in its predictor on a window that lies beyond the tensor
    rewrite: beside_onednn
    otherwise: predictor-kernel-fails
  - {<<: *beyond, when: may_start_a_window_outside}
  - {<<: *beyond, when: pads_a_whole_window}
  - &blocks
    among: arithmetic_on_rows
    dtypes: [float32]
    when: may_spread_a_row_over_blocked_images
    runtimes: [predictor]
    fault: fails on channels that lie in blocks in its predictor
    rewrite: behind_copies
    otherwise: predictor-fails-on-blocks
  - {<<: *blocks, among: null, operators: [stack], when: may_stack_before_blocked_channels}
  - {<<: *blocks, among: null, operators: [cast], attributes: {dtype: bfloat16}, when: may_cast_blocks_in_onednn}
  - operators: [fetch]
    dtypes: [complex64, complex128]
    runtimes: [predictor, predictor-no-onednn]
    fault: hands out no complex tensor from its predictor
    otherwise: predictor-complex-output
  - operators: [data]
    dtypes: [complex64, complex128]
    runtimes: [predictor, predictor-no-onednn]
    fault: takes no complex array into its predictor
    otherwise: predictor-complex-input

  # The passes of its predictor.
  - operators: [dropout]
    attributes: {mode: downgrade_in_infer, is_test: true}
    runtimes: [predictor]
    fault: makes it a scale in its predictor, which may then be fused wrongly
    rewrite: scaled
    otherwise: predictor-fusion-differs
  - &fused
    operators: &activations [abs, clip, gelu, hardsigmoid, hardswish, leaky_relu, mish, relu, relu6, sigmoid, sqrt, swish, tanh]
    when: follows_a_concat_of_convolutions
    runtimes: [predictor]
    fault: fuses it wrongly in its predictor
    rewrite: behind_copies
    otherwise: predictor-fusion-differs
  - {<<: *fused, operators: *activations, when: activates_a_product_again}
  - {<<: *fused, operators: *activations, when: activates_a_convolution_again}
  - {<<: *fused, dtypes: [float64, int32, int64], when: may_be_fused_whatever_its_dtype}
  - {<<: *fused, operators: [add], dtypes: [float64], when: adds_to_a_product, runtimes: [predictor, predictor-no-onednn]}
  - {<<: *fused, operators: [clip], when: null, computed: [min, max]}
  - {<<: *fused, operators: [relu], when: rectifies_a_shared_norm}
  - {<<: *fused, operators: [scale], when: scales_a_linear_layer}
  - {<<: *fused, operators: [add], when: ends_a_linear_layer_of_many_axes}
  - {<<: *fused, operators: [matmul], among: products_beside_convolutions, when: multiplies_a_blocked_tensor}
  - {<<: *fused, operators: [add], among: sums_of_volumes, when: may_spread_a_frame_over_a_blocked_volume}
  - {<<: *fused, operators: [matmul], when: projects_a_weight}
  - {<<: *fused, operators: [scale], when: adds_an_epsilon_to_a_product}
  - {<<: *fused, operators: [scale], when: scales_a_shared_product}
  - {<<: *fused, operators: [batch_norm, batch_norm_], when: follows_a_grouped_deconvolution}
  - {<<: *fused, operators: [batch_norm, batch_norm_], when: normalises_by_a_shared_filter, runtimes: [predictor, predictor-no-onednn]}
  - {<<: *fused, operators: [add], when: adds_a_false_bias_to_a_convolution}
  - {<<: *fused, operators: [add], when: may_broadcast_a_residual}
  - {<<: *fused, operators: [add], when: may_broadcast_between_convolutions}
  - {<<: *fused, operators: [softmax], when: attends_to_parts_of_one_tensor}
  - {<<: *fused, operators: [transpose], when: rearranges_an_image_for_a_product}
  - {<<: *fused, operators: [transpose], when: misdeclares_a_squeezed_tensor}
  - {<<: *fused, operators: [reshape, unsqueeze], when: is_fused_into_another_shape}
  - {<<: *fused, operators: [reshape], when: ends_a_near_shuffle}
  - {<<: *fused, operators: [reshape], when: merges_heads_before_an_addition}
  - {<<: *fused, operators: [add], when: may_broadcast_a_product}

  # The CPU kernels that Paddle 3 gained.
  - operators: [shape, shape64]
    dtypes: [float16, bfloat16, int16]
    fault: has no CPU kernel for the dtype
    rewrite: in_float32
  - operators: [add, numel]
    dtypes: [int8]
    fault: has no CPU kernel for the dtype
    rewrite: in_int32
  - operators: [add]
    dtypes: [bool, uint8]
    fault: has no CPU kernel for the dtype
    rewrite: in_int32
  - operators: [gather, isinf, masked_select]
    dtypes: [bool, int8, int16]
    fault: has no CPU kernel for the dtype
    rewrite: in_int32
  - operators: [isinf, masked_select]
    dtypes: [uint8]
    fault: has no CPU kernel for the dtype
    rewrite: in_int32
  - operators: [roll]
    dtypes: [bool]
    fault: has no CPU kernel for the dtype
    rewrite: in_int32
  - operators: [pad]
    dtypes: [int16]
    fault: has no CPU kernel for the dtype
    rewrite: in_int32
  - operators: [allclose]
    dtypes: [bool, int32, int64]
    fault: has no CPU kernel for the dtype
    rewrite: in_float32
  - operators: [unpool, unpool3d]
    dtypes: [int64]
    fault: has no CPU kernel for the dtype
    rewrite: in_float32
  - operators: [dropout, gaussian, masked_select, tile, topk, uniform]
    dtypes: [float16, bfloat16]
    fault: has no CPU kernel for the dtype
    rewrite: in_float32
  - operators: [
      all, any, cross, det, diag, embedding, equal, eye, gather, gaussian, inverse, isfinite, isinf, isnan, log, log10,
      log1p, log2, masked_select, meshgrid, not_equal, pow, prod, qr, reciprocal, sign, slogdet, sqrt, square,
      triangular_solve,
    ]
    dtypes: [complex64, complex128]
    fault: has no CPU kernel for the dtype
  - dtypes: [float16, bfloat16]
    when: lacks_a_half_precision_kernel
    fault: has no CPU kernel for the dtype
    rewrite: in_float32
