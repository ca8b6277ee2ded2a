"""Put an export into the output: find what differs, refuse what would spoil a model there, and commit the rest."""

from __future__ import annotations

import errno
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from pipelines.discovery.found import FoundModel, LooseFile
from pipelines.discovery.programs import PROGRAM_SUFFIXES, WEIGHTS_SUFFIX, name_in
from pipelines.publishing.destination import Destination
from pipelines.publishing.transaction import Write, commit
from pipelines.storage import Source, Storage, paths
from pipelines.storage.local import set_mode
from pipelines.storage.store import Entry, File, Joined, Kind
from pirlib import Code
from pirlib.diagnostics.findings import Problem
from pirlib.serde.sniff import LFS_PREFIX

_MAX_LFS_POINTER = 1024


class InputChangedError(Exception):
    """A file is no longer the one that was listed and checked. The argument is its path."""


class PublishPlan(NamedTuple):
    """One program that may be published."""

    model: FoundModel
    programs: Mapping[str, bytes]
    """What to write, by name. Unless the model's own name is among them, its file is copied too."""
    needs: Collection[str]
    """The names of the weights files that it reads, whether the input has them or not."""
    joined: Mapping[str, Sequence[Entry]] = {}
    """Further files to write, by name, each made of some of its companions."""


class Published(NamedTuple):
    objection: Problem | None = None
    """Why nothing was."""
    removed: Sequence[str] = ()
    """Earlier programs that went with the weights that they read."""


