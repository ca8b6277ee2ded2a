"""Find the report that a run is compared with."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from pipelines.report.folder import SUMMARY_FILE, ReportFolder, is_report_file
from pipelines.report.records import RECORDS_PATTERN
from pipelines.storage import Storage, paths
from pipelines.storage.store import Kind
from pirlib import ConfigError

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
            summary = storage.look_up(folder, [SUMMARY_FILE]).get(SUMMARY_FILE)
            candidates.append((_DATE.findall(entry.name), summary.modified if summary else 0, folder))
    newest_first = (folder for _, _, folder in sorted(candidates, reverse=True))
    return next((folder for folder in newest_first if ReportFolder(storage, folder).finished_records()), None)
