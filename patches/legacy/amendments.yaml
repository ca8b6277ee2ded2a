# What the wheels do not say about legacy operators. `operators.json` has the rest.

# Attributes that pick a kernel or guide an optimiser, on any operator. No result of the executor depends on them.
hints: [
  use_mkldnn, use_cudnn, use_quantizer, use_addto, use_xpu, force_cpu, place_type, mkldnn_data_type, exhaustive_search,
  workspace_size_MB, is_test, skip_eager_deletion_vars, x_data_format, y_data_format, inplace, name, struct_name,
  # The int8 settings of oneDNN.
  Scale_in, Scale_in_eltwise, Scale_out, Scale_weights, Scale_x, Scale_y, scale_out, scale_x, scale_y,
  # PaddleSlim's notes for an int8 engine.
  quantization_type, skip_quant, bit_length, weight_bits, activation_bits, enable_int8,
]
hint_endings: [_threshold, "@ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE@", "@ENABLE_CACHE_RUNTIME_CONTEXT@"]

# Attributes that older releases write and 2.6.2 no longer declares, with the value at which they do nothing.
retired: {
  act: "", fuse_activation: "", fuse_activation_type: "", fuse_alpha: 0.0, fuse_beta: 0.0, fuse_brelu: false,
  fuse_activation_alpha: 0.0, fuse_activation_beta: 0.0, fuse_activation_scale: 1.0, force_fp32_output: false,
  fuse_relu: false, fuse_relu_before_depthwise_conv: false, fuse_residual_connection: false,
  fused_reshape_Out: [], fused_reshape_X: [], fused_reshape_Y: [],
  fused_transpose_Out: [], fused_transpose_X: [], fused_transpose_Y: [],
}

# Operators that read the LoD of an input, and that PIR has. These give rows with the same LoD.
keeping_sequences: [crf_decoding, gru, lstm, sequence_conv, sequence_softmax]
# These make a LoD of their own, or none.
making_sequences: [ctc_align, im2sequence, lod_reset, sequence_expand, sequence_pool]

# Other operators that read the LoD of their input.
on_sequences: [
  array_to_lod_tensor, attention_lstm, beam_search, beam_search_decode, box_clip, chunk_eval,
  fused_embedding_fc_lstm, fused_embedding_seq_pool, fused_seqpool_cvm, fusion_gru,
  fusion_lstm, fusion_seqconv_eltadd_relu, fusion_seqexpand_concat_fc, fusion_seqpool_concat, fusion_seqpool_cvm_concat,
  hash, linear_chain_crf, lod_rank_table, lod_tensor_to_array, match_matrix_tensor,
  max_sequence_len, merge_lod_tensor, pyramid_hash, reorder_lod_tensor_by_rank, sequence_concat,
  sequence_enumerate, sequence_erase, sequence_expand_as, sequence_pad,
  sequence_reshape, sequence_reverse, sequence_scatter, sequence_slice, shrink_rnn_memory,
  split_lod_tensor,
]

# Operators that PIR has by name, but that train, keep state, or reach files and other processes.
not_for_inference: [
  adadelta, adagrad, adam, adamax, adamw, all_gather, all_reduce, all_to_all, auc, average_accumulates, barrier,
  broadcast, c_allreduce_sum, c_concat, c_embedding, c_identity, c_scatter, c_softmax_with_cross_entropy, c_split,
  c_sync_calc_stream, c_sync_comm_stream, check_finite_and_unscale, coalesce_tensor, decayed_adagrad, dgc_clip_by_norm,
  dgc_momentum, distributed_fused_lamb_init, distributed_lookup_table, distributed_push_sparse, dpsgd, ftrl, fused_adam,
  global_gather, global_scatter, lamb, lars_momentum, load_combine, merged_adam, merged_momentum, momentum,
  mp_allreduce_sum, partial_allgather, partial_recv, partial_send, pull_box_sparse, pull_gpups_sparse, pull_sparse_v2,
  push_dense, read_file, recv_v2, reduce, reduce_scatter, rmsprop, save_combine, send_and_recv, send_v2, sgd,
  sparse_momentum, update_loss_scaling,
]

# Operators whose result is 0-D when X and Y are, even where a file from before 0-D tensors declares [1].
pointwise: [
  abs, acos, acosh, asin, asinh, atan, atanh, bitwise_and, bitwise_not, bitwise_or, bitwise_xor, brelu, cast, ceil,
  celu, clip, cos, cosh, digamma, elementwise_add, elementwise_div, elementwise_floordiv, elementwise_fmax,
  elementwise_fmin, elementwise_max, elementwise_min, elementwise_mod, elementwise_mul, elementwise_pow,
  elementwise_sub, elu, equal, erf, erfinv, exp, expm1, floor, gelu, greater_equal, greater_than, hard_shrink,
  hard_sigmoid, hard_swish, isfinite_v2, isinf_v2, isnan_v2, leaky_relu, less_equal, less_than, lgamma, log, log10,
  log1p, log2, logical_and, logical_not, logical_or, logical_xor, logit, logsigmoid, mish, not_equal, pow, reciprocal,
  relu, relu6, round, rsqrt, scale, selu, sigmoid, sign, silu, sin, sinh, softplus, softshrink, softsign, sqrt, square,
  stanh, swish, tan, tanh, tanh_shrink, thresholded_relu, trunc,
]

# Operators whose result has another shape for a 0-D input than for one of shape [1].
rank_sensitive: [fill_any_like, gather, shape, stack, sum, unsqueeze2, where]

