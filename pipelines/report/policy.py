"""Which findings fail a run, and how each could be accepted."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct, structs

from pipelines.report.baseline import BaselineChange, BaselineEntry, Earlier
from pipelines.report.records import Record
from pipelines.report.waivers import Waived
from pirlib import Code, ConfigError, Diagnostic, Result, Severity, Status
from pirlib.diagnostics.findings import unknown_name
from pirlib.model.outcome import can_be_copied

NEVER = "never"
FAIL_ON = (*(severity.value for severity in Severity), NEVER)


class Judged(Struct, frozen=True, gc=False):
    record: Record
    failing: list[Diagnostic]
    change: BaselineChange | None
    earlier: list[Earlier] = []
    """For a model that is newly broken or fixed."""


def check_fail_on(fail_on: str) -> None:
    if fail_on not in FAIL_ON:
        raise ConfigError(unknown_name("fail_on", fail_on, FAIL_ON))


class Policy:
    def __init__(self, fail_on: str, waived: Waived, baseline: Mapping[str, BaselineEntry] | None) -> None:
        self._fails = fail_on != NEVER
        self._threshold = Severity(fail_on) if self._fails else Severity.ERROR
        self._waived = waived
        self._baseline = baseline

    def judge(self, record: Record) -> Judged:
        record = self._waived.noted_in(record)
        is_strict = not record.survey
        failing = [d for d in record.unwaived() if d.severity.reaches(self._threshold) or (is_strict and d.result)]
        change = None if self._baseline is None else BaselineChange.ADDED
        earlier = []
        if before := (self._baseline or {}).get(record.path):
            worsening = before.worsening(record)
            new = [d for d in record.diagnostics if d in worsening or (d in failing and before.is_new(d, record))]
            is_fixed = before.is_fixed(record, self._threshold)
            change = BaselineChange.NEWLY_BROKEN if new else BaselineChange.FIXED if is_fixed else None
            earlier = before.by_target() if change else []
            if not record.is_conversion:  # What a conversion leaves undone is missing from its output, new or not.
                failing = new
        if record.status is Status.ERROR:  # Work that was not done always fails: nothing is known about the model.
            return Judged(record, record.diagnostics, change, earlier)
        if not self._fails:
            return Judged(record, [], change, earlier)
        advised = {d: structs.replace(d, remedy=f"{d.remedy} {_way_to_accept(d, record)}") for d in failing}
        record = structs.replace(record, diagnostics=[advised.get(d, d) for d in record.diagnostics])
        return Judged(record, list(advised.values()), change, earlier)


def _way_to_accept(d: Diagnostic, record: Record) -> str:
    allow = f"`--allow {d.code}`"
    if d.result is Result.NOT_EXACT:
        return f"To accept the difference, give `--no-exact` or {allow}."
    if d.code in (Code.PROOF_DIFFERS, Code.MEASURED_DIFFERENCE):
        return f"To write the model all the same, give `--allow {Code.MEASURED_DIFFERENCE}`."
    if d.result is Result.AT_RISK and record.runtime:
        return f"To accept the risk, give {allow}; or name the `--runtime` that you serve with."
    if not record.is_conversion or d.severity is not Severity.ERROR:
        return f"To accept this, give {allow}."
    if record.status is Status.BLOCKED and can_be_copied(record.legacy_version, record.diagnostics):
        return f"To copy the file as it is, give {allow}."
    return f"To do without the model, give {allow}."
