"""Programs from bytes and back. What Paddle wrote in its compact form comes back byte for byte."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Raw

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import FormatError
from pirlib.ir import wire
from pirlib.ir.nodes import (
    UNKNOWN_KEYS,
    Block,
    BlockArgument,
    Body,
    Header,
    Node,
    Operand,
    Operation,
    Program,
    Region,
    Value,
)
from pirlib.serde import spelling
from pirlib.serde.sniff import FileKind, sniff

_decode = msgspec.json.Decoder(Program).decode
_encode = msgspec.json.Encoder().encode

_COMPACT_START = b'{"base_code":{"magic":"pir","trainable":'
_LOOSE_BYTES = b" \t\r\n\\"
_KEY_OUT_OF_ORDER = re.compile(rb'\{"(?:N|D|VD)":')

_Members = dict[str, Raw]
_CHILDREN: dict[type[Node], dict[str, type[Node]]] = {
    Program: {"base_code": Header, "program": Body},
    Body: {"regions": Region},
    Region: {"blocks": Block},
    Block: {"args": BlockArgument, "kwargs": BlockArgument, "ops": Operation},
    Operation: {"I": Operand, "O": Value, "regions": Region},
}
_NODES: tuple[type[Node], ...] = (*_CHILDREN, Header, BlockArgument, Operand, Value)
_KEYS = {node: set(node.__struct_encode_fields__) - {UNKNOWN_KEYS} for node in _NODES}


def loads(data: bytes) -> Program:
    """Read a program in any JSON layout and Unicode encoding; raise `FormatError` if it is none.

    Attributes and types are parsed when they are read, so damage inside one surfaces then, or in `verify`.
    """
    return loads_compact(compacted(data))


def dumps(program: Program) -> bytes:
    """Write a program in Paddle's compact form."""
    data = _encode(program)
    if UNKNOWN_KEYS.encode() in data:
        return _with_nodes_edited(data, _restore_unknown_keys)
    return data


def is_utf8(data: bytes) -> bool:
    return json.detect_encoding(data).startswith("utf-8")


def compacted(data: bytes) -> bytes:
    """Return the JSON as Paddle would write it: UTF-8, sorted keys, no spaces. A final newline may stay."""
    data = bytes(data)
    if _looks_compact(data):
        return data
    with _explaining(data):
        document = spelling.document(data)
        if not spelling.is_object(document) or "base_code" not in spelling.members(document):
            raise FormatError(FileKind.OTHER_JSON.problem.message, Code.NOT_A_PROGRAM)
        return spelling.respelled(document)


def loads_compact(data: bytes) -> Program:
    with _explaining(data):
        try:
            program = _decode(data)
        except msgspec.ValidationError:
            program = _decode(_with_nodes_edited(data, _set_unknown_keys_aside))
    if program.raw_header.magic != "pir":
        raise FormatError(f'the file\'s magic is {program.raw_header.magic!r}, not "pir"', Code.NOT_A_PROGRAM)
    regions = program.raw_body.regions
    if len(regions) != 1 or not regions[0].blocks:
        raise FormatError("a program needs exactly one top-level region, with a block in it")
    _check_depth(program.block, 0)
    return program


def _looks_compact(data: bytes) -> bool:
    """A wrong "no" only costs time. Tools reorder keys everywhere or nowhere, so the tail speaks for all."""
    tail = data[-512:]
    end = len(data) - len(tail) + len(tail.rstrip())
    return (
        data.startswith(_COMPACT_START)
        and data.isascii()
        and all(data.find(byte, 0, end) < 0 for byte in _LOOSE_BYTES)
        and not _KEY_OUT_OF_ORDER.search(tail)
    )


def _check_depth(block: Block, depth: int) -> None:
    if depth > wire.MAX_DEPTH:
        raise wire.too_deep("regions")
    for inner in [inner for op in block.ops if op.raw_regions for inner in op.blocks()]:
        _check_depth(inner, depth + 1)


def _set_unknown_keys_aside(node: _Members, kind: type[Node]) -> None:
    """Paddle ignores keys that it does not know; we keep them for `dumps`."""
    if unknown := {key: node.pop(key) for key in node.keys() - _KEYS[kind]}:
        node[UNKNOWN_KEYS] = Raw(spelling.encode(unknown))


def _restore_unknown_keys(node: _Members, _: type[Node]) -> None:
    if UNKNOWN_KEYS in node and spelling.is_object(node[UNKNOWN_KEYS]):
        node.update(spelling.members(node.pop(UNKNOWN_KEYS)))


def _with_nodes_edited(data: bytes, edit: Callable[[_Members, type[Node]], None]) -> bytes:
    """Call `edit` on each node. Attributes and types stay text, which takes far less memory than their trees."""

    def pieces(text: Raw, kind: type[Node] | None) -> spelling.Pieces:
        if kind and spelling.is_array(text):
            return spelling.array_of(pieces(item, kind) for item in spelling.items(text))
        if kind and spelling.is_object(text):
            node = spelling.members(text)
            edit(node, kind)
            children = _CHILDREN.get(kind, {})
            return spelling.object_of({key: pieces(value, children.get(key)) for key, value in node.items()})
        return [text]

    return spelling.joined(pieces(spelling.document(data), Program))


@contextmanager
def _explaining(data: bytes) -> Iterator[None]:
    """Turn the decoder's errors into ours, naming the file for what it is."""
    try:
        yield
    except RecursionError as error:
        raise wire.too_deep("the file's objects") from error
    except msgspec.ValidationError as error:
        raise FormatError(f"the program breaks the format: {error}") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        kind = sniff(data)
        if kind not in (FileKind.PROGRAM, FileKind.OTHER_JSON):
            raise FormatError(kind.problem.message, kind.problem.code) from error
        if "truncated" in str(error) or "unexpected end" in str(error):
            raise FormatError(f"the file is cut short at byte {len(data)}", Code.CUT_SHORT) from error
        raise FormatError(f"the file is not valid JSON: {error}") from error
