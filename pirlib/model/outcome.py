"""What converting or auditing one model gives."""

from __future__ import annotations

from enum import StrEnum

from msgspec import Struct

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Diagnostic, Problem
from pirlib.rewriting.editor import Change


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
    """A model of another kind."""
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


def unusable(problem: Problem) -> Outcome:
    """The outcome for a file that holds no program to work on."""
    is_of_another_kind = problem.code in (Code.LEGACY_MODEL, Code.ARCHIVED_MODEL)
    return Outcome(status=Status.SKIPPED if is_of_another_kind else Status.INVALID, diagnostics=[problem.diagnostic()])
