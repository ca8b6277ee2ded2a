"""What the output holds, and whose it is. The ledger answers where it can, so that no weights need be read."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from pipelines.publishing.ledger import Ledger, Noted, Page
from pipelines.storage import Source, paths
from pipelines.storage.local import link_target
from pipelines.storage.store import Access, Entry, File, Joined, Link

_CHECKSUM = "sha256:"


class Role(Enum):
    COMPANION = auto()
    ORIGINAL = auto()
    """A program that is only copied."""
    RESULT = auto()
    """A program that is right for the target as it is."""
    CONVERSION = auto()


class Wanted(NamedTuple):
    """A file that the output should have."""

    path: str
    content: Source
    origin: File
    """The file of the input whose mode and encryption it gets."""
    role: Role = Role.COMPANION
    link: Link | None = None
    real: str | None = None
    """Where else in the output it lies, if a link within the input leads to it."""

    @property
    def access(self) -> Access:
        """A script stays executable and private weights stay private, but a copy is its owner's to change."""
        mode = self.origin.entry.mode
        return Access(None if mode is None else mode | 0o600, self.origin.path)

    @property
    def symbolic_link(self) -> str | None:
        return self.link.target if self.link and not self.link.is_hard else None


class Holdings:
    def __init__(self, ledger: Ledger, page: Page, names: Collection[str]) -> None:
        """Ask the output, once, about every file that matters."""
        self._ledger = ledger
        self._storage, self._root = ledger.storage, ledger.destination.root
        self._page = page
        self.present = self._storage.look_up(self._root, {*names, *page.files})

    def file(self, path: str) -> File:
        return File(paths.join(self._root, path), self.present[path])

    def has(self, wanted: Wanted) -> bool:
        """With that content, and as a link where it should be one."""
        if (entry := self.present.get(wanted.path)) is None:
            return False
        if wanted.link and wanted.link.is_hard:
            return entry.inode == wanted.origin.entry.inode and self.holds(wanted.path, wanted)
        link = link_target(self.file(wanted.path).path)
        if link != wanted.symbolic_link and (wanted.link or self.ours(wanted.path)):
            return False
        return self.holds(wanted.path, wanted)

    def holds(self, path: str, wanted: Wanted) -> bool:
        if (entry := self.present.get(path)) is None:
            return False
        source = _source_of(wanted.content)
        notes = self._notes(path, wanted.real or path)
        is_known = source and entry.stamp and any((n.stamp, n.source) == (entry.stamp, source) for n in notes)
        return bool(is_known) or self._storage.holds(self.file(path), wanted.content)

    def ours(self, path: str) -> Noted | None:
        """Return the note on a file that pirfleet wrote, and that nobody has written to since."""
        if link := link_target(paths.join(self._root, path)):
            return next((noted for noted in self._notes(path) if noted.link == link), None)
        for noted in self._notes(path) if path in self.present else ():
            if noted.mark == _mark_of(self.present[path]):
                return noted
            is_program = noted.source and noted.source.startswith(_CHECKSUM)
            if is_program and noted.source == _CHECKSUM + self._storage.sha256(self.file(path)):
                return noted
        return None

    def needs_its_mode(self, wanted: Wanted) -> bool:
        """It follows a change in the input. A mode that somebody set in the output stays."""
        noted = self._page.files.get(wanted.path)
        return noted is not None and wanted.link is None and noted.mode not in (None, wanted.origin.entry.mode)

    def page_with(self, files: Collection[Wanted], sources: dict[str, str | None]) -> Page:
        """`present` must be up to date. What an earlier run wrote is remembered for as long as it is there."""
        noted = {path: note for path, note in self._page.files.items() if path in self.present}
        for wanted in (wanted for wanted in files if wanted.path in self.present):
            entry = self.present[wanted.path]
            source = _source_of(wanted.content)
            if wanted.link and wanted.link.is_hard:  # Linking has changed the stamp of the input's file.
                sources = sources | {wanted.origin.entry.name: entry.stamp}
            mode, is_conversion = wanted.origin.entry.mode, wanted.role is Role.CONVERSION
            noted[wanted.path] = Noted(entry.stamp, _mark_of(entry), source, mode, wanted.symbolic_link, is_conversion)
        return Page(files=noted, sources=sources)

    def look_again(self, names: Collection[str]) -> None:
        self.present = {path: entry for path, entry in self.present.items() if path not in names}
        self.present |= self._storage.look_up(self._root, names)

    def _notes(self, *places: str) -> Iterator[Noted]:
        for path in dict.fromkeys(places):
            if path in self._page.files:
                yield self._page.files[path]
            yield from self._ledger.notes_on(path)


def _mark_of(entry: Entry) -> str:
    return f"{entry.size} {entry.checksum or entry.modified}"


def _source_of(content: Source) -> str | None:
    if isinstance(content, bytes):
        return _CHECKSUM + hashlib.sha256(content).hexdigest()
    stamps = [part.entry.stamp for part in (content.parts if isinstance(content, Joined) else [content])]
    return None if None in stamps else ", ".join(filter(None, stamps))
