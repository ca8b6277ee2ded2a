"""Add up a fleet in parts. Tallies merge in any order to the same summary."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from msgspec import structs

from pipelines.fleet.found import LeftBehind, Reason
from pipelines.report.outlook import WITHOUT_WEIGHTS, has_bad_weights
from pipelines.report.policy import Judged
from pipelines.report.proof import ProofResult
from pipelines.report.records import as_unicode
from pipelines.report.standing import Movement, shown_as
from pipelines.report.summary import EXAMPLES, Finding, Paths, ReleaseTotals, Summary, TargetTotals
from pipelines.version import VERSION
from pirlib import Code, Severity, Verdict

_MAX_LEFT_BEHIND = 1000
"""How many paths are listed for each reason. All are counted."""


@dataclass
class Tally:
    """Give it models and files in the order of their paths."""

    counts: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    versions: Counter[str] = field(default_factory=Counter)
    proofs: Counter[ProofResult] = field(default_factory=Counter)
    cells: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By target and a field of `TargetTotals`."""
    releases: dict[str, str] = field(default_factory=dict)
    """By target."""
    runtimes: set[str] = field(default_factory=set)
    patch_entries: set[str] = field(default_factory=set)
    findings: dict[tuple[str, str | None], Finding] = field(default_factory=dict)
    moved: defaultdict[Movement, list[str]] = field(default_factory=lambda: defaultdict(list))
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
        if record.target_release:
            self.counts["conversions"] += 1
        if any(shown_as(cell) != cell.verdict for cell in cells):
            self.counts["at_risk"] += 1
        self.statuses[str(record.status)] += 1
        self.versions[record.version_label()] += 1
        if record.proof:
            self.proofs[record.proof.result] += 1
        self.patch_entries.update(record.patch_entries)
        if record.runtime:
            self.runtimes.add(record.runtime)
        lacks_weights = has_bad_weights(record)
        for cell in cells:
            target = cell.target or cell.release
            self.releases[target] = cell.release
            self.cells[target, shown_as(cell)] += 1
            if lacks_weights and (needy := WITHOUT_WEIGHTS.get(shown_as(cell))):
                self.cells[target, needy] += 1
            if not cell.exact and cell.verdict in (Verdict.AS_IS, Verdict.CONVERTIBLE):
                self.cells[target, "inexact"] += 1
        if judged.movement:
            self.moved[judged.movement].append(record.path)
        self._add_findings(judged)

    def leave(self, left: LeftBehind) -> None:
        path = as_unicode(left.path)
        listed = self.left.setdefault(left.reason, Paths())
        listed.count += 1
        if len(listed.paths) < _MAX_LEFT_BEHIND:
            listed.paths.append(path)
        if left.reason is Reason.HIDDEN:
            self.hidden.append(path)

    def merge(self, other: Tally) -> None:
        """Add `other`, which is left as it is."""
        self.counts.update(other.counts)
        self.statuses.update(other.statuses)
        self.versions.update(other.versions)
        self.proofs.update(other.proofs)
        self.cells.update(other.cells)
        self.releases |= other.releases
        self.runtimes |= other.runtimes
        self.patch_entries |= other.patch_entries
        self.hidden += other.hidden
        self.stale += other.stale
        self.shards += other.shards
        for movement, paths in other.moved.items():
            self.moved[movement] += paths
        for reason, theirs in other.left.items():
            ours = self.left.get(reason, Paths())
            self.left[reason] = Paths(ours.count + theirs.count, sorted(ours.paths + theirs.paths)[:_MAX_LEFT_BEHIND])
        for key, finding in other.findings.items():
            self.findings[key] = _merged(self.findings[key], finding) if key in self.findings else finding

    def summary(self, *, has_baseline: bool) -> Summary:
        models, failing = self.counts["models"], self.counts["failing"]
        targets = {
            target: TargetTotals(**{name: self.cells[target, name] for name in TargetTotals.__struct_fields__})
            for target in self.releases
        }
        return Summary(
            pirfleet_version=VERSION,
            mode="convert" if self.counts["conversions"] else "audit",
            runtime=", ".join(sorted(self.runtimes)) or None,
            exit_status=_exit_status(models, failing),
            models=models,
            failing=failing,
            inexact=self.counts["inexact"],
            at_risk=self.counts["at_risk"],
            proofs={result: self.proofs[result] for result in ProofResult} if self.proofs else None,
            statuses=dict(sorted(self.statuses.items())),
            file_versions=dict(sorted(self.versions.items())),
            targets=targets,
            releases=self._by_release(targets),
            findings=self._ranked_findings(),
            baseline={movement: sorted(self.moved[movement]) for movement in Movement} if has_baseline else None,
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
                if len(finding.examples) < EXAMPLES:
                    finding.examples.append(record.path)

    def _by_release(self, targets: dict[str, TargetTotals]) -> dict[str, ReleaseTotals]:
        """A consumer stands for the release that it reads, unless that was asked for too."""
        totals = {}
        for target, release in self.releases.items():
            if target == release or release not in targets:
                totals[release] = ReleaseTotals(*(getattr(targets[target], f) for f in ReleaseTotals.__struct_fields__))
        return totals

    def _ranked_findings(self) -> list[Finding]:
        findings = self.findings.values()
        ranked = [structs.replace(f, releases=[t for t in self.releases if t in f.releases]) for f in findings]
        if self.stale:
            code = Code.STALE_OUTPUT
            message = "the output still holds this model, which is gone from the input"
            examples = sorted(self.stale)[:EXAMPLES]
            ranked.append(
                Finding(code.value, code.severity, None, message, code.remedy, len(self.stale), examples=examples)
            )
        gravity = list(Severity)
        return sorted(
            ranked, key=lambda f: (gravity.index(f.severity), -f.models, f.examples, f.code, f.operator or "")
        )


def _merged(one: Finding, other: Finding) -> Finding:
    return structs.replace(
        min(one, other, key=lambda finding: finding.examples),
        models=one.models + other.models,
        waived=one.waived + other.waived,
        releases=list(dict.fromkeys(one.releases + other.releases)),
        examples=sorted(one.examples + other.examples)[:EXAMPLES],
    )


def _exit_status(models: int, failing: int) -> int:
    if not models:
        return 2
    return 1 if failing else 0
