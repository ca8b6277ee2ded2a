"""The commands that the page offers, with the job's own paths and flags, quoted for a POSIX shell."""

from __future__ import annotations

import glob
import re
import shlex
from collections.abc import Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from pipelines.discovery.patterns import Selection
from pipelines.report.folder import patterns_for
from pipelines.report.records import Record
from pipelines.report.text import printable
from pipelines.storage import paths
from pirlib import Cell, Code, Result, Verdict
from pirlib.targets.target import ONNX

_ESCAPES = re.compile(r"(\\(x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt]))+")


class Commands(NamedTuple):
    """For one target. The page adds `--include` to the first three, which then take one model."""

    audit: str
    convert: str
    prove: str
    fleet: str | None
    """Converts all that the job took. None if that was a list, which the report does not know."""


class Invocation(NamedTuple):
    """How a job with one input was asked for."""

    input: str
    selection: Selection
    options: Any
    """A `Job` or its `Options`, which a layer above this one defines."""
    is_whole: bool
    of_the_report: list[str]
    """The patterns that keep a report inside the input out of a mirror. One model is found without them."""

    @staticmethod
    def of(input: str, selection: Selection, options: Any, report: str, *, is_whole: bool = True) -> Invocation:
        return Invocation(input, selection, options, is_whole, patterns_for(report, input))

    def commands(self, target: str, *, is_one_file: bool) -> Commands | None:
        """Each has a report folder of its own, so that it replaces neither this report nor a baseline."""
        folder = paths.folder_of(self.input) if is_one_file else self.input
        target = ONNX if self.options.writes_onnx else target
        output = self.options.output or _beside(folder, target)
        excluded = [pattern for pattern in self.selection.exclude if pattern not in self.of_the_report]
        shared = ["--to", target, *self._flags(""), *_flag("--exclude", excluded)]
        shared += _flag("--include-hidden", self.selection.include_hidden)
        convert = [
            "convert",
            self.input,
            *([] if self.options.in_place else [output]),
            *shared,
            *self._flags("convert"),
        ]
        proving = ["--dry-run"] if self.options.prove else ["--prove", "--dry-run"]
        if self.options.mode == "audit":  # An audit speaks of the untouched file.
            proving.append("--only-needed")
        of_one = ["--report", _beside(output, "model-report")]
        of_all = [*_flag("--include", self.selection.include), *_flag("--exclude", self.of_the_report)]
        of_all += ["--report", _beside(output, "report")]
        audit, one, proof, fleet = (
            shlex.join(["pirfleet", *words])
            for words in (
                ["audit", self.input, *shared, *of_one],
                [*convert, *of_one],
                [*convert, *proving, *of_one],
                [*convert, *of_all],
            )
        )
        if printable(fleet) != fleet:  # Shown escaped, it would name other files; pasted raw, it drives the terminal.
            return None
        return Commands(audit, one, proof, fleet if self.is_whole else None)

    def _flags(self, mode: str) -> Iterator[str]:
        """Spell the options of one mode, or of both, that are not at their defaults."""
        for field in fields(self.options):
            value, about = getattr(self.options, field.name), field.metadata
            if about.get("on_the_page") and about["only_in"] == mode and value != field.default:
                yield from _flag(about["flag"], value) if value else [about["flag"].replace("--", "--no-")]


def next_step(record: Record, cell: Cell, *, is_dry_run: bool) -> tuple[str, str] | None:
    """Return a title, with `{}` for the target, and the name of the command that comes next for a model."""
    if Code.ARCHIVED_MODEL in cell.codes:  # Once unpacked, its models have other paths.
        return None
    converts = record.is_conversion or cell.verdict is Verdict.CONVERTIBLE
    then, command = ("convert it", "convert") if converts else ("check it again", "audit")
    if cell.result is Result.NEEDS_WEIGHTS:
        return f"Once it has its weights, {then} for {{}}:", command
    if cell.result in (Result.UNKNOWN, Result.BLOCKED):
        return f"Once it is mended, {then} for {{}}:", command
    if is_dry_run or (converts and not record.is_conversion):
        return "Write it for {}:" if is_dry_run else "Convert it for {}:", "convert"
    return f"Prove it{' again' if record.proof else ''} on {{}}, without writing a model:", "prove"


def includes_for(record: Record) -> str | None:
    """Return the flags that take just this model with its methods, or None if its path serves as it is.

    A name's own wildcards are made literal. What the page shows as an escape cannot be typed, so `*` stands for it.
    """
    patterns = [_ESCAPES.sub("*", glob.escape(printable(path))) for path in record.export or [record.path]]
    flags = shlex.join(_flag("--include", patterns))
    return None if flags == f"--include {record.path}" else flags


def _flag(flag: str, value: object) -> Iterator[str]:
    if value is True:
        yield flag
    elif isinstance(value, tuple | list):
        for one in value:
            yield from _flag(flag, one)
    elif value:
        yield from [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]


def _beside(folder: str, suffix: str) -> str:
    """The top of a disk or of a bucket has no neighbour of the user's own, so the current folder serves."""
    parent, name = paths.split(folder)
    is_top = not name or (paths.scheme(folder) and parent.endswith(":/"))
    return f"models-{suffix}" if is_top else f"{folder}-{suffix}"
