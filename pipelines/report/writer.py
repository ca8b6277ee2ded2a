"""Write a report in two steps, each safe to repeat: any worker judges a shard, then one puts the shards together.

The second step reads the shards as streams, so nobody holds all the records.
"""

from __future__ import annotations

import gzip
import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import groupby
from operator import attrgetter
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import msgspec

from pipelines.discovery.found import AlreadyDone, LeftBehind, Reason, StaleModel
from pipelines.report.baseline import BaselineChange, BaselineEntry
from pipelines.report.causes import STALE_MODEL, Ranking
from pipelines.report.folder import JUNIT_FILE, MARKDOWN_FILE, PAGE_FILE, ReportFolder
from pipelines.report.policy import Judged, Policy
from pipelines.report.records import Record, as_unicode, write_records
from pipelines.report.render.commands import Invocation
from pipelines.report.render.junit import JUnit
from pipelines.report.render.markdown import render_markdown
from pipelines.report.render.page import Page
from pipelines.report.summary import Summary
from pipelines.report.tally import Tally
from pipelines.report.waivers import Waived, Waiver
from pipelines.storage import STAGING, Content, Storage, paths, with_retries
from pipelines.storage.local import prune
from pipelines.storage.store import File

RECORDS_PER_SHARD = 10_000
_NOTHING_FOUND = 2

Item = Record | BaselineEntry | LeftBehind | StaleModel | AlreadyDone
"""All that is known under one path goes to one shard. A `BaselineEntry` comes from the baseline."""


def shards_for(records: int) -> int:
    return max(1, math.ceil(records / RECORDS_PER_SHARD))


