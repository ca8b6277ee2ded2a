"""Find sizes for axes that depend on each other, such as a mask and a cache, from what Paddle says of wrong ones."""

from __future__ import annotations

import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from pipelines.proving.interface import Input
from pirlib.ir.types import DYNAMIC, Shape

Shapes = tuple[Shape, ...]

_TRIES = 40
_MAX_GROWTH = 256
_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w-]|\.\d)")
_SHAPE = re.compile(r"\[(\d+(?:, \d+)+)\]")


def fitted(inputs: Sequence[Input], start: Shapes, objection_to: Callable[[Shapes], str | None]) -> Shapes | None:
    """Put sizes that an objection names in place of others that it names. A new kind of objection is progress."""
    pending, seen, kinds = deque([start]), {start}, set()
    limit = _MAX_GROWTH * sum(map(math.prod, start))
    for _ in range(_TRIES):
        if not pending:
            break
        shapes = pending.popleft()
        if (objection := objection_to(shapes)) is None:
            return shapes
        moves = (move for old, new in _swaps(objection) for move in _with_size(inputs, shapes, old, new))
        fresh = [move for move in dict.fromkeys(moves) if move not in seen and sum(map(math.prod, move)) <= limit]
        seen.update(fresh)
        kind = _NUMBER.sub("", objection)
        pending = deque([*pending, *fresh] if kind in kinds else [*fresh, *pending])
        kinds.add(kind)
    return None


def _swaps(objection: str) -> list[tuple[int, int]]:
    """Where two shapes are named, the sizes in which they differ. Otherwise any two numbers. Growing comes first."""
    shapes = [list(map(int, sizes.split(","))) for sizes in _SHAPE.findall(objection)]
    pairs = [pair for one, other in permutations(shapes, 2) for pair in zip(one[::-1], other[::-1], strict=False)]
    pairs = pairs or list(permutations(map(int, _NUMBER.findall(objection)), 2))
    return sorted({(old, new) for old, new in pairs if old != new > 0}, key=lambda pair: (pair[0] > pair[1], pair))


def _with_size(inputs: Sequence[Input], shapes: Shapes, old: int, new: int) -> Iterator[Shapes]:
    """Change one dynamic axis, in all the inputs of one type, or else all that have this size."""
    places = [
        (input.type, axis)
        for input, shape in zip(inputs, shapes, strict=True)
        for axis, size in enumerate(shape)
        if size == old and input.type.shape[axis] == DYNAMIC
    ]
    alone = [{(number, axis)} for number, input in enumerate(inputs) for type, axis in places if type == input.type]
    alike = [{(n, axis) for n, input in enumerate(inputs) if input.type == type} for type, axis in places]
    for chosen in (*alike, *alone, set().union(*alone)):
        yield tuple(
            tuple(new if (number, axis) in chosen and size == old else size for axis, size in enumerate(shape))
            for number, shape in enumerate(shapes)
        )
