"""Operators that make a tensor from numbers."""

from __future__ import annotations

from typing import Any

from pirlib.ir.floats import to_float32
from pirlib.ir.types import TensorType
from pirlib.legacy.from_pir.by_table import Draft
from pirlib.legacy.from_pir.source import PirCall, translates
from pirlib.rewriting.constants import as_element
from pirlib.rewriting.matching import require


def elements(numbers: list[Any], op: PirCall) -> list[Any]:
    """Return the numbers as the operation's result holds them."""
    type = op.op.results[0].type
    require(all(isinstance(number, int | float) for number in numbers), "a constant is complex")
    assert isinstance(type, TensorType)
    return [as_element(number, type.dtype) for number in numbers]


def _filler(number: Any, op: PirCall) -> dict[str, Any]:
    """`value` has only 32 bits, so Paddle prefers the text."""
    (element,) = elements([number], op)
    return {"value": element, "str_value": repr(element + 0)}


def _declared(op: PirCall, shape: list[int]) -> TensorType:
    """The attributes, because the result of a constant that enters a loop may declare any size."""
    return TensorType.of(op["dtype"], tuple(shape))


@translates("full")
def full(op: PirCall) -> None:
    outputs = {"Out": op.output(0, _declared(op, op["shape"]))}
    op.emitter.emit("fill_constant", {}, outputs, shape=op["shape"], dtype=op["dtype"], **_filler(op["value"], op))


@translates("full_with_tensor")
def full_with_tensor(op: PirCall) -> None:
    draft = Draft(op, "fill_constant").integers("shape", "shape", "ShapeTensorList", "ShapeTensor").without("value")
    draft.outputs["Out"] = op.output()
    if numbers := op.numbers("value"):
        draft.attributes |= _filler(numbers[0], op)
    else:
        draft.inputs["ValueTensor"] = op.emitter.one_number(op.input("value"), op["dtype"])
    draft.finish()


@translates("full_like")
def full_like(op: PirCall) -> None:
    """`fill_any_like` takes only what a float32 holds."""
    numbers = op.numbers("value")
    x = op.input("x")
    if numbers and not abs(to_float32(numbers[0]) - numbers[0]) > 0:
        op.emitter.emit("fill_any_like", {"X": x}, {"Out": op.output()}, value=numbers[0], dtype=op["dtype"])
        return
    out = op.output()
    inputs = {
        "ShapeTensor": op.emitter.shape_of(x),
        "ValueTensor": op.emitter.one_number(op.input("value"), out.type.dtype),
    }
    op.emitter.emit("fill_constant", inputs, {"Out": out}, dtype=out.type.dtype)


@translates("full_int_array")
def full_int_array(op: PirCall) -> None:
    op.emitter.listed(op["value"], op.output(0, _declared(op, [len(op["value"])])))


@translates("assign_value")
def assign_value(op: PirCall) -> None:
    op.emitter.listed(elements(op["values"], op), op.output(0, _declared(op, op["shape"])))


@translates("arange")
def arange(op: PirCall) -> None:
    """The legacy operator takes its dtype from its bounds."""
    bounds = {}
    for name in ("start", "end", "step"):
        numbers = op.numbers(name)
        bound = elements(numbers, op)[0] if numbers else op.input(name)
        bounds[name.capitalize()] = op.emitter.one_number(bound, op["dtype"])
    op.emitter.emit("range", bounds, {"Out": op.output()})
