"""The commands that the page and the terminal offer, with the job's own paths and flags, quoted for a POSIX shell."""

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
from pipelines.report.render.steps import Action, Step
from pipelines.report.text import printable
from pipelines.storage import paths
from pirlib.targets.target import ONNX, ONNX_EXPORTER

_ESCAPES = re.compile(r"(\\(x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt]))+")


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

    def command(self, step: Step, *, is_one_file: bool) -> str | None:
        """Spell a step. For one model the page adds `--include`. None if no command would take the right files."""
        if step.action is Action.UNDO:
            words = ["undo", self.input]
        elif step.action is Action.CONVERT_ALL and not self.is_whole:  # The report does not know the job's list.
            return None
        else:
            words = self._job(step, paths.folder_of(self.input) if is_one_file else self.input)
        command = shlex.join(["pirfleet", *words])
        # Shown escaped, it would name other files; pasted raw, it drives the terminal.
        return command if printable(command) == command else None

    def _job(self, step: Step, folder: str) -> list[str]:
        """Each has a report folder of its own, so that it replaces neither this report nor a baseline."""
        options = self.options
        target = ONNX if step.target == ONNX_EXPORTER and ONNX in options.target else step.target
        output = options.output or _beside(folder, target)
        if step.action is Action.AUDIT:
            words = ["audit", self.input]
        else:
            words = ["convert", self.input] if options.in_place else ["convert", self.input, output]
        words += ["--to", target, *self._flags(step)]
        words += _flag("--exclude", [one for one in self.selection.exclude if one not in self.of_the_report])
        words += _flag("--include-hidden", self.selection.include_hidden)
        if step.action is not Action.CONVERT_ALL:
            return [*words, "--report", _beside(output, "model-report")]
        words += [*_flag("--include", self.selection.include), *_flag("--exclude", self.of_the_report)]
        return [*words, "--report", _beside(output, "report")]

    def _flags(self, step: Step) -> Iterator[str]:
        """Spell the job's options as the step changes them, but for those at their defaults.

        `--paddle` stays valid: no step of a conversion drops `--prove`, and an audit has it only to learn a release.
        """
        options = self.options
        values = {field.name: getattr(options, field.name) for field in fields(options)}
        values["runtime"] = step.runtime or options.runtime
        values["allow"] = tuple(dict.fromkeys((*options.allow, *step.waived)))
        is_a_proof = step.action in (Action.PROVE, Action.MEASURE)
        if is_a_proof:
            values["prove"] = True
        if step.action is Action.MEASURE:
            values["exact"] = False
        if step.action is Action.PROVE and options.mode == "audit":  # An audit speaks of the untouched file.
            values["only_needed"] = True
        for field in fields(options):
            value, about = values[field.name], field.metadata
            if about.get("on_the_page") and value != field.default:
                yield from _flag(about["flag"], value) if value else [about["flag"].replace("--", "--no-")]
        yield from _flag("--dry-run", is_a_proof)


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
