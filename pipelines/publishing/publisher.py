"""What the two ways of publishing have in common: into a mirror, and in place."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from pipelines.discovery.found import FoundModel
from pipelines.discovery.programs import WEIGHTS_SUFFIX
from pipelines.publishing.ledger import Page
from pipelines.storage import Source, Storage, paths
from pipelines.storage.store import Entry, File, Joined, Kind
from pirlib.diagnostics.findings import Problem


class InputChangedError(Exception):
    """A file is no longer the one that was listed and checked. The argument is its path."""


class PublishPlan(NamedTuple):
    """One program that may be published."""

    model: FoundModel
    programs: Mapping[str, bytes | File]
    """What to write, by name. Unless the model's own name is among them, its file is copied too."""
    needs: Collection[str] = ()
    """The names of the weights files that it reads, whether the input has them or not."""
    joined: Mapping[str, Sequence[Entry]] = {}
    """Further files to write, by name, each made of some of its companions."""
    converts: bool = False
    """Otherwise the program is the input's."""

    def joined_files(self) -> Iterator[tuple[str, Source, File]]:
        """Yield each with its name and its first part."""
        for name, parts in self.joined.items():
            files = tuple(map(self.model.file, parts))
            yield name, files[0] if len(files) == 1 else Joined(files), files[0]


class Published(NamedTuple):
    objection: Problem | None = None
    """Why nothing was."""
    page: Page | None = None
    """For the ledger."""
    was_done: bool = False
    """Nothing had to be written."""
    present: Collection[str] = ()
    """Those of the model's paths that the output has."""
    removed: Sequence[str] = ()
    """Earlier programs that went with the weights that they read."""


def confirm_unchanged(storage: Storage, models: Sequence[FoundModel], *, were_linked: bool = False) -> None:
    """The last step before files get their names: what was read must be what was checked."""
    first = models[0]
    listed = {entry.name: entry for model in models for entry in model.entries if entry.kind is Kind.FILE}
    now = storage.look_up(paths.join(first.root, first.folder), listed)
    for name, entry in listed.items():
        if were_linked and name in now:  # That alone gives a file a new revision.
            entry = structs.replace(entry, revision=now[name].revision)
        if name not in now or not now[name].is_same_revision(entry):
            raise InputChangedError(first.file(entry).path)


def usual_weights(model: FoundModel) -> str:
    return model.weights or paths.stem(model.name) + WEIGHTS_SUFFIX
