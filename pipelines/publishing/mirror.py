"""Put an export into an output that mirrors the input: find what differs, and unless that does harm, commit it."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from pipelines.discovery.found import FoundModel, LooseFile
from pipelines.discovery.programs import name_in
from pipelines.publishing import links, objections
from pipelines.publishing.destination import Destination
from pipelines.publishing.holdings import Holdings, Role, Wanted
from pipelines.publishing.ledger import Ledger, Noted, Page, stamps_of
from pipelines.publishing.objections import readers_of
from pipelines.publishing.publisher import Published, PublishPlan, confirm_unchanged, usual_weights
from pipelines.publishing.transaction import Write, commit
from pipelines.storage import Storage, paths
from pipelines.storage.local import link_target, set_mode
from pipelines.storage.store import Entry, Kind, Link
from pirlib.diagnostics.findings import Problem
from pirlib.model.reading import LEGACY_FOLDER_PROGRAM
from pirlib.targets.target import Format


class Mirror(NamedTuple):
    storage: Storage
    destination: Destination
    dry_run: bool = False
    overwrite: bool = False
    hard_links: bool = False

    @property
    def _ledger(self) -> Ledger:
        return Ledger(self.storage, self.destination)

    def publish(self, models: Sequence[FoundModel], plans: Sequence[PublishPlan], page: Page) -> Published:
        """Publish the plans of an export, or say why not. Safe to repeat: what is already right is left alone."""
        files = list({wanted.path: wanted for plan in plans for wanted in self._wanted(plan)}.values())
        sources = [plan.model for plan in plans]
        empty = [self.destination.path(m, e.name) for m in sources for e in m.companions if e.kind is Kind.FOLDER]
        files, holdings = self._with_links(models[0].root, files, page, self._concerned(models, plans))
        if not plans:
            return Published(present=holdings.present)
        changed = [wanted for wanted in files if not holdings.has(wanted)]
        removals = self._superseded(plans, changed, {wanted.path for wanted in files}, holdings.present)
        lost = objections.lost_weights(plans, changed, self.destination, holdings.present)
        if objection := self._objection(files, changed, removals, holdings, lost):
            return Published(objection, present=holdings.present)
        was_done = not changed and not removals
        if self.dry_run:
            return Published(None, None, was_done, holdings.present.keys() - removals, removals)
        if len(changed) > 1 or removals:  # The programs must be away while their files are changed one by one.
            changed += [wanted for wanted in files if wanted.role is not Role.COMPANION and wanted not in changed]
        self._spare_the_input(sources, changed, holdings.present)
        confirm = partial(confirm_unchanged, self.storage, sources, were_linked=self.hard_links)
        self._commit(files, changed, removals, holdings, models[0].root, empty, confirm)
        return Published(None, holdings.page_with(files, stamps_of(models)), was_done, holdings.present, removals)

    def copy(self, loose: LooseFile) -> Problem | None:
        """Mirror a file that belongs to no model, or return why not."""
        if loose.entry.kind is Kind.FOLDER:
            self._copy_empty_folder(loose)
            return None
        page = self._ledger.read(loose.path)
        wanted = self._hard_linked(Wanted(loose.path, loose.file, loose.file))
        files, holdings = self._with_links(loose.root, [wanted], page, readers_of(loose.path))
        changed = [wanted for wanted in files if not holdings.has(wanted)]
        if (objection := self._objection(files, changed, [], holdings, iter(()))) or self.dry_run:
            return objection
        self._commit(files, changed, [], holdings, loose.root, [], lambda: None)
        if (now := holdings.page_with(files, {})).files != page.files:
            self._ledger.write(loose.path, now)
        return None

    def _wanted(self, plan: PublishPlan) -> Iterator[Wanted]:
        model = plan.model
        program = model.file(model.entry)
        path = partial(self.destination.path, model)
        for entry in self._carried(plan):
            yield self._hard_linked(Wanted(path(entry.name), model.file(entry), model.file(entry)))
        for name, content, first in plan.joined_files():
            joined = Wanted(path(name), content, first)
            yield self._hard_linked(joined) if content == first else joined
        if model.name not in plan.programs:
            yield self._hard_linked(Wanted(path(model.name), program, program, Role.ORIGINAL))
        for name, data in plan.programs.items():
            result = Wanted(path(name), data, program, Role.CONVERSION if plan.converts else Role.RESULT)
            yield result if plan.converts else self._hard_linked(result)

    def _carried(self, plan: PublishPlan) -> list[Entry]:
        files = [entry for entry in plan.model.companions if entry.kind is Kind.FILE]
        if not self.destination.new_name:
            return files
        if self.destination.format is Format.ONNX:  # It holds its weights.
            return []
        # To find the weights of a 1.x folder, any file may have been opened. They come joined.
        needed = () if plan.model.name == LEGACY_FOLDER_PROGRAM else plan.needs
        return [entry for entry in files if self.destination.is_of_the_stem(entry.name) or entry.name in needed]

    def _concerned(self, models: Sequence[FoundModel], plans: Sequence[PublishPlan]) -> set[str]:
        concerned: set[str] = set()
        for model in models:
            names = [name_in(self.destination.format, model.name), *model.stale, usual_weights(model)]
            concerned.update(self.destination.path(model, name) for name in (*names, *(e.name for e in model.entries)))
        for model, _, needs, joined, _ in plans:
            concerned.update(self.destination.path(model, name) for name in (*needs, *joined))
        return concerned.union(*map(readers_of, concerned))

    def _hard_linked(self, wanted: Wanted) -> Wanted:
        return wanted._replace(link=Link(paths.resolved(wanted.origin.path), True)) if self.hard_links else wanted

    def _with_links(
        self, root: str, files: list[Wanted], page: Page, others: Collection[str]
    ) -> tuple[list[Wanted], Holdings]:
        """Make the linked folders on the way to the files, and say which of these are links themselves."""
        if self.destination.keeps_links and links.leads_inside(root, (wanted.origin.entry for wanted in files)):
            files = [wanted._replace(real=links.real_place(root, wanted.path)) for wanted in files]
        names = [*others, *(wanted.path for wanted in files), *(wanted.real for wanted in files if wanted.real)]
        holdings = Holdings(self._ledger, page, names)
        has_changed = False
        for folder in {paths.folder_of(wanted.path) for wanted in files} if self.destination.keeps_links else ():
            has_changed |= self._settle_link(root, folder, partial(links.are_at_their_target, files, holdings))
        if has_changed:
            holdings.look_again(names)
        return links.with_file_links(root, files, holdings), holdings

    def _settle_link(self, root: str, folder: str, is_ready: Callable[[str], bool]) -> bool:
        """Make, move or remove our link on the way to a folder, as the input has it. Say if anything changed."""
        path = links.linked_folder(root, folder)
        real = path and links.real_place(root, path)
        link = links.link_between(path, real) if path and real and is_ready(path) else None
        if not (path := links.linked_folder(self.destination.root, folder) or (path if link else None)):
            return False
        place = paths.join(self.destination.root, path)
        now = link_target(place)
        link = link if os.path.islink(paths.join(root, path)) else None
        is_ours = any(noted.link == now for noted in self._ledger.notes_on(path)) if now else not os.path.exists(place)
        if self.dry_run or not is_ours or now == (link and link.target):
            return False
        if link:
            self.destination.make_folder(paths.folder_of(path), root)
            self._ledger.write(path, Page(files={path: Noted(None, "", link=link.target)}))
            self.storage.put(link, place, self.destination.root)
        else:
            self.storage.remove(place)
        return True

    def _copy_empty_folder(self, loose: LooseFile) -> None:
        if self.destination.keeps_links:
            real = loose.entry.real_path and links.real_place(loose.root, loose.path)
            is_there = bool(real and os.path.isdir(paths.join(self.destination.root, real)))
            self._settle_link(loose.root, loose.path, lambda _: is_there)
        if not self.dry_run:
            self.destination.make_folder(loose.path, loose.root)

    def _superseded(
        self, plans: Sequence[PublishPlan], changed: list[Wanted], files: Collection[str], present: Collection[str]
    ) -> list[str]:
        """Name stale translations, and the programs that read weights which now change and are gone from the input.

        A file that is only copied takes the place of none.
        """
        if self.destination.new_name or not any(plan.programs for plan in plans):
            return []
        readers = {reader for wanted in changed for reader in readers_of(wanted.path)}.intersection(present) - {*files}
        gone = readers.difference(self.storage.look_up(plans[0].model.root, readers)) if readers else set()
        stale = {self.destination.path(model, name) for model, *_ in plans for name in model.stale}
        return sorted(gone.union(stale.intersection(present)).difference(files))

    def _objection(
        self,
        files: list[Wanted],
        changed: list[Wanted],
        removals: list[str],
        holdings: Holdings,
        more: Iterator[Problem],
    ) -> Problem | None:
        for folder in {paths.folder_of(wanted.path) for wanted in changed if not (self.dry_run and wanted.real)}:
            self.destination.refuse_links(folder)
        renewed = {*removals, *(wanted.path for wanted in files)}
        spoilt = objections.spoilt_weights(self.storage, changed, renewed, holdings)
        overwritten = () if self.overwrite else objections.overwritten(changed, removals, holdings)
        return next(chain(spoilt, more, overwritten), None)

    def _spare_the_input(self, models: Sequence[FoundModel], changed: list[Wanted], present: Collection[str]) -> None:
        originals = {entry.real_path for model in models for entry in model.entries} - {""}
        for path in (wanted.path for wanted in changed if originals and wanted.path in present):
            folder, name = paths.split(paths.join(self.destination.root, path))
            if (real := paths.join(paths.resolved(folder), name)) in originals:
                raise OSError(errno.EEXIST, "a link makes this a file of the input, which is never overwritten", real)

    def _commit(
        self,
        files: list[Wanted],
        changed: list[Wanted],
        removals: list[str],
        holdings: Holdings,
        root: str,
        empty_folders: list[str],
        confirm: Callable[[], None],
    ) -> None:
        def prepare() -> None:
            confirm()
            for folder in {*empty_folders, *(paths.folder_of(wanted.path) for wanted in changed)}:
                self.destination.make_folder(folder, root)

        writes = [
            Write(w.path, w.link or w.content, w.access, w.role is not Role.COMPANION, w.path in holdings.present)
            for w in changed
        ]
        commit(self.storage, self.destination.root, writes, removals, prepare)
        touched = [wanted.path for wanted in changed] + removals
        for wanted in filter(holdings.needs_its_mode, files):
            if wanted.access.mode is not None and self.storage.is_local(self.destination.root):
                set_mode(paths.join(self.destination.root, wanted.path), wanted.access.mode)
                touched.append(wanted.path)
        holdings.look_again(touched)
