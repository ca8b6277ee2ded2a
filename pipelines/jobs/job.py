"""The job: what to do, checked once. Flags, job files and programs all build this."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import partial

from pipelines.discovery.patterns import Selection
from pipelines.publishing.destination import refuse_overlap
from pipelines.report.baseline import LATEST
from pipelines.report.folder import patterns_for, refuse_report_in_place_of
from pipelines.report.policy import FAIL_ON, check_fail_on
from pipelines.storage import paths
from pipelines.work.options import Options, as_tuple, option
from pirlib import ConfigError

_option = partial(option, on_the_page=False)
PATH_FIELDS = ("input", "models", "output", "report", "baseline", "patches", "catalog")


@dataclass(frozen=True, kw_only=True)
class Job(Options):
    """One run; docs/reference/settings.md describes the fields. A bad one raises `ConfigError`.

    Paths may be given as `Path`s. They are made absolute, with `{date}` and `{yesterday}` filled in.
    """

    input: str
    models: str | None = _option(None, "--models", "take only the models whose files this file lists", metavar="FILE")
    report: str = _option("pirfleet-report", "--report", "where the report goes", metavar="DIR")
    no_report: bool = _option(False, "--no-report", "write no report: the terminal and the exit status only")
    include: Sequence[str] = _option((), "--include", "take only these paths", metavar="PATTERN")
    exclude: Sequence[str] = _option((), "--exclude", "leave these paths out", metavar="PATTERN")
    include_hidden: bool = _option(False, "--include-hidden", "also take .cache, .env and the like")
    baseline: str | None = _option(None, "--baseline", "an earlier report, to show what changed", metavar="DIR")
    fail_on: str = _option("error", "--fail-on", "also fail on any finding this grave, or `never`", choices=FAIL_ON)
    beam: Sequence[str] = ()
    today: date = field(default_factory=lambda: datetime.now(UTC).date())

    def __post_init__(self) -> None:
        dated = [name for name in PATH_FIELDS if self._settle_path(name)]
        self._settle("_dated", dated)  # No field, so that a job can still be rebuilt from its fields.
        for name in ("include", "exclude", "beam"):
            self._settle(name, as_tuple(getattr(self, name)))
        super().__post_init__()
        check_fail_on(self.fail_on)
        refuse_report_in_place_of(self.input, self.report)
        if self.output:
            refuse_overlap(self.input, self.output)

    def _settle_path(self, name: str) -> bool:
        """Say whether it held a date."""
        if getattr(self, name) is None:
            return False
        given: str = os.fspath(getattr(self, name))
        if LATEST in given and (name != "baseline" or given.count(LATEST) > 1):
            raise ConfigError(f"{LATEST} names an earlier report, so it may stand only in the baseline, once")
        filled = given.replace("{date}", str(self.today)).replace("{yesterday}", str(self.today - timedelta(1)))
        self._settle(name, paths.normalised(filled))
        return filled != given


def dated_paths(job: Job) -> list[str]:
    """Name the fields in which `{date}` or `{yesterday}` was filled in."""
    return list(vars(job)["_dated"])


def job_places(job: Job) -> list[str]:
    """Return the paths that workers must reach."""
    return [path for path in (job.input, job.output, job.report, job.baseline) if path]


def selection_of(job: Job) -> Selection:
    return Selection(job.include, (*job.exclude, *patterns_for(job.report, job.input)), job.include_hidden)
