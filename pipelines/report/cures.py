"""The cures of a model, as the page lists them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pipelines.report.records import Record
from pirlib.rules.hazards import known_hazards
from pirlib.targets.releases import shipped_releases


class Cure(NamedTuple):
    code: str
    operator: str
    targets: tuple[str, ...]
    """Those that need it. Empty means all."""


def cures_of(record: Record) -> Iterator[Cure]:
    """Yield the cures that a conversion made, or that an audit found it would make."""
    yield from (Cure(change.hazard, change.operator, ()) for change in record.changes if change.hazard)
    yield from (Cure(d.code, d.operator or "", tuple(d.releases)) for d in record.diagnostics if d.cure)


def cause_of_hazard(code: str) -> str:
    """Empty for one that only a user's own catalog has."""
    hazard = known_hazards(shipped_releases()).get(code)
    return hazard.cause if hazard else ""
