operators: [
  abs, acos, add, all, any, arange, argmax, argmin, argsort, asin, assign, assign_value, assign_value_, atan, atan2,
  batch_norm, batch_norm_, bicubic_interp, bilinear_interp, bitwise_and, bitwise_not, bitwise_or, bitwise_xor, bmm,
  cast, ceil, clip, concat, conv2d, conv2d_transpose, conv3d, conv3d_transpose, cos, cosh, cross_entropy_with_softmax,
  cumsum, data, deformable_conv, depthwise_conv2d, depthwise_conv2d_transpose, dequantize_linear, divide, dropout,
  einsum, elementwise_pow, elu, embedding, empty, equal, exp, expand, eye, fetch, fft_r2c, flatten, flip, floor,
  floor_divide, full, full_int_array, full_like, full_with_tensor, gather, gather_nd, gaussian, gelu, greater_equal,
  greater_than, grid_sample, group_norm, hardshrink, hardsigmoid, hardswish, if, index_sample, index_select,
  instance_norm, isfinite, isinf, isnan, layer_norm, leaky_relu, less_equal, less_than, linear_interp, log, log10,
  log1p, log2, log_softmax, logical_and, logical_not, logical_or, logical_xor, logsigmoid, logsumexp, masked_select,
  matmul, max, maximum, mean, meshgrid, min, minimum, mish, multiclass_nms3, multinomial, multiply, mv, nearest_interp,
  nonzero, not_equal, one_hot, p_norm, pad, pad3d, partial_concat, partial_sum, pixel_shuffle, pool2d, pool3d, pow,
  prelu, print, prod, put_along_axis, quantize_linear, reciprocal, relu, relu6, remainder, reshape, rnn, roi_align,
  round, rsqrt, scale, scatter, scatter_nd_add, selu, shape, shape64, share_data, sigmoid, sign, silu, sin, sinh, slice,
  softmax, softplus, softshrink, softsign, split, split_with_num, sqrt, square, squeeze, stack, strided_slice, subtract,
  sum, swish, take_along_axis, tan, tanh, tanh_shrink, temporal_shift, thresholded_relu, tile, topk, transpose, tril,
  trilinear_interp, triu, unbind, unfold, uniform, unique, unsqueeze, unstack, where, while, yolo_box,
]

