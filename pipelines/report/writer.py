"""Write the report folder from the records. `summary.json` comes last: it says that the run finished."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

import msgspec

from pipelines.report.junit import JUnit
from pipelines.report.markdown import render_markdown
from pipelines.report.page import Page
from pipelines.report.policy import Movement, Policy, Waiver
from pipelines.report.records import RECORDS_FILE, Record, read_records, write_records
from pipelines.report.summary import SUMMARY_FILE, Summary, Tally
from pipelines.storage import Storage, paths, with_retries
from pirlib import Cell, Change, Diagnostic, Status, Verdict
from pirlib.targets.releases import shipped_releases
from pirlib.views.explanations import explanations

_decode = msgspec.msgpack.Decoder(Record).decode


@cache
def _common_text() -> bytes:
    """What most records repeat, as a dictionary for the compressor."""
    findings = [Diagnostic(e.code, e.severity, e.cause, e.remedy) for e in explanations().values()]
    cells = [Cell(release.name, verdict) for verdict in Verdict for release in shipped_releases()]
    return msgspec.msgpack.encode(
        Record("", Status.AUDITED, changes=[Change("", "", "")], diagnostics=findings, matrix=cells)
    )


def packed(record: Record) -> tuple[str, bytes]:
    """A runner holds several copies of all records while it gathers them, so they travel compressed."""
    compressor = zlib.compressobj(3, memLevel=5, zdict=_common_text())
    return record.path, compressor.compress(msgspec.msgpack.encode(record)) + compressor.flush()


def _unpacked(data: bytes) -> Record:
    return _decode(zlib.decompressobj(zdict=_common_text()).decompress(data))


class ReportWriter(NamedTuple):
    storage: Storage
    folder: str
    today: date
    mode: str | None = None
    """By default, what the records show."""
    dry_run: bool = False
    baseline: str | None = None
    fail_on: str = "error"
    waivers: Sequence[Waiver] = ()

    def write(self, records: Mapping[str, bytes], hidden_folders: Iterable[str] = ()) -> Summary:
        """`records` are `packed`, by path, so a repeated one counts once. Safe to repeat."""
        return with_retries(lambda: self._write(records, sorted(hidden_folders)))

    def _write(self, records: Mapping[str, bytes], hidden_folders: list[str]) -> Summary:
        # Read before anything is written: the baseline may be this very folder.
        baseline = read_records(self.baseline, self.storage) if self.baseline else None
        policy = Policy(self.fail_on, self.waivers, self.today, baseline)
        movements: dict[Movement, list[str]] | None = {m: [] for m in Movement} if self.baseline else None
        mode = self.mode or ("convert" if records and _unpacked(records[min(records)]).target_release else "audit")
        tally = Tally(Summary(mode=mode, dry_run=self.dry_run, baseline=movements, hidden_folders=hidden_folders))
        page, junit = Page(), JUnit(mode)

        def judged_records() -> Iterator[Record]:
            for path in sorted(records):
                judged = policy.judge(_unpacked(records[path]))
                for sink in (tally, page, junit):
                    sink.add(judged)
                yield judged.record

        storage, folder = self.storage, self.folder
        storage.remove(paths.join(folder, SUMMARY_FILE))
        # A run that found nothing must not replace the records that the next run takes for its baseline.
        if records:
            with storage.create(paths.join(folder, RECORDS_FILE), folder) as stream:
                write_records(stream, judged_records())
        summary = tally.finish(policy.gone(), self.waivers, self.today)
        with storage.create(paths.join(folder, "junit.xml"), folder) as stream:
            junit.write(stream)
        for name, data in (
            ("summary.md", render_markdown(summary).encode()),
            ("index.html", page.render(summary)),
            (SUMMARY_FILE, msgspec.json.format(msgspec.json.encode(summary)) + b"\n"),
        ):
            storage.write(paths.join(folder, name), folder, data)
        storage.prune_staging(folder)
        return summary
