"""Fail before the work on what would fail during it. The transforms and the road without Beam both come this way."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from pipelines.discovery.patterns import Selection
from pipelines.publishing.claims import claimed
from pipelines.publishing.destination import Destination, refuse_links_between, refuse_overlap
from pipelines.publishing.originals import Originals
from pipelines.real_paddle.child import child_in
from pipelines.real_paddle.engines import engine_named
from pipelines.real_paddle.interpreters import Interpreters, by_engine, lacking
from pipelines.report.baseline import find_baseline
from pipelines.report.folder import ReportFolder
from pipelines.report.records import read_shard
from pipelines.report.render.commands import Invocation
from pipelines.report.writer import ReportWriter
from pipelines.storage import Storage, describe, paths, with_retries
from pipelines.work.auditing import AuditTask
from pipelines.work.converting import ConvertTask
from pipelines.work.options import Options, own_catalog, releases_of
from pipelines.work.reruns import checksum_of
from pipelines.work.tasks import Task
from pirlib import ConfigError
from pirlib.model.route import entries_of
from pirlib.patch.catalog import catalog_from
from pirlib.patch.chain import PatchChain
from pirlib.targets.target import Format

_DECIDING = ("runtime", "source", "exact", "only_needed", "link", "max_program_mb")


class Input(NamedTuple):
    input: str | None
    """None if only a PCollection names it."""
    selection: Selection
    is_whole: bool = True
    """Whether all of the input is searched, and not just the paths of a list."""


class Work(NamedTuple):
    """What a task is asked to do, as far as the report needs to know."""

    options: Options
    sources: list[Input]
    patches: PatchChain | None

    @property
    def inputs(self) -> list[str]:
        return [source.input for source in self.sources if source.input]

    @property
    def is_whole(self) -> bool:
        return all(source.is_whole for source in self.sources)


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
def task_for(storage: Storage, work: Work, *, runs_here: bool) -> Task:
    options, sources, patches = work
    selections = [source.selection for source in sources]
    if options.mode == "audit":
        return AuditTask(storage, options, patches, selections)
    known = work.inputs
    destination = with_retries(partial(destination_for, storage, options, known))
    knows_all = bool(sources) and len(known) == len(sources)
    if options.in_place and not knows_all:
        raise ConfigError("a conversion in place cannot take paths from anywhere; give `FindModels` the input")
    target = options.targets[0].name
    interpreters = Interpreters(by_engine(options.paddle, releases_of(options)), may_install=runs_here)
    if (options.prove or options.writes_onnx) and not runs_here and target not in interpreters.named:
        raise ConfigError(lacking(engine_named(target)))
    deciding = [getattr(options, name) for name in _DECIDING], [(one.include, one.exclude) for one in selections]
    settings = ascii(
        (target, destination.format, deciding, destination.old_name, checksum_of([options.patches, options.catalog]))
    )
    return ConvertTask(storage, options, patches, selections, destination, target, knows_all, interpreters, settings)


def destination_for(storage: Storage, options: Options, inputs: list[str]) -> Destination:
    format = Format.ONNX if options.writes_onnx else options.targets[0].format
    if options.output:
        for input in inputs:
            refuse_overlap(input, options.output)
            if options.link:
                refuse_links_between(input, options.output)
        return Destination.of(storage, options.output, inputs, format)
    if len(inputs) != 1:
        raise ConfigError("a conversion in place needs the one input that `FindModels` is given")
    root = paths.folder_of(inputs[0]) if storage.is_file(inputs[0]) else inputs[0]
    return Destination(root, format, generation=Originals.for_a_conversion(storage, root).generation)


@blaming_the_job()
def check_task(task: Task, *, runs_here: bool) -> None:
    if not isinstance(task, ConvertTask):
        return
    if not task.options.dry_run:
        with claimed(task.storage, task.destination.root):
            if task.destination.is_in_place:
                Originals(task.storage, task.destination.root, task.destination.generation).prepare()
    if task.options.verify_with and runs_here:
        child_in(task.options.verify_with).version()
    if (task.options.prove or task.options.writes_onnx) and runs_here:
        check_platform()
        for name in task.interpreters.named:
            task.interpreters.child(engine_named(name))
        task.interpreters.python(engine_named(task.target))


def check_platform() -> None:
    if sys.platform == "win32":
        raise ConfigError("a proof or an export to ONNX runs each model in a fork, which Windows lacks; use WSL")


def writer_for(storage: Storage, folder: str, works: Sequence[Work], **settings: Any) -> ReportWriter:
    """`settings` are the writer's own: how it judges."""
    modes = {work.options.mode for work in works}
    entries = [entries_of(catalog_from(own_catalog(options)), patches) for options, _, patches in works if patches]
    match works:
        case [Work(options, [Input(str(input), selection, is_whole)])]:
            settings["invocation"] = Invocation.of(input, selection, options, folder, is_whole=is_whole)
    return ReportWriter(
        storage,
        folder,
        run=paths.unique_name(),
        mode=modes.pop() if len(modes) == 1 else None,
        dry_run=any(work.options.dry_run for work in works),
        in_place=any(work.options.in_place for work in works),
        is_whole_fleet=all(work.is_whole for work in works),
        patch_entries=[entry for of_one in entries for entry in of_one],
        **settings,
    )


@blaming_the_job()
def check_report(storage: Storage, report: str, baseline: str | None, works: Sequence[Work]) -> None:
    for work in works:
        for input in work.inputs:
            ReportFolder(storage, report).refuse_to_overwrite(input, work.options.output)
    if not any(work.options.overwrite for work in works):
        ReportFolder(storage, report).refuse_others_pages()
    if baseline:
        for shard in with_retries(lambda: find_baseline(storage, baseline)).shards:
            next(read_shard(storage, shard), None)
    with claimed(storage, report):
        pass
