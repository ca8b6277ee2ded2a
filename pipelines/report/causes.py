"""Findings gathered by code and ranked by their models, for the terminal, `summary.md` and the page."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from msgspec import Struct, structs

from pirlib import Code, Diagnostic, Result, Severity

STALE_MODEL = Diagnostic(
    Code.STALE_OUTPUT.value,
    Code.STALE_OUTPUT.severity,
    "the output still holds this model, which is gone from the input",
    Code.STALE_OUTPUT.remedy,
)
_WORDINGS_SHOWN = 3
_WORDINGS_COUNTED = 1000
"""A message can name a model's own layer or byte, so a fleet may have as many as it has models."""
_OPERATORS_NAMED = 3


class Wording(Struct):
    """One message of a cause, on whichever operators."""

    message: str
    remedy: str
    example: str
    models: int = 0
    failing: int = 0
    operators: list[str] = []

    def operators_in_words(self) -> str:
        names, rest = self.operators[:_OPERATORS_NAMED], len(self.operators) - _OPERATORS_NAMED
        return ", ".join(names) + (f" and {rest:,} more" if rest > 0 else "")


class Cause(Struct):
    """One code with one result, over the whole fleet. A model counts once, however many operators have it."""

    code: str
    severity: Severity
    result: Result | None
    models: int = 0
    failing: int = 0
    waived: int = 0
    wordings: list[Wording] = []
    """The commonest."""
    has_more_wordings: bool = False

    @property
    def stands_in_the_way(self) -> bool:
        return bool(self.result or self.failing)

    def with_remedies(self) -> list[tuple[Wording, str | None]]:
        """A remedy that the next wording shares is given only there."""
        following = [*(wording.remedy for wording in self.wordings[1:]), None]
        return [
            (wording, None if wording.remedy == remedy else wording.remedy)
            for wording, remedy in zip(self.wordings, following, strict=True)
        ]


class Ranking:
    """Give it models in the order of their paths."""

    def __init__(self) -> None:
        self._causes: dict[tuple[str, Result | None], tuple[Cause, dict[tuple[str, str], Wording]]] = {}

    def add(
        self,
        path: str,
        findings: Sequence[Diagnostic],
        failing: Collection[Diagnostic] = (),
        waived: Collection[str] = (),
        *,
        models: int = 1,
    ) -> None:
        """`models` is how many have just these findings."""
        by_cause: dict[tuple[str, Result | None], list[Diagnostic]] = {}
        for d in findings:
            by_cause.setdefault((str(d.code), d.result), []).append(d)
        for (code, result), found in by_cause.items():
            cause, wordings = self._causes.setdefault((code, result), (Cause(code, found[0].severity, result), {}))
            if found[0].severity.reaches(cause.severity):
                cause.severity = found[0].severity
            cause.models += models
            if any(d in failing for d in found):
                cause.failing += models
            if code in waived:
                cause.waived += models
            _count_wordings(wordings, path, found, failing, models)

    def ranked(self) -> list[Cause]:
        """What stands in the way comes before what is waived, and that before remarks; then the commonest leads."""
        causes = []
        for cause, wordings in self._causes.values():
            commonest = sorted(wordings.values(), key=lambda wording: (not wording.failing, -wording.models))
            has_more = len(commonest) > _WORDINGS_SHOWN
            causes.append(structs.replace(cause, wordings=commonest[:_WORDINGS_SHOWN], has_more_wordings=has_more))
        return sorted(causes, key=_rank)


def _count_wordings(
    wordings: dict[tuple[str, str], Wording],
    path: str,
    found: Sequence[Diagnostic],
    failing: Collection[Diagnostic],
    models: int,
) -> None:
    counted = set()
    for d in found:
        key = d.message, d.remedy.partition(". ")[0].rstrip(".")  # Where it fails, a way to accept it follows.
        if key not in wordings and len(wordings) == _WORDINGS_COUNTED:
            continue
        wording = wordings.setdefault(key, Wording(d.message, d.remedy, path))
        if d.operator and d.operator not in wording.operators:
            wording.operators.append(d.operator)
        if key not in counted:
            counted.add(key)
            wording.models += models
            if d in failing:
                if not wording.failing:
                    wording.example = path
                    wording.remedy = d.remedy
                wording.failing += models


def _rank(cause: Cause) -> tuple[bool, bool, int, int, int, str]:
    return (
        not cause.stands_in_the_way,
        cause.waived == cause.models,
        -cause.models,
        list(Severity).index(cause.severity),
        -list(Result).index(cause.result or Result.READY),
        cause.code,
    )
