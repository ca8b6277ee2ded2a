# paddle2onnx 2.1.0 at the opset that it picks itself, run by ONNX Runtime. docs/development.md describes the fields.

# Those of `get_all_supported_operators_pir`, without the ones that it gets wrong in most forms.
operators: [
  abs, acos, add, all, any, arange, argmax, argmin, argsort, asin, assign, assign_value, assign_value_, atan, atan2,
  batch_norm, batch_norm_, bicubic_interp, bilinear_interp, bitwise_and, bitwise_not, bitwise_or, bitwise_xor, bmm,
  cast, ceil, clip, concat, conv2d, conv2d_transpose, conv3d, conv3d_transpose, cos, cosh, cross_entropy_with_softmax,
  cumsum, data, deformable_conv, depthwise_conv2d, depthwise_conv2d_transpose, divide, dropout,
  einsum, elementwise_pow, elu, embedding, equal, exp, expand, eye, fetch, fft_r2c, flatten, flip, floor, floor_divide,
  full, full_int_array, full_like, full_with_tensor, gather, gather_nd, gaussian, gelu, greater_equal, greater_than,
  grid_sample, group_norm, hardsigmoid, hardswish, if, index_sample, index_select, instance_norm, isfinite,
  isinf, isnan, layer_norm, leaky_relu, less_equal, less_than, linear_interp, log, log10, log1p, log2, log_softmax,
  logical_and, logical_not, logical_or, logical_xor, logsumexp, masked_select, matmul, max, maximum, mean,
  meshgrid, min, minimum, mish, multiclass_nms3, multinomial, multiply, mv, nearest_interp, nonzero, not_equal, one_hot,
  p_norm, pad, pad3d, partial_concat, partial_sum, pixel_shuffle, pool2d, pool3d, pow, prelu, print, prod,
  put_along_axis, reciprocal, relu, relu6, remainder, reshape, rnn, roi_align, round, rsqrt, scale,
  scatter, scatter_nd_add, selu, shape, shape64, share_data, sigmoid, sign, silu, sin, sinh, slice, softmax, softplus,
  softshrink, softsign, split, split_with_num, sqrt, square, squeeze, stack, strided_slice, subtract, sum, swish,
  take_along_axis, tan, tanh, tanh_shrink, thresholded_relu, tile, topk, transpose, tril,
  trilinear_interp, triu, unbind, unfold, uniform, unique, unsqueeze, unstack, where, while, yolo_box,
]

