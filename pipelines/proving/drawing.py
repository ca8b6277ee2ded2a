"""Draw inputs from a seed and their declared types."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipelines.proving.arrays import as_stored
from pipelines.proving.interface import Input, UnprovedError
from pipelines.real_paddle.serving import Array, Feed
from pirlib import Code, DataType
from pirlib.ir.types import Shape

# The size of a dynamic first axis, and of any other. An odd one comes early, since resizing often goes wrong there;
# multiples of 32 suit networks that halve an image and double it again.
_SIZES = ((1, 32), (3, 45), (2, 64), (2, 8), (3, 5), (1, 224), (2, 3), (1, 640), (1, 1))
_MODEST_ELEMENTS = 2**21
"""Larger sizes are tried only for inputs that are large in any case."""
_MAX_ELEMENTS = 2**26
_PLAIN_INTEGER_LIMIT = 10


class Style(NamedTuple):
    """One way to draw values."""

    seed: int
    floats: tuple[float, float] | None
    """The range; None for the standard normal distribution."""
    lowest_integer: int
    highest_integer: int | None
    """None for as high as is valid."""
    is_whole: bool = False


STYLES = (
    Style(0, None, 0, None),
    Style(1, (0.05, 0.95), 1, None),  # For logarithms, roots, probabilities and divisors.
    Style(2, (1.05, 3.0), 0, 1),
    Style(3, (0.0, 255.0), 1, 1),  # For pixels, and whatever small numbers leave unmoved.
    Style(4, (-1.0, 1.0), 0, 0, is_whole=True),  # For what tests for zero, or for equality.
)


def shape_choices(inputs: Sequence[Input]) -> list[list[Shape]]:
    """Return the distinct ways to fill in the dynamic axes, best first. Static inputs have one."""
    choices = dict.fromkeys(tuple(_filled(input.type.shape, *sizes) for input in inputs) for sizes in _SIZES)
    elements = {choice: sum(map(math.prod, choice)) for choice in choices}
    fewest = min(elements.values())
    if fewest > _MAX_ELEMENTS:
        raise UnprovedError(Code.UNPROVED_ORIGINAL_FAILS, f"its inputs have {fewest:,} values, too many to draw")
    limit = min(max(_MODEST_ELEMENTS, 32 * fewest), _MAX_ELEMENTS)
    return [list(choice) for choice in choices if elements[choice] <= limit]


def draw(inputs: Sequence[Input], shapes: Sequence[Shape], style: Style, number: int) -> Feed:
    """`number` tells the draws of one style apart."""
    random = np.random.default_rng([style.seed, number])
    return {
        input.name: as_stored(np.asarray(_values(input, shape, style, random)), input.type.dtype)
        for input, shape in zip(inputs, shapes, strict=True)
    }


def _filled(declared: Shape, first: int, other: int) -> Shape:
    return tuple(size if size >= 0 else other if axis else first for axis, size in enumerate(declared))


def _values(input: Input, shape: Shape, style: Style, random: np.random.Generator) -> Array:
    def floats() -> Array:
        values = random.uniform(*style.floats, shape) if style.floats else random.standard_normal(shape)
        return np.round(values) if style.is_whole else values

    dtype = input.type.dtype
    if dtype is DataType.BOOL:
        return random.integers(0, 2, shape)
    if input.total is not None:
        images = math.prod(shape)
        boxes = input.total if input.total >= 0 else images
        return np.bincount(np.arange(boxes) % max(images, 1), minlength=images)[:images].reshape(shape)
    if dtype.is_integer:
        valid = min((input.index_limit or _PLAIN_INTEGER_LIMIT) - 1, np.iinfo(dtype.numpy_name).max)
        highest = valid if style.highest_integer is None else min(valid, style.highest_integer)
        return random.integers(min(style.lowest_integer, highest), highest, shape, endpoint=True)
    return floats() + 1j * floats() if dtype.is_complex else floats()
