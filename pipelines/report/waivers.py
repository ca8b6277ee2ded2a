"""The findings that a job accepts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from msgspec import structs

from pipelines.discovery.patterns import Patterns
from pipelines.report.records import Record
from pirlib import ConfigError
from pirlib.diagnostics.findings import unknown_name
from pirlib.diagnostics.results import is_waived
from pirlib.views.explanations import explanations


@dataclass(frozen=True, kw_only=True)
class Waiver:
    """Accept the findings with this code, on the paths that match, up to and including a day."""

    code: str
    path: str = "*"
    reason: str
    expires: date

    def __post_init__(self) -> None:
        check_code(self.code)
        if not self.reason.strip():
            raise ConfigError("a waiver needs a reason; say why the finding is accepted")


def check_code(code: str) -> None:
    if code not in explanations():
        raise ConfigError(unknown_name("code", code, explanations()))


class Waived:
    """What holds on one day: the waivers that have not expired, and the codes that are allowed on all paths."""

    def __init__(self, waivers: Sequence[Waiver], allow: Sequence[str], today: date | None) -> None:
        today = today or datetime.now(UTC).date()
        paths = defaultdict(list)
        for waiver in waivers:
            if today <= waiver.expires:
                paths[waiver.code].append(waiver.path)
        self._patterns = {code: Patterns(patterns) for code, patterns in paths.items()}
        self._everywhere = frozenset(allow)
        self.in_force = sorted(allow), sorted(paths.items())

    def codes_for(self, path: str) -> frozenset[str]:
        return self._everywhere.union(code for code, patterns in self._patterns.items() if patterns.match(path))

    def noted_in(self, record: Record) -> Record:
        codes = self.codes_for(record.path).union(record.waived)
        waived = dict.fromkeys(str(d.code) for d in record.diagnostics if is_waived(d.code, codes))
        return structs.replace(record, waived=list(waived)) if waived else record
