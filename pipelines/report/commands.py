"""The commands that the page offers, with the job's own paths and flags, quoted for a POSIX shell."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from pipelines.fleet.patterns import Selection
from pipelines.report.folder import patterns_for
from pipelines.report.text import printable
from pipelines.storage import paths

_OF_BOTH_MODES = {
    "runtime": "--runtime",
    "source": "--from",
    "patches": "--patches",
    "catalog": "--catalog",
    "max_program_mb": "--max-program-mb",
    "allow": "--allow",
}
_OF_A_CONVERSION = {
    "only_needed": "--only-needed",
    "verify_with": "--verify-with",
    "prove": "--prove",
    "paddle": "--paddle",
}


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
    options: Mapping[str, Any]
    """Those that are not at their defaults, by the keys of a job file."""
    is_whole: bool
    of_the_report: list[str]
    """The patterns that keep a report inside the input out of a mirror. One model is found without them."""

    @staticmethod
    def of(input: str, selection: Selection, options: Any, report: str, *, is_whole: bool = True) -> Invocation:
        """`options` is a `Job` or its `Options`, which a layer above this one defines."""
        given = {f.name: value for f in fields(options) if (value := getattr(options, f.name)) != f.default}
        return Invocation(input, selection, given, is_whole, patterns_for(report, input))

    def commands(self, target: str, *, is_one_file: bool) -> Commands | None:
        """Each has a report folder of its own, so that it replaces neither this report nor a baseline."""
        folder = paths.folder_of(self.input) if is_one_file else self.input
        output = self.options.get("output") or _beside(folder, target)
        excluded = [pattern for pattern in self.selection.exclude if pattern not in self.of_the_report]
        shared = ["--to", target, *self._flags(_OF_BOTH_MODES), *_flag("--exclude", excluded)]
        shared += _flag("--include-hidden", self.selection.include_hidden)
        shared += _flag("--no-exact", self.options.get("exact") is False)
        convert = ["convert", self.input, output, *shared, *self._flags(_OF_A_CONVERSION)]
        proving = ["--dry-run"] if self.options.get("prove") else ["--prove", "--dry-run"]
        if not self.options.get("output"):  # An audit speaks of the untouched file.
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

    def _flags(self, flags: Mapping[str, str]) -> Iterator[str]:
        for key, flag in flags.items():
            yield from _flag(flag, self.options.get(key))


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
