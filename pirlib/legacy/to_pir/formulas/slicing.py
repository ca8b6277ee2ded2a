"""Reading and writing slices. PIR reads their bounds as Python does; the legacy operators do not quite."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.legacy.to_pir.by_table import as_vector, by_table, integers
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.legacy.to_pir.formulas.arrays import is_array
from pirlib.legacy.to_pir.formulas.constants import listed_values
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import BEFORE_THE_FIRST, equals, filled_like, reshaped, sizes_of, squeezed, where
from pirlib.rewriting.matching import require

_AFTER_THE_LAST = 2**31 - 1
_FIRST_OF_3X = 3_000_000


@translates("slice")
def slice_(op: Call) -> None:
    if is_array(op.value("Input")):
        _slice_array(op, op.value("Input"))
        return
    x = op.input("Input")
    # Files from before 0-D tensors declare [1] where no axis is left.
    shape = () if len(op["decrease_axis"]) == x.rank else op.result_type().shape
    attributes = {name: op[name] for name in ("axes", "infer_flags", "decrease_axis")}
    operands = [x, _operand(op, "starts"), _operand(op, "ends")]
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


@translates("strided_slice")
def strided_slice(op: Call) -> None:
    op.ignore("infer_flags")
    x = op.input("Input")
    axes = _axes(op, x, "axes")
    dropped = _axes(op, x, "decrease_axis")
    operands = [x, *_bounds(op, x, "strides", dropped), _operand(op, "strides")]
    if dropped:
        shape = tuple(DYNAMIC if axis in axes else size for axis, size in enumerate(x.shape))
        op.write("Out", squeezed(op.builder.emit("strided_slice", operands, x.dtype, shape, axes=axes), dropped))
    else:
        op.write("Out", op.emit("strided_slice", operands, axes=axes))


@translates("set_value")
def set_value(op: Call) -> None:
    x = op.input("Input")
    starts, ends = _bounds(op, x, "steps", dropped=[])
    values = listed_values(op)
    if op.has("ValueTensor"):
        op.ignore("shape")
        by_table(op, "set_value_with_tensor", x=x, starts=starts, ends=ends, values=op.input("ValueTensor"))
    else:
        by_table(op, x=x, starts=starts, ends=ends, values=values)


def _bounds(op: Call, x: Tensor, steps_name: str, dropped: list[int]) -> tuple[Tensor, Tensor]:
    """Return the starts and ends for PIR. Going backwards, the legacy end -1 means "through the first element"."""
    starts, ends, steps = (_fixed(op, name) for name in ("starts", "ends", steps_name))
    is_forwards = steps is not None and min(steps, default=1) > 0
    saved_by_paddle_3 = (op.translator.program.version or 0) >= _FIRST_OF_3X
    if saved_by_paddle_3 or (is_forwards and (ends or not dropped)):
        return _operand(op, "starts"), _operand(op, "ends")
    if starts and ends and steps:
        require(len(starts) == len(ends) == len(steps), "its starts, ends and steps differ in number")
        if all(step > 0 or min(start, end) >= -1 for start, end, step in zip(starts, ends, steps, strict=True)):
            ends = [BEFORE_THE_FIRST if end == -1 and step < 0 else end for end, step in zip(ends, steps, strict=True)]
            return op.builder.integers(starts), op.builder.integers(ends)
    return _computed_bounds(op, x, _vector(op, steps_name), dropped)


def _computed_bounds(op: Call, x: Tensor, steps: Tensor, dropped: list[int]) -> tuple[Tensor, Tensor]:
    axes = _axes(op, x, "axes")
    first = sizes_of(x, axes) * -1
    starts = _vector(op, "starts").then("maximum", first)
    ends = _vector(op, "ends")
    # With a lower end still, `strided_slice` stops before the first element, and `set_value` after it.
    limited = ends.then("maximum", first) if op.type == "strided_slice" else ends
    backwards = where(equals(ends, -1), filled_like(ends, BEFORE_THE_FIRST), limited)
    # `x[i]` is `x[i : i + 1]`, also for the last element.
    open_ends = op.builder.integers([_AFTER_THE_LAST if axis in dropped else 0 for axis in axes])
    forwards = where(equals(ends, 0), open_ends, ends)
    return starts, where(steps >= 0, forwards, backwards)


def _axes(op: Call, x: Tensor, name: str) -> list[int]:
    axes: list[int] = op[name]
    fits = len(axes) <= x.rank and all(-x.rank <= axis < x.rank for axis in axes)
    require(fits, f"attribute {name} does not fit a tensor of rank {x.rank}")
    return [axis % x.rank for axis in axes]


def _operand(op: Call, name: str) -> Tensor:
    return integers(op, name, *op.definition.slots_for(name))


def _fixed(op: Call, name: str) -> list[int] | None:
    return None if op.computed(name, op.definition.slots_for(name)) else op.attribute(name, "i64[]")


def _vector(op: Call, name: str) -> Tensor:
    """The bounds as one int64 tensor, to compute with."""
    computed = op.computed(name, op.definition.slots_for(name))
    if computed is None:
        return op.builder.integers(op.attribute(name, "i64[]"))
    if isinstance(computed, Tensor):
        return reshaped(computed.cast(DataType.INT64), (len(op["axes"]),))
    return as_vector(computed)
