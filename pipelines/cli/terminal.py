"""What the command prints. Text from users' files is never markup, and cannot drive the terminal or begin a line."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from pipelines.archives.archive import suffix_of
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import is_named_as_a_program
from pipelines.jobs.job import Job
from pipelines.jobs.progress import Progress
from pipelines.report.causes import Cause
from pipelines.report.folder import PAGE_FILE
from pipelines.report.render.commands import Invocation
from pipelines.report.render.steps import fleet_step
from pipelines.report.summary import EXAMPLES, Summary
from pipelines.report.text import counted, printable
from pipelines.storage import paths
from pirlib import PirError, Severity, Status
from pirlib.diagnostics.results import OUTPUTS_MAY_DIFFER

_MAX_CAUSES = 5
_QUIET_SECONDS = 0.5
"""A run that ends sooner shows no bar, and does not pay for importing one."""
_CI_COMMAND = re.compile(r"^(\s*):(?=:)")
"""GitHub Actions obeys a line that begins with `::`, even after spaces."""
_IN_FLOAT32 = (
    "OpenVINO computes in bfloat16 where the CPU has it, which changes outputs. To load a model in float32:",
    '  openvino.Core().compile_model("inference.pdmodel", "CPU", {"INFERENCE_PRECISION_HINT": "f32"})',
)


class OutputError(PirError):
    """Standard output takes no more."""


def say(*lines: str) -> None:
    """Print each text as one line. A reader that has gone, such as `head`, is no error."""
    try:
        _print(lines, sys.stdout)
    except OSError as error:
        # Python flushes once more on its way out, and would change the exit status if that failed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise OutputError(f"cannot write to standard output: {error.strerror}") from error


def warn(*lines: str) -> None:
    try:
        _print(lines, sys.stderr)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def _print(lines: Sequence[str], stream: TextIO | None) -> None:
    if stream is not None:  # It is None if the command was started with it closed.
        text = "\n".join(_CI_COMMAND.sub(r"\1\\x3a", printable(line)) for line in lines)
        encoding = stream.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say_columns(rows: Sequence[Sequence[str]]) -> None:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    say(*("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells))


def show_summary(summary: Summary, job: Job) -> None:
    if summary.models:
        say_columns(summary.table())
    if inexact := _inexact_models(summary):
        say("", "Not exact:" if len(summary.targets) == 1 else "Not exact in at least one target:")
        say_columns(inexact)
    causes = [c for c in summary.causes if c.failing or (c.severity is not Severity.INFO and c.waived < c.models)]
    causes.sort(key=lambda cause: not cause.failing)
    for cause in causes[:_MAX_CAUSES]:
        say("", *_lines_of(cause))
    say("")
    rest = causes[_MAX_CAUSES:]
    if failing := [cause for cause in rest if cause.failing]:
        say(f"Also failing the run: {_codes_of(failing)}.")
    if others := [cause for cause in rest if not cause.failing]:
        more = len(others) - _MAX_CAUSES
        say(f"Also found: {_codes_of(others[:_MAX_CAUSES])}" + (f" and {more:,} more." if more > 0 else "."))
    if summary.runtime:
        say(f"Runtime: {summary.runtime}.")
    if summary.baseline is not None:
        say("Since the baseline: " + ", ".join(f"{len(p):,} {m.label}" for m, p in summary.baseline.items()) + ".")
    for note in summary.notes():
        say(note)
    if job.mode == "convert" and job.targets[0].name == "openvino" and summary.statuses.get(Status.CONVERTED):
        say(*_IN_FLOAT32)
    if next_command := _next_command(summary, job):
        say(next_command)
    say(f"{summary.headline()}." + ("" if job.no_report else f" Report: {paths.join(job.report, PAGE_FILE)}"))


def _lines_of(cause: Cause) -> Iterator[str]:
    """A path stands only for the models that have the very message below it."""
    named_alone = None
    for wording, remedy in cause.with_remedies():
        others = f" and {wording.models - 1:,} more" if wording.models > 1 else ""
        if others or wording.example != named_alone:
            yield f"{cause.severity}[{cause.code}] {wording.example}{others}"
        named_alone = None if others else wording.example
        yield "  " + ": ".join(filter(None, (wording.operators_in_words(), wording.message)))
        if remedy:
            yield f"  {remedy}"
    if cause.has_more_wordings:
        yield f"  This code has other messages too, and {counted(cause.models, 'model')} in all."


def _codes_of(causes: Sequence[Cause]) -> str:
    return ", ".join(f"{cause.code} ({cause.models:,})" for cause in causes)


def _next_command(summary: Summary, job: Job) -> str | None:
    """That of the page, for the last target that has one."""
    steps = [step for target in summary.targets if (step := fleet_step(summary, target))]
    if not steps:
        return None
    selection = Selection(job.include, job.exclude, job.include_hidden)
    invocation = Invocation.of(job.input, selection, job, job.report, is_whole=not job.models)
    name = paths.name_of(job.input)
    is_named_as_a_file = is_named_as_a_program(name) or suffix_of(name) is not None
    is_one_file = is_named_as_a_file if paths.scheme(job.input) else os.path.isfile(job.input)
    command = invocation.command(steps[-1], is_one_file=is_one_file)
    return command and f"{steps[-1].title} {command}"


def _inexact_models(summary: Summary) -> list[tuple[str, ...]]:
    """Name the first models that are not exact, each with the codes that make it so."""
    codes = defaultdict(set)
    for finding in summary.findings:
        if finding.code in OUTPUTS_MAY_DIFFER:
            for path in finding.examples:
                codes[path].add(finding.code)
    # Each finding keeps its first examples, so only that many of their union are sure to be complete.
    rows = [("", path, ", ".join(sorted(codes[path]))) for path in sorted(codes)[: min(EXAMPLES, summary.inexact)]]
    if summary.inexact > len(rows):
        rows.append(("", f"and {summary.inexact - len(rows):,} more", "in the report"))
    return list(rows)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    """Show a bar on a terminal while the block runs. On a remote runner it can only show that time passes."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="pirfleet-") as folder:
        progress = Progress.kept_in(folder)
        finished = threading.Event()
        drawer = threading.Thread(target=_draw_bar, args=(label, progress, finished), daemon=True)
        drawer.start()
        try:
            yield progress
        finally:
            finished.set()
            drawer.join()


def _draw_bar(label: str, progress: Progress, finished: threading.Event) -> None:
    if finished.wait(_QUIET_SECONDS):
        return
    from rich import progress as rich
    from rich.console import Console

    columns = label, rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeElapsedColumn()
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        while not finished.wait(0.1):
            bar.update(task, total=progress.found.read() or None, completed=progress.done.read())
