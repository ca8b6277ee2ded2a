"""Add up a fleet in parts. Tallies merge in any order to the same summary."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import structs

from pipelines.discovery.found import LeftBehind, Reason
from pipelines.report.baseline import BaselineChange
from pipelines.report.causes import STALE_MODEL
from pipelines.report.policy import Judged
from pipelines.report.proof import ProofResult
from pipelines.report.records import as_unicode
from pipelines.report.summary import EXAMPLES, Finding, Paths, ReleaseTotals, Summary, TargetTotals
from pipelines.version import VERSION
from pirlib import Cell, Code, Result, Severity, Verdict

_MAX_LEFT_BEHIND = 1000
"""How many paths are listed for each reason. All are counted."""


@dataclass
class Tally:
    """Give it models and files in the order of their paths."""

    counts: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    versions: Counter[str] = field(default_factory=Counter)
    proofs: Counter[ProofResult] = field(default_factory=Counter)
    results: Counter[Result] = field(default_factory=Counter)
    cells: Counter[Cell] = field(default_factory=Counter)
    """Without their codes."""
    runtimes: set[str] = field(default_factory=set)
    patch_entries: set[str] = field(default_factory=set)
    findings: dict[tuple[str, str | None], Finding] = field(default_factory=dict)
    moved: defaultdict[BaselineChange, list[str]] = field(default_factory=lambda: defaultdict(list))
    left: dict[Reason, Paths] = field(default_factory=dict)
    hidden: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    shards: list[int] = field(default_factory=list)
    """Those that hold records."""

    def add(self, judged: Judged) -> None:
        record = judged.record
        cells = record.cells()
        self.counts["models"] += 1
        if judged.failing:
            self.counts["failing"] += 1
        if not record.exact:
            self.counts["inexact"] += 1
        if record.is_conversion:
            self.counts["conversions"] += 1
        if any(cell.result is Result.AT_RISK for cell in cells):
            self.counts["at_risk"] += 1
        if any(d.code == Code.OUTPUTS_MOVE for d in record.diagnostics):
            self.counts["outputs_move"] += 1
        self.results[record.result] += 1
        self.statuses[str(record.status)] += 1
        self.versions[record.version_label()] += 1
        if record.proof:
            self.proofs[record.proof.result] += 1
        self.patch_entries.update(record.patch_entries)
        if record.runtime:
            self.runtimes.add(record.runtime)
        self.cells.update(structs.replace(cell, codes=()) for cell in cells)
        if judged.change:
            self.moved[judged.change].append(record.path)
        self._add_findings(judged)

    def leave(self, left: LeftBehind) -> None:
        path = as_unicode(left.path)
        listed = self.left.setdefault(left.reason, Paths())
        listed.count += 1
        if len(listed.paths) < _MAX_LEFT_BEHIND:
            listed.paths.append(path)
        if left.reason is Reason.HIDDEN and left.is_folder:
            self.hidden.append(path)

    def merge(self, other: Tally) -> None:
        """Add `other`, which is left as it is."""
        self.counts.update(other.counts)
        self.statuses.update(other.statuses)
        self.versions.update(other.versions)
        self.proofs.update(other.proofs)
        self.cells.update(other.cells)
        self.results.update(other.results)
        self.runtimes |= other.runtimes
        self.patch_entries |= other.patch_entries
        self.hidden += other.hidden
        self.stale += other.stale
        self.shards += other.shards
        for change, paths in other.moved.items():
            self.moved[change] += paths
        for reason, theirs in other.left.items():
            ours = self.left.get(reason, Paths())
            self.left[reason] = Paths(ours.count + theirs.count, sorted(ours.paths + theirs.paths)[:_MAX_LEFT_BEHIND])
        for key, finding in other.findings.items():
            self.findings[key] = _merged(self.findings[key], finding) if key in self.findings else finding

    def summary(self, *, has_baseline: bool) -> Summary:
        models, failing = self.counts["models"], self.counts["failing"]
        targets = {target: self._totals_in(target) for target in self._releases}
        return Summary(
            pirfleet_version=VERSION,
            mode="convert" if self.counts["conversions"] else "audit",
            runtime=", ".join(sorted(self.runtimes)) or None,
            exit_status=1 if failing else 0,
            already_done=self.counts["already_done"],
            models=models,
            results=_in_order(self.results),
            failing=failing,
            inexact=self.counts["inexact"],
            at_risk=self.counts["at_risk"],
            outputs_move=self.counts["outputs_move"],
            proofs={result: self.proofs[result] for result in ProofResult} if self.proofs else None,
            statuses=dict(sorted(self.statuses.items())),
            file_versions=dict(sorted(self.versions.items())),
            targets=targets,
            releases=self._by_release(targets),
            findings=self._ranked_findings(),
            baseline={change: sorted(self.moved[change]) for change in BaselineChange} if has_baseline else None,
            hidden_folders=sorted(self.hidden),
            left_behind={reason: self.left[reason] for reason in Reason if reason in self.left},
            stale_outputs=sorted(self.stale),
        )

    def _add_findings(self, judged: Judged) -> None:
        record = judged.record
        seen = set()
        for d in record.diagnostics:
            key = d.code, d.operator
            if key not in self.findings:
                self.findings[key] = Finding(str(d.code), d.severity, d.operator, d.message, d.remedy)
            finding = self.findings[key]
            finding.releases += [target for target in d.releases if target not in finding.releases]
            if key not in seen:
                seen.add(key)
                finding.models += 1
                if d.code in record.waived:
                    finding.waived += 1
                if failing := next((f for f in judged.failing if (f.code, f.operator) == key), None):
                    finding.remedy = min(finding.remedy, failing.remedy) if finding.failing else failing.remedy
                    finding.failing += 1
                if len(finding.examples) < EXAMPLES:
                    finding.examples.append(record.path)

    @property
    def _releases(self) -> dict[str, str]:
        """By target."""
        return {cell.target: cell.release for cell in self.cells}

    def _totals_in(self, target: str) -> TargetTotals:
        results: Counter[Result] = Counter()
        fields: Counter[str] = Counter()
        for cell, count in self.cells.items():
            if cell.target == target:
                results[cell.result] += count
                fields.update(dict.fromkeys(_fields_that_count(cell), count))
        return TargetTotals(**fields, results=_in_order(results))

    def _by_release(self, targets: dict[str, TargetTotals]) -> dict[str, ReleaseTotals]:
        """A consumer stands for the release that it reads, unless that was asked for too."""
        totals = {}
        for target, release in self._releases.items():
            if target == release or release not in targets:
                totals[release] = ReleaseTotals(*(getattr(targets[target], f) for f in ReleaseTotals.__struct_fields__))
        return totals

    def _ranked_findings(self) -> list[Finding]:
        targets = self._releases
        ranked = [structs.replace(f, releases=[t for t in targets if t in f.releases]) for f in self.findings.values()]
        if self.stale:
            d, examples = STALE_MODEL, sorted(self.stale)[:EXAMPLES]
            ranked.append(Finding(d.code, d.severity, None, d.message, d.remedy, len(self.stale), examples=examples))
        gravity = list(Severity)
        return sorted(
            ranked, key=lambda f: (gravity.index(f.severity), -f.models, f.examples, f.code, f.operator or "")
        )


def _in_order(results: Counter[Result]) -> dict[Result, int]:
    return {result: results[result] for result in Result if results[result]}


def _fields_that_count(cell: Cell) -> Iterator[str]:
    """Name those of `TargetTotals`."""
    if cell.verdict not in (Verdict.AS_IS, Verdict.CONVERTIBLE):
        yield cell.verdict.value
        return
    yield "at_risk" if cell.at_risk else cell.verdict.value
    if cell.result is Result.NEEDS_WEIGHTS:
        yield "needs_weights" if cell.verdict is Verdict.AS_IS else "needs_both"
    if not cell.exact:
        yield "inexact"


def _merged(one: Finding, other: Finding) -> Finding:
    first = min(one, other, key=lambda finding: finding.examples)
    return structs.replace(
        first,
        models=one.models + other.models,
        waived=one.waived + other.waived,
        failing=one.failing + other.failing,
        remedy=min((each.remedy for each in (one, other) if each.failing), default=first.remedy),
        releases=list(dict.fromkeys(one.releases + other.releases)),
        examples=sorted(one.examples + other.examples)[:EXAMPLES],
    )
