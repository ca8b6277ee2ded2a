# OpenVINO 2026.5.1 on a CPU, asked for float32 precision. docs/development.md describes the fields.

# The operators of its Paddle frontend, by their names in PIR, without those that it gets wrong in most forms.
operators: [
  abs, add, all, any, arange, argmax, argmin, assign, assign_value, atan2, batch_norm, batch_norm_, bicubic_interp,
  bilinear_interp, bmm, box_coder, cast, ceil, clip, concat, conv2d, conv2d_transpose, cos, cumsum, data,
  deformable_conv, depthwise_conv2d, depthwise_conv2d_transpose, divide, dropout, elementwise_pow, elu, embedding,
  equal, exp, expand, expand_as, eye, fetch, flatten, flip, floor, floor_divide, full, full_batch_size_like,
  full_int_array, full_like, full_with_tensor, gather, gather_nd, gelu, generate_proposals, greater_equal, greater_than,
  grid_sample, group_norm, hardsigmoid, hardswish, if, index_select, layer_norm, leaky_relu, legacy_matmul, less_equal,
  less_than, linear_interp, linspace, log, logical_and, logical_not, logical_or, logical_xor, matmul, matrix_nms, max,
  maximum, mean, meshgrid, min, minimum, multiclass_nms3, multiply, nearest_interp, nonzero, not_equal, one_hot, p_norm,
  pad3d, pool2d, pool3d, pow, prod, relu, relu6, remainder, reshape, rnn, roi_align, roll, round, rsqrt, scale, scatter,
  scatter_nd_add, shape, shape64, sigmoid, silu, sin, slice, softmax, softplus, softshrink, split, split_with_num, sqrt,
  squeeze, stack, strided_slice, subtract, sum, swish, take_along_axis, tanh, tanh_shrink, tile, topk, transpose, tril,
  trilinear_interp, triu, unique, unsqueeze, where, while, yolo_box,
]

