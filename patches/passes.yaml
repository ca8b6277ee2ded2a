# The passes of the default CPU predictor, in order, as Paddle 3.0.0 to 3.3.1 report them. Each needs a verdict.
#
#   rules   the conditions of the rules in hazards.yaml that cover its faults, or a hazard's code for all of its rules
#   sound   why it needs none

pipelines:
  predictor:
    [add_shadow_output_after_dead_parameter_pass, delete_quant_dequant_linear_op_pass,
     delete_weight_dequant_linear_op_pass, depthwise_conv_onednn_pass, squeeze_transpose_onednn_fuse_pass,
     conv2d_bn_onednn_fuse_pass, conv2d_bias_bn_onednn_fuse_pass, conv2d_bias_fuse_pass, conv2d_transpose_bn_fuse_pass,
     conv2d_transpose_bias_bn_fuse_pass, conv2d_transpose_bias_fuse_pass, conv3d_bias_fuse_pass,
     conv_elementwise_add_onednn_fuse_pass, conv_activation_mkldnn_fuse_pass, conv_concat_activation_mkldnn_fuse_pass,
     matmul_scale_fuse_pass, scale_matmul_fuse_pass, reshape_transpose_matmul_fuse_pass,
     matmul_transpose_reshape_fuse_pass, matmul_add_act_fuse_pass, matmul_reshape_add_fuse_pass, fc_onednn_enable_pass,
     matmul_elementwise_add_fuse_pass, matmul_activation_fuse_pass, matmul_add_act_fuse_pass, fc_onednn_enable_pass,
     fc_activation_fuse_pass, self_attention_fuse_pass, batch_norm_act_fuse_pass, softplus_activation_fuse_pass,
     shuffle_channel_detect_pass, elementwise_act_onednn_fuse_pass, operator_scale_onednn_fuse_pass,
     operator_unsqueeze_onednn_fuse_pass, operator_reshape_onednn_fuse_pass, onednn_placement_pass, transfer_layout_pass,
     common_subexpression_elimination_pass, constant_folding_pass, dead_code_elimination_pass,
     replace_fetch_with_shadow_output_pass, remove_shadow_feed_pass, inplace_pass]
  predictor-no-onednn:
    [add_shadow_output_after_dead_parameter_pass, delete_quant_dequant_linear_op_pass,
     delete_weight_dequant_linear_op_pass, transfer_layout_pass, common_subexpression_elimination_pass,
     constant_folding_pass, dead_code_elimination_pass, replace_fetch_with_shadow_output_pass, remove_shadow_feed_pass,
     inplace_pass]

