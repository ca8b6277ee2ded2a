"""What converting or auditing one model gives."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, structs

from pirlib.diagnostics.codes import MENDED_BY_CONVERTING, Code, Severity
from pirlib.diagnostics.findings import Diagnostic, Problem, errors, worded
from pirlib.diagnostics.results import NOT_CONVERTIBLE, Result, worst
from pirlib.model.newer_paddle import UNKNOWN_SAVER
from pirlib.model.reading import Legacy
from pirlib.rewriting.editor import Change

_ABOUT_THE_RESULT = (
    Code.NOT_EXACT, Code.PROOF_DIFFERS, Code.PROOF_FAILS, Code.MEASURED_DIFFERENCE, Code.PADDLE_REJECTED,
    Code.WEIGHTS_KEPT, Code.WOULD_OVERWRITE, Code.EXPORT_INCOMPLETE, Code.PATH_CLASH, Code.NOT_A_PROGRAM,
)  # fmt: skip
"""With these, a conversion was made and then held back."""


class Status(StrEnum):
    """What was done with a file."""

    CONVERTED = "converted"
    UNCHANGED = "unchanged"
    """Already right for the target: the bytes are the input's."""
    AUDITED = "audited"
    BLOCKED = "blocked"
    """Sound, but it cannot reach the target."""
    INVALID = "invalid"
    """Damaged, or no release can run it."""
    SKIPPED = "skipped"
    """It cannot be converted, and a waiver has it copied as it is."""
    ERROR = "error"
    """Storage failed, or pirfleet did."""


class Verdict(StrEnum):
    """What a conversion would do with the program."""

    AS_IS = "as_is"
    CONVERTIBLE = "convertible"
    BLOCKED = "blocked"
    UNKNOWN = "unknown"


class Cell(Struct, frozen=True, gc=False, kw_only=True):
    """How one model fares in one target. `codes` are those of the findings that hold there."""

    release: str
    verdict: Verdict
    exact: bool = True
    codes: tuple[str, ...] = ()
    target: str
    """The release's name, or that of the consumer that reads it."""
    at_risk: bool = False
    """Whether the model has a fault there that converting does not remove."""
    result: Result = Result.UNKNOWN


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
    legacy_version: int | None = None
    """The stamp of a legacy program, or 0 if it has none. `data` is always in the format of the target."""
    weight_files: list[str] = []
    """For a translation whose original has no `.pdiparams`: the files that make one, joined in this order."""
    patch_entries: list[str] = []
    """The entries of a user's patches that matched the model, each as `N.yaml:line operator`."""

    @property
    def result(self) -> Result:
        """In an audit, the worst of the matrix."""
        return result_in(self.diagnostics)

    @property
    def at_risk(self) -> bool:
        """Whether the written model has a fault in its runtime that no cure removes."""
        return self.data is not None and any(d.result is Result.AT_RISK for d in self.diagnostics)


class Origin(NamedTuple):
    """The fields of an outcome that say where the model comes from."""

    file_version: int | None
    source_releases: list[str]
    legacy_version: int | None

    def of(self, outcome: Outcome) -> Outcome:
        return structs.replace(outcome, **self._asdict())


def unusable(problem: Problem) -> Outcome:
    """The outcome for a file that holds no program to work on: one of another kind, or a damaged one."""
    is_sound = problem.code in (*NOT_CONVERTIBLE, Code.TOO_MANY_ENTRIES)
    return Outcome(status=Status.BLOCKED if is_sound else Status.INVALID, diagnostics=[problem.diagnostic()])


def untranslated(legacy: Legacy) -> Outcome:
    outcome = Outcome(status=Status.BLOCKED, diagnostics=worded(legacy.findings, "the target"))
    return Origin(None, legacy.releases, legacy.version).of(outcome)


def can_be_copied(legacy_version: int | None, diagnostics: Iterable[Diagnostic]) -> bool:
    """Whether a blocked file is of some use as it is."""
    refusals = {d.code for d in errors(diagnostics)}
    return refusals.isdisjoint(_ABOUT_THE_RESULT) and (legacy_version is not None or refusals <= set(NOT_CONVERTIBLE))


def copied_if_waived(outcome: Outcome, waived: Collection[str]) -> Outcome:
    if outcome.status is not Status.BLOCKED or not can_be_copied(outcome.legacy_version, outcome.diagnostics):
        return outcome
    is_accepted = all(d.code in waived for d in errors(outcome.diagnostics))
    return structs.replace(outcome, status=Status.SKIPPED) if is_accepted else outcome


def as_remarks(outcome: Outcome, codes: Collection[str]) -> Outcome:
    """Let the findings with these codes keep no model from being ready."""
    diagnostics = [structs.replace(d, result=None) if d.code in codes else d for d in outcome.diagnostics]
    return settled(structs.replace(outcome, diagnostics=diagnostics))


def settled(outcome: Outcome) -> Outcome:
    """Give each cell the result of the findings that hold there."""
    matrix = [structs.replace(cell, result=result_in(outcome.diagnostics, cell.target)) for cell in outcome.matrix]
    return structs.replace(outcome, matrix=matrix)


def result_in(diagnostics: Iterable[Diagnostic], target: str | None = None) -> Result:
    """The one judgement of a model, in an audit and in a conversion: that of its worst finding."""
    return worst(d.result for d in diagnostics if not d.releases or target is None or target in d.releases)


def without_dead_ends(outcome: Outcome) -> Outcome:
    """Converting is the usual remedy for what does not fit, but none where it has just been done, or has failed."""
    if outcome.status is Status.AUDITED:
        return outcome

    def remedy(d: Diagnostic) -> str:
        if d.remedy != MENDED_BY_CONVERTING.get(d.code):
            return d.remedy
        if outcome.data is not None:
            return "The conversion took care of this." if outcome.changes else d.remedy
        return UNKNOWN_SAVER if d.severity is Severity.ERROR else "Mend the errors beside this."

    return structs.replace(outcome, diagnostics=[structs.replace(d, remedy=remedy(d)) for d in outcome.diagnostics])
