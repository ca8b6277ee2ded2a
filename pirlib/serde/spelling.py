"""Spell any JSON as Paddle does: UTF-8, sorted keys, no spaces, and numbers as they were.

A decoded tree takes over ten times the memory of its text, so long texts are split and decoded piece by piece.
"""

from __future__ import annotations

import codecs
import io
import json
from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Raw

Pieces = Iterable[bytes | Raw]
"""JSON text, in parts that are made as they are asked for."""

_PIECE_SIZE = 1 << 16

encode = msgspec.json.Encoder(order="sorted").encode
members = msgspec.json.Decoder(dict[str, Raw]).decode
items = msgspec.json.Decoder(list[Raw]).decode

_decode_raw = msgspec.json.Decoder(Raw).decode
# Numbers keep their spelling, which is not Python's.
_decode_tree = msgspec.json.Decoder(float_hook=Raw).decode


def document(data: bytes) -> Raw:
    """Check the syntax, and return the one value that `data` holds in any Unicode encoding."""
    match json.detect_encoding(data):
        case "utf-8":
            return _decode_raw(data)
        case "utf-8-sig":
            return _decode_raw(memoryview(data)[len(codecs.BOM_UTF8) :])
        case encoding:
            return _decode_raw(data.decode(encoding).encode())


def is_object(text: Raw) -> bool:
    return memoryview(text)[0] == ord("{")


def is_array(text: Raw) -> bool:
    return memoryview(text)[0] == ord("[")


def respelled(text: Raw) -> bytes:
    return joined(_respelled_pieces(text))


def _respelled_pieces(text: Raw) -> Pieces:
    if len(text) > _PIECE_SIZE and is_object(text):
        return object_of({key: _respelled_pieces(value) for key, value in members(text).items()})
    if len(text) > _PIECE_SIZE and is_array(text):
        return array_of(map(_respelled_pieces, items(text)))
    return [encode(_decode_tree(text))]


def object_of(values: Mapping[str, Pieces]) -> Pieces:
    yield b"{"
    for index, key in enumerate(sorted(values)):
        if index:
            yield b","
        yield encode(key) + b":"
        yield from values[key]
    yield b"}"


def array_of(values: Iterable[Pieces]) -> Pieces:
    yield b"["
    for index, value in enumerate(values):
        if index:
            yield b","
        yield from value
    yield b"]"


def joined(pieces: Pieces) -> bytes:
    """Unlike `bytes.join`, this never holds all the pieces at once."""
    written = io.BytesIO()
    written.writelines(pieces)
    return written.getvalue()
