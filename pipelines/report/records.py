"""The record of one model, and the Avro files that hold all of them."""

from __future__ import annotations

import heapq
import json
import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from operator import attrgetter
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct, structs

from pipelines.report.migration import migrated
from pipelines.report.proof import Proof
from pipelines.storage import Storage, files_among, paths
from pipelines.version import VERSION
from pirlib import Cell, Change, ConfigError, Diagnostic, Outcome, Result, Status, Verdict
from pirlib.diagnostics.findings import errors
from pirlib.model.outcome import result_in

SCHEMA_FILE = Path(__file__).with_name("record.avsc")
RECORDS_PATTERN = "records*.avro"
_SYNC_MARKER = b"pirfleet-records"
"""Avro's is random by default, and equal runs should give equal files."""
_VERDICTS_BY_STATUS = {
    Status.UNCHANGED: Verdict.AS_IS,
    Status.CONVERTED: Verdict.CONVERTIBLE,
    Status.BLOCKED: Verdict.BLOCKED,
    Status.INVALID: Verdict.BLOCKED,
}


class Record(Struct, frozen=True, gc=False):
    """What became of one program. `record.avsc` describes the fields."""

    path: str
    status: Status
    exact: bool = True
    file_version: int | None = None
    source_releases: list[str] = []
    target_release: str | None = None
    input_sha256: str | None = None
    output_sha256: str | None = None
    changes: list[Change] = []
    diagnostics: list[Diagnostic] = []
    matrix: list[Cell] = []
    waived: list[str] = []
    target: str | None = None
    runtime: str | None = None
    at_risk: bool = False
    legacy_version: int | None = None
    verified_with: str | None = None
    proof: Proof | None = None
    patch_entries: list[str] = []
    result: Result = Result.UNKNOWN
    survey: bool = False
    export: list[str] = []
    onnx_opset: int | None = None

    @staticmethod
    def of(path: str, outcome: Outcome, input_sha256: str | None = None, output_sha256: str | None = None) -> Record:
        version = outcome.file_version
        return Record(
            path=as_unicode(path),
            status=outcome.status,
            exact=outcome.exact,
            file_version=version if version is None or abs(version) < 2**63 else None,
            source_releases=outcome.source_releases,
            target_release=outcome.target_release,
            input_sha256=input_sha256,
            output_sha256=output_sha256,
            changes=outcome.changes,
            diagnostics=[structs.replace(d, message=as_unicode(d.message)) for d in outcome.diagnostics],
            matrix=outcome.matrix,
            target=outcome.target,
            runtime=outcome.runtime and str(outcome.runtime),
            at_risk=outcome.at_risk,
            legacy_version=outcome.legacy_version,
            patch_entries=outcome.patch_entries,
            result=outcome.result,
        )

    def version_label(self) -> str:
        if self.legacy_version is not None:
            return "legacy"
        return "none" if self.file_version is None else str(self.file_version)

    @property
    def is_conversion(self) -> bool:
        return self.target is not None

    @property
    def is_written(self) -> bool:
        return self.status in (Status.CONVERTED, Status.UNCHANGED, Status.SKIPPED)

    def held_back(self, refusal: Diagnostic, remarks: list[Diagnostic]) -> Record:
        """For a model whose archive is not published. One that has an error of its own needs no other."""
        diagnostics = [*([] if errors(self.diagnostics) and not self.is_written else [refusal]), *self.diagnostics]
        status = Status.BLOCKED if self.is_written else self.status
        held = structs.replace(self, status=status, output_sha256=None, changes=[], at_risk=False)
        return structs.replace(held, diagnostics=diagnostics + remarks, result=result_in(diagnostics))

    def unwaived(self) -> list[Diagnostic]:
        return [d for d in self.diagnostics if d.code not in self.waived]

    def cells(self) -> list[Cell]:
        """Return the matrix; a conversion counts as a matrix of its one target."""
        if self.target is None or self.target_release is None:
            return self.matrix
        cell = Cell(
            release=self.target_release,
            verdict=_VERDICTS_BY_STATUS.get(self.status, Verdict.UNKNOWN),
            exact=self.exact,
            codes=tuple(d.code for d in self.diagnostics),
            target=self.target,
            at_risk=self.at_risk,
            result=self.result,
        )
        return [cell]


def as_unicode(text: str) -> str:
    """A file name need not be UTF-8; its other bytes are spelled as \\xNN."""
    return text if text.isascii() else os.fsencode(text).decode("utf-8", "backslashreplace")


def write_records(stream: IO[bytes], records: Iterable[Record]) -> None:
    import fastavro

    rows = map(msgspec.to_builtins, records)
    schema = json.loads(SCHEMA_FILE.read_bytes())
    fastavro.writer(stream, schema, rows, "deflate", 1 << 18, {"pirfleet.version": VERSION}, sync_marker=_SYNC_MARKER)


def read_records(report: str | os.PathLike[str], storage: Storage | None = None) -> Iterator[Record]:
    """Yield the records of a report folder, local or in a bucket, in the order of their paths."""
    folder = paths.normalised(report)
    storage = storage or Storage()
    names = record_files(files_among(storage.entries_if_any(folder)))
    if not names:
        raise ConfigError(f"{folder} holds no {RECORDS_PATTERN}; name the report folder of an earlier run")
    yield from heapq.merge(*(read_shard(storage, paths.join(folder, name)) for name in names), key=attrgetter("path"))


def record_files(names: Iterable[str]) -> list[str]:
    return [name for name in names if fnmatchcase(name, RECORDS_PATTERN)]


def read_shard(storage: Storage, path: str) -> Iterator[Record]:
    import fastavro

    with storage.open(path) as stream:
        try:
            yield from (msgspec.convert(migrated(row), Record) for row in fastavro.reader(stream))
        except OSError:
            raise
        except Exception as error:  # fastavro has no one error for a damaged file.
            raise ConfigError(f"{path} is damaged, or not a pirfleet report ({error}); use another") from error
