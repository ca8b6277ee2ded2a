"""The totals of a run: `summary.json`, and what the pages and the terminal show."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from pipelines.discovery.found import Reason
from pipelines.report.baseline import BaselineChange
from pipelines.report.causes import Cause
from pipelines.report.proof import ProofResult
from pipelines.report.text import counted
from pipelines.report.waivers import Waiver
from pirlib import Code, Result, Severity

EXAMPLES = 5
_NEVER_DEPLOYED = re.compile(r"(.*/)?\.(git(attributes|ignore|keep|modules)?|hg|svn|DS_Store)")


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
    results: dict[Result, int] = {}
    """Each model once. All that is shown to people counts these; the fields above are for programs."""


class Finding(Struct):
    """One code on one operator, over the whole fleet. The message and remedy are the first model's."""

    code: str
    severity: Severity
    operator: str | None
    message: str
    remedy: str
    models: int = 0
    waived: int = 0
    failing: int = 0
    releases: list[str] = []
    examples: list[str] = []


class Paths(Struct):
    """How many there are, and the first of them."""

    count: int = 0
    paths: list[str] = []


class LeftOut(NamedTuple):
    """Files or folders that the run did not take, for one reason."""

    what: str
    total: int
    paths: list[str]


class Summary(Struct, kw_only=True):
    """The contents of `summary.json`. docs/report.md describes the fields."""

    format_version: int = 1
    pirfleet_version: str | None = None
    mode: str
    dry_run: bool = False
    in_place: bool = False
    runtime: str | None = None
    exit_status: int = 0
    models: int = 0
    results: dict[Result, int] = {}
    failing: int = 0
    inexact: int = 0
    at_risk: int = 0
    outputs_move: int = 0
    already_done: int = 0
    proofs: dict[ProofResult, int] | None = None
    statuses: dict[str, int] = {}
    file_versions: dict[str, int] = {}
    targets: dict[str, TargetTotals] = {}
    releases: dict[str, ReleaseTotals] = {}
    findings: list[Finding] = []
    baseline: dict[BaselineChange, list[str]] | None = None
    baseline_note: str | None = None
    hidden_folders: list[str] = []
    left_behind: dict[Reason, Paths] = {}
    stale_outputs: list[str] = []
    expired_waivers: list[Waiver] = []
    unmatched_patches: list[str] = []
    causes: list[Cause] = []

    def headline(self) -> str:
        """Say how many models are ready in all targets, why the others are not, and how many fail the run."""
        titles = list(map(self.title_of, self.targets))
        ready, rest = readiness(self.results, titles[0] if len(titles) == 1 else f"all {len(titles)} targets")
        proved = f", {self.proofs[ProofResult.SAME]:,} proved" if self.proofs else ""
        nothing = "No model was found" if self.exit_status else "The list names no model of the input"
        verdict = f"{self.failing:,} fail" if self.failing > 1 else f"{self.failing or 'None'} fails"
        return f"{ready}{proved}{rest and '; '}{rest}. {verdict} the run" if self.models else nothing

    def proof_counts(self) -> dict[str, int]:
        """Label the results of `--prove`. Without it there are none."""
        return {PROOF_LABELS[result]: count for result, count in (self.proofs or {}).items()}

    def title_of(self, target: str) -> str:
        return f"Paddle {target}" if target in self.releases else target

    def table(self) -> list[list[str]]:
        """A row for each target, below a row of heads. A result gets a column only if some model has it."""
        counts = {name: totals.results for name, totals in self.targets.items()}
        shown = [result for result in Result if result is Result.READY or any(result in row for row in counts.values())]
        rows = [[name, *(f"{row.get(result, 0):,}" for result in shown)] for name, row in counts.items()]
        return [["target", *(result.label for result in shown)], *rows]

    def notes(self) -> Iterator[str]:
        yield from self.cautions()
        if stale := self.stale_outputs:
            yield f"Gone from the input, but still in the output: {_some(stale, len(stale))}."
        if self.outputs_move:
            yield outputs_move_note(self.outputs_move)
        for what, total, paths in self.left_out():
            named = [path for path in paths if not _NEVER_DEPLOYED.fullmatch(path)]
            if named:
                yield f"{what}: {_some(named, total - (len(paths) - len(named)))}."

    def cautions(self) -> Iterator[str]:
        """The notes that are about the run itself, and not about some of its models or files."""
        if self.dry_run:
            yield "This was a dry run: no model was written."
        if self.already_done:
            yield f"Already done, with nothing to write: {self.already_done:,} of {counted(self.models, 'model')}."
        if any(finding.code == Code.LEARNT_TARGET for finding in self.findings):
            yield "A target was learnt from its interpreter, so only a proof shows whether it computes the same."
        if self.baseline_note:
            yield self.baseline_note
        if unmatched := self.unmatched_patches:
            yield (
                f"Warning: these of your patches matched no model: {_some(unmatched, len(unmatched))}. Check the "
                "spelling, and that N.yaml lies between a model's file version and a different one of the target."
            )
        for waiver in self.expired_waivers:
            yield f"The waiver of {waiver.code} for {waiver.path} expired on {waiver.expires}: {waiver.reason}"

    def left_out(self) -> Iterator[LeftOut]:
        if hidden := self.hidden_folders:
            yield LeftOut("Hidden folders, which --include-hidden takes in, were left out", len(hidden), hidden)
        for reason, left in self.left_behind.items():
            if reason is Reason.GONE:
                yield LeftOut("Listed, and gone from the input", left.count, left.paths)
            elif reason is Reason.STRAY or (self.mode == "convert" and not self.in_place):
                folders = set(self.hidden_folders if reason is Reason.HIDDEN else ())
                if count := left.count - len(folders):
                    names = [path for path in left.paths if path not in folders]
                    yield LeftOut(f"Left behind {_BECAUSE[reason]}", count, names)


def outputs_move_note(models: int) -> str:
    return (
        f"Served outputs may move for {counted(models, 'model')}, which the old predictor can get wrong. "
        f"Renew any threshold or reference that was tuned to them. Their records have {Code.OUTPUTS_MOVE}."
    )


def readiness(results: Mapping[Result, int], target: str) -> tuple[str, str]:
    """Say how many are ready, and what the others are."""
    ready = f"{results.get(Result.READY, 0):,} of {counted(sum(results.values()), 'model')} ready for {target}"
    others = [f"{results[one]:,} {one.label}" for one in Result if one is not Result.READY and results.get(one)]
    return ready, ", ".join(others)


PROOF_LABELS = {
    ProofResult.SAME: "proved",
    ProofResult.DIFFERS: "shown to differ",
    ProofResult.FAILS: "shown to fail",
    ProofResult.NOT_RUN: "not run",
}
_BECAUSE = {
    Reason.HIDDEN: "as hidden files, which --include-hidden takes in",
    Reason.INPUTS: "as the inputs of proofs",
    Reason.OUTSIDE: "as links out of the input, to folders without a model",
    Reason.EXCLUDED: "as excluded",
    Reason.REFUSED: "with the models that were not written",
    Reason.STRAY: "as links that lead nowhere or back, or as no ordinary files",
    Reason.STALE: "as translations of originals that have changed",
    Reason.OUTPUT: "because a link leads into the output",
}


def _some(paths: Sequence[str], count: int) -> str:
    names = ", ".join(paths[:EXAMPLES])
    return f"{names} and {count - EXAMPLES:,} more" if count > EXAMPLES else names
