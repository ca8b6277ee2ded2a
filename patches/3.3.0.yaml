# From 3.2.2 to 3.3.0.
op_patches:
  - op_name: pd_op.leaky_relu
    native: true
    actions: &widen_slope
      - {action: modify_attr, object: negative_slope, type: pir::DoubleAttribute, was: pir::FloatAttribute}
  - op_name: [pd_op.leaky_relu_, pd_op.leaky_relu_grad, pd_op.leaky_relu_grad_, pd_op.leaky_relu_double_grad,
              pd_op.leaky_relu_double_grad_]
    actions: *widen_slope

  - op_name: pd_op.softplus
    native: true
    actions: &widen_softplus
      - {action: modify_attr, object: beta, type: pir::DoubleAttribute, was: pir::FloatAttribute}
      - {action: modify_attr, object: threshold, type: pir::DoubleAttribute, was: pir::FloatAttribute}
  - op_name: [pd_op.softplus_grad, pd_op.softplus_grad_, pd_op.softplus_double_grad, pd_op.softplus_double_grad_]
    actions: *widen_softplus

  - op_name: pd_op.logit
    native: true
    actions: &widen_eps
      - {action: modify_attr, object: eps, type: pir::DoubleAttribute, was: pir::FloatAttribute}
  - op_name: [pd_op.logit_, pd_op.logit_grad]
    actions: *widen_eps

  - op_name: pd_op.pad3d
    native: true
    actions: &widen_pad_value
      - {action: modify_attr, object: pad_value, type: pir::DoubleAttribute, was: pir::FloatAttribute}
  - op_name: [pd_op.pad3d_grad, pd_op.pad3d_double_grad]
    actions: *widen_pad_value

  - op_name: pd_op.top_p_sampling
    native: true
    actions:
      - {action: modify_attr, object: seed, type: pir::Int64Attribute, was: pir::Int32Attribute}

  - op_name: [pd_op.nearest_interp, pd_op.linear_interp, pd_op.bilinear_interp, pd_op.bicubic_interp,
              pd_op.trilinear_interp]
    native: true
    actions: &widen_scale
      - action: modify_attr
        object: scale
        type: pir::ArrayAttribute
        data: [type: pir::DoubleAttribute]
        was: pir::FloatAttribute
        rounding_judged: true
  - op_name: [pd_op.nearest_interp_grad, pd_op.linear_interp_grad, pd_op.bilinear_interp_grad,
              pd_op.bicubic_interp_grad, pd_op.trilinear_interp_grad]
    actions: *widen_scale
  # Widening alone changes output sizes. This comes after it, so that both ways it sees the float64.
  - op_name: [pd_op.nearest_interp, pd_op.linear_interp, pd_op.bilinear_interp, pd_op.bicubic_interp,
              pd_op.trilinear_interp, pd_op.nearest_interp_grad, pd_op.linear_interp_grad, pd_op.bilinear_interp_grad,
              pd_op.bicubic_interp_grad, pd_op.trilinear_interp_grad]
    actions:
      - {action: modify_meaning, rewrite: interpolation}

  # The mean of integers is rounded down, no longer toward zero.
  - op_name: [pd_op.put_along_axis, pd_op.put_along_axis_]
    actions:
      - {action: modify_meaning, rewrite: integer_mean}

  - op_name: pd_op.eig_grad
    actions:
      - {action: make_input_optional, object: 2}
      - {action: make_input_optional, object: 3}

  - op_name: pd_op.flashmask_attention_v2
    actions:
      - {action: insert_input, object: 4}
  - op_name: pd_op.flashmask_attention_v2_grad
    actions:
      - {action: insert_input, object: 6}

  - op_name: pd_op.flash_attn_v3_varlen
    actions:
      - {action: attr_to_input, object: [max_seqlen_q, 11], was: pir::Int32Attribute}
      - {action: attr_to_input, object: [max_seqlen_k, 12], was: pir::Int32Attribute}
  - op_name: pd_op.flash_attn_v3_varlen_grad
    actions:
      - {action: attr_to_input, object: [max_seqlen_q, 10], was: pir::Int32Attribute}
      - {action: attr_to_input, object: [max_seqlen_k, 11], was: pir::Int32Attribute}

  - op_name: pd_op.rms_norm
    actions:
      - {action: modify_name, data: pd_op.fused_rms_norm_quant}
  - op_name: pd_op.rms_norm_grad
    actions:
      - {action: modify_name, data: pd_op.fused_rms_norm_quant_grad}

  - op_name: pd_op.dropout_
    actions:
      - {action: add_op, rewrite: out_of_place}

  - op_name: [pd_op.trunc_divide, pd_op.trunc_divide_]
    actions:
      - {action: add_op, rewrite: trunc_divide}

  - op_name: pd_op.slogdet_v2
    actions:
      - {action: add_op, rewrite: slogdet}

  - op_name: [pd_op.interp_antialias, pd_op.interp_antialias_grad]
    actions:
      - {action: add_op, reason: "no older operator filters while it resizes; export with antialias=False"}

  - op_name: [pd_op.random, pd_op.random_]
    actions:
      - {action: add_op, reason: "no older operator draws the same numbers from a seed; export with paddle.randint"}

  - op_name: [pd_op.view_shape, pd_op.view_shape_grad, pd_op.view_shape_double_grad]
    actions:
      - action: add_op
        reason: "paddle.view is for dynamic mode, and the CPU executor ignores its shape; export with reshape"

  - op_name: [pd_op.index_elementwise_put_double_grad, pd_op.index_elementwise_put_with_tensor_double_grad,
              pd_op.random_grad, pd_op.random_grad_, pd_op.slogdet_v2_grad]
    actions:
      - {action: add_op, reason: "only training programs hold it"}

  - op_name: [pd_op.batched_gemm, pd_op.fast_ln, pd_op.fast_ln_grad, pd_op.fast_rms_norm, pd_op.fast_rms_norm_grad]
    actions:
      - action: add_op
        reason: "it is an accelerator kernel for large-model training or serving, with no CPU kernel to prove a rewrite against"