verdicts:
  add_shadow_output_after_dead_parameter_pass: {sound: It only keeps a parameter that nothing reads.}
  delete_quant_dequant_linear_op_pass: {rules: [dequantiser-quantises, follows_its_quantiser]}
  delete_weight_dequant_linear_op_pass: {rules: [dequantiser-quantises]}
  depthwise_conv_onednn_pass:
    sound: It renames the operator to `conv2d`, with the same attributes. The rules for convolutions name both.
  squeeze_transpose_onednn_fuse_pass: {rules: [misdeclares_a_squeezed_tensor, fuses_with_its_only_user]}
  conv2d_bn_onednn_fuse_pass: {rules: [lacks_fixed_statistics_or_weights, folds_varying_statistics]}
  conv2d_bias_bn_onednn_fuse_pass: {rules: [adds_a_false_bias_to_a_convolution, folds_varying_statistics]}
  conv2d_bias_fuse_pass: &bias {rules: [adds_a_false_bias_to_a_convolution, fuses_with_its_only_user]}
  conv2d_transpose_bn_fuse_pass: {rules: [follows_a_grouped_deconvolution, folds_varying_statistics]}
  conv2d_transpose_bias_bn_fuse_pass: {rules: [adds_a_false_bias_to_a_convolution, folds_varying_statistics]}
  conv2d_transpose_bias_fuse_pass: *bias
  conv3d_bias_fuse_pass: *bias
  conv_elementwise_add_onednn_fuse_pass: {rules: [may_broadcast_a_residual]}
  conv_activation_mkldnn_fuse_pass:
    rules: [fuses_into_convolution, has_a_low_threshold, fuses_with_its_only_user, is_fused_before_it_is_truncated]
  conv_concat_activation_mkldnn_fuse_pass:
    rules: [follows_a_concat_of_fused_convolutions, fuses_into_convolution, is_fused_before_it_is_truncated]
  matmul_scale_fuse_pass: {rules: [adds_an_epsilon_to_a_product, is_fused_before_it_is_truncated]}
  scale_matmul_fuse_pass: &numbers {rules: [fuses_with_its_only_user, is_fused_before_it_is_truncated]}
  reshape_transpose_matmul_fuse_pass:
    rules: [rearranges_a_factor_of_another_rank, gives_a_factor_odd_strides, multiplies_a_blocked_tensor]
  matmul_transpose_reshape_fuse_pass: {rules: [merges_heads_before_an_addition]}
  matmul_add_act_fuse_pass: &linear {rules: [ends_a_linear_layer_with_varying_weights, ends_a_linear_layer_of_many_axes]}
  matmul_reshape_add_fuse_pass: {rules: [follows_a_product_between_reshapes]}
  fc_onednn_enable_pass: *linear
  matmul_elementwise_add_fuse_pass:
    rules: [may_reshape_a_product, may_be_smaller_than_its_mask, merges_heads_before_an_addition]
  matmul_activation_fuse_pass: {rules: [fuses_into_matmul, fuses_with_its_only_user, is_fused_before_it_is_truncated]}
  fc_activation_fuse_pass: {rules: [activates_a_linear_layer_again, is_fused_before_it_is_truncated]}
  self_attention_fuse_pass: {rules: [is_taken_for_self_attention]}
  batch_norm_act_fuse_pass: {rules: [lacks_fixed_statistics_or_weights, fuses_with_its_only_user]}
  softplus_activation_fuse_pass: {rules: [has_a_low_threshold, fuses_with_its_only_user, is_fused_before_it_is_truncated]}
  shuffle_channel_detect_pass: {rules: [ends_a_near_shuffle]}
  elementwise_act_onednn_fuse_pass: *numbers
  operator_scale_onednn_fuse_pass:
    rules: [scales_a_linear_layer_again, may_broadcast_the_dividend, is_fused_before_it_is_truncated]
  operator_unsqueeze_onednn_fuse_pass: &reshaping {rules: [misdeclares_a_reshaped_tensor, is_fused_into_another_shape]}
  operator_reshape_onednn_fuse_pass: *reshaping
  onednn_placement_pass:
    rules:
      [predictor-interpolation-fails, predictor-interpolation-differs, predictor-kernel-fails, predictor-kernel-differs,
       predictor-rounds-to-even, predictor-nothing-selected, predictor-drops-nan, predictor-channels-last,
       predictor-misreads-layout, predictor-loses-layout, predictor-keeps-weights]
  transfer_layout_pass: {sound: "It moves channels only around operators that prefer them last, as none does on a CPU."}
  common_subexpression_elimination_pass: {rules: [repeats_an_output, overwrites_a_live_operand, predictor-draws-once]}
  constant_folding_pass:
    rules:
      [predictor-loop-hangs, is_a_folded_buffer, predictor-constant-condition, predictor-folding-fails,
       predictor-draws-once]
  dead_code_elimination_pass: {sound: It drops only what has no reader and no side effect.}
  replace_fetch_with_shadow_output_pass: {rules: [predictor-input-fetched, repeats_an_output, is_fetched]}
  remove_shadow_feed_pass: {sound: "It drops the copy of an input to the device, which on a CPU is where it is."}
  inplace_pass: {rules: [overwrites_a_live_operand]}
