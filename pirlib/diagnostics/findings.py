"""What is wrong with a model, and the errors that pirlib raises.

A `Problem` says what. Given a place it becomes a `Finding`, and given its target's name, the public `Diagnostic`.
"""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct, structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.results import OUTPUTS_MAY_DIFFER, Result, result_for


class Diagnostic(Struct, frozen=True, gc=False):
    """One finding. `pointer` is a JSON Pointer to the operator; `layer` is its `struct_name`."""

    code: str
    severity: Severity
    message: str
    remedy: str
    operator: str | None = None
    pointer: str | None = None
    layer: str | None = None
    count: int = 1
    releases: tuple[str, ...] = ()
    """In an audit, the targets that the finding holds for; empty when it holds for all."""
    result: Result | None = None
    """What it makes of the model; None for a remark that keeps no model from being ready."""
    cure: str | None = None
    """In an audit, the cure that a conversion would add."""

    def __str__(self) -> str:
        where = " in ".join(filter(None, (self.operator, self.layer)))
        return f"{self.severity}[{self.code}] {where + ': ' if where else ''}{self.message}"


class Finding(Struct, frozen=True, gc=False):
    """A diagnostic that does not name its target yet, so that equal ones of several targets can be stated once."""

    code: str
    severity: Severity
    message: str
    remedy: str
    of_target: str = ""
    operator: str | None = None
    pointer: str | None = None
    layer: str | None = None
    count: int = 1
    is_novel: bool = False
    is_a_risk: bool = False
    """Whether it is a fault of the runtime that stays in the model."""
    cure: str | None = None

    @property
    def result(self) -> Result | None:
        if self.cure:
            return Result.NEEDS_CONVERSION
        if self.is_a_risk:
            return Result.AT_RISK
        is_beyond_us = self.is_novel and self.severity is Severity.ERROR
        return Result.UNKNOWN if is_beyond_us else result_for(self.code, self.severity)

    def worded(self, target: str, releases: tuple[str, ...] = ()) -> Diagnostic:
        """`target` is the subject of `of_target`: "Paddle 3.3.1", or "Paddle 3.0.0 to 3.2.2"."""
        clauses = [self.message, self.of_target and f"{target} {self.of_target}"]
        message = "; ".join(filter(None, clauses))
        return Diagnostic(
            self.code, self.severity, message, self.remedy, self.operator, self.pointer, self.layer, self.count,
            releases, self.result, self.cure,
        )  # fmt: skip


class Problem(Struct, frozen=True, gc=False):
    """A finding that has no place yet."""

    code: Code
    message: str = ""
    of_target: str = ""
    """What the target does, as the end of a sentence that begins with its name: "expects f32"."""
    is_novel: bool = False
    """Whether something is there that a newer Paddle might write, as against something that is missing or broken."""

    def finding(self) -> Finding:
        code = self.code
        return Finding(code, code.severity, self.message, code.remedy, self.of_target, is_novel=self.is_novel)

    def diagnostic(self) -> Diagnostic:
        """For a problem of the whole file, whatever the target."""
        return self.finding().worded("the target")


class PirError(Exception):
    """Base of every error that pirlib raises on purpose."""


class ConfigError(PirError):
    """A bad argument, job or patch file; raised before any model is touched."""


class FormatError(PirError):
    """The bytes are not a well-formed PIR program."""

    def __init__(self, message: str, code: Code = Code.MALFORMED, *, is_novel: bool = False) -> None:
        super().__init__(message)
        self.problem = Problem(code, message, is_novel=is_novel)


class PatchError(PirError):
    """A patch does not apply to this program, which is left as it was."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


_Graded = TypeVar("_Graded", Finding, Diagnostic)


def errors(findings: Iterable[_Graded]) -> list[_Graded]:
    return [finding for finding in findings if finding.severity is Severity.ERROR]


def inexact(findings: Iterable[Finding]) -> list[Finding]:
    """Return those that say that the outputs may differ."""
    return [finding for finding in findings if finding.code in OUTPUTS_MAY_DIFFER]


def worded(findings: Iterable[Finding], target: str) -> list[Diagnostic]:
    return merged(finding.worded(target) for finding in findings)


def merged(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Fold them, and put the gravest first."""
    return sorted(folded(diagnostics), key=lambda d: list(Severity).index(d.severity))


def folded(findings: Iterable[_Graded]) -> list[_Graded]:
    """Fold findings that differ only in their pointer into the first, with a count."""
    firsts: dict[_Graded, _Graded] = {}
    for finding in findings:
        key = structs.replace(finding, pointer=None, count=0)
        first = firsts.get(key)
        firsts[key] = structs.replace(first, count=first.count + finding.count) if first else finding
    return list(firsts.values())


def unknown_name(what: str, name: str, choices: Iterable[str]) -> str:
    """Word the complaint about a name that is not among `choices`, with the likeliest one."""
    options = list(choices)
    close = difflib.get_close_matches(name, options, n=1)
    hint = f"did you mean {close[0]!r}?" if close and len(options) > 12 else f"use one of: {', '.join(options)}"
    return f"unknown {what} {name!r}; {hint}"
