"""What converting or auditing one model gives."""

from __future__ import annotations

from enum import StrEnum

from msgspec import Struct

from pirlib.diagnostics.findings import Diagnostic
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
    """How one model fares in one release. `codes` are those of the findings that hold there."""

    release: str
    verdict: Verdict
    exact: bool = True
    codes: tuple[str, ...] = ()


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
