"""Find inputs that the original takes, and record what it gives for them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from pipelines.proving.arrays import as_numbers
from pipelines.proving.comparing import all_agree, worth
from pipelines.proving.drawing import STYLES, Style, draw, shape_choices
from pipelines.proving.interface import Input
from pipelines.real_paddle.child import PaddleError, PaddleHangError
from pipelines.real_paddle.serving import Array, Feed, LoadError, Server
from pipelines.report.proof import Agreement
from pirlib.ir.types import Shape

_SIZES_WANTED = 2
_REPEATS = 3
"""A random choice between few values often repeats once."""
_MAX_HANGS = 2
"""A loop may end only for other values, but each try costs the whole time limit."""


class Run(NamedTuple):
    feed: Feed
    outputs: list[Array]


class Reference(NamedTuple):
    runs: list[Run]
    seed: int | None
    worths: list[Agreement]
    """For each output."""

    @staticmethod
    def of(runs: list[Run], seed: int | None = None) -> Reference:
        by_output = zip(*(run.outputs for run in runs), strict=True)
        return Reference(runs, seed, list(map(worth, by_output)))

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


def on_given_inputs(original: Server, feed: Feed) -> Reference:
    return Reference.of([Run(feed, _outputs(original, feed))])


def on_drawn_inputs(original: Server, inputs: Sequence[Input]) -> Reference:
    """Try each style of values until one has all the merits. Raise the first `PaddleError` if none runs."""
    refusals: list[PaddleError] = []
    references = []
    choices = shape_choices(inputs)
    for style in STYLES:
        runs = _runs(original, inputs, choices, style, refusals)
        if runs:
            references.append(Reference.of(runs, style.seed))
            if all(references[-1].merits):
                return references[-1]
    if not references:
        raise refusals[0]
    return max(references, key=lambda reference: reference.merits)


def _runs(
    original: Server, inputs: Sequence[Input], choices: list[list[Shape]], style: Style, refusals: list[PaddleError]
) -> list[Run]:
    """Return a run at each of two sizes, and one more at the first, which shows whether the values matter."""
    runs: list[Run] = []

    def attempt(shapes: list[Shape]) -> None:
        if sum(isinstance(refusal, PaddleHangError) for refusal in refusals) >= _MAX_HANGS:
            return
        feed = draw(inputs, shapes, style, len(runs))
        try:
            runs.append(Run(feed, _outputs(original, feed)))
        except LoadError:
            raise
        except PaddleError as refusal:
            refusals.append(refusal)

    for shapes in choices:
        if len(runs) < _SIZES_WANTED:
            attempt(shapes)
    if runs:
        attempt([array.shape for array in runs[0].feed.values()])
    return runs


def _outputs(original: Server, feed: Feed) -> list[Array]:
    """Paddle 2.6 can run a loop that fills a list only once for each load, so a later failure gets a second try."""
    has_run = original.is_loaded
    try:
        return original.run(feed)
    except PaddleError as error:
        if not has_run or isinstance(error, PaddleHangError):
            raise
    return original.run(feed)
