"""What the page says of a model in a target, and the one label that each such outlook has wherever it is shown."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum

from pipelines.report.records import Record
from pipelines.report.standing import shown_as
from pipelines.report.text import counted
from pirlib import Code, Status

BAD_WEIGHTS = (Code.WEIGHTS_MISSING, Code.WEIGHTS_LFS_POINTER, Code.WEIGHTS_CUT_SHORT, Code.WEIGHTS_MISMATCH)


class Outlook(StrEnum):
    """In the order of a bar. A label reads well alone and after any number."""

    label: str
    meaning: str

    def __new__(cls, value: str, label: str, meaning: str) -> Outlook:
        outlook = str.__new__(cls, value)
        outlook._value_ = value
        outlook.label = label
        outlook.meaning = meaning
        return outlook

    AS_IS = "as_is", "as is", "runs untouched"
    CONVERTIBLE = "convertible", "after conversion", "runs once converted"
    NEEDS_WEIGHTS = "needs_weights", "needing weights", "has missing or damaged ones"
    NEEDS_BOTH = "needs_both", "needing weights and conversion", "runs with both"
    AT_RISK = "at_risk", "at risk", "has a fault that no cure removes"
    BLOCKED = "blocked", "blocked", "does not run"
    UNKNOWN = "unknown", "unknown", "could not be judged"

    CONVERTED = "converted", "converted", "rewritten or stamped for the target"
    COPIED = "copied", "copied", "already right, byte for byte"
    SKIPPED = "skipped", "skipped", "not convertible, so only copied"
    NOT_WRITTEN = "not_written", "not written", "blocked, damaged or unreadable"


DELIVERIES = (Outlook.CONVERTED, Outlook.COPIED, Outlook.NOT_WRITTEN)
"""A conversion names these even where they count no model."""
_BY_STATUS = {Status.CONVERTED: Outlook.CONVERTED, Status.UNCHANGED: Outlook.COPIED, Status.SKIPPED: Outlook.SKIPPED}
WITHOUT_WEIGHTS: dict[str, Outlook] = {Outlook.AS_IS: Outlook.NEEDS_WEIGHTS, Outlook.CONVERTIBLE: Outlook.NEEDS_BOTH}
_BY_VALUE = {outlook.value: outlook for outlook in Outlook}


def has_bad_weights(record: Record) -> bool:
    return any(d.code in BAD_WEIGHTS for d in record.diagnostics)


def outlooks_of(record: Record) -> list[Outlook]:
    """One for each cell. A verdict is about the program; an outlook is about the model, weights and all."""
    if record.target_release:
        return [_BY_STATUS.get(record.status, Outlook.NOT_WRITTEN)]
    outlooks = [_BY_VALUE[shown_as(cell)] for cell in record.matrix]
    return [WITHOUT_WEIGHTS.get(one, one) for one in outlooks] if has_bad_weights(record) else outlooks


def audit_answer(target: str, counts: Mapping[Outlook, int]) -> str:
    as_is = counts.get(Outlook.AS_IS, 0)
    total = sum(counts.values())
    verb = "runs" if 1 in (as_is, total) else "run"
    answer = f"On {target}, {as_is:,} of {counted(total, 'model')} {verb} as is"
    if convertible := counts.get(Outlook.CONVERTIBLE):
        answer += f" and {convertible:,} after conversion"
    others = _listed({**counts, Outlook.AS_IS: 0, Outlook.CONVERTIBLE: 0})
    return f"{answer}. The rest: {others}." if others else f"{answer}."


def conversion_answer(target: str, counts: Mapping[Outlook, int], *, dry_run: bool) -> str:
    subject = f"{counted(sum(counts.values()), 'model')} for {target}"
    return f"{'Dry run of ' if dry_run else ''}{subject}: {_listed(counts)}."


def _listed(counts: Mapping[Outlook, int]) -> str:
    return ", ".join(f"{counts[outlook]:,} {outlook.label}" for outlook in Outlook if counts.get(outlook))
