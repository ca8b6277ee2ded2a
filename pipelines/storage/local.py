"""Local files. Beam's file layer treats names as patterns and skips linked folders, so this does without it."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Collection
from contextlib import suppress
from typing import IO

from pipelines.storage import paths
from pipelines.storage.store import READ_AHEAD, Entry, File, Kind

_CHUNK = 8 << 20
"""Large, because from a bucket each read is a request."""


class LocalStore:
    def entries(self, folder: str) -> list[Entry]:
        with os.scandir(folder) as listing:
            found = sorted(listing, key=lambda entry: entry.name)
        return [_entry(e.name, e.path, paths.resolved(e.path) if e.is_symlink() else "") for e in found]

    def look_up(self, folder: str, names: Collection[str]) -> dict[str, Entry]:
        entries = (_entry(name, paths.join(folder, name)) for name in names)
        return {entry.name: entry for entry in entries if entry.kind is Kind.FILE}

    def open(self, path: str, size: int | None = None, ahead: int = READ_AHEAD) -> IO[bytes]:
        return open(path, "rb")

    def write(self, path: str, stream: IO[bytes], mode: int | None = None) -> None:
        with _created(path) as file:
            if mode is not None:
                set_mode(path, mode)
            shutil.copyfileobj(stream, file, _CHUNK)

    def copy(self, source: File, path: str, mode: int | None = None) -> None:
        with self.open(source.path) as stream:
            self.write(path, stream, mode)

    def vouches_for(self, copy: File, source: File) -> bool:
        return False

    def move(self, source: str, path: str) -> None:
        try:
            os.replace(source, path)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.replace(source, path)

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.remove(path)


def set_mode(path: str, mode: int) -> None:
    with suppress(OSError):  # Not every file system has modes.
        os.chmod(path, mode)


def prune(folder: str) -> None:
    """Remove a local folder if it is empty, which is safe at any time."""
    if not paths.scheme(folder):
        with suppress(OSError):
            os.rmdir(folder)


def _created(path: str) -> IO[bytes]:
    """Another worker may prune the folder at any moment, even while `makedirs` looks at it."""
    folder = os.path.dirname(path)
    while True:
        try:
            return open(path, "wb")
        except FileNotFoundError:
            if os.path.islink(folder):
                raise
            with suppress(FileExistsError):
                os.makedirs(folder)


def _entry(name: str, path: str, real_path: str = "") -> Entry:
    try:
        status = os.stat(path)
    except OSError as error:
        if isinstance(error, (FileNotFoundError, NotADirectoryError)) or os.path.islink(path):
            return Entry(name, Kind.STRAY)
        raise
    mode = status.st_mode & 0o777
    if stat.S_ISREG(status.st_mode):
        return Entry(name, Kind.FILE, status.st_size, status.st_mtime, status.st_ctime_ns, "", mode, real_path)
    return Entry(name, Kind.FOLDER if stat.S_ISDIR(status.st_mode) else Kind.SPECIAL, mode=mode, real_path=real_path)
