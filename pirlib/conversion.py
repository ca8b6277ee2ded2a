"""Convert one model: find its source, apply the plan, then load the written bytes again and verify them."""

from __future__ import annotations

import os

from msgspec import structs

from pirlib.codes import Code, Severity
from pirlib.diagnostics import Diagnostic, FormatError, Problem, has_errors, merged
from pirlib.hazards import find_hazards
from pirlib.model import Model, ModelFiles, check_weights, collector_paused, unusable
from pirlib.outcome import Outcome, Status
from pirlib.patch.chain import PatchChain
from pirlib.patch.editor import EVERY_OPERATOR, Change
from pirlib.patch.steps import run
from pirlib.releases import Release, shipped_releases, span
from pirlib.serde import codec, weights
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
        model = Model(data, claimed)
    except FormatError as error:
        return structs.replace(unusable(error.problem), target_release=target.name)
    if has_errors(model.notes):
        outcome = Outcome(status=Status.BLOCKED)
    else:
        outcome = _Conversion(model, target, exact).run(data, chain, files)
    return structs.replace(
        outcome,
        diagnostics=merged(model.notes + outcome.diagnostics),
        file_version=model.file_version,
        source_releases=[release.name for release in model.placement.candidates],
        target_release=target.name,
    )


class _Conversion:
    def __init__(self, model: Model, target: Release, must_be_exact: bool) -> None:
        self.model, self.editor, self.target, self.must_be_exact = model, model.editor, target, must_be_exact
        self.source = model.placement.source

    def run(self, data: bytes, chain: PatchChain | None, files: ModelFiles | None) -> Outcome:
        if chain:
            self._move_with(chain)
        else:
            self.model.move_to(self.target)
        found, changes = self.model.findings(), self._changes()
        if changes:
            self.model.program.version = self.target.file_version
            data = codec.dumps(self.model.program)
        survey = Survey(codec.loads_compact(data) if changes else self.model.program)
        checked = survey.diagnostics(self.target)
        if has_errors(found) or has_errors(checked):
            return self._failure(found)
        if found and self.must_be_exact:
            operators = ", ".join(dict.fromkeys(d.operator or "" for d in found))
            return self._blocked([*found, Problem(Code.NOT_EXACT, f"outputs may differ at {operators}").diagnostic()])

        checked += check_weights(survey, files)
        if has_errors(checked):
            return Outcome(status=Status.INVALID, exact=not found, diagnostics=found + checked)
        checked += [d for d, _ in find_hazards(survey, self.source, [self.target], files and files.program_name)]
        status = Status.CONVERTED if changes else Status.UNCHANGED
        return Outcome(status=status, exact=not found, data=data, changes=changes, diagnostics=found + checked)

    def _move_with(self, chain: PatchChain) -> None:
        """A user's patches sit on top of the shipped ones: they come last going up, and are undone first."""
        model, to_version = self.model, self.target.file_version
        version = model.file_version if model.file_version <= to_version else self.source.file_version
        order = self._weight_order()
        run(chain.downgrade(version, to_version), self.editor)
        model.move_to(self.target)
        self.editor.origins = {}
        run(chain.upgrade(version, to_version), self.editor)
        if order != self._weight_order():
            message = "after the patches, the parameters no longer sort in the order of the weights file"
            self.editor.diagnostics.append(Problem(Code.WEIGHTS_REORDERED, message).diagnostic())

    def _weight_order(self) -> list[list[object]]:
        """Group the stored parameters by name, in the order in which Paddle will read their records."""
        holders = [op for name in weights.HOLDERS for op in self.editor.find(name)]
        names = {op: name for op in holders if (name := weights.stored_name(op)) is not None}
        groups: dict[str, list[object]] = {}
        for op in sorted(names, key=names.__getitem__):
            groups.setdefault(names[op], []).append(op)
        return list(groups.values())

    def _changes(self) -> list[Change]:
        model, target = self.model, self.target
        steps = [f"repair {problem.code}" for problem in model.repairs]
        if model.file_version != target.file_version:
            steps.append(f"stamp file version {target.file_version}")
        return self.editor.changes() + [Change(target.name, EVERY_OPERATOR, step) for step in steps]

    def _failure(self, found: list[Diagnostic]) -> Outcome:
        """Tell a damaged model from a sound one that cannot get there. Pointers refer to the input."""
        refused = {d.pointer for d in found if d.severity is Severity.ERROR}
        checked = Survey(self.model.program, self.editor.locator).diagnostics(self.target)
        found = found + [d for d in checked if d.severity is Severity.ERROR and d.pointer not in refused]
        self.editor.rollback()
        failing = {d.pointer for d in found if d.severity is Severity.ERROR}
        if damage := [d for d in self.model.damage() if d.pointer in failing]:
            return Outcome(status=Status.INVALID, diagnostics=damage)
        return self._blocked(found)

    def _blocked(self, found: list[Diagnostic]) -> Outcome:
        self.editor.rollback()
        trials = self.model.trials(list(shipped_releases()))
        reachable = [
            r for r, trial in trials.items() if not trial.errors and not (self.must_be_exact and trial.warnings)
        ]
        if reachable and self.target not in reachable:
            advice = f"The oldest release that it can reach is {reachable[0]}; it can reach {span(reachable)}. "
            found = [structs.replace(d, remedy=advice + d.remedy) if d.severity is Severity.ERROR else d for d in found]
        return Outcome(status=Status.BLOCKED, exact=all(d.severity is Severity.ERROR for d in found), diagnostics=found)
