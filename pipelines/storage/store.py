"""What a kind of storage must offer."""

from __future__ import annotations

from collections.abc import Collection
from enum import Enum, auto
from typing import IO, NamedTuple, Protocol

from msgspec import Struct

READ_AHEAD = 256 << 10
"""Small, because the weights check seeks from header to header."""


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    STRAY = auto()
    """A link that leads nowhere, or a key that no file could be named after."""
    SPECIAL = auto()
    """A pipe, a socket or a device."""


class Entry(Struct, frozen=True, gc=False):
    """What a listing says about one name. It travels with the name, so that nobody need ask again."""

    name: str
    kind: Kind = Kind.FILE
    size: int = 0
    modified: float = 0
    revision: int | str = 0
    """With the size and the time, it changes whenever the content does. 0 if the store has no such thing."""
    checksum: str = ""
    """A bucket's own digest. Equal files may have different ones."""
    mode: int | None = None
    real_path: str = ""
    """Where it really is, if a link leads to it."""
    inode: int = 0
    lookalikes: tuple[str, ...] = ()
    """Two names, of it or of a folder above it, that some disks take for one."""

    def is_same_revision(self, other: Entry) -> bool:
        return (self.size, self.modified, self.revision) == (other.size, other.modified, other.revision)

    @property
    def stamp(self) -> str | None:
        """A file that has the same stamp later is unchanged. Without one, only its content can tell."""
        return f"{self.size} {self.modified} {self.revision} {self.inode}" if self.revision else None


class File(NamedTuple):
    path: str
    entry: Entry


class Joined(NamedTuple):
    """Files, one after the other."""

    parts: tuple[File, ...]


class Link(NamedTuple):
    """Only a local folder has them."""

    target: str
    is_hard: bool


class Access(NamedTuple):
    """Who may read a new file."""

    mode: int | None = None
    like: str = ""
    """In a bucket, it gets the encryption key and the tags of this object."""


class Store(Protocol):
    def entries(self, folder: str) -> list[Entry]:
        """List one folder, in the order of the names. In a bucket, a folder that is not there is empty."""

    def look_up(self, folder: str, names: Collection[str]) -> dict[str, Entry]:
        """Return those of `names` that are files. A name may lead into a subfolder."""

    def open(self, path: str, size: int | None = None, ahead: int = READ_AHEAD) -> IO[bytes]:
        """Return a seekable stream. Knowing the `size`, and how far to read `ahead`, saves a bucket requests."""

    def write(self, path: str, stream: IO[bytes], access: Access) -> None:
        """Make or replace a file. Only a bucket does so atomically."""

    def copy(self, source: File, path: str, access: Access) -> None:
        """Like `write`, from a file of this store."""

    def vouches_for(self, copy: File, source: File) -> bool:
        """Say whether two files of this store are known to be equal without reading them."""

    def move(self, source: str, path: str) -> None: ...

    def remove(self, path: str) -> None:
        """A file that is not there is no error."""
