"""What a program says of how pirfleet came to write it, where Paddle and the consumers do not look.

A PIR program has the key `pirfleet_origin` in its header. A legacy one ends in a field that its schema does not have.
"""

from __future__ import annotations

import hashlib
import re
import zlib
from typing import NamedTuple

from pirlib.ir.nodes import Program
from pirlib.serde.sniff import text_of_head

_IN_A_HEADER = re.compile(r'"pirfleet_origin"\s*:\s*"([0-9a-f]{64})"')
_FIELD = b"\xc2\x3e"
"""Number 1000, as bytes with a length."""
_LONGEST = 127
_AT_THE_END = re.compile(re.escape(_FIELD) + rb".pirfleet ([0-9a-f]{8}) ([0-9a-f]{64}|-) ([!-~]*)\Z", re.DOTALL)


class Mark(NamedTuple):
    origin: str | None = None
    """The checksum of the program in the other format from which it was translated."""
    target: str | None = None
    """What a legacy program was written for, unless it has been changed since."""


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def mark_of(data: bytes) -> Mark:
    if field := _AT_THE_END.search(data, max(len(data) - _LONGEST - len(_FIELD) - 1, 0)):
        crc, origin, target = (group.decode() for group in field.groups())
        is_intact = int(crc, 16) == zlib.crc32(data[: field.start()])
        return Mark(None if origin == "-" else origin, target if is_intact else None)
    header = _IN_A_HEADER.search(text_of_head(data))
    return Mark(header[1] if header else None)


def mark_translation(program: Program, original: bytes) -> None:
    program.raw_header.pirfleet_origin = checksum(original)


def marked_protobuf(data: bytes, mark: Mark) -> bytes:
    """A name too long for the field is cut, and then names no target."""
    text = f"pirfleet {zlib.crc32(data):08x} {mark.origin or '-'} {mark.target}".encode()[:_LONGEST]
    return data + _FIELD + bytes([len(text)]) + text
