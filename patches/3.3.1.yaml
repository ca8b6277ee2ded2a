# From 3.3.0 to 3.3.1. Both write file version 4, so the loader of 3.3.1 patches only older files.
op_patches:
  - op_name: [pd_op.group_norm, pd_op.add_group_norm_silu, pd_op.group_norm_silu_xpu]
    native: true
    actions: &widen_epsilon
      - {action: modify_attr, object: epsilon, type: pir::DoubleAttribute, was: pir::FloatAttribute}
  - op_name: [pd_op.group_norm_grad, pd_op.group_norm_grad_]
    actions: *widen_epsilon

  - op_name: pd_op.moe_permute
    native: true
    actions:
      - {action: add_attr, object: using_ue8m0_scale, type: pir::BoolAttribute, data: false}
      - {action: add_attr, object: return_expert_indices, type: pir::BoolAttribute, data: false}
      - {action: add_attr, object: override_buffer_size, type: pir::Int32Attribute, data: -1}
  - op_name: pd_op.moe_permute
    actions:
      - {action: add_output, object: 4, type: pir::DenseTensorType, data: [pir::Int32Type, [-1], NCHW, [], 0]}

  - op_name: pd_op.moe_unpermute
    native: true
    actions:
      - {action: add_attr, object: using_weighted_combine, type: pir::BoolAttribute, data: false}

  - op_name: pd_op.fp8_quant_blockwise
    actions:
      - {action: add_attr, object: using_ue8m0_scale, type: pir::BoolAttribute, data: false}

  # CUDA builds emit these four for ordinary layers and functions.
  - op_name: pd_op.linear_v2
    actions:
      - {action: add_op, rewrite: linear}
  - op_name: pd_op.var
    actions:
      - {action: add_op, rewrite: variance}
  - op_name: pd_op.std
    actions:
      - {action: add_op, rewrite: standard_deviation}
  - op_name: pd_op.nansum
    actions:
      - {action: add_op, rewrite: nansum}

  - op_name: [pd_op.depthwise_conv2d_bias, pd_op.depthwise_conv3d_bias]
    actions:
      - {action: add_op, rewrite: convolution_with_bias}

  # Not the rms_norm of 3.2.2, which 3.3.0 renamed.
  - op_name: pd_op.rms_norm
    actions:
      - {action: add_op, rewrite: rms_norm}

  - op_name: [pd_op.depthwise_conv2d_bias_grad, pd_op.depthwise_conv3d_bias_grad, pd_op.linear_v2_grad,
              pd_op.linear_v2_double_grad, pd_op.nansum_grad, pd_op.rms_norm_grad, pd_op.std_grad, pd_op.var_grad]
    actions:
      - {action: add_op, reason: "only training programs hold it"}
