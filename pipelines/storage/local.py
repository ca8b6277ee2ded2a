"""Local files. Beam's file layer treats names as patterns and skips linked folders, so this does without it."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO

from pipelines.storage import paths
from pipelines.storage.store import Folder


class LocalStore:
    def walk(self, root: str, enter: Callable[[str, str], bool]) -> Iterator[Folder]:
        # With each folder go the real paths of the links taken to reach it, to notice one that leads back.
        pending: list[tuple[str, str, tuple[str, ...]]] = [("", os.path.realpath(root), ())]
        while pending:
            relative, real, trail = pending.pop()
            try:
                with os.scandir(real) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
            except OSError as error:
                yield Folder(relative, (), error.strerror)
                continue
            if files := tuple(entry.name for entry in entries if _is_file_or_broken_link(entry)):
                yield Folder(relative, files)
            for entry in filter(_is_folder, reversed(entries)):
                child, is_link = paths.join(relative, entry.name), entry.is_symlink()
                target, passed = os.path.realpath(entry) if is_link else entry.path, (*trail, real)
                if not (is_link and any(paths.contains(target, folder) for folder in passed)) and enter(child, target):
                    pending.append((child, target, passed if is_link else trail))

    def files(self, folder: str) -> list[str]:
        try:
            with os.scandir(folder) as listing:
                return sorted(entry.name for entry in listing if _is_file_or_broken_link(entry))
        except (FileNotFoundError, NotADirectoryError):
            return []

    def size(self, path: str) -> int | None:
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_size if stat.S_ISREG(status.st_mode) else None

    def checksum(self, path: str) -> None:
        return None

    def open(self, path: str) -> IO[bytes]:
        return open(path, "rb")

    def create(self, path: str) -> IO[bytes]:
        while True:  # Another worker may prune the folder between the two calls.
            try:
                return open(path, "wb")
            except FileNotFoundError:
                os.makedirs(os.path.dirname(path), exist_ok=True)

    def create_empty(self, path: str) -> None:
        self.create(path).close()

    def copy(self, source: str, path: str) -> bool:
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

    def prune(self, folder: str) -> None:
        with suppress(OSError):
            os.rmdir(folder)


def _is_file_or_broken_link(entry: os.DirEntry[str]) -> bool:
    """A broken link is listed so that the model it belongs to can say so. Pipes and devices are not."""
    if entry.is_symlink():
        return os.path.isfile(entry) or not os.path.exists(entry)
    return entry.is_file()


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
