"""The numbers that an operand is known to hold before the program runs."""

from __future__ import annotations

import math
from typing import Any
from weakref import WeakKeyDictionary

from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.use_def import UseDef
from pirlib.rewriting.effects import overwritten

CONSTANTS = ("pd_op.full", "pd_op.full_int_array", "pd_op.assign_value")
_LONGEST = 64
"""More numbers than this are data, not a setting of an operator."""
_is_overwritten: WeakKeyDictionary[UseDef, dict[int, bool]] = WeakKeyDictionary()
"""By value id, since each of a constant's many users asks about all the others."""


def known_numbers(operand: Operand, graph: UseDef) -> list[Any] | None:
    """Return the elements of a short constant, or None. Its producers must fit their signatures."""
    dtypes: list[DataType] = []
    producer = _lasting_producer(operand, graph)
    while producer and producer.name == "pd_op.cast":
        dtypes.append(producer.attributes["dtype"].value)
        producer = _lasting_producer(producer.operands[0], graph)
    numbers = _numbers_of(producer) if producer and producer.name in CONSTANTS else None
    for dtype in reversed(dtypes):
        numbers = numbers and [as_element(number, dtype) for number in numbers]
    return numbers


def list_members(operand: Operand, graph: UseDef) -> list[Any] | None:
    """Return each element of a shape or the like: the number where it is known, and otherwise its own value."""
    if (numbers := known_numbers(operand, graph)) is not None:
        return numbers
    producer = _lasting_producer(operand, graph)
    if producer and producer.name == "pd_op.stack":
        producer = graph.producer(producer.operands[0])
    if (
        not producer
        or producer.name != "builtin.combine"
        or not all(_is_one_number(o, graph) for o in producer.operands)
    ):
        return None
    return [known[0] if (known := known_numbers(member, graph)) else member for member in producer.operands]


def as_element(number: Any, dtype: DataType) -> Any:
    """Return what a tensor of this dtype holds when it is given the number."""
    if dtype is DataType.BOOL:
        return bool(number)
    if dtype.is_integer and math.isfinite(number):
        return int(number)
    return to_float32(number) if dtype is DataType.FLOAT32 else number


def _numbers_of(constant: Operation) -> list[Any] | None:
    attributes = constant.attributes
    if constant.name == "pd_op.full":
        numbers = [attributes["value"].unwrap()] * min(math.prod(attributes["shape"].unwrap()), _LONGEST + 1)
    else:
        numbers = attributes["values" if constant.name == "pd_op.assign_value" else "value"].unwrap()
    if len(numbers) > _LONGEST or not all(isinstance(number, int | float) for number in numbers):
        return None
    return [as_element(number, attributes["dtype"].value) for number in numbers]


def _lasting_producer(operand: Operand, graph: UseDef) -> Operation | None:
    """A value that some operator may overwrite is not what its producer made."""
    known = _is_overwritten.setdefault(graph, {})
    if operand.id not in known:
        written = filter(None, map(overwritten, graph.users_backwards(operand)))
        known[operand.id] = any(each.id == operand.id for each in written)
    return None if known[operand.id] else graph.producer(operand)


def _is_one_number(operand: Operand, graph: UseDef) -> bool:
    value = graph.value(operand)
    return value is not None and getattr(value.type, "shape", None) in ((), (1,))
