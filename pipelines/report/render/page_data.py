"""The models of `index.html`, as columns of JSON that grow on disk. `templates/fleet.js` reads them."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

import msgspec
from msgspec import Struct

from pipelines.discovery.programs import name_in
from pipelines.report.baseline import BaselineChange, BaselineEntry
from pipelines.report.policy import Judged
from pipelines.report.records import Record
from pipelines.report.render.overview import in_words
from pipelines.report.render.standing import Standing, Trait
from pipelines.report.render.steps import Step
from pipelines.report.summary import PROOF_LABELS
from pipelines.report.text import printable
from pipelines.storage import paths
from pirlib import Diagnostic, Status
from pirlib.rules.hazards import known_hazards
from pirlib.targets.releases import shipped_releases
from pirlib.targets.target import LEGACY_RELEASE, Format

_REMEMBERED = 10_000
_TAGS = (
    *(change.label for change in BaselineChange), Trait.NOT_WRITTEN, Trait.LEFT_OVER, Trait.OUTPUTS_MOVE, Trait.LEGACY,
    Trait.CURED, *PROOF_LABELS.values(),
)  # fmt: skip
"""The filters that a row shows."""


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


class _Finding(Struct, frozen=True):
    """Here and below, a number is a place in another column: in `texts`, unless its name says which."""

    severity: str
    code: str
    operator: int
    where: int
    message: int
    remedy: int
    targets: tuple[str, ...]


class _Cell(Struct, frozen=True):
    target: str
    result: str | None
    filters: tuple[str, ...]
    """The first is the result's label."""
    tags: tuple[str, ...]
    step: int | None
    """A place among the job's commands."""


class _Profile(Struct, frozen=True, omit_defaults=True):
    """All that is known of a model but its folder."""

    cells: tuple[int, ...]
    causes: tuple[int | None, ...]
    """For each cell, the finding that its row shows."""
    findings: tuple[int, ...]
    origin: int
    parts: tuple[tuple[str, tuple[int, ...]], ...]
    """Titles, each with its lines."""
    before: tuple[int, ...] = ()
    """What it was in the baseline."""
    written: str | None = None
    """The name of the file to deploy."""
    includes: str | None = None


class PageData(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        names = ("paths", "profileOf", "profiles", "cells", "findings", "texts")
        self._columns = {name: _Column(self.enter_context(TemporaryFile())) for name in names}  # noqa: SIM115
        self._text = self._columns["texts"].number
        self.steps: dict[Step, int] = {}

    def profile(self, judged: Judged, standings: Sequence[Standing], includes: str | None) -> int:
        record = judged.record
        parts = {
            "Cures": _cures(record),
            "Proof": list(record.proof.lines()) if record.proof else [],
            "Changes": _changes(record),
        }
        findings = {d: self._finding(d, is_waived=d.code in record.waived) for d in record.diagnostics}
        causes = (standing.main_cause() for standing in standings)
        profile = _Profile(
            cells=tuple(map(self._cell, standings)),
            causes=tuple(findings[cause] if cause else None for cause in causes),
            findings=tuple(findings.values()),
            origin=self._text(_origin(record)),
            parts=tuple((title, tuple(map(self._text, lines))) for title, lines in parts.items() if lines),
            before=tuple(map(self._text, _since_the_baseline(judged))),
            written=_written_name(record),
            includes=includes,
        )
        return self._columns["profiles"].number(profile)

    def absent_profile(self, standings: Sequence[Standing]) -> int:
        """For paths that have no record."""
        findings = tuple(self._finding(d, is_waived=False) for d in standings[0].findings)
        origin = self._text("It is no longer in the input.")
        profile = _Profile(tuple(map(self._cell, standings)), (), findings, origin, ())
        return self._columns["profiles"].number(profile)

    def add(self, path: str, profile: int) -> None:
        self._columns["paths"].append(path)
        self._columns["profileOf"].append(profile)

    def write(self, stream: IO[bytes]) -> None:
        for place, (name, column) in enumerate(self._columns.items()):
            stream.write((b"," if place else b"{") + f'"{name}":'.encode())
            column.write(stream)
        stream.write(b"}")

    def _cell(self, standing: Standing) -> int:
        tags = tuple(tag for tag in _TAGS if tag in standing.filters)
        step = self.steps.setdefault(standing.step, len(self.steps)) if standing.step else None
        return self._columns["cells"].number(_Cell(standing.target, standing.result, standing.filters, tags, step))

    def _finding(self, d: Diagnostic, *, is_waived: bool) -> int:
        where = [
            f"in {d.layer}" if d.layer else "",
            f"{d.count:,} times" if d.count > 1 else "",
            f"on {in_words(d.releases)}" if d.releases else "",
            "waived" if is_waived else "",
        ]
        operator, place, message, remedy = map(
            self._text, (d.operator or "", " · ".join(filter(None, where)), d.message, d.remedy)
        )
        finding = _Finding(d.severity, d.code, operator, place, message, remedy, d.releases)
        return self._columns["findings"].number(finding)


def _origin(record: Record) -> str:
    kind = "A legacy model. " if record.legacy_version is not None else ""
    return kind + (f"Saved by Paddle {' or '.join(record.source_releases)}." if record.source_releases else "")


def _written_name(record: Record) -> str | None:
    if not record.is_written:
        return None
    name = paths.name_of(record.path)
    if record.onnx_opset is not None:
        name = name_in(Format.ONNX, name)
    elif record.status is Status.CONVERTED:
        format = Format.PDMODEL if record.target_release == LEGACY_RELEASE else Format.JSON
        is_translated = (record.legacy_version is not None) != (format is Format.PDMODEL)
        name = name_in(format, name) if is_translated else name
    return printable(name)


def _since_the_baseline(judged: Judged) -> Iterator[str]:
    """Say what the model was and is, in the targets where that differs."""
    if not judged.earlier:
        return
    now = {one.target: one for one in BaselineEntry.of(judged.record).by_target()}
    targets_by_change = defaultdict(list)
    for before in judged.earlier:
        if before.target in now:
            was, is_now = (
                one.result.label + (f" ({', '.join(one.codes)})" if one.codes else "")
                for one in (before, now[before.target])
            )
            targets_by_change[was, is_now].append(before.target)
    changed = {change: targets for change, targets in targets_by_change.items() if change[0] != change[1]}
    for (was, is_now), targets in (changed or targets_by_change).items():
        yield f"On {in_words(targets)} it was {was} in the baseline, and is now {is_now}."


def _cures(record: Record) -> list[str]:
    """A hazard that only a user's own catalog has goes without its cause."""
    hazards = known_hazards(shipped_releases())
    return [
        f"{change.operator}, for {change.hazard}. {hazards[change.hazard].cause if change.hazard in hazards else ''}"
        for change in record.changes
        if change.hazard
    ]


def _changes(record: Record) -> list[str]:
    return [
        f"{change.operator}: {change.step}".removeprefix("*: ")
        + (f" ({change.count:,} times)" if change.count > 1 else "")
        for change in record.changes
    ]


def script_safe(value: object) -> bytes:
    """With no "<" in it, nothing in the JSON can end its script element."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")
