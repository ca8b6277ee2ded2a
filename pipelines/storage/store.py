"""What a kind of storage must offer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import IO, NamedTuple, Protocol


class Folder(NamedTuple):
    path: str
    """Relative to the root of the walk; empty for the root."""
    files: tuple[str, ...]
    error: str | None = None
    """Why the folder could not be listed."""


class Store(Protocol):
    def walk(self, root: str, enter: Callable[[str, str], bool]) -> Iterator[Folder]:
        """Yield the folders that hold files. `enter` is asked once about each subfolder, by relative and real path."""

    def files(self, folder: str) -> list[str]:
        """Name the files directly in a folder, which need not exist."""

    def size(self, path: str) -> int | None:
        """Return None unless `path` is a file."""

    def checksum(self, path: str) -> str | None:
        """Return the store's own digest, if it keeps one. Equal files may have different ones."""

    def open(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    def create(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    def create_empty(self, path: str) -> None: ...

    def copy(self, source: str, path: str) -> bool:
        """Copy atomically, without fetching the bytes. Return False if the store cannot."""

    def move(self, source: str, path: str) -> None: ...

    def remove(self, path: str) -> None:
        """A file that is not there is no error."""

    def prune(self, folder: str) -> None:
        """Remove a folder if it is empty."""
