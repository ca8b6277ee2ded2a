# Where Paddle 2.6.2 falls short of 3.0.0. docs/development.md describes the fields.
# Its operators are those that ../legacy has a name for.

limits:
  # Operators that compute otherwise, or have fewer attributes.
  - operators: [batch_norm, batch_norm_]
    when: has_a_large_epsilon
    fault: refuses an epsilon above 0.001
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
  - operators: [slice]
    when: may_end_before_it_starts
    fault: fails if the end lies before the start
    otherwise: empty-input-fails
  - operators: [arange]
    when: is_declared_empty
    fault: fails if the end lies before the start
    otherwise: empty-input-fails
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
    when: transposes_a_vector
    runtimes: [predictor]
    fault: transposes no vector in its predictor
    rewrite: transposing_only_matrices
    otherwise: predictor-kernel-fails
  - operators: [layer_norm]
    when: lacks_an_operand
    runtimes: [predictor]
    fault: drops a lone scale or bias in its predictor
    rewrite: layer_norm
    otherwise: predictor-kernel-differs
  - operators: [
      conv2d, depthwise_conv2d, conv2d_transpose, conv3d, pool2d, batch_norm, batch_norm_, nearest_interp,
      bilinear_interp,
    ]
    when: is_channels_last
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
    attributes: {pooling_type: avg, ceil_mode: true, exclusive: false, adaptive: false}
    runtimes: [predictor]
    fault: counts what lies beyond the padding in its predictor
    rewrite: padded_first
    otherwise: predictor-kernel-differs
  - operators: [add, subtract, multiply, divide]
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
  - operators: [pool2d]
    when: may_step_past_the_end
    runtimes: [predictor]
    fault: can fail in its predictor on a window that starts beyond the tensor
    otherwise: predictor-kernel-fails
  - operators: [pool2d]
    unless: {ceil_mode: false}
    attributes: {padding_algorithm: SAME}
    runtimes: [predictor]
    fault: can fail in its predictor on ceil_mode with the padding SAME
    otherwise: predictor-kernel-fails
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
