# From 3.0.0 to 3.1.0.
op_patches:
  - op_name: [pd_op.pool2d, pd_op.lp_pool2d]
    native: true
    actions: &widen_window
      - action: modify_attr
        object: strides
        type: pir::ArrayAttribute
        data: [type: pir::Int64Attribute]
        was: pir::Int32Attribute
      - action: modify_attr
        object: paddings
        type: pir::ArrayAttribute
        data: [type: pir::Int64Attribute]
        was: pir::Int32Attribute
  - op_name: [pd_op.pool2d_grad, pd_op.pool2d_double_grad, pd_op.lp_pool2d_grad]
    actions: *widen_window

  - op_name: pd_op.pool3d
    native: true
    actions: &widen_window_3d
      - action: modify_attr
        object: kernel_size
        type: pir::ArrayAttribute
        data: [type: pir::Int64Attribute]
        was: pir::Int32Attribute
      - action: modify_attr
        object: strides
        type: pir::ArrayAttribute
        data: [type: pir::Int64Attribute]
        was: pir::Int32Attribute
      - action: modify_attr
        object: paddings
        type: pir::ArrayAttribute
        data: [type: pir::Int64Attribute]
        was: pir::Int32Attribute
  - op_name: pd_op.pool3d_grad
    actions: *widen_window_3d

  - op_name: pd_op.expand_as
    native: true
    actions: &widen_target_shape
      - action: modify_attr
        object: target_shape
        type: pir::ArrayAttribute
        data: [type: pir::Int64Attribute]
        was: pir::Int32Attribute
  - op_name: pd_op.expand_as_grad
    actions: *widen_target_shape

  - op_name: pd_op.tensorrt_engine
    actions:
      - {action: add_attr, object: use_cuda_graph, type: pir::BoolAttribute, data: false}
      - {action: add_attr, object: refit_params_path, type: pir::StrAttribute, data: ""}
      - {action: add_attr, object: refit_param_names, type: pir::ArrayAttribute, data: []}
      - {action: add_attr, object: refit_param_names2trt_names, type: pir::ArrayAttribute, data: []}

  - op_name: pd_op.weight_dequantize
    actions:
      - {action: delete_attr, object: out_dtype, rewrite: dtype_of_scale}

  # Halves go to the even neighbour, no longer away from zero.
  - op_name: [pd_op.round, pd_op.round_]
    actions:
      - {action: modify_meaning, rewrite: round_ties}

  # The result is int64, no longer int32.
  - op_name: [pd_op.matrix_rank, pd_op.matrix_rank_tol, pd_op.matrix_rank_atol_rtol]
    actions:
      - {action: modify_meaning, rewrite: rank_dtype}

  # 3.0.0 is wrong on inner axes.
  - op_name: pd_op.gather_grad
    actions:
      - {action: modify_meaning, rewrite: gather_gradient}

  # A sum of float16 or bfloat16 accumulates in float32, whatever the dtype of its result.
  - op_name: [pd_op.sum, pd_op.reduce_as]
    actions:
      - {action: modify_meaning, rewrite: half_accumulator}

  # The operands keep their order, whatever their ranks.
  - op_name: pd_op.heaviside
    actions:
      - {action: modify_meaning, rewrite: heaviside_order}

  # The operands are broadcast.
  - op_name: pd_op.nextafter
    actions:
      - {action: modify_meaning, rewrite: nextafter_broadcast}

  # Two tags are enough.
  - op_name: pd_op.viterbi_decode
    actions:
      - {action: modify_meaning, rewrite: two_tags}

  # With axis1 after axis2, 3.0.0 sums the mirrored diagonal.
  - op_name: [pd_op.trace, pd_op.trace_grad]
    actions:
      - {action: modify_meaning, rewrite: trace_diagonal}

  # 3.0.0 gives 0 for negative inputs.
  - op_name: pd_op.gammaln_grad
    actions:
      - {action: modify_meaning, rewrite: gammaln_gradient}

  - op_name: [pd_op.masked_fill, pd_op.masked_fill_]
    actions:
      - {action: add_op, rewrite: masked_fill}

  - op_name: pd_op.masked_fill_grad
    actions:
      - {action: add_op, rewrite: masked_fill_gradient}

  - op_name: [pd_op.index_elementwise_get, pd_op.index_elementwise_get_grad, pd_op.index_elementwise_put,
              pd_op.index_elementwise_put_, pd_op.index_elementwise_put_grad]
    actions:
      - {action: add_op, reason: "Paddle emits it in dynamic mode only; exports index with older operators"}

  - op_name: [pd_op.c_softmax_with_cross_entropy_grad_, pd_op.masked_fill_double_grad, pd_op.masked_fill_grad_,
              pd_op.put_along_axis_double_grad, pd_op.repeat_interleave_double_grad,
              pd_op.repeat_interleave_with_tensor_index_double_grad]
    actions:
      - {action: add_op, reason: "only training programs hold it"}

  - op_name: [pd_op.ap_facade, pd_op.ap_trivial_fusion_begin, pd_op.ap_trivial_fusion_end, pd_op.ap_variadic]
    actions:
      - {action: add_op, reason: "it stands for code that the CINN compiler generates"}

  - op_name: [pd_op.build_src_rank_and_local_expert_id, pd_op.cal_aux_loss, pd_op.cal_aux_loss_grad,
              pd_op.expand_modality_expert_id, pd_op.flash_attn_v3, pd_op.flash_attn_v3_grad,
              pd_op.flash_attn_v3_varlen, pd_op.fp8_gemm_blockwise_, pd_op.fp8_quant_blockwise,
              pd_op.fused_act_dequant, pd_op.fused_rms_norm_ext, pd_op.fused_rms_norm_ext_grad,
              pd_op.fused_stack_quant, pd_op.fused_stack_transpose_quant, pd_op.fused_swiglu_weighted_bwd,
              pd_op.fused_transpose_split_quant, pd_op.fused_transpose_wlch_split_quant,
              pd_op.fused_weighted_swiglu_act_quant, pd_op.int_bincount, pd_op.moe_combine, pd_op.moe_combine_grad,
              pd_op.moe_combine_no_weight, pd_op.moe_combine_no_weight_grad, pd_op.moe_gate_dispatch,
              pd_op.moe_gate_dispatch_grad, pd_op.moe_gate_dispatch_partial_nosoftmaxtopk,
              pd_op.moe_gate_dispatch_partial_nosoftmaxtopk_grad, pd_op.moe_gate_dispatch_permute,
              pd_op.moe_gate_dispatch_permute_grad, pd_op.moe_permute, pd_op.moe_unpermute, pd_op.restrict_nonzero]
    actions:
      - action: add_op
        reason: "it is an accelerator kernel for large-model training or serving, with no CPU kernel to prove a rewrite against"

  - op_name: [pd_op.distributed_lookup_table, pd_op.distributed_push_sparse, pd_op.pull_box_sparse,
              pd_op.pull_gpups_sparse, pd_op.pull_sparse_v2, pd_op.pull_sparse_v2_grad, pd_op.push_box_sparse,
              pd_op.push_box_sparse_, pd_op.push_dense, pd_op.push_gpups_sparse, pd_op.push_gpups_sparse_,
              pd_op.push_sparse_v2, pd_op.push_sparse_v2_, pd_op.send_and_recv, pd_op.send_and_recv_]
    actions:
      - {action: remove_op, reason: "it talks to a parameter server, which later releases do not have in this form"}

  - op_name: [pd_op.fused_moe, pd_op.moe_dispatch, pd_op.moe_ffn, pd_op.moe_reduce, pd_op.weight_only_linear_xpu]
    actions:
      - action: remove_op
        reason: "it is an accelerator kernel for large-model training or serving, with no CPU kernel to prove a rewrite against"
