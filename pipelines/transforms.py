"""The public PTransforms. A whole job is:

    pipeline | FindModels("models") | GroupByVersion() | ConvertModels("next", to="3.3.1") | WriteReport("report")

Only paths and records are shuffled. Each step is safe to repeat, and a bad model gives a record, not a failure.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.transforms.window import GlobalWindows

from pipelines.fleet.discovery import HiddenFolder, Selection, list_folders, models_in, single_model
from pipelines.fleet.publishing import Destination
from pipelines.report.policy import FAIL_ON, Waiver
from pipelines.report.records import Record, as_unicode
from pipelines.report.summary import Summary
from pipelines.report.writer import ReportWriter, packed
from pipelines.storage import Storage, paths
from pipelines.storage.store import Folder
from pipelines.work.pool import Pool
from pipelines.work.progress import progress
from pipelines.work.tasks import DEFAULT_MAX_PROGRAM_MB, AuditTask, ConvertTask, Task
from pirlib import ConfigError
from pirlib.diagnostics.findings import unknown_name
from pirlib.patch.chain import PatchChain
from pirlib.targets.releases import shipped_releases

__all__ = ["AuditModels", "ConvertModels", "FindModels", "GroupByVersion", "WriteReport"]

METRICS_NAMESPACE = "pirfleet"
_SHARDS = 256
"""Most of a fleet has one version, and runners split work only between keys."""
_FOLDERS_PER_ELEMENT = 64
_NO_VERSION = -1
_HIDDEN = "hidden"
_STORAGE_OPTIONS = ("s3_", "aws_", "gcs_", "gcp_oauth_scopes", "impersonate_service_account", "project")

_Path = str | os.PathLike[str]


def storage_for(options: Any) -> Storage:
    """Not every runner hands pipeline options to its workers, so the ones for buckets travel in the DoFns."""
    given = options.get_all_options(drop_default=True) if options else {}
    return Storage({name: value for name, value in given.items() if name.startswith(_STORAGE_OPTIONS)})


class FindModels(beam.PTransform):
    """Start a pipeline with the models in a file, a folder or a bucket prefix, as `FoundModel`s."""

    def __init__(
        self, input: _Path, *, include: Sequence[str] = (), exclude: Sequence[str] = (), include_hidden: bool = False
    ) -> None:
        super().__init__()
        self._root = paths.normalised(input)
        self._selection = Selection(tuple(include), tuple(exclude), include_hidden)

    def expand(self, begin: Any) -> Any:
        return find(begin, self._root, self._selection)[0]


def find(begin: Any, root: str, selection: Selection) -> tuple[Any, Any]:
    """Return the models, and the hidden folders that were left out."""
    storage = storage_for(begin.pipeline.options)
    listed = (
        begin
        | "Start" >> beam.Impulse()
        | "List" >> beam.FlatMap(_list, storage, root, selection).with_outputs(_HIDDEN, main="folders")
    )
    # Listing is one element that fans out; without a shuffle, one worker would read every header.
    spread = listed.folders | "Spread" >> beam.Reshuffle()
    return spread | "ReadHeaders" >> beam.FlatMap(_identify, storage, root, selection), listed[_HIDDEN]


def _list(_: bytes, storage: Storage, root: str, selection: Selection) -> Iterator[Any]:
    if storage.size(root) is not None:
        yield [single_model(storage, root)]
        return
    listing = list_folders(storage, root, selection)
    while batch := list(islice(listing, _FOLDERS_PER_ELEMENT)):
        yield [found for found in batch if isinstance(found, Folder)]
        yield from (beam.pvalue.TaggedOutput(_HIDDEN, found.path) for found in batch if isinstance(found, HiddenFolder))


def _identify(batch: Any, storage: Storage, root: str, selection: Selection) -> Iterator[Any]:
    for found in batch:
        for model in models_in(storage, root, found) if isinstance(found, Folder) else [found]:
            if selection.takes(model.path):
                progress.found += 1
                yield model


class GroupByVersion(beam.PTransform):
    """Group models by `(file version, shard)`. The version is -1 where a file has no header."""

    def expand(self, models: Any) -> Any:
        return models | "Key" >> beam.Map(_keyed) | "Group" >> beam.GroupByKey()


def _keyed(model: Any) -> tuple[tuple[int, int], Any]:
    version = _NO_VERSION if model.file_version is None else model.file_version
    return (version, zlib.crc32(os.fsencode(model.path)) % _SHARDS), model


class _OnEachModel(beam.PTransform):
    """The task is built on expansion, because its storage options are the pipeline's."""

    def __init__(self, step: str, task: type[Task], workers: int, source: str | None, **settings: Any) -> None:
        super().__init__()
        self._step, self._task, self._workers = step, task, workers
        self._settings = {"source": source and shipped_releases().named(source).name, **settings}

    def expand(self, groups: Any) -> Any:
        task = self._task(storage=storage_for(groups.pipeline.options), **self._settings)
        return groups | self._step >> beam.ParDo(RunTask(task, self._workers))