class ReportWriter(NamedTuple):
    storage: Storage
    folder: str
    run: str
    """Names this run's files in the staging folder."""
    mode: str | None = None
    """By default, what the records show."""
    dry_run: bool = False
    in_place: bool = False
    has_baseline: bool = False
    fail_on: str = "error"
    waivers: Sequence[Waiver] = ()
    allow: Sequence[str] = ()
    patch_entries: Sequence[str] = ()
    """Those of the user's patches. The summary lists the ones that no record names."""
    is_whole_fleet: bool = True
    """A run over a list of models cannot tell which others are gone."""
    invocation: Invocation | None = None
    """For the commands on the page. Records from several jobs or inputs get none."""

    def write_shard(self, shard: int, items: Iterable[Item], today: date) -> Tally:
        """Stage one shard's records, judged and in order, and return its totals. A repeated item counts once."""
        tally = Tally()
        by_type: defaultdict[type, list[Any]] = defaultdict(list)
        for item in items:
            by_type[type(item)].append(item)
        records: list[Record] = by_type[Record]
        baseline = {entry.path: entry for entry in by_type[BaselineEntry]}
        left: set[LeftBehind] = set(by_type[LeftBehind])
        policy = Policy(self.fail_on, Waived(self.waivers, self.allow, today), baseline if self.has_baseline else None)
        judged = [policy.judge(record) for record in _in_order_once(records)]
        for one in judged:
            tally.add(one)
        for item in sorted(left):
            tally.leave(item)
        tally.stale += {as_unicode(stale.path) for stale in by_type[StaleModel]}
        tally.counts["already_done"] += len(set(by_type[AlreadyDone]))
        deleted = {as_unicode(item.path) for item in left if item.reason is Reason.GONE}
        gone = baseline.keys() - {record.path for record in records}
        tally.moved[BaselineChange.GONE] += gone if self.is_whole_fleet else gone & deleted
        if judged or (shard == 0 and not self.is_whole_fleet):  # A list may well name no model.
            with_retries(lambda: self._stage(shard, judged))
            tally.shards.append(shard)
        return tally

    def finish(self, tally: Tally, today: date, baseline_note: str | None = None) -> Summary:
        """Put the staged shards into the report, with its pages and, last, `summary.json`."""
        summary = tally.summary(has_baseline=self.has_baseline)
        summary.mode = self.mode or summary.mode
        summary.dry_run = self.dry_run
        summary.in_place = self.in_place
        if not summary.models and self.is_whole_fleet:
            summary.exit_status = _NOTHING_FOUND
        summary.baseline_note = baseline_note and as_unicode(baseline_note)
        summary.expired_waivers = [waiver for waiver in self.waivers if waiver.expires < today]
        summary.unmatched_patches = _unmatched(self.patch_entries, tally.patch_entries)
        with_retries(lambda: self._finish(summary, sorted(tally.shards)))
        return summary

    def clean_up(self, shards: Iterable[int]) -> None:
        """Only for when `finish` cannot be repeated any more. The report is whole even if this fails."""
        with suppress(OSError):
            for shard in shards:
                for path in self._staged(shard):
                    self.storage.remove(path)
            ReportFolder(self.storage, self.folder).drop_aside()
        prune(paths.join(self.folder, STAGING))

    def _staged(self, shard: int) -> tuple[str, str]:
        """Return where a shard's records wait, and their judgements."""
        stem = paths.join(self.folder, STAGING, f"{self.run}-{shard}")
        return f"{stem}.avro", f"{stem}.jsonl.gz"

    def _stage(self, shard: int, judged: Sequence[Judged]) -> None:
        records_path, judged_path = self._staged(shard)
        with TemporaryFile() as file:
            write_records(file, (one.record for one in judged))
            self.storage.put(file, records_path, self.folder)
        with TemporaryFile() as file:
            with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1) as lines:
                lines.writelines(msgspec.json.encode(one) + b"\n" for one in judged)
            self.storage.put(file, judged_path, self.folder)

    def _judged(self, shard: int) -> Iterator[Judged]:
        with self.storage.open(self._staged(shard)[1]) as stream:
            yield from map(msgspec.json.Decoder(Judged).decode, gzip.GzipFile(fileobj=stream, mode="rb"))

    def _finish(self, summary: Summary, shards: list[int]) -> None:
        with TemporaryFile() as junit_file, TemporaryFile() as page_file:
            self._draw(summary, shards, junit_file, page_file)
            markdown = render_markdown(summary).encode()
            views: dict[str, Content] = {JUNIT_FILE: junit_file, MARKDOWN_FILE: markdown, PAGE_FILE: page_file}
            text = msgspec.json.format(msgspec.json.encode(summary)) + b"\n"
            ReportFolder(self.storage, self.folder).finish(self._record_files(shards), views, text)

    def _draw(self, summary: Summary, shards: list[int], junit_file: IO[bytes], page_file: IO[bytes]) -> None:
        """Also rank the summary's causes, which takes the models in order and so cannot be done by shard."""
        ranking = Ranking()
        with JUnit(summary.mode) as junit, Page(summary, self.invocation) as page:
            for judged in heapq.merge(*map(self._judged, shards), key=attrgetter("record.path")):
                junit.add(judged)
                page.add(judged)
                ranking.add(judged.record.path, judged.record.diagnostics, judged.failing, judged.record.waived)
            junit.write(junit_file)
            page.write(page_file)
        for path in summary.stale_outputs:
            ranking.add(path, [STALE_MODEL])
        summary.causes = ranking.ranked()

    def _record_files(self, shards: list[int]) -> dict[str, File]:
        staged = [self._staged(shard)[0] for shard in shards]
        entries = self.storage.look_up(paths.join(self.folder, STAGING), list(map(paths.name_of, staged)))
        names = ["records.avro"] if len(shards) == 1 else [f"records-{shard:05}.avro" for shard in shards]
        return {name: File(path, entries[paths.name_of(path)]) for name, path in zip(names, staged, strict=True)}


def _unmatched(entries: Sequence[str], matched: set[str]) -> list[str]:
    """A file of which nothing matched comes before its entries."""
    files = {entry: entry.partition(":")[0] for entry in entries}
    idle = set(files.values()) - {files[entry] for entry in matched if entry in files}
    return sorted(idle) + [entry for entry in files if entry not in matched]


def _in_order_once(records: list[Record]) -> Iterator[Record]:
    """Records that differ under one path, as from two jobs in one pipeline, are all kept."""
    for _, group in groupby(sorted(records, key=attrgetter("path")), attrgetter("path")):
        same_path = list(group)
        if len(same_path) == 1:
            yield same_path[0]
        else:
            distinct = {msgspec.json.encode(record): record for record in same_path}
            yield from (distinct[text] for text in sorted(distinct))
