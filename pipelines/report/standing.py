"""How a model fares, cut down to what can be compared between two runs."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from pipelines.report.records import Record
from pirlib import Cell, Code, Diagnostic, Severity, Verdict

_OF_A_PREDICTOR = "predictor-"
_NO_WEIGHTS = (Code.WEIGHTS_MISSING, Code.WEIGHTS_LFS_POINTER)
_AT_RISK = "at_risk"
_BEST_FIRST = (Verdict.AS_IS, Verdict.CONVERTIBLE, _AT_RISK, Verdict.UNKNOWN, Verdict.BLOCKED)


class Movement(StrEnum):
    """How a model differs from the baseline."""

    NEWLY_BROKEN = "newly_broken"
    FIXED = "fixed"
    ADDED = "added"
    GONE = "gone"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Key(NamedTuple):
    """What makes two findings the same. Layers and messages are left out, so that exporting again makes nothing new."""

    code: str
    operator: str | None
    target: str | None


class Standing(NamedTuple):
    path: str
    runtime: str | None
    """What ran it: a runtime or a consumer. Reports from before there were runtimes have a release, or nothing."""
    is_conversion: bool
    cells: list[Cell]
    findings: dict[Key, Severity]
    """Those that were not waived. A waived one is not known to later runs, so it fails once its waiver expires."""
    lacks_weights: bool
    was_unread: bool
    """A legacy model in a report from before those were translated. Nothing is known of it."""
    is_early: bool
    """From a report that names no runtimes. Those have no record at all for a 1.x folder."""

    @staticmethod
    def of(record: Record) -> Standing:
        counted = [d for d in record.diagnostics if d.code not in record.waived]
        return Standing(
            record.path,
            record.runtime or record.target,
            record.target_release is not None,
            record.cells(),
            {key: d.severity for d in counted for key in _keys(d, record)},
            any(d.code in _NO_WEIGHTS for d in record.diagnostics),
            record.legacy_version is None and any(d.code == Code.LEGACY_MODEL for d in record.diagnostics),
            record.runtime is None and record.target in (None, record.target_release),
        )


class Comparison:
    """A record beside its baseline. If they are for different runtimes, what only a predictor shows is left out."""

    def __init__(self, before: Standing, record: Record) -> None:
        self._before = before
        self._record = record
        self._now = Standing.of(record)
        self._is_same_runtime = before.runtime == self._now.runtime
        # A baseline may know a consumer only by the release that it reads.
        known = {cell.target for cell in before.cells}
        self._earlier_name: dict[str | None, str] = {
            cell.target: cell.target if cell.target in known else cell.release for cell in self._now.cells
        }

    def is_new(self, diagnostic: Diagnostic, threshold: Severity) -> bool:
        if self._before.was_unread or not self._is_comparable(diagnostic.code):
            return False
        earlier = (self._before.findings.get(self._as_before(key)) for key in _keys(diagnostic, self._record))
        return not all(severity and severity.reaches(threshold) for severity in earlier)

    def movement(self, threshold: Severity, *, has_new_findings: bool) -> Movement | None:
        if self._before.was_unread:
            return None
        earlier = {cell.target: cell for cell in self._before.cells}
        pairs = [(earlier.get(self._earlier_name[cell.target]), cell) for cell in self._now.cells]
        ranks = [self._ranks(old, new) for old, new in pairs if old]
        if has_new_findings or any(old < new for old, new in ranks):
            return Movement.NEWLY_BROKEN
        if self._now.lacks_weights and not self._before.lacks_weights:
            # With nothing to check, the findings about damaged weights vanish too.
            is_waived = any(code in self._record.waived for code in _NO_WEIGHTS)
            return None if is_waived else Movement.NEWLY_BROKEN
        has_weights_again = self._before.lacks_weights and not self._now.lacks_weights and self._record.input_sha256
        if has_weights_again or any(new < old for old, new in ranks) or self._has_lost_a_finding(threshold):
            return Movement.FIXED
        return None

    def _has_lost_a_finding(self, threshold: Severity) -> bool:
        remaining = set(map(self._as_before, self._now.findings))
        targets = {None, *self._earlier_name.values()}
        return any(
            key not in remaining and key.target in targets and key.code not in self._record.waived
            for key, severity in self._before.findings.items()
            if severity.reaches(threshold) and self._is_comparable(key.code)
        )

    def _ranks(self, old: Cell, new: Cell) -> tuple[tuple[int, bool], tuple[int, bool]]:
        """Lower is better."""
        if self._is_same_runtime:
            return _rank(shown_as(old), old.exact), _rank(shown_as(new), new.exact)
        is_moot = any(code.startswith(_OF_A_PREDICTOR) for code in (*old.codes, *new.codes))
        return (
            _rank(self._verdict_without_cures(old), old.exact or is_moot),
            _rank(self._verdict_without_cures(new), new.exact or is_moot),
        )

    def _verdict_without_cures(self, cell: Cell) -> Verdict:
        """A conversion does not say whether it changed a model for a cure alone, so any counts as one."""
        is_conversion = self._before.is_conversion or self._now.is_conversion
        if cell.verdict is Verdict.CONVERTIBLE and (is_conversion or Code.NEEDS_CONVERSION not in cell.codes):
            return Verdict.AS_IS
        return cell.verdict

    def _is_comparable(self, code: str) -> bool:
        return self._is_same_runtime or not code.startswith(_OF_A_PREDICTOR)

    def _as_before(self, key: Key) -> Key:
        return key._replace(target=self._earlier_name.get(key.target))


def shown_as(cell: Cell) -> str:
    """Return the verdict, unless that would show a model that is at risk as one that runs."""
    runs = cell.verdict in (Verdict.AS_IS, Verdict.CONVERTIBLE)
    return _AT_RISK if cell.at_risk and runs else cell.verdict


def _rank(verdict: str, exact: bool) -> tuple[int, bool]:
    return _BEST_FIRST.index(verdict), not exact


def _keys(diagnostic: Diagnostic, record: Record) -> Iterator[Key]:
    for target in diagnostic.releases or [record.target or record.target_release]:
        yield Key(diagnostic.code, diagnostic.operator, target)
