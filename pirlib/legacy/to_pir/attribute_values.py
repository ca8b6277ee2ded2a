"""Bring the value of a legacy attribute to the type that its operator declares."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pirlib.ir.dtypes import DataType
from pirlib.rewriting.editor import Refusal
from pirlib.serde.legacy_program import DTYPES_BY_CODE, AttributeType

_NO_DTYPE = -1


def _integer(value: Any, limit: int = 2**63) -> int:
    if not isinstance(value, int) or not -limit <= value < limit:
        raise ValueError
    return int(value)


def _real(value: Any) -> float:
    if not isinstance(value, (int, float)):
        raise ValueError
    return float(value)


def _string(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError
    return value


def _list_of(convert: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    def convert_all(values: Any) -> list[Any]:
        if not isinstance(values, (tuple, list)):
            raise ValueError
        return [convert(value) for value in values]

    return convert_all


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "i32": lambda value: _integer(value, 2**31),
    "i64": _integer,
    "bool": lambda value: bool(_integer(value)),
    "f32": _real,
    "f64": _real,
    "str": _string,
}
_CONVERTERS |= {f"{type}[]": _list_of(convert) for type, convert in _CONVERTERS.items()}

PLAIN_TYPES = {
    AttributeType.INT: "i32",
    AttributeType.INTS: "i32[]",
    AttributeType.LONG: "i64",
    AttributeType.LONGS: "i64[]",
    AttributeType.BOOLEAN: "bool",
    AttributeType.BOOLEANS: "bool[]",
    AttributeType.FLOAT: "f32",
    AttributeType.FLOATS: "f32[]",
    AttributeType.FLOAT64: "f64",
    AttributeType.FLOAT64S: "f64[]",
    AttributeType.STRING: "str",
    AttributeType.STRINGS: "str[]",
    AttributeType.SCALAR: "f64",
    AttributeType.SCALARS: "f64[]",
    AttributeType.BLOCK: "i32",
    AttributeType.BLOCKS: "i32[]",
}
"""Each legacy type under the name that PIR's signatures give it."""


def converted(name: str, value: Any, type: str) -> Any:
    """Return the value as a plain one of PIR's `type`. Files differ in width, and have an INT for a BOOLEAN."""
    try:
        if type == "dtype":
            code = _integer(value, 2**31)
            return DataType.UNDEFINED if code == _NO_DTYPE else DTYPES_BY_CODE[code]
        return _CONVERTERS[type](value)
    except (ValueError, KeyError):
        raise Refusal(f"attribute {name} is {shown(value)}, which is no {type}") from None


def shown(value: Any) -> str:
    text = repr(list(value) if isinstance(value, tuple) else value)
    return text if len(text) <= 60 else f"{text[:57]}..."
