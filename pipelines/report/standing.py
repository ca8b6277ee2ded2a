"""How a model fares, cut down to what can be compared between two runs."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from pipelines.report.records import Record
from pirlib import Diagnostic, Result, Severity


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
    results: dict[str, Result]
    """By target."""
    findings: dict[Key, Severity]
    """Those that were not waived. A waived one is not known to later runs, so it fails once its waiver expires."""

    @staticmethod
    def of(record: Record) -> Standing:
        findings = {key: d.severity for d in record.unwaived() for key in _keys(d, record)}
        return Standing(record.path, {cell.target: cell.result for cell in record.cells()}, findings)

    def is_new(self, diagnostic: Diagnostic, record: Record) -> bool:
        held_everywhere = Key(diagnostic.code, diagnostic.operator, None) in self.findings
        return not held_everywhere and any(key not in self.findings for key in _keys(diagnostic, record))

    def worsening(self, record: Record) -> list[Diagnostic]:
        """Return the findings by which the model has come to a worse result in some target, or has lost its weights."""
        known = [cell for cell in record.cells() if cell.target in self.results]
        worse = [cell for cell in known if cell.result.is_worse_than(self.results[cell.target])]
        return [
            d
            for d in record.unwaived()
            if any(d.result is cell.result and cell.target in (d.releases or [cell.target]) for cell in worse)
            or (d.result is Result.NEEDS_WEIGHTS and self.is_new(d, record))
        ]

    def is_fixed(self, record: Record, threshold: Severity) -> bool:
        now = Standing.of(record)
        if any(self.results.get(target, result).is_worse_than(result) for target, result in now.results.items()):
            return True
        if any(d.result and self.is_new(d, record) for d in record.diagnostics):
            return False  # One fault can hide another, as missing weights hide damaged ones.
        return any(
            key not in now.findings and key.target in (None, *now.results) and key.code not in record.waived
            for key, severity in self.findings.items()
            if severity.reaches(threshold)
        )


def _keys(diagnostic: Diagnostic, record: Record) -> Iterator[Key]:
    for target in diagnostic.releases or [record.target]:
        yield Key(diagnostic.code, diagnostic.operator, target)
