"""Rewrites for changes in the dtypes that kernels take and return."""

from __future__ import annotations

from collections.abc import Collection

from pirlib.diagnostics.codes import Code
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.types import TensorType
from pirlib.patch.rewrites.registry import derived_attribute, meaning
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.matching import require
from pirlib.rewriting.site import Site

_SMALL_INTEGERS = (DataType.BOOL, DataType.INT8, DataType.UINT8, DataType.INT16)
# The dtypes that hold every value of the key, narrowest first.
_WIDER = {
    **dict.fromkeys(_SMALL_INTEGERS, (DataType.INT32, DataType.FLOAT32)),
    **dict.fromkeys((DataType.FLOAT16, DataType.BFLOAT16), (DataType.FLOAT32,)),
    DataType.INT32: (DataType.INT64, DataType.FLOAT64),
}
_IDENTITY_ON_INTEGERS = frozenset(f"pd_op.{name}" for name in ("floor", "ceil", "round"))


def _dtype_with_kernels(site: Site, dtype: DataType, operators: Collection[str]) -> DataType:
    for candidate in (dtype, *_WIDER.get(dtype, ())):
        if all(candidate in site.end.signatures[operator].cpu for operator in operators):
            return candidate
    raise Refusal(Code.NO_KERNEL, of_target=f"has no CPU kernel of {', '.join(operators)} for {dtype.short_name}")


def widened_for(site: Site, x: Tensor, *operators: str) -> Tensor:
    """Cast `x`, without loss, so that these operators run on a CPU if the one that they replace did."""
    if x.dtype not in site.start.signatures[site.op.name].cpu:
        return x
    return x.cast(_dtype_with_kernels(site, x.dtype, [f"pd_op.{operator}" for operator in operators]))


def through_wider_dtype(site: Site, lost: Collection[DataType]) -> bool:
    """Run an operator whose kernel is gone in a dtype that has one, with casts around it."""
    op = site.op
    types = [*map(site.editor.tensor_type, op.operands), *map(site.editor.tensor_type, op.results)]
    dtype = next((type.dtype for type in types if type and type.dtype in lost), None)
    declared = op.attributes.get("dtype")
    if dtype is None or (
        declared and declared.value not in (dtype, DataType.UNDEFINED) and op.name == "pd_op.full_like"
    ):
        return False
    if dtype.is_integer and op.name.rstrip("_") in _IDENTITY_ON_INTEGERS:
        site.replace([site.input(0)])
        return True
    if op.name == "pd_op.cumsum" and site["exclusive"]:
        require(site["reverse"], "Paddle would run it in place on the cast, where an exclusive sum comes out as zeros")
    site.replace(computed_in(site, dtype, _dtype_with_kernels(site, dtype, [op.name])))
    return True


def computed_in(site: Site, dtype: DataType, other: DataType) -> list[Tensor]:
    """Build the operation again with `other` in place of `dtype`, and cast its results back."""
    op = site.op
    declared = op.attributes.get("dtype")

    def recast(index: int) -> Operand:
        type = site.editor.tensor_type(op.operands[index])
        return site.input(index).cast(other).operand if type and type.dtype is dtype else op.operands[index]

    affected = [isinstance(r.type, TensorType) and r.type.dtype is dtype for r in op.results]
    results = site.emit_again(
        [recast(index) for index in range(len(op.operands))],
        [TensorType.of(other, site.output_type(i).shape) if affected[i] else r.type for i, r in enumerate(op.results)],
        changes={"dtype": Attribute(AttrKind.DTYPE, other)} if declared and declared.value is dtype else {},
    )
    return [result.cast(dtype) if affected[i] else result for i, result in enumerate(results)]


@meaning("matrix_rank", "matrix_rank_tol", "matrix_rank_atol_rtol")
def rank_dtype(site: Site) -> bool:
    """`matrix_rank` returns int32 in 3.0.0 and int64 later, and declares its input's dtype in both.

    The executor picks a kernel by the declared dtype, so the cast works only once that is true.
    """
    wanted = DataType.INT32 if site.upgrading else DataType.INT64
    returned = DataType.INT64 if site.upgrading else DataType.INT32
    (rank,) = site.emit_again(site.op.operands, [TensorType.of(returned, site.output_type().shape)])
    site.replace([rank.cast(wanted)])
    return True


@derived_attribute
def dtype_of_scale(op: Operation, editor: Editor) -> Attribute:
    """Without `out_dtype`, `weight_dequantize` returns the dtype of its scale."""
    scale = editor.tensor_type(op.operands[1]) if len(op.operands) == 2 else None
    if scale is None:
        raise Refusal(Code.NO_REWRITE, "it has no scale, whose dtype is that of its result")
    return Attribute(AttrKind.DTYPE, scale.dtype)
