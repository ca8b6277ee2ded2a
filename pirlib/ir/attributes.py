"""Typed attribute values, and their form in a file."""

from __future__ import annotations

import math
import sys
from enum import StrEnum
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

from pirlib.diagnostics.findings import FormatError
from pirlib.ir import floats, wire
from pirlib.ir.dtypes import DTYPES_BY_NAME, DataType
from pirlib.ir.types import type_from_tree


class AttrKind(StrEnum):
    """The kinds of attribute; each value is the tag in the file."""

    NULL = "NULL"
    BOOL = "0.a_bool"
    I32 = "0.a_i32"
    I64 = "0.a_i64"
    INDEX = "0.a_index"
    F32 = "0.a_f32"
    F64 = "0.a_f64"
    C64 = "0.a_c64"
    C128 = "0.a_c128"
    STR = "0.a_str"
    TENSORNAME = "0.a_tensorname"
    ARRAY = "0.a_array"
    TYPE = "0.a_type"
    INTARRAY = "1.a_intarray"
    DTYPE = "1.a_dtype"
    PLACE = "1.a_place"
    LAYOUT = "1.a_layout"
    SCALAR = "1.a_scalar"
    PROCESS_MESH = "4.a_process_mesh"
    TENSOR_DIST = "4.a_tensor_dist"
    OP_DIST = "4.a_op_dist"

    @property
    def label(self) -> str:
        return self.name.lower()


INTEGER_KINDS = frozenset({AttrKind.I32, AttrKind.I64, AttrKind.INDEX})
FLOAT_KINDS = frozenset({AttrKind.F32, AttrKind.F64})
COMPLEX_KINDS = frozenset({AttrKind.C64, AttrKind.C128})


class Place(NamedTuple):
    kind: int = 0
    device: int = 0
    custom_name: str = ""

    def __str__(self) -> str:
        name = self.custom_name or _PLACE_NAMES.get(self.kind, str(self.kind))
        return f"Place({name})" if name == "cpu" or name.endswith("_pinned") else f"Place({name}:{self.device})"


_PLACE_NAMES = {0: "undefined", 1: "cpu", 2: "gpu", 3: "gpu_pinned", 4: "xpu", 5: "xpu_pinned", 7: "ipu"}


class Attribute(Struct, frozen=True):
    """An attribute's kind and value. `str` gives Paddle's text.

    The value is a bool, int, float, complex, str, `DataType`, `Place` or `Type`. An array holds a
    tuple of attributes, an int array a tuple of ints, and a scalar its dtype followed by its numbers.
    """

    kind: AttrKind
    value: Any = None

    @staticmethod
    def array(kind: AttrKind, values: Any) -> Attribute:
        return Attribute(AttrKind.ARRAY, tuple(Attribute(kind, value) for value in values))

    def unwrap(self) -> Any:
        """Return the value, with arrays turned into lists of plain values."""
        if self.kind is AttrKind.ARRAY:
            return [element.unwrap() for element in self.value]
        return list(self.value) if self.kind is AttrKind.INTARRAY else self.value

    @property
    def label(self) -> str:
        """The kind as signatures and messages write it: `f32`, `i64[]`."""
        if self.kind is not AttrKind.ARRAY:
            return self.kind.label
        return "|".join(dict.fromkeys(element.label for element in self.value)) + "[]"

    def tree(self) -> dict[str, Any]:
        """Return the attribute as the JSON data that a file holds."""
        kind = self.kind
        value = self.value
        if kind is AttrKind.NULL:
            return {"#": kind}
        if kind in FLOAT_KINDS:
            value = floats.to_float32(value) if kind is AttrKind.F32 else float(value)
            if not math.isfinite(value):
                return {"#": kind, "VD": "NAN" if math.isnan(value) else "INF" if value > 0 else "-INF"}
            value = _number(value)
        elif kind in COMPLEX_KINDS:
            value = [_number(value.real), _number(value.imag)]
        elif kind is AttrKind.ARRAY:
            value = [element.tree() for element in value]
        elif kind is AttrKind.TYPE:
            value = value.tree()
        return {"#": kind, "D": value}

    def encode(self) -> bytes:
        return msgspec.json.encode(self.tree())

    def __str__(self) -> str:
        kind = self.kind
        value = self.value
        if kind in (AttrKind.ARRAY, AttrKind.INTARRAY):
            return f"[{','.join(map(str, value))}]"
        if kind in (AttrKind.STR, AttrKind.TENSORNAME):
            return f'"{value}"'
        if kind is AttrKind.SCALAR:
            value = complex(*value[1:]) if value[0].is_complex else value[1]
        match value:
            case None:
                return "<#AttrNull>"
            case bool():
                return str(value).lower()
            case float():
                return f"{value:g}"
            case complex():
                return f"real:{value.real:g} imag:{value.imag:g}"
            case DataType():
                return value.short_name
            case _:
                return str(value)


