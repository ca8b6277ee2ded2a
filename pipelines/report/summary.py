"""The totals of a run: `summary.json`, and what the pages and the terminal show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from pipelines.fleet.found import Reason
from pipelines.report.policy import Waiver
from pipelines.report.proof import ProofResult
from pipelines.report.standing import Movement
from pirlib import Code, Severity

EXAMPLES = 5


class ReleaseTotals(Struct):
    as_is: int = 0
    convertible: int = 0
    blocked: int = 0
    unknown: int = 0
    inexact: int = 0
    """Of those that run as they are or after conversion, or are at risk."""


class TargetTotals(ReleaseTotals):
    at_risk: int = 0
    """These are counted neither as `as_is` nor as `convertible`."""

    def labelled(self) -> dict[str, int]:
        return {
            "as is": self.as_is,
            "after conversion": self.convertible,
            "at risk": self.at_risk,
            "blocked": self.blocked,
            "unknown": self.unknown,
            "not exact": self.inexact,
        }

    def describe(self) -> str:
        counts = (f"{count:,} {label}" for label, count in self.labelled().items() if count)
        return " · ".join(text.replace(" ", "\N{NO-BREAK SPACE}") for text in counts)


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


class Paths(Struct):
    """How many there are, and the first of them."""

    count: int = 0
    paths: list[str] = []


class Summary(Struct, kw_only=True):
    """The contents of `summary.json`. docs/report.md describes the fields."""

    format_version: int = 1
    pirfleet_version: str | None = None
    mode: str
    dry_run: bool = False
    runtime: str | None = None
    exit_status: int = 0
    models: int = 0
    failing: int = 0
    inexact: int = 0
    at_risk: int = 0
    proofs: dict[ProofResult, int] | None = None
    statuses: dict[str, int] = {}
    file_versions: dict[str, int] = {}
    targets: dict[str, TargetTotals] = {}
    releases: dict[str, ReleaseTotals] = {}
    findings: list[Finding] = []
    baseline: dict[Movement, list[str]] | None = None
    baseline_note: str | None = None
    hidden_folders: list[str] = []
    left_behind: dict[Reason, Paths] = {}
    stale_outputs: list[str] = []
    expired_waivers: list[Waiver] = []

    def __post_init__(self) -> None:
        if not self.targets:  # Early reports name only releases.
            self.targets = {name: TargetTotals(**structs.asdict(totals)) for name, totals in self.releases.items()}

    def headline(self) -> str:
        failing = f"{self.failing:,}" if self.failing else "none"
        findings = "failing findings" if self.baseline is None else "new failing findings"
        at_risk = f", {self.at_risk:,} at risk" if self.at_risk else ""
        proved = f", {self.proofs[ProofResult.SAME]:,} proved" if self.proofs else ""
        return f"{counted(self.models, 'model')}{proved}, {failing} with {findings}{at_risk}"

    def proof_counts(self) -> dict[str, int]:
        """Label the results of `--prove`. Without it there are none."""
        return {_PROOF_LABELS[result]: count for result, count in (self.proofs or {}).items()}

    def answer(self) -> str:
        """Say in one sentence how the fleet fares on the last target, which is the newest release or a consumer."""
        if not self.targets:
            return "No model was found."
        name, totals = list(self.targets.items())[-1]
        target = f"Paddle {name}" if name in self.releases else name
        sentences = [
            f"On {target}, {totals.as_is:,} of {counted(self.models, 'model')} run as they are, "
            f"{totals.convertible:,} after conversion, and {totals.blocked:,} not at all."
        ]
        if self.proofs:
            sentences.append(f"Proved by running them: {self.proofs[ProofResult.SAME]:,}.")
        if totals.at_risk:
            sentences.append(f"At risk of a fault that converting does not remove: {totals.at_risk:,}.")
        if totals.unknown:
            sentences.append(f"Of {totals.unknown:,} it is not known.")
        return " ".join(sentences)

    def ranked(self) -> dict[str, list[Finding]]:
        blockers = [finding for finding in self.findings if finding.severity is Severity.ERROR]
        others = self.findings[len(blockers) :]
        return {"Blockers" if blockers else "No blockers": blockers} | ({"Other findings": others} if others else {})

    def notes(self) -> Iterator[str]:
        if self.dry_run:
            yield "This was a dry run: no model was written."
        if self.baseline_note:
            yield self.baseline_note
        spoiled = sum(f.models for f in self.findings if f.code in (Code.WEIGHTS_CUT_SHORT, Code.WEIGHTS_MISMATCH))
        if spoiled and self.mode == "audit":
            models = counted(spoiled, "model")
            yield f"These totals are about programs. Damaged weights also keep {models} from running."
        if hidden := self.hidden_folders:
            yield f"Hidden folders were left out ({_some(hidden, len(hidden))}); --include-hidden takes them in."
        for reason, left in self.left_behind.items():
            if reason is Reason.STRAY or (self.mode == "convert" and reason is not Reason.HIDDEN):
                yield f"Left behind {_BECAUSE[reason]}: {_some(left.paths, left.count)}."
        for waiver in self.expired_waivers:
            yield f"The waiver of {waiver.code} for {waiver.path} expired on {waiver.expires}: {waiver.reason}"


_PROOF_LABELS = {
    ProofResult.SAME: "proved",
    ProofResult.DIFFERS: "shown to differ",
    ProofResult.FAILS: "shown to fail",
    ProofResult.NOT_RUN: "not run",
}
_BECAUSE = {
    Reason.EXCLUDED: "as excluded",
    Reason.REFUSED: "with the models that were not written",
    Reason.STRAY: "as links that lead nowhere or back, or as no ordinary files",
    Reason.OUTPUT: "because a link leads into the output",
}


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _some(paths: Sequence[str], count: int) -> str:
    names = ", ".join(paths[:EXAMPLES])
    return f"{names} and {count - EXAMPLES:,} more" if count > EXAMPLES else names