limits:
  # What its optimiser makes of an operator and its neighbours.
  - operators: [transpose]
    when: swaps_as_many_heads_as_tokens
    fault: mixes up the result of an attention that has as many heads as tokens
    rewrite: swapped_by_gathering
  - operators: [tanh]
    when: may_become_a_mish_beside_a_product
    fault: fuses it into a mish, for which it may then have no kernel
    rewrite: as_a_ratio_of_exponentials
  - operators: [matmul]
    when: takes_a_vector
    fault: fails to fuse a factor into the product with a vector
    rewrite: as_matrices_of_one_rank
  - operators: [matmul]
    when: may_spread_over_a_stack_of_weights
    fault: gives garbage where a stack of weights multiplies a smaller batch
    rewrite: with_a_factor_for_each
  - operators: [add]
    when: spreads_one_image_beside_a_convolution
    fault: fuses it into the convolution, which then fails on a batch
    rewrite: with_an_image_for_each

  # Convolutions and pooling.
  - operators: [pool2d, pool3d]
    when: adapts_to_one_line
    fault: takes an adaptive pool to one row or column for a global one
    rewrite: window_by_window
  - operators: [conv2d]
    when: has_filters_of_any_size
    fault: needs filters of a static shape
    rewrite: pixel_by_pixel
  - operators: [conv2d]
    attributes: {data_format: NCHW}
    when: strides_over_padded_pixels
    fault: moves the stride of a 1 x 1 convolution in front of its padding
    rewrite: strided_afterwards

  # Interpolation.
  - operators: [linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    when: resizes_to_one
    fault: samples the middle for a size of 1
    rewrite: resampled
  - operators: [linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    computed: [scale_tensor]
    fault: takes no scale from a tensor
    rewrite: resampled

  # Layers and arithmetic.
  - operators: [round]
    dtypes: [float32]
    fault: rounds up what is just below a half
    rewrite: truncated_twice
  - operators: [dropout]
    fault: misreads the probability of dropout
    rewrite: scaled
  - operators: [floor_divide]
    dtypes: [float32, float64]
    fault: does not round a quotient of floats down
    rewrite: floor_of_quotient
  - operators: [remainder]
    dtypes: [int32, int64]
    fault: takes the remainder of integers in float32
    rewrite: less_the_quotient
  - operators: [divide]
    dtypes: [int32, int64]
    fault: rounds a quotient of integers down, not toward zero
    rewrite: by_magnitudes
  - operators: [cumsum]
    fault: sums the first result of the operator before, whichever it is given
    rewrite: on_a_copy
  - operators: [clip]
    dtypes: [int32, int64]
    when: has_a_fractional_bound
    fault: rounds the bounds of integers inwards, not toward zero
    rewrite: with_whole_bounds
  - operators: [batch_norm, batch_norm_]
    when: lacks_an_operand
    fault: needs a scale and a bias
    rewrite: batch_norm
  - operators: [p_norm]
    unless: {asvector: false}
    fault: takes a norm along only one axis
    rewrite: p_norm

  # Slices, indices and axes.
  - operators: [tril, triu]
    when: is_no_matrix
    fault: takes only one matrix
    rewrite: masked_triangle
  - operators: [pad3d]
    attributes: {mode: circular}
    fault: has no circular padding
    rewrite: padded_by_index
  - operators: [pad3d]
    computed: [paddings]
    fault: ignores paddings that are computed
    rewrite: padded_by_index
  - operators: [argmax, argmin]
    when: counts_from_the_back
    fault: takes no negative axis
    rewrite: counted_from_the_front
  - operators: [gather]
    when: has_a_column_of_indices
    fault: keeps both axes of the indices
    rewrite: with_a_vector_of_indices
  - operators: [gather, index_select]
    when: picks_channels_for_a_convolution
    fault: gets a permutation of channels before a convolution wrong
    rewrite: with_a_spare_index
  - operators: [slice]
    when: picks_by_a_computed_index
    fault: finds nothing at the index -1 if it is computed
    rewrite: with_open_ends
  - operators: [unique]
    when: names_an_axis
    fault: gets the distinct rows along an axis wrong
  - operators: [full_with_tensor]
    when: computes_its_rank
    fault: needs a static rank
  - operators: [scatter]
    when: has_a_dynamic_operand
    fault: needs static shapes
    rewrite: scatter
  - operators: [take_along_axis]
    when: takes_from_a_part
    fault: needs an index for every row

  # 0-D tensors.
  - operators: [pow, where, full_like, full_with_tensor, floor_divide]
    when: gives_a_scalar
    fault: gives a 0-D tensor the shape [1]
    rewrite: on_a_vector
  - operators: [scale]
    computed: [scale]
    rank: [0]
    fault: gives a 0-D tensor the shape [1]
    rewrite: on_a_vector
  - operators: [one_hot]
    computed: [num_classes]
    rank: [0]
    fault: takes a 0-D index for a vector
    rewrite: on_a_vector

  # Branches, loops and outputs.
  - operators: [while]
    when: shares_a_value_between_variables
    fault: overwrites a loop variable that another still needs
    rewrite: yielding_new_values
  - operators: [while]
    when: gives_bools_of_any_size
    fault: gives another shape to such a result of a loop
  - operators: [if]
    when: reads_weights
    fault: fails on a weight inside a branch
    rewrite: with_copies_of_its_weights
  - operators: [if]
    when: runs_among_dynamic_tensors
    fault: overwrites the tensors that live across a branch, whenever a shape grows
    rewrite: inside_a_loop

  # Recurrent layers and detection.
  - operators: [matrix_nms, multiclass_nms3]
    when: leaves_the_coordinates_open
    fault: needs boxes that are declared with their coordinates
  - operators: [matrix_nms]
    when: suppresses_polygons
    fault: takes only boxes of four coordinates
  - operators: [matrix_nms]
    fault: orders boxes of equal score in its own way, and then keeps others
    otherwise: results-differ
  - operators: [rnn]
    unless: {mode: LSTM}
    fault: has only the LSTM
    rewrite: step_by_step
  - operators: [box_coder]
    unless: {code_type: decode_center_size}
    fault: only decodes boxes

  # Dtypes.
  - operators: [pad3d]
    dtypes: [int32, int64]
    fault: pads only with a float32
    rewrite: padded_by_index
  - operators: [all, any, logical_and, logical_or, logical_xor, logical_not]
    when: takes_numbers
    fault: takes only bools
    rewrite: on_bools
  - operators: [linspace]
    attributes: {dtype: [int32, int64]}
    when: may_step_by_a_fraction
    fault: steps in float32, and so can truncate to another integer
    rewrite: linspace
  - operators: [argmax, argmin]
    dtypes: [int32, int64]
    fault: picks any of several equal extremes
    rewrite: first_of_the_extremes
  - operators: [topk]
    dtypes: [int32, int64]
    when: ranks_for_the_model
    fault: orders equal integers in its own way
    otherwise: results-differ
  - operators: [topk, argmax, argmin]
    dtypes: [float32]
    when: ranks_for_the_model
    fault: picks any of several equal floats
    otherwise: tie-order-changes
  - operators: [full]
    when: holds_more_than_float32
    fault: reads the number as a float32
    rewrite: listed_and_expanded
  - operators: [full, assign_value, full_int_array]
    when: holds_more_than_int32
    fault: computes int64 in 32 bits
    otherwise: precision-lost
  - operators: [data]
    dtypes: [int64]
    when: may_exceed_int32
    fault: computes int64 in 32 bits, and this input is no index, so it may be larger
    otherwise: precision-lost
  - operators: [data]
    dtypes: [int32]
    when: may_be_reduced_beyond_float32
    fault: reduces integers in float32, which rounds those beyond 2^24
    otherwise: precision-lost
  - operators: [cast, equal, not_equal]
    dtypes: [int64]
    when: tests_a_wide_input
    fault: tests only the low 32 bits
    rewrite: tested_in_float32
  - operators: [cast]
    when: casts_a_moved_input
    fault: moves int64 in 32 bits
    rewrite: cast_before_it_is_moved
  - operators: [full, assign_value]
    dtypes: [int8, uint8, int16]
    fault: has no constants of this dtype
    rewrite: in_int32
  - operators: [full, assign_value]
    dtypes: [float64]
    when: is_only_narrowed
    fault: has no constants of this dtype
    rewrite: narrowed_at_once
  - operators: [assign_value]
    dtypes: [float64]
    fault: has no constants of this dtype
    rewrite: in_float32
  - operators: [full, assign_value]
    dtypes: [float16, bfloat16]
    fault: has no constants of this dtype
    rewrite: in_float32
  - operators: [exp, log, sqrt, rsqrt, sin, cos, tanh]
    dtypes: [int32, int64]
    fault: keeps the dtype of integers
    rewrite: in_float32
  - operators: [linear_interp, bilinear_interp, bicubic_interp, trilinear_interp]
    dtypes: [int8, uint8, int16, int32, int64]
    fault: rounds what it blends
  - operators: [add, subtract, multiply, divide, scale, maximum, minimum, max, min]
    dtypes: [bool]
    fault: does no arithmetic on bools
    rewrite: in_int32
  - operators: [mean, split, split_with_num]
    dtypes: [bool]
    fault: does not take bools here
  - dtypes: [int8, uint8, int16]
    spared: [
      data, fetch, cast, concat, split, split_with_num, stack, reshape, transpose, slice, squeeze, unsqueeze, flatten,
      gather, shape, shape64,
    ]
    fault: is unreliable on narrow integers
    rewrite: in_int32
  - dtypes: [float64]
    when: needs_float64
    fault: computes float64 in float32
    rewrite: in_float32
    otherwise: precision-lost
  - dtypes: [float16, bfloat16]
    when: does_more_than_widen_a_weight
    fault: computes half precision in float32
    rewrite: in_float32
    otherwise: results-differ
