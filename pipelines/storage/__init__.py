"""The only file access: local paths through the standard library, buckets through their own clients.

Every failure is an `OSError`. What `put` writes appears under its name whole or not at all.
"""

from __future__ import annotations

import errno
import hashlib
import io
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from pipelines.storage import paths
from pipelines.storage.local import LocalStore, make_link
from pipelines.storage.paths import STAGING as STAGING
from pipelines.storage.store import READ_AHEAD, Access, Entry, File, Joined, Kind, Link, Store
from pirlib import ConfigError

T = TypeVar("T")
Source = bytes | File | Joined
Content = Source | Link | IO[bytes]

_DEFAULT = Access()
_CHUNK = 8 << 20
_PAUSES = (0.2, 1.0, 4.0)
_PAUSES_WHEN_THROTTLED = (*_PAUSES, 8, 16, 32, 60, 60)
_LASTING = frozenset(
    {errno.ENOENT, errno.EACCES, errno.EPERM, errno.EROFS, errno.EISDIR, errno.ENOTDIR, errno.EEXIST, errno.ELOOP}
    | {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENAMETOOLONG, errno.EXDEV, errno.EINVAL, errno.ENOSYS}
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

    def is_local(self, path: str) -> bool:
        """Say whether another program could open the file by this path."""
        return not paths.scheme(path)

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

    def file(self, path: str) -> File | None:
        folder, name = paths.split(path)
        entry = self.look_up(folder, [name]).get(name)
        return File(path, entry) if entry else None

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

    def put(self, content: Content, path: str, root: str, access: Access = _DEFAULT) -> None:
        """Make or replace the file `path`, which lies below `root`, in one step."""
        if paths.scheme(path):
            self._write(content, path, access)
            return
        staged = self.stage(content, path, root, access)
        try:
            self.move(staged, path)
        except BaseException:
            self.discard(staged)
            raise

    def stage(self, content: Content, path: str, root: str, access: Access = _DEFAULT) -> str:
        """Write what is to become `path` into the staging folder of `root`, and return where it is."""
        # A bucket takes the content type from the suffix.
        suffix = "." + path.rpartition(".")[2] if paths.scheme(path) and "." in paths.name_of(path) else ""
        staged = paths.join(root, STAGING, paths.unique_name() + suffix)
        try:
            self._write(content, staged, access)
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
        if file.entry.size != size_of(content):
            return False
        store = self.store(file.path)
        if isinstance(content, File) and self.store(content.path) is store and store.vouches_for(file, content):
            return True
        with self.stream(file) as one, self.stream(content) as other:
            while (chunk := one.read(min(file.entry.size + 1, _CHUNK))) == other.read(len(chunk) or 1):
                if not chunk:
                    return True
        return False

    def sha256(self, content: Source) -> str:
        with self.stream(content) as stream:
            return hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()

    def _write(self, content: Content, path: str, access: Access) -> None:
        """Copy server-side within one kind of bucket; otherwise stream, in constant memory."""
        store = self.store(path)
        if isinstance(content, Link):
            make_link(content, path)
        elif isinstance(content, File) and self.store(content.path) is store:
            store.copy(content, path, access)
        elif isinstance(content, Source):
            with self.stream(content) as stream:
                store.write(path, stream, access)
        else:
            content.seek(0)
            store.write(path, content, access)

    def stream(self, content: Source) -> IO[bytes]:
        if isinstance(content, bytes):
            return io.BytesIO(content)
        if isinstance(content, File):
            return self.open(content.path, content.entry.size, _CHUNK)
        joined = tempfile.TemporaryFile()  # noqa: SIM115 - The caller closes it. An upload needs to seek.
        for part in content.parts:
            with self.stream(part) as stream:
                shutil.copyfileobj(stream, joined, _CHUNK)
        joined.seek(0)
        return joined


def size_of(content: Source) -> int:
    if isinstance(content, Joined):
        return sum(map(size_of, content.parts))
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
    failures = 0
    while True:
        try:
            return attempt()
        except OSError as error:
            pauses = _PAUSES_WHEN_THROTTLED if error.errno == errno.EAGAIN else _PAUSES
            if error.errno in _LASTING or failures >= len(pauses):
                raise
        time.sleep(pauses[failures] * random.uniform(0.75, 1.25))  # Those that failed together return apart.
        failures += 1


def describe(error: OSError) -> str:
    path = error.filename2 or error.filename
    return f"{path}: {error.strerror}" if path and error.strerror else str(error)
