# Where Paddle 2.6.2 falls short of 3.0.0. Its operators are those of ../legacy that PIR has a name for.
limits:
  - {operators: [max, min], dtypes: [float32, float64], fault: can pass over a NaN, rewrite: passing_nan_on, otherwise: nan-handling-changes}
  - {operators: [round], unless: {decimals: 0}, fault: rounds only to whole numbers, rewrite: rounded_to_whole}
  - {operators: [thresholded_relu], unless: {value: 0}, fault: gives only 0 below the threshold, rewrite: thresholded_relu}
  - {operators: [batch_norm, batch_norm_], when: has_a_large_epsilon, fault: refuses an epsilon above 0.001, rewrite: batch_norm}
  - {operators: [strided_slice], when: may_step_backwards, fault: reads the end of a backward slice in its own way, rewrite: flipped_first}
  - {operators: [max_pool2d_with_index, max_pool3d_with_index], unless: {ceil_mode: false}, fault: has no ceil_mode for this pool, rewrite: max_pool}
  - {operators: [cast], when: rounds_to_bfloat16, fault: truncates to bfloat16 where Paddle 3 rounds, otherwise: results-differ}

  # The CPU kernels that Paddle 3 gained.
  - {operators: [add, numel], dtypes: [int8], fault: &no_kernel has no CPU kernel for the dtype, rewrite: in_int32}
  - {operators: [add], dtypes: [bool, uint8], fault: *no_kernel, rewrite: in_int32}
  - {operators: [gather, isinf, masked_select], dtypes: [bool, int8, int16], fault: *no_kernel, rewrite: in_int32}
  - {operators: [isinf, masked_select], dtypes: [uint8], fault: *no_kernel, rewrite: in_int32}
  - {operators: [roll], dtypes: [bool], fault: *no_kernel, rewrite: in_int32}
  - {operators: [where], dtypes: [bool], fault: *no_kernel, rewrite: chosen_by_logic}
  - {operators: [pad], dtypes: [int16], fault: *no_kernel, rewrite: in_int32}
  - {operators: [allclose], dtypes: [bool, int32, int64], fault: *no_kernel, rewrite: in_float32}
  - {operators: [unpool, unpool3d], dtypes: [int64], fault: *no_kernel, rewrite: in_float32}
  - {operators: [dropout, gaussian, masked_select, tile, topk, uniform], dtypes: [float16, bfloat16], fault: *no_kernel, rewrite: in_float32}
  - operators: [
      all, any, cross, det, diag, embedding, equal, eye, gather, gaussian, inverse, isfinite, isinf, isnan, log, log10, log1p,
      log2, masked_select, meshgrid, not_equal, pow, prod, qr, reciprocal, sign, slogdet, sqrt, square, triangular_solve,
    ]
    dtypes: [complex64, complex128]
    fault: *no_kernel
