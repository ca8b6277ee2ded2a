"""Well-formed values that Paddle's loader refuses all the same."""

from __future__ import annotations

from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir import dialects
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import CompoundType, Shape, TensorType, Type, VectorType, is_possible_shape

DECLARING = ("pd_op.data", "pd_op.feed", dialects.PARAMETER)
"""The operators whose shapes are declared, not inferred."""
_MAX_RANK = 9
_LAYOUTS = frozenset(
    {"NCHW", "NHWC", "NCDHW", "NDHWC", "STRIDED", "SPARSE_COO", "SPARSE_CSR", "PSTRING_UNION"}
    | {"UNDEFINED(ANYLAYOUT)", "ANYLAYOUT", "MKLDNNLAYOUT"}
)
_UNREADABLE_SCALARS = (DataType.INT8, DataType.FLOAT16)


class Unreadable(NamedTuple):
    what: str
    is_novel: bool = False

    def problem(self, holder: str) -> Problem:
        return Problem(Code.UNREADABLE, f"{holder} {self.what}, which no release can load", is_novel=self.is_novel)


def unreadable_in_type(type: Type) -> Unreadable | None:
    match type:
        case TensorType(element, shape, layout):
            parts: tuple[object, ...] = (element, shape, layout)
        case VectorType(parts) | CompoundType(_, parts):
            pass
        case _:
            return None
    return next(filter(None, map(_unreadable_part, parts)), None)


def _unreadable_part(part: object) -> Unreadable | None:
    match part:
        case Type():
            return unreadable_in_type(part)
        case str():
            return _unreadable_layout(part)
        case tuple() if len(part) > _MAX_RANK:
            return Unreadable(f"a tensor of rank {len(part)}")
        case _:
            return None


def unreadable_in_attribute(attribute: Attribute) -> Unreadable | None:
    match attribute.kind:
        case AttrKind.ARRAY:
            return next(filter(None, map(unreadable_in_attribute, attribute.value)), None)
        case AttrKind.TYPE:
            return unreadable_in_type(attribute.value)
        case AttrKind.LAYOUT:
            return _unreadable_layout(attribute.value)
        case AttrKind.DTYPE if attribute.value is DataType.FLOAT8_E5M2:
            return Unreadable("the dtype float8_e5m2")
        case AttrKind.SCALAR if attribute.value[0] in _UNREADABLE_SCALARS:
            return Unreadable(f"a scalar of dtype {attribute.value[0].short_name}")
        case _:
            return None


def _unreadable_layout(layout: str) -> Unreadable | None:
    return None if layout.upper() in _LAYOUTS else Unreadable(f"the layout {layout!r}", is_novel=True)


def impossible_shape(shape: Shape) -> list[Problem]:
    return [] if is_possible_shape(shape) else [Problem(Code.MALFORMED, f"no tensor has the shape {list(shape)}")]
