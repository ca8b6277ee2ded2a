"""Run a job: one local model here, and anything else on Beam."""

from __future__ import annotations

import gc
import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import accumulate, islice

import msgspec

from pipelines.discovery.found import FoundModel, LeftBehind
from pipelines.discovery.programs import Folder
from pipelines.discovery.search import Found, Search, start_at, walk
from pipelines.discovery.stale import StaleSearch
from pipelines.jobs.errors import RunError
from pipelines.jobs.job import Job, job_places, selection_of
from pipelines.jobs.progress import Progress
from pipelines.publishing.claims import claimed, tidy
from pipelines.publishing.originals import Originals
from pipelines.report.baseline import Baseline, BaselineEntry, find_baseline
from pipelines.report.folder import SUMMARY_FILE, ReportFolder
from pipelines.report.records import read_shard
from pipelines.report.summary import Summary
from pipelines.report.writer import Item
from pipelines.storage import Storage, aliases, describe, paths, with_retries
from pipelines.work import preflight
from pipelines.work.converting import ConvertTask
from pipelines.work.pool import cores, started_early
from pipelines.work.units import units_of
from pirlib import ConfigError

_FEW_FILES = 1000
"""A legacy model can have a file for each parameter."""
_FEW_PROGRAMS = 8
"""An export can have one for each method and format."""


def run(job: Job) -> Summary | None:
    """Run the job to its end and return what `summary.json` holds.

    Raises `ConfigError` for a job that cannot start or finds no program, and `RunError` if it breaks off.
    Returns None only if Beam was asked not to run the pipeline, as with Dataflow's `--dry_run`.
    """
    return run_watched(job, nullcontext())


def run_watched(job: Job, watching: AbstractContextManager[Progress | None]) -> Summary | None:
    if not job.no_report:
        return _run(job, watching)
    with tempfile.TemporaryDirectory(prefix="pirfleet-") as scratch:  # The workers hand their results over in it.
        return _run(replace(job, report=scratch), watching)


def _run(job: Job, watching: AbstractContextManager[Progress | None]) -> Summary | None:
    try:
        is_one_model = _is_one_local_model(job)
        with nullcontext() if is_one_model else _workers_for(job), watching as progress:
            summary = run_here(job) if is_one_model else _run_on_beam(job, progress)
    except OSError as error:
        raise RunError(describe(error)) from error
    if summary and not summary.models and not job.models:
        message = f"no PIR program was found in {job.input}; check the path and patterns."
        raise ConfigError(" ".join([message, *summary.notes()]))
    return summary


def _is_one_local_model(job: Job) -> bool:
    if job.beam or job.models or any(map(paths.scheme, job_places(job))):
        return False
    if os.path.isfile(job.input):
        return True
    # A search opens every file, so a large folder is told by its listing alone.
    is_small = os.path.isdir(job.input) and all(count <= _FEW_FILES for count in accumulate(_entry_counts(job)))
    models = (item for item in _found(Storage(), job) if isinstance(item, FoundModel))
    return is_small and sum(1 for _ in units_of(islice(models, _FEW_PROGRAMS))) == 1


def _entry_counts(job: Job) -> Iterator[int]:
    for _, folders, files in os.walk(job.input, followlinks=True):
        folders[:] = [name for name in folders if job.include_hidden or not name.startswith(".")]
        yield len(folders) + len(files)


def _found(storage: Storage, job: Job) -> Iterator[Found]:
    return walk(Search(storage, selection_of(job)).visit, [start_at(storage, job.input)])


def _workers_for(job: Job) -> AbstractContextManager[None]:
    """Only Beam can tell what its options ask for. Without any, a pool does the work."""
    workers = job.workers or cores()
    return started_early(workers) if workers > 1 and not job.beam else nullcontext()


def _run_on_beam(job: Job, progress: Progress | None) -> Summary | None:
    with tempfile.TemporaryDirectory(prefix="pirfleet-") as scratch, ExitStack() as until_the_end:
        with _never_collected(until_the_end):
            from pipelines.jobs.launching import Launcher  # Imports Beam, which takes longer than one model does.

            launcher = Launcher(job)
            storage = launcher.runner.launcher_storage()
            pipeline = launcher.build(scratch, progress)
        if not launcher.runner.executes:
            launcher.run(pipeline)
            return None
        with _holding_its_folders(storage, job, workers_end_with_us=launcher.runner.is_embedded):
            launcher.run(pipeline)
            summary = with_retries(lambda: storage.read(paths.join(job.report, SUMMARY_FILE)))
    return msgspec.json.decode(summary, type=Summary)


@contextmanager
def _never_collected(until: ExitStack) -> Iterator[None]:
    """Beam starts by making objects that all stay, and searching those for garbage takes a fifth of that time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        gc.freeze()
        until.callback(gc.unfreeze)
    finally:
        if was_enabled:
            gc.enable()


def run_here(job: Job) -> Summary:
    """Take the steps of the transforms in this process. For one model, that is over before Beam is imported."""
    storage = Storage()
    selection = selection_of(job)
    work = preflight.Work(job, [preflight.Input(job.input, selection)], preflight.read_patches(job))
    task = preflight.task_for(storage, work, runs_here=True)
    preflight.check_task(task, runs_here=True)
    preflight.check_report(storage, job.report, job.baseline, [work])
    judging = {"has_baseline": bool(job.baseline), "fail_on": job.fail_on, "waivers": job.waivers}
    writer = preflight.writer_for(storage, job.report, [work], **judging)
    with _holding_its_folders(storage, job, workers_end_with_us=True):
        baseline = find_baseline(storage, job.baseline) if job.baseline else Baseline([])
        items: list[Item] = [
            BaselineEntry.of(record) for shard in baseline.shards for record in read_shard(storage, shard)
        ]
        found = list(_found(storage, job))
        items += [item for item in found if isinstance(item, LeftBehind)]
        for unit in sorted(units_of(item for item in found if not isinstance(item, LeftBehind)), key=task.round_of):
            items += task(unit)
        if isinstance(task, ConvertTask) and not task.destination.is_in_place:
            stale = StaleSearch(storage, (job.input,), [selection], task.destination.format)
            items += walk(stale.visit, [Folder(task.destination.root)])
        tally = writer.write_shard(0, items, job.today)
        summary = writer.finish(tally, job.today, baseline.note)
        writer.clean_up(tally.shards)
    return summary


@contextmanager
def _holding_its_folders(storage: Storage, job: Job, *, workers_end_with_us: bool) -> Iterator[None]:
    """Keep other jobs out of the report and the output, and leave both tidy."""
    folders = [job.report]
    with ExitStack() as stack:
        with preflight.blaming_the_job():
            if job.mode == "convert" and not job.dry_run:
                output = preflight.destination_for(storage, job, [job.input]).root
                folders = [output] if aliases.relative_to(job.report, output) == "" else [output, job.report]
            for folder in folders:
                stack.enter_context(claimed(storage, folder))
            if job.in_place and not job.dry_run:
                stack.enter_context(Originals.for_a_conversion(storage, folders[0]).running())
            with_retries(ReportFolder(storage, job.report).begin)
        is_quiet = workers_end_with_us
        try:
            yield
            is_quiet = True
        finally:
            for folder in folders if is_quiet else ():
                with suppress(OSError):  # The next run tries again.
                    tidy(storage, folder)
