"""Convert one model: adapt it to the target, then load the written bytes again and verify them."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Finding, FormatError, Problem, errors, inexact, worded
from pirlib.ir.locations import Locator
from pirlib.model.files import ModelFiles, check_weights_file
from pirlib.model.legacy_files import AtHome, at_home, encode, verify_written
from pirlib.model.outcome import Origin, Outcome, Status, past_converting, untranslated, unusable, without_dead_ends
from pirlib.model.reading import Legacy, UntranslatableError
from pirlib.model.stages import Adaptation, Model, adapt, load, move
from pirlib.model.trials import blaming_a_newer_paddle, damage, survey_at_source, try_target
from pirlib.patch.catalog import Catalog, CatalogLike, catalog_from
from pirlib.patch.chain import ChainLike, PatchChain, chain_from
from pirlib.rewriting.editor import EVERY_OPERATOR, Change
from pirlib.serde import codec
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
    must_be_exact: bool

    def load(self) -> Model:
        return load(self.data, self.files, self.catalog, self.claimed_source)


class _Draft(NamedTuple):
    """A written program that is yet to be verified. `data` is None if its source is not known."""

    origin: Origin
    notes: list[Finding]
    data: bytes | None = None
    changes: list[Change] = []
    findings: list[Finding] = []
    hazards: list[Finding] = []
    at_risk: bool = False
    translation: bytes | None = None
    """What a target that reads the legacy format gets in place of `data`."""
    patch_entries: list[str] = []


class _Verdict(NamedTuple):
    status: Status
    findings: list[Finding]
    weight_files: list[str] = []


def convert(
    data: bytes,
    *,
    to: str,
    source: str | None = None,
    exact: bool = False,
    patches: ChainLike = None,
    files: ModelFiles | None = None,
    runtime: str = Runtime.PREDICTOR,
    catalog: CatalogLike = None,
) -> Outcome:
    """Make a program run in the release, series or consumer `to` with the same outputs, or say why not.

    `source` settles which release saved it where the file leaves doubt. `exact` blocks a model whose outputs
    may differ. `patches` is a folder of your own `N.yaml` files. With `files`, the weights are checked too.
    `runtime` is the way in which Paddle will run it. `catalog` is the folder that describes a fork.
    A bad model gives diagnostics; a bad argument raises `ConfigError`.
    """
    catalog = catalog_from(catalog)
    target = catalog.releases.target(to, runtime)
    claimed = catalog.releases.named(source) if source else None
    try:
        outcome = _convert(_Request(data, files, catalog, claimed, target, chain_from(patches), exact))
    except FormatError as error:
        outcome = unusable(error.problem)
    except UntranslatableError as error:
        outcome = untranslated(error.legacy, target)
    return addressed(without_dead_ends(outcome), target)


def addressed(outcome: Outcome, target: Target) -> Outcome:
    """Say in a conversion's outcome what it was for."""
    return structs.replace(outcome, target=target.name, target_release=target.release_name, runtime=target.runtime)


def _convert(request: _Request) -> Outcome:
    home = at_home(request.data, request.files, request.catalog.releases, request.target)
    if home and not request.own_patches:
        return _left_at_home(home, request)
    # The model is not kept beside its draft: verifying is a fifth faster in the memory that it frees.
    draft = _draft(request.load(), request)
    status, findings, weight_files = _verify(draft, request)
    is_legacy = draft.origin.legacy_version is not None
    if status is Status.BLOCKED and is_legacy and not request.target.is_legacy:
        outcome = untranslated(Legacy(draft.origin.legacy_version or 0, findings), request.target)
        return structs.replace(outcome, patch_entries=draft.patch_entries)
    diagnostics = worded(draft.notes + findings, str(request.target))
    exact = not inexact(findings)
    outcome = Outcome(status=status, exact=exact, diagnostics=diagnostics, patch_entries=draft.patch_entries)
    outcome = draft.origin.of(outcome)
    if status not in (Status.CONVERTED, Status.UNCHANGED):
        return outcome
    if not is_legacy and not request.target.is_legacy:
        weight_files = []  # Only a translation needs them in one file.
    data = draft.translation or draft.data
    return structs.replace(outcome, data=data, changes=draft.changes, at_risk=draft.at_risk, weight_files=weight_files)


