"""What conversions in place have replaced, and the way back.

Each conversion has a numbered folder in the ledger. For each export that it changes, that holds the originals as
plain files, and a note. The note is written last, and before the export changes.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import partial
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from pipelines.discovery.programs import WEIGHTS_SUFFIX
from pipelines.publishing.destination import Destination
from pipelines.publishing.ledger import CHECKED, LEDGER
from pipelines.storage import Source, Storage, files_among, paths, with_retries
from pipelines.storage.local import link_target, prune, start_to_sync, sync, take_over
from pipelines.storage.store import Access, File, Kind, Link

_ORIGINALS = f"{LEDGER}/originals"
_UNFINISHED = "unfinished"
_NOTE = ".json"
_PRIVATE = 0o600
_INSIDE = r"^(?![/\\]|[A-Za-z]:|(.*[/\\])?\.\.([/\\]|$))"


class _Replaced(Struct):
    path: Annotated[str, Meta(pattern=f"(?s){_INSIDE}")]
    written: str
    """The checksum of what the conversion put there."""
    original: str | None = None
    """That of what was there, if anything."""
    link: str | None = None


class _Note(Struct):
    files: list[_Replaced]
    version: Literal[1] = 1


class Outcome(Enum):
    RESTORED = auto()
    REMOVED = auto()
    CHANGED = auto()
    """It has changed since the conversion, and stays."""
    DAMAGED = auto()
    """The ledger's copy or note is."""


class Originals(NamedTuple):
    """Those of one conversion."""

    storage: Storage
    root: str
    generation: int

    @staticmethod
    def for_a_conversion(storage: Storage, root: str) -> Originals:
        """A run that broke off and the one that finishes its work are one conversion."""
        last = Originals(storage, root, max(_generations(storage, root), default=0))
        is_open = last.generation and (storage.file(paths.join(last.folder, _UNFINISHED)) or not last._notes())
        return last if is_open else last._replace(generation=last.generation + 1)

    @staticmethod
    def latest(storage: Storage, root: str) -> Originals | None:
        newest_first = (Originals(storage, root, n) for n in sorted(_generations(storage, root), reverse=True))
        return next((each for each in newest_first if each._notes()), None)

    @property
    def folder(self) -> str:
        return paths.join(self.root, _ORIGINALS, str(self.generation))

    def prepare(self) -> None:
        """Put the folder itself on the disk, once for all workers."""
        if not paths.scheme(self.root):
            os.makedirs(self.folder, exist_ok=True)
            for above in (_ORIGINALS, LEDGER, ""):
                sync(paths.join(self.root, above))

    @contextmanager
    def running(self) -> Iterator[None]:
        marker = paths.join(self.folder, _UNFINISHED)
        self.storage.put(b"", marker, self.root)
        yield
        self.storage.discard(marker)
        self._prune()

    def keep(self, changes: Sequence[tuple[str, File | None, Source]]) -> str:
        """Take each path with the file that is there and what will be. Return the name of the note."""
        stem = f"{time.time_ns():020}-{paths.unique_name()}"
        files, staged = [], []
        for number, (path, earlier, content) in enumerate(changes):
            files.append(_Replaced(path, self.storage.sha256(content)))
            if earlier:
                staged.append(self._stage(earlier, paths.join(self.folder, f"{stem}-{number}"), Access(_PRIVATE)))
                files[-1].original = self.storage.sha256(earlier)
                files[-1].link = link_target(earlier.path)
        note = json.dumps(msgspec.to_builtins(_Note(files))).encode()
        self._settle(*staged, self._stage(note, paths.join(self.folder, stem + _NOTE), Access()))
        sync(self.folder)
        return stem + _NOTE

    def give_up(self, note: str) -> None:
        """For a change that failed half way."""
        with suppress(OSError):  # The note then stays, for `undo`.
            self._undo(note)

    def undo(self) -> Iterator[tuple[str, Outcome]]:
        """Safe to repeat. A note stays, with its originals, until all its files are as they were."""
        for note in reversed(self._notes()):
            yield from with_retries(partial(self._undo, note))
        if not self._notes():
            for folder in (self.folder, paths.join(self.root, CHECKED)):
                for name in files_among(self.storage.entries_if_any(folder)):
                    if folder != self.folder or name == _UNFINISHED:
                        self.storage.discard(paths.join(folder, name))
            self._prune()

    def _undo(self, name: str) -> list[tuple[str, Outcome]]:
        note = paths.join(self.folder, name)
        try:
            files = msgspec.convert(json.loads(self.storage.read(note)), _Note).files
        except ValueError:
            return [(note, Outcome.DAMAGED)]
        copies = [f"{note.removesuffix(_NOTE)}-{number}" for number in range(len(files))]
        outcomes = []
        is_whole = True
        for replaced, copy in reversed(list(zip(files, copies, strict=True))):
            if not is_whole and replaced.path.endswith(WEIGHTS_SUFFIX):  # The program that stays reads them.
                continue
            if outcome := self._restore(replaced, copy):
                is_whole &= outcome in (Outcome.RESTORED, Outcome.REMOVED)
                outcomes.append((replaced.path, outcome))
        for path in (*copies, note) if is_whole else ():
            self.storage.remove(path)
        return outcomes

    def _restore(self, replaced: _Replaced, copy: str) -> Outcome | None:
        path = paths.join(self.root, replaced.path)
        now = self.storage.file(path)
        checksum = now and self.storage.sha256(now)
        if checksum == replaced.original:
            return None
        if now is None or checksum != replaced.written:
            return Outcome.CHANGED
        Destination(self.root).refuse_links(paths.folder_of(replaced.path))
        if replaced.original is None:
            self.storage.remove(path)
        elif replaced.link and self._sound(os.path.join(paths.folder_of(path), replaced.link), replaced):
            self.storage.put(Link(replaced.link, is_hard=False), path, self.root)
        elif original := self._sound(copy, replaced):
            self._settle(self._stage(original, path, Access(now.entry.mode, path)))
        else:
            return Outcome.DAMAGED
        sync(paths.folder_of(path))
        return Outcome.RESTORED if replaced.original else Outcome.REMOVED

    def _sound(self, path: str, replaced: _Replaced) -> File | None:
        file = self.storage.file(path)
        return file if file and self.storage.sha256(file) == replaced.original else None

    def _stage(self, content: Source, path: str, access: Access) -> tuple[str, str]:
        staged = self.storage.stage(content, path, self.root, access)
        if access.like:
            take_over(staged, access.like)
        start_to_sync(staged)
        return staged, path

    def _settle(self, *files: tuple[str, str]) -> None:
        for staged, path in files:
            sync(staged)
            self.storage.move(staged, path)

    def _notes(self) -> list[str]:
        return [name for name in files_among(self.storage.entries_if_any(self.folder)) if name.endswith(_NOTE)]

    def _prune(self) -> None:
        for folder in (self.folder, *(paths.join(self.root, above) for above in (_ORIGINALS, CHECKED, LEDGER))):
            prune(folder)


def _generations(storage: Storage, root: str) -> list[int]:
    entries = storage.entries_if_any(paths.join(root, _ORIGINALS))
    return [int(entry.name) for entry in entries if entry.kind is Kind.FOLDER and entry.name.isdecimal()]
