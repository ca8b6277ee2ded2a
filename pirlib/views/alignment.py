"""Match the items of two sequences, in time that grows in line with their length.

A shortest edit script takes quadratic time on what programs are: a few operators, repeated, with edits throughout.
So stretches that occur once on each side are matched first, as in patience diff, and Myers's search fills the gaps
a bounded number of edits at a time. The result is always a valid script, and the shortest where edits are few.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

Match = tuple[int, int]
"""The positions of two equal items."""

_LANDMARK_LENGTH = 8
_LOOKAHEAD = 48
"""How many edits are weighed together. The time that an edit takes grows with it."""


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Match]:
    """Pair equal items, keeping the order of both sides."""
    # What only one side has can match nothing, and would use up the lookahead.
    shared = set(old) & set(new)
    old_positions = [i for i, item in enumerate(old) if item in shared]
    new_positions = [j for j, item in enumerate(new) if item in shared]
    found = _between_landmarks([old[i] for i in old_positions], [new[j] for j in new_positions])
    return [(old_positions[i], new_positions[j]) for i, j in found]


def _between_landmarks(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Match]:
    start = (0, 0)
    for end in [*_landmarks(old, new), (len(old), len(new))]:
        yield from _search(old, new, start, end)
        start = end


def _landmarks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Match]:
    in_old = _unique_stretches(old)
    in_new = _unique_stretches(new)
    return _longest_ascent([(i, in_new[stretch]) for stretch, i in in_old.items() if stretch in in_new])


def _unique_stretches(items: Sequence[Hashable]) -> dict[Hashable, int]:
    stretches = [tuple(items[start : start + _LANDMARK_LENGTH]) for start in range(len(items) - _LANDMARK_LENGTH + 1)]
    counts = Counter(stretches)
    return {stretch: start for start, stretch in enumerate(stretches) if counts[stretch] == 1}


def _longest_ascent(candidates: list[Match]) -> list[Match]:
    """Keep as many as possible of the candidates, which ascend on the old side, so that they ascend on the new too."""
    ends: list[Match] = []  # ends[n] is the lowest end of an ascent of n + 1 matches.
    previous: dict[Match, Match] = {}
    for candidate in candidates:
        length = bisect_left(ends, candidate[1], key=lambda end: end[1])
        if length:
            previous[candidate] = ends[length - 1]
        ends[length : length + 1] = [candidate]
    ascent = ends[-1:]
    while ascent and ascent[-1] in previous:
        ascent.append(previous[ascent[-1]])
    return ascent[::-1]


class _Path(NamedTuple):
    """A way through both sequences up to `i` and `j`. It ends in `run` matches, which one edit parts from `before`."""

    i: int
    j: int
    run: int
    before: _Path | None

    def matches(self) -> Iterator[Match]:
        if self.before:
            yield from self.before.matches()
        yield from zip(range(self.i - self.run, self.i), range(self.j - self.run, self.j), strict=True)


def _search(old: Sequence[Hashable], new: Sequence[Hashable], start: Match, end: Match) -> Iterator[Match]:
    i, j = start
    while i < end[0] and j < end[1]:
        path = _furthest_path(old, new, (i, j), end)
        yield from path.matches()
        i, j = path.i, path.j


def _furthest_path(old: Sequence[Hashable], new: Sequence[Hashable], start: Match, end: Match) -> _Path:
    """Myers's search: for each number of edits, keep the furthest path on each diagonal."""
    old_end, new_end = end

    def follow(i: int, j: int, before: _Path | None) -> _Path:
        run = 0
        while i + run < old_end and j + run < new_end and old[i + run] == new[j + run]:
            run += 1
        return _Path(i + run, j + run, run, before)

    paths = [follow(*start, None)]
    for _ in range(_LOOKAHEAD):
        if any(path.i == old_end and path.j == new_end for path in paths):
            break
        steps: dict[int, tuple[int, int, _Path]] = {}
        for path in paths:
            for i, j in ((path.i + 1, path.j), (path.i, path.j + 1)):
                diagonal = i - j
                if i <= old_end and j <= new_end and (diagonal not in steps or steps[diagonal][0] < i):
                    steps[diagonal] = i, j, path
        paths = [follow(*step) for step in steps.values()]
    # Of paths that get equally far, take the one that leaves rests of the most equal length.
    return max(paths, key=lambda path: (path.i + path.j, -abs((old_end - path.i) - (new_end - path.j))))
