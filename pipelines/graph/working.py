"""Group the exports by file version, and run a task on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.pvalue import AsList, TaggedOutput

from pipelines.discovery.found import FoundModel, LooseFile
from pipelines.graph.packing import HELD, ONE_KEY, PackAndCount, bin_of, by_path, counted, packed, unpack
from pipelines.publishing.claims import tidy
from pipelines.report.records import Record
from pipelines.storage import Storage, with_retries
from pipelines.work.pool import Pool
from pipelines.work.tasks import Output, Task
from pipelines.work.units import Unit, items_of, unit_key, units_of

METRICS_NAMESPACE = "pirfleet"
_NO_VERSION = -1
_Key = tuple[int, int]


def work(
    models: Any,
    loose_files: list[Any],
    task: Task,
    workers: int,
    *,
    in_one_place: bool,
    by_version: bool,
    has_links: bool,
    after: list[Any],
) -> tuple[Any, list[Any]]:
    """Return the records, and packed, all else that there is to report. `models` may also be groups of them.

    Links are done after what they lead to. Unless all the work is `in_one_place`, that takes a second step.
    Nothing begins before the side inputs `after`.
    """
    batches, count = counted(models, _PackModels(version_and_bin if by_version else by_unit))
    keyed = [batches, *loose_files] | "Join" >> beam.Flatten() | "Key" >> _typed(_keyed, in_one_place, count, *after)
    first = keyed | "ByVersion" >> beam.GroupByKey() | "Work" >> _running(RunTask(task, workers, is_last=in_one_place))
    # The embedded runner holds all that two steps give to one `Flatten` in memory, until both are done.
    if in_one_place or not has_links:
        return first.records, [first.left]
    waiting = first.later | "Wait" >> beam.GroupByKey()
    second = waiting | "WorkOnLinks" >> _running(RunTask(task, workers, is_last=True))
    return [first.records, second.records] | "Records" >> beam.Flatten(), [first.left, second.left]


def tidied(pipeline: Any, storage: Storage, root: str) -> Any:
    """A template has no launcher to undo a replacement that broke off. Return a side input that waits for that."""
    return AsList(pipeline | "BeforeAll" >> beam.Impulse() | "Tidy" >> beam.Map(_tidy, storage, root))


def _tidy(_: bytes, storage: Storage, root: str) -> None:
    with_retries(lambda: tidy(storage, root))


def _typed(*step: Any) -> Any:
    return beam.FlatMap(*step).with_output_types(tuple[_Key, tuple[_Key, bytes]])


def _running(task: RunTask) -> Any:
    return beam.ParDo(task).with_output_types(Record).with_outputs("left", "later", main="records")


def by_unit(found: FoundModel | LooseFile) -> _Key:
    return _NO_VERSION, bin_of(unit_key(found))


def version_and_bin(model: FoundModel) -> _Key:
    """The programs of an export go together, by the newest of their versions."""
    return _NO_VERSION if model.export_version is None else model.export_version, bin_of(unit_key(model))


class _PackModels(PackAndCount):
    def process(self, model_or_group: Any) -> Iterator[Any]:
        for model in [model_or_group] if isinstance(model_or_group, FoundModel) else model_or_group[1]:
            yield from super().process(model)


def _keyed(batch: Any, in_one_place: bool, count: Any, *_: Any) -> Iterator[Any]:
    """A pool spreads the work itself, so it gets all of it as one element, and lives no longer than that."""
    if count.get(ONE_KEY):  # An input without models is a mistake, and its files are not mirrored.
        yield (_NO_VERSION, ONE_KEY) if in_one_place else batch[0], batch


class RunTask(beam.DoFn):
    def __init__(self, task: Task, workers: int, *, is_last: bool) -> None:
        super().__init__()
        self._task = task
        self._workers = workers
        self._is_last = is_last

    def process(self, group: Any) -> Iterator[Any]:
        waiting: defaultdict[int, list[Unit]] = defaultdict(list)

        def first_round() -> Iterator[Unit]:
            for unit in _units(group[1]):
                if round := self._task.round_of(unit):
                    waiting[round].append(unit)
                else:
                    yield unit

        def rounds() -> Iterator[Iterable[Unit]]:
            yield first_round()
            while waiting and self._is_last:
                yield waiting.pop(min(waiting))

        left = []
        for result in self._results(rounds()):
            if isinstance(result, Record):
                _count(result)
                yield result
            else:
                left.append(result)
            if len(left) == HELD:
                yield from (TaggedOutput("left", batch) for batch in packed(left, by_path))
                left.clear()
        yield from (TaggedOutput("left", batch) for batch in packed(left, by_path))
        later = (item for units in waiting.values() for unit in units for item in items_of(unit))
        yield from (TaggedOutput("later", (ONE_KEY, batch)) for batch in packed(later, by_unit))

    def finish_bundle(self) -> None:
        self._task.rest()

    def _results(self, rounds: Iterator[Iterable[Unit]]) -> Iterator[Output]:
        if self._workers == 1:
            for unit in chain.from_iterable(rounds):
                yield from self._task(unit)
        else:
            with closing(Pool(self._task, self._workers)) as pool:
                for units in rounds:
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
