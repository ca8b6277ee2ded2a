"""Reductions."""

from __future__ import annotations

from pirlib.diagnostics.codes import Severity
from pirlib.diagnostics.findings import Finding
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import Shape, TensorType
from pirlib.legacy.to_pir.by_table import integers
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.rewriting.builder import Tensor
from pirlib.targets.target import LEGACY_RELEASE

_NAN_PASSES = Finding(
    "nan-handling-changes",
    Severity.INFO,
    f"a NaN among the values makes the result NaN; Paddle {LEGACY_RELEASE} could pass over it",
    "None is needed unless such values reach the operator.",
)


def _axes(op: Call) -> list[int]:
    """No axes means all of them."""
    axes: list[int] = op["dim"]
    return [] if op["reduce_all"] else axes


def _axes_operand(op: Call) -> Tensor:
    if op["reduce_all"]:
        op.ignore("dim")
        return op.builder.integers([])
    return integers(op, "dim")


def _reduced_shape(op: Call, x: Tensor) -> Shape:
    """Files from before 0-D tensors declare [1] where no axis is left."""
    shape = op.result_type().shape
    if shape != (1,) or op["keep_dim"] or op.computed("dim", ()):
        return shape
    return () if len(_axes(op)) in (0, x.rank) else shape


@translates("reduce_mean", "reduce_max", "reduce_min")
def reduce(op: Call) -> None:
    x = op.input("X")
    operator = op.type.removeprefix("reduce_")
    if operator != "mean" and not x.dtype.is_integer:
        op.translator.report(_NAN_PASSES)
    shape = _reduced_shape(op, x)
    op.write("Out", op.builder.emit(operator, [x, _axes_operand(op)], x.dtype, shape, keepdim=op["keep_dim"]))


@translates("reduce_all", "reduce_any", "reduce_amax", "reduce_amin")
def reduce_on_fixed_axes(op: Call) -> None:
    x = op.input("X")
    operator = op.type.removeprefix("reduce_")
    dtype = DataType.BOOL if operator in ("all", "any") else x.dtype
    op.write(
        "Out", op.builder.emit(operator, [x], dtype, _reduced_shape(op, x), axis=_axes(op), keepdim=op["keep_dim"])
    )


@translates("reduce_prod")
def reduce_prod(op: Call) -> None:
    x = op.input("X")
    attributes = {"keepdim": op["keep_dim"], "reduce_all": op["reduce_all"]}
    op.write("Out", op.builder.emit("prod", [x, _axes_operand(op)], x.dtype, _reduced_shape(op, x), **attributes))


@translates("reduce_sum")
def reduce_sum(op: Call) -> None:
    x = op.input("X")
    dtype = op.attribute("out_dtype", "dtype")
    if dtype is DataType.UNDEFINED and x.dtype is DataType.INT32 and op.result_type().dtype is DataType.INT32:
        op.warn(f"the sum stays int32, as the file declares; Paddle {LEGACY_RELEASE} makes it int64")
        dtype = DataType.INT32
    widened = DataType.INT64 if x.dtype in (DataType.BOOL, DataType.INT32) else x.dtype
    type = TensorType.of(widened if dtype is DataType.UNDEFINED else dtype, _reduced_shape(op, x))
    operands = [x, _axes_operand(op)]
    op.write("Out", *op.builder.emit_many("sum", operands, [type], dtype=dtype, keepdim=op["keep_dim"]))


@translates("mean")
def mean(op: Call) -> None:
    x = op.input("X")
    op.write("Out", op.builder.emit("mean", [x, op.builder.integers([])], x.dtype, (), keepdim=False))
