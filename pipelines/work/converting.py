"""Convert the programs of one export, or of one archive, and publish them together."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import pirlib
from pipelines.archives.members import ArchiveError
from pipelines.discovery.found import AlreadyDone, FoundModel, LeftBehind, LooseFile, Reason
from pipelines.discovery.search import listed_again
from pipelines.publishing.destination import Destination
from pipelines.publishing.in_place import InPlace
from pipelines.publishing.ledger import Ledger, Page
from pipelines.publishing.links import leads_inside, linked_folder
from pipelines.publishing.mirror import Mirror
from pipelines.publishing.publisher import InputChangedError, Published
from pipelines.real_paddle.interpreters import Interpreters
from pipelines.report.records import Record, as_unicode
from pipelines.storage import STAGING, aliases, paths
from pipelines.storage.local import prune
from pipelines.storage.store import Entry, Kind
from pipelines.work import leftovers, reruns
from pipelines.work.archives import Unpacked, unpacked
from pipelines.work.checking import NOTHING_TO_RUN, proved, verified
from pipelines.work.onnx import exported
from pipelines.work.options import own_catalog
from pipelines.work.plans import (
    is_accepted,
    plan_for,
    unless_it_displaces_an_export,
    unless_it_overwrites,
    written_name,
)
from pipelines.work.tasks import Examined, Output, Task, guarded
from pipelines.work.units import Copy, Export, Unit, items_of
from pirlib import Code, ModelFiles, Outcome, Status
from pirlib.diagnostics.findings import Problem
from pirlib.model.conversion import addressed
from pirlib.model.outcome import copied_if_waived
from pirlib.targets.target import Format, Target

_ATTEMPTS_ON_A_CHANGING_INPUT = 3
_NO_LINKS, _LINKED_FILES, _LINKED_FOLDERS = range(3)
"""The rounds of the work."""


@dataclass(frozen=True)
class ConvertTask(Task):
    destination: Destination
    target: str
    knows_its_inputs: bool
    """Then they were held against the output before the run. Others are, model by model."""
    interpreters: Interpreters
    settings: str
    """All of the job that decides a model's results, but for the waivers, which go by the day."""

    @property
    def _mirror(self) -> Mirror:
        return Mirror(self.storage, self.destination, self.options.dry_run, self.options.overwrite, self.options.link)

    @property
    def _publisher(self) -> Mirror | InPlace:
        return InPlace(*self._mirror[:4]) if self.destination.is_in_place else self._mirror

    def round_of(self, unit: Unit) -> int:
        """What a link within the input leads to comes first. A linked folder may lead to linked files."""
        if not self.destination.keeps_links:
            return _NO_LINKS
        first = items_of(unit)[0]
        entries = [first.entry] if isinstance(unit, Copy) else [e for model in unit.models for e in model.entries]
        if (isinstance(unit, Export) and unit.rival) or not leads_inside(first.root, entries):
            return _NO_LINKS
        return _LINKED_FOLDERS if linked_folder(first.root, paths.folder_of(first.path)) else _LINKED_FILES

    def rest(self) -> None:
        prune(paths.join(self.destination.root, STAGING))

    def failed(self, unit: Unit, problem: Problem) -> list[Output]:
        if isinstance(unit, Copy):
            return list(self._not_copied(unit.files[0], Status.ERROR, problem))
        return self._results(unit, self._failed(unit, problem))

    def _work(self, unit: Unit) -> list[Output]:
        if isinstance(unit, Copy):
            return [] if self.destination.is_in_place else self._copy(unit.files)
        if all(map(self._is_an_earlier_result, unit.models)):
            return list(leftovers.files_of(unit.models, Reason.OUTPUT))
        if clash := self._clash(unit):
            return self.failed(unit, clash)
        if all(model.problem for model in unit.models):
            return self._results(unit, self._examined(unit.models))
        models = [self._without_the_output(model) for model in unit.models]
        for _ in range(_ATTEMPTS_ON_A_CHANGING_INPUT):
            try:
                return self._unless_remembered(unit, models)
            except InputChangedError as error:
                problem = Problem(Code.INPUT_CHANGED, f"{error} changed while it was being checked and copied")
                models = [listed_again(self.storage, model) for model in models]
        return self.failed(unit, problem)

    def _unless_remembered(self, export: Export, models: list[FoundModel]) -> list[Output]:
        ledger = Ledger(self.storage, self.destination)
        key = ledger.key_of(models)
        page = ledger.read(key)
        asked = sorted(export.copies.items()), [model.may_lack_weights for model in models]
        request = reruns.request_of(self.settings, self._waived.in_force, asked)
        asks_paddle = self.options.prove or self.options.verify_with
        if not asks_paddle and (results := reruns.remembered(ledger, page, models, request)) is not None:
            return _as_done(results)
        convert = self._convert_archive if models[0].is_archive else self._convert_export
        results, published = convert(export, models, page)
        if published.page and not self.options.dry_run:
            ledger.write(key, published.page if asks_paddle else reruns.with_results(published.page, results, request))
        return _as_done(results) if published.was_done else results

    def _convert_export(self, export: Export, models: list[FoundModel], page: Page) -> tuple[list[Output], Published]:
        return self._publish(export, self._examined(models), page)

    def _publish(self, export: Export, examined: list[Examined], page: Page) -> tuple[list[Output], Published]:
        plans = [plan_for(one, self.destination) for one in examined if is_accepted(one)]
        published = self._publisher.publish([one.model for one in examined], plans, page)
        if objection := published.objection:
            examined = [one.blocked(objection) if is_accepted(one) else one for one in examined]
        examined = [leftovers.with_leftovers(one, published, self.destination) for one in examined]
        return self._results(export, examined), published

    def _convert_archive(self, export: Export, models: list[FoundModel], page: Page) -> tuple[list[Output], Published]:
        (model,) = models
        try:
            with unpacked(self.storage, model, self.selections) as contents:
                held = [inner.path for each in contents.exports for inner in each.models]
                if not any(map(self._is_wanted, (model.path, *held))):
                    return [LeftBehind(model.path, Reason.EXCLUDED)], Published()
                return self._repack(model, contents, page)
        except ArchiveError as error:
            return self._publish(export, [self._refused_archive(model, error)], page)

    def _repack(self, model: FoundModel, contents: Unpacked, page: Page) -> tuple[list[Output], Published]:
        """An archive is written whole or not at all."""
        inside = replace(self, storage=contents.archive, destination=Destination("", self.destination.format))
        records: list[Record] = []
        for export in contents.exports:
            examined = inside._examined(export.models)
            records += inside._records(export, inside._with_proofs(examined))
            for one in filter(is_accepted, examined):
                contents.add(plan_for(one, inside.destination))
        refused = next((record for record in records if not record.is_written), None)
        plans = [] if refused else [contents.plan(keeps_all=self.destination.is_in_place)]
        published = self._publisher.publish([model], plans, page)
        objection = published.objection
        if refused:
            objection = Problem(Code.EXPORT_INCOMPLETE, f"{refused.path}, in the same archive, was not written")
        if not objection:
            return [*records, *([] if self.destination.is_in_place else contents.left)], published
        whole = Examined(model, addressed(Outcome(status=Status.BLOCKED), self.options.targets[0]))
        remarks = leftovers.with_leftovers(whole, published, self.destination).outcome.diagnostics
        records = records or [Record.of(model.path, whole.outcome)]
        records = [self._waived.noted_in(record.held_back(objection.diagnostic(), remarks)) for record in records]
        return [*records, *leftovers.left_behind([model], [whole], self.destination)], published

    def _examined(self, models: list[FoundModel]) -> list[Examined]:
        asked = [self._examine(forms, self.options.targets) for forms in self._forms(models)]
        return _whole_or_none([self._checked(self._for_its_place(one)) for one in asked])

    def _checked(self, examined: Examined) -> Examined:
        if not (self.options.verify_with or self.options.prove or self.options.writes_onnx):
            return examined
        checked = guarded(partial(self._ask_real_paddle, examined))
        return self._error(examined.model, checked) if isinstance(checked, Problem) else checked

    def _ask_real_paddle(self, examined: Examined) -> Examined:
        target = self.options.targets[0]
        if self.options.verify_with:
            examined = verified(examined, self.options.verify_with, target)
        if self.options.writes_onnx:
            examined = exported(examined, target, self.storage, self.interpreters)
            target = target._replace(format=Format.ONNX)
        if self.options.prove:
            catalog = own_catalog(self.options)
            waived = self._waived.codes_for(as_unicode(examined.model.path))
            name = self.destination.path(examined.model, written_name(examined, self.destination))
            examined = proved(examined, target, self.storage, self.interpreters, self.selections, catalog, waived, name)
        return examined

    def _for_its_place(self, examined: Examined) -> Examined:
        name = self.destination.new_name
        if name and examined.outcome.status is Status.SKIPPED and not examined.model.is_archive:
            message = f"it could only be copied, and the copy would not be what the name {name} promises"
            return examined.blocked(Problem(Code.NOT_A_PROGRAM, message), "Name a folder as the output.")
        if self.options.writes_onnx and not (name or self.options.overwrite):
            examined = unless_it_displaces_an_export(examined, self.storage)
        return unless_it_overwrites(examined, self.destination)

    def _ask_pirlib(self, data: bytes, files: ModelFiles, model: FoundModel, targets: list[Target]) -> Outcome:
        options = self.options
        return pirlib.convert(
            data,
            to=self.target,
            source=options.source,
            exact=options.exact,
            allow=self._waived.codes_for(as_unicode(model.path)),
            only_needed=options.only_needed,
            patches=self.patches,
            files=files,
            runtime=options.runtime,
            catalog=own_catalog(options),
        )

    def _addressed(self, outcome: Outcome, model: FoundModel, targets: list[Target]) -> Outcome:
        return addressed(copied_if_waived(outcome, self._waived.codes_for(as_unicode(model.path))), targets[0])

    def _clash(self, export: Export) -> Problem | None:
        model = export.models[0]
        if export.rival:
            return Problem(Code.PATH_CLASH, f"{model.root} and {export.rival} both have {model.path}")
        return self._overlap(model.root) or self._confusion(entry for one in export.models for entry in one.entries)

    def _confusion(self, entries: Iterable[Entry]) -> Problem | None:
        for one, other in sorted({entry.lookalikes for entry in entries if entry.lookalikes}):
            if not self.options.dry_run and self.destination.confuses(self.storage, one, other):
                return Problem(Code.PATH_CLASH, f"the output's disk cannot tell {one} from {other}")
        return None

    def _overlap(self, root: str) -> Problem | None:
        if not self.knows_its_inputs and aliases.overlap(root, self.destination.root):
            return Problem(Code.PATH_CLASH, f"the output {self.destination.root} overlaps the input {root}")
        return None

    def _is_an_earlier_result(self, model: FoundModel) -> bool:
        """A link that leads a program onto its own place is a mistake, and publishing says so."""
        real_path = model.entry.real_path
        if not self.destination.holds(real_path):
            return False
        return real_path != paths.resolved(paths.join(self.destination.root, model.path))

    def _without_the_output(self, model: FoundModel) -> FoundModel:
        """A linked subfolder must not bring the output into itself."""
        kept = [e for e in model.companions if "/" not in e.name or not self.destination.holds(e.real_path)]
        return model._replace(companions=tuple(kept))

    def _with_proofs(self, examined: list[Examined]) -> list[Examined]:
        return [one._replace(proof=one.proof or NOTHING_TO_RUN) for one in examined] if self.options.prove else examined

    def _results(self, export: Export, examined: list[Examined]) -> list[Output]:
        left = leftovers.left_behind(export.models, examined, self.destination)
        return [*self._records(export, self._with_proofs(examined)), *left]

    def _copy(self, files: list[LooseFile]) -> list[Output]:
        first, *others = files
        if self.destination.holds(first.entry.real_path):
            return [LeftBehind(first.path, Reason.OUTPUT)]
        for other in others:
            if not self._are_equal(first, other):
                problem = Problem(Code.PATH_CLASH, f"{first.root} and {other.root} differ in {first.path}")
                return list(self._not_copied(first, Status.ERROR, problem))
        if clash := self._overlap(first.root) or self._confusion([first.entry]):
            return list(self._not_copied(first, Status.ERROR, clash))
        objection = self._mirror.copy(first)
        return list(self._not_copied(first, Status.BLOCKED, objection)) if objection else []

    def _are_equal(self, one: LooseFile, other: LooseFile) -> bool:
        if Kind.FOLDER in (one.entry.kind, other.entry.kind):
            return one.entry.kind is other.entry.kind
        return self.storage.holds(one.file, other.file)

    def _not_copied(self, loose: LooseFile, status: Status, problem: Problem) -> list[Record]:
        outcome = addressed(Outcome(status=status, diagnostics=[problem.diagnostic()]), self.options.targets[0])
        return [self._waived.noted_in(Record.of(loose.path, outcome))]


def _whole_or_none(examined: list[Examined]) -> list[Examined]:
    """`jit.load` opens all the methods of an export, so one that is refused holds the others back."""
    methods = [one for one in examined if one.model.name.endswith(".json")]
    refused = next((one for one in methods if not is_accepted(one)), None)
    if refused is None:
        return examined
    problem = Problem(Code.EXPORT_INCOMPLETE, f"{refused.model.name}, which is loaded with it, was not written")
    return [one.blocked(problem) if one in methods and is_accepted(one) else one for one in examined]


def _as_done(results: list[Output]) -> list[Output]:
    return [*results, *(AlreadyDone(one.path) for one in results if isinstance(one, Record) and one.is_written)]
