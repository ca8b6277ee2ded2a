"""Rewrites of gradient operators, and the operands that they gained."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation
from pirlib.rewrites.dtypes import widened_for
from pirlib.rewrites.elementwise import broadcast_mask
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.formulas import axes_of, filled_like, is_static, shape_of, transposed, where
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import derived_operand, meaning, rewrite
from pirlib.rewriting.site import Site


def _forward(op: Operation, editor: Editor, name: str, operand: int) -> Operation:
    """Find the forward operator by the result that it saved for its gradient."""
    forward = editor.graph.producer(op.operands[operand]) if operand < len(op.operands) else None
    if forward is None or forward.name != name:
        raise Refusal(f"its new operand comes from the forward {name}, which is not in this program")
    return forward


@derived_operand
def instance_norm_bias(op: Operation, editor: Editor) -> Operand:
    forward = _forward(op, editor, "pd_op.instance_norm", 2)
    require(len(forward.operands) == 3, "the forward operator is damaged")
    return forward.operands[2]


@derived_operand
def nanmedian_result(op: Operation, editor: Editor) -> Operand:
    return Operand(_forward(op, editor, "pd_op.nanmedian", 1).results[0].id)


@meaning
def gather_gradient(site: Site) -> bool:
    """3.0.0 computes a wrong gradient unless all axes before the gathered one have size 1."""
    x, index, gradient = (site.input(i) for i in range(3))
    constant = site.number(3)
    axis = None if constant is None or not x.rank else axes_of(x, [int(constant)])[0]
    if all(size == 1 for size in x.shape[: -1 if axis is None else axis]):
        return False
    if site.upgrading:
        site.warn(Code.RESULTS_DIFFER, "3.0.0 computed this gradient wrongly; later releases give the correct one")
        return False
    if axis is None or index.rank == 0 or gradient.rank != x.rank:
        raise Refusal("3.0.0 computes this gradient wrongly, and the axis varies or the index is 0-D")
    swap = [axis, *range(1, axis), 0, *range(axis + 1, x.rank)]
    first_axis = site.constant(0, DataType.INT32, (1,), on_cpu=True)
    site.replace(
        [transposed(transposed(x, swap).then("gather_grad", index, transposed(gradient, swap), first_axis), swap)]
    )
    return True


@meaning
def gammaln_gradient(site: Site) -> bool:
    """3.0.0 gives 0 for negative inputs, where its `lgamma_grad` gives the derivative."""
    if site.upgrading:
        site.warn(Code.RESULTS_DIFFER, "for negative inputs 3.0.0 gave 0; later releases give the derivative")
        return False
    x, gradient = site.inputs()
    site.replace([x.then("lgamma_grad", gradient)])
    return True


@rewrite
def masked_fill_gradient(site: Site) -> list[Tensor]:
    """Only the gradient of `x`: the kernel's gradient of the value is 0 for some shapes, and right for others."""
    x, mask, _, incoming = site.inputs()
    gradient = widened_for(site, incoming, "where")
    gradient = where(broadcast_mask(mask, gradient), filled_like(gradient, 0), gradient)
    if x.shape != gradient.shape or not is_static(x.shape):  # The mask may have been the larger.
        gradient = x.cast(gradient.dtype).then("expand_grad", gradient, shape_of(gradient))
    return [gradient.cast(x.dtype)]
