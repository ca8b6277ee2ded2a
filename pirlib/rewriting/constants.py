"""The numbers that an operand is known to hold before the program runs."""

from __future__ import annotations

import math
from typing import Any

from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.shortcuts import attribute_of
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import overwritten_ids

CONSTANTS = ("pd_op.full", "pd_op.full_int_array", "pd_op.assign_value")
_LONGEST = 64
"""More numbers than this are data, not a setting of an operator."""


def known_numbers(operand: Operand, editor: Editor) -> list[Any] | None:
    """Return the elements of a short constant, or None."""
    ops = [_lasting_producer(operand, editor)]
    while (op := ops[-1]) and op.name == "pd_op.cast" and op.operands and len(ops) <= _LONGEST:
        ops.append(_lasting_producer(op.operands[0], editor))
    if op is None or op.name not in CONSTANTS:
        return None
    try:
        numbers = _numbers_of(op)
        for each in filter(None, reversed(ops)):
            numbers = numbers and [as_element(number, attribute_of(each, "dtype").value) for number in numbers]
    except (KeyError, TypeError, AttributeError):  # It does not fit its signature, which the verifier reports.
        return None
    return numbers


def list_members(operand: Operand, editor: Editor) -> list[Any] | None:
    """Return each element of a shape or the like: the number where it is known, and otherwise its own value."""
    if (numbers := known_numbers(operand, editor)) is not None:
        return numbers
    producer = _lasting_producer(operand, editor)
    if producer and producer.name == "pd_op.stack":
        producer = editor.graph.producer(producer.operands[0])
    if (
        not producer
        or producer.name != "builtin.combine"
        or not all(_is_one_number(o, editor) for o in producer.operands)
    ):
        return None
    return [known[0] if (known := known_numbers(member, editor)) else member for member in producer.operands]


def as_element(number: Any, dtype: DataType) -> Any:
    """Return what a tensor of this dtype holds when it is given the number."""
    if dtype is DataType.BOOL:
        return bool(number)
    if dtype.is_integer and math.isfinite(number):
        return int(number)
    return to_float32(number) if dtype is DataType.FLOAT32 else number


def _numbers_of(constant: Operation) -> list[Any] | None:
    numbers = attribute_of(constant, "values" if constant.name == "pd_op.assign_value" else "value").unwrap()
    if constant.name == "pd_op.full":
        numbers = [numbers] * min(math.prod(attribute_of(constant, "shape").unwrap()), _LONGEST + 1)
    return list(numbers) if len(numbers) <= _LONGEST and all(isinstance(n, int | float) for n in numbers) else None


def _lasting_producer(operand: Operand, editor: Editor) -> Operation | None:
    """A value that some operator may overwrite is not what its producer made."""
    return None if operand.id in editor.analysis(overwritten_ids) else editor.graph.producer(operand)


def _is_one_number(operand: Operand, editor: Editor) -> bool:
    value = editor.graph.value(operand)
    return value is not None and getattr(value.type, "shape", None) in ((), (1,))
