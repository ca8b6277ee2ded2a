"""Read a legacy program from its bytes. Importing this module imports protobuf."""

from __future__ import annotations

import re
from typing import Any

from google.protobuf.message import DecodeError

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import FormatError
from pirlib.ir import wire
from pirlib.ir.types import DYNAMIC
from pirlib.memo import Memo
from pirlib.serde.legacy_program import (
    BOOKKEEPING,
    DTYPES_BY_CODE,
    AttributeType,
    LegacyAttributes,
    LegacyBlock,
    LegacyOp,
    LegacyProgram,
    Reference,
    Variable,
    VariableKind,
    VariableType,
)
from pirlib.serde.legacy_schema import MESSAGES
from pirlib.serde.sniff import FileKind, sniff

MAX_ENTRIES = 500_000
"""How many blocks, variables and operators a program may have in all. One takes as little as two bytes."""

_APPLE_DOUBLE = b"\x00\x05\x16\x07"
# The first block's parent, -1, is nine bytes that are no UTF-8; a conversion puts U+FFFD for each.
_MANGLED = re.compile(rb"\r?\n.{1,15}\x08\x00\x10(\xef\xbf\xbd|\xc3\xbf)", re.DOTALL)
_BOOKKEEPING_STARTS = tuple(MESSAGES["Attribute"](name=name).SerializeToString() for name in BOOKKEEPING)
_ATTRIBUTE_TYPES = dict(enumerate(AttributeType))
_SHORT_ENTRY = 64


def read_legacy(data: bytes) -> LegacyProgram:
    """Raise `FormatError`, naming the file for what it is, unless it holds a well-formed program."""
    _check_kind(data)
    try:
        message = MESSAGES["Program"].FromString(data)
        blocks = _blocks(message.blocks)
    except (DecodeError, UnicodeError) as error:
        raise _damaged("it is cut short, or is not valid protobuf") from error
    _check_nesting(blocks, blocks[0], {0}, depth=0)
    return LegacyProgram(blocks, message.version.number if message.HasField("version") else None)


def _check_kind(data: bytes) -> None:
    if data.startswith(_APPLE_DOUBLE):
        raise FormatError("the file holds what macOS notes about another file, not a program", Code.MACOS_METADATA)
    if _MANGLED.match(data):
        raise FormatError("the file was converted to UTF-8 as if it were text", Code.MANGLED_AS_TEXT)
    match kind := sniff(data):
        case FileKind.LEGACY:
            return
        case FileKind.PROGRAM | FileKind.OTHER_JSON | FileKind.UNKNOWN:
            raise FormatError("the file is not a legacy program: it does not start as one", Code.NOT_A_PROGRAM)
        case _:
            raise FormatError(kind.problem.message, kind.problem.code)


def _damaged(how: str) -> FormatError:
    return FormatError(f"the legacy program is damaged: {how}", Code.LEGACY_DAMAGED)


def _blocks(encoded_blocks: Any) -> list[LegacyBlock]:
    blocks = []
    entries = len(encoded_blocks)
    for index, encoded in enumerate(encoded_blocks):
        # They are counted first, because a parsed entry takes many times its bytes.
        outline = MESSAGES["Block"].FromString(encoded)
        entries += len(outline.variables) + len(outline.ops)
        if entries > MAX_ENTRIES:
            message = f"in the legacy format, it has more than {MAX_ENTRIES:,} blocks, variables and operators"
            raise FormatError(message, Code.TOO_MANY_ENTRIES)
        block = MESSAGES["ParsedBlock"].FromString(encoded)
        blocks.append(LegacyBlock(index, _variables(block.variables), [_op(op) for op in block.ops]))
    return blocks


def _variables(messages: Any) -> dict[str, Variable]:
    variables = {}
    for message in messages:
        name = message.name
        variables[name] = Variable(name, _variable_types[message.type], message.persistable)
    return variables


