"""The public PTransforms. The command is built from them, and a whole job is:

    pipeline | FindModels("models") | GroupByVersion() | ConvertModels("next", to="3.3.1") | WriteReport("report")

Only paths and records are shuffled. Each step is safe to repeat, and a bad model gives a record, not a failure.
A bad argument or place raises `ConfigError` while the pipeline is built.
"""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

import apache_beam as beam

from pipelines.discovery.found import FoundModel
from pipelines.discovery.patterns import Selection
from pipelines.discovery.search import Search
from pipelines.discovery.stale import StaleSearch
from pipelines.graph.lineage import Searched, Worked, nearest, noted
from pipelines.graph.packing import Pack, unpack
from pipelines.graph.reporting import report
from pipelines.graph.runner import Runner
from pipelines.graph.searching import search, search_output, search_output_for
from pipelines.graph.working import METRICS_NAMESPACE as METRICS_NAMESPACE
from pipelines.graph.working import tidied, version_and_bin, work
from pipelines.report.policy import check_fail_on
from pipelines.report.waivers import Waiver, check_code
from pipelines.storage import paths
from pipelines.work import preflight
from pipelines.work.converting import ConvertTask
from pipelines.work.options import Options, as_tuple
from pirlib import ConfigError

__all__ = ["AuditModels", "ConvertModels", "FindModels", "GroupByVersion", "WriteReport"]

_Path = str | os.PathLike[str]
_GroupKey = tuple[int, int]


class FindModels(beam.PTransform):
    """Give the models in a file, a folder or a bucket prefix, as `FoundModel`s.

    At the start of a pipeline it searches all of `input`. Applied to a PCollection of paths, it takes just those
    from `input`; without an `input`, each path is an input of its own.
    """

    def __init__(
        self,
        input: _Path | None = None,
        *,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        include_hidden: bool = False,
    ) -> None:
        super().__init__()
        self._input = None if input is None else paths.normalised(input)
        self._selection = Selection(as_tuple(include), as_tuple(exclude), include_hidden)

    def display_data(self) -> dict[str, Any]:
        return {"input": self._input or "each path"}

    def expand(self, start: Any) -> Any:
        is_listed = isinstance(start, beam.PCollection)
        if self._input is None and not is_listed:
            raise ConfigError("FindModels needs an input; name one, or apply it to a PCollection of paths")
        runner = Runner.of(start.pipeline)
        if self._input and runner.executes:
            preflight.check_input(runner.launcher_storage(), self._input, is_listed=is_listed)
        models, loose, left = search(start, self._input, Search(runner.worker_storage(), self._selection))
        return noted(models, Searched(preflight.Input(self._input, self._selection, not is_listed), loose, left))


@beam.typehints.with_input_types(FoundModel)
@beam.typehints.with_output_types(tuple[_GroupKey, Iterable[FoundModel]])
class GroupByVersion(beam.PTransform):
    """Group models by `(file version, shard)`. The version is -1 where a file has no header."""

    def expand(self, models: Any) -> Any:
        return (
            models
            | "Pack" >> beam.ParDo(Pack(version_and_bin)).with_output_types(tuple[_GroupKey, bytes])
            | "Group" >> beam.GroupByKey()
            | "Unpack" >> beam.Map(_unpacked).with_output_types(tuple[_GroupKey, Iterable[FoundModel]])
        )


def _unpacked(group: Any) -> Any:
    key, batches = group
    return key, list(unpack(batches))