class ConvertModels(_OnEachModel):
    """Convert, verify and publish groups of models, and give one `Record` for each.

    The arguments are those of `pirfleet convert`. Patches are read now, and travel with the pipeline.
    `workers` above 1 starts that many processes per runner thread: use it on the embedded runner only.
    """

    def __init__(
        self,
        output: _Path,
        *,
        to: str | None = None,
        source: str | None = None,
        exact: bool = False,
        dry_run: bool = False,
        patches: _Path | None = None,
        verify_with: str | None = None,
        max_program_mb: float = DEFAULT_MAX_PROGRAM_MB,
        workers: int = 1,
    ) -> None:
        releases = shipped_releases()
        super().__init__(
            "Convert",
            ConvertTask,
            workers,
            source,
            destination=Destination(paths.normalised(output)),
            target=(releases.named(to) if to else releases.newest).name,
            exact=exact,
            dry_run=dry_run,
            patches=PatchChain.read(patches) if patches else None,
            verify_with=verify_with,
            max_program_mb=max_program_mb,
        )


class AuditModels(_OnEachModel):
    """Audit groups of models against the releases `to`, by default all, and give one `Record` for each."""

    def __init__(
        self,
        *,
        to: str | Sequence[str] = (),
        source: str | None = None,
        max_program_mb: float = DEFAULT_MAX_PROGRAM_MB,
        workers: int = 1,
    ) -> None:
        targets = tuple(release.name for release in shipped_releases().selected(to))
        super().__init__("Audit", AuditTask, workers, source, targets=targets, max_program_mb=max_program_mb)


class RunTask(beam.DoFn):
    """Run a task on each model of each group. When a bundle ends, all its models have their records."""

    def __init__(self, task: Task, workers: int) -> None:
        super().__init__()
        self._task, self._workers = task, workers
        self._pool: Pool | None = None

    def process(self, group: Any) -> Iterator[Any]:
        _, models = group
        if self._workers > 1:
            self._pool = self._pool or Pool(self._task, self._workers)
        yield from map(_counted, self._pool.feed(models) if self._pool else map(self._task, models))

    def finish_bundle(self) -> Iterator[Any]:
        for record in self._pool.drain() if self._pool else ():
            yield GlobalWindows.windowed_value(_counted(record))
        self._task.tidy()

    def teardown(self) -> None:
        if self._pool:
            self._pool.close()


def _counted(record: Record) -> Record:
    progress.done += 1
    for name in (
        "models",
        record.status.value,
        f"file_version_{record.file_version}",
        *["inexact"] * (not record.exact),
    ):
        Metrics.counter(METRICS_NAMESPACE, name).inc()
    return record


class WriteReport(beam.PTransform):
    """Write the report folder from `Record`s, and give its one `Summary`. A repeated record counts once."""

    def __init__(
        self,
        report: _Path,
        *,
        baseline: _Path | None = None,
        fail_on: str = "error",
        waivers: Sequence[Waiver] = (),
        today: date | None = None,
    ) -> None:
        super().__init__()
        if fail_on not in FAIL_ON:
            raise ConfigError(unknown_name("fail_on", fail_on, FAIL_ON))
        self._settings: dict[str, Any] = {
            "folder": paths.normalised(report),
            "baseline": paths.normalised(baseline) if baseline else None,
            "fail_on": fail_on,
            "waivers": tuple(waivers),
            "today": today or datetime.now(UTC).date(),
        }

    def expand(self, records: Any) -> Any:
        return report(records, ReportWriter(storage_for(records.pipeline.options), **self._settings))


def report(records: Any, writer: ReportWriter, hidden_folders: Any = None) -> Any:
    # An entry without bytes names a hidden folder. The empty one makes the writer run even with no records.
    parts = [records | "Pack" >> beam.Map(packed), records.pipeline | "Anyway" >> beam.Create([("", b"")])]
    if hidden_folders is not None:
        parts.append(hidden_folders | "MarkHidden" >> beam.Map(lambda path: (as_unicode(path), b"")))
    entries = parts | "Join" >> beam.Flatten() | "OneKey" >> beam.Map(_under_one_key)
    return entries | "Gather" >> beam.GroupByKey() | "Write" >> beam.Map(_write, writer)


def _under_one_key(entry: tuple[str, bytes]) -> tuple[int, tuple[str, bytes]]:
    return 0, entry


def _write(group: Any, writer: ReportWriter) -> Summary:
    entries = dict(group[1])
    hidden = [path for path, record in entries.items() if path and not record]
    return writer.write({path: record for path, record in entries.items() if record}, hidden)
