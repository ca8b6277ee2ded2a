"""One model's row of the compatibility matrix, from the file alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Diagnostic, FormatError, Problem, has_errors, merged
from pirlib.hazards.rules import find_hazards
from pirlib.ir.attribute_list import read_entries, write_entries
from pirlib.ir.nodes import Operation, Program
from pirlib.memo import Memo
from pirlib.model.loaded import Model, ModelFiles, Trial, check_weights, collector_paused, unusable
from pirlib.model.outcome import Cell, Outcome, Status, Verdict
from pirlib.model.provenance import NIGHTLY
from pirlib.patch.catalog import shipped_catalog
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.steps import run
from pirlib.targets.releases import Release, shipped_releases, span
from pirlib.verifier.forms import Form, problems_in, weigh


@collector_paused()
def audit(
    data: bytes, *, to: Iterable[str] = (), source: str | None = None, files: ModelFiles | None = None
) -> Outcome:
    """Say how a program fares in each release of `to`, by default in all. Nothing is written.

    The matrix is about the program. With `files` the weights are checked too, and show in the diagnostics.
    """
    releases = shipped_releases()
    targets = releases.selected(to)
    claimed = releases.named(source) if source else None
    try:
        model = Model(data, claimed)
    except FormatError as error:
        return with_uniform_matrix(unusable(error.problem), targets)
    if has_errors(model.notes):
        outcome = with_uniform_matrix(Outcome(status=Status.AUDITED, diagnostics=model.notes), targets)
    elif damage := model.damage():
        outcome = with_uniform_matrix(Outcome(status=Status.INVALID, diagnostics=merged(damage)), targets)
    else:
        outcome = _audit_sound_model(model, targets, files)
    sources = [release.name for release in model.placement.candidates]
    return structs.replace(outcome, file_version=model.file_version, source_releases=sources)


def with_uniform_matrix(outcome: Outcome, targets: Sequence[Release]) -> Outcome:
    """A damaged model runs nowhere; of one that could not be examined, nothing is known."""
    verdict = Verdict.BLOCKED if outcome.status is Status.INVALID else Verdict.UNKNOWN
    codes = tuple(dict.fromkeys(d.code for d in outcome.diagnostics))
    return structs.replace(outcome, matrix=[Cell(target.name, verdict, codes=codes) for target in targets])


def _audit_sound_model(model: Model, targets: list[Release], files: ModelFiles | None) -> Outcome:
    trials = model.trials(targets)
    findings, verdicts = {}, {}
    for target, trial in trials.items():
        obstacles = [] if trial.errors else list(_obstacles(model, trial, target))
        findings[target], verdicts[target] = trial.errors or obstacles + trial.warnings, _verdict(trial, obstacles)

    source, reachable = model.placement.source, [target for target in targets if not trials[target].errors]
    for hazard, threatened in find_hazards(model.survey, source, reachable, files and files.program_name):
        for target in threatened:
            findings[target].append(hazard)
    general = [d for d in model.survey.diagnostics(source) if d.severity is not Severity.ERROR]
    of_weights = check_weights(model.survey, files)
    matrix = [
        Cell(target.name, verdicts[target], not trials[target].warnings or bool(trials[target].errors),
             tuple(dict.fromkeys(d.code for d in findings[target])))
        for target in targets
    ]  # fmt: skip
    return Outcome(
        status=Status.INVALID if has_errors(of_weights) else Status.AUDITED,
        exact=all(cell.exact for cell in matrix),
        diagnostics=merged([*model.notes, *of_weights, *_across_releases(findings), *general]),
        matrix=matrix,
    )


def _verdict(trial: Trial, obstacles: list[Diagnostic]) -> Verdict:
    if trial.errors:
        return Verdict.UNKNOWN if all(d.code == Code.UNKNOWN_OPERATOR for d in trial.errors) else Verdict.BLOCKED
    return Verdict.CONVERTIBLE if obstacles else Verdict.AS_IS


def _obstacles(model: Model, trial: Trial, release: Release) -> Iterator[Diagnostic]:
    """Yield what keeps the untouched file from running in `release` with the same outputs."""

    def obstacle(message: str) -> Diagnostic:
        return Problem(Code.NEEDS_CONVERSION, message).diagnostic()

    yield from (obstacle(repair.message) for repair in model.repairs)
    if model.file_version == NIGHTLY and not release.loads_nightly:
        yield obstacle(f"Paddle {release} does not load the file version of nightly builds")
    problems = _problems_as_loaded(model.file_version, release)
    failing = set()
    for form, ops in model.placement.forms.items():
        for problem in problems[form][:1]:
            failing.add(form.name)
            yield structs.replace(model.editor.locator.at(ops[0], obstacle(problem.message)), count=len(ops))
    for operator in trial.mended:
        if operator not in failing:
            yield structs.replace(
                obstacle(f"as it is, Paddle {release} fails or gives other results"), operator=operator
            )


@lru_cache(maxsize=64)
def _problems_as_loaded(file_version: int, release: Release) -> Memo[Form, tuple[Problem, ...]]:
    """Map each form to what is wrong with it after Paddle's loader has applied its own patches."""
    steps = shipped_catalog().native_steps(file_version, release)

    def check(form: Form) -> tuple[Problem, ...]:
        op = Operation(form.tag, write_entries(read_entries(form.raw_attributes)))
        run(steps, Editor(Program.of([op])))
        return problems_in(release)[form._replace(raw_attributes=bytes(op.raw_attributes))]

    return Memo(check, weigh)


def _across_releases(findings: dict[Release, list[Diagnostic]]) -> Iterator[Diagnostic]:
    """State once, with its releases, what several have in common."""
    shared: dict[tuple[Diagnostic, tuple[str, ...]], list[Release]] = defaultdict(list)
    for release, diagnostics in findings.items():
        for d in merged(diagnostics):
            shared[structs.replace(d, message=""), tuple(d.message.split(f"Paddle {release}"))].append(release)
    for (d, wording), releases in shared.items():
        message = f"Paddle {span(releases)}".join(wording)
        yield structs.replace(d, message=message, releases=tuple(release.name for release in releases))
