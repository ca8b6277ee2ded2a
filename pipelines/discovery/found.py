"""What a search of the input gives. Beam moves these, never a model's bytes."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from pipelines.archives.archive import suffix_of
from pipelines.storage import paths
from pipelines.storage.store import Entry, File
from pirlib.diagnostics.findings import Problem
from pirlib.serde.sniff import FileKind


class FoundModel(NamedTuple):
    """A program, or a file that stands where one should."""

    root: str
    path: str
    """Relative to `root`."""
    file_version: int | None = None
    kind: FileKind = FileKind.PROGRAM
    entry: Entry = Entry("")
    export: str = ""
    """The stem that it shares with the programs that are published together with it."""
    export_version: int | None = None
    """The newest file version among those programs."""
    weights: str | None = None
    companions: tuple[Entry, ...] = ()
    """The other files that are deployed with it, the weights among them, named from its folder."""
    problem: Problem | None = None
    """Why it cannot be read."""
    may_lack_weights: bool = False
    """The job asked for the program alone: it is the input, or the patterns exclude its weights."""
    rival_weights: str | None = None
    """A second file that could be its weights."""
    stale: tuple[str, ...] = ()
    """The names of its stale translations, which must not reach the output."""

    @property
    def folder(self) -> str:
        return paths.folder_of(self.path)

    @property
    def name(self) -> str:
        return paths.name_of(self.path)

    @property
    def is_archive(self) -> bool:
        return self.kind is FileKind.ARCHIVE and suffix_of(self.name) is not None

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.entry, *self.companions

    def file(self, entry: Entry) -> File:
        """Locate the program's entry or a companion."""
        return File(paths.join(self.root, self.folder, entry.name), entry)


class LooseFile(NamedTuple):
    """A file or an empty folder that belongs to no one model, such as a `config.pbtxt` above its versions."""

    root: str
    path: str
    entry: Entry

    @property
    def file(self) -> File:
        return File(paths.join(self.root, self.path), self.entry)


class Reason(StrEnum):
    HIDDEN = "hidden"
    EXCLUDED = "excluded"
    REFUSED = "refused"
    """It belongs to a model that was not written."""
    STRAY = "stray"
    """It is no file that could be copied: a dead link, a pipe, or a key such as `a//b`."""
    STALE = "stale"
    """It is a translation, and its original has changed since it was made."""
    OUTPUT = "output"
    """A link leads from the input into the output."""
    OUTSIDE = "outside"
    """A link leads out of the input, to a folder without a model."""
    INPUTS = "inputs"
    """It holds the inputs for a proof, which are often somebody's data."""
    GONE = "gone"
    """A list names it, and the input has it no more."""


class LeftBehind(NamedTuple):
    """A file, or a whole folder, that is not mirrored."""

    path: str
    reason: Reason
    is_folder: bool = False


class AlreadyDone(NamedTuple):
    """A model for which nothing had to be written."""

    path: str


class StaleModel(NamedTuple):
    """A program in the output that the input no longer has."""

    path: str
