"""Replace programs where they are. Each original is on the disk, in the ledger, before its file changes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from pipelines.discovery.found import FoundModel
from pipelines.publishing.destination import Destination
from pipelines.publishing.ledger import Page, stamps_of
from pipelines.publishing.objections import not_ours
from pipelines.publishing.originals import Originals
from pipelines.publishing.publisher import Published, PublishPlan, confirm_unchanged
from pipelines.publishing.transaction import Write, swap
from pipelines.storage import Source, Storage, paths
from pipelines.storage.local import start_to_sync, sync, take_over
from pipelines.storage.store import Access, File
from pirlib.serde.origin import mark_of


class _Change(NamedTuple):
    path: str
    content: Source
    origin: File
    is_program: bool
    earlier: File | None


class InPlace(NamedTuple):
    storage: Storage
    destination: Destination
    dry_run: bool = False
    overwrite: bool = False

    def publish(self, models: Sequence[FoundModel], plans: Sequence[PublishPlan], page: Page) -> Published:
        changes = list({change.path: change for plan in plans for change in self._changes(plan)}.values())
        if not changes:
            return Published(page=Page(sources=stamps_of(models)) if plans else None, was_done=bool(plans))
        self.destination.refuse_links(models[0].folder)
        for change in changes:
            if not (self.overwrite or self._may_replace(change, models)):
                return Published(not_ours(change.path))
        if not self.dry_run:
            self._commit(sorted(changes, key=lambda change: change.is_program), [plan.model for plan in plans])
        return Published()

    def _changes(self, plan: PublishPlan) -> Iterator[_Change]:
        model = plan.model
        programs = [(name, data, model.file(model.entry)) for name, data in plan.programs.items()]
        for name, content, origin in (*plan.joined_files(), *programs) if plan.converts else ():
            path = paths.join(model.folder, name)
            is_itself = name == model.name
            earlier = origin if is_itself else self.storage.file(paths.join(model.root, path))
            if is_itself or not (earlier and self.storage.holds(earlier, content)):
                yield _Change(path, content, origin, name in plan.programs, earlier)

    def _may_replace(self, change: _Change, models: Sequence[FoundModel]) -> bool:
        """The program itself, or what belongs to an earlier translation of it."""
        if change.earlier in (None, change.origin):
            return True
        if change.is_program:
            return mark_of(self.storage.read(paths.join(self.destination.root, change.path))).origin is not None
        return any(paths.stem(name) == paths.stem(paths.name_of(change.path)) for m in models for name in m.stale)

    def _commit(self, changes: list[_Change], models: Sequence[FoundModel]) -> None:
        storage, root = self.storage, self.destination.root
        originals = Originals(storage, root, self.destination.generation)
        writes = [
            Write(path, content, Access(origin.entry.mode, origin.path), is_program, earlier is not None)
            for path, content, origin, is_program, earlier in changes
        ]
        with ExitStack() as on_failure:
            staged = []
            for write in writes:
                staged.append(storage.stage(write.content, paths.join(root, write.path), root, write.access))
                on_failure.callback(storage.discard, staged[-1])
                take_over(staged[-1], write.access.like)
                start_to_sync(staged[-1])
            note = originals.keep([(change.path, change.earlier, change.content) for change in changes])
            on_failure.callback(originals.give_up, note)
            for source in staged:
                sync(source)
            confirm_unchanged(storage, models)
            if all(write.is_program for write in writes):  # Each is whole at every moment, and so are its weights.
                for write, source in zip(writes, staged, strict=True):
                    storage.move(source, paths.join(root, write.path))
                sync(paths.join(root, models[0].folder))
            else:
                swap(storage, root, writes, staged, [])
            on_failure.pop_all()
