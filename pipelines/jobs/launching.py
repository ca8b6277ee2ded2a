"""Build the job's Beam graph, pick the runner and run it."""

from __future__ import annotations

import gc
import os
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stderr
from io import StringIO
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, SetupOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from pipelines.fleet.discovery import Selection
from pipelines.jobs.errors import RunError
from pipelines.jobs.wheel import build_wheel
from pipelines.report.writer import ReportWriter
from pipelines.storage import paths
from pipelines.transforms import GroupByVersion, RunTask, find, report, storage_for
from pipelines.work.pool import close_pools
from pipelines.work.progress import progress
from pipelines.work.tasks import Task
from pirlib import ConfigError

# Beam's own DirectRunner would first try to download Prism, and so be another engine online than offline.
_EMBEDDED = ("", "direct", "switchingdirect", "fnapi")


class Launcher:
    def __init__(self, arguments: Sequence[str], places: Sequence[str], workers: int | None) -> None:
        given = _parsed(arguments)
        runner = str(given.get("runner") or "").rpartition(".")[2].lower().removesuffix("runner")
        self.is_embedded = runner in _EMBEDDED
        self.executes = self.is_embedded or not (given.get("template_location") or given.get("dry_run"))
        if runner == "dask":
            raise ConfigError("Beam's Dask runner gives wrong results for this graph; use Flink, Spark or Dataflow")
        if runner == "dataflow" and (local := [place for place in places if not paths.scheme(place)]):
            raise ConfigError(f"Dataflow's workers cannot reach {local[0]}; put input, output and report in buckets")
        # Beam's own multi-process mode opens ports and hangs when a worker dies, so a pool stands in for it.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._workers = (workers or given.get("direct_num_workers") or cores) if self.is_embedded else 1
        embedded = ["--direct_running_mode=in_memory", "--direct_num_workers=1"] if self.is_embedded else []
        self._options = PipelineOptions([*arguments, *embedded])
        self.storage = storage_for(self._options)

    def run(self, root: str, selection: Selection, task: Task, writer: ReportWriter) -> Any:
        """Return Beam's result, which holds the metrics."""
        progress.found = progress.done = 0
        with tempfile.TemporaryDirectory(prefix="pirfleet-") as scratch:
            pipeline = self._pipeline(scratch)
            models, hidden_folders = find(beam.pvalue.PBegin(pipeline), root, selection)
            records = models | GroupByVersion() | "Work" >> beam.ParDo(RunTask(task, self._workers))
            report(records, writer, hidden_folders)
            gc.freeze()  # Spares each collection a walk over Beam's own objects.
            try:
                return self._finished(pipeline)
            finally:
                gc.unfreeze()
                close_pools()

    def _pipeline(self, scratch: str) -> Any:
        if self.is_embedded:
            return beam.Pipeline(FnApiRunner(), self._options)
        setup = self._options.view_as(SetupOptions)
        if not setup.setup_file and not any("pirfleet" in package for package in setup.extra_packages or ()):
            setup.extra_packages = [*(setup.extra_packages or ()), build_wheel(scratch)]
        try:
            return beam.Pipeline(options=self._options)
        except (ValueError, ImportError) as error:
            raise ConfigError(f"Beam refuses its options: {' '.join(str(error).split())}") from error

    def _finished(self, pipeline: Any) -> Any:
        try:
            result = pipeline.run()
            state = result.wait_until_finish() if self.executes else None
        except Exception as error:  # Runners wrap whatever went wrong, Ctrl-C included, in errors of their own.
            if "KeyboardInterrupt" in str(error):
                raise KeyboardInterrupt from error
            raise RunError("".join(str(error).strip().splitlines()[-1:]) or type(error).__name__) from error
        if state not in (None, "DONE"):
            raise RunError(f"the runner ended the job in state {state}")
        return result


def _parsed(arguments: Sequence[str]) -> dict[str, Any]:
    complaint = StringIO()
    try:
        with redirect_stderr(complaint):
            return dict(PipelineOptions(list(arguments)).get_all_options(drop_default=True))
    except SystemExit:
        reason = complaint.getvalue().strip().rpartition("error: ")[2]
        raise ConfigError(f"Beam refuses its options: {reason}") from None
