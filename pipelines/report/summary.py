"""The totals of a run: `summary.json`, and what the pages and the terminal show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from pipelines.fleet.found import Reason
from pipelines.report.outlook import BAD_WEIGHTS, Outlook, audit_answer
from pipelines.report.policy import Waiver
from pipelines.report.proof import ProofResult
from pipelines.report.standing import Movement
from pipelines.report.text import counted
from pirlib import Severity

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
    needs_weights: int = 0
    """Of `as_is`, those whose weights are missing or damaged."""
    needs_both: int = 0
    """The same of `convertible`."""

    def by_outlook(self) -> dict[Outlook, int]:
        """Count each model once, weights and all, as the page does."""
        return {
            Outlook.AS_IS: self.as_is - self.needs_weights,
            Outlook.CONVERTIBLE: self.convertible - self.needs_both,
            Outlook.NEEDS_WEIGHTS: self.needs_weights,
            Outlook.NEEDS_BOTH: self.needs_both,
            Outlook.AT_RISK: self.at_risk,
            Outlook.BLOCKED: self.blocked,
            Outlook.UNKNOWN: self.unknown,
        }

    def labelled(self) -> dict[str, int]:
        counts = self.by_outlook()
        counts[Outlook.NEEDS_WEIGHTS] += counts.pop(Outlook.NEEDS_BOTH)  # A terminal has no room for both.
        return {outlook.label: count for outlook, count in counts.items()} | {"not exact": self.inexact}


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
    unmatched_patches: list[str] = []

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
        return {PROOF_LABELS[result]: count for result, count in (self.proofs or {}).items()}

    def title_of(self, target: str) -> str:
        return f"Paddle {target}" if target in self.releases else target

    def answer(self) -> str:
        """Say in one sentence how the models fare on the last target, which is the newest release or a consumer."""
        if not self.targets:
            return "No model was found."
        name, totals = list(self.targets.items())[-1]
        return audit_answer(self.title_of(name), totals.by_outlook())

    def table(self) -> list[list[str]]:
        """A row for each target, below a row of heads. Weights get a column only if some model needs them."""
        totals = [totals.labelled() for totals in self.targets.values()]
        heads = list(TargetTotals().labelled())
        if not any(counts[Outlook.NEEDS_WEIGHTS.label] for counts in totals):
            heads.remove(Outlook.NEEDS_WEIGHTS.label)
        rows = [
            [name, *(f"{counts[head]:,}" for head in heads)] for name, counts in zip(self.targets, totals, strict=True)
        ]
        return [["target", *heads], *rows]

    def notes(self) -> Iterator[str]:
        if self.dry_run:
            yield "This was a dry run: no model was written."
        if self.baseline_note:
            yield self.baseline_note
        spoiled = sum(f.models for f in self.findings if f.code in BAD_WEIGHTS)
        if spoiled and self.mode == "audit":
            models = counted(spoiled, "model")
            yield f"Missing or damaged weights keep {models} from running, whatever the verdict on the program."
        if hidden := self.hidden_folders:
            yield f"Hidden folders were left out ({_some(hidden, len(hidden))}); --include-hidden takes them in."
        for reason, left in self.left_behind.items():
            if reason is Reason.STRAY or (self.mode == "convert" and reason is not Reason.HIDDEN):
                yield f"Left behind {_BECAUSE[reason]}: {_some(left.paths, left.count)}."
        if unmatched := self.unmatched_patches:
            yield (
                f"Warning: these of your patches matched no model: {_some(unmatched, len(unmatched))}. Check the "
                "spelling, and that N.yaml lies between a model's file version and a different one of the target."
            )
        for waiver in self.expired_waivers:
            yield f"The waiver of {waiver.code} for {waiver.path} expired on {waiver.expires}: {waiver.reason}"


PROOF_LABELS = {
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


def _some(paths: Sequence[str], count: int) -> str:
    names = ", ".join(paths[:EXAMPLES])
    return f"{names} and {count - EXAMPLES:,} more" if count > EXAMPLES else names
