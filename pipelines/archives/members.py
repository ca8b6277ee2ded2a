"""What the kinds of archive have in common, and the limits on all of them."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple, Protocol

from pipelines.storage.store import Kind

MAX_MEMBERS = 100_000
MAX_SIZE = 64 << 30
MAX_RATIO = 100
ANY_RATIO_UP_TO = 128 << 20
"""Small models can be mostly zeros."""
MAX_INDEX = 32 << 20
"""Of a zip's directory and of each extended header of a tar, which the standard library reads whole."""


class ArchiveError(Exception):
    """Why an archive is refused, as the end of a sentence about it."""


class Member(NamedTuple):
    name: str
    """As the archive spells it."""
    kind: Kind
    size: int
    header: Any
    link: str | None = None
    is_hard_link: bool = False


class Data(NamedTuple):
    stream: IO[bytes]
    size: int


class Part(NamedTuple):
    """A member of the archive that is written."""

    member: Member
    data: Data | None = None
    """By default, what it was."""
    name: str | None = None
    """For a new file, which is like `member` in all else."""


class Format(Protocol):
    def members(self) -> Iterator[Member]:
        """Read no further than is asked for."""

    def open(self, member: Member) -> IO[bytes]: ...

    def check(self) -> None:
        """Raise an error if the rest is damaged. Call it after `members`, and before anything is opened at random."""

    def write(self, parts: Iterable[Part], output: IO[bytes]) -> None: ...


def most_for(size: int) -> int:
    """Return how many bytes an archive of this size may hold."""
    return min(max(size * MAX_RATIO, ANY_RATIO_UP_TO), MAX_SIZE)


def check_size(unpacked: int, size: int) -> None:
    if unpacked > most_for(size):
        limit = f"{MAX_SIZE >> 30} GB" if unpacked > MAX_SIZE else f"{MAX_RATIO} times its size"
        raise ArchiveError(f"unpacks to more than {limit}")


def within_limits(members: Iterable[Member], size: int) -> Iterator[Member]:
    unpacked = 0
    for count, member in enumerate(members, 1):
        if count > MAX_MEMBERS:
            raise ArchiveError(f"has more than {MAX_MEMBERS:,} members")
        unpacked += member.size
        check_size(unpacked, size)
        yield member


class Rationed(io.RawIOBase):
    """A stream from which nobody gets more at once than an index may have."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        if size > MAX_INDEX:
            raise ArchiveError(f"has a header or a directory of more than {MAX_INDEX >> 20} MB")
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()

    def seekable(self) -> bool:
        return True
