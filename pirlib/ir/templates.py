"""Make many operations that differ only in their values, without spelling their attributes and types each time."""

from __future__ import annotations

from functools import lru_cache

import msgspec
from msgspec import UNSET, Raw

from pirlib.ir import compact
from pirlib.ir.nodes import ABSENT, Operand, Operation, Value
from pirlib.ir.types import TensorType, Type

_EMPTY = Raw(b"[]")
_EXPORTED_FLAGS = (0, 1, 1)  # compact.FLAGS
_EXPORTED_OUTPUT_FLAGS = Raw(b"[1,0,1]")  # compact.OUTPUT_FLAGS


def instance_of(template: Operation, operands: list[Operand], results: list[Value]) -> Operation:
    """Return a new operation with the name and the attributes of `template`."""
    return Operation(
        template.raw_name, template.raw_attributes, ABSENT, operands, results, template.raw_output_attributes
    )


def stored_parameter(name: str, result: Value) -> Operation:
    """Return a `builtin.parameter` that has a record in the weights file, as an export writes it."""
    head = Raw(msgspec.json.encode([*_EXPORTED_FLAGS, name]))
    return Operation(compact.TAG, head, _EMPTY, UNSET, result, _EXPORTED_OUTPUT_FLAGS, _EMPTY)


def value_of(id: int, type: Type) -> Value:
    return Value(id, _spelled(type)) if isinstance(type, TensorType) else Value.of(id, type)


@lru_cache(maxsize=4096)
def _spelled(type: TensorType) -> Raw:
    return Raw(type.encode())
