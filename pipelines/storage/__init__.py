"""The only file access: local paths through the standard library, buckets through their own clients.

Every failure is an `OSError`. What `put` writes appears under its name whole or not at all.
"""

from __future__ import annotations

import errno
import io
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import IO, Any, TypeVar

from pipelines.storage import paths
from pipelines.storage.local import LocalStore
from pipelines.storage.store import READ_AHEAD, Entry, File, Joined, Kind, Store
from pirlib import ConfigError

T = TypeVar("T")
Source = bytes | File | Joined
Content = Source | IO[bytes]

STAGING = ".pirfleet-tmp"
"""The folder, at the top of an output or report, in which files wait for their names."""

_CHUNK = 8 << 20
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
            self._stores.setdefault(scheme, _connect(scheme, self._options))  # Another thread may have been faster.
        return self._stores[scheme]

    def entries(self, folder: str) -> list[Entry]:
        return self.store(folder).entries(folder)

    def entries_if_any(self, folder: str) -> list[Entry]:
        """List a folder that need not exist."""
        try:
            return self.entries(folder)
        except (FileNotFoundError, NotADirectoryError):
            if paths.scheme(folder):  # The bucket itself is missing.
                raise
            return []

    def look_up(self, folder: str, names: Collection[str]) -> dict[str, Entry]:
        return self.store(folder).look_up(folder, names)

    def is_file(self, path: str) -> bool:
        """Tell a file from a folder. In a bucket one name can be both, and is then taken for the folder."""
        folder, name = paths.split(path)
        if not paths.scheme(path):
            return name in self.look_up(folder, [name])
        if not paths.scheme(folder) or self.entries(path):
            return False
        try:
            return name in self.look_up(folder, [name])
        except PermissionError:  # A role for `models/*` may not ask about `models`.
            return False

    def open(self, path: str, size: int | None = None, ahead: int = READ_AHEAD) -> IO[bytes]:
        return self.store(path).open(path, size, ahead)

    def read(self, path: str) -> bytes:
        with self.open(path) as stream:
            return stream.read()

    def head(self, file: File, size: int) -> bytes:
        with self.open(file.path, file.entry.size, size) as stream:
            return stream.read(size)

    def put(self, content: Content, path: str, root: str, mode: int | None = None) -> None:
        """Make or replace the file `path`, which lies below `root`, in one step."""
        if paths.scheme(path):
            self._write(content, path, mode)
            return
        staged = self.stage(content, path, root, mode)
        try:
            self.move(staged, path)
        except BaseException:
            self.discard(staged)
            raise

    def stage(self, content: Content, path: str, root: str, mode: int | None = None) -> str:
        """Write what is to become `path` into the staging folder of `root`, and return where it is."""
        # A bucket takes the content type from the suffix.
        suffix = "." + path.rpartition(".")[2] if paths.scheme(path) and "." in paths.name_of(path) else ""
        staged = paths.join(root, STAGING, paths.unique_name() + suffix)
        try:
            self._write(content, staged, mode)
        except BaseException as error:
            self.discard(staged)
            if isinstance(error, OSError) and error.filename in (None, staged):
                error.filename = path
            raise
        return staged

    def move(self, source: str, path: str) -> None:
        self.store(path).move(source, path)

    def remove(self, path: str) -> None:
        self.store(path).remove(path)

    def discard(self, path: str) -> None:
        """Remove a file that does no harm if it stays."""
        with suppress(OSError):
            self.remove(path)

    def holds(self, file: File, content: Source) -> bool:
        """Judge by content alone: sizes and times can stay the same when a file changes."""
        if file.entry.size != _size_of(content):
            return False
        store = self.store(file.path)
        if isinstance(content, File) and self.store(content.path) is store and store.vouches_for(file, content):
            return True
        with self._stream(file) as one, self._stream(content) as other:
            while (chunk := one.read(min(file.entry.size + 1, _CHUNK))) == other.read(len(chunk) or 1):
                if not chunk:
                    return True
        return False

    def _write(self, content: Content, path: str, mode: int | None) -> None:
        """Copy server-side within one kind of bucket; otherwise stream, in constant memory."""
        store = self.store(path)
        if isinstance(content, File) and self.store(content.path) is store:
            store.copy(content, path, mode)
        elif isinstance(content, Source):
            with self._stream(content) as stream:
                store.write(path, stream, mode)
        else:
            content.seek(0)
            store.write(path, content, mode)

    def _stream(self, content: Source) -> IO[bytes]:
        if isinstance(content, bytes):
            return io.BytesIO(content)
        if isinstance(content, File):
            return self.open(content.path, content.entry.size, _CHUNK)
        joined = tempfile.TemporaryFile()  # noqa: SIM115 - The caller closes it. An upload needs to seek.
        for part in content.parts:
            with self._stream(part) as stream:
                shutil.copyfileobj(stream, joined, _CHUNK)
        joined.seek(0)
        return joined


def _size_of(content: Source) -> int:
    if isinstance(content, Joined):
        return sum(map(_size_of, content.parts))
    return content.entry.size if isinstance(content, File) else len(content)


def _connect(scheme: str, options: Mapping[str, Any]) -> Store:
    try:
        if scheme == "s3":
            from pipelines.storage.s3 import S3Store

            return S3Store(options)
        from pipelines.storage.gcs import GcsStore

        return GcsStore(options)
    except ImportError as error:
        extra = "aws" if scheme == "s3" else "gcp"
        raise ConfigError(f"{scheme}:// paths need an extra: pip install '.[{extra}]' in a clone") from error


def files_among(entries: list[Entry]) -> dict[str, Entry]:
    return {entry.name: entry for entry in entries if entry.kind is Kind.FILE}


def with_retries(attempt: Callable[[], T]) -> T:
    """Repeat work that is safe to repeat while it fails in ways that may pass."""
    for pause in _PAUSES:
        try:
            return attempt()
        except OSError as error:
            if error.errno in _LASTING:
                raise
            time.sleep(pause * random.uniform(0.75, 1.25))  # Workers that failed together should not return together.
    return attempt()


def describe(error: OSError) -> str:
    path = error.filename2 or error.filename
    return f"{path}: {error.strerror}" if path and error.strerror else str(error)
