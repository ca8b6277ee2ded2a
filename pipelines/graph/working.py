"""Group the exports by file version, and run a task on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import TaggedOutput

from pipelines.discovery.found import FoundModel, LooseFile
from pipelines.graph.packing import ONE_KEY, PackAndCount, bin_of, by_path, counted, packed, unpack
from pipelines.report.records import Record
from pipelines.work.pool import Pool
from pipelines.work.tasks import Output, Task
from pipelines.work.units import Unit, unit_key, units_of

METRICS_NAMESPACE = "pirfleet"
_NO_VERSION = -1
_Key = tuple[int, int]


def work(models: Any, loose_files: list[Any], task: Task, workers: int, *, by_version: bool) -> tuple[Any, Any]:
    """Return the records, and packed, what refused models leave behind. `models` may also be groups of them."""
    batches, count = counted(models, _PackModels(version_and_bin if by_version else by_unit))
    results = (
        [batches, *loose_files]
        | "Join" >> beam.Flatten()
        | "Key" >> beam.FlatMap(_keyed, workers, count).with_output_types(tuple[_Key, tuple[_Key, bytes]])
        | "ByVersion" >> beam.GroupByKey()
        | "Work" >> beam.ParDo(RunTask(task, workers)).with_output_types(Record).with_outputs("left", main="records")
    )
    return results.records, results.left


def by_unit(found: FoundModel | LooseFile) -> _Key:
    return _NO_VERSION, bin_of(unit_key(found))


def version_and_bin(model: FoundModel) -> _Key:
    """The programs of an export go together, by the newest of their versions."""
    return _NO_VERSION if model.export_version is None else model.export_version, bin_of(unit_key(model))


class _PackModels(PackAndCount):
    def process(self, model_or_group: Any) -> Iterator[Any]:
        for model in [model_or_group] if isinstance(model_or_group, FoundModel) else model_or_group[1]:
            yield from super().process(model)


def _keyed(batch: Any, workers: int, count: Any) -> Iterator[Any]:
    """A pool spreads the work itself, so it gets all of it as one element, and lives no longer than that."""
    if count.get(ONE_KEY):  # An input without models is a mistake, and its files are not mirrored.
        yield (_NO_VERSION, ONE_KEY) if workers > 1 else batch[0], batch


class RunTask(beam.DoFn):
    def __init__(self, task: Task, workers: int) -> None:
        super().__init__()
        self._task = task
        self._workers = workers

    def process(self, group: Any) -> Iterator[Any]:
        left = []
        for result in self._results(_units(group[1])):
            if isinstance(result, Record):
                _count(result)
                yield result
            else:
                left.append(result)
        yield from (TaggedOutput("left", batch) for batch in packed(left, by_path))

    def finish_bundle(self) -> None:
        self._task.rest()

    def _results(self, units: Iterator[Unit]) -> Iterator[Output]:
        if self._workers == 1:
            for unit in units:
                yield from self._task(unit)
        else:
            with closing(Pool(self._task, self._workers)) as pool:
                yield from pool.map(units)


def _units(batches: Iterable[tuple[_Key, bytes]]) -> Iterator[Unit]:
    """Unpack one bin at a time."""
    bins = defaultdict(list)
    for bin, batch in batches:
        bins[bin].append(batch)
    for of_one_bin in bins.values():
        yield from units_of(unpack(of_one_bin))


def _count(record: Record) -> None:
    names = ["models", record.status.value, f"file_version_{record.file_version}"]
    if not record.exact:
        names.append("inexact")
    if record.proof:
        names.append(f"proof_{record.proof.result}")
    for name in names:
        Metrics.counter(METRICS_NAMESPACE, name).inc()