# Operators that share their PIR operator with a newer one, which is written in their place.
superseded: [
  bicubic_interp, bilinear_interp, deformable_conv_v1, expand, linear_interp, lookup_table, nearest_interp, reshape, top_k,
  transpose, trilinear_interp,
]

# Operators that 2.6.2 declares but cannot run.
without_kernel: [pad2d]

# Additions to the entries of `operators.json`. Beside `operator`, `names` and `tensor_slots`:
#   added        PIR attributes that the legacy operator lacks, with the value that it behaves as if it had
#   ignored      attributes and inputs that do not bear on the results
#   unwritten    outputs that keep their value in inference
#   dtypes       outputs that files declare with a wrong dtype
#   counted_by   the input without which the operator reads LoD
#   spelled_out  attributes that 2.6.2 no longer declares, but that older readers need
operators:
  argsort: {added: {stable: false}, dtypes: {Indices: int64}}
  batch_norm: {operator: batch_norm_, ignored: [MomentumTensor], unwritten: [MeanOut, VarianceOut]}
  bicubic_interp: {names: &interpolation {x: X, out_size: OutSize, size_tensor: SizeTensor, scale_tensor: Scale, data_format: data_layout, output: Out}}
  bilinear_interp: {operator: bilinear_interp, names: *interpolation}
  cast: {names: {dtype: out_dtype}, ignored: [in_dtype]}
  collect_fpn_proposals: {counted_by: MultiLevelRoIsNum}
  crf_decoding: {dtypes: {ViterbiPath: int64}}
  ctc_align: {dtypes: {OutputLength: int64}}
  cumprod: {added: {exclusive: false, reverse: false}}
  dequantize_linear: {ignored: [ZeroPoint, InAccum, InState, round_type, moving_rate]}
  distribute_fpn_proposals: {counted_by: RoisNum}
  edit_distance: {counted_by: HypsLength, dtypes: {SequenceNum: int64}}
  expand: {operator: tile, names: {repeat_times: expand_times}, tensor_slots: {repeat_times: [ExpandTimes, expand_times_tensor]}}
  fake_quantize_dequantize_moving_average_abs_max: &observer {unwritten: [OutScale, OutState, OutAccum]}
  fake_quantize_moving_average_abs_max: *observer
  fake_quantize_range_abs_max: {unwritten: [OutScale, OutScales]}
  gather: {ignored: [overwrite]}
  hierarchical_sigmoid: {unwritten: [W_Out]}
  histogram: {added: {density: false}}
  increment: {names: {value: step}}
  kldiv_loss: {added: {log_target: false}}
  kthvalue: {dtypes: {Indices: int64}}
  linear_interp: {names: *interpolation}
  lookup_table: {added: {sparse: false}, ignored: &gradient_of_table [is_sparse, remote_prefetch, grad_inplace]}
  lookup_table_v2: {added: {sparse: false}, ignored: *gradient_of_table}
  max_pool2d_with_index: {added: {ceil_mode: false}, dtypes: {Mask: int32}}
  max_pool3d_with_index: {added: {ceil_mode: false}, dtypes: {Mask: int32}}
  mode: {dtypes: {Indices: int64}}
  moving_average_abs_max_scale: {ignored: [InAccum, InState, moving_rate]}
  nanmedian: {added: {mode: avg}}
  nearest_interp: {operator: nearest_interp, names: *interpolation}
  one_hot_v2: {names: {num_classes: depth}, tensor_slots: {num_classes: [depth_tensor]}}
  psroi_pool: {counted_by: RoisNum}
  quantize_linear: {ignored: [InAccum, InState, moving_rate]}
  reduce_sum: {ignored: [in_dtype]}
  relu6: {spelled_out: [threshold]}
  reshape: {operator: reshape}
  rnn: {unwritten: [DropoutState]}
  roi_align: {counted_by: RoisNum}
  roi_pool: {counted_by: RoisNum}
  round: {added: {decimals: 0}}
  sequence_pool: {dtypes: {MaxIndex: int32}}
  set_value: {ignored: [dtype]}
  shape: {dtypes: {Out: int32}}
  size: {dtypes: {Out: int64}}
  softmax: {ignored: [data_format]}
  split: {tensor_slots: {sections: [SectionsTensorList], axis: [AxisTensor]}}
  swish: {spelled_out: [beta]}
  tdm_sampler: {names: {layer_offset: layer_offset_lod}}
  thresholded_relu: {added: {value: 0.0}}
  top_k: {operator: topk, added: {axis: -1, largest: true, sorted: true}, dtypes: {Indices: int64}}
  top_k_v2: {dtypes: {Indices: int64}}
  transpose: {names: {x: X, perm: axis, out: Out}, ignored: [data_format]}
  transpose2: {ignored: [data_format]}
  tril_triu: {names: {x: X, out: Out}}
  trilinear_interp: {names: *interpolation}
  truncated_gaussian_random: {added: {a: -2.0, b: 2.0}}
  unpool: {ignored: [unpooling_type]}
  viterbi_decode: {dtypes: {Scores: float32, Path: int64}}
  where_index: {dtypes: {Out: int64}}

  # PIR has an operator of the same name, but with other parts or another meaning.
  feed: &namesake {operator: null}
  fetch: *namesake
  fetch_v2: *namesake
  fill: *namesake
  fused_rotary_position_embedding: *namesake
  isinf: *namesake
  isnan: *namesake
  memcpy_h2d: *namesake
  multi_encoder_xpu: *namesake
  top_p_sampling: *namesake
  weight_dequantize: *namesake
  weight_only_linear: *namesake
  weight_quantize: *namesake
