# From 3.0.0rc1 to 3.0.0.
op_patches:
  - op_name: [pd_op.mean, pd_op.mean_double_grad]
    actions:
      - {action: attr_to_input, object: [axis, 1], was: paddle::dialect::IntArrayAttribute}
  - op_name: pd_op.mean_grad
    actions:
      - {action: attr_to_input, object: [axis, 2], was: paddle::dialect::IntArrayAttribute}

  - op_name: pd_op.flash_attn_unpadded
    actions:
      - {action: attr_to_input, object: [max_seqlen_q, 7], was: pir::Int64Attribute}
      - {action: attr_to_input, object: [max_seqlen_k, 8], was: pir::Int64Attribute}
  - op_name: pd_op.flash_attn_unpadded_grad
    actions:
      - {action: attr_to_input, object: [max_seqlen_q, 10], was: pir::Int64Attribute}
      - {action: attr_to_input, object: [max_seqlen_k, 11], was: pir::Int64Attribute}
  - op_name: pd_op.flash_attn_varlen_qkvpacked
    actions:
      - {action: attr_to_input, object: [max_seqlen_q, 5], was: pir::Int64Attribute}
      - {action: attr_to_input, object: [max_seqlen_k, 6], was: pir::Int64Attribute}
  - op_name: pd_op.flash_attn_varlen_qkvpacked_grad
    actions:
      - {action: attr_to_input, object: [max_seqlen_q, 8], was: pir::Int64Attribute}
      - {action: attr_to_input, object: [max_seqlen_k, 9], was: pir::Int64Attribute}
  - op_name: pd_op.memory_efficient_attention
    actions:
      - {action: attr_to_input, object: [max_seqlen_q, 8], was: paddle::dialect::ScalarAttribute}
      - {action: attr_to_input, object: [max_seqlen_k, 9], was: paddle::dialect::ScalarAttribute}
  - op_name: pd_op.memory_efficient_attention_grad
    actions:
      - {action: attr_to_input, object: [max_seqlen_q, 10], was: paddle::dialect::ScalarAttribute}
      - {action: attr_to_input, object: [max_seqlen_k, 11], was: paddle::dialect::ScalarAttribute}

  - op_name: pd_op.fused_moe
    actions:
      - {action: add_attr, object: group_moe, type: pir::BoolAttribute, data: false}

  - op_name: [pd_op.acos_double_grad, pd_op.acos_double_grad_, pd_op.baddbmm, pd_op.baddbmm_, pd_op.baddbmm_grad,
              pd_op.c_concat_grad, pd_op.c_softmax_with_multi_label_cross_entropy,
              pd_op.c_softmax_with_multi_label_cross_entropy_grad, pd_op.index_add_double_grad,
              pd_op.index_select_double_grad, pd_op.lu_solve, pd_op.lu_solve_grad, pd_op.moe_dispatch, pd_op.moe_ffn,
              pd_op.moe_reduce, pd_op.print_grad, pd_op.variance]
    actions:
      - {action: add_op, reason: "a pre-release is no target"}

  - op_name: [pd_op.c_allgather, pd_op.c_allreduce_avg, pd_op.c_allreduce_avg_, pd_op.c_allreduce_max,
              pd_op.c_allreduce_max_, pd_op.c_allreduce_min, pd_op.c_allreduce_min_, pd_op.c_allreduce_prod,
              pd_op.c_allreduce_prod_, pd_op.c_broadcast, pd_op.c_broadcast_, pd_op.c_reduce_avg, pd_op.c_reduce_avg_,
              pd_op.c_reduce_max, pd_op.c_reduce_max_, pd_op.c_reduce_min, pd_op.c_reduce_min_, pd_op.c_reduce_prod,
              pd_op.c_reduce_prod_, pd_op.c_reduce_sum, pd_op.c_reduce_sum_]
    actions:
      - {action: remove_op, reason: "it belongs to distributed training"}

  - op_name: [pd_op.view_shape, pd_op.view_shape_grad]
    actions:
      - {action: remove_op, reason: "it gives a view, which only dynamic mode has"}
