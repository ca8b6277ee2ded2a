"""Find inputs that the original takes, and record what it gives for them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle, islice, takewhile
from typing import NamedTuple

import numpy as np

from pipelines.proving.arrays import as_numbers
from pipelines.proving.comparing import all_agree, is_thin, worth
from pipelines.proving.detections import has_mostly_ties
from pipelines.proving.drawing import STYLES, Style, draw, shape_choices, silenced, uneven_choices
from pipelines.proving.fitting import Shapes, fitted
from pipelines.proving.interface import Interface
from pipelines.real_paddle.child import PaddleError, PaddleHangError
from pipelines.real_paddle.serving import Array, Feed, LoadError, Server
from pipelines.report.proof import Agreement

_SIZES_WANTED = 2
_REPEATS = 3
"""A random choice between few values often repeats once."""
_MAX_HANGS = 2
"""A loop may end only for other values, but each try costs the whole time limit."""


class Run(NamedTuple):
    feed: Feed
    outputs: list[Array]

    @property
    def shapes(self) -> Shapes:
        return tuple(array.shape for array in self.feed.values())


class Reference(NamedTuple):
    runs: list[Run]
    seed: int | None
    worths: list[Agreement]
    """For each output."""

    @staticmethod
    def of(runs: list[Run], seed: int | None = None, *, detects: bool = False) -> Reference:
        by_output = list(zip(*(run.outputs for run in runs), strict=True))
        worths = list(map(worth, by_output))
        if seed is not None:
            is_tied = detects and all(has_mostly_ties(run.outputs) for run in runs)
            thin = (is_tied or is_thin(values) for values in by_output)
            worths = [Agreement.CONSTANT if w is Agreement.SAME and t else w for w, t in zip(worths, thin, strict=True)]
        return Reference(runs, seed, worths)

    @property
    def is_evidence(self) -> bool:
        return Agreement.SAME in self.worths

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(as_numbers(output)).all() for run in self.runs for output in run.outputs)

    @property
    def has_empty_output(self) -> bool:
        return any(output.size == 0 for run in self.runs for output in run.outputs)

    @property
    def merits(self) -> tuple[bool, ...]:
        """The weightiest first."""
        return self.is_evidence, not self.has_empty_output, self.is_finite

    def repeats_in(self, original: Server) -> bool:
        return all(all_agree(_outputs(original, run.feed), run.outputs) for run in islice(cycle(self.runs), _REPEATS))


def on_given_inputs(original: Server, feeds: Sequence[Feed]) -> Reference:
    return Reference.of([Run(feed, _outputs(original, feed)) for feed in feeds])


def on_drawn_inputs(original: Server, interface: Interface) -> Reference:
    """Try each style of values until one has all the merits. Raise the first `PaddleError` if none runs."""
    search = _Search(original, interface)
    references: list[Reference] = []
    for style in STYLES:
        runs = search.runs(style)
        if not runs and style is STYLES[0] and search.fits_sizes(style):
            runs = search.runs(style)
        references += [Reference.of(runs, style.seed, detects=interface.detects)] if runs else []
        if runs and all(references[-1].merits):
            break
    if not references:
        raise search.refusals[0]
    best = max(references, key=lambda reference: reference.merits)
    return best._replace(runs=best.runs + search.sharper_runs(best)) if best.is_evidence else best


class _Search:
    def __init__(self, original: Server, interface: Interface) -> None:
        self._original = original
        self._interface = interface
        self._inputs = interface.inputs
        self._choices = shape_choices(interface.inputs)
        self.refusals: list[PaddleError] = []

    def runs(self, style: Style) -> list[Run]:
        """Return a run at each of two sizes, and one more at the first, which shows whether the values matter."""
        runs: list[Run] = []
        for shapes in self._choices:
            if len(runs) < _SIZES_WANTED:
                runs += self._attempt(draw(self._inputs, shapes, style, len(runs)))
        return runs + self._attempt(draw(self._inputs, runs[0].shapes, style, len(runs))) if runs else []

    def fits_sizes(self, style: Style) -> bool:
        def objection_to(shapes: Shapes) -> str | None:
            return None if self._attempt(draw(self._inputs, shapes, style, 0)) else str(self.refusals[-1])

        starts = self._choices[:_SIZES_WANTED]
        found = list(takewhile(bool, (fitted(self._inputs, start, objection_to) or () for start in starts)))
        self._choices = list(dict.fromkeys(found)) or self._choices
        return bool(found)

    def sharper_runs(self, reference: Reference) -> list[Run]:
        """Those that aim at faults which usual inputs hide. Runtimes fail on empty outputs in ways of their own."""
        style = next(style for style in STYLES if style.seed == reference.seed)
        taken = [run.shapes for run in reference.runs]
        uneven = [shapes for shapes in dict.fromkeys(uneven_choices(self._inputs, max(taken))) if shapes not in taken]
        feeds = [draw(self._inputs, shapes, style, number) for number, shapes in enumerate(uneven, len(taken))]
        silent = silenced(self._inputs, first := reference.runs[0].feed)
        feeds += (
            [silent] if not self._interface.ranks and any(silent[name] is not first[name] for name in first) else []
        )
        runs = [run for feed in feeds for run in self._attempt(feed)]
        return [run for run in runs if all(x.size and np.isfinite(as_numbers(x)).all() for x in run.outputs)]

    def _attempt(self, feed: Feed) -> list[Run]:
        if sum(isinstance(refusal, PaddleHangError) for refusal in self.refusals) >= _MAX_HANGS:
            return []
        try:
            return [Run(feed, _outputs(self._original, feed))]
        except LoadError:
            raise
        except PaddleError as refusal:
            self.refusals.append(refusal)
            return []


def _outputs(original: Server, feed: Feed) -> list[Array]:
    """Paddle 2.6 can run a loop that fills a list only once for each load, so a later failure gets a second try."""
    has_run = original.is_loaded
    try:
        return original.run(feed)
    except PaddleError as error:
        if not has_run or isinstance(error, PaddleHangError):
            raise
    return original.run(feed)
