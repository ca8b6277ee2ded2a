"""What types and attributes share in a file: a tag under "#" and a payload under "D"."""

from __future__ import annotations

from typing import Annotated, Any

import msgspec

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import FormatError

MAX_DEPTH = 64
"""How deeply regions, types or attributes may nest."""

# JSON holds any integer; Paddle's reader wraps one that is too large for its field, without a word.
Int32 = Annotated[int, msgspec.Meta(ge=-(2**31), le=2**31 - 1)]
Int64 = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


def decode(raw: bytes, what: str) -> Any:
    try:
        return msgspec.json.decode(raw)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise FormatError(f"unreadable {what}: {error}") from error
    except RecursionError as error:
        raise too_deep(what + "s") from error


def too_deep(what: str) -> FormatError:
    return FormatError(f"{what} are nested more than {MAX_DEPTH} deep", Code.TOO_DEEP)


def tag_of(tree: Any, what: str, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise too_deep(what + "s")
    if not isinstance(tree, dict) or not isinstance(tag := tree.get("#"), str):
        raise FormatError(f"{excerpt(tree)} is no {what}: it lacks a tag")
    return tag


def convert(payload: Any, shape: Any, tag: str) -> Any:
    """Return the payload as the Python type `shape`, or say what is wrong with it."""
    try:
        return msgspec.convert(payload, shape)
    except (msgspec.ValidationError, OverflowError) as error:
        raise FormatError(f"{tag} holds {excerpt(payload)}: {error}") from error


def excerpt(tree: Any) -> str:
    text = msgspec.json.encode(tree).decode()
    return text if len(text) <= 60 else text[:57] + "..."
