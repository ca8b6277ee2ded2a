"""`index.html`: one self-contained page. Models are data that a script draws a screenful at a time."""

from __future__ import annotations

import shutil
from collections.abc import Hashable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

import msgspec

from pipelines.report.policy import Judged
from pipelines.report.standing import shown_as
from pipelines.report.summary import Summary
from pipelines.report.text import printable

if TYPE_CHECKING:
    from jinja2 import Template

_TEMPLATES = Path(__file__).with_name("templates")
_DATA = "\0"
"""Marks the place of the data in the rendered template. Only our own script comes after it."""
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
        self._file.write(_script_safe(value))
        self._length += 1

    def number(self, value: Hashable) -> int:
        """Return where the value stands. A fleet repeats the same few rows and messages, so the page stays small."""
        if value not in self._numbers:
            if len(self._numbers) == _REMEMBERED:
                self._numbers.clear()
            self._numbers[value] = self._length
            self.append(printable(value) if isinstance(value, str) else value)
        return self._numbers[value]

    def write(self, stream: IO[bytes]) -> None:
        self._file.seek(0)
        stream.write(b"[")
        shutil.copyfileobj(self._file, stream)
        stream.write(b"]")


class Page(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        names = ("paths", "profileOf", "profiles", "findings", "texts")
        self._columns = {name: _Column(self.enter_context(TemporaryFile())) for name in names}  # noqa: SIM115

    def add(self, judged: Judged) -> None:
        record = judged.record
        text = self._columns["texts"].number
        findings = tuple(
            self._columns["findings"].number((
                d.code, d.severity, d.operator, text(d.layer or ""), text(d.message), text(d.remedy),
                d.count, d.releases, d.code in record.waived,
            ))
            for d in record.diagnostics
        )  # fmt: skip
        cells = tuple((shown_as(cell), cell.exact) for cell in record.cells())
        changes = tuple(text(f"{c.operator}: {c.step} ({c.count})".removeprefix("*: ")) for c in record.changes)
        proof = record.proof and (record.proof.result, tuple(map(text, record.proof.lines())))
        profile = record.status, tuple(record.source_releases), cells, findings, changes, judged.movement, proof
        self._columns["paths"].append(printable(record.path))
        self._columns["profileOf"].append(self._columns["profiles"].number(profile))

    def write(self, stream: IO[bytes], summary: Summary) -> None:
        style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "page.js"))
        html = _template().render(summary=summary, data=_DATA, style=style, script=script)
        before, _, after = html.rpartition(_DATA)
        stream.write(before.encode() + b'{"releases":' + _script_safe(list(summary.targets)))
        for name, column in self._columns.items():
            stream.write(f',"{name}":'.encode())
            column.write(stream)
        stream.write(b"}" + after.encode())


def _script_safe(value: object) -> bytes:
    """With no "<" in it, nothing in the JSON can end its script element."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


@cache
def _template() -> Template:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(printable=printable, count="{:,}".format)
    return environment.from_string((_TEMPLATES / "page.html").read_text("utf-8"))
