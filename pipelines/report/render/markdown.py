"""`summary.md`: the short version, for a CI job's page or a pull request."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pipelines.report.causes import Cause
from pipelines.report.summary import Summary
from pipelines.report.text import counted, markdown_text

_MAX_ROWS = 15


def render_markdown(summary: Summary) -> str:
    return "\n".join(_lines(summary)) + "\n"


def _lines(summary: Summary) -> Iterator[str]:
    yield f"## pirfleet {summary.mode}: {summary.headline()}\n"
    if summary.runtime:
        yield f"Runtime: {summary.runtime}\n"
    heads, *totals = summary.table()
    yield from _table(list(map(str.capitalize, heads)), totals)
    if counts := summary.proof_counts():
        yield from _table(list(map(str.capitalize, counts)), [list(counts.values())])
    if summary.baseline is not None:
        yield "### Since the baseline\n"
        for change, paths in summary.baseline.items():
            names = ", ".join(map(markdown_text, paths[:_MAX_ROWS]))
            if len(paths) > _MAX_ROWS:
                names += ", ..."
            yield f"- **{len(paths):,} {change.label}**{': ' + names if paths else ''}"
        yield ""
    if summary.causes:
        yield "### Findings\n"
        rows = list(map(_row, sorted(summary.causes, key=lambda cause: not cause.failing)))
        yield from _table(("Severity", "Code", "Operator", "Models", "For example", "Remedy"), rows[:_MAX_ROWS])
        if len(rows) > _MAX_ROWS:
            yield f"index.html has {counted(len(rows) - _MAX_ROWS, 'more kind')} of finding.\n"
    yield from (f"> {markdown_text(note)}\n" for note in summary.notes())
    yield f"Written by pirfleet {summary.pirfleet_version}."


def _row(cause: Cause) -> tuple[object, ...]:
    commonest = cause.wordings[0]
    return cause.severity, cause.code, commonest.operators_in_words(), cause.models, commonest.example, commonest.remedy


def _table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    for row in (heads, ["---"] * len(heads), *rows):
        yield "| " + " | ".join(markdown_text(str(cell)) for cell in row) + " |"
    yield ""
