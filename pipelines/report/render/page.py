"""`index.html`: one self-contained page. Its overviews are rendered here; models are data that a script lists."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from urllib.parse import urlencode

import msgspec
from msgspec import structs

from pipelines.archives.archive import suffix_of
from pipelines.report.baseline import BaselineChange
from pipelines.report.causes import STALE_MODEL
from pipelines.report.policy import Judged
from pipelines.report.records import as_unicode
from pipelines.report.render.commands import Invocation, includes_for
from pipelines.report.render.overview import Overview, alike_targets, in_words
from pipelines.report.render.page_data import PageData, script_safe
from pipelines.report.render.standing import Standing, Trait, cause_filter, cure_filter, standings_of
from pipelines.report.render.steps import Step, fleet_step
from pipelines.report.summary import PROOF_LABELS, Summary, outputs_move_note, readiness
from pipelines.report.text import counted, printable
from pipelines.storage import paths
from pirlib import Result
from pirlib.targets.target import Format, Runtime

if TYPE_CHECKING:
    from jinja2 import Template

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("drawing.js", "fleet.js", "view.js", "models.js", "page.js")
_DATA = "\0"
"""Marks the place of the data in the rendered template. Only our own script comes after it."""
_KINDS_REMEMBERED = 1000
_FILTERS = (
    *(result.label for result in Result), *Trait, *(change.label for change in BaselineChange), *PROOF_LABELS.values(),
)  # fmt: skip
"""Those of the menu, in its order."""
_RUNTIMES: dict[str, str] = {
    Runtime.PREDICTOR: "paddle.inference as it comes, with oneDNN on a CPU.",
    Runtime.PREDICTOR_NO_ONEDNN: "paddle.inference on a GPU, or after disable_mkldnn(). Not the default on a CPU.",
    Runtime.EXECUTOR: "paddle.static.Executor and paddle.jit.load. The predictor's faults were not looked for.",
}


@dataclass
class _Kind:
    """Models that differ only in their folders and checksums. A fleet has few kinds, and each is worked out once."""

    first_path: str
    standings: Sequence[Standing]
    profile: int
    models: int = 0


class Page(ExitStack):
    def __init__(self, summary: Summary, invocation: Invocation | None) -> None:
        super().__init__()
        self._summary = summary
        self._invocation = invocation
        self._data = self.enter_context(PageData())
        self._overviews = {target: Overview(target) for target in summary.targets}
        self._kinds: dict[bytes, _Kind] = {}
        self._ways_to_fare: set[tuple[tuple[str, Result | None], ...]] = set()
        self._input_name = as_unicode(paths.name_of(invocation.input)) if invocation else ""
        self._is_one_file = False
        self._is_survey = False

    def add(self, judged: Judged) -> None:
        record = judged.record
        includes = includes_for(record)
        bare = structs.replace(record, path=paths.name_of(record.path), input_sha256=None, output_sha256=None)
        key = msgspec.json.encode((structs.replace(judged, record=bare), includes))
        if key not in self._kinds:
            if len(self._kinds) == _KINDS_REMEMBERED:
                self._count_kinds()
            standings = list(standings_of(judged, self._summary))
            self._kinds[key] = _Kind(record.path, standings, self._data.profile(judged, standings, includes))
        self._kinds[key].models += 1
        self._data.add(record.path, self._kinds[key].profile)
        self._is_survey = record.survey
        top, _, below = record.path.partition("/")
        if top == self._input_name and (not below or suffix_of(top)):
            self._is_one_file = True

    def write(self, stream: IO[bytes]) -> None:
        summary = self._summary
        self._count_kinds()
        gone = (summary.baseline or {}).get(BaselineChange.GONE, [])
        self._add_absent(gone, summary.stale_outputs)
        overviews = list(self._overviews.values())
        # A bar shows counts, but a column of the list shows each model.
        bars = alike_targets(summary, [{target: totals.results for target, totals in summary.targets.items()}])
        columns = alike_targets(summary, list(map(dict, self._ways_to_fare)))
        has_one_target = len(overviews) == 1
        filters = [one for one in _FILTERS if any(overview.counts[one] for overview in overviews)]
        html = _template().render(
            summary=summary,
            is_survey=self._is_survey,
            overviews=overviews,
            bars=bars,
            columns=columns,
            results=[result for result in Result if result is Result.READY or result.label in filters],
            filters=[one for one in filters if not (has_one_target and one == Trait.FAILING_HERE)],
            runtime_meaning=_RUNTIMES.get(summary.runtime or ""),
            job=script_safe(self._job()).decode(),
            data=_DATA,
            style=(_TEMPLATES / "page.css").read_text("utf-8"),
            script="\n".join((_TEMPLATES / name).read_text("utf-8") for name in _SCRIPTS),
        )
        before, _, after = html.rpartition(_DATA)
        stream.write(before.encode())
        self._data.write(stream)
        stream.write(after.encode())

    def _count_kinds(self) -> None:
        for kind in self._kinds.values():
            self._ways_to_fare.add(tuple((standing.target, standing.result) for standing in kind.standings))
            for standing in kind.standings:
                self._overviews[standing.target].add(kind.first_path, standing, kind.models)
        self._kinds.clear()

    def _add_absent(self, gone: Sequence[str], stale: Sequence[str]) -> None:
        """Add the paths that have no record, so that the counts which name them lead to a list too."""
        is_gone, is_stale = set(gone), set(stale)
        for path in sorted(is_gone | is_stale) if self._overviews else ():
            filters = [BaselineChange.GONE.label] if path in is_gone else []
            findings = [STALE_MODEL] if path in is_stale else []
            if findings:
                filters += [Trait.LEFT_OVER, cause_filter(STALE_MODEL.code, None)]
            standings = [Standing(target, None, tuple(filters), findings) for target in self._overviews]
            for standing in standings:
                self._overviews[standing.target].add(path, standing, 1)
            self._data.add(path, self._data.absent_profile(standings))

    def _job(self) -> dict[str, Any] | None:
        """All of the page that depends on where the job ran."""
        job = self._invocation
        if job is None:
            return None

        def offer(step: Step | None) -> tuple[str, str] | None:
            command = job.command(step, is_one_file=self._is_one_file) if step else None
            return (step.title, command) if step and command else None

        output = job.options.output or ""
        input_folder = paths.folder_of(job.input) if self._is_one_file else job.input
        names_a_file = suffix_of(output) or output.lower().endswith(tuple(f".{format}" for format in Format))
        return {
            "input": printable(job.input),
            "output": printable(output),
            "writtenTo": printable(output or input_folder),
            "isOneFile": self._is_one_file,
            "outputIsOneFile": bool(self._is_one_file and names_a_file),
            "isDryRun": self._summary.dry_run,
            "commands": list(map(offer, self._data.steps)),
            "fleetCommands": {target: offer(fleet_step(self._summary, target)) for target in self._overviews},
        }


def _address(**view: str) -> str:
    return "#" + urlencode(view, safe="/")


@cache
def _template() -> Template:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(printable=printable, count="{:,}".format, counted=counted, in_words=in_words)
    environment.globals.update(
        Trait=Trait,
        PROOF_LABELS=PROOF_LABELS,
        address=_address,
        cause_filter=cause_filter,
        cure_filter=cure_filter,
        outputs_move_note=outputs_move_note,
        readiness=readiness,
    )
    return environment.get_template("page.html")