limits:
  - {operators: [bicubic_interp], when: is_channels_last, fault: fails on channels-last tensors, rewrite: resampled}
  - operators: [
      conv2d, depthwise_conv2d, conv3d, conv2d_transpose, depthwise_conv2d_transpose, conv3d_transpose, pool2d, pool3d,
      batch_norm, batch_norm_, group_norm, pixel_shuffle, temporal_shift, linear_interp, bilinear_interp, bicubic_interp,
      trilinear_interp, nearest_interp,
    ]
    when: is_channels_last
    fault: refuses channels-last tensors, or takes them for channels-first
    rewrite: channels_first
  - {operators: [conv2d_transpose, depthwise_conv2d_transpose, conv3d_transpose], when: pads_to_the_same_size, fault: gives another size for the padding SAME}
  - {operators: [conv2d_transpose, depthwise_conv2d_transpose, conv3d_transpose], when: pads_its_output, fault: ignores output_padding and output_size, rewrite: cropped_afterwards}
  - {operators: [pool2d, pool3d], when: adapts_unevenly, fault: gives all windows of an adaptive pool one size, rewrite: window_by_window}
  - {operators: &resizing [nearest_interp, linear_interp, bilinear_interp, bicubic_interp, trilinear_interp], computed: [scale_tensor], fault: misreads a scale that is computed, rewrite: resampled}
  - {operators: *resizing, when: resizes_to_one, fault: samples the middle for a size of 1, rewrite: resampled}
  - {operators: [pool2d, pool3d], when: may_step_past_the_end, fault: drops a window that starts beyond the tensor}
  - {operators: [pool2d, pool3d], when: averages_over_an_overhang, fault: counts what lies beyond the padding in an average, rewrite: padded_first}
  - {operators: [conv2d, depthwise_conv2d, conv3d], when: dilates_in_vain, fault: keeps the dilation with the padding SAME, rewrite: undilated}
  - {operators: [matmul], when: transposes_a_vector, fault: transposes no vector, rewrite: transposing_only_matrices}
  - {operators: [while], when: reads_what_enters, fault: confuses a loop's variable with its first value, rewrite: entering_copies}
  - {operators: [fetch], when: is_fetched_again, fault: gives a value only one name, rewrite: fetching_a_copy}
  - {operators: [while], when: changes_a_declared_size, fault: holds a loop to the sizes that it starts with}
  - {operators: [multiclass_nms3], when: keeps_any_number, fault: needs limits on the number of boxes}
  - {operators: [multiclass_nms3], fault: writes an invalid model below opset 11, rewrite: behind_a_range}
  - {operators: [thresholded_relu], unless: {value: 0}, fault: gives only 0 below the threshold, rewrite: thresholded_relu}
  - {operators: [roi_align], unless: {aligned: false}, fault: ignores `aligned` at its default opset, otherwise: results-differ}
  - {operators: [group_norm], when: is_no_image, fault: normalises only images, rewrite: group_norm}
  - {operators: [softplus], unless: {beta: 1, threshold: 20}, fault: has only the usual beta and threshold, rewrite: usual_softplus}
  - {operators: [gelu], unless: {approximate: false}, fault: ignores `approximate`, rewrite: tanh_gelu}
  - {operators: [round], unless: {decimals: 0}, fault: ignores `decimals`, rewrite: rounded_to_whole}
  - {operators: [max, min], dtypes: [float32, float64], fault: passes over a NaN, rewrite: passing_nan_on, otherwise: nan-handling-changes}
  - {operators: [equal, not_equal], dtypes: [float32, float64], fault: compares floats as integers below opset 11, rewrite: by_ordering}
  - {operators: [all, any], when: takes_numbers, fault: takes only bools}
  - {operators: [logical_and, logical_or, logical_xor, logical_not], when: takes_numbers, fault: takes only bools, rewrite: on_bools}
  - {operators: [gather, concat, split, split_with_num, argmax, argmin, cumsum, sum, mean, max, min, prod], computed: [axis], fault: needs a constant axis}
  - {operators: [gather], when: has_no_vector_of_indices, fault: takes only a vector of indices, rewrite: with_a_vector_of_indices}
  - {operators: [clip], computed: [min, max], fault: misreads bounds that are computed, rewrite: between_its_bounds}
  - {operators: [temporal_shift], when: has_a_dynamic_operand, fault: needs static shapes}
  - {operators: [if, while], when: yields_what_it_did_not_make, fault: crashes on a block that hands a value through, rewrite: yielding_copies}
  - {operators: [flip], when: flips_a_dynamic_axis, fault: flips only static axes, rewrite: reversed_by_index}
  - {operators: [flip], when: counts_from_the_back, fault: takes no negative axis, rewrite: counted_from_the_front}
  - {operators: [unsqueeze], when: adds_axes_out_of_order, fault: adds several axes in another order, rewrite: axis_by_axis}
  - {operators: [squeeze], when: passes_over_an_axis, fault: picks other axes to squeeze, rewrite: only_where_it_is_one}
  - {operators: [tile], when: repeats_another_rank, fault: needs one count for each axis, rewrite: in_one_rank}
  - {operators: [scale], when: takes_a_scalar, fault: &no_scalars "gives a 0-D tensor the shape [1]", rewrite: as_arithmetic}
  - {operators: [sum, mean, max, min, prod, all, any, logsumexp], when: takes_a_scalar, fault: reduces no 0-D tensor, rewrite: unchanged}
  - {operators: [sum, mean, max, min, prod, all, any, logsumexp, p_norm, argmax, argmin], when: gives_a_scalar, fault: *no_scalars, rewrite: without_axes}
  - {operators: [mean], when: names_no_axis, fault: needs the axes of a mean, rewrite: naming_every_axis}
  - {operators: [atan2, one_hot], when: takes_a_scalar, fault: *no_scalars, rewrite: on_a_vector}
  - {operators: [p_norm], unless: {porder: 2}, fault: gets other orders than 2 wrong, rewrite: p_norm}
  - {operators: [put_along_axis], unless: {reduce: assign}, fault: only assigns}
  - {operators: [deformable_conv], when: lacks_an_operand, fault: needs a mask}
  - {operators: [unique], when: gives_indices, fault: gives the indices in the dtype of the values}
  - {operators: [rnn], when: has_lengths, fault: ignores the lengths of sequences}
  - {operators: [rnn], when: gives_the_states_of_several_layers, fault: gives only the state of the last layer}
  - {operators: [rnn], when: has_no_gates, fault: has only the LSTM and the GRU}
  - {operators: [roi_align, multiclass_nms3], when: takes_several_images, fault: takes only a batch of one}
  - {operators: [roi_align, multiclass_nms3], when: may_take_several_images, fault: is right only for a batch of one, otherwise: results-differ}
  - {operators: [gaussian, uniform, multinomial], fault: draws other random numbers, otherwise: results-differ}
  - {operators: [maximum, minimum], dtypes: &integers [int32, int64], fault: &no_integers takes no integers below opset 12, rewrite: by_comparison}
  - {operators: [clip], dtypes: *integers, fault: *no_integers, rewrite: between_its_bounds}
  - {operators: [pad], dtypes: *integers, fault: *no_integers, rewrite: pad}
  - {operators: [pad3d], dtypes: *integers, fault: *no_integers, rewrite: padded_by_index}
  - {operators: [ceil, floor, round], dtypes: *integers, fault: &only_floats takes only floats here, rewrite: unchanged}
  - {operators: [nearest_interp], dtypes: *integers, fault: *only_floats, rewrite: resampled}
  - {operators: [exp, log, log2, log10, log1p, sqrt, rsqrt, sin, cos, tanh, matmul, elementwise_pow], dtypes: *integers, fault: *only_floats, rewrite: in_float32}
  - {operators: [linear_interp, bilinear_interp, bicubic_interp, trilinear_interp], dtypes: [uint8, int32, int64], fault: rounds what it blends}
  - {operators: [scale], dtypes: *integers, when: scales_by_a_fraction, fault: scales integers as floats, rewrite: as_arithmetic}
  - {operators: [scale], dtypes: [float64], fault: scales in float32, rewrite: as_arithmetic}
  - {operators: [where], dtypes: [bool], fault: chooses no bools, rewrite: chosen_by_logic}
  - {operators: [mean], dtypes: [bool], fault: *only_floats}
  - {operators: [full, assign_value], dtypes: [float16], fault: has no constants of this dtype, rewrite: in_float32}
  - {dtypes: [float16], spared: [data, fetch, cast, concat, split, split_with_num, stack, reshape, transpose, slice, squeeze, unsqueeze, flatten, gather, shape, shape64], fault: is unreliable in float16, rewrite: in_float32}
  - {dtypes: [int8, uint8], spared: [data, fetch, cast, concat, split, split_with_num, reshape, transpose, slice, squeeze, unsqueeze, flatten, gather, shape, shape64, bitwise_and, bitwise_not, bitwise_or, bitwise_xor], fault: is unreliable on narrow integers, rewrite: in_int32}
  - dtypes: [float64]
    spared: [
      abs, add, argmax, argmin, assign, cast, ceil, concat, cumsum, data, divide, embedding, exp, expand, fetch, flatten, floor,
      full_like, full_with_tensor, gather, gather_nd, greater_equal, greater_than, if, index_select, isfinite, isinf, isnan,
      less_equal, less_than, log, log_softmax, max, maximum, min, minimum, multiply, pad, pad3d, reciprocal, relu, reshape,
      round, shape, shape64, sigmoid, sign, slice, softmax, split, split_with_num, sqrt, square, squeeze, stack, strided_slice,
      subtract, sum, tanh, tile, topk, transpose, unbind, unsqueeze, unstack, where, while,
    ]
    fault: computes this operator in float32, or not at all
    rewrite: in_float32
  - {dtypes: [bfloat16, float8_e4m3fn, int16], fault: does not have the dtype}
  - {dtypes: [complex64, complex128], fault: has no complex tensors}
