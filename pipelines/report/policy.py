"""Which findings fail a run: those that are grave enough, not waived, and not already in the baseline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from msgspec import structs

from pipelines.fleet.discovery import matches
from pipelines.report.records import Record
from pirlib import ConfigError, Diagnostic, Severity, Status, Verdict
from pirlib.diagnostics.findings import unknown_name
from pirlib.views.explanations import explanations

FAIL_ON = (*(severity.value for severity in Severity), "never")
_BEST_FIRST = (Verdict.AS_IS, Verdict.CONVERTIBLE, Verdict.UNKNOWN, Verdict.BLOCKED)


@dataclass(frozen=True, kw_only=True)
class Waiver:
    """Accept the findings with this code, on the paths that match, up to and including a day."""

    code: str
    path: str = "*"
    reason: str
    expires: date

    def __post_init__(self) -> None:
        if self.code not in explanations():
            raise ConfigError(unknown_name("code", self.code, explanations()))
        if not self.reason.strip():
            raise ConfigError("a waiver needs a reason; say why the finding is accepted")


class Movement(StrEnum):
    """How a model differs from the baseline."""

    NEWLY_BROKEN = "newly_broken"
    FIXED = "fixed"
    ADDED = "added"
    GONE = "gone"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Judged(NamedTuple):
    record: Record
    failing: list[Diagnostic]
    movement: Movement | None


_Finding = tuple[str, str | None, str | None]
"""Code, operator and release. Layers and messages are left out, so that exporting again makes nothing new."""


class _Standing(NamedTuple):
    verdicts: tuple[tuple[str, int], ...]
    findings: frozenset[_Finding]


def _findings(diagnostic: Diagnostic, record: Record) -> Iterator[_Finding]:
    return ((diagnostic.code, diagnostic.operator, r) for r in diagnostic.releases or [record.target_release])


class Policy:
    def __init__(self, fail_on: str, waivers: Sequence[Waiver], today: date, baseline: Iterable[Record] | None) -> None:
        self._fails = fail_on != "never"
        self._threshold = Severity(fail_on) if self._fails else Severity.ERROR
        self._waivers = [waiver for waiver in waivers if today <= waiver.expires]
        self._has_baseline = baseline is not None
        # A finding that the baseline waived is not known to it, so it fails once its waiver has expired.
        distinct: dict[_Standing, _Standing] = {}
        standings = ((record.path, self._standing(record)) for record in baseline or ())
        self._unseen = {path: distinct.setdefault(standing, standing) for path, standing in standings}

    def judge(self, record: Record) -> Judged:
        """Call this once for each record."""
        codes = dict.fromkeys(d.code for d in record.diagnostics) if self._waivers else ()
        waived = [c for c in codes if any(w.code == c and matches(record.path, [w.path]) for w in self._waivers)]
        record = structs.replace(record, waived=waived) if waived else record
        before = self._unseen.pop(record.path, None)
        known = before.findings if before else frozenset()
        new = [d for d in self._grave(record) if not known.issuperset(_findings(d, record))]
        # Work that was not done always fails: nothing is known about the model.
        failing = record.diagnostics if record.status is Status.ERROR else new if self._fails else []
        return Judged(record, failing, self._movement(before, record, bool(new)))

    def gone(self) -> list[str]:
        return sorted(self._unseen)

    def _grave(self, record: Record) -> list[Diagnostic]:
        return [d for d in record.diagnostics if d.severity.reaches(self._threshold) and d.code not in record.waived]

    def _standing(self, record: Record) -> _Standing:
        verdicts = tuple(
            (cell.release, 2 * _BEST_FIRST.index(cell.verdict) + (not cell.exact)) for cell in record.cells()
        )
        return _Standing(verdicts, frozenset(f for d in self._grave(record) for f in _findings(d, record)))

    def _movement(self, before: _Standing | None, record: Record, has_new_findings: bool) -> Movement | None:
        if before is None:
            return Movement.ADDED if self._has_baseline else None
        now, earlier = self._standing(record), dict(before.verdicts)
        shifts = [rank - earlier[release] for release, rank in now.verdicts if release in earlier]
        if has_new_findings or any(shift > 0 for shift in shifts):
            return Movement.NEWLY_BROKEN
        releases = {None, *dict(now.verdicts)}
        cured = any(
            release in releases and code not in record.waived for code, _, release in before.findings - now.findings
        )
        return Movement.FIXED if cured or any(shifts) else None
