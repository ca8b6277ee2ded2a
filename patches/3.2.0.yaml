# From 3.1.1 to 3.2.0.
op_patches:
  # output_size only saves the kernel from counting, so any value may be dropped.
  - op_name: [pd_op.repeat_interleave, pd_op.repeat_interleave_with_tensor_index]
    native: true
    actions: &add_output_size
      - {action: add_attr, object: output_size, type: pir::Int64Attribute, data: -1, any_value: true}
  - op_name: [pd_op.repeat_interleave_grad, pd_op.repeat_interleave_with_tensor_index_grad,
              pd_op.repeat_interleave_with_tensor_index_double_grad]
    actions: *add_output_size

  - op_name: pd_op.nanmedian_grad
    actions:
      - {action: insert_input, object: 1, from: nanmedian_result}

  - op_name: [pd_op.index_elementwise_get, pd_op.index_elementwise_get_grad, pd_op.index_elementwise_get_double_grad]
    actions:
      - {action: add_attr, object: is_combined, type: pir::BoolAttribute, data: false}

  - op_name: pd_op.moe_permute
    actions:
      - {action: add_attr, object: do_gather, type: pir::BoolAttribute, data: true}

  - op_name: pd_op.fused_transpose_split_quant
    actions:
      - {action: insert_input, object: 1}

  - op_name: pd_op.flash_attn_v3_varlen
    actions:
      - {action: insert_input, object: 5}
      - {action: insert_input, object: 6}
      - {action: modify_attr_name, object: is_causal, data: causal}
      - {action: modify_attr_name, object: pack_gqa_, data: pack_gqa}

  # CPU kernels round to the nearest float16, where they truncated.
  - op_name: [pd_op.add_n, pd_op.add_n_, pd_op.assign_value, pd_op.assign_value_, pd_op.atan2, pd_op.bicubic_interp,
              pd_op.bilinear_interp, pd_op.cast, pd_op.cast_, pd_op.diag, pd_op.dropout, pd_op.erf, pd_op.erf_,
              pd_op.exp, pd_op.exp_, pd_op.expm1, pd_op.expm1_, pd_op.fill, pd_op.fill_, pd_op.fill_diagonal,
              pd_op.fill_diagonal_, pd_op.full, pd_op.full_, pd_op.full_like, pd_op.gaussian, pd_op.index_add,
              pd_op.index_add_, pd_op.index_put, pd_op.index_put_, pd_op.kron, pd_op.linear_interp, pd_op.log,
              pd_op.log_, pd_op.log10, pd_op.log10_, pd_op.log1p, pd_op.log1p_, pd_op.log2, pd_op.log2_,
              pd_op.reduce_as, pd_op.rrelu, pd_op.scale, pd_op.scale_, pd_op.segment_pool, pd_op.set_value,
              pd_op.set_value_, pd_op.sum, pd_op.trace, pd_op.trilinear_interp, pd_op.uniform]
    actions:
      - {action: modify_meaning, rewrite: float16_rounding}
  - op_name: pd_op.weight_quantize
    actions:
      - {action: modify_meaning, rewrite: float16_scale}

  - op_name: [pd_op.grid_sample, pd_op.grid_sample_grad]
    actions:
      - {action: modify_meaning, rewrite: grid_ties}

  - op_name: pd_op.median
    actions:
      - {action: add_op, rewrite: median}

  - op_name: [pd_op.max_with_index, pd_op.min_with_index]
    actions:
      - {action: add_op, rewrite: extreme_with_index}

  - op_name: pd_op.range_v2
    actions:
      - {action: add_op, rewrite: closed_range}

  - op_name: pd_op.silu_
    actions:
      - {action: add_op, rewrite: out_of_place}

  - op_name: [pd_op.cross_entropy_with_softmax_bwd_w_downcast, pd_op.embedding_grad_add_to,
              pd_op.embedding_grad_add_to_, pd_op.max_with_index_grad, pd_op.median_grad, pd_op.min_with_index_grad]
    actions:
      - {action: add_op, reason: "only training programs hold it"}

  - op_name: [pd_op.flash_attn_v3_varlen_grad, pd_op.flashmask_attention_v2, pd_op.flashmask_attention_v2_grad,
              pd_op.fused_partial_rope, pd_op.fused_partial_rope_grad, pd_op.moe_combine_auto,
              pd_op.moe_combine_auto_grad, pd_op.moe_gate_dispatch_auto, pd_op.moe_gate_dispatch_auto_grad]
    actions:
      - action: add_op
        reason: "it is an accelerator kernel for large-model training or serving, with no CPU kernel to prove a rewrite against"

  # Last, so that a downgrade has passed it before `median` becomes a `nanmedian`, whose indices it then keeps.
  - op_name: pd_op.nanmedian
    actions:
      - {action: modify_meaning, rewrite: median_ties}
