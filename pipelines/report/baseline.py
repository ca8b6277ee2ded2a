"""Find the earlier report that a run is held against, and keep of each model what can be compared."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from pipelines.report.folder import SUMMARY_FILE, ReportFolder, is_report_file
from pipelines.report.records import RECORDS_PATTERN, Record
from pipelines.storage import Storage, paths
from pipelines.storage.store import Kind
from pirlib import Code, ConfigError, Diagnostic, Result, Severity

LATEST = "{latest}"
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Baseline(NamedTuple):
    shards: list[str]
    note: str | None = None
    """Why it is empty."""


def find_baseline(storage: Storage, path: str) -> Baseline:
    """A report that is not there yet, or never finished, is empty. Anything else that is no report is refused."""
    folder = _latest(storage, path) if LATEST in path else path
    if folder and (records := ReportFolder(storage, folder).finished_records()):
        return Baseline([file.path for file in records.values()])
    names = [entry.name for entry in storage.entries_if_any(folder)] if folder else []
    if os.path.isfile(path) or not all(name.startswith(".") or is_report_file(name) for name in names):
        raise ConfigError(f"{path} holds no {RECORDS_PATTERN}; name the report folder of an earlier run")
    return Baseline(
        [], f"There is no finished report at {path} yet, so the baseline is empty and every finding is new."
    )


def _latest(storage: Storage, pattern: str) -> str | None:
    """The newest report is told by the date in its name, and then by when it finished."""
    before, _, after = pattern.partition(LATEST)
    parent, prefix = paths.split(before)
    suffix, _, below = after.partition("/")
    candidates = []
    for entry in storage.entries_if_any(parent):
        if entry.kind is Kind.FOLDER and entry.name.startswith(prefix) and entry.name.endswith(suffix):
            folder = paths.join(parent, entry.name, below)
            dates = _DATE.findall(entry.name)
            with suppress(*() if dates else (PermissionError,)):  # Such as `lost+found`.
                summary = storage.look_up(folder, [SUMMARY_FILE]).get(SUMMARY_FILE)
                candidates.append((dates, summary.modified if summary else 0, folder))
    newest_first = (folder for _, _, folder in sorted(candidates, reverse=True))
    return next((folder for folder in newest_first if ReportFolder(storage, folder).finished_records()), None)


class BaselineChange(StrEnum):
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


class Earlier(NamedTuple):
    """How a model fared in one target of the baseline."""

    target: str
    result: Result
    codes: list[str]
    """Of its errors and warnings."""


class BaselineEntry(NamedTuple):
    path: str
    results: dict[str, Result]
    """By target."""
    findings: dict[Key, Severity]
    """Those that were not waived. A waived one is not known to later runs, so it fails once its waiver expires."""

    @staticmethod
    def of(record: Record) -> BaselineEntry:
        findings = {key: d.severity for d in record.unwaived() for key in _keys(d, record)}
        return BaselineEntry(record.path, {cell.target: cell.result for cell in record.cells()}, findings)

    def by_target(self) -> list[Earlier]:
        grave = [key for key, severity in self.findings.items() if severity is not Severity.INFO]
        return [
            Earlier(target, result, sorted({str(key.code) for key in grave if key.target in (None, target)}))
            for target, result in self.results.items()
        ]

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
        now = BaselineEntry.of(record)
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
    # A model that needs converting is no worse for one more operator that the conversion rewrites.
    operator = None if diagnostic.code == Code.NEEDS_CONVERSION else diagnostic.operator
    for target in diagnostic.releases or [record.target]:
        yield Key(diagnostic.code, operator, target)
