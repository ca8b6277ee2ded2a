"""The top of the page for each target: whether to deploy, what stands in the way, and which targets are alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import Enum

from pipelines.report.causes import Cause, Ranking
from pipelines.report.render.standing import Standing, Trait
from pipelines.report.summary import Summary
from pirlib import Result
from pirlib.targets.releases import shipped_releases

_CAUSES_SHOWN = 4
_SHORTEST_RANGE = 3


class Answer(Enum):
    """To "can I deploy?". Each has its words, and the result whose colour it takes."""

    YES = "Deploy", Result.READY
    CONVERT = "Convert first", Result.NEEDS_CONVERSION
    NO = "Do not deploy", Result.BLOCKED


class Overview:
    """Of one target."""

    def __init__(self, target: str) -> None:
        self.target = target
        self.counts: Counter[str] = Counter()
        """By filter."""
        self.cures: Counter[str] = Counter()
        self._ranking = Ranking()
        self._unaccepted: set[Result] = set()

    def add(self, path: str, standing: Standing, models: int) -> None:
        self.counts.update(dict.fromkeys(standing.filters, models))
        self.cures.update(dict.fromkeys(standing.cures, models))
        self._ranking.add(path, standing.findings, standing.failing, standing.waived, models=models)
        self._unaccepted.update(d.result for d in standing.findings if d.result and d.code not in standing.waived)

    def findings(self) -> tuple[list[Cause], list[Cause], list[Cause]]:
        """Return what stands in the way and is shown at once, the rest of that, and the remarks.

        However rare, what fails the run is among the first, since it explains the exit status.
        """
        causes = self._ranking.ranked()
        in_the_way = [cause for cause in causes if cause.stands_in_the_way]
        failing = [cause for cause in in_the_way if cause.failing][:_CAUSES_SHOWN]
        shown = [cause for place, cause in enumerate(in_the_way) if place < _CAUSES_SHOWN or cause in failing]
        return shown, [cause for cause in in_the_way if cause not in shown], causes[len(in_the_way) :]

    def answer(self, summary: Summary) -> Answer:
        """Stricter than the exit status, which a survey, a baseline or `--fail-on never` can keep at 0."""
        if self._unaccepted == {Result.NEEDS_CONVERSION}:
            return Answer.CONVERT
        if self._unaccepted or self.counts[Trait.FAILING_HERE]:
            return Answer.NO
        return Answer.CONVERT if summary.dry_run else Answer.YES


def alike_targets(summary: Summary, tables: Sequence[Mapping[str, object]]) -> list[list[str]]:
    """Group the neighbouring releases that have the same value in each of the tables."""
    groups: list[list[str]] = []
    for target in summary.targets:
        previous = groups[-1][-1] if groups else ""
        are_releases = previous in summary.releases and target in summary.releases
        if are_releases and all(table.get(previous) == table.get(target) for table in tables):
            groups[-1].append(target)
        else:
            groups.append([target])
    return groups


def in_words(targets: Collection[str]) -> str:
    """A range stands only for releases that have no other between them."""
    names, known = list(targets), shipped_releases().target_names
    start = known.index(names[0]) if names and names[0] in known else None
    is_range = start is not None and len(names) >= _SHORTEST_RANGE and known[start : start + len(names)] == names
    return f"{names[0]} to {names[-1]}" if is_range and names[-1][0].isdigit() else ", ".join(names)
