"""The transforms as Beam YAML offers them: whole jobs that start a pipeline and give one row per model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Optional

import apache_beam as beam

from pipelines.report.records import Record
from pipelines.transforms import AuditModels, ConvertModels, FindModels, WriteReport


class ModelRow(NamedTuple):
    path: str
    status: str
    exact: bool
    file_version: Optional[int]  # noqa: UP045 - Beam's schema inference needs this spelling.
    codes: Sequence[str]
    result: str


def _row(record: Record) -> ModelRow:
    codes = list(dict.fromkeys(str(d.code) for d in record.diagnostics))
    return ModelRow(record.path, str(record.status), record.exact, record.file_version, codes, str(record.result))


class _WholeJob(beam.PTransform):
    def __init__(
        self, work: Any, input: str, report: str | None, include: Sequence[str], exclude: Sequence[str]
    ) -> None:
        super().__init__()
        self._find = FindModels(input, include=include, exclude=exclude)
        self._work = work
        self._write = WriteReport(report) if report else None

    def expand(self, begin: Any) -> Any:
        records = begin | self._find | self._work
        if self._write:
            _ = records | self._write
        return records | beam.Map(_row).with_output_types(ModelRow)


def read_and_convert(
    input: str,
    output: str | None = None,
    report: str | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    **options: Any,
) -> Any:
    """`options` are those of `ConvertModels`."""
    return _WholeJob(ConvertModels(output, **options), input, report, include, exclude)


def read_and_audit(
    input: str, report: str | None = None, include: Sequence[str] = (), exclude: Sequence[str] = (), **options: Any
) -> Any:
    """`options` are those of `AuditModels`."""
    return _WholeJob(AuditModels(**options), input, report, include, exclude)
