"""Fail before the work on what would fail during it. The transforms and the road without Beam both come this way."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from pipelines.fleet.claims import claimed
from pipelines.fleet.destination import Destination, refuse_overlap
from pipelines.real_paddle.session import require_paddle
from pipelines.report.baseline import find_baseline
from pipelines.report.folder import ReportFolder
from pipelines.report.records import read_shard
from pipelines.storage import Storage, describe, paths, with_retries
from pipelines.work.converting import ConvertTask
from pipelines.work.options import Options
from pipelines.work.tasks import AuditTask, Task
from pirlib import ConfigError
from pirlib.patch.chain import PatchChain


@contextmanager
def blaming_the_job() -> Iterator[None]:
    """A full or failing disk is not the job's fault, and stays an `OSError`."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise
        raise ConfigError(f"{describe(error)}; check the path and its permissions") from error


@blaming_the_job()
def check_input(storage: Storage, input: str, *, is_listed: bool = False) -> None:
    if not paths.scheme(input) and not os.path.exists(input):
        raise ConfigError(f"{input} does not exist; name a program, or a folder that holds some")
    if is_listed:
        if os.path.isfile(input):
            raise ConfigError(f"{input} is a file; with a list of models, name the folder that holds them")
    else:
        with_retries(lambda: storage.is_file(input))  # A missing bucket or role shows here.


def read_patches(options: Options) -> PatchChain | None:
    if not options.patches:
        return None
    if not (chain := PatchChain.read(options.patches)):
        raise ConfigError(f"{options.patches} holds no patch; name the folder with your N.yaml files")
    return chain


@blaming_the_job()
def task_for(storage: Storage, options: Options, inputs: Sequence[str | None], patches: PatchChain | None) -> Task:
    """An input is None if only a PCollection names it."""
    if options.output is None:
        return AuditTask(storage, options)
    known = [input for input in inputs if input]
    for input in known:
        refuse_overlap(input, options.output)
    destination = with_retries(partial(Destination.of, storage, options.output, known))
    knows_all = bool(inputs) and all(inputs)
    return ConvertTask(storage, options, destination, options.targets[0].name, patches, knows_all)


@blaming_the_job()
def check_task(task: Task, *, runs_here: bool) -> None:
    if task.options.verify_with and runs_here:
        require_paddle(task.options.verify_with)
    if isinstance(task, ConvertTask) and not task.options.dry_run:
        with claimed(task.storage, task.destination.root):
            pass


@blaming_the_job()
def check_report(
    storage: Storage, report: str, baseline: str | None, mirrors: Sequence[tuple[str, str | None]]
) -> None:
    """`mirrors` are the inputs, each with its output if it has one."""
    for input, output in mirrors:
        ReportFolder(storage, report).refuse_to_overwrite(input, output)
    if baseline:
        for shard in with_retries(lambda: find_baseline(storage, baseline)).shards:
            next(read_shard(storage, shard), None)
    with claimed(storage, report):
        pass
