"""Convert the programs of one export, and publish them together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from msgspec import structs

import pirlib
from pipelines.discovery.found import FoundModel, LeftBehind, LooseFile, Reason
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import name_in
from pipelines.discovery.search import listed_again
from pipelines.publishing.destination import Destination
from pipelines.publishing.publisher import InputChangedError, Published, Publisher, PublishPlan, usual_weights
from pipelines.real_paddle.interpreters import Interpreters
from pipelines.report.records import Record, as_unicode
from pipelines.storage import STAGING, aliases, paths
from pipelines.storage.local import prune
from pipelines.storage.store import Entry, Kind
from pipelines.work.checking import NOTHING_TO_RUN, proved, verified
from pipelines.work.options import own_catalog
from pipelines.work.plans import is_accepted, plan_for, unless_it_overwrites
from pipelines.work.tasks import Examined, Output, Task, guarded
from pipelines.work.units import Copy, Export, Unit
from pirlib import Code, Diagnostic, ModelFiles, Outcome, Severity, Status
from pirlib.diagnostics.findings import Problem
from pirlib.model.conversion import addressed
from pirlib.model.outcome import copied_if_waived
from pirlib.patch.chain import PatchChain
from pirlib.targets.target import Target

_ATTEMPTS_ON_A_CHANGING_INPUT = 3


@dataclass(frozen=True)
class ConvertTask(Task):
    destination: Destination
    target: str
    patches: PatchChain | None = None
    knows_its_inputs: bool = False
    """Then they were held against the output before the run. Others are, model by model."""
    interpreters: Interpreters = field(default_factory=Interpreters)
    selections: Sequence[Selection] = ()
    """What they exclude is not opened, even for the inputs of a proof."""

    @property
    def _publisher(self) -> Publisher:
        return Publisher(self.storage, self.destination, self.options.dry_run)

    def rest(self) -> None:
        prune(paths.join(self.destination.root, STAGING))

    def failed(self, unit: Unit, problem: Problem) -> list[Output]:
        if isinstance(unit, Copy):
            return self._not_copied(unit.files[0], Status.ERROR, problem)
        return self._results(unit, self._failed(unit, problem))

    def _work(self, unit: Unit) -> list[Output]:
        if isinstance(unit, Copy):
            return self._copy(unit.files)
        if all(map(self._is_an_earlier_result, unit.models)):
            return list(self._left_behind(unit.models, [], Reason.OUTPUT))
        if clash := self._clash(unit):
            return self.failed(unit, clash)
        models = [self._without_the_output(model) for model in unit.models]
        for _ in range(_ATTEMPTS_ON_A_CHANGING_INPUT):
            try:
                return self._results(unit, self._convert_and_publish(models))
            except InputChangedError as error:
                problem = Problem(Code.INPUT_CHANGED, f"{error} changed while it was being checked and copied")
                models = [listed_again(self.storage, model) for model in models]
        return self.failed(unit, problem)

    def _convert_and_publish(self, models: list[FoundModel]) -> list[Examined]:
        asked = [self._examine(forms, self.options.targets) for forms in self._forms(models)]
        examined = _whole_or_none([self._checked(self._for_its_place(one)) for one in asked])
        if all(model.problem for model in models):
            return examined
        plans = [plan_for(one, self.destination) for one in examined if is_accepted(one)]
        present = self._publisher.present([one.model for one in examined], plans)
        objection, removed = self._publisher.publish(plans, present) if plans else Published()
        if objection:
            examined = [one.blocked(objection) if is_accepted(one) else one for one in examined]
        for path in removed:
            del present[path]
            examined = [_with_removal(one, path) if is_accepted(one) else one for one in examined]
        return [self._with_leftovers(one, present) for one in examined]

    def _checked(self, examined: Examined) -> Examined:
        if not (self.options.verify_with or self.options.prove):
            return examined
        checked = guarded(partial(self._ask_real_paddle, examined))
        return self._error(examined.model, checked) if isinstance(checked, Problem) else checked

    def _ask_real_paddle(self, examined: Examined) -> Examined:
        target = self.options.targets[0]
        if self.options.verify_with:
            examined = verified(examined, self.options.verify_with, target)
        if self.options.prove:
            catalog = own_catalog(self.options)
            waived = self._waived.codes_for(as_unicode(examined.model.path))
            examined = proved(examined, target, self.storage, self.interpreters, self.selections, catalog, waived)
        return examined

    def _for_its_place(self, examined: Examined) -> Examined:
        name = self.destination.new_name
        if name and examined.outcome.status is Status.SKIPPED:
            message = f"it could only be copied, and the copy would not be what the name {name} promises"
            return examined.blocked(Problem(Code.NOT_A_PROGRAM, message), "Name a folder as the output.")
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
        return self._overlap(model.root)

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

    def _with_leftovers(self, examined: Examined, present: dict[str, Entry]) -> Examined:
        model, outcome = examined.model, examined.outcome
        translation = name_in(self.destination.format, model.name)
        companions = [entry.name for entry in model.companions] if is_accepted(examined) else []

        def is_there(name: str) -> bool:
            return self.destination.path(model, name) in present

        if not is_accepted(examined) and is_there(model.name):
            what = "this model as an earlier run wrote it"
        elif outcome.data is None and translation not in (model.name, *companions) and is_there(translation):
            what = "an earlier translation of this model"
        elif not model.weights and not outcome.weight_files and is_there(usual_weights(model)):
            what = "weights from an earlier run"
        else:
            return examined
        stale = Problem(Code.STALE_OUTPUT, f"the output still holds {what}").diagnostic()
        return examined._replace(outcome=structs.replace(outcome, diagnostics=[*outcome.diagnostics, stale]))

    def _results(self, export: Export, examined: list[Examined]) -> list[Output]:
        if self.options.prove:
            examined = [one._replace(proof=one.proof or NOTHING_TO_RUN) for one in examined]
        plans = [plan_for(one, self.destination) for one in examined if is_accepted(one)]
        refused = [one.model for one in examined if not is_accepted(one) and one.model.entry.name]
        results: list[Output] = [
            *self._records(export, examined),
            *self._left_behind(refused, plans, Reason.REFUSED),
        ]
        for model, *_ in plans:
            written = name_in(self.destination.format, model.name)
            results += [LeftBehind(paths.join(model.folder, n), Reason.STALE) for n in model.stale if n != written]
        if plans and not self.destination.new_name:  # What `_without_the_output` took from them.
            accepted = {plan.model.path for plan in plans}
            originals = [model for model in export.models if model.path in accepted]
            results += self._left_behind(originals, plans, Reason.OUTPUT)
        return results

    def _left_behind(self, models: list[FoundModel], plans: list[PublishPlan], reason: Reason) -> Iterator[LeftBehind]:
        planned = {entry.name for model, *_ in plans for entry in (model.entry, *model.companions)}
        for model in models:
            for entry in (model.entry, *model.companions):
                if entry.name not in planned:
                    yield LeftBehind(paths.join(model.folder, entry.name), reason)

    def _copy(self, files: list[LooseFile]) -> list[Output]:
        first, *others = files
        if self.destination.holds(first.entry.real_path):
            return [LeftBehind(first.path, Reason.OUTPUT)]
        for other in others:
            if not self._are_equal(first, other):
                problem = Problem(Code.PATH_CLASH, f"{first.root} and {other.root} differ in {first.path}")
                return self._not_copied(first, Status.ERROR, problem)
        if overlap := self._overlap(first.root):
            return self._not_copied(first, Status.ERROR, overlap)
        objection = self._publisher.copy(first)
        return self._not_copied(first, Status.BLOCKED, objection) if objection else []

    def _are_equal(self, one: LooseFile, other: LooseFile) -> bool:
        if Kind.FOLDER in (one.entry.kind, other.entry.kind):
            return one.entry.kind is other.entry.kind
        return self.storage.holds(one.file, other.file)

    def _not_copied(self, loose: LooseFile, status: Status, problem: Problem) -> list[Output]:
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


def _with_removal(examined: Examined, path: str) -> Examined:
    message = f"the output's earlier {path} belongs to what is now replaced, and goes with it"
    note = Diagnostic(
        Code.STALE_OUTPUT, Severity.INFO, message, "None is needed, unless a server still names that file."
    )
    return examined._replace(
        outcome=structs.replace(examined.outcome, diagnostics=[*examined.outcome.diagnostics, note])
    )
