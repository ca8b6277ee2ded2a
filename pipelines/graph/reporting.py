"""Shard the records with their baseline, judge each shard, combine the totals and finish the report."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import apache_beam as beam
import msgspec
from apache_beam.pvalue import AsSingleton, TaggedOutput

from pipelines.graph.packing import ONE_KEY, PackAndCount, by_path, counted, pack, packed, unpack
from pipelines.report.baseline import Baseline, BaselineEntry, find_baseline
from pipelines.report.folder import ReportFolder
from pipelines.report.records import Record, read_shard
from pipelines.report.summary import Summary
from pipelines.report.tally import Tally
from pipelines.report.writer import ReportWriter, shards_for
from pipelines.storage import Storage, with_retries


class RecordCoder(beam.coders.Coder):
    """For records that a user's own steps shuffle."""

    def encode(self, record: Record) -> bytes:
        return msgspec.msgpack.encode(record)

    def decode(self, data: bytes) -> Record:
        return msgspec.msgpack.decode(data, type=Record)

    def is_deterministic(self) -> bool:
        return True

    def to_type_hint(self) -> type[Record]:
        return Record


beam.coders.registry.register_coder(Record, RecordCoder)


class _Setting(NamedTuple):
    """What is settled once, when the pipeline runs. A template runs long after it was built."""

    today: date
    baseline_note: str | None


def report(records: Any, remarks: list[Any], writer: ReportWriter, baseline: str | None, today: date | None) -> Any:
    """Return the one `Summary`. The baseline is read before a shuffle, and the report is written after it."""
    begin = beam.FlatMap(_begin, writer, baseline, today).with_outputs("setting", "baseline", main="batches")
    begun = records.pipeline | "Once" >> beam.Impulse() | "Begin" >> begin
    of_records, count = counted(records, PackAndCount(by_path))
    batches = [of_records, begun.batches, *remarks]
    if baseline:
        shards = begun.baseline | "Spread" >> beam.GroupByKey()
        batches.append(shards | "ReadBaseline" >> beam.FlatMap(_read_baseline, writer.storage))
    setting = AsSingleton(begun.setting)
    return (
        batches
        | "Join" >> beam.Flatten()
        | "Shard" >> beam.Map(_sharded, count).with_output_types(tuple[int, bytes])
        | "Gather" >> beam.GroupByKey()
        | "Judge" >> beam.Map(_judge, writer, setting)
        | "Total" >> beam.CombinePerKey(_Total())
        | "Finish" >> beam.Map(_finish, writer, setting)
        # A runner may repeat `Finish` until its result is stored, and it needs the staged shards each time.
        | "Checkpoint" >> beam.GroupByKey()
        | "CleanUp" >> beam.Map(_clean_up, writer).with_output_types(Summary)
    )


def _begin(_: bytes, writer: ReportWriter, baseline: str | None, today: date | None) -> Iterator[Any]:
    with_retries(ReportFolder(writer.storage, writer.folder).begin)
    found = with_retries(lambda: find_baseline(writer.storage, baseline)) if baseline else Baseline([])
    yield TaggedOutput("setting", _Setting(today or datetime.now(UTC).date(), found.note))
    yield from (TaggedOutput("baseline", shard) for shard in enumerate(map(os.fsencode, found.shards)))
    yield 0, pack([])  # So that a run without records has a report too.


def _read_baseline(group: Any, storage: Storage) -> Iterator[Any]:
    (shard,) = map(os.fsdecode, group[1])
    return packed(with_retries(lambda: [BaselineEntry.of(record) for record in read_shard(storage, shard)]), by_path)


def _sharded(keyed: Any, count: Any) -> Any:
    bin, batch = keyed
    return bin % shards_for(count.get(ONE_KEY, 0)), batch


def _judge(group: Any, writer: ReportWriter, setting: Any) -> Any:
    shard, batches = group
    return ONE_KEY, writer.write_shard(shard, unpack(batches), setting.today)


class _Total(beam.CombineFn):
    def create_accumulator(self) -> Any:
        return Tally()

    def add_input(self, total: Any, tally: Any) -> Any:
        total.merge(tally)
        return total

    def merge_accumulators(self, tallies: Any) -> Any:
        total = Tally()
        for tally in tallies:
            total.merge(tally)
        return total

    def extract_output(self, total: Any) -> Any:
        return total


def _finish(keyed: Any, writer: ReportWriter, setting: Any) -> Any:
    _, tally = keyed
    return ONE_KEY, (writer.finish(tally, setting.today, setting.baseline_note), tally.shards)


def _clean_up(group: Any, writer: ReportWriter) -> Any:
    ((summary, shards),) = group[1]
    writer.clean_up(shards)
    return summary