class Publisher(NamedTuple):
    storage: Storage
    destination: Destination
    dry_run: bool = False

    def present(self, models: Sequence[FoundModel], plans: Sequence[PublishPlan]) -> dict[str, Entry]:
        """Ask the output, once, about every file that matters to these models. Keys are paths in the output."""
        wanted: set[str] = set()
        for model in models:
            names = [model.name, name_in(self.destination.format, model.name), *model.stale, usual_weights(model)]
            names += [entry.name for entry in model.companions]
            wanted.update(self.destination.path(model, name) for name in names)
        for model, programs, needs, joined in plans:
            wanted.update(self.destination.path(model, name) for name in (*programs, *needs, *joined))
        wanted.update([reader for path in wanted for reader in _readers(path)])
        return self.storage.look_up(self.destination.root, wanted)

    def publish(self, plans: Sequence[PublishPlan], present: Mapping[str, Entry]) -> Published:
        """Publish all of an export, or say why not. Safe to repeat: what is already right is left alone."""
        files = {write.path: write for plan in plans for write in self._writes(plan, present)}
        empty_folders = [
            self.destination.path(model, entry.name)
            for model, *_ in plans
            for entry in model.companions
            if entry.kind is Kind.FOLDER
        ]
        folders = {*map(paths.folder_of, files), *empty_folders}
        for folder in folders:
            self.destination.refuse_links(folder)
        changed = [write for write in files.values() if not self._is_there(write, present)]
        models = [plan.model for plan in plans]
        removals = self._superseded(plans, changed, files, present)
        objection = self._objection(changed, {*files, *removals}, present)
        if objection := objection or self._lost_weights(plans, changed, present):
            return Published(Problem(Code.WEIGHTS_KEPT, objection))
        if self.dry_run:
            return Published(removed=removals)
        if len(changed) > 1 or removals:  # The programs must be away while their files are changed one by one.
            changed += [write for write in files.values() if write.is_program and write not in changed]
        if changed:
            self._spare_the_input(models, changed)
            commit(self.storage, self.destination.root, changed, removals, partial(self._confirm, models, folders))
        else:
            self._confirm(models, folders)
        self._correct_modes(files, present)
        return Published(removed=removals)

    def copy(self, loose: LooseFile) -> Problem | None:
        """Mirror a file that belongs to no model, or return why not."""
        is_folder = loose.entry.kind is Kind.FOLDER
        folder = loose.path if is_folder else paths.folder_of(loose.path)
        self.destination.refuse_links(folder)
        if not self.dry_run:
            self.destination.make_folder(folder, loose.root)
        if is_folder:
            return None
        present = self.storage.look_up(self.destination.root, [loose.path, *_readers(loose.path)])
        write = Write(loose.path, loose.file, _mode(loose.entry), is_program=False, replaces=loose.path in present)
        changed = [] if self._is_there(write, present) else [write]
        if objection := self._objection(changed, {}, present):
            return Problem(Code.WEIGHTS_KEPT, objection)
        if not self.dry_run:
            if changed:
                self.storage.put(loose.file, self._in_output(loose.path), self.destination.root, write.mode)
            self._correct_modes({loose.path: write}, present)
        return None

    def carried(self, plan: PublishPlan) -> list[Entry]:
        """Return the companions that go into the output."""
        companions = plan.model.companions
        if not self.destination.new_name:
            return list(companions)
        return [e for e in companions if self.destination.is_of_the_stem(e.name) or e.name in plan.needs]

    def _writes(self, plan: PublishPlan, present: Mapping[str, Entry]) -> Iterator[Write]:
        model = plan.model

        def write(name: str, content: Source, like: Entry, *, is_program: bool) -> Write:
            path = self.destination.path(model, name)
            return Write(path, content, _mode(like), is_program, replaces=path in present)

        for entry in self.carried(plan):
            if entry.kind is Kind.FILE:
                yield write(entry.name, model.file(entry), entry, is_program=False)
        for name, parts in plan.joined.items():
            files = tuple(map(model.file, parts))
            yield write(name, files[0] if len(files) == 1 else Joined(files), parts[0], is_program=False)
        if model.name not in plan.programs:
            yield write(model.name, model.file(model.entry), model.entry, is_program=True)
        for name, data in plan.programs.items():
            yield write(name, data, model.entry, is_program=True)

    def _is_there(self, write: Write, present: Mapping[str, Entry]) -> bool:
        return write.replaces and self.storage.holds(self._earlier(write.path, present), write.content)

    def _superseded(
        self, plans: Sequence[PublishPlan], changed: list[Write], files: Collection[str], present: Collection[str]
    ) -> list[str]:
        """Name stale translations, and the programs that read weights which now change and are gone from the input.

        A file that is only copied takes the place of none.
        """
        if self.destination.new_name or not any(plan.programs for plan in plans):
            return []
        readers = {reader for write in changed for reader in _readers(write.path)}.intersection(present) - {*files}
        gone = readers.difference(self.storage.look_up(plans[0].model.root, readers)) if readers else set()
        stale = {self.destination.path(model, name) for model, *_ in plans for name in model.stale}
        return sorted(gone.union(stale.intersection(present)).difference(files))

    def _objection(self, changed: list[Write], files: Collection[str], present: Mapping[str, Entry]) -> str | None:
        for write in changed:
            is_pointer = write.replaces and isinstance(write.content, File) and self._is_pointer(write.content)
            if is_pointer and not self._is_pointer(self._earlier(write.path, present)):
                return f"{write.path} is a Git LFS pointer in the input, and would replace the real file in the output"
            for reader in _readers(write.path):
                if reader in present and reader not in files:
                    return f"{write.path} has changed, but the output's {reader}, which reads it, is not being replaced"
        return None

    def _lost_weights(
        self, plans: Sequence[PublishPlan], changed: list[Write], present: Mapping[str, Entry]
    ) -> str | None:
        """A new program, or a new part of its weights, would lie beside the weights of the old one."""
        new = {write.path for write in changed}
        for model, programs, needs, _ in plans:
            if new.isdisjoint(self.destination.path(model, name) for name in (model.name, *programs, *needs)):
                continue
            for name in sorted(set(needs).difference(entry.name for entry in model.companions)):
                if (path := self.destination.path(model, name)) in present:
                    return f"the input has no {name}, and the output's {path} may be that of another export"
        return None

    def _spare_the_input(self, models: Sequence[FoundModel], changed: list[Write]) -> None:
        originals = {entry.real_path for model in models for entry in (model.entry, *model.companions)} - {""}
        for path in (self._in_output(write.path) for write in changed if originals and write.replaces):
            folder, name = paths.split(path)
            if paths.join(paths.resolved(folder), name) in originals:
                raise OSError(errno.EEXIST, "a link makes this a file of the input, which is never overwritten", path)

    def _confirm(self, models: Sequence[FoundModel], folders: Collection[str]) -> None:
        """The last step before files get their names: what was read must be what was checked."""
        first = models[0]
        listed = {e.name: e for model in models for e in (model.entry, *model.companions) if e.kind is Kind.FILE}
        now = self.storage.look_up(paths.join(first.root, first.folder), listed)
        for name, entry in listed.items():
            if name not in now or not now[name].is_same_revision(entry):
                raise InputChangedError(first.file(entry).path)
        for folder in folders:
            self.destination.make_folder(folder, first.root)

    def _correct_modes(self, files: Mapping[str, Write], present: Mapping[str, Entry]) -> None:
        for path, write in files.items():
            earlier = _mode(present[path]) if write.replaces else None
            if write.mode is not None and earlier not in (None, write.mode):
                set_mode(self._in_output(path), write.mode)

    def _is_pointer(self, file: File) -> bool:
        return file.entry.size < _MAX_LFS_POINTER and self.storage.head(file, len(LFS_PREFIX)) == LFS_PREFIX

    def _earlier(self, path: str, present: Mapping[str, Entry]) -> File:
        return File(self._in_output(path), present[path])

    def _in_output(self, path: str) -> str:
        return paths.join(self.destination.root, path)


def usual_weights(model: FoundModel) -> str:
    return model.weights or paths.stem(model.name) + WEIGHTS_SUFFIX


def _readers(path: str) -> list[str]:
    """Name the programs that would take this file for their weights."""
    return [paths.stem(path) + suffix for suffix in PROGRAM_SUFFIXES] if path.endswith(WEIGHTS_SUFFIX) else []


def _mode(entry: Entry) -> int | None:
    """A script stays executable and private weights stay private, but a copy is its owner's to change."""
    return None if entry.mode is None else entry.mode | 0o600
