# From 3.0.0b2 to 3.0.0rc0.
op_patches:
  # Going backwards, the end -1 is the last element, and no longer means "through the first".
  - op_name: [pd_op.strided_slice, pd_op.strided_slice_grad, pd_op.set_value, pd_op.set_value_,
              pd_op.set_value_with_tensor, pd_op.set_value_with_tensor_, pd_op.set_value_with_tensor_grad]
    actions:
      - {action: modify_meaning, rewrite: backward_ends}

  - op_name: pd_op.histogram
    actions:
      - {action: modify_attr, object: min, type: pir::FloatAttribute, was: pir::Int32Attribute}
      - {action: modify_attr, object: max, type: pir::FloatAttribute, was: pir::Int32Attribute}

  - op_name: [pd_op.adam_, pd_op.adam_dense_param_sparse_grad_, pd_op.adamw_, pd_op.fused_adam_, pd_op.merged_adam_]
    actions:
      - {action: insert_input, object: 5}
      - {action: add_output, object: 3, type: omitted}
      - {action: add_attr, object: amsgrad, type: pir::BoolAttribute, data: false}

  - op_name: [pd_op.c_split, pd_op.global_gather, pd_op.global_gather_grad, pd_op.global_scatter,
              pd_op.global_scatter_grad, pd_op.partial_allgather, pd_op.partial_allgather_, pd_op.partial_send]
    actions:
      - {action: delete_attr, object: use_calc_stream, was: {type: pir::BoolAttribute, data: true}}

  - op_name: pd_op.fc_xpu
    actions:
      - {action: make_input_optional, object: 3}

  - op_name: pd_op.tdm_sampler
    actions:
      - {action: modify_attr_name, object: layer_offset_lod, data: layer_offset}

  - op_name: [pd_op.bmm_double_grad, pd_op.broadcast, pd_op.broadcast_, pd_op.embedding_with_scaled_gradient,
              pd_op.embedding_with_scaled_gradient_grad, pd_op.faster_tokenizer, pd_op.fused_multi_transformer_,
              pd_op.gather_nd_double_grad, pd_op.index_put_double_grad, pd_op.layer_norm_relu_xpu,
              pd_op.mp_allreduce_sum, pd_op.mp_allreduce_sum_, pd_op.mp_allreduce_sum_grad, pd_op.reduce, pd_op.reduce_,
              pd_op.remainder_grad, pd_op.set, pd_op.set_, pd_op.shape64, pd_op.shape64_sr, pd_op.square_,
              pd_op.square_sr_, pd_op.svdvals, pd_op.svdvals_grad, pd_op.take_along_axis_double_grad, pd_op.view_slice]
    actions:
      - {action: add_op, reason: "a pre-release is no target"}

  - op_name: [pd_op.c_sync_calc_stream, pd_op.c_sync_calc_stream_, pd_op.c_sync_comm_stream, pd_op.c_sync_comm_stream_]
    actions:
      - {action: remove_op, reason: "it belongs to distributed training"}

  - op_name: [pd_op.tensor_unfold, pd_op.tensor_unfold_grad]
    actions:
      - {action: remove_op, reason: "it gives a view, which only dynamic mode has"}

  - op_name: [pd_op.detection_map, pd_op.fusion_seqexpand_concat_fc]
    actions:
      - {action: remove_op, reason: "it works on LoD tensors"}

  - op_name: pd_op.fused_multi_transformer
    actions:
      - {action: remove_op, reason: "it is an accelerator kernel, with no CPU kernel to prove a rewrite against"}
