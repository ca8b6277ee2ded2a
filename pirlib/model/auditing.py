"""One model's row of the compatibility matrix, from the file alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import (
    Diagnostic,
    Finding,
    FormatError,
    Problem,
    errors,
    folded,
    inexact,
    merged,
    worded,
)
from pirlib.hazards.registry import CURES
from pirlib.ir.nodes import Operation, Program
from pirlib.memo import Memo
from pirlib.model.files import ModelFiles, check_weights_file
from pirlib.model.legacy_files import AtHome, at_home
from pirlib.model.outcome import (
    Cell,
    Outcome,
    Status,
    Verdict,
    as_warnings,
    past_converting,
    untranslated,
    unusable,
    without_dead_ends,
)
from pirlib.model.provenance import NIGHTLY
from pirlib.model.reading import UntranslatableError
from pirlib.model.stages import Model, load
from pirlib.model.trials import Trial, damage, survey_at_source, try_target
from pirlib.patch.catalog import Catalog, CatalogLike, catalog_from
from pirlib.patch.chain import ChainLike, PatchChain, chain_from
from pirlib.rewriting.editor import EVERY_OPERATOR, Editor
from pirlib.rewriting.steps import apply_steps
from pirlib.targets.release import Release, span
from pirlib.targets.target import Runtime, Target, named_together
from pirlib.verifier.forms import Form, problems_in, weigh


def audit(
    data: bytes,
    *,
    to: Iterable[str] = (),
    source: str | None = None,
    files: ModelFiles | None = None,
    runtime: str = Runtime.PREDICTOR,
    patches: ChainLike = None,
    catalog: CatalogLike = None,
) -> Outcome:
    """Say how a program fares in each target of `to`, by default in all releases. Nothing is written.

    The matrix is about the program, as `runtime` runs it. With `files` the weights are checked too,
    and show in the diagnostics. `patches` and `catalog` are those of `convert`.
    """
    catalog = catalog_from(catalog)
    chain = chain_from(patches)
    targets = catalog.releases.targets(to, runtime)
    claimed = catalog.releases.named(source) if source else None
    try:
        homes = {t: home for t in targets if not chain and (home := at_home(data, files, catalog.releases, t))}
        others = [target for target in targets if target not in homes]
        outcome = _loaded_and_audited(data, files, catalog, claimed, others, chain) if others else None
    except FormatError as error:
        outcome = with_uniform_matrix(unusable(error.problem), targets)
    else:
        for target, home in homes.items():
            outcome = _with_home(outcome, home, target)
    assert outcome
    return structs.replace(without_dead_ends(outcome), runtime=runtime)


def _loaded_and_audited(
    data: bytes,
    files: ModelFiles | None,
    catalog: Catalog,
    claimed: Release | None,
    targets: list[Target],
    own_patches: PatchChain | None,
) -> Outcome:
    try:
        model = load(data, files, catalog, claimed)
    except UntranslatableError as error:
        return with_uniform_matrix(untranslated(error.legacy), targets)
    outcome = _audit(model, targets, files, own_patches)
    return model.origin.of(structs.replace(outcome, patch_entries=sorted(model.editor.matched_entries)))


def _with_home(others: Outcome | None, home: AtHome, target: Target) -> Outcome:
    """Add the column of Paddle 2.6, which is the first, for a legacy file that it needs no translation of."""
    verdict = Verdict.UNKNOWN if home.findings else Verdict.AS_IS
    cell = Cell(target.release_name, verdict, codes=_codes(home.findings), target=target.name)
    said = [finding.worded(str(target), (target.name,)) for finding in home.findings]
    if others is None:
        status = Status.INVALID if errors(home.of_weights) else Status.AUDITED
        others = home.origin.of(Outcome(status=status, diagnostics=worded(home.of_weights, str(target))))
    return structs.replace(others, matrix=[cell, *others.matrix], diagnostics=merged(others.diagnostics + said))


def with_uniform_matrix(outcome: Outcome, targets: Sequence[Target]) -> Outcome:
    """A damaged model runs nowhere; of one that could not be examined, nothing is known."""
    verdict = Verdict.BLOCKED if outcome.status is Status.INVALID else Verdict.UNKNOWN
    codes = tuple(dict.fromkeys(d.code for d in outcome.diagnostics))
    return structs.replace(outcome, matrix=[Cell(t.release_name, verdict, True, codes, t.name) for t in targets])


def _audit(model: Model, targets: list[Target], files: ModelFiles | None, own_patches: PatchChain | None) -> Outcome:
    saver = f"Paddle {span(model.provenance.candidates[-1:])}"
    if errors(model.notes):
        return with_uniform_matrix(Outcome(status=Status.AUDITED, diagnostics=worded(model.notes, saver)), targets)
    at_source = survey_at_source(model)
    faults = damage(model, at_source)
    trials = [] if faults and not own_patches else [try_target(model, at_source, t, own_patches) for t in targets]
    if faults := [f for f in faults if all(f.pointer in [error.pointer for error in t.errors] for t in trials)]:
        if model.legacy:  # What is wrong with a translation is not the file's fault.
            return with_uniform_matrix(untranslated(model.legacy._replace(findings=faults)), targets)
        return with_uniform_matrix(Outcome(status=Status.INVALID, diagnostics=worded(faults, saver)), targets)

    matrix = []
    by_target = {}
    for target, trial in zip(targets, trials, strict=True):
        cell, by_target[target] = _judge(model, trial, target)
        matrix.append(cell)
    of_weights = check_weights_file(at_source, files).findings
    remarks = [f for f in at_source.findings(model.provenance.source) if f.severity is not Severity.ERROR]
    return Outcome(
        status=Status.INVALID if errors(of_weights) else Status.AUDITED,
        exact=all(cell.exact for cell in matrix),
        diagnostics=merged(
            [*worded(model.notes + of_weights, saver), *_across_targets(by_target), *worded(remarks, saver)]
        ),
        matrix=matrix,
    )


def _judge(model: Model, trial: Trial, target: Target) -> tuple[Cell, list[Finding]]:
    """Return the target's cell, and the findings behind it."""
    if trial.errors:
        stays_legacy = model.legacy and not target.is_legacy
        is_unknown = stays_legacy or all(e.code == Code.UNKNOWN_OPERATOR or e.is_novel for e in trial.errors)
        verdict = Verdict.UNKNOWN if is_unknown else Verdict.BLOCKED
        cell = Cell(target.release_name, verdict, codes=_codes(trial.errors), target=target.name)
        refusals = past_converting(trial.errors, model.provenance.source, target.release)
        return cell, as_warnings(refusals) if stays_legacy else refusals
    adaptation = trial.adaptation
    locator = model.editor.locator
    obstacles = list(_obstacles(model, trial, target))
    obstacles += [threat.finding(locator, is_curable=True) for threat in adaptation.new_cures]
    findings = obstacles + adaptation.findings + [threat.finding(locator) for threat in adaptation.threats]
    cell = Cell(
        target.release_name,
        Verdict.CONVERTIBLE if obstacles else Verdict.AS_IS,
        exact=not inexact(findings),
        codes=_codes(findings),
        target=target.name,
        at_risk=adaptation.at_risk,
    )
    return cell, findings


