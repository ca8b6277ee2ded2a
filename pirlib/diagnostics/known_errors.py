"""The errors that Paddle and its consumers print, with their causes. `patches/errors.yaml` explains the fields."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

import patches

ERRORS_FILE = Path(patches.__file__).with_name("errors.yaml")


class Cause(Struct, frozen=True, forbid_unknown_fields=True):
    code: str


class KnownError(Struct, frozen=True, forbid_unknown_fields=True):
    causes: tuple[Cause, ...]
    texts: tuple[str, ...] = ()


@cache
def known_errors() -> list[KnownError]:
    return msgspec.yaml.decode(ERRORS_FILE.read_bytes(), type=list[KnownError])
