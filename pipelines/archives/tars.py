"""Tar files, plain or compressed. A member that does not change keeps its bytes, header and all."""

from __future__ import annotations

import bz2
import copy
import gzip
import lzma
import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, nullcontext
from typing import IO, Any, cast

from pipelines.archives.members import ArchiveError, Data, Member, Part, Rationed, check_size
from pipelines.storage.store import Kind

_CHUNK = 1 << 20
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes], Any], Any]] = {
    # Weights hardly compress, so a higher level would only cost time. No name and no time: equal runs, equal bytes.
    b"\x1f\x8b": lambda stream, mode: gzip.GzipFile("", mode, 1, stream, mtime=0),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}


class Tar:
    def __init__(self, stream: IO[bytes], size: int, stack: ExitStack) -> None:
        head = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        self._size = size
        self._stack = stack
        self._compression = next((kind for magic, kind in _COMPRESSIONS.items() if head.startswith(magic)), None)
        self._plain: IO[bytes] = self._compression(stream, "rb") if self._compression else stream
        self._tar = tarfile.TarFile(fileobj=Rationed(self._plain), encoding="utf-8")

    def members(self) -> Iterator[Member]:
        while header := self._tar.next():
            self._tar.members.clear()  # type: ignore[attr-defined]  # A data set may have millions.
            is_link = header.issym() or header.islnk()
            kind = Kind.FOLDER if header.isdir() else Kind.FILE if header.isfile() or is_link else Kind.SPECIAL
            if header.size < 0:
                raise tarfile.ReadError(f"{header.name} has a negative size")
            check_size(self._tar.offset, self._size)
            link = header.linkname if is_link else None
            yield Member(header.name, kind, header.size, (header, self._tar.offset), link, header.islnk())
        # The library takes a header that it cannot read for the end.
        self._plain.seek(self._tar.offset)
        while rest := self._plain.read(_CHUNK):
            check_size(self._plain.tell(), self._size)
            if rest.strip(b"\0"):
                raise tarfile.ReadError(f"no member begins at byte {self._tar.offset:,}")
        if self._plain.tell() == self._tar.offset:
            raise ArchiveError("is cut short")

    def check(self) -> None:
        """The members were read to the end. To go back in a compressed stream is to begin anew, so inflate it once."""
        if self._compression:
            inflated = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - The stack closes it.
            self._plain.seek(0)
            shutil.copyfileobj(self._plain, inflated, _CHUNK)
            self._plain = inflated
        self._tar.fileobj = self._plain

    def open(self, member: Member) -> IO[bytes]:
        return cast(IO[bytes], self._tar.extractfile(member.header[0]))

    def write(self, parts: Iterable[Part], output: IO[bytes]) -> None:
        with self._compression(output, "wb") if self._compression else nullcontext(output) as plain:
            if self._tar.pax_headers:
                plain.write(tarfile.TarInfo.create_pax_global_header(self._tar.pax_headers))
            for member, data, name in parts:
                header, end = member.header
                if data is None:
                    self._plain.seek(header.offset)
                    _copy(Data(self._plain, end - header.offset), plain)
                else:
                    plain.write(_header_like(header, name or header.name, data.size))
                    _copy(data, plain)
                    plain.write(bytes(-data.size % tarfile.BLOCKSIZE))
            plain.write(bytes(2 * tarfile.BLOCKSIZE))
            plain.write(bytes(-plain.tell() % tarfile.RECORDSIZE))


def _header_like(old: tarfile.TarInfo, name: str, size: int) -> bytes:
    header = copy.copy(old)
    header.name, header.size, header.type, header.linkname = name, size, tarfile.REGTYPE, ""
    replaced = ("path", "size", "linkpath", "GNU.sparse")
    header.pax_headers = {key: value for key, value in old.pax_headers.items() if not key.startswith(replaced)}
    return header.tobuf(tarfile.PAX_FORMAT if header.pax_headers else tarfile.GNU_FORMAT, "utf-8")


def _copy(data: Data, output: IO[bytes]) -> None:
    for start in range(0, data.size, _CHUNK):
        output.write(data.stream.read(min(_CHUNK, data.size - start)))