def _left_at_home(home: AtHome, request: _Request) -> Outcome:
    diagnostics = worded(home.findings + home.of_weights, str(request.target))
    if errors(diagnostics):
        return home.origin.of(Outcome(status=Status.INVALID, diagnostics=diagnostics))
    return home.origin.of(Outcome(status=Status.UNCHANGED, data=request.data, diagnostics=diagnostics))


def _draft(model: Model, request: _Request) -> _Draft:
    draft = _Draft(model.origin, model.notes)
    if errors(model.notes):
        return draft
    adaptation = adapt(model, request.target, request.own_patches)
    program = model.editor.program
    program.version = request.target.file_version
    changes = _changes(model, request.target) + _cures(adaptation, request.target)
    # A translation has no such pointers, and a lowered program may have lost the operation.
    in_output = Locator(program) if request.target.is_on_the_line else model.editor.locator
    return draft._replace(
        data=codec.dumps(program) if changes else request.data,
        changes=changes,
        findings=adaptation.findings,
        hazards=[threat.finding(in_output) for threat in adaptation.threats],
        translation=encode(adaptation.translation) if adaptation.translation else None,
        at_risk=adaptation.at_risk,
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
    steps = [(threat.op.name, f"cure {threat.hazard.code}") for threat in adaptation.new_cures if threat.op]
    steps += [(op.name, f"remove the cure {name}") for op, name in adaptation.spent_cures]
    return [Change(target.release_name, *step, count) for step, count in sorted(Counter(steps).items())]


def _verify(draft: _Draft, request: _Request) -> _Verdict:
    if draft.data is None:
        return _Verdict(Status.BLOCKED, [])
    survey = Survey(codec.loads_compact(draft.data) if draft.changes else codec.loads(draft.data))
    of_program = survey.findings(request.target.release)
    if errors(draft.findings + of_program):
        return _failure(draft, errors(of_program), request)
    if request.must_be_exact and (doubts := inexact(draft.findings)):
        operators = ", ".join(dict.fromkeys(doubt.operator or "" for doubt in doubts))
        refusal = Problem(Code.NOT_EXACT, f"outputs may differ at {operators}").finding()
        return _Verdict(Status.BLOCKED, _with_advice([*draft.findings, refusal], request.load(), request))
    if draft.translation:
        weights = verify_written(draft.translation, request.files, request.catalog.releases)
    else:
        weights = check_weights_file(survey, request.files)
    findings = draft.findings + of_program + weights.findings
    if errors(findings):
        return _Verdict(Status.INVALID, findings)
    return _Verdict(Status.CONVERTED if draft.changes else Status.UNCHANGED, findings + draft.hazards, weights.to_join)


def _failure(draft: _Draft, of_written: list[Finding], request: _Request) -> _Verdict:
    """Tell a damaged model from a sound one that cannot get there, with pointers into the input."""
    model = request.load()
    editor = model.editor
    move(model, request.target.release, request.own_patches)
    rejections = errors(Survey(editor.program, editor.locator).findings(request.target.release)) or of_written
    refused = {refusal.pointer for refusal in errors(draft.findings)}
    findings = draft.findings + [_blaming_patches(r, draft, request) for r in rejections if r.pointer not in refused]
    editor.rollback()
    failing = {error.pointer for error in errors(findings)}
    at_source = survey_at_source(model)
    faults = [fault for fault in damage(model, at_source) if fault.pointer in failing]
    if faults and not model.legacy:  # What is wrong with a translation is not the file's fault.
        return _Verdict(Status.INVALID, faults)
    findings = blaming_a_newer_paddle(findings, model, at_source)
    findings = past_converting(findings, model.provenance.source, request.target.release)
    return _Verdict(Status.BLOCKED, _with_advice(findings, model, request))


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
    at_source = survey_at_source(model)
    reachable = []
    for target in model.catalog.releases.targets((), Runtime.EXECUTOR):
        trial = try_target(model, at_source, target)
        if not trial.errors and not (request.must_be_exact and inexact(trial.adaptation.findings)):
            reachable.append(target.release)
    if not reachable or request.target.is_consumer or request.target.release in reachable:
        return findings
    others = f"; it also reaches {span(reachable[1:])}" if reachable[1:] else ""
    advice = f"The oldest release that it can reach is {reachable[0]}{others}. "
    return [structs.replace(f, remedy=advice + f.remedy) if f.severity is Severity.ERROR else f for f in findings]
