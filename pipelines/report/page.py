"""`index.html`: one self-contained page. Models are data that a script draws a screenful at a time."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pipelines.report.policy import Judged
from pipelines.report.summary import Summary
from pipelines.report.text import printable

if TYPE_CHECKING:
    from jinja2 import Template

_TEMPLATES = Path(__file__).with_name("templates")


class _Table(dict[Hashable, int]):
    """Numbers distinct values. A fleet repeats the same few rows and messages, so the page stays small."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = number = len(self)
        return number


class Page:
    def __init__(self) -> None:
        self._paths: list[str] = []
        self._profile_of: list[int] = []
        self._profiles, self._findings, self._texts = _Table(), _Table(), _Table()

    def add(self, judged: Judged) -> None:
        record, texts = judged.record, self._texts
        findings = tuple(
            self._findings[
                d.code, d.severity, d.operator, texts[d.layer or ""], texts[d.message], texts[d.remedy],
                d.count, d.releases, d.code in record.waived,
            ]
            for d in record.diagnostics
        )  # fmt: skip
        cells = tuple((cell.verdict, cell.exact) for cell in record.cells())
        changes = tuple(texts[f"{c.operator}: {c.step} ({c.count})".removeprefix("*: ")] for c in record.changes)
        profile = record.status, tuple(record.source_releases), cells, findings, changes, judged.movement
        self._paths.append(printable(record.path))
        self._profile_of.append(self._profiles[profile])

    def render(self, summary: Summary) -> bytes:
        data = {
            "releases": list(summary.releases),
            "paths": self._paths,
            "profileOf": self._profile_of,
            "profiles": list(self._profiles),
            "findings": list(self._findings),
            "texts": [printable(str(text)) for text in self._texts],
        }
        # With no "<" in it, nothing in the JSON can end its script element.
        script_data = msgspec.json.encode(data).decode().replace("<", "\\u003c")
        style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "page.js"))
        return _template().render(summary=summary, data=script_data, style=style, script=script).encode()


@cache
def _template() -> Template:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(printable=printable, count="{:,}".format)
    return environment.from_string((_TEMPLATES / "page.html").read_text("utf-8"))
