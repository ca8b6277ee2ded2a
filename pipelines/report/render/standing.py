"""How one model stands in each target. The page's counts, filters and rows all come from this, so they agree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from pipelines.report.policy import Judged
from pipelines.report.records import Record
from pipelines.report.render.steps import Step, model_step
from pipelines.report.summary import PROOF_LABELS, Summary
from pirlib import Cell, Code, Diagnostic, Result, Severity, Verdict


class Trait(StrEnum):
    """A filter is the words that the reader sees: one of these, a label of a result, change or proof, or a cause."""

    FAILING = "failing the run"
    FAILING_HERE = "failing on this target"
    ACCEPTED = "accepted by a waiver"
    NOT_WRITTEN = "not written"
    LEFT_OVER = "left over in the output"
    OUTPUTS_MOVE = "outputs move"
    INEXACT = "with outputs that may differ"
    LEGACY = "legacy"
    TRANSLATED = "translated"
    NOT_TRANSLATED = "not translated"
    TRANSLATABLE = "translatable"
    NOT_TRANSLATABLE = "not translatable"
    CURED = "cured"
    CURABLE = "curable"


class Standing(NamedTuple):
    target: str
    result: Result | None
    """None for a path that is no longer in the input."""
    filters: tuple[str, ...]
    findings: Sequence[Diagnostic] = ()
    failing: Sequence[Diagnostic] = ()
    waived: Sequence[str] = ()
    cures: Sequence[str] = ()
    step: Step | None = None

    def main_cause(self) -> Diagnostic | None:
        """The finding that gave the model its result. `not-exact` only points to the one beside it."""
        causes = [d for d in self.findings if d.result is self.result] or self.failing
        return min(causes, key=lambda d: d.code == Code.NOT_EXACT, default=None)


def standings_of(judged: Judged, summary: Summary) -> Iterator[Standing]:
    record = judged.record
    for cell in record.cells():
        findings = [d for d in record.diagnostics if not d.releases or cell.target in d.releases]
        failing = [d for d in findings if d in judged.failing]
        made = [change.hazard for change in record.changes if change.hazard]
        cures = sorted({*made, *(str(d.code) for d in findings if d.cure)})
        filters = [cell.result.label, *_traits(record, cell, findings)]
        if judged.failing:
            filters.append(Trait.FAILING)
        if failing:
            filters.append(Trait.FAILING_HERE)
        if judged.change:
            filters.append(judged.change.label)
        if record.proof:
            filters.append(PROOF_LABELS[record.proof.result])
        if cures:
            filters += [Trait.CURED if record.is_conversion else Trait.CURABLE, *map(cure_filter, cures)]
        filters += dict.fromkeys(cause_filter(d.code, d.result) for d in findings)
        step = model_step(summary, record, cell, findings)
        yield Standing(cell.target, cell.result, tuple(filters), findings, failing, record.waived, cures, step)


def cause_filter(code: str, result: Result | None) -> str:
    return f"{code} ({result.label})" if result else str(code)


def cure_filter(code: str) -> str:
    return f"cure of {code}"


def _traits(record: Record, cell: Cell, findings: Sequence[Diagnostic]) -> Iterator[Trait]:
    is_reached = cell.result not in (Result.UNKNOWN, Result.BLOCKED)
    in_the_way = [d for d in findings if d.result]
    if in_the_way and all(d.code in record.waived for d in in_the_way):
        yield Trait.ACCEPTED
    if record.is_conversion and not record.is_written:
        yield Trait.NOT_WRITTEN
    if any(d.code == Code.STALE_OUTPUT and d.severity is not Severity.INFO for d in findings):
        yield Trait.LEFT_OVER
    if any(d.code == Code.OUTPUTS_MOVE for d in findings):
        yield Trait.OUTPUTS_MOVE
    if is_reached and not cell.exact:
        yield Trait.INEXACT
    if record.legacy_version is not None:
        yield Trait.LEGACY
        if cell.verdict is Verdict.CONVERTIBLE:
            yield Trait.TRANSLATED if record.is_conversion else Trait.TRANSLATABLE
        elif not is_reached:
            yield Trait.NOT_TRANSLATED if record.is_conversion else Trait.NOT_TRANSLATABLE