def _codes(findings: list[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(finding.code for finding in findings))


def _obstacle(message: str = "", of_target: str = "") -> Finding:
    return Problem(Code.NEEDS_CONVERSION, message, of_target).finding()


def _obstacles(model: Model, trial: Trial, target: Target) -> Iterator[Finding]:
    """Yield what keeps the untouched file from running in the target with the same outputs."""
    yield from trial.adaptation.closed_gaps
    for change in trial.patched:
        operator = None if change.operator == EVERY_OPERATOR else change.operator
        yield structs.replace(_obstacle(f"your patch {change.release} applies: {change.step}"), operator=operator)
    if model.legacy and target.is_on_the_line:
        yield from (defect.finding() for defect in model.repairs)
    elif model.legacy:
        yield _obstacle(of_target="may read this legacy file as it is, but only what pirfleet writes for it is checked")
    elif target.is_legacy:
        yield _obstacle(of_target="reads only the legacy format")
    else:
        if target.is_consumer and trial.adaptation.spent_cures:
            yield _obstacle("the file holds operators that an earlier conversion added for Paddle", "may lack them")
        elif withdrawn := sorted({name for _, name in trial.adaptation.spent_cures} - CURES.keys()):
            yield _obstacle(f"the file holds the cure {withdrawn[0]}, which can itself break a model")
        yield from _obstacles_in(target.release, model, trial)


def _obstacles_in(release: Release, model: Model, trial: Trial) -> Iterator[Finding]:
    file_version = model.provenance.file_version
    yield from (_obstacle(repair.message) for repair in model.repairs)
    if file_version == NIGHTLY and not release.loads_nightly:
        yield _obstacle(of_target="does not load the file version of nightly builds")
    problems = _problems_as_loaded(model.catalog, file_version, release)
    failing = set()
    for form, ops, _ in model.provenance.witnesses:
        for problem in problems[form][:1]:
            failing.add(form.name)
            found = model.editor.locator.at(ops[0], _obstacle(problem.message, problem.of_target))
            yield structs.replace(found, count=len(ops))
    for operator in trial.meaning_changed:
        if operator not in failing:
            yield structs.replace(
                _obstacle(of_target="fails on it as it is, or gives other results"), operator=operator
            )


@lru_cache(maxsize=64)
def _problems_as_loaded(catalog: Catalog, file_version: int, release: Release) -> Memo[Form, tuple[Problem, ...]]:
    """Map each form to what is wrong with it after Paddle's loader has applied its own patches."""
    steps = catalog.native_steps(file_version, release)

    def patch(op: Operation) -> None:
        apply_steps(steps, Editor(Program.of([op])))

    return Memo(lambda form: problems_in(release)[form.after(patch)], weigh)


def _across_targets(by_target: dict[Target, list[Finding]]) -> Iterator[Diagnostic]:
    """State once, with its targets, what several have in common."""
    shared: dict[Finding, list[Target]] = defaultdict(list)
    for target, findings in by_target.items():
        for finding in folded(findings):
            shared[finding].append(target)
    for finding, targets in shared.items():
        yield finding.worded(named_together(targets), tuple(target.name for target in targets))
