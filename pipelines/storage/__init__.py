"""The only file access: local paths through the standard library, buckets through Beam's clients.

Every failure is an `OSError`. A file appears under its final name whole or not at all.
"""

from __future__ import annotations

import errno
import io
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import IO, Any, TypeVar

from pipelines.storage import paths
from pipelines.storage.local import LocalStore
from pipelines.storage.store import Folder, Store

T = TypeVar("T")

STAGING = ".pirfleet-tmp"
"""The folder, at the top of an output or report, in which files are written before they get their names."""

_CHUNK = 1 << 20
_PAUSES = (0.2, 1.0, 4.0)
_LASTING = frozenset(
    {errno.ENOENT, errno.EACCES, errno.EPERM, errno.EROFS, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.ELOOP}
    | {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENAMETOOLONG, errno.EXDEV, errno.EINVAL}
)


class Storage:
    """`options` are Beam's pipeline options for buckets. They travel with this object, which pickles."""

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        self._options = dict(options or {})
        self._stores: dict[str, Store] = {"": LocalStore()}

    def __reduce__(self) -> tuple[type[Storage], tuple[dict[str, Any]]]:
        return Storage, (self._options,)

    def store(self, path: str) -> Store:
        scheme = paths.scheme(path)
        if scheme not in self._stores:
            from pipelines.storage.buckets import BucketStore  # Imports Beam.

            self._stores[scheme] = BucketStore(scheme, self._options)
        return self._stores[scheme]

    def walk(self, root: str, enter: Callable[[str, str], bool]) -> Iterator[Folder]:
        return self.store(root).walk(root, enter)

    def size(self, path: str) -> int | None:
        return self.store(path).size(path)

    def open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self.store(path).open(path)

    def read(self, path: str, limit: int = -1) -> bytes:
        with self.open(path) as stream:
            return stream.read(limit)

    def remove(self, path: str) -> None:
        self.store(path).remove(path)

    @contextmanager
    def create(self, path: str, root: str) -> Iterator[IO[bytes]]:
        """Write the file `path`, which lies below `root`. It gets its name only if the block ends well."""
        store = self.store(path)
        temporary = paths.join(root, STAGING, paths.unique_name())
        try:
            with store.create(temporary) as stream:
                yield stream
            store.move(temporary, path)
        except BaseException:
            with suppress(OSError):
                store.remove(temporary)
            raise

    def write(self, path: str, root: str, data: bytes) -> None:
        self._put(io.BytesIO(data), path, root)

    def copy(self, source: str, path: str, root: str) -> None:
        """Copy server-side within one kind of bucket; otherwise stream, in constant memory."""
        if paths.scheme(source) != paths.scheme(path) or not self.store(path).copy(source, path):
            with self.open(source) as reader:
                # A script stays executable and private weights stay private, but a copy is its owner's to change.
                is_local = not paths.scheme(source) and not paths.scheme(path)
                self._put(reader, path, root, os.stat(source).st_mode & 0o777 | 0o600 if is_local else None)

    def _put(self, reader: IO[bytes], path: str, root: str, mode: int | None = None) -> None:
        if not (chunk := reader.read(_CHUNK)) and paths.scheme(path):
            self.store(path).create_empty(path)
            return
        with self.create(path, root) as writer:
            if mode is not None:
                with suppress(OSError):  # Not every file system has modes.
                    os.chmod(writer.name, mode)
            while chunk:
                writer.write(chunk)
                chunk = reader.read(_CHUNK)

    def holds(self, path: str, data: bytes) -> bool:
        if self.size(path) != len(data):
            return False
        with self.open(path) as stream:
            return _same_bytes(stream, io.BytesIO(data))

    def is_copy(self, path: str, source: str) -> bool:
        """Judge by content alone: sizes and times can stay the same when a file changes."""
        size = self.size(path)
        if size is None or size != self.size(source):
            return False
        checksum = self.store(path).checksum(path)
        if checksum and paths.scheme(source) == paths.scheme(path) and checksum == self.store(source).checksum(source):
            return True
        with self.open(path) as one, self.open(source) as other:
            return _same_bytes(one, other)

    def clear_staging(self, root: str) -> None:
        """Remove what interrupted writes left. Only for when nothing is writing below `root`."""
        staging = paths.join(root, STAGING)
        for name in self.store(root).files(staging):
            self.remove(paths.join(staging, name))
        self.prune_staging(root)

    def prune_staging(self, root: str) -> None:
        """Remove the staging folder if it is empty, which is safe at any time."""
        self.store(root).prune(paths.join(root, STAGING))


def _same_bytes(one: IO[bytes], other: IO[bytes]) -> bool:
    while chunk := one.read(_CHUNK):
        if chunk != other.read(len(chunk)):
            return False
    return True


def with_retries(attempt: Callable[[], T]) -> T:
    """Repeat work that is safe to repeat while it fails in ways that may pass."""
    for pause in _PAUSES:
        try:
            return attempt()
        except OSError as error:
            if error.errno in _LASTING:
                raise
            time.sleep(pause)
    return attempt()
