"""An archive as a folder that can be read, under the archive's own path."""

from __future__ import annotations

import errno
import lzma
import os
import re
import struct
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import IO

from pipelines.archives.members import MAX_MEMBERS, ArchiveError, Data, Format, Member, Part, within_limits
from pipelines.archives.tars import Tar
from pipelines.archives.zips import Zip
from pipelines.storage import Source, Storage, paths, size_of
from pipelines.storage.store import READ_AHEAD, Entry, File, Kind

SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")

_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, ValueError, OverflowError, NotImplementedError, RecursionError),
)
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:")
_MAX_LINKS_IN_A_ROW = 40
_MAX_NAME = 1024


def suffix_of(name: str) -> str | None:
    return next(filter(name.lower().endswith, SUFFIXES), None)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # Then storage failed.
            raise
        raise ArchiveError(f"is damaged or cut short ({error})") from error


def _format_of(storage: Storage, file: File, stack: ExitStack) -> Format:
    """By content, since a `.tar` is often compressed, and a browser inflates a `.tar.gz`."""
    stream = stack.enter_context(storage.open(file.path, file.entry.size))
    is_zip = stream.read(len(_ZIP_STARTS[0])) in _ZIP_STARTS
    stream.seek(0)
    return (Zip if is_zip else Tar)(stream, file.entry.size, stack)


@contextmanager
def leafed_through(storage: Storage, file: File) -> Iterator[Format]:
    """For a look at the first members, in their order. Raises `ArchiveError`."""
    with ExitStack() as stack, _as_refusal():
        yield _format_of(storage, file, stack)


@contextmanager
def opened(storage: Storage, file: File, path: str) -> Iterator[Archive]:
    """Its members appear below `path`. Raises `ArchiveError` unless all of it is sound, safe and within the limits."""
    with ExitStack() as stack:
        with _as_refusal():
            format = _format_of(storage, file, stack)
            archive = Archive(format, list(within_limits(format.members(), file.entry.size)), path)
            format.check()
        yield archive


class Archive(Storage):
    """Of several members with one name, the last counts, as it does when they are unpacked."""

    def __init__(self, format: Format, members: list[Member], path: str) -> None:
        super().__init__()
        self._format = format
        self._path = path
        self._members = [(_place_of(member), member) for member in members]
        self._by_place = dict(self._members)
        self._folders: defaultdict[str, set[str]] = defaultdict(set)
        for place, member in self._members:
            for above in paths.on_the_way(place):
                self._folders[paths.folder_of(above)].add(paths.name_of(above))
                if above != place and above in self._by_place and self._by_place[above].kind is not Kind.FOLDER:
                    raise ArchiveError(f"has the member {member.name}, which lies behind a link or a file")
            if len(self._folders) > MAX_MEMBERS:
                raise ArchiveError(f"has more than {MAX_MEMBERS:,} folders")
            if member.link is not None:
                self._resolved(place, member)

    def is_local(self, path: str) -> bool:
        return False

    def open(self, path: str, size: int | None = None, ahead: int = READ_AHEAD) -> IO[bytes]:
        """A path outside it is one on this machine, where the new members wait."""
        if not paths.contains(self._path, path):
            return self.store(path).open(path)
        if not (member := self._file_at(self._place(path))):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        return self._format.open(member)

    def entries(self, folder: str) -> list[Entry]:
        place = self._place(folder)
        return [self._entry(name, paths.join(place, name)) for name in sorted(self._folders.get(place, ()))]

    def look_up(self, folder: str, names: Collection[str]) -> dict[str, Entry]:
        entries = (self._entry(name, self._place(paths.join(folder, name))) for name in names)
        return {entry.name: entry for entry in entries if entry.kind is Kind.FILE}

    def rewrite(
        self, files: Mapping[str, Source], beside: Mapping[str, str], without: Collection[str], output: IO[bytes]
    ) -> None:
        """Write it with these files. One that is new comes after the member that it stands `beside`, and is like it."""
        new = defaultdict(list)
        for path, neighbour in beside.items():
            new[self._place(neighbour)].append(self._place(path))
        contents = {self._place(path): content for path, content in files.items()}
        self._format.write(self._parts(contents, new, set(map(self._place, without))), output)

    def _parts(self, contents: Mapping[str, Source], new: Mapping[str, list[str]], gone: set[str]) -> Iterator[Part]:
        for place, member in self._members:
            if not gone.isdisjoint(paths.on_the_way(place)):
                continue
            if member is not self._by_place[place]:
                yield Part(member)
                continue
            content = contents.get(place)
            if member.link is not None and (file := self._file_at(place)):  # It stays a link if that still holds.
                target = _place_of(file)
                is_gone = not gone.isdisjoint(paths.on_the_way(target))
                if not is_gone and content == contents.get(target):
                    content = None
                elif content is None:
                    content = File(paths.join(self._path, place), Entry(place, size=file.size))
            yield Part(member, None if content is None else self._data(content))
            for other in new.get(place, ()):
                if other not in self._by_place:
                    name = member.name.removesuffix(paths.name_of(place)) + paths.name_of(other)
                    yield Part(member, self._data(contents[other]), name)

    def _data(self, content: Source) -> Data:
        return Data(self.stream(content), size_of(content))

    def _place(self, path: str) -> str:
        return paths.below(self._path, path) or ""

    def _entry(self, name: str, place: str) -> Entry:
        """A link to a folder is no way in: the models there have their own paths."""
        member = self._by_place.get(place)
        if member.kind is Kind.FOLDER if member else place in self._folders:
            return Entry(name, Kind.FOLDER)
        file = self._file_at(place)
        return Entry(name, Kind.FILE, file.size) if file else Entry(name, Kind.STRAY)

    def _file_at(self, place: str) -> Member | None:
        member = self._by_place.get(place)
        if member and member.link is not None:
            member = self._by_place.get(self._resolved(place, member))
        return member if member and member.kind is Kind.FILE and member.link is None else None

    def _resolved(self, place: str, link: Member) -> str:
        """Follow links part by part, as a file system would."""
        reached = place.split("/")
        pending: list[str] = []
        member: Member | None = link
        links = 0
        while pending or (member and member.link is not None):
            if member and member.link is not None:
                links += 1
                if _ABSOLUTE.match(member.link) or links > _MAX_LINKS_IN_A_ROW:
                    raise ArchiveError(f"has the link {link.name}, which leads outside it or in a circle")
                reached = [] if member.is_hard_link else reached[:-1]
                pending += reversed(_parts_of(member.link))
                member = None
            elif (part := pending.pop()) != "..":
                reached.append(part)
                member = self._by_place.get("/".join(reached))
            elif reached:
                reached.pop()
            else:
                raise ArchiveError(f"has the link {link.name}, which leads outside it")
        return "/".join(reached)


def _parts_of(name: str) -> list[str]:
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


def _place_of(member: Member) -> str:
    parts = _parts_of(member.name)
    if _ABSOLUTE.match(member.name) or ".." in parts:
        raise ArchiveError(f"has the member {member.name}, whose name leads outside it")
    if len(member.name) > _MAX_NAME:
        raise ArchiveError(f"has a member with a name of more than {_MAX_NAME:,} characters")
    return "/".join(parts)
