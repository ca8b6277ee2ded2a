"""Spell any JSON as Paddle does: UTF-8, sorted keys, no spaces, and numbers as they were.

A decoded tree takes over ten times the memory of its text, so long texts are split and decoded piece by piece.
"""

from __future__ import annotations

import codecs
import io
import json
from collections.abc import Iterator

import msgspec
from msgspec import Raw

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
    written = io.BytesIO()
    written.writelines(_pieces(text))
    return written.getvalue()


def _pieces(text: Raw) -> Iterator[bytes]:
    if len(text) > _PIECE_SIZE and is_object(text):
        yield b"{"
        for index, (key, value) in enumerate(sorted(members(text).items())):
            yield b"%b%b:" % (b"," if index else b"", encode(key))
            yield from _pieces(value)
        yield b"}"
    elif len(text) > _PIECE_SIZE and is_array(text):
        yield b"["
        for index, item in enumerate(items(text)):
            if index:
                yield b","
            yield from _pieces(item)
        yield b"]"
    else:
        yield encode(_decode_tree(text))
