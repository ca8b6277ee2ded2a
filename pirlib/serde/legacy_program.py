"""A legacy program as plain records: blocks of variables, and of operators that name them."""

from __future__ import annotations

from enum import IntEnum, StrEnum, auto
from typing import Any

from msgspec import Struct

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import FormatError
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import Shape, TensorType
from pirlib.serde.weights import Parameter

DTYPES_BY_CODE = {dtype.weights_code: dtype for dtype in DataType if dtype.weights_code is not None and dtype.type_tag}
BOOKKEEPING = ("op_callstack", "op_device", "op_namescope", "op_role", "op_role_var", "with_quant_attr")
"""Attributes that Paddle writes on every operator. A call stack holds the paths of the exporter's machine."""


class AttributeType(StrEnum):
    """In the order of their codes in the file."""

    INT = auto()
    FLOAT = auto()
    STRING = auto()
    INTS = auto()
    FLOATS = auto()
    STRINGS = auto()
    BOOLEAN = auto()
    BOOLEANS = auto()
    BLOCK = auto()
    LONG = auto()
    BLOCKS = auto()
    LONGS = auto()
    FLOAT64S = auto()
    VAR = auto()
    VARS = auto()
    FLOAT64 = auto()
    SCALAR = auto()
    SCALARS = auto()


class VariableKind(IntEnum):
    """Files have others too: readers, sparse tensors and the like."""

    TENSOR = 7
    FEEDS = 9
    FETCHES = 10
    SCOPES = 11
    ARRAY = 13


class VariableType(Struct, frozen=True, eq=False, gc=False):
    """Compares by identity, which is quick; the reader shares one among the variables that are alike."""

    kind: int
    dtype: DataType | None = None
    shape: Shape = ()
    lod_level: int = 0

    @property
    def is_tensor(self) -> bool:
        return self.kind == VariableKind.TENSOR

    @property
    def is_array(self) -> bool:
        return self.kind == VariableKind.ARRAY


class Variable(Struct, frozen=True, eq=False, gc=False):
    """Compares by identity: two blocks may each declare a variable of one name."""

    name: str
    type: VariableType
    persistable: bool


class Reference(Struct, frozen=True, gc=False):
    """An attribute whose value comes from variables, at run time."""

    variables: tuple[str, ...]
    is_list: bool


class LegacyAttributes(dict[str, Any]):
    """Operators with equal attributes share one, and nobody changes it, so it can be a key. A list is a tuple."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    types: dict[str, AttributeType]
    size: int
    """Roughly in bytes, for caches that are bounded by size."""


class LegacyOp(Struct, frozen=True, gc=False):
    """Slots map to the names of variables; empty ones are left out."""

    type: str
    inputs: dict[str, list[str]]
    outputs: dict[str, list[str]]
    attributes: LegacyAttributes

    @property
    def names_read(self) -> list[str]:
        references = [value.variables for value in self.attributes.values() if isinstance(value, Reference)]
        return [name for names in (*self.inputs.values(), *references) for name in names]

    @property
    def names_written(self) -> list[str]:
        return [name for names in self.outputs.values() for name in names]

    @property
    def body(self) -> int | None:
        """The index of the block that the operator runs."""
        index = self.attributes.get("sub_block")
        return index if isinstance(index, int) else None


class LegacyBlock(Struct, frozen=True, gc=False):
    index: int
    variables: dict[str, Variable]
    ops: list[LegacyOp]

    def in_column_order(self, type: str) -> list[int]:
        """Return the places of the feeds, or of the fetches."""
        columns = {index: op.attributes.get("col") for index, op in enumerate(self.ops) if op.type == type}
        numbered = [(column, index) for index, column in columns.items() if isinstance(column, int)]
        if len(numbered) != len(columns):
            raise FormatError(f"the legacy program is damaged: a {type} has no column", Code.LEGACY_DAMAGED)
        return [index for _, index in sorted(numbered)]


class LegacyProgram(Struct, frozen=True, gc=False):
    """The bodies of its operators form a tree of limited depth, whose root is the first block."""

    blocks: list[LegacyBlock]
    version: int | None
    """2004002 is Paddle 2.4.2. A build from source writes 0, and the oldest releases write nothing."""

    def parameters(self) -> list[Parameter]:
        """Return what the weights must hold, in the order of their records."""
        ops = (op for block in self.blocks for op in block.ops if op.type == "dequantize_linear")
        quantised = {name for op in ops for name in op.inputs.get("X", ())}
        return [
            Parameter(v.name, TensorType.of(v.type.dtype, v.type.shape), v.name in quantised)
            for v in self.stored_variables()
            if v.type.dtype
        ]

    def stored_variables(self) -> list[Variable]:
        """Return those that have a record in the weights, in the order of the records."""
        stored = {
            variable.name: variable
            for block in reversed(self.blocks)
            for variable in block.variables.values()
            if variable.persistable and variable.type.is_tensor
        }
        return [stored[name] for name in sorted(stored)]
