"""`index.html`: one self-contained page. Models are data that a script draws a screenful at a time."""

from __future__ import annotations

from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from pipelines.report.commands import Invocation
from pipelines.report.outlook import DELIVERIES, Outlook, audit_answer, conversion_answer, outlooks_of
from pipelines.report.page_data import PageData, script_safe
from pipelines.report.policy import Judged
from pipelines.report.records import as_unicode
from pipelines.report.standing import Movement
from pipelines.report.summary import PROOF_LABELS, Summary
from pipelines.report.text import printable
from pipelines.storage import paths
from pirlib.targets.target import Runtime

if TYPE_CHECKING:
    from jinja2 import Template

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("drawing.js", "fleet.js", "view.js", "overview.js", "findings.js", "commands.js", "models.js", "page.js")
_DATA = "\0"
"""Marks the place of the data in the rendered template. Only our own script comes after it."""
_RUNTIMES: dict[str, str] = {
    Runtime.PREDICTOR: "paddle.inference as it comes, with oneDNN on a CPU.",
    Runtime.PREDICTOR_NO_ONEDNN: "paddle.inference on a GPU, or after disable_mkldnn(). Not the default on a CPU.",
    Runtime.EXECUTOR: "paddle.static.Executor and paddle.jit.load. The predictor's faults were not looked for.",
}


class Page(ExitStack):
    def __init__(self, invocation: Invocation | None) -> None:
        super().__init__()
        self._invocation = invocation
        self._data = self.enter_context(PageData())
        self._counts: defaultdict[str, Counter[Outlook]] = defaultdict(Counter)
        self._input_name = invocation and as_unicode(paths.name_of(invocation.input))
        self._is_one_file = False

    def add(self, judged: Judged) -> None:
        record = judged.record
        cells = list(zip(record.cells(), outlooks_of(record), strict=True))
        self._data.add(judged, cells)
        if record.path == self._input_name:
            self._is_one_file = True
        for cell, outlook in cells:
            self._counts[cell.target or cell.release][outlook] += 1

    def write(self, stream: IO[bytes], summary: Summary) -> None:
        self._data.add_absent(summary)
        targets = [self._target(name, summary) for name in summary.targets]
        labels = _labels(summary)
        html = _template().render(
            summary=summary,
            targets=targets,
            labels=labels,
            outlooks=[outlook for outlook in Outlook if any(outlook in target["counts"] for target in targets)],
            runtime_meaning=_RUNTIMES.get(summary.runtime or ""),
            consumers=[name for name in summary.targets if name not in summary.releases],
            words=script_safe({"labels": labels, "targets": targets, "dryRun": summary.dry_run}).decode(),
            job=script_safe(self._job(summary)).decode(),
            data=_DATA,
            style=(_TEMPLATES / "page.css").read_text("utf-8"),
            script="\n".join((_TEMPLATES / name).read_text("utf-8") for name in _SCRIPTS),
        )
        before, _, after = html.rpartition(_DATA)
        stream.write(before.encode())
        self._data.write(stream)
        stream.write(after.encode())

    def _target(self, name: str, summary: Summary) -> dict[str, Any]:
        title = summary.title_of(name)
        counted = self._counts[name]
        is_conversion = summary.mode == "convert"
        counts = {
            outlook: counted[outlook]
            for outlook in Outlook
            if counted[outlook] or (is_conversion and outlook in DELIVERIES)
        }
        answer = (
            conversion_answer(title, counts, dry_run=summary.dry_run) if is_conversion else audit_answer(title, counts)
        )
        return {"name": name, "title": title, "counts": counts, "answer": answer}

    def _job(self, summary: Summary) -> dict[str, Any] | None:
        """All of the page that depends on where the job ran."""
        job = self._invocation
        if job is None:
            return None
        return {
            "input": printable(job.input),
            "output": printable(job.options.get("output") or ""),
            "isOneFile": self._is_one_file,
            "commands": {target: job.commands(target, is_one_file=self._is_one_file) for target in summary.targets},
        }


def _labels(summary: Summary) -> dict[str, str]:
    """Word the filters, in the order of their menu. Bars, tiles, rows and screen readers all take these words."""
    is_conversion = summary.mode == "convert"
    # A conversion's own outlooks come first.
    outlooks = sorted(Outlook, key=lambda outlook: outlook not in DELIVERIES) if is_conversion else list(Outlook)
    return {
        **{outlook.value: outlook.label for outlook in outlooks},
        "inexact": "not exact",
        "failing": "with failing findings" if summary.baseline is None else "with new failing findings",
        **{movement.value: movement.label for movement in Movement},
        "legacy": "legacy",
        "translated": "translated" if is_conversion else "translatable",
        "untranslated": "not translated" if is_conversion else "not translatable",
        "cured": "cured" if is_conversion else "curable",
        **{f"proof_{result}": label for result, label in PROOF_LABELS.items()},
        "unproved": "not proved",
    }


@cache
def _template() -> Template:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(printable=printable, count="{:,}".format)
    return environment.from_string((_TEMPLATES / "page.html").read_text("utf-8"))
