"""Find out what a model would meet in some targets, without writing it. Audits and conversions both go by this."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import MENDED_BY_CONVERTING, Code
from pirlib.diagnostics.findings import Finding, Problem, errors
from pirlib.ir.nodes import Operation, Program
from pirlib.memo import Memo
from pirlib.model.newer_paddle import UNKNOWN_SAVER
from pirlib.model.provenance import NIGHTLY
from pirlib.model.stages import Adaptation, Model, adapt, move
from pirlib.patch.catalog import Catalog
from pirlib.patch.chain import PatchChain
from pirlib.rewriting.editor import EVERY_OPERATOR, Editor
from pirlib.rewriting.registry import CURES
from pirlib.rewriting.steps import apply_steps
from pirlib.rules.hazards import known_hazards
from pirlib.targets.release import Release
from pirlib.targets.target import Target
from pirlib.verifier.forms import Form, problems_in, weigh
from pirlib.verifier.survey import Survey

# These keep a sound program out of a release; any other error means that the program is damaged.
_OUT_OF_REACH = (Code.MISSING_OPERATOR, Code.UNKNOWN_OPERATOR, Code.NO_KERNEL, Code.ATTRIBUTE_TOO_NEW)
_INCOMPLETE_CATALOG = (
    "The patch in your catalog may lack a step for this operator: `pirfleet patch check --catalog DIR` names what it "
    "leaves unexplained. If it names nothing, restore the file."
)


class Assessment(NamedTuple):
    at_source: Survey
    """Of the program as its source release would have it."""
    damage: list[Finding]
    """What keeps any release from running it. Then no target has findings."""
    by_target: dict[Target, list[Finding]]
    """Either errors, or what a conversion would mend and what would remain."""


def assess(model: Model, targets: Sequence[Target], own_patches: PatchChain | None = None) -> Assessment:
    """The model is left as it was."""
    move(model, model.provenance.source)
    at_source = Survey(model.editor.program, model.editor.locator)
    model.editor.rollback()
    faults = errors(at_source.findings(model.provenance.source))
    novel = model.novelties.places(faults, model.editor)
    damage = [fault for fault in faults if fault.code not in _OUT_OF_REACH and fault.pointer not in novel]

    by_target = {}
    for target in targets if own_patches or not damage else ():
        findings = _findings_in(target, model, at_source, own_patches)
        by_target[target] = [_with_its_cause(f, novel, model, target) for f in errors(findings)] or findings
        damage = [fault for fault in damage if fault.pointer in [error.pointer for error in errors(findings)]]
    if damage and model.legacy:  # What is wrong with a translation is not the file's fault.
        return Assessment(at_source, [], dict.fromkeys(targets, damage))
    return Assessment(at_source, damage, {} if damage else by_target)


def _findings_in(target: Target, model: Model, at_source: Survey, own_patches: PatchChain | None) -> list[Finding]:
    editor = model.editor
    adaptation = adapt(model, target, own_patches)
    refusals = errors(adaptation.findings)
    refused = {refusal.pointer for refusal in refusals}
    # A user's patch can change any operation, and mend any fault.
    survey = Survey(editor.program, editor.locator) if own_patches else None
    unfit = survey.findings(target.release) if survey else _unfit(model, at_source, target.release)
    rejections = [error for error in errors(unfit) if error.pointer not in refused]
    patched = [change for change in editor.changes() if own_patches and change.release in own_patches.names]
    meaning_changed = editor.meaning_changed
    editor.rollback()
    if refusals or rejections:
        return refusals + rejections

    findings = adaptation.lowered.copy()
    for change in patched:
        operator = None if change.operator == EVERY_OPERATOR else change.operator
        findings.append(_obstacle(f"your patch {change.release} applies: {change.step}", operator=operator))
    findings += _obstacles(model, adaptation, meaning_changed, target)
    for hit in adaptation.new_cures:
        remedy = known_hazards(model.catalog.releases)[hit.rule.otherwise].cure_or_remedy
        findings.append(structs.replace(model.finding_at(hit, editor.locator), remedy=remedy, cure=hit.rule.rewrite))
    return findings + adaptation.findings + [model.finding_at(hit, editor.locator) for hit in adaptation.hazards]


def _with_its_cause(error: Finding, novel: set[str | None], model: Model, target: Target) -> Finding:
    """Converting is no remedy here. Only what no known release writes is blamed on a newer Paddle."""
    if error.pointer in novel:
        return structs.replace(error, remedy=UNKNOWN_SAVER, is_novel=True)
    is_shipped = model.provenance.source.is_shipped and target.release.is_shipped
    beyond = UNKNOWN_SAVER if is_shipped else _INCOMPLETE_CATALOG
    return structs.replace(error, remedy=beyond if error.code in MENDED_BY_CONVERTING else error.remedy, is_novel=False)


def _unfit(model: Model, at_source: Survey, release: Release) -> Iterator[Finding]:
    """Verify what can differ between releases, without another walk. Steps redeclare only versioned operators."""
    editor = model.editor
    problems = problems_in(release)
    versioned = model.catalog.versioned_operators
    yield from (fault for fault in at_source.in_any_release if fault.is_novel)
    for form, ops in at_source.forms_except(versioned).items():
        for problem in problems[form]:
            yield from (editor.locator.at(op, problem) for op in ops)
    for name in filter(versioned.__contains__, editor.index):
        for op in editor.index[name]:
            yield from (editor.locator.at(op, problem) for problem in problems[Form.untyped(op)])


def _obstacle(message: str = "", of_target: str = "", operator: str | None = None) -> Finding:
    return structs.replace(Problem(Code.NEEDS_CONVERSION, message, of_target).finding(), operator=operator)


def _obstacles(model: Model, adaptation: Adaptation, meaning_changed: list[str], target: Target) -> Iterator[Finding]:
    """Yield what keeps the untouched file from running in the target with the same outputs."""
    spent = {name for _, name in adaptation.spent_cures}
    if model.legacy and target.is_paddle3:
        yield from (defect.finding() for defect in model.repairs)
    elif model.legacy:
        yield _obstacle(of_target="may read this legacy file as it is, but only what pirfleet writes for it is checked")
    elif target.is_legacy:
        yield _obstacle(of_target="reads only the legacy format")
    else:
        if spent and target.is_consumer:
            yield _obstacle("the file holds operators that an earlier conversion added for Paddle", "may lack them")
        elif withdrawn := sorted(spent - CURES.keys()):
            yield _obstacle(f"the file holds the cure {withdrawn[0]}, which can itself break a model")
        yield from _obstacles_in(target.release, model, meaning_changed)


def _obstacles_in(release: Release, model: Model, meaning_changed: list[str]) -> Iterator[Finding]:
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
    for operator in meaning_changed:
        if operator not in failing:
            yield _obstacle(of_target="fails on it as it is, or gives other results", operator=operator)


@lru_cache(maxsize=64)
def _problems_as_loaded(catalog: Catalog, file_version: int, release: Release) -> Memo[Form, tuple[Problem, ...]]:
    """Map each form to what is wrong with it after Paddle's loader has applied its own patches."""
    steps = catalog.native_steps(file_version, release)

    def patch(op: Operation) -> None:
        apply_steps(steps, Editor(Program.of([op])))

    return Memo(lambda form: problems_in(release)[form.after(patch)], weigh)
