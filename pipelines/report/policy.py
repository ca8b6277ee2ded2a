"""Which findings fail a run: those that are grave enough, not waived, and not already in the baseline."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from msgspec import Struct, structs

from pipelines.fleet.patterns import Patterns
from pipelines.report.records import Record
from pipelines.report.standing import Comparison, Movement, Standing
from pipelines.storage import paths
from pirlib import ConfigError, Diagnostic, Severity, Status
from pirlib.diagnostics.findings import unknown_name
from pirlib.model.reading import LEGACY_FOLDER_PROGRAM
from pirlib.views.explanations import explanations

NEVER = "never"
FAIL_ON = (*(severity.value for severity in Severity), NEVER)


@dataclass(frozen=True, kw_only=True)
class Waiver:
    """Accept the findings with this code, on the paths that match, up to and including a day."""

    code: str
    path: str = "*"
    reason: str
    expires: date

    def __post_init__(self) -> None:
        if self.code not in explanations():
            raise ConfigError(unknown_name("code", self.code, explanations()))
        if not self.reason.strip():
            raise ConfigError("a waiver needs a reason; say why the finding is accepted")


class Judged(Struct, frozen=True, gc=False):
    record: Record
    failing: list[Diagnostic]
    movement: Movement | None


def check_fail_on(fail_on: str) -> None:
    if fail_on not in FAIL_ON:
        raise ConfigError(unknown_name("fail_on", fail_on, FAIL_ON))


class Policy:
    def __init__(
        self, fail_on: str, waivers: Sequence[Waiver], today: date, baseline: Mapping[str, Standing] | None
    ) -> None:
        self._fails = fail_on != NEVER
        self._threshold = Severity(fail_on) if self._fails else Severity.ERROR
        self._baseline = baseline
        self._is_baseline_early = any(standing.is_early for standing in (baseline or {}).values())
        waived_paths = defaultdict(list)
        for waiver in waivers:
            if today <= waiver.expires:
                waived_paths[waiver.code].append(waiver.path)
        self._waived = {code: Patterns(patterns) for code, patterns in waived_paths.items()}

    def judge(self, record: Record) -> Judged:
        codes = dict.fromkeys(d.code for d in record.diagnostics if d.code in self._waived)
        if waived := [code for code in codes if self._waived[code].match(record.path)]:
            record = structs.replace(record, waived=waived)
        new = [d for d in record.diagnostics if d.severity.reaches(self._threshold) and d.code not in record.waived]
        if self._baseline is None:
            movement = None
        elif record.path not in self._baseline:
            movement = Movement.ADDED
            if self._is_baseline_early and paths.name_of(record.path) == LEGACY_FOLDER_PROGRAM:
                new = []
        else:
            comparison = Comparison(self._baseline[record.path], record)
            new = [d for d in new if comparison.is_new(d, self._threshold)]
            movement = comparison.movement(self._threshold, has_new_findings=bool(new))
        if record.status is Status.ERROR:  # Work that was not done always fails: nothing is known about the model.
            return Judged(record, record.diagnostics, movement)
        return Judged(record, new if self._fails else [], movement)
