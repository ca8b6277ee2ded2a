"""Diagnostics, which describe a bad model, and the errors that pirlib raises."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from msgspec import Struct, structs

from pirlib.diagnostics.codes import Code, Severity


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
    """In an audit, the releases that the finding holds for; empty when it holds for all."""

    def __str__(self) -> str:
        where = " in ".join(filter(None, (self.operator, self.layer)))
        return f"{self.severity}[{self.code}] {where + ': ' if where else ''}{self.message}"


class Problem(Struct, frozen=True, gc=False):
    """A finding that has no location yet."""

    code: Code
    message: str

    def diagnostic(self) -> Diagnostic:
        return Diagnostic(self.code, self.code.severity, self.message, self.code.remedy)


class PirError(Exception):
    """Base of every error that pirlib raises on purpose."""


class ConfigError(PirError):
    """A bad argument, job or patch file; raised before any model is touched."""


class FormatError(PirError):
    """The bytes are not a well-formed PIR program."""

    def __init__(self, message: str, code: Code = Code.MALFORMED) -> None:
        super().__init__(message)
        self.problem = Problem(code, message)


class PatchError(PirError):
    """A patch does not apply to this program, which is left as it was."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(d.severity is Severity.ERROR for d in diagnostics)


def merged(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Fold diagnostics that differ only in their pointer into the first, with a count. Gravest first."""
    folded: dict[object, Diagnostic] = {}
    for d in diagnostics:
        key = d.code, d.operator, d.layer, d.message, d.releases
        first = folded.get(key)
        folded[key] = structs.replace(first, count=first.count + d.count) if first else d
    return sorted(folded.values(), key=lambda d: list(Severity).index(d.severity))


def unknown_name(what: str, name: str, choices: Iterable[str]) -> str:
    """Word the complaint about a name that is not among `choices`, with the likeliest one."""
    options = list(choices)
    close = difflib.get_close_matches(name, options, n=1)
    hint = f"did you mean {close[0]!r}?" if close and len(options) > 12 else f"use one of: {', '.join(options)}"
    return f"unknown {what} {name!r}; {hint}"
