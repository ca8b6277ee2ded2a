"""Run a job: check what can be checked, then do one local file here and anything else on Beam."""

from __future__ import annotations

import errno
import os
from functools import partial

import msgspec

from pipelines.fleet.discovery import Selection, describe, single_model
from pipelines.fleet.publishing import Destination
from pipelines.jobs.errors import RunError
from pipelines.jobs.job import Job
from pipelines.real_paddle.session import require_paddle
from pipelines.report.records import read_records
from pipelines.report.summary import SUMMARY_FILE, Summary
from pipelines.report.writer import ReportWriter, packed
from pipelines.storage import STAGING, Storage, paths, with_retries
from pipelines.work.tasks import AuditTask, ConvertTask, Task
from pirlib import ConfigError
from pirlib.patch.chain import PatchChain


def run(job: Job) -> Summary | None:
    """Run the job to its end and return what `summary.json` holds.

    Raises `ConfigError` for a job that cannot start or finds no program, and `RunError` if it breaks off.
    Returns None only if Beam was asked not to run the pipeline, as with Dataflow's `--dry_run`.
    """
    needs_beam = bool(job.beam) or not os.path.isfile(job.input) or any(map(paths.scheme, _places(job)))
    launcher = None
    if needs_beam:
        from pipelines.jobs.launching import Launcher  # Imports Beam, which takes longer than one model does.

        launcher = Launcher(job.beam, _places(job), job.workers)
    storage = launcher.storage if launcher else Storage()
    writer = ReportWriter(storage, job.report, job.today, job.mode, job.dry_run, job.baseline, job.fail_on, job.waivers)
    if job.verify_with and (launcher is None or launcher.is_embedded):
        require_paddle(job.verify_with)
    try:
        task = _task(job, storage)
        if launcher is None or launcher.executes:
            _prepare(job, task)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise RunError(describe(error)) from error
        raise ConfigError(f"{describe(error)}; check the path and its permissions") from error

    try:
        if launcher:
            selection = Selection(
                tuple(job.include), tuple(job.exclude), job.include_hidden, (job.output,) if job.output else ()
            )
            launcher.run(job.input, selection, task, writer)
            if not launcher.executes:
                return None
        else:
            writer.write(dict([packed(task(single_model(storage, job.input)))]))
        for root in _written(job, task):
            with_retries(partial(storage.clear_staging, root))
        summary = msgspec.json.decode(with_retries(lambda: storage.read(_summary_path(job))), type=Summary)
    except OSError as error:
        raise RunError(describe(error)) from error
    if not summary.models:
        raise ConfigError(
            " ".join([f"no PIR program was found in {job.input}; check the path and patterns.", *summary.notes()])
        )
    return summary


def _places(job: Job) -> list[str]:
    return [path for path in (job.input, job.output, job.report, job.baseline) if path]


def _written(job: Job, task: Task) -> list[str]:
    return [job.report, task.destination.root] if isinstance(task, ConvertTask) and not job.dry_run else [job.report]


def _summary_path(job: Job) -> str:
    return paths.join(job.report, SUMMARY_FILE)


def _task(job: Job, storage: Storage) -> Task:
    if job.output is None:
        return AuditTask(storage=storage, source=job.source, max_program_mb=job.max_program_mb, targets=job.releases)
    return ConvertTask(
        storage=storage,
        source=job.source,
        max_program_mb=job.max_program_mb,
        target=job.releases[0],
        destination=_destination(job.input, job.output, storage),
        exact=job.exact,
        dry_run=job.dry_run,
        patches=_patches(job.patches) if job.patches else None,
        verify_with=job.verify_with,
    )


def _destination(input: str, output: str, storage: Storage) -> Destination:
    """One program may be given a file name of its own; any other output is a folder."""
    if output.lower().endswith(".json") and not os.path.isdir(output) and storage.size(input) is not None:
        if len({paths.resolved(paths.split(p)[0]) for p in (input, output)}) == 1 and storage.size(output) is not None:
            raise ConfigError(f"{output} exists beside the input, and may be another model; name a new file or folder")
        return Destination(*paths.split(output))
    return Destination(output)


def _patches(folder: str) -> PatchChain:
    if not (chain := PatchChain.read(folder)):
        raise ConfigError(f"{folder} holds no patch; name the folder with your N.yaml files")
    return chain


def _prepare(job: Job, task: Task) -> None:
    """Fail now on what would fail at the end, and leave no earlier summary to speak for this run."""
    storage = task.storage
    if not paths.scheme(job.input) and not os.path.exists(job.input):
        raise ConfigError(f"{job.input} does not exist; name a program, or a folder that holds some")
    if job.baseline:
        next(read_records(job.baseline, storage), None)
    for root in _written(job, task):
        if storage.size(root) is not None:
            raise ConfigError(f"{root} is a file; name a folder")
    with_retries(partial(storage.remove, _summary_path(job)))
    for root in _written(job, task):
        with_retries(partial(storage.write, paths.join(root, STAGING, "probe"), root, b"?"))
        with_retries(partial(storage.clear_staging, root))
