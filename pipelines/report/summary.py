"""The totals of a run: `summary.json`, and what the pages and the terminal show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct, structs

from pipelines.report.policy import Judged, Movement, Waiver
from pirlib import Code, Diagnostic, Severity, Verdict

SUMMARY_FILE = "summary.json"
_EXAMPLES = 5


class ReleaseTotals(Struct):
    as_is: int = 0
    convertible: int = 0
    blocked: int = 0
    unknown: int = 0
    inexact: int = 0
    """Of those that run as they are or after conversion."""

    def describe(self) -> str:
        labels = ("as is", "after conversion", "blocked", "unknown", "not exact")
        return " · ".join(
            f"{n:,} {label}".replace(" ", "\N{NO-BREAK SPACE}")
            for n, label in zip(structs.astuple(self), labels, strict=True)
            if n
        )


class Finding(Struct):
    """One code on one operator, over the whole fleet. The message and remedy are the first model's."""

    code: str
    severity: Severity
    operator: str | None
    message: str
    remedy: str
    models: int = 0
    waived: int = 0
    releases: list[str] = []
    examples: list[str] = []


class Summary(Struct, kw_only=True):
    """The contents of `summary.json`. docs/report.md describes the fields."""

    format_version: int = 1
    mode: str
    dry_run: bool = False
    exit_status: int = 0
    models: int = 0
    failing: int = 0
    inexact: int = 0
    statuses: dict[str, int] = {}
    file_versions: dict[str, int] = {}
    releases: dict[str, ReleaseTotals] = {}
    findings: list[Finding] = []
    baseline: dict[Movement, list[str]] | None = None
    hidden_folders: list[str] = []
    expired_waivers: list[Waiver] = []

    def headline(self) -> str:
        new = "new " * (self.baseline is not None)
        return f"{_models(self.models)}, {f'{self.failing:,}' if self.failing else 'none'} with {new}failing findings"

    def answer(self) -> str:
        """Say in one sentence how the fleet fares on the newest target."""
        if not self.releases:
            return "No model was found."
        release, totals = list(self.releases.items())[-1]
        unknown = f" Of {totals.unknown:,} it is not known." * bool(totals.unknown)
        return (
            f"On Paddle {release}, {totals.as_is:,} of {_models(self.models)} run as they are, "
            f"{totals.convertible:,} after conversion, and {totals.blocked:,} not at all.{unknown}"
        )

    def ranked(self) -> dict[str, list[Finding]]:
        blockers = [finding for finding in self.findings if finding.severity is Severity.ERROR]
        others = self.findings[len(blockers) :]
        return {"Blockers" if blockers else "No blockers": blockers} | ({"Other findings": others} if others else {})

    def notes(self) -> Iterator[str]:
        if self.dry_run:
            yield "This was a dry run: no model was written."
        spoiled = sum(f.models for f in self.findings if f.code in (Code.WEIGHTS_CUT_SHORT, Code.WEIGHTS_MISMATCH))
        if spoiled and self.mode == "audit":
            yield f"These totals are about programs. Damaged weights also keep {_models(spoiled)} from running."
        if hidden := self.hidden_folders:
            names = ", ".join(hidden[:_EXAMPLES]) + f" and {len(hidden) - _EXAMPLES:,} more" * (len(hidden) > _EXAMPLES)
            yield f"Hidden folders were left out ({names}); --include-hidden takes them in."
        for waiver in self.expired_waivers:
            yield f"The waiver of {waiver.code} for {waiver.path} expired on {waiver.expires}: {waiver.reason}"


def _models(count: int) -> str:
    return f"{count:,} model{'s' * (count != 1)}"


class Tally:
    """Builds a summary from records as they pass."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        self._statuses: Counter[str] = Counter()
        self._versions: Counter[str] = Counter()
        self._cells: Counter[tuple[str, Verdict, bool]] = Counter()
        self._findings: dict[tuple[str, str | None], Finding] = {}

    def add(self, judged: Judged) -> None:
        record, summary = judged.record, self._summary
        summary.models += 1
        summary.failing += bool(judged.failing)
        summary.inexact += not record.exact
        self._statuses[record.status] += 1
        self._versions["none" if record.file_version is None else str(record.file_version)] += 1
        self._cells.update((cell.release, cell.verdict, cell.exact) for cell in record.cells())
        if judged.movement and summary.baseline is not None:
            summary.baseline[judged.movement].append(record.path)
        for finding in {id(finding): finding for finding in map(self._finding, record.diagnostics)}.values():
            finding.models += 1
            finding.waived += finding.code in record.waived
            if len(finding.examples) < _EXAMPLES:
                finding.examples.append(record.path)

    def finish(self, gone: list[str], waivers: Sequence[Waiver], today: date) -> Summary:
        summary = self._summary
        summary.statuses, summary.file_versions = (
            dict(sorted(self._statuses.items())),
            dict(sorted(self._versions.items())),
        )
        for (release, verdict, exact), count in self._cells.items():
            totals = summary.releases.setdefault(release, ReleaseTotals())
            setattr(totals, verdict, getattr(totals, verdict) + count)
            totals.inexact += count * (not exact and verdict in (Verdict.AS_IS, Verdict.CONVERTIBLE))
        order = list(summary.releases)
        for finding in self._findings.values():
            finding.releases.sort(key=order.index)
        summary.findings = sorted(self._findings.values(), key=lambda f: (list(Severity).index(f.severity), -f.models))
        if summary.baseline is not None:
            summary.baseline[Movement.GONE] = gone
        summary.expired_waivers = [waiver for waiver in waivers if waiver.expires < today]
        summary.exit_status = 2 if not summary.models else int(summary.failing > 0)
        return summary

    def _finding(self, d: Diagnostic) -> Finding:
        key = d.code, d.operator
        if key not in self._findings:
            self._findings[key] = Finding(d.code, d.severity, d.operator, d.message, d.remedy)
        finding = self._findings[key]
        finding.releases += [release for release in d.releases if release not in finding.releases]
        return finding