def _number(value: float) -> Raw:
    if not math.isfinite(value):
        raise FormatError("a complex attribute cannot be saved with an infinite or NaN part")
    return Raw(floats.spell(value))


_KINDS_BY_TAG = {kind.value: kind for kind in AttrKind}
_NON_FINITE = {"INF": math.inf, "-INF": -math.inf, "NAN": math.nan, "NaN": math.nan}
_FLOAT32_OVERFLOW = 2.0**128 - 2.0**103
"""From here on, a number rounds to infinity."""
_Float32 = Annotated[float, msgspec.Meta(gt=-_FLOAT32_OVERFLOW, lt=_FLOAT32_OVERFLOW)]
_PAYLOADS: dict[AttrKind, Any] = {
    AttrKind.BOOL: bool,
    AttrKind.STR: str,
    AttrKind.TENSORNAME: str,
    AttrKind.LAYOUT: str,
    AttrKind.INTARRAY: tuple[wire.Int64, ...],
    AttrKind.F32: _Float32,
    AttrKind.F64: float,
    **dict.fromkeys((AttrKind.PROCESS_MESH, AttrKind.TENSOR_DIST, AttrKind.OP_DIST), list),
}


def attribute_from_tree(tree: Any, depth: int = 0) -> Attribute:
    tag = wire.tag_of(tree, "attribute", depth)
    kind = _KINDS_BY_TAG.get(tag)
    if kind is None:
        raise FormatError(f"unknown attribute tag {tag!r}", is_novel=True)
    if kind in FLOAT_KINDS and str(tree.get("VD")) in _NON_FINITE:
        return Attribute(kind, _NON_FINITE[tree["VD"]])
    return Attribute(kind, _value(kind, tree.get("D"), depth))


def _value(kind: AttrKind, payload: Any, depth: int) -> Any:
    if kind in _PAYLOADS:
        return wire.convert(payload, _PAYLOADS[kind], kind)
    if kind in INTEGER_KINDS:
        whole = int(wire.convert(payload, int | float, kind))  # Paddle's reader truncates.
        return wire.convert(whole, wire.Int32 if kind is AttrKind.I32 else wire.Int64, kind)
    if kind in COMPLEX_KINDS:
        parts = tuple[_Float32, _Float32] if kind is AttrKind.C64 else tuple[float, float]
        return complex(*wire.convert(payload, parts, kind))
    match kind:
        case AttrKind.ARRAY:
            return tuple(attribute_from_tree(element, depth + 1) for element in wire.convert(payload, list, kind))
        case AttrKind.TYPE:
            return type_from_tree(payload, depth + 1)
        case AttrKind.DTYPE:
            return _dtype(payload)
        case AttrKind.PLACE:
            return Place(*wire.convert(payload, tuple[wire.Int32, wire.Int32, str], kind))
        case AttrKind.SCALAR:
            return _scalar(payload)
        case _:
            return None


def _scalar(payload: Any) -> tuple[Any, ...]:
    dtype = _dtype(payload[0] if isinstance(payload, list) and payload else payload)
    shape = tuple[str, float, float] if dtype.is_complex else tuple[str, bool | int | float]
    _, *numbers = wire.convert(payload, shape, AttrKind.SCALAR)
    if not all(_holds(dtype, number) for number in numbers):
        raise FormatError(f"{AttrKind.SCALAR} holds {wire.excerpt(payload)}: the number does not fit the dtype")
    return (dtype, *numbers)


def _holds(dtype: DataType, number: float) -> bool:
    if dtype.is_integer:
        count: int = 2 ** (8 * dtype.itemsize)
        lowest = 0 if dtype.short_name.startswith("u") else -count // 2
        return lowest <= number < lowest + count
    if dtype in (DataType.FLOAT64, DataType.COMPLEX128):
        return abs(number) <= sys.float_info.max
    return abs(number) < _FLOAT32_OVERFLOW


def _dtype(name: Any) -> DataType:
    if not isinstance(name, str) or name not in DTYPES_BY_NAME:
        raise FormatError(f"unknown dtype {wire.excerpt(name)}", is_novel=True)
    return DTYPES_BY_NAME[name]
