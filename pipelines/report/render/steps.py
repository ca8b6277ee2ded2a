"""What to do next with a model or a fleet, for one target. `commands.py` spells it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from pipelines.report.proof import ProofResult
from pipelines.report.records import Record
from pipelines.report.summary import Summary
from pipelines.report.text import counted
from pirlib import Cell, Code, Diagnostic, Result, Status, Verdict
from pirlib.diagnostics.results import NO_WEIGHTS
from pirlib.rules.hazards import known_hazards
from pirlib.targets.releases import shipped_releases
from pirlib.targets.target import Runtime

_BEYOND_A_PROOF = (*NO_WEIGHTS, Code.CUSTOM_OPERATOR)


class Action(Enum):
    AUDIT = auto()
    CONVERT = auto()
    PROVE = auto()
    MEASURE = auto()
    """Prove a model that is not exact."""
    CONVERT_ALL = auto()
    UNDO = auto()


class Step(NamedTuple):
    title: str
    action: Action
    target: str
    runtime: str | None = None
    """Another than the job's."""
    waived: tuple[str, ...] = ()
    """A command has no job file, so it allows what the model's waivers cover."""


def fleet_step(summary: Summary, target: str) -> Step | None:
    title = summary.title_of(target)
    if convertible := summary.targets[target].results.get(Result.NEEDS_CONVERSION):
        return Step(f"To make {counted(convertible, 'more model')} ready for {title}:", Action.CONVERT_ALL, target)
    if summary.dry_run and summary.statuses.keys() & {Status.CONVERTED, Status.UNCHANGED}:
        return Step(f"To write the models for {title}:", Action.CONVERT_ALL, target)
    if summary.in_place and not summary.dry_run and Status.CONVERTED in summary.statuses:
        return Step("To restore the originals:", Action.UNDO, target)
    return None


def model_step(summary: Summary, record: Record, cell: Cell, findings: Sequence[Diagnostic]) -> Step | None:
    """`findings` are those that hold in the cell's target."""
    if Code.ARCHIVED_MODEL in cell.codes:  # Once unpacked, its models have other paths.
        return None
    results = {d.result for d in findings}
    risks = [d.code for d in findings if d.result is Result.AT_RISK]
    runtime = _runtime_without(risks, record.runtime) if risks else None
    title = summary.title_of(cell.target)
    converts = record.is_conversion or cell.verdict is Verdict.CONVERTIBLE
    again = Action.CONVERT if converts else Action.AUDIT
    do_again = f"convert it for {title}" if converts else f"check it again for {title}"
    was_run = record.proof is not None and record.proof.result is not ProofResult.NOT_RUN
    # A proof of what was converted in place would only compare the result with itself.
    has_original = not (summary.in_place and record.status is Status.CONVERTED and not summary.dry_run)
    proof_would_help = has_original and not was_run and set(cell.codes).isdisjoint(_BEYOND_A_PROOF)

    def step(words: str, action: Action) -> Step:
        if runtime:
            words = f"Converting keeps its fault. If you can serve it with the runtime `{runtime}`, {words}"
        return Step(f"{words[0].upper()}{words[1:]}:", action, cell.target, runtime, tuple(record.waived))

    if results & {Result.BLOCKED, Result.UNKNOWN, Result.UNPROVED} or (risks and not runtime):
        runtime = None
        return step(f"after the remedy above, {do_again}", again)
    if Result.NEEDS_WEIGHTS in results:
        return step(f"give it its weights, and then {do_again}", again)
    if Result.NOT_EXACT in results and proof_would_help:
        return step(f"measure the difference on {title}, without writing a model", Action.MEASURE)
    if Result.NOT_EXACT in results and not runtime:
        return None  # What is left is to decide whether to accept it.
    if runtime or summary.dry_run or Result.NEEDS_CONVERSION in results:
        return step(do_again, again)
    if proof_would_help:
        return step(f"prove it on {title}, without writing a model", Action.PROVE)
    return None


def _runtime_without(risks: Sequence[str], present: str | None) -> str | None:
    """Return the nearest runtime that has none of these faults."""
    hazards = [known_hazards(shipped_releases()).get(code) for code in risks]
    faulty: set[Runtime] = set()
    for hazard in hazards:
        faulty |= hazard.runtimes if hazard and hazard.runtimes else set(Runtime)
    return next((str(runtime) for runtime in Runtime if runtime not in faulty), None) if present else None
