"""Convert one model: find its source, apply the plan, then load the written bytes again and verify them."""

from __future__ import annotations

import os

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Diagnostic, FormatError, Problem, has_errors, merged
from pirlib.hazards.rules import find_hazards
from pirlib.ir.nodes import Program
from pirlib.model.loaded import Model, ModelFiles, check_weights, collector_paused, unusable
from pirlib.model.outcome import Outcome, Status
from pirlib.model.own_patches import move_with
from pirlib.patch.chain import PatchChain
from pirlib.rewriting.editor import EVERY_OPERATOR, Change
from pirlib.serde import codec
from pirlib.targets.releases import Release, shipped_releases, span
from pirlib.verifier.survey import Survey


@collector_paused()
def convert(
    data: bytes,
    *,
    to: str,
    source: str | None = None,
    exact: bool = False,
    patches: PatchChain | str | os.PathLike[str] | None = None,
    files: ModelFiles | None = None,
) -> Outcome:
    """Make a program run in the release, series or consumer `to` with the same outputs, or say why not.

    `source` settles which release saved it where the file leaves doubt. `exact` blocks a model whose outputs
    may differ. `patches` is a folder of your own `N.yaml` files. With `files`, the weights are checked too.
    A bad model gives diagnostics; a bad argument raises `ConfigError`.
    """
    releases = shipped_releases()
    target, claimed = releases.named(to), releases.named(source) if source else None
    chain = patches if patches is None or isinstance(patches, PatchChain) else PatchChain.read(patches)
    try:
        outcome = _Conversion(data, claimed, target, chain, exact).outcome(files)
    except FormatError as error:
        outcome = unusable(error.problem)
    return structs.replace(outcome, target_release=target.name)


class _Conversion:
    def __init__(
        self, data: bytes, claimed: Release | None, target: Release, chain: PatchChain | None, must_be_exact: bool
    ) -> None:
        """Make the converted bytes. The model is not kept: loading them is a fifth faster in the memory it frees."""
        self._input, self._claimed, self._target, self._chain = data, claimed, target, chain
        self._must_be_exact = must_be_exact
        model = self._moved_model()
        self._notes, self._candidates, self._file_version = model.notes, model.placement.candidates, model.file_version
        self._found, self._changes = model.findings(), _changes(model, target)
        model.program.version = target.file_version
        self._written: bytes | Program = codec.dumps(model.program) if self._changes else model.program

    def outcome(self, files: ModelFiles | None) -> Outcome:
        outcome = Outcome(status=Status.BLOCKED) if has_errors(self._notes) else self._verified(files)
        return structs.replace(
            outcome,
            diagnostics=merged(self._notes + outcome.diagnostics),
            file_version=self._file_version,
            source_releases=[release.name for release in self._candidates],
        )

    def _moved_model(self) -> Model:
        model = Model(self._input, self._claimed)
        if has_errors(model.notes):
            return model
        if self._chain:
            move_with(self._chain, model, self._target, source_is_known=self._claimed is not None)
        else:
            model.move_to(self._target)
        return model

    def _verified(self, files: ModelFiles | None) -> Outcome:
        found, written = self._found, self._written
        survey = Survey(codec.loads_compact(written) if isinstance(written, bytes) else written)
        checked = survey.diagnostics(self._target)
        if has_errors(found) or has_errors(checked):
            return self._failure(checked)
        if found and self._must_be_exact:
            operators = ", ".join(dict.fromkeys(d.operator or "" for d in found))
            refusal = Problem(Code.NOT_EXACT, f"outputs may differ at {operators}").diagnostic()
            return self._blocked(Model(self._input, self._claimed), [*found, refusal])

        checked += check_weights(survey, files)
        if has_errors(checked):
            return Outcome(status=Status.INVALID, exact=not found, diagnostics=found + checked)
        hazards = find_hazards(survey, self._candidates[-1], [self._target], files and files.program_name)
        return Outcome(
            status=Status.CONVERTED if self._changes else Status.UNCHANGED,
            exact=not found,
            data=written if isinstance(written, bytes) else self._input,
            changes=self._changes,
            diagnostics=found + checked + [hazard for hazard, _ in hazards],
        )

    def _failure(self, of_written: list[Diagnostic]) -> Outcome:
        """Tell a damaged model from a sound one that cannot get there, with pointers into the input."""
        model = self._moved_model()
        refused = {d.pointer for d in _errors(self._found)}
        checked = _errors(Survey(model.program, model.editor.locator).diagnostics(self._target)) or _errors(of_written)
        found = self._found + [self._blaming_patches(d) for d in checked if d.pointer not in refused]
        model.editor.rollback()
        failing = {d.pointer for d in _errors(found)}
        if damage := [d for d in model.damage() if d.pointer in failing]:
            return Outcome(status=Status.INVALID, diagnostics=damage)
        return self._blocked(model, found)

    def _blaming_patches(self, error: Diagnostic) -> Diagnostic:
        shipped = [release.name for release in shipped_releases()]
        own = [c.release for c in self._changes if c.release not in shipped and c.operator in (error.operator, "*")]
        remedy = (
            f"Your patch {own[-1]} changes this operator; make the result fit Paddle {self._target}." if own else ""
        )
        return structs.replace(error, remedy=remedy or error.remedy)

    def _blocked(self, model: Model, found: list[Diagnostic]) -> Outcome:
        trials = model.trials(list(shipped_releases()))
        reachable = [
            r for r, trial in trials.items() if not trial.errors and not (self._must_be_exact and trial.warnings)
        ]
        if reachable and self._target not in reachable:
            advice = f"The oldest release that it can reach is {reachable[0]}; it can reach {span(reachable)}. "
            found = [structs.replace(d, remedy=advice + d.remedy) if d.severity is Severity.ERROR else d for d in found]
        return Outcome(status=Status.BLOCKED, exact=found == _errors(found), diagnostics=found)


def _errors(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return [d for d in diagnostics if d.severity is Severity.ERROR]


def _changes(model: Model, target: Release) -> list[Change]:
    steps = [f"repair {problem.code}" for problem in model.repairs]
    if model.file_version != target.file_version:
        steps.append(f"stamp file version {target.file_version}")
    return model.editor.changes() + [Change(target.name, EVERY_OPERATOR, step) for step in steps]
