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

from pipelines.fleet.discovery import Search
from pipelines.fleet.found import FoundModel
from pipelines.fleet.patterns import Selection
from pipelines.fleet.stale import StaleSearch
from pipelines.graph.lineage import Searched, Worked, nearest, noted
from pipelines.graph.packing import Pack, bin_of, unpack
from pipelines.graph.reporting import report
from pipelines.graph.runner import Runner
from pipelines.graph.searching import search, search_output
from pipelines.graph.working import METRICS_NAMESPACE as METRICS_NAMESPACE
from pipelines.graph.working import work
from pipelines.real_paddle.interpreters import Named
from pipelines.report.commands import Invocation
from pipelines.report.policy import check_fail_on
from pipelines.report.waivers import Waiver, check_code
from pipelines.report.writer import ReportWriter
from pipelines.storage import paths
from pipelines.work import preflight
from pipelines.work.converting import ConvertTask
from pipelines.work.options import DEFAULT_MAX_PROGRAM_MB, DEFAULT_RUNTIME, Options, as_tuple
from pirlib import ConfigError

__all__ = ["AuditModels", "ConvertModels", "FindModels", "GroupByVersion", "WriteReport"]

_NO_VERSION = -1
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
        return noted(models, Searched(self._input, not is_listed, self._selection, loose, left))


@beam.typehints.with_input_types(FoundModel)
@beam.typehints.with_output_types(tuple[_GroupKey, Iterable[FoundModel]])
class GroupByVersion(beam.PTransform):
    """Group models by `(file version, shard)`. The version is -1 where a file has no header."""

    def expand(self, models: Any) -> Any:
        return (
            models
            | "Pack" >> beam.ParDo(Pack(_group_key)).with_output_types(tuple[_GroupKey, bytes])
            | "Group" >> beam.GroupByKey()
            | "Unpack" >> beam.Map(_unpacked).with_output_types(tuple[_GroupKey, Iterable[FoundModel]])
        )


def _group_key(model: FoundModel) -> _GroupKey:
    return _NO_VERSION if model.file_version is None else model.file_version, bin_of(model.path)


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
        inputs = [searched.input for searched in searches if searched.input]
        sources = [preflight.Source(searched.input, searched.selection) for searched in searches]
        storage = runner.launcher_storage()
        task = preflight.task_for(storage, self._options, sources, self._patches, runs_here=runner.is_embedded)
        if runner.executes:
            preflight.check_task(task, runs_here=runner.is_embedded)
        task = dataclasses.replace(task, storage=runner.worker_storage())
        # Other runners start a process for each core themselves.
        workers = (self._options.workers or 1) if runner.is_embedded else 1
        loose_files = [searched.loose_files for searched in searches] if isinstance(task, ConvertTask) else []
        records, refused = work(models, loose_files, task, workers)
        is_whole = all(searched.is_whole for searched in searches)
        remarks = [refused, *(searched.left_behind for searched in searches)]
        if isinstance(task, ConvertTask) and searches and is_whole:
            selections = [searched.selection for searched in searches]
            stale = StaleSearch(task.storage, tuple(inputs), selections, task.destination.format)
            remarks.append(search_output(models.pipeline, task.destination.root, stale))
        entries = preflight.patch_entries(self._options, self._patches)
        return noted(records, Worked(self._options, inputs, is_whole, remarks, entries))


class ConvertModels(_OnEachModel):
    """Convert, verify and publish models or groups of them, and give one `Record` for each.

    The files that `FindModels` found between the models are mirrored too. The arguments are those of
    `pirfleet convert`. Patches and a catalog are read now, and travel with the pipeline. On the embedded runner,
    `workers` above 1 starts that many processes.
    """

    def __init__(
        self,
        output: _Path,
        *,
        to: str | None = None,
        runtime: str = DEFAULT_RUNTIME,
        source: str | None = None,
        exact: bool = True,
        allow: Sequence[str] = (),
        waivers: Sequence[Waiver] = (),
        today: date | None = None,
        only_needed: bool = False,
        dry_run: bool = False,
        patches: _Path | None = None,
        catalog: _Path | None = None,
        verify_with: str | None = None,
        prove: bool = False,
        paddle: Named = (),
        max_program_mb: float = DEFAULT_MAX_PROGRAM_MB,
        workers: int = 1,
    ) -> None:
        options = Options(
            mode="convert",
            output=os.fspath(output),
            target=to or (),
            runtime=runtime,
            source=source,
            exact=exact,
            allow=allow,
            waivers=waivers,
            today=today,
            only_needed=only_needed,
            dry_run=dry_run,
            patches=os.fspath(patches) if patches else None,
            catalog=os.fspath(catalog) if catalog else None,
            verify_with=verify_with,
            prove=prove,
            paddle=paddle,
            max_program_mb=max_program_mb,
            workers=workers,
        )
        super().__init__(options)


class AuditModels(_OnEachModel):
    """Audit models or groups against the targets `to`, by default all releases, and give a `Record` for each."""

    def __init__(
        self,
        *,
        to: str | Sequence[str] = (),
        runtime: str = DEFAULT_RUNTIME,
        source: str | None = None,
        exact: bool = True,
        allow: Sequence[str] = (),
        waivers: Sequence[Waiver] = (),
        today: date | None = None,
        patches: _Path | None = None,
        catalog: _Path | None = None,
        max_program_mb: float = DEFAULT_MAX_PROGRAM_MB,
        workers: int = 1,
    ) -> None:
        options = Options(
            mode="audit",
            target=to,
            runtime=runtime,
            source=source,
            exact=exact,
            allow=allow,
            waivers=waivers,
            today=today,
            patches=os.fspath(patches) if patches else None,
            catalog=os.fspath(catalog) if catalog else None,
            max_program_mb=max_program_mb,
            workers=workers,
        )
        super().__init__(options)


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
        if runner.executes:
            mirrors = [(input, job.options.output) for job in jobs for input in job.inputs]
            preflight.check_report(runner.launcher_storage(), self._folder, self._baseline, mirrors)
        modes = {job.options.mode for job in jobs}
        writer = ReportWriter(
            runner.worker_storage(),
            self._folder,
            run=paths.unique_name(),
            mode=modes.pop() if len(modes) == 1 else None,
            dry_run=any(job.options.dry_run for job in jobs),
            has_baseline=self._baseline is not None,
            fail_on=self._fail_on,
            waivers=self._waivers,
            allow=self._allow,
            is_whole_fleet=all(job.is_whole for job in jobs),
            invocation=_invocation(jobs, nearest(Searched, records), self._folder),
            patch_entries=[entry for job in jobs for entry in job.patch_entries],
        )
        remarks = [remark for job in jobs for remark in job.remarks]
        return report(records, remarks, writer, self._baseline, self._today)


def _invocation(jobs: list[Worked], searches: list[Searched], report: str) -> Invocation | None:
    match jobs, searches:
        case [job], [Searched(input=str(input)) as searched]:
            return Invocation.of(input, searched.selection, job.options, report, is_whole=searched.is_whole)
    return None
