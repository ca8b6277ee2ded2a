"""Reading and writing slices."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.legacy.blockers import require
from pirlib.legacy.by_table import by_table, integers, slots_for
from pirlib.legacy.call import Call
from pirlib.legacy.rules.arrays import is_array
from pirlib.legacy.rules.constants import listed_values
from pirlib.legacy.rules.registry import rule
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import filled_like, reshaped, sizes_of, squeezed, where

_BEFORE_THE_START = -(2**31)


def _bounds(op: Call, name: str) -> Tensor:
    return integers(op, name, *slots_for(op, name))


def _fixed(op: Call, name: str) -> list[int] | None:
    return None if op.computed(name, slots_for(op, name)) else op.attribute(name, "i64[]")


def _vector(op: Call, name: str) -> Tensor:
    """The bounds as one int64 tensor, to compute with."""
    computed = op.computed(name, slots_for(op, name))
    if computed is None:
        return op.builder.integers(op.attribute(name, "i64[]"))
    if isinstance(computed, Tensor):
        return reshaped(computed.cast(DataType.INT64), (len(op["axes"]),))
    members = op.builder.combine([reshaped(member.cast(DataType.INT64), (1,)) for member in computed])
    axis = op.builder.constant(0, DataType.INT32, (1,), on_cpu=True)
    return op.builder.emit("concat", [members, axis], DataType.INT64, (len(computed),))


def _checked_axes(x: Tensor, axes: list[int]) -> list[int]:
    require(all(-x.rank <= axis < x.rank for axis in axes), f"the axes {axes} do not fit a tensor of rank {x.rank}")
    return [axis % x.rank for axis in axes]


@rule("slice")
def slice_(op: Call) -> None:
    x = op.value("Input")
    if is_array(x):
        _slice_array(op, x)
        return
    x = op.input("Input")
    # Files from before 0-D tensors declare [1] where no axis is left.
    shape = () if len(op["decrease_axis"]) == x.rank else op.result_type().shape
    attributes = {name: op[name] for name in ("axes", "infer_flags", "decrease_axis")}
    operands = [x, _bounds(op, "starts"), _bounds(op, "ends")]
    op.write("Out", op.builder.emit("slice", operands, x.dtype, shape, **attributes))


def _slice_array(op: Call, array: Tensor) -> None:
    op.ignore("infer_flags", "decrease_axis")
    require(op["axes"] == [0], "an array has only axis 0")
    starts = _vector(op, "starts")
    ends = _vector(op, "ends")
    if any(type.kind is array.type.kind for type in op.result_types("Out")):
        op.write("Out", *op.builder.emit_many("slice_array", [array, starts, ends], [array.type]))
    else:
        op.write("Out", op.emit("slice_array_dense", [array, starts]))


@rule("strided_slice")
def strided_slice(op: Call) -> None:
    op.ignore("infer_flags")
    x = op.input("Input")
    axes = _checked_axes(x, op["axes"])
    dropped = _checked_axes(x, op["decrease_axis"])
    shape = [DYNAMIC if axis in axes else size for axis, size in enumerate(x.shape)]
    operands = [x, _bounds(op, "starts"), _ends(op, x, axes), _bounds(op, "strides")]
    if dropped:
        op.write("Out", squeezed(op.builder.emit("strided_slice", operands, x.dtype, tuple(shape), axes=axes), dropped))
    else:
        op.write("Out", op.emit("strided_slice", operands, axes=axes))


def _ends(op: Call, x: Tensor, axes: list[int]) -> Tensor:
    """Going backwards, the legacy end -1 means "through element 0", and every lower end stops before that element."""
    fixed_ends = _fixed(op, "ends")
    fixed_strides = _fixed(op, "strides")
    if fixed_strides and min(fixed_strides) > 0:
        return _bounds(op, "ends")
    if fixed_strides and fixed_ends:
        require(len(fixed_ends) == len(fixed_strides), "its ends and strides differ in number")
        pairs = list(zip(fixed_ends, fixed_strides, strict=True))
        if all(end >= -1 or stride > 0 for end, stride in pairs):
            return op.builder.integers([_BEFORE_THE_START if end == -1 and step < 0 else end for end, step in pairs])
    ends = _vector(op, "ends")
    from_the_front = (ends + sizes_of(x, axes)).then("maximum", filled_like(ends, 0))
    backwards = where(ends >= -1, filled_like(ends, _BEFORE_THE_START), from_the_front)
    return where((ends >= 0) | (_vector(op, "strides") >= 0), ends, backwards)


@rule("set_value")
def set_value(op: Call) -> None:
    values = listed_values(op)
    if op.has("ValueTensor"):
        op.ignore("shape")
        by_table(op, "set_value_with_tensor", values=op.input("ValueTensor"))
    else:
        by_table(op, values=values)
