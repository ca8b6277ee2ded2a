"""What converting or auditing one model gives."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Diagnostic, Finding, Problem, worded
from pirlib.model.newer_paddle import UNKNOWN_SAVER
from pirlib.model.reading import Legacy
from pirlib.rewriting.editor import Change
from pirlib.targets.release import Release
from pirlib.targets.target import Target

_CONVERT_COMMAND = "pirfleet convert"
_INCOMPLETE_CATALOG = (
    "The patch in your catalog may lack a step for this operator: `pirfleet patch check --catalog DIR` names what it "
    "leaves unexplained. If it names nothing, restore the file."
)


class Status(StrEnum):
    CONVERTED = "converted"
    UNCHANGED = "unchanged"
    """Already right for the target: the bytes are the input's."""
    AUDITED = "audited"
    BLOCKED = "blocked"
    """Sound, but it cannot reach the target."""
    INVALID = "invalid"
    """Damaged, or no release can run it."""
    SKIPPED = "skipped"
    """A model of another kind, or a legacy one that cannot be translated."""
    ERROR = "error"
    """Storage failed, or pirfleet did."""


class Verdict(StrEnum):
    AS_IS = "as_is"
    CONVERTIBLE = "convertible"
    BLOCKED = "blocked"
    UNKNOWN = "unknown"


class Cell(Struct, frozen=True, gc=False):
    """How one model fares in one target. `codes` are those of the findings that hold there."""

    release: str
    verdict: Verdict
    exact: bool = True
    codes: tuple[str, ...] = ()
    target: str = ""
    """The release's name, or that of the consumer that reads it."""
    at_risk: bool = False
    """Whether the model has a fault there that converting does not remove."""


class Outcome(Struct, frozen=True, kw_only=True):
    status: Status
    exact: bool = True
    """False when the outputs may differ; a warning then names the operator."""
    data: bytes | None = None
    """The program for the target; None unless converted or unchanged."""
    changes: list[Change] = []
    diagnostics: list[Diagnostic] = []
    matrix: list[Cell] = []
    file_version: int | None = None
    source_releases: list[str] = []
    target_release: str | None = None
    target: str | None = None
    runtime: str | None = None
    """None in a conversion for a consumer."""
    at_risk: bool = False
    """Whether the written model has a fault in its runtime that no cure removes."""
    legacy_version: int | None = None
    """The stamp of a legacy program, or 0 if it has none. `data` is always in the format of the target."""
    weight_files: list[str] = []
    """For a translation whose original has no `.pdiparams`: the files that make one, joined in this order."""
    patch_entries: list[str] = []
    """The entries of a user's patches that matched the model, each as `N.yaml:line operator`."""


class Origin(NamedTuple):
    """The fields of an outcome that say where the model comes from."""

    file_version: int | None
    source_releases: list[str]
    legacy_version: int | None

    def of(self, outcome: Outcome) -> Outcome:
        return structs.replace(outcome, **self._asdict())


def unusable(problem: Problem) -> Outcome:
    """The outcome for a file that holds no program to work on: one of another kind, or a damaged one."""
    status = Status.INVALID if problem.code.severity is Severity.ERROR else Status.SKIPPED
    return Outcome(status=status, diagnostics=[problem.diagnostic()])


def untranslated(legacy: Legacy, target: Target | None = None) -> Outcome:
    """A sound legacy model that stays as it is fails no job, unless the job was to make legacy models."""
    if target and target.is_legacy:
        outcome = Outcome(status=Status.BLOCKED, diagnostics=worded(as_refusals(legacy.findings), str(target)))
    else:
        diagnostics = worded(as_warnings(legacy.findings), str(target or "the target"))
        outcome = Outcome(status=Status.SKIPPED, diagnostics=diagnostics)
    return Origin(None, legacy.releases, legacy.version).of(outcome)


def without_dead_ends(outcome: Outcome) -> Outcome:
    """Converting is the usual remedy for an operator that does not fit, but none where it has just failed."""
    if outcome.status in (Status.CONVERTED, Status.UNCHANGED, Status.AUDITED):
        return outcome
    diagnostics = [
        structs.replace(d, remedy=UNKNOWN_SAVER if d.severity is Severity.ERROR else "Mend the errors beside this.")
        if _CONVERT_COMMAND in d.remedy
        else d
        for d in outcome.diagnostics
    ]
    return structs.replace(outcome, diagnostics=diagnostics)


def past_converting(refusals: list[Finding], *ends: Release) -> list[Finding]:
    """The same for what keeps a sound model from one target. `ends` are the releases that it was to move between."""
    remedy = UNKNOWN_SAVER if all(release.is_shipped for release in ends) else _INCOMPLETE_CATALOG
    return [
        structs.replace(f, remedy=remedy) if f.severity is Severity.ERROR and _CONVERT_COMMAND in f.remedy else f
        for f in refusals
    ]


def as_refusals(blockers: list[Finding]) -> list[Finding]:
    remedy = "Give the file to the target as it is, or serve it with the Paddle that saved it."
    return [structs.replace(blocker, severity=Severity.ERROR, remedy=remedy) for blocker in blockers]


def as_warnings(findings: list[Finding]) -> list[Finding]:
    """Soften what keeps a legacy model from a target, and say how it can still be run."""
    return [
        structs.replace(f, severity=Severity.WARNING, remedy=f"{f.remedy} {Code.LEGACY_FORM.remedy}")
        if f.severity is Severity.ERROR
        else f
        for f in findings
    ]
