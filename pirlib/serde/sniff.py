"""Tell from its first bytes what kind of file this is."""

from __future__ import annotations

import json
import re
from enum import Enum, auto

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem

HEAD_SIZE = 4096
"""How many bytes `sniff` needs."""
LFS_PREFIX = b"version https://git-lfs"

_PROGRAM_START = '{"base_code"'
_PROGRAM = re.compile(r'"base_code"\s*:|"program"\s*:\s*\{\s*"regions"')
_VERSION = re.compile(r'"base_code"\s*:\s*\{[^{}]*"version"\s*:\s*(-?\d{1,9})\b')
# A ProgramDesc opens with its first block: index 0, parent -1.
_LEGACY = re.compile(rb"\x0a[\x80-\xff]{0,4}[\x00-\x7f]\x08\x00\x10\xff{9}\x01")
_ARCHIVE = re.compile(rb"PK\x03\x04|\x1f\x8b|BZh[1-9]|\xfd7zXZ|.{257}ustar", re.DOTALL)


class FileKind(Enum):
    PROGRAM = auto()
    OTHER_JSON = auto()
    EMPTY = auto()
    LFS_POINTER = auto()
    WEB_PAGE = auto()
    LEGACY = auto()
    ARCHIVE = auto()
    UNKNOWN = auto()

    @property
    def problem(self) -> Problem:
        """Why a file of this kind is no usable program."""
        return _PROBLEMS[self]


_PROBLEMS = {
    FileKind.OTHER_JSON: Problem(Code.NOT_A_PROGRAM, 'the file is JSON, but not a PIR program: it lacks "base_code"'),
    FileKind.EMPTY: Problem(Code.EMPTY_FILE, "the file is empty"),
    FileKind.LFS_POINTER: Problem(Code.LFS_POINTER, "the file is a Git LFS pointer, not the program"),
    FileKind.WEB_PAGE: Problem(Code.WEB_PAGE, "the file is a saved web page (HTML), not a program"),
    FileKind.LEGACY: Problem(Code.LEGACY_MODEL, "the file is a legacy protobuf model (.pdmodel), not a PIR program"),
    FileKind.ARCHIVE: Problem(
        Code.ARCHIVED_MODEL, "the file is an archive, in the place of a program or in another archive"
    ),
    FileKind.UNKNOWN: Problem(Code.NOT_A_PROGRAM, "the file is not a PIR program: it is not JSON"),
}


def sniff(head: bytes) -> FileKind:
    if _LEGACY.match(head):
        return FileKind.LEGACY
    text = text_of_head(head)
    if text.startswith("{") and (_PROGRAM.search(text) or _PROGRAM_START.startswith(text)):
        return FileKind.PROGRAM
    if _ARCHIVE.match(head):
        return FileKind.ARCHIVE
    if not text:
        return FileKind.EMPTY
    if text.startswith(LFS_PREFIX.decode()):
        return FileKind.LFS_POINTER
    if text.startswith("<"):
        return FileKind.WEB_PAGE
    return FileKind.OTHER_JSON if text.startswith(("{", "[", '"')) else FileKind.UNKNOWN


def stamped_version(head: bytes) -> int | None:
    """Read the file version without parsing the program; None if the header is not in `head`."""
    match = _VERSION.search(text_of_head(head))
    return int(match[1]) if match else None


def text_of_head(head: bytes) -> str:
    return head[:HEAD_SIZE].decode(json.detect_encoding(head), "replace").strip()