def _variable_type(encoded: bytes) -> VariableType:
    type = MESSAGES["VariableType"].FromString(encoded)
    content = type.tensor_array if type.kind == VariableKind.ARRAY else type.tensor
    # Old shape inference multiplies -1 like any other size.
    shape = tuple(max(size, DYNAMIC) for size in content.tensor.shape)
    dtype = DTYPES_BY_CODE.get(content.tensor.dtype)
    return VariableType(type.kind, dtype, shape, content.lod_level)


def _op(message: Any) -> LegacyOp:
    type = message.type
    if not type:
        raise _damaged("an operator has no type")
    # A call stack would keep equal lists apart. Short bookkeeping seldom does, and is dropped once for each list.
    entries = [e for e in message.attributes[:] if len(e) < _SHORT_ENTRY or not e.startswith(_BOOKKEEPING_STARTS)]
    return LegacyOp(type, _slots(message.inputs), _slots(message.outputs), _attribute_lists[tuple(entries)])


def _slots(messages: Any) -> dict[str, list[str]]:
    slots = {}
    for message in messages[:]:  # A slice is made faster than an iterator.
        if variables := message.variables[:]:
            slots[message.name] = variables
    return slots


def _attribute_list(entries: tuple[bytes, ...]) -> LegacyAttributes:
    parsed = [_attributes[entry] for entry in entries if not entry.startswith(_BOOKKEEPING_STARTS)]
    attributes = LegacyAttributes((name, value) for name, _, value in parsed)
    attributes.types = {name: type for name, type, _ in parsed}
    attributes.size = _size_of(entries)
    return attributes


def _size_of(entries: tuple[bytes, ...]) -> int:
    return sum(len(entry) + 64 for entry in entries)


def _attribute(encoded: bytes) -> tuple[str, AttributeType, Any]:
    attribute = MESSAGES["Attribute"].FromString(encoded)
    if attribute.type not in _ATTRIBUTE_TYPES:
        raise _damaged(f"attribute {attribute.name} has the unknown type {attribute.type}")
    type = _ATTRIBUTE_TYPES[attribute.type]
    return attribute.name, type, _attribute_value(type, getattr(attribute, type))


def _attribute_value(type: AttributeType, field: Any) -> Any:
    match type:
        case AttributeType.VAR:
            return Reference((field,), is_list=False)
        case AttributeType.VARS:
            return Reference(tuple(field), is_list=True)
        case AttributeType.SCALAR:
            return _scalar(field)
        case AttributeType.SCALARS:
            return tuple(map(_scalar, field))
        case _:
            return field if isinstance(field, int | float | str) else tuple(field)


def _scalar(scalar: Any) -> Any:
    values = {
        1: scalar.boolean,
        2: scalar.long,
        3: scalar.float64,
        4: complex(scalar.complex.real, scalar.complex.imag),
    }
    if scalar.type not in values:
        raise _damaged(f"a scalar has the unknown type {scalar.type}")
    return values[scalar.type]


def _check_nesting(blocks: list[LegacyBlock], block: LegacyBlock, taken: set[int], depth: int) -> None:
    """A block that two operators share could be a cycle, or double the work at each level."""
    if depth > wire.MAX_DEPTH:
        raise wire.too_deep("blocks")
    for op in block.ops:
        if (body := op.body) is None:
            continue
        if not 0 <= body < len(blocks):
            raise _damaged(f"{op.type} runs block {body}, which does not exist")
        if body in taken:
            raise _damaged(f"{op.type} runs block {body}, which is already in use")
        taken.add(body)
        _check_nesting(blocks, blocks[body], taken, depth + 1)


_variable_types: Memo[bytes, VariableType] = Memo(_variable_type)
_attributes: Memo[bytes, tuple[str, AttributeType, Any]] = Memo(_attribute)
_attribute_lists: Memo[tuple[bytes, ...], LegacyAttributes] = Memo(_attribute_list, _size_of)
