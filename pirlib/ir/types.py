"""The types of values. They are immutable, and parsed only when asked for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, ClassVar

import msgspec
from msgspec import Struct

from pirlib.diagnostics.findings import FormatError
from pirlib.ir import wire
from pirlib.ir.dtypes import DTYPES_BY_TAG, DataType
from pirlib.memo import Memo

Shape = tuple[int, ...]
DYNAMIC = -1


def is_possible_shape(shape: Sequence[int]) -> bool:
    """Say whether an input or a parameter can have this shape. Paddle counts elements in an int64."""
    elements = math.prod(float(size) for size in shape if size > 0)
    return all(size >= DYNAMIC for size in shape) and elements < 2**63


class Kind(StrEnum):
    """What a signature can ask of a type. One letter each, so that an operator's kinds form a string."""

    OMITTED = "0"
    NULL = "-"
    TENSOR = "t"
    TENSOR_LIST = "l"
    EMPTY_LIST = "e"
    SELECTED_ROWS = "r"
    TENSOR_ARRAY = "a"
    TENSOR_ARRAY_LIST = "b"
    SPARSE_COO = "o"
    SPARSE_CSR = "s"
    OTHER = "x"
    UNKNOWN = "?"


class Type(Struct, frozen=True, cache_hash=True):
    """Base of all types. `str` gives Paddle's text."""

    @property
    def kind(self) -> Kind:
        return Kind.OTHER

    def tree(self) -> dict[str, Any]:
        """Return the type as the JSON data that a file holds."""
        raise NotImplementedError

    def encode(self) -> bytes:
        return msgspec.json.encode(self.tree())


class BasicType(Type, frozen=True):
    """A type without parameters: an element type, an index, a stack, or the null type."""

    tag: str

    @property
    def kind(self) -> Kind:
        return Kind.NULL if self.tag == "NULL" else Kind.OTHER

    @property
    def dtype(self) -> DataType:
        return DTYPES_BY_TAG.get(self.tag) or DataType.UNDEFINED

    def tree(self) -> dict[str, Any]:
        return {"#": self.tag}

    def __str__(self) -> str:
        return _BASIC_TYPES[self.tag]


class TensorType(Type, frozen=True):
    """A dense tensor; -1 in `shape` is a dynamic size."""

    tag: ClassVar[str] = "0.t_dtensor"

    element: Type
    shape: Shape
    layout: str = "NCHW"
    lod: tuple[Shape, ...] = ()
    offset: int = 0

    @staticmethod
    def of(dtype: DataType, shape: Shape) -> TensorType:
        if dtype.type_tag is None:
            raise FormatError(f"a saved tensor cannot have dtype {dtype.short_name}")
        return TensorType(BasicType(dtype.type_tag), tuple(shape))

    @property
    def kind(self) -> Kind:
        return Kind.TENSOR

    @property
    def dtype(self) -> DataType:
        return self.element.dtype if isinstance(self.element, BasicType) else DataType.UNDEFINED

    def tree(self) -> dict[str, Any]:
        return {"#": self.tag, "D": [self.element.tree(), self.shape, self.layout, self.lod, self.offset]}

    def __str__(self) -> str:
        return f"tensor{_dims(self.shape, self.element)}"


class VectorType(Type, frozen=True):
    """A list of values that travels as one."""

    members: tuple[Type, ...]

    @property
    def kind(self) -> Kind:
        kinds = {member.kind for member in self.members}
        if kinds == {Kind.TENSOR}:
            return Kind.TENSOR_LIST
        if kinds == {Kind.TENSOR_ARRAY}:
            return Kind.TENSOR_ARRAY_LIST
        return Kind.OTHER if kinds else Kind.EMPTY_LIST

    def tree(self) -> dict[str, Any]:
        return {"#": "0.t_vec", "D": [member.tree() for member in self.members]}

    def __str__(self) -> str:
        return f"vec[{','.join(map(str, self.members))}]"


class CompoundType(Type, frozen=True):
    """Selected rows, a tensor array, or a sparse or distributed tensor. `parts` follow the file's order."""

    tag: str
    parts: tuple[Any, ...]

    @property
    def kind(self) -> Kind:
        return _COMPOUND_TYPES[self.tag][0]

    def tree(self) -> dict[str, Any]:
        return {"#": self.tag, "D": [part.tree() if isinstance(part, Type) else part for part in self.parts]}

    def __str__(self) -> str:
        element, shape = self.parts[:2]
        match self.kind:
            case Kind.SELECTED_ROWS:
                return f"pd_op.selectedrows{_dims(shape, element)}"
            case Kind.TENSOR_ARRAY:
                return f"pd_op.tensor_array<{element}>"
            case Kind.SPARSE_COO:
                return f"pd_op.sparsecootensor{_dims(shape, element)}"
            case Kind.SPARSE_CSR:
                return f"pd_op.sparsecsrtensor{_dims(shape, element)}"
            case _:
                return f"dist_op.{element}"


NULL_TYPE = BasicType("NULL")

_BASIC_TYPES = {tag: dtype.printed for tag, dtype in DTYPES_BY_TAG.items()} | {
    "NULL": "<<NULL TYPE>>",
    "0.t_index": "index",
    "2.t_stack": "cf.stack",
    "2.t_inlet": "cf.inlet",
    "2.t_outlet": "cf.outlet",
}
# Any negative size is read: Paddle's shape inference multiplies and subtracts -1 like any other number.
_SIZES = tuple[wire.Int64, ...]
_LOD = tuple[tuple[wire.Count, ...], ...]
_TENSOR_PARTS = (Type, _SIZES, str, _LOD, wire.Count)
_COMPOUND_TYPES: dict[str, tuple[Kind, tuple[Any, ...]]] = {
    "1.t_selected_rows": (Kind.SELECTED_ROWS, _TENSOR_PARTS),
    "1.t_dense_tensor_array": (Kind.TENSOR_ARRAY, (Type, _SIZES, str)),
    "1.t_sparse_coo_tensor": (Kind.SPARSE_COO, (Type, _SIZES, _SIZES, str, Type, Type)),
    "1.t_sparse_csr_tensor": (Kind.SPARSE_CSR, (Type, _SIZES, str, Type, Type, Type)),
    "4.t_dist_dtensor": (Kind.TENSOR, (Type, dict, _SIZES)),
}


def _dims(shape: Shape, element: Type) -> str:
    return f"<{''.join(f'{size}x' for size in shape)}{element}>"


def type_from_tree(tree: Any, depth: int = 0) -> Type:
    tag = wire.tag_of(tree, "type", depth)
    if tag in _BASIC_TYPES:
        return BasicType(tag)
    if tag not in (TensorType.tag, "0.t_vec", *_COMPOUND_TYPES):
        raise FormatError(f"unknown type tag {tag!r}", is_novel=True)
    payload = wire.convert(tree.get("D"), list, tag)
    if tag == "0.t_vec":
        return VectorType(tuple(type_from_tree(member, depth + 1) for member in payload))
    shapes = _TENSOR_PARTS if tag == TensorType.tag else _COMPOUND_TYPES[tag][1]
    if len(payload) != len(shapes):
        raise FormatError(f"{tag} has {len(payload)} parts, not {len(shapes)}")
    parts: list[Any] = [
        type_from_tree(part, depth + 1) if shape is Type else wire.convert(part, shape, tag)
        for part, shape in zip(payload, shapes, strict=True)
    ]
    return TensorType(*parts) if tag == TensorType.tag else CompoundType(tag, tuple(parts))


parsed_types: Memo[bytes, Type] = Memo(lambda raw: type_from_tree(wire.decode(raw, "type")))
