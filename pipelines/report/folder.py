"""The life of a report folder. At any moment it can say which records a finished run wrote.

`summary.json` goes when a run begins and is the last file that it writes. In between, the earlier records are kept
aside, so that a run which breaks off, or repeats a step, is never compared with itself.
"""

from __future__ import annotations

import glob
from collections.abc import Mapping
from typing import NamedTuple

from pipelines.report.records import RECORDS_PATTERN, record_files
from pipelines.storage import STAGING, Content, Storage, aliases, files_among, paths
from pipelines.storage.local import prune
from pipelines.storage.store import File
from pirlib import ConfigError

SUMMARY_FILE = "summary.json"
PAGE_FILE = "index.html"
JUNIT_FILE = "junit.xml"
MARKDOWN_FILE = "summary.md"
VIEWS = (JUNIT_FILE, MARKDOWN_FILE, PAGE_FILE)

_ASIDE = f"{STAGING}/last-finished"
_ALL_ASIDE = "complete"


class ReportFolder(NamedTuple):
    storage: Storage
    path: str

    def finished_records(self) -> dict[str, File]:
        """Return the record files of the last run that finished here, by name."""
        files = self._files(self.path)
        if SUMMARY_FILE not in files:
            aside = self._files(paths.join(self.path, _ASIDE))
            if _ALL_ASIDE in aside:
                files = aside
            elif any(name in files for name in VIEWS):  # Records with nothing beside them were stored on purpose.
                return {}
        return {name: files[name] for name in record_files(files)}

    def begin(self) -> None:
        """Leave no earlier summary to speak for this run. Safe to repeat."""
        is_finished = SUMMARY_FILE in self._files(self.path)
        aside = paths.join(self.path, _ASIDE)
        if is_finished or _ALL_ASIDE not in self._files(aside):
            self.drop_aside()
            if records := self.finished_records():
                for name, file in records.items():
                    self._put(file, paths.join(_ASIDE, name))
                self._put(b"", paths.join(_ASIDE, _ALL_ASIDE))
        if is_finished:
            self.storage.remove(paths.join(self.path, SUMMARY_FILE))

    def finish(self, records: Mapping[str, Content], views: Mapping[str, Content], summary: bytes) -> None:
        """Safe to repeat."""
        self.begin()
        # A run that found nothing must not cost the next one its baseline.
        records = records or self.finished_records()
        for name, content in (*views.items(), *records.items()):
            self._put(content, name)
        for name in record_files(self._files(self.path)):
            if name not in records:
                self.storage.remove(paths.join(self.path, name))
        self._put(summary, SUMMARY_FILE)

    def drop_aside(self) -> None:
        aside = paths.join(self.path, _ASIDE)
        for file in self._files(aside).values():  # By name, so the mark of completeness goes first.
            self.storage.remove(file.path)
        prune(aside)

    def refuse_to_overwrite(self, input: str, output: str | None) -> None:
        """A report may lie in the input or the output, but not on a file of the input or on its copy."""
        refuse_report_in_place_of(input, self.path)
        source = paths.folder_of(input) if self.storage.is_file(input) else input
        if aliases.lies_in(self.path, source) and not self._is_ours():
            self._refuse_names_in(self.path)
        if output and source == input and (relative := aliases.relative_to(self.path, output)) is not None:
            self._refuse_names_in(paths.join(input, relative))

    def refuse_others_pages(self) -> None:
        files = self._files(self.path)
        if (page := next(filter(files.get, VIEWS), None)) and not record_files(files) and not self._is_ours():
            raise ConfigError(f"the report would overwrite {files[page].path}; name another folder for it")

    def _refuse_names_in(self, folder: str) -> None:
        for name, file in self._files(folder).items():
            if is_report_file(name):
                raise ConfigError(f"the report would overwrite the input's {file.path}; name another folder for it")

    def _is_ours(self) -> bool:
        """`junit.xml` is the first file of a report to be written, and it says who wrote it."""
        files = self._files(self.path)
        return JUNIT_FILE in files and b'<testsuites name="pirfleet.' in self.storage.head(files[JUNIT_FILE], 128)

    def _files(self, folder: str) -> dict[str, File]:
        entries = files_among(self.storage.entries_if_any(folder))
        return {name: File(paths.join(folder, name), entry) for name, entry in entries.items()}

    def _put(self, content: Content, name: str) -> None:
        self.storage.put(content, paths.join(self.path, name), self.path)


def refuse_report_in_place_of(input: str, report: str) -> None:
    if aliases.relative_to(report, input) == "":
        raise ConfigError(f"the report would be written among the models in {input}; name another folder")


def is_report_file(name: str) -> bool:
    return name in (SUMMARY_FILE, *VIEWS) or bool(record_files([name]))


def patterns_for(report: str, input: str) -> list[str]:
    """Return what to exclude so that a report inside the input is not taken for a part of it."""
    relative = aliases.relative_to(report, input)
    if not relative:
        return []
    return [paths.join(glob.escape(relative), name) for name in (SUMMARY_FILE, RECORDS_PATTERN, *VIEWS)]
