"""Convert one model: adapt it to the target, then load the written bytes again and verify them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import (
    ConfigError,
    Finding,
    FormatError,
    Problem,
    errors,
    inexact,
    unknown_name,
    worded,
)
from pirlib.diagnostics.results import OUTPUTS_MAY_DIFFER, Result, is_waived
from pirlib.ir.locations import Locator
from pirlib.model.assessment import assess
from pirlib.model.files import CheckedWeights, ModelFiles, check_weights_file
from pirlib.model.legacy_files import encode, name_in_mark, passthrough, verify_written
from pirlib.model.outcome import (
    Origin,
    Outcome,
    Status,
    as_remarks,
    copied_if_waived,
    untranslated,
    unusable,
    without_dead_ends,
)
from pirlib.model.reading import UntranslatableError
from pirlib.model.stages import Adaptation, Model, adapt, load
from pirlib.patch.catalog import Catalog, CatalogLike, catalog_from
from pirlib.patch.chain import ChainLike, PatchChain, chain_from
from pirlib.rewriting.editor import EVERY_OPERATOR, Change
from pirlib.rules.hazards import known_codes
from pirlib.serde import codec
from pirlib.serde.origin import Mark, checksum, mark_of, mark_translation, marked_protobuf
from pirlib.targets.release import Release, span
from pirlib.targets.target import Runtime, Target
from pirlib.verifier.survey import Survey


class _Request(NamedTuple):
    data: bytes
    files: ModelFiles | None
    catalog: Catalog
    claimed_source: Release | None
    target: Target
    own_patches: PatchChain | None
    waived: Collection[str]
    only_needed: bool

    def load(self) -> Model:
        return load(self.data, self.files, self.catalog, self.claimed_source)

    def doubts(self, findings: list[Finding]) -> list[Finding]:
        """Return those that say that the outputs may differ, and that the caller has not accepted."""
        return [finding for finding in inexact(findings) if not is_waived(finding.code, self.waived)]


class _Draft(NamedTuple):
    """A written program that is yet to be verified. `data` is None if its source is not known."""

    origin: Origin
    notes: list[Finding]
    data: bytes | None = None
    changes: list[Change] = []
    findings: list[Finding] = []
    hazards: list[Finding] = []
    translation: bytes | None = None
    """What a target that reads the legacy format gets in place of `data`."""
    patch_entries: list[str] = []


class _Verified(NamedTuple):
    status: Status
    findings: list[Finding]
    weight_files: list[str] = []


def convert(
    data: bytes,
    *,
    to: str,
    source: str | None = None,
    exact: bool = True,
    allow: Iterable[str] = (),
    only_needed: bool = False,
    patches: ChainLike = None,
    files: ModelFiles | None = None,
    runtime: str = Runtime.PREDICTOR,
    catalog: CatalogLike = None,
) -> Outcome:
    """Make a program run in the release, series or consumer `to` with the same outputs, or say why not.

    `source` settles which release saved it where the file leaves doubt. A model whose outputs may differ is blocked,
    unless `exact` is false or `allow` has the finding's code. `only_needed` leaves one that runs as it is untouched.
    `patches` is a folder of your own `N.yaml` files. With `files`, the weights are checked too.
    `runtime` is the way in which Paddle will run it. `catalog` is the folder that describes a fork.
    A bad model gives diagnostics; a bad argument raises `ConfigError`.
    """
    catalog = catalog_from(catalog)
    target = catalog.releases.target(to, runtime)
    claimed = catalog.releases.named(source) if source else None
    waived = {allow} if isinstance(allow, str) else set(allow)
    if waived and (unknown := sorted(waived.difference(known_codes(catalog.releases)))):
        raise ConfigError(unknown_name("code", unknown[0], known_codes(catalog.releases)))
    if not exact:
        waived.add(Code.NOT_EXACT)
    try:
        outcome = _convert(_Request(data, files, catalog, claimed, target, chain_from(patches), waived, only_needed))
    except FormatError as error:
        outcome = unusable(error.problem)
    except UntranslatableError as error:
        outcome = untranslated(error.legacy)
    outcome = addressed(without_dead_ends(copied_if_waived(outcome, waived)), target)
    return outcome if exact else as_remarks(outcome, OUTPUTS_MAY_DIFFER)


def addressed(outcome: Outcome, target: Target) -> Outcome:
    """Say in a conversion's outcome what it was for."""
    return structs.replace(outcome, target=target.name, target_release=target.release_name, runtime=target.runtime)


