"""The models of `index.html`, as columns of JSON that grow on disk. `templates/fleet.js` reads them."""

from __future__ import annotations

import shutil
from collections.abc import Hashable
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import msgspec

from pipelines.report.baseline import BaselineChange
from pipelines.report.policy import Judged
from pipelines.report.records import Record
from pipelines.report.render.commands import includes_for, next_step
from pipelines.report.summary import Summary
from pipelines.report.text import printable
from pirlib import Code, Diagnostic, Verdict
from pirlib.rules.hazards import known_hazards
from pirlib.targets.releases import shipped_releases

_REMEMBERED = 10_000


class _Column:
    """A JSON array that grows on disk."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._length = 0
        self._numbers: dict[Hashable, int] = {}

    def append(self, value: object) -> None:
        if self._length:
            self._file.write(b",")
        self._file.write(script_safe(printable(value) if isinstance(value, str) else value))
        self._length += 1

    def number(self, value: Hashable) -> int:
        """Return where the value stands. A fleet repeats the same few rows and messages, so the page stays small."""
        if value not in self._numbers:
            if len(self._numbers) == _REMEMBERED:
                self._numbers.clear()
            self._numbers[value] = self._length
            self.append(value)
        return self._numbers[value]

    def write(self, stream: IO[bytes]) -> None:
        self._file.seek(0)
        stream.write(b"[")
        shutil.copyfileobj(self._file, stream)
        stream.write(b"]")


class _Profile(NamedTuple):
    """All that is known of a model but its path. A number is a place in another column."""

    status: str
    flags: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    cells: int | None = None
    findings: tuple[int, ...] = ()
    cures: tuple[tuple[int, int, int, tuple[str, ...]], ...] = ()
    changes: tuple[int, ...] = ()
    evidence: tuple[int, ...] = ()
    includes: str | None = None


class PageData(ExitStack):
    def __init__(self, *, is_dry_run: bool) -> None:
        super().__init__()
        self._is_dry_run = is_dry_run
        names = ("paths", "profileOf", "profiles", "cells", "findings", "texts")
        self._columns = {name: _Column(self.enter_context(TemporaryFile())) for name in names}  # noqa: SIM115
        self._text = self._columns["texts"].number

    def add(self, judged: Judged) -> None:
        record = judged.record
        text, dry_run = self._text, self._is_dry_run
        marks = tuple(
            (c.target, c.result, c.exact, c.verdict is Verdict.CONVERTIBLE, next_step(record, c, is_dry_run=dry_run))
            for c in record.cells()
        )
        cures = [(change.hazard, change.operator, ()) for change in record.changes if change.hazard]
        needed = [(d.code, d.operator or "", tuple(d.releases)) for d in record.diagnostics if d.cure]
        profile = _Profile(
            record.status,
            _flags(judged),
            tuple(record.source_releases),
            self._columns["cells"].number(marks),
            tuple(self._finding(d, d.code in record.waived) for d in record.diagnostics),
            tuple((text(code), text(_cause(code)), text(op), targets) for code, op, targets in (*cures, *needed)),
            tuple(map(text, _changes(record))),
            tuple(map(text, record.proof.lines())) if record.proof else (),
            includes_for(record),
        )
        self._row(record.path, profile)

    def add_absent(self, summary: Summary) -> None:
        """Add the paths that have no record, so that the counts which name them lead to a list too."""
        for path in (summary.baseline or {}).get(BaselineChange.GONE, ()):
            self._row(path, _Profile("absent", (BaselineChange.GONE,)))
        if summary.stale_outputs:
            code = Code.STALE_OUTPUT
            message = "the output still holds this model, which is gone from the input"
            finding = self._finding(Diagnostic(code.value, code.severity, message, code.remedy), False)
            for path in summary.stale_outputs:
                self._row(path, _Profile("absent", findings=(finding,)))

    def write(self, stream: IO[bytes]) -> None:
        for place, (name, column) in enumerate(self._columns.items()):
            stream.write((b"," if place else b"{") + f'"{name}":'.encode())
            column.write(stream)
        stream.write(b"}")

    def _finding(self, d: Diagnostic, is_waived: bool) -> int:
        texts = map(self._text, (d.operator or "", d.layer or "", d.message, d.remedy))
        return self._columns["findings"].number((d.code, d.severity, *texts, d.count, d.releases, is_waived, d.result))

    def _row(self, path: str, profile: _Profile) -> None:
        self._columns["paths"].append(path)
        self._columns["profileOf"].append(self._columns["profiles"].number(profile))


def _flags(judged: Judged) -> tuple[str, ...]:
    """Name what holds in every target, by the keys of the page's filters."""
    record = judged.record
    flags = {"failing": bool(judged.failing), "legacy": record.legacy_version is not None}
    names = [name for name, holds in flags.items() if holds]
    if judged.change:
        names.append(judged.change)
    if record.proof:
        names.append(f"proof_{record.proof.result}")
    return tuple(names)


def _cause(code: str) -> str:
    """Empty for a hazard that only a user's own catalog has."""
    hazard = known_hazards(shipped_releases()).get(code)
    return hazard.cause if hazard else ""


def _changes(record: Record) -> list[str]:
    return [
        f"{change.operator}: {change.step}".removeprefix("*: ")
        + (f" ({change.count:,} times)" if change.count > 1 else "")
        for change in record.changes
    ]


def script_safe(value: object) -> bytes:
    """With no "<" in it, nothing in the JSON can end its script element."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")
