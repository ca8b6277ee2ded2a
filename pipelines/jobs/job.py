"""The job: what to do, checked once. Flags, job files and programs all build this."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from pipelines.report.policy import FAIL_ON, Waiver
from pipelines.storage import paths
from pipelines.work.tasks import DEFAULT_MAX_PROGRAM_MB
from pirlib import ConfigError
from pirlib.diagnostics.findings import unknown_name
from pirlib.targets.releases import shipped_releases

MODES = ("convert", "audit")
DEFAULT_REPORT = "pirfleet-report"
PATH_FIELDS = ("input", "output", "report", "baseline", "patches")
CONVERT_ONLY = ("output", "exact", "dry_run", "patches", "verify_with")


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run; docs/jobs.md describes the fields. A bad one raises `ConfigError`.

    Paths may be given as `Path`s. They are made absolute, with `{date}` and `{yesterday}` filled in.
    """

    mode: Literal["convert", "audit"]
    input: str
    output: str | None = None
    target: str | Sequence[str] = ()
    source: str | None = None
    report: str = DEFAULT_REPORT
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    include_hidden: bool = False
    exact: bool = False
    dry_run: bool = False
    patches: str | None = None
    verify_with: str | None = None
    baseline: str | None = None
    fail_on: str = "error"
    waivers: Sequence[Waiver] = ()
    max_program_mb: float = DEFAULT_MAX_PROGRAM_MB
    workers: int | None = None
    beam: Sequence[str] = ()
    today: date = field(default_factory=lambda: datetime.now(UTC).date())

    def __post_init__(self) -> None:
        def settle(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        for name in PATH_FIELDS:
            if (path := getattr(self, name)) is not None:
                dated = os.fspath(path).replace("{date}", str(self.today))
                settle(name, paths.normalised(dated.replace("{yesterday}", str(self.today - timedelta(1)))))
        for name in ("target", "include", "exclude", "waivers", "beam"):
            value = getattr(self, name)
            settle(name, (value,) if isinstance(value, str) else tuple(value))
        self._check_settings()
        self._check_places()

    @property
    def releases(self) -> tuple[str, ...]:
        """The target releases, oldest first. By default the newest for a conversion, and all for an audit."""
        names = tuple(release.name for release in shipped_releases().selected(self.target))
        return names[-1:] if self.mode == "convert" and not self.target else names

    def _check_settings(self) -> None:
        for what, value, choices in (("mode", self.mode, MODES), ("fail_on", self.fail_on, FAIL_ON)):
            if value not in choices:
                raise ConfigError(unknown_name(what, value, choices))
        if len(self.releases) > 1 and self.mode == "convert":
            raise ConfigError("a conversion has one target; run one job for each")
        if self.source:
            shipped_releases().named(self.source)
        if self.mode == "audit" and (extra := [name for name in CONVERT_ONLY if getattr(self, name)]):
            raise ConfigError(f"an audit writes no models, so it takes no {extra[0]}; remove it, or use mode: convert")
        if self.mode == "convert" and not self.output:
            raise ConfigError("a conversion needs an output; name a folder for the converted models")
        if not self.max_program_mb > 0 or (self.workers is not None and self.workers < 1):
            raise ConfigError("workers and max_program_mb must be above 0")

    def _check_places(self) -> None:
        source = paths.resolved(self.input)
        if paths.resolved(self.report) == source:
            raise ConfigError(f"the report would be written among the models in {self.input}; name another folder")
        if self.output:
            output = paths.resolved(self.output)
            if paths.contains(source, output) or paths.contains(output, source):
                raise ConfigError(f"the output {self.output} overlaps the input {self.input}; name a folder beside it")
        if self.patches and paths.scheme(self.patches):
            raise ConfigError("patches must be a local folder; they are sent to the workers with the job")