def _convert(request: _Request) -> Outcome:
    as_is = not request.own_patches and passthrough(request.data, request.files, request.catalog, request.target)
    if as_is:
        draft = _Draft(as_is.origin, [], request.data)
        status = Status.INVALID if errors(as_is.of_weights) else Status.UNCHANGED
        return _outcome(draft, _Verified(status, as_is.findings + as_is.of_weights), request)
    # The model is not kept beside its draft: verifying is a fifth faster in the memory that it frees.
    draft = _draft(request.load(), request)
    verified = _verify(draft, request)
    if request.only_needed and verified.status is Status.CONVERTED:
        assessment = assess(request.load(), [request.target], request.own_patches)
        as_it_is = assessment.by_target[request.target]
        if all(finding.result is not Result.NEEDS_CONVERSION for finding in as_it_is):
            draft = draft._replace(data=request.data, changes=[])
            of_weights = check_weights_file(assessment.at_source, request.files).findings
            verified = _Verified(Status.UNCHANGED, as_it_is + of_weights)
    return _outcome(draft, verified, request)


def _outcome(draft: _Draft, verified: _Verified, request: _Request) -> Outcome:
    status, findings, weight_files = verified
    diagnostics = worded(draft.notes + findings, str(request.target))
    exact = not inexact(findings)
    outcome = Outcome(status=status, exact=exact, diagnostics=diagnostics, patch_entries=draft.patch_entries)
    outcome = draft.origin.of(outcome)
    if status not in (Status.CONVERTED, Status.UNCHANGED):
        return outcome
    if draft.origin.legacy_version is None and not request.target.is_legacy:
        weight_files = []  # Only a translation needs them in one file.
    data = draft.translation or draft.data
    return structs.replace(outcome, data=data, changes=draft.changes, weight_files=weight_files)


def _draft(model: Model, request: _Request) -> _Draft:
    draft = _Draft(model.origin, model.notes)
    if errors(model.notes):
        return draft
    adaptation = adapt(model, request.target, request.own_patches)
    model.editor.forget_analyses()
    program = model.editor.program
    program.version = request.target.file_version
    if model.legacy:
        mark_translation(program, request.data)
    if adaptation.translation:
        origin = mark_of(request.data).origin if model.legacy else checksum(request.data)
        translation = marked_protobuf(encode(adaptation.translation), Mark(origin, name_in_mark(request.target)))
        draft = draft._replace(translation=translation)
    changes = _changes(model, request.target) + _cures(adaptation, request.target)
    # A translation has no such pointers, and a lowered program may have lost the operation.
    in_output = Locator(program) if request.target.is_paddle3 else model.editor.locator
    return draft._replace(
        data=codec.dumps(program) if changes else request.data,
        changes=changes,
        findings=adaptation.findings,
        hazards=[model.finding_at(hit, in_output) for hit in adaptation.hazards],
        patch_entries=sorted(model.editor.matched_entries),
    )


def _changes(model: Model, target: Target) -> list[Change]:
    steps = ["translate the legacy program"] if model.legacy else [f"repair {defect.code}" for defect in model.repairs]
    if target.is_legacy:
        steps.append("translate to the legacy format")
    elif model.provenance.file_version != target.file_version:
        steps.append(f"stamp file version {target.file_version}")
    return model.editor.changes() + [Change(target.release_name, EVERY_OPERATOR, step) for step in steps]


