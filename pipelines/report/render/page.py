"""`index.html`: one self-contained page. Models are data that a script draws a screenful at a time."""

from __future__ import annotations

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from pipelines.report.baseline import BaselineChange
from pipelines.report.policy import Judged
from pipelines.report.records import as_unicode
from pipelines.report.render.commands import Invocation
from pipelines.report.render.page_data import PageData, script_safe
from pipelines.report.summary import PROOF_LABELS, Summary, readiness
from pipelines.report.text import printable
from pipelines.storage import paths
from pirlib import Result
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
        self._data = self.enter_context(PageData(is_dry_run=bool(invocation and invocation.options.dry_run)))
        self._input_name = invocation and as_unicode(paths.name_of(invocation.input))
        self._is_one_file = False

    def add(self, judged: Judged) -> None:
        self._data.add(judged)
        if judged.record.path == self._input_name:
            self._is_one_file = True

    def write(self, stream: IO[bytes], summary: Summary) -> None:
        self._data.add_absent(summary)
        targets = [_target(name, summary) for name in summary.targets]
        labels = _labels(summary)
        html = _template().render(
            summary=summary,
            targets=targets,
            labels=labels,
            results=[result for result in Result if any(result in target["counts"] for target in targets)],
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

    def _job(self, summary: Summary) -> dict[str, Any] | None:
        """All of the page that depends on where the job ran."""
        job = self._invocation
        if job is None:
            return None
        commands = {target: job.commands(target, is_one_file=self._is_one_file) for target in summary.targets}
        return {
            "input": printable(job.input),
            "output": printable(job.options.output or ""),
            "isOneFile": self._is_one_file,
            "commands": {target: each._asdict() for target, each in commands.items() if each},
        }


def _target(name: str, summary: Summary) -> dict[str, Any]:
    title = summary.title_of(name)
    counts = summary.targets[name].results
    ready, rest = readiness(counts, title)
    answer = {"answer": f"{ready}.", "rest": rest and f"The rest: {rest}."}
    return {"name": name, "title": title, "counts": counts, **answer}


def _labels(summary: Summary) -> dict[str, str]:
    """Word the filters, in the order of their menu. Bars, tiles, rows and screen readers all take these words."""
    is_conversion = summary.mode == "convert"
    return {
        **{result.value: result.label for result in Result},
        "inexact": "with outputs that may differ",
        "failing": "failing the run",
        **{change.value: change.label for change in BaselineChange},
        "legacy": "legacy",
        "translated": "translated" if is_conversion else "translatable",
        "untranslated": "not translated" if is_conversion else "not translatable",
        "cured": "cured" if is_conversion else "curable",
        **{f"proof_{result}": label for result, label in PROOF_LABELS.items()},
    }


@cache
def _template() -> Template:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters.update(printable=printable, count="{:,}".format)
    return environment.from_string((_TEMPLATES / "page.html").read_text("utf-8"))
