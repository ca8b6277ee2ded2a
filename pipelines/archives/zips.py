"""Zip files. Each member is compressed again, in the way that it was."""

from __future__ import annotations

import shutil
import stat
import struct
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO

from pipelines.archives.members import ArchiveError, Member, Part, Rationed
from pipelines.storage.store import Kind

_CHUNK = 1 << 20
_MAX_LINK = 4096
_ENCRYPTED = 0x1
_UTF8 = 0x800
_KEPT = ("compress_type", "comment", "create_system", "internal_attr", "external_attr")
_FIELD = struct.Struct("<HH")
_LARGE_SIZES = 0x0001
_UNICODE_NAME = 0x7075


class Zip:
    def __init__(self, stream: IO[bytes], size: int, stack: ExitStack) -> None:
        self._zip = stack.enter_context(zipfile.ZipFile(Rationed(stream)))

    def members(self) -> Iterator[Member]:
        for header in self._zip.infolist():
            # Some Windows tools write backslashes.
            kind = Kind.FOLDER if header.filename.endswith(("/", "\\")) else Kind.FILE
            member = Member(_name_of(header), kind, header.file_size, header)
            if stat.S_ISLNK(header.external_attr >> 16):
                with self.open(member) as stream:
                    member = member._replace(link=stream.read(_MAX_LINK).decode(errors="surrogateescape"))
            yield member

    def check(self) -> None:
        if any(header.flag_bits & _ENCRYPTED for header in self._zip.infolist()):
            raise ArchiveError("is encrypted")
        if name := self._zip.testzip():
            raise zipfile.BadZipFile(f"{name} does not match its checksum")

    def open(self, member: Member) -> IO[bytes]:
        if member.header.flag_bits & _ENCRYPTED:
            raise ArchiveError("is encrypted")
        return self._zip.open(member.header)

    def write(self, parts: Iterable[Part], output: IO[bytes]) -> None:
        with zipfile.ZipFile(output, "w") as written:
            written.comment = self._zip.comment
            for member, data, name in parts:
                header = _Header(member.header, name)
                header.file_size = data.size if data else member.size
                with data.stream if data else self.open(member) as source, written.open(header, "w") as file:
                    shutil.copyfileobj(source, file, _CHUNK)
                is_no_link_now = data and member.link is not None
                header.external_attr = (stat.S_IFREG | 0o644) << 16 if is_no_link_now else member.header.external_attr


def _name_of(header: zipfile.ZipInfo) -> str:
    """Without the flag, a name is in the encoding of whoever packed it: most often UTF-8 all the same."""
    if header.flag_bits & _UTF8:
        return header.orig_filename
    return header.orig_filename.encode("cp437").decode(errors="surrogateescape")


class _Header(zipfile.ZipInfo):
    """It keeps the bytes of its name. The library would recode one in GBK, and garble it."""

    def __init__(self, old: zipfile.ZipInfo, new_name: str | None) -> None:
        super().__init__(old.filename, old.date_time)
        for field in _KEPT:
            setattr(self, field, getattr(old, field))
        self.extra = _without(old.extra, (_LARGE_SIZES, _UNICODE_NAME) if new_name else (_LARGE_SIZES,))
        self.filename = new_name or _name_of(old)
        self._flag = old.flag_bits & _UTF8

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:  # noqa: N802 - The library's name.
        return self.filename.encode(errors="surrogateescape"), self.flag_bits | self._flag


def _without(extra: bytes, unwanted: tuple[int, ...]) -> bytes:
    kept = b""
    while len(extra) >= _FIELD.size:
        kind, length = _FIELD.unpack_from(extra)
        field, extra = extra[: _FIELD.size + length], extra[_FIELD.size + length :]
        kept += b"" if kind in unwanted else field
    return kept