def _cures(adaptation: Adaptation, target: Target) -> list[Change]:
    release = target.release_name
    new = Counter((op.name, rule.otherwise) for rule, op in adaptation.new_cures if op)
    spent = Counter((op.name, name) for op, name in adaptation.spent_cures)
    changes = [Change(release, operator, f"cure {code}", count, code) for (operator, code), count in new.items()]
    changes += [Change(release, operator, f"remove the cure {name}", n) for (operator, name), n in spent.items()]
    return sorted(changes, key=lambda change: (change.operator, change.step))


def _verify(draft: _Draft, request: _Request) -> _Verified:
    if draft.data is None:
        return _Verified(Status.BLOCKED, [])
    survey = Survey(codec.loads_compact(draft.data) if draft.changes else codec.loads(draft.data))
    of_program = survey.findings(request.target.release)
    if errors(draft.findings + of_program):
        return _failure(draft, errors(of_program), request)
    weights = _check_weights(draft, survey, request)
    findings = draft.findings + of_program + weights.findings
    if errors(findings := findings + errors(draft.hazards)):
        is_too_large = any(finding.code == Code.TOO_MANY_ENTRIES for finding in findings)
        return _Verified(Status.BLOCKED if is_too_large else Status.INVALID, findings)
    if doubts := request.doubts(draft.findings):
        operators = ", ".join(dict.fromkeys(doubt.operator for doubt in doubts if doubt.operator))
        refusal = Problem(Code.NOT_EXACT, f"outputs may differ at {operators}" if operators else "outputs may differ")
        findings = _with_advice([*findings, refusal.finding()], request.load(), request)
        return _Verified(Status.BLOCKED, findings + draft.hazards)
    return _Verified(Status.CONVERTED if draft.changes else Status.UNCHANGED, findings + draft.hazards, weights.to_join)


def _check_weights(draft: _Draft, survey: Survey, request: _Request) -> CheckedWeights:
    if not draft.translation:
        return check_weights_file(survey, request.files)
    try:
        return verify_written(draft.translation, request.files, request.catalog.releases)
    except FormatError as error:
        return CheckedWeights([error.problem.finding()], [])


def _failure(draft: _Draft, of_written: list[Finding], request: _Request) -> _Verified:
    """Tell a damaged model from a sound one that cannot get there, with pointers into the input."""
    model = request.load()
    _, damage, by_target = assess(model, [request.target], request.own_patches)
    if damage:
        return _Verified(Status.INVALID, damage)
    refused = {refusal.pointer for refusal in errors(draft.findings)}
    failures = [
        error if error.pointer in refused else _blaming_patches(error, draft, request)
        for error in errors(by_target[request.target]) or of_written
    ]
    warnings = [finding for finding in draft.findings if finding.severity is not Severity.ERROR]
    return _Verified(Status.BLOCKED, _with_advice(failures + warnings, model, request))


def _blaming_patches(error: Finding, draft: _Draft, request: _Request) -> Finding:
    names = request.own_patches.names if request.own_patches else set()
    touching = [change for change in draft.changes if change.operator in (error.operator, EVERY_OPERATOR)]
    if own := [change.release for change in touching if change.release in names]:
        remedy = (
            f"Your patch {own[-1]} changes this operator; make the result fit {request.target}. "
            "If the model is meant for a fork, describe that with `pirfleet patch signatures` and give `--catalog DIR`."
        )
        return structs.replace(error, remedy=remedy)
    return error


def _with_advice(findings: list[Finding], model: Model, request: _Request) -> list[Finding]:
    """Name in each error's remedy the releases that the model can reach."""
    by_target = assess(model, model.catalog.releases.targets((), Runtime.EXECUTOR)).by_target
    reachable = [target.release for target, found in by_target.items() if not errors(found) + request.doubts(found)]
    if not reachable or request.target.is_consumer or request.target.release in reachable:
        return findings
    others = f"; it also reaches {span(reachable[1:])}" if reachable[1:] else ""
    advice = f"The oldest release that it can reach is {reachable[0]}{others}. "
    return [structs.replace(f, remedy=advice + f.remedy) if f.severity is Severity.ERROR else f for f in findings]
