"""Build a job's pipeline from the public transforms, and run it on the runner that its Beam options name."""

from __future__ import annotations

import logging
import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr
from dataclasses import fields
from datetime import date
from functools import lru_cache, partial
from io import StringIO
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, SetupOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.worker import statesampler

from pipelines.discovery.lists import read_list
from pipelines.graph.packing import spooled
from pipelines.graph.runner import Runner
from pipelines.jobs.errors import RunError, StillRunningError
from pipelines.jobs.job import Job, dated_paths, job_places, selection_of
from pipelines.jobs.progress import Progress
from pipelines.jobs.wheel import build_wheel, is_our_package
from pipelines.storage import Storage, describe, paths
from pipelines.transforms import AuditModels, ConvertModels, FindModels, WriteReport
from pipelines.work.options import Options
from pipelines.work.pool import cores
from pirlib import ConfigError, PirError

_log = logging.getLogger("pirfleet")


class _OptionsWithLastingViews(PipelineOptions):
    """Beam asks for a view several times for each step, and would build a parser of arguments each time."""

    view_as = lru_cache(PipelineOptions.view_as)


class Launcher:
    def __init__(self, job: Job) -> None:
        given = _parsed(job.beam)
        self._job = job
        self.runner = Runner.named(given.get("runner"), given)
        if self.runner.name == "dask":
            raise ConfigError("Beam's Dask runner gives wrong results for this graph; use Flink, Spark or Dataflow")
        if job.no_report and not self.runner.is_embedded:
            raise ConfigError("a remote runner hands its results back in the report; leave out --no-report")
        if self.runner.name == "dataflow" and (
            local := [place for place in job_places(job) if not paths.scheme(place)]
        ):
            raise ConfigError(f"Dataflow's workers cannot reach {local[0]}; put input, output and report in buckets")
        if self.runner.makes_template and (dated := dated_paths(job)):
            raise ConfigError(f"a template would keep today's date in its {dated[0]} for ever; use a path without one")

    def build(self, scratch: str, progress: Progress | None) -> Any:
        """Return the pipeline. `scratch` must last until it is submitted."""
        job = self._job
        pipeline = self._pipeline(scratch)
        start = pipeline
        if job.models:
            entries = read_list(self.runner.launcher_storage(), job.models, job.input)
            start = pipeline | "ListedModels" >> beam.Create(map(os.fsencode, entries), reshuffle=False)
        exclude = selection_of(job).exclude
        models = start | FindModels(job.input, include=job.include, exclude=exclude, include_hidden=job.include_hidden)
        today = None if self.runner.makes_template else job.today
        records = models | self._work(today)
        _ = records | WriteReport(
            job.report, baseline=job.baseline, fail_on=job.fail_on, waivers=job.waivers, today=today
        )
        if progress and self.runner.is_embedded:
            _ = models | "CountFound" >> beam.Map(progress.found.advance)
            _ = records | "CountDone" >> beam.Map(progress.done.advance)
        return pipeline

    def run(self, pipeline: Any) -> None:
        try:
            with _embedded() if self.runner.is_embedded else nullcontext():
                result = pipeline.run()
        except Exception as error:
            raise _worded(error) from error
        if self.runner.executes and (state := _wait_for(result)) != "DONE":
            raise RunError(f"the runner ended the job in state {state}")

    def _work(self, today: date | None) -> Any:
        job = self._job
        options = {field.name: getattr(job, field.name) for field in fields(Options)}
        # Beam's own multi-process mode opens ports and hangs when a worker dies, so a pool stands in for it.
        workers = job.workers or self.runner.options.get("direct_num_workers") or cores()
        options |= {"to": options.pop("target"), "workers": workers, "today": today}
        return ConvertModels(**options) if options.pop("mode") == "convert" else AuditModels(**options)

    def _pipeline(self, scratch: str) -> Any:
        if self.runner.is_embedded:
            # Beam's own DirectRunner would first try to download Prism, and so be another engine online than offline.
            flags = [*self._job.beam, "--direct_running_mode=in_memory", "--direct_num_workers=1"]
            return beam.Pipeline(FnApiRunner(), _OptionsWithLastingViews(flags))
        options = PipelineOptions(list(self._job.beam))
        setup = options.view_as(SetupOptions)
        packages = list(setup.extra_packages or ())
        if not setup.setup_file and not any(map(is_our_package, packages)):
            setup.extra_packages = [*packages, build_wheel(scratch, set(map(paths.scheme, job_places(self._job))))]
        try:
            return beam.Pipeline(options=options)
        except (ValueError, ImportError) as error:
            raise ConfigError(f"Beam refuses its options: {' '.join(str(error).split())}") from error


@contextmanager
def _embedded() -> Iterator[None]:
    """After each stage, Beam waits for the thread that times it to wake. No option shortens its sleep of 200 ms."""
    usual = statesampler.StateSampler
    statesampler.StateSampler = partial(usual, sampling_period_ms=5)
    try:
        with spooled():
            yield
    finally:
        statesampler.StateSampler = usual


def _wait_for(result: Any) -> Any:
    """A remote job outlives this process, so one that we stop watching is cancelled."""
    name = f"job {result.job_id()}" if hasattr(result, "job_id") else "the job"
    try:
        if hasattr(result, "job_id"):
            _log.info("Submitted %s.", name)
        return result.wait_until_finish()
    except KeyboardInterrupt:
        _cancel(result, name, "interrupted")
        raise KeyboardInterrupt(f"interrupted; {name} is being cancelled, so let it end first") from None
    except Exception as error:
        worded = _worded(error)
        _cancel(result, name, str(worded))
        raise worded from error


def _cancel(result: Any, name: str, why: str) -> None:
    try:
        if not beam.runners.runner.PipelineState.is_terminal(result.state):
            result.cancel()
    except Exception as error:
        raise StillRunningError(f"{why}, and {name} could not be cancelled") from error


def _worded(error: Exception) -> BaseException:
    """Runners wrap whatever went wrong, Ctrl-C included, in errors of their own."""
    causes = list(_causes(error))
    for cause in causes:  # Frames may hold a step's generator, and with it a pool that must end now.
        traceback.clear_frames(cause.__traceback__)
    if any(isinstance(cause, KeyboardInterrupt) for cause in causes):
        return KeyboardInterrupt()
    for cause in reversed(causes):
        if isinstance(cause, PirError):
            return cause
    for cause in causes:
        if isinstance(cause, OSError) and cause.strerror:
            return RunError(describe(cause))
        if isinstance(cause, MemoryError):
            return RunError("this process ran out of memory")
    return RunError("".join(str(error).strip().splitlines()[-1:]) or type(error).__name__)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def storage_for(arguments: Sequence[str]) -> Storage:
    """Reach buckets as a job with these Beam options does."""
    return Runner.named(None, _parsed(arguments)).launcher_storage()


def _parsed(arguments: Sequence[str]) -> dict[str, Any]:
    complaint = StringIO()
    try:
        with redirect_stderr(complaint):
            return dict(PipelineOptions(list(arguments)).get_all_options(drop_default=True))
    except SystemExit:
        reason = complaint.getvalue().strip().rpartition("error: ")[2]
        raise ConfigError(f"Beam refuses its options: {reason}") from None
