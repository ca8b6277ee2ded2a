"""Search the output for models that the input no longer has. They are reported, never deleted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from pipelines.archives.archive import suffix_of
from pipelines.discovery.found import LeftBehind, Reason, StaleModel
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import Folder, is_named_as_a_program, may_hold_a_model, originals_of
from pipelines.discovery.search import Visit
from pipelines.storage import Storage, files_among, paths, with_retries
from pipelines.storage.store import File, Kind
from pirlib.serde.sniff import HEAD_SIZE, FileKind, sniff
from pirlib.targets.target import Format


class StaleSearch(NamedTuple):
    storage: Storage
    inputs: tuple[str, ...]
    selections: Sequence[Selection]
    written: Format

    def visit(self, folder: Folder) -> Visit[StaleModel]:
        try:
            if not folder.path and any(map(self.storage.is_file, self.inputs)):  # One program mirrors no folder.
                return Visit([], [])
            return with_retries(lambda: self._visit(folder))
        except OSError:  # If the input has a model for this folder, its own record tells of the fault.
            return Visit([], [])

    def among(self, left: Iterable[LeftBehind], output: str) -> Iterator[StaleModel]:
        """For a list: those of its deleted programs that the output still has."""
        for path, reason, _ in left:
            with suppress(OSError):
                file = self.storage.file(paths.join(output, path)) if reason is Reason.GONE else None
                if file and self._is_program(file):
                    yield StaleModel(path)

    def _visit(self, folder: Folder) -> Visit[StaleModel]:
        entries = self.storage.entries_if_any(folder.location)
        orphans = {
            name: entry
            for name, entry in files_among(entries).items()
            if (is_named_as_a_program(name) or suffix_of(name)) and self._is_selected(paths.join(folder.path, name))
        }
        for root in self.inputs:
            originals = {name: originals_of(name, self.written) for name in orphans}
            present = self.storage.look_up(paths.join(root, folder.path), set().union(*originals.values())).keys()
            orphans = {name: entry for name, entry in orphans.items() if present.isdisjoint(originals[name])}
        stale = [
            StaleModel(paths.join(folder.path, name))
            for name, entry in orphans.items()
            if self._is_program(File(paths.join(folder.location, name), entry))
        ]
        subfolders = [
            Folder(folder.root, paths.join(folder.path, entry.name))
            for entry in entries
            if entry.kind is Kind.FOLDER and not entry.name.startswith(paths.OURS) and not entry.real_path
        ]
        return Visit(stale, [subfolder for subfolder in subfolders if self._is_mirrored(subfolder.path)])

    def _is_program(self, file: File) -> bool:
        kind = sniff(self.storage.head(file, HEAD_SIZE))
        if kind is FileKind.ARCHIVE:
            return may_hold_a_model(self.storage, file, if_damaged=False)
        return kind in (FileKind.PROGRAM, FileKind.LEGACY)

    def _is_mirrored(self, folder: str) -> bool:
        return any(not one.hides(folder) and not one.excludes_all_in(folder) for one in self.selections)

    def _is_selected(self, path: str) -> bool:
        return any(selection.takes(path) for selection in self.selections)