class _OnEachModel(beam.PTransform):
    """Takes models, or groups of them, and gives a `Record` for each."""

    def __init__(self, options: Options) -> None:
        super().__init__()
        self._options = options
        self._patches = preflight.read_patches(options)

    def display_data(self) -> dict[str, Any]:
        return {
            name: str(value) for name, value in dataclasses.asdict(self._options).items() if value or name == "exact"
        }

    def expand(self, models: Any) -> Any:
        runner = Runner.of(models.pipeline)
        searches = nearest(Searched, models)
        asked = preflight.Work(self._options, [searched.source for searched in searches], self._patches)
        task = preflight.task_for(runner.launcher_storage(), asked, runs_here=runner.is_embedded)
        if runner.executes:
            preflight.check_task(task, runs_here=runner.is_embedded)
        task = dataclasses.replace(task, storage=runner.worker_storage())
        # Other runners start a process for each core themselves.
        workers = (self._options.workers or 1) if runner.is_embedded else 1
        loose_files = [searched.loose_files for searched in searches] if isinstance(task, ConvertTask) else []
        # Two inputs, or two entries of a list, can each see another part of one export, and so another version.
        by_version = asked.is_whole and len(searches) == len(asked.inputs) == 1
        has_links = isinstance(task, ConvertTask) and task.destination.keeps_links
        after = []
        if isinstance(task, ConvertTask) and runner.makes_template and not self._options.dry_run:
            after.append(tidied(models.pipeline, task.storage, task.destination.root))
        records, remarks = work(
            models,
            loose_files,
            task,
            workers,
            in_one_place=workers > 1 or runner.has_one_thread,
            by_version=by_version,
            has_links=has_links,
            after=after,
        )
        remarks += [searched.left_behind for searched in searches]
        if isinstance(task, ConvertTask) and searches and not task.destination.is_in_place:
            remarks.append(_stale_models(models.pipeline, searches, task))
        return noted(records, Worked(asked, remarks))


def _stale_models(pipeline: Any, searches: list[Searched], task: ConvertTask) -> Any:
    sources = [searched.source for searched in searches]
    inputs = tuple(source.input for source in sources if source.input)
    stale = StaleSearch(task.storage, inputs, [source.selection for source in sources], task.destination.format)
    if all(source.is_whole for source in sources):
        return search_output(pipeline, task.destination.root, stale)
    return search_output_for([searched.left_behind for searched in searches], task.destination.root, stale)


class ConvertModels(_OnEachModel):
    """Convert, verify and publish models or groups of them, and give one `Record` for each.

    The files that `FindModels` found between the models are mirrored too. The arguments are those of
    `pirfleet convert`. Patches and a catalog are read now, and travel with the pipeline. On the embedded runner,
    `workers` above 1 starts that many processes.
    """

    def __init__(self, output: _Path | None = None, *, to: str | None = None, **options: Any) -> None:
        path = None if output is None else os.fspath(output)
        super().__init__(Options(mode="convert", output=path, target=to or (), **options))


class AuditModels(_OnEachModel):
    """Audit models or groups against the targets `to`, by default all releases, and give a `Record` for each."""

    def __init__(self, *, to: str | Sequence[str] = (), **options: Any) -> None:
        super().__init__(Options(mode="audit", target=to, **options))


class WriteReport(beam.PTransform):
    """Write the report folder from `Record`s, and give its one `Summary`. A repeated record counts once.

    Waivers expire by `today`, which by default is the day on which the pipeline runs. Those given here only excuse
    findings; to have a model written by a waiver, give that to `ConvertModels`.
    """

    def __init__(
        self,
        report: _Path,
        *,
        baseline: _Path | None = None,
        fail_on: str = "error",
        allow: Sequence[str] = (),
        waivers: Sequence[Waiver] = (),
        today: date | None = None,
    ) -> None:
        super().__init__()
        check_fail_on(fail_on)
        self._allow = as_tuple(allow)
        for code in self._allow:
            check_code(code)
        self._folder = paths.normalised(report)
        self._baseline = paths.normalised(baseline) if baseline else None
        self._fail_on = fail_on
        self._waivers = tuple(waivers)
        self._today = today

    def display_data(self) -> dict[str, Any]:
        return {"report": self._folder, "baseline": self._baseline or "none", "fail_on": self._fail_on}

    def expand(self, records: Any) -> Any:
        runner = Runner.of(records.pipeline)
        jobs = nearest(Worked, records)
        works = [job.work for job in jobs]
        if runner.executes:
            preflight.check_report(runner.launcher_storage(), self._folder, self._baseline, works)
        judging = {"fail_on": self._fail_on, "waivers": self._waivers, "allow": self._allow}
        storage = runner.worker_storage()
        writer = preflight.writer_for(storage, self._folder, works, has_baseline=bool(self._baseline), **judging)
        remarks = [remark for job in jobs for remark in job.remarks]
        return report(records, remarks, writer, self._baseline, self._today)
