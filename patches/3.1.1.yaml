# From 3.1.0 to 3.1.1. Both write file version 2, so the loader of 3.1.1 patches nothing in between.
op_patches:
  - op_name: pd_op.kthvalue
    native: "3.2.0"
    actions: &widen_k
      - {action: modify_attr, object: k, type: pir::Int64Attribute, was: pir::Int32Attribute}
  - op_name: pd_op.kthvalue_grad
    actions: *widen_k

  - op_name: pd_op.instance_norm_grad
    actions:
      - {action: insert_input, object: 2, from: instance_norm_bias}

  - op_name: [pd_op.index_elementwise_get, pd_op.index_elementwise_get_grad]
    actions:
      - {action: add_attr, object: slice_offset, type: pir::Int64Attribute, data: 0}
      - {action: add_attr, object: accumulate, type: pir::BoolAttribute, data: true}

  - op_name: pd_op.fp8_quant_blockwise
    actions:
      - {action: add_attr, object: return_transpose_only, type: pir::BoolAttribute, data: false}

  # The form whose value is a tensor moved to a new name, and the old name went to one whose value is a number.
  - op_name: pd_op.index_elementwise_put
    actions:
      - {action: modify_name, data: pd_op.index_elementwise_put_with_tensor}
  - op_name: pd_op.index_elementwise_put_
    actions:
      - {action: modify_name, data: pd_op.index_elementwise_put_with_tensor_}
  - op_name: pd_op.index_elementwise_put_grad
    actions:
      - {action: modify_name, data: pd_op.index_elementwise_put_with_tensor_grad}
  - op_name: [pd_op.index_elementwise_put, pd_op.index_elementwise_put_, pd_op.index_elementwise_put_grad]
    actions:
      - {action: add_op, reason: "Paddle emits it in dynamic mode only; exports index with older operators"}

  # A value exactly at the threshold is kept.
  - op_name: [pd_op.hardshrink, pd_op.hardshrink_grad, pd_op.hardshrink_grad_]
    actions:
      - {action: modify_meaning, rewrite: hardshrink_bound}

  # Terms of float16 or bfloat16 are added in float32.
  - op_name: [pd_op.add_n, pd_op.add_n_]
    actions:
      - {action: modify_meaning, rewrite: half_terms}

  # The default driver no longer returns residuals.
  - op_name: pd_op.lstsq
    actions:
      - {action: modify_meaning, rewrite: least_squares_residuals}

  - op_name: [pd_op.rint, pd_op.rint_]
    actions:
      - {action: add_op, rewrite: rint}

  - op_name: [pd_op.gather_double_grad, pd_op.index_elementwise_get_double_grad, pd_op.masked_select_double_grad,
              pd_op.rint_grad, pd_op.rint_grad_]
    actions:
      - {action: add_op, reason: "only training programs hold it"}

  - op_name: pd_op.moe_gate_dispatch_and_quant
    actions:
      - action: add_op
        reason: "it is an accelerator kernel for large-model training or serving, with no CPU kernel to prove a rewrite against"
