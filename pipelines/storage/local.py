"""Local files. Beam's file layer treats names as patterns and skips linked folders, so this does without it."""

from __future__ import annotations

import errno
import os
import shutil
import stat
import sys
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import IO, TypeVar

from pipelines.storage import paths
from pipelines.storage.store import READ_AHEAD, Access, Entry, File, Kind, Link

T = TypeVar("T")

_CHUNK = 8 << 20
"""Large, because from a bucket each read is a request."""
_MAX_RANGE = 1 << 30
_COARSE_NANOSECONDS = 10_000_000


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

    def write(self, path: str, stream: IO[bytes], access: Access) -> None:
        with _created(path, access) as file:
            shutil.copyfileobj(stream, file, _CHUNK)

    def copy(self, source: File, path: str, access: Access) -> None:
        """A file system that can clone does so in `copy_file_range`. What that leaves undone is streamed."""
        with self.open(source.path) as stream, _created(path, access) as file:
            with suppress(AttributeError, OSError):
                while os.copy_file_range(stream.fileno(), file.fileno(), _MAX_RANGE):
                    pass
            shutil.copyfileobj(stream, file, _CHUNK)

    def vouches_for(self, copy: File, source: File) -> bool:
        return 0 != copy.entry.inode == source.entry.inode and os.path.samefile(copy.path, source.path)

    def move(self, source: str, path: str) -> None:
        try:
            _in_its_folder(path, lambda: os.replace(source, path), needs=source)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            _move_to_another_mount(source, path)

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


def make_link(link: Link, path: str) -> None:
    make = os.link if link.is_hard else os.symlink
    try:
        _in_its_folder(path, lambda: make(link.target, path), needs=link.target if link.is_hard else None)
    except OSError as error:
        if not link.is_hard or error.errno not in (errno.EXDEV, errno.EPERM, errno.EMLINK, errno.EOPNOTSUPP):
            raise
        cause = f"no hard link to it can be made here ({error.strerror}), so leave out --link"
        raise OSError(errno.EPERM, cause, link.target) from error


def link_target(path: str) -> str | None:
    return os.readlink(path) if not paths.scheme(path) and os.path.islink(path) else None


def take_over(path: str, original: str) -> None:
    """Give a local file the owner, the mode and the access lists of the one that it replaces, as far as we may."""
    if not paths.scheme(path):
        status = os.stat(original)
        with suppress(AttributeError, OSError):
            os.chown(path, status.st_uid, status.st_gid)
        with suppress(OSError):
            shutil.copystat(original, path)
            os.utime(path)


def start_to_sync(path: str) -> None:
    """Have the disk begin on a local file, so that `sync` waits less. On Linux, this advice does that."""
    if not paths.scheme(path):
        with suppress(AttributeError, OSError), open(path, "rb", buffering=0) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def sync(path: str) -> None:
    """Make a local file's content, or a folder's names, outlast a power cut. Windows cannot do so for a folder."""
    is_windows = sys.platform == "win32"
    if not paths.scheme(path) and not (is_windows and os.path.isdir(path)):
        descriptor = os.open(path, os.O_RDWR if is_windows else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _move_to_another_mount(source: str, path: str) -> None:
    """The name on the way is the same each time, so a run that is killed here leaves it to the next."""
    folder, name = paths.split(path)
    beside = paths.join(folder, f"{paths.STAGING}-{zlib.crc32(os.fsencode(name)):08x}")
    try:
        LocalStore().remove(beside)
        shutil.copy2(source, beside, follow_symlinks=False)
        if not os.path.islink(beside):
            sync(beside)
        os.replace(beside, path)
    finally:
        LocalStore().remove(beside)
    os.remove(source)


def _created(path: str, access: Access) -> IO[bytes]:
    file = _in_its_folder(path, lambda: open(path, "wb"))  # noqa: SIM115 - The caller closes it.
    if access.mode is not None:
        set_mode(path, access.mode)
    return file


def _in_its_folder(path: str, make: Callable[[], T], needs: str | None = None) -> T:
    """Another worker may prune the folder at any moment, even while `makedirs` looks at it."""
    folder = os.path.dirname(path)
    while True:
        try:
            return make()
        except FileNotFoundError:
            if os.path.islink(folder) or (needs and not os.path.lexists(needs)):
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
        return Entry(
            name, Kind.FILE, status.st_size, status.st_mtime, _revision(status), "", mode, real_path, status.st_ino
        )
    return Entry(name, Kind.FOLDER if stat.S_ISDIR(status.st_mode) else Kind.SPECIAL, mode=mode, real_path=real_path)


def _revision(status: os.stat_result) -> int:
    """No program can set the time of the last change. But Windows has none, and a coarse one can miss a write."""
    is_reliable = sys.platform != "win32" and status.st_ctime_ns % _COARSE_NANOSECONDS
    return status.st_ctime_ns if is_reliable else 0
