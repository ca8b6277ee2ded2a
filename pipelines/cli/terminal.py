"""What the command prints. Text from users' files is never markup, and cannot drive the terminal."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from msgspec import structs

from pipelines.jobs.job import Job
from pipelines.report.summary import Summary
from pipelines.report.text import printable, printable_lines
from pipelines.storage import paths
from pipelines.work.progress import progress
from pirlib import Severity

_MAX_FINDINGS = 5
_QUIET_SECONDS = 0.5
"""A run that ends sooner shows no bar, and does not pay for importing one."""


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(printable_lines(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def say_columns(rows: Sequence[Sequence[str]]) -> None:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def show_summary(summary: Summary, job: Job) -> None:
    if summary.mode == "convert":
        counts = [(status, f"{count:,}") for status, count in summary.statuses.items()]
        say_columns(
            [("target", job.releases[0]), *counts, *[("not exact", f"{summary.inexact:,}")] * bool(summary.inexact)]
        )
    else:
        rows = [(release, *map("{:,}".format, structs.astuple(totals))) for release, totals in summary.releases.items()]
        say_columns([("release", "as is", "convertible", "blocked", "unknown", "not exact"), *rows])
    findings = [f for f in summary.findings if f.severity is not Severity.INFO and f.waived < f.models]
    for f in findings[:_MAX_FINDINGS]:
        others = f" and {f.models - 1:,} more" if f.models > 1 else ""
        message = f"{f.operator}: {f.message}" if f.operator else f.message
        say("\n" + "\n  ".join(map(printable, (f"{f.severity}[{f.code}] {f.examples[0]}{others}", message, f.remedy))))
    say("")
    if len(findings) > _MAX_FINDINGS:
        say(f"{len(findings) - _MAX_FINDINGS} more kinds of finding are in the report.")
    if summary.baseline is not None:
        say("Since the baseline: " + ", ".join(f"{len(p):,} {m.label}" for m, p in summary.baseline.items()) + ".")
    for note in summary.notes():
        say(printable(note))
    say(f"{summary.headline()}. Report: {paths.join(job.report, 'index.html')}")


@contextmanager
def progress_bar(label: str) -> Iterator[None]:
    """Show a bar on a terminal while the block runs. On a remote runner it can only show that time passes."""
    finished = threading.Event()
    drawer = threading.Thread(target=_draw_bar, args=(label, finished), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        finished.set()
        drawer.join()


def _draw_bar(label: str, finished: threading.Event) -> None:
    if not sys.stderr.isatty() or finished.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        task = bar.add_task(label, total=None)
        while not finished.wait(0.1):
            bar.update(task, total=progress.found or None, completed=progress.done)