limits:
  # Layouts.
  - operators: [prelu]
    when: is_channels_last
    fault: takes channels-last tensors for channels-first
    rewrite: prelu

  # Convolutions and pooling.
  - operators: [pool2d, pool3d]
    when: adapts_unevenly
    fault: gives all windows of an adaptive pool one size
    rewrite: window_by_window
  - operators: [pool2d, pool3d]
    when: may_step_past_the_end
    fault: drops a window that starts beyond the tensor
  - operators: [deformable_conv]
    when: deforms_in_groups_or_without_a_mask
    fault: needs a mask, and one group of offsets
    rewrite: deformed_group_by_group

  # Interpolation.
  - operators: [nearest_interp, linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    computed: [scale_tensor]
    fault: misreads a scale that is computed
    rewrite: resampled
  - operators: [nearest_interp, linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    when: resizes_to_one
    fault: samples the middle for a size of 1
    rewrite: resampled

  # Layers and arithmetic.
  - operators: [matmul]
    when: transposes_a_vector
    fault: transposes no vector
    rewrite: transposing_only_matrices
  - operators: [group_norm]
    rank: [2, 3, 5]
    fault: normalises only images
    rewrite: group_norm
  - operators: [dropout]
    computed: [p]
    fault: misreads a probability that is computed
    rewrite: scaled
  - operators: [prelu]
    attributes: {mode: element}
    fault: takes one slope for each channel at most
    rewrite: prelu
  - operators: [mish]
    unless: {lambda: 20}
    fault: has only the usual threshold
    rewrite: mish
  - operators: [gelu]
    unless: {approximate: false}
    fault: ignores `approximate`
    rewrite: tanh_gelu
  - operators: [equal, not_equal]
    dtypes: [float32, float64]
    fault: compares floats as integers below opset 11
    rewrite: by_ordering
  - operators: [mean]
    when: names_no_axis
    fault: needs the axes of a mean
    rewrite: naming_every_axis
  - operators: [p_norm]
    unless: {porder: 2, asvector: false}
    fault: has only the norm of order 2 along one axis
    rewrite: p_norm
  - operators: [cross_entropy_with_softmax]
    rank: [1]
    fault: needs a batch axis
  - operators: [cross_entropy_with_softmax]
    attributes: {use_softmax: true}
    fault: does not cut off at 64 below the largest logit
    rewrite: with_its_logits_cut_off
  - operators: [log_softmax]
    when: takes_any_logits
    fault: does not cut off at 64 below the largest logit
    rewrite: log_softmax
  - operators: [multinomial]
    when: draws_without_replacement
    fault: draws only with replacement
    rewrite: raced
  - operators: [multinomial]
    fault: takes the probabilities for logarithms
    rewrite: from_logarithms
  - operators: [gaussian]
    computed: [shape]
    when: is_inside_a_block
    fault: crashes on a computed shape inside a branch or a loop
  - operators: [uniform]
    computed: [shape, min, max]
    fault: draws one number for a shape that is computed
    rewrite: from_a_normal_draw
  - operators: [gaussian, uniform]
    fault: draws other random numbers
    otherwise: results-differ

  # Slices, indices and axes.
  - when: takes_integers_as_a_list
    fault: reads only the first of a list of sizes
    rewrite: with_joined_integers
  - operators: [pad]
    computed: [pad_value]
    fault: misreads a value that is computed
  - operators: [slice, strided_slice]
    when: takes_a_bound_from_an_input
    fault: takes an input for a constant
    rewrite: with_copied_bounds
  - operators: [strided_slice]
    computed: [strides]
    fault: needs constant steps
  - operators: [slice, strided_slice]
    when: cuts_a_dynamic_axis
    fault: declares the size before the cut below opset 11, which ONNX Runtime then plans its memory by
    rewrite: behind_a_range
  - operators: [gather]
    when: has_no_vector_of_indices
    fault: takes only a vector of indices
    rewrite: with_a_vector_of_indices
  - operators: [split, split_with_num]
    when: sizes_its_parts_by_a_dynamic_axis
    fault: computes the sections from the declared size
    rewrite: section_by_section
  - operators: [flatten]
    among: sized_by_a_selection
    fault: cannot flatten what is empty
    rewrite: flattened_to_its_sizes
  - operators: [flip]
    when: flips_a_dynamic_axis
    fault: flips only static axes
    rewrite: reversed_by_index
  - operators: [flip, transpose]
    when: counts_from_the_back
    fault: takes no negative axis
    rewrite: counted_from_the_front
  - operators: [slice]
    when: picks_by_a_computed_index
    fault: finds nothing at the index -1 if it is computed
    rewrite: with_open_ends
  - operators: [tile]
    when: repeats_another_rank
    fault: needs one count for each axis
    rewrite: in_one_rank
  - operators: [put_along_axis]
    unless: {reduce: assign}
    fault: only assigns
    rewrite: put_along_axis

  # 0-D tensors.
  - operators: [scale]
    rank: [0]
    fault: gives a 0-D tensor the shape [1]
    rewrite: as_arithmetic
  - operators: [sum, mean, max, min, prod, all, any, logsumexp]
    rank: [0]
    fault: reduces no 0-D tensor
    rewrite: unchanged
  - operators: [sum, mean, max, min, prod, all, any, logsumexp, p_norm, argmax, argmin]
    when: gives_a_scalar
    fault: gives a 0-D tensor the shape [1]
    rewrite: without_axes
  - operators: [assign]
    rank: [0]
    fault: gives a 0-D tensor the shape [1]
    rewrite: cast_to_its_own_dtype
  - operators: [atan2, full_like, one_hot]
    rank: [0]
    fault: gives a 0-D tensor the shape [1]
    rewrite: on_a_vector

  # Branches, loops and outputs.
  - operators: [while]
    when: reads_what_enters
    fault: confuses a loop's variable with its first value
    rewrite: entering_copies
  - operators: [fetch]
    when: is_fetched_again
    fault: gives a value only one name
    rewrite: fetching_a_copy
  - operators: [while]
    when: changes_a_declared_size
    fault: holds a loop to the sizes that it starts with
  - operators: [if, while]
    when: yields_what_it_did_not_make
    fault: crashes on a block that hands a value through
    rewrite: yielding_copies

  # Recurrent layers and detection.
  - operators: [multiclass_nms3]
    when: may_take_several_images
    fault: is right only for a batch of one
    rewrite: suppressed_image_by_image
  - operators: [multiclass_nms3]
    unless: {nms_eta: 1}
    fault: does not lower the threshold as it goes
  - operators: [multiclass_nms3]
    fault: limits the boxes that it keeps, not those that compete
    rewrite: among_the_best_candidates
  - operators: [multiclass_nms3]
    fault: writes an invalid model below opset 11
    rewrite: behind_a_range
  - operators: [roi_align]
    unless: {aligned: false}
    fault: ignores `aligned` below opset 16
    rewrite: behind_a_scatter
  - operators: [rnn]
    when: gives_the_states_of_several_layers
    fault: gives only the state of the last layer
    rewrite: step_by_step
  - operators: [rnn]
    unless: {mode: [LSTM, GRU]}
    fault: has only the LSTM and the GRU
    rewrite: step_by_step

  # Dtypes.
  - operators: [sum]
    when: sums_in_another_dtype
    fault: casts after summing
    rewrite: cast_first
  - operators: [full, assign_value]
    when: holds_more_than_float32
    fault: reads integers as float32
    otherwise: precision-lost
  - operators: [assign_value]
    dtypes: [bool]
    fault: has no constants of this dtype
    rewrite: in_int32
  - operators: [all, any]
    when: takes_numbers
    fault: takes only bools
  - operators: [logical_and, logical_or, logical_xor, logical_not]
    when: takes_numbers
    fault: takes only bools
    rewrite: on_bools
  - operators: [argsort]
    dtypes: [int32, int64]
    fault: sorts no integers below opset 11
    rewrite: argsort
  - operators: [pow]
    dtypes: [int32, int64]
    when: has_a_fractional_exponent
    fault: keeps the fraction of the exponent, which Paddle drops for integers
  - operators: [topk, argsort]
    dtypes: [float32, float64]
    when: ranks_for_the_model
    fault: orders equal floats in its own way
    otherwise: tie-order-changes
  - operators: [topk, argsort]
    dtypes: [uint8, int8, int16, int32, int64, float16, bfloat16]
    when: ranks_for_the_model
    fault: orders equal elements in its own way
    otherwise: results-differ
  - operators: [equal, not_equal]
    dtypes: [int64]
    when: compares_wide_integers
    fault: compares only the low 32 bits
    rewrite: by_a_zero_difference
  - operators: [less_than, less_equal, greater_than, greater_equal]
    dtypes: [int32, int64]
    when: orders_large_integers
    fault: compares integers as float32 at a low opset
    rewrite: by_their_difference
  - operators: [prod]
    dtypes: [int32, int64]
    fault: multiplies integers in float32
    rewrite: factor_by_factor
    otherwise: precision-lost
  - operators: [maximum, minimum]
    dtypes: [int32, int64]
    fault: takes no integers below opset 12
    rewrite: by_comparison
  - operators: [clip]
    dtypes: [int32, int64]
    fault: takes no integers below opset 12
    rewrite: between_its_bounds
  - operators: [pad]
    dtypes: [int32, int64]
    fault: takes no integers below opset 12
    rewrite: pad
  - operators: [pad3d]
    dtypes: [int32, int64]
    fault: takes no integers below opset 12
    rewrite: padded_by_index
  - operators: [ceil, floor, round]
    dtypes: [int32, int64]
    fault: takes only floats here
    rewrite: unchanged
  - operators: [nearest_interp]
    dtypes: [int32, int64]
    fault: takes only floats here
    rewrite: resampled
  - operators: [exp, log, log2, log10, log1p, sqrt, rsqrt, sin, cos, tanh, matmul, elementwise_pow]
    dtypes: [int32, int64]
    fault: takes only floats here
    rewrite: in_float32
  - operators: [linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    dtypes: [uint8, int32, int64]
    fault: rounds what it blends
  - operators: [scale]
    dtypes: [int32, int64]
    fault: scales integers in float32
    rewrite: as_arithmetic
  - operators: [floor_divide]
    dtypes: [int32, int64]
    fault: divides integers in float32
    rewrite: exactly_divided
  - operators: [scale]
    dtypes: [float64]
    fault: scales in float32
    rewrite: as_arithmetic
  - operators: [mean]
    dtypes: [bool]
    fault: takes only floats here
  - operators: [full, assign_value]
    dtypes: [float16]
    fault: has no constants of this dtype
    rewrite: in_float32
  - dtypes: [float16]
    spared: [
      data, fetch, cast, concat, split, split_with_num, stack, reshape, transpose, slice, squeeze, unsqueeze, flatten,
      gather, shape, shape64,
    ]
    fault: is unreliable in float16
    rewrite: in_float32
  - dtypes: [int8, uint8]
    spared: [
      data, fetch, cast, concat, split, split_with_num, reshape, transpose, slice, squeeze, unsqueeze, flatten, gather,
      shape, shape64, bitwise_and, bitwise_not, bitwise_or, bitwise_xor,
    ]
    fault: is unreliable on narrow integers
    rewrite: in_int32
  - dtypes: [float64]
    spared: [
      abs, add, argmax, argmin, assign, assign_value_, cast, ceil, concat, cumsum, data, divide, embedding, exp, expand, fetch,
      flatten, floor, full_like, full_with_tensor, gather, gather_nd, greater_equal, greater_than, if, index_select,
      isfinite, isinf, isnan, less_equal, less_than, log, log_softmax, max, maximum, min, minimum, multiply, pad, pad3d,
      reciprocal, relu, reshape, round, shape, shape64, sigmoid, sign, slice, softmax, split, split_with_num, sqrt,
      square, squeeze, stack, strided_slice, subtract, sum, tanh, tile, topk, transpose, unbind, unsqueeze, unstack,
      where, while,
    ]
    fault: computes this operator in float32, or not at all
    rewrite: in_float32
  - dtypes: [bfloat16, float8_e4m3fn, int16]
    fault: does not have the dtype
