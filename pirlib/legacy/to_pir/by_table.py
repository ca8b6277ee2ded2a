"""The general rule: fill the signature of a PIR operator from the legacy parts that the table names."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any

from msgspec import Struct

from pirlib.ir.attributes import Attribute, AttrKind, Place
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import Kind, Type, VectorType
from pirlib.legacy.to_pir.attribute_values import converted
from pirlib.legacy.to_pir.call import Call
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Refusal
from pirlib.rewriting.formulas import concatenated, reshaped
from pirlib.serde.legacy_program import AttributeType
from pirlib.targets.signatures import Slot

_SCALAR_DTYPES = {
    AttributeType.INT: DataType.INT32,
    AttributeType.LONG: DataType.INT64,
    AttributeType.FLOAT: DataType.FLOAT32,
}


_OperandMaker = Callable[[Call, str], Tensor | None]
"""Takes the legacy name of an operand."""


class _Plan(Struct, frozen=True, eq=False):
    """What all operators of one type and with equal attributes have in common."""

    operator: str
    inputs: list[tuple[str, str, _OperandMaker]]
    """The PIR name and the legacy name of each operand, and how to make it."""
    attributes: dict[str, Any]
    outputs: list[tuple[str, bool]]
    """The legacy name of each result, and whether it is a list."""


def by_table(op: Call, operator: str | None = None, /, **given: Any) -> None:
    """Translate to `operator`, by default the table's. A rule passes the operands and attributes that it has made."""
    plan = op.once((operator, *given), lambda: _plan(op, operator or str(op.definition.operator), given))
    operands = [given.pop(operand) if operand in given else make(op, name) for operand, name, make in plan.inputs]
    types = [_list_type(op, name) if is_list else op.result_type(name) for name, is_list in plan.outputs]
    if given:
        results = op.builder.emit_many(plan.operator, operands, types, **plan.attributes, **given)
    else:
        results = op.builder.emit_recurring(plan, plan.operator, operands, types, plan.attributes)
    for index, (name, is_list) in enumerate(plan.outputs):
        if is_list:
            op.write_list(name, op.builder.split(results[index]))
        else:
            op.write(name, results[index])


def _plan(op: Call, operator: str, given: Container[str]) -> _Plan:
    signature = op.builder.release.signatures[f"pd_op.{operator}"]
    legacy_name = op.definition.legacy_name
    return _Plan(
        operator,
        [(slot.name, legacy_name(slot.name), _operand_maker(op, slot)) for slot in signature.inputs],
        {slot.name: _attribute(op, slot) for slot in signature.attributes if slot.name not in given},
        [(legacy_name(slot.name), slot.type == "tensor[]") for slot in signature.outputs],
    )


def integers(op: Call, attribute: str, *slots: str) -> Tensor:
    """Make an `intarray` operand. A list is never stacked: its members may be 0-D and [1] together."""
    computed = op.computed(attribute, slots)
    if computed is None:
        return op.builder.integers(op.attribute(attribute, "i64[]"))
    if isinstance(computed, Tensor):
        return computed
    # Operators that have a slot for a list take it in oneDNN too; the others fail there.
    return op.builder.combine(computed) if op.has(*slots) else as_vector(computed)


def as_vector(members: list[Tensor]) -> Tensor:
    return concatenated([reshaped(member.cast(DataType.INT64), (1,)) for member in members])


def scalar(op: Call, attribute: str, *slots: str) -> Tensor:
    """Make a `scalar` operand, in the width of the attribute."""
    computed = op.computed(attribute, slots)
    if isinstance(computed, list):
        raise Refusal(f"{attribute} is a list, not one number")
    if computed is not None:
        return computed
    type = op.definition.attributes.get(attribute)
    if type is None:
        raise Refusal(f"input {attribute} is missing")
    value = number_in(attribute, op[attribute]) if type is AttributeType.STRING else op[attribute]
    return op.builder.constant(value, _SCALAR_DTYPES.get(type, DataType.FLOAT64), (1,), on_cpu=True)


def number_in(attribute: str, text: str) -> float:
    """Read a number that is kept as a string, because a float attribute has only 32 bits."""
    try:
        return float(text)
    except ValueError:
        raise Refusal(f"attribute {attribute} is {text[:60]!r}, which is no number") from None


def _operand_maker(op: Call, slot: Slot) -> _OperandMaker:
    if slot.type in ("intarray", "scalar"):
        from_attribute = integers if slot.type == "intarray" else scalar
        slots = op.definition.slots_for(slot.name)
        return lambda call, name: from_attribute(call, name, *slots)
    required = _list_input if slot.type == "tensor[]" else Call.input
    if slot.optional:
        return lambda call, name: required(call, name) if call.has(name) else None
    return required


def _list_input(op: Call, slot: str) -> Tensor:
    return op.builder.combine(op.inputs(slot))


def _attribute(op: Call, slot: Slot) -> Any:
    name = op.definition.legacy_name(slot.name)
    if slot.type == "place":
        return Place()
    # Paddle 3 writes the newer attributes into legacy files too.
    if slot.name in op.definition.added and op.stated(name) is None:
        return converted(name, op.definition.added[slot.name], slot.type)
    if slot.type == "scalar":
        # The predictor's fusions read these as the float32 that a native export has.
        return Attribute(AttrKind.F32, op.attribute(name, "f32"))
    value = op.attribute(name, "i64[]" if slot.type == "intarray" else slot.type)
    # Paddle 1.x says this for NCHW. Kernels still read it so, but fusions and patches know only the two layouts.
    return "NCHW" if slot.name == "data_format" and value == "AnyLayout" else value


def _list_type(op: Call, name: str) -> Type:
    vector = VectorType(tuple(op.result_types(name)))
    if vector.kind is not Kind.TENSOR_LIST:
        raise Refusal(f"output {name} is not a list of tensors")
    return vector
