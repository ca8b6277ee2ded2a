"""What Cloud Storage and S3 have in common: keys that stand for folders and files, read by ranges."""

from __future__ import annotations

import errno
import gzip
import io
import mimetypes
import os
import shutil
import tempfile
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from msgspec import structs

from pipelines.storage import paths
from pipelines.storage.store import READ_AHEAD, Entry, Kind

LASTING_STATUSES = {400: errno.EINVAL, 401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT}
ERRNO_BY_STATUS = LASTING_STATUSES | {429: errno.EAGAIN, 503: errno.EAGAIN}
REQUESTER_PAYS = "requester_pays"


class Range(NamedTuple):
    data: bytes
    encoding: str | None
    """The object's `Content-Encoding`."""


class BucketStore(ABC):
    _lists_any_prefix = True
    """S3's directory buckets list only whole folders."""

    @abstractmethod
    def _list(self, prefix: str, *, recursive: bool) -> Iterator[Entry]:
        """Yield the objects and folders whose paths begin with `prefix`, named by their whole keys."""

    @abstractmethod
    def _fetch(self, path: str, start: int, end: int) -> Range:
        """Return the stored bytes from `start` up to `end`."""

    def entries(self, folder: str) -> list[Entry]:
        found = list(self._below(folder))
        folders = {entry.name for entry in found if entry.kind is Kind.FOLDER}
        # Consoles and Hadoop make empty objects to stand for folders.
        found = [e for e in found if e.kind is Kind.FOLDER or e.size or (e.name and e.name not in folders)]
        return sorted((usable for e in found for usable in self._usable(folder, e)), key=lambda entry: entry.name)

    def look_up(self, folder: str, names: Collection[str]) -> dict[str, Entry]:
        """One listing answers for a whole folder, and unlike HEAD it tells a missing key from a denied one."""
        wanted = defaultdict(set)
        for name in names:
            wanted[paths.folder_of(name)].add(paths.name_of(name))
        found = {}
        for subfolder, leaves in wanted.items():
            prefix = os.path.commonprefix(list(leaves))  # noqa: RUF071 - Keys are matched by character.
            for entry in self._beginning_with(prefix, paths.join(folder, subfolder)):
                if entry.kind is Kind.FILE and entry.name in leaves:
                    name = paths.join(subfolder, entry.name)
                    found[name] = structs.replace(entry, name=name)
        return found

    def open(self, path: str, size: int | None = None, ahead: int = READ_AHEAD) -> IO[bytes]:
        if size is None:
            size = self._stat(path).size
        if not size:
            return io.BytesIO()
        first = self._fetch(path, 0, min(size, ahead))
        stream = io.BufferedReader(_Download(partial(self._fetch, path), size, first.data), READ_AHEAD)
        # Uploaders also label files that are meant to stay compressed.
        if first.encoding == "gzip" and not path.endswith((".gz", ".tgz")):
            return _inflated(stream, path)
        return stream

    def _beginning_with(self, prefix: str, folder: str) -> list[Entry]:
        """It may give more."""
        if prefix and self._lists_any_prefix:
            try:
                return list(self._below(folder, prefix))
            except OSError as error:
                if error.errno != errno.EINVAL:
                    raise
        entries = list(self._below(folder))
        self._lists_any_prefix &= not prefix
        return entries

    def _stat(self, path: str) -> Entry:
        folder, name = paths.split(path)
        if entry := self.look_up(folder, [name]).get(name):
            return entry
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)

    def _below(self, folder: str, prefix: str = "", *, recursive: bool = False) -> Iterator[Entry]:
        start = len(bucket_and_key(folder + "/")[1])
        for entry in self._list(f"{folder}/{prefix}", recursive=recursive):
            yield structs.replace(entry, name=entry.name[start:])

    def _usable(self, folder: str, entry: Entry) -> list[Entry]:
        """Keys such as `a//b` and `a/../b` are valid, but would collide or escape as files: they are strays."""
        if entry.name not in ("", ".", "..") and os.path.sep not in entry.name:
            return [entry]
        inside = self._below(folder, entry.name + "/", recursive=True) if entry.kind is Kind.FOLDER else [entry]
        return [Entry(stray.name, Kind.STRAY) for stray in inside if stray.name and not stray.name.endswith("/")]


def bucket_and_key(path: str) -> tuple[str, str]:
    bucket, _, key = path.partition("://")[2].partition("/")
    return bucket, key


def content_type(path: str) -> str:
    """A browser shows `index.html` only if the object says what it is."""
    guess, compression = mimetypes.guess_type(paths.name_of(path))
    return guess if guess and not compression else "application/octet-stream"


class _Download(io.RawIOBase):
    """An object as a seekable stream. Each read is one request for just that range."""

    def __init__(self, fetch: Callable[[int, int], Range], size: int, head: bytes) -> None:
        self._fetch = fetch
        self._size = size
        self._head = head
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        start = self._position
        end = min(start + len(buffer), self._size)
        if start >= end:
            return 0
        data = self._head[start:end] or self._fetch(start, end).data
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(max(self._size - self._position, 0)) or b"", b""))


def _inflated(stream: IO[bytes], path: str) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - The caller closes it.
    try:
        shutil.copyfileobj(gzip.GzipFile(fileobj=stream), file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        file.close()
        raise OSError(errno.EINVAL, f"its Content-Encoding is gzip, but it does not inflate ({error})", path) from error
    file.seek(0)
    return file
