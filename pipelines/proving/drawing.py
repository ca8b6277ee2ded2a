"""Draw inputs from a seed and their declared types."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipelines.proving.arrays import as_stored
from pipelines.proving.fitting import Shapes
from pipelines.proving.interface import Input, UnprovedError
from pipelines.real_paddle.serving import Array, Feed
from pirlib import Code, DataType
from pirlib.ir.types import Shape

# The size of a dynamic first axis, and of any other. An odd one comes early, since resizing often goes wrong there;
# multiples of 32 suit networks that halve an image and double it again.
_SIZES = ((1, 32), (3, 45), (2, 64), (2, 8), (3, 5), (1, 224), (2, 3), (1, 640), (1, 1))
_GRAPH_SIZES = ((8, 32), (13, 45))
"""Paddle does not check that an edge ends at a node, so there must be enough of those."""
_MODEST_ELEMENTS = 2**21
"""Larger sizes are tried only for inputs that are large in any case."""
_MAX_ELEMENTS = 2**26
_PLAIN_INTEGER_LIMIT = 10
_FEW = 4
_LINE_HEIGHT = 16


class Style(NamedTuple):
    """One way to draw values."""

    seed: int
    floats: tuple[float, float] | None
    """The range; None for the standard normal distribution."""
    lowest_integer: int
    highest_integer: int | None
    """None for as high as is valid."""
    is_whole: bool = False
    is_a_page: bool = False
    """Images show dark strokes in lines."""


STYLES = (
    Style(0, None, 0, None),
    Style(5, None, 0, None, is_a_page=True),  # A trained detector finds nothing in noise.
    Style(1, (0.05, 0.95), 1, None),  # For logarithms, roots, probabilities and divisors.
    Style(2, (1.05, 3.0), 0, 1),
    Style(3, (0.0, 255.0), 1, 1),  # For pixels, and whatever small numbers leave unmoved.
    Style(4, (-1.0, 1.0), 0, 0, is_whole=True),  # For what tests for zero, or for equality.
)


def shape_choices(inputs: Sequence[Input]) -> list[Shapes]:
    """Return the distinct ways to fill in the dynamic axes, best first. Static inputs have one."""
    fillings = _GRAPH_SIZES if any(input.counts_nodes for input in inputs) else _SIZES
    choices = dict.fromkeys(tuple(_filled(input.type.shape, *sizes) for input in inputs) for sizes in fillings)
    elements = {choice: sum(map(math.prod, choice)) for choice in choices}
    fewest = min(elements.values())
    if fewest > _MAX_ELEMENTS:
        raise UnprovedError(Code.UNPROVED_ORIGINAL_FAILS, f"its inputs have {fewest:,} values, too many to draw")
    limit = min(max(_MODEST_ELEMENTS, 32 * fewest), _MAX_ELEMENTS)
    return [choice for choice in choices if elements[choice] <= limit]


def uneven_choices(inputs: Sequence[Input], shapes: Shapes) -> Iterator[Shapes]:
    """Make equal sizes that the model took differ: an oblong image, and each input as one that broadcasts."""
    if any(input.counts_nodes for input in inputs):
        return
    dynamic = [[axis for axis, size in enumerate(input.type.shape) if size < 0] for input in inputs]

    def changed(places: Collection[tuple[int, int]], size: Callable[[int], int]) -> Shapes:
        return tuple(
            tuple(size(old) if (number, axis) in places else old for axis, old in enumerate(shape))
            for number, shape in enumerate(shapes)
        )

    yield changed([(n, axes[-1]) for n, axes in enumerate(dynamic) if len(set(axes) - {0}) > 1], lambda size: 2 * size)
    main = [number for number, input in enumerate(inputs) if not _is_a_setting(input, inputs) and input.total is None]
    for number in main[:_FEW] if main[1:] else ():
        yield changed([(number, 0)] if 0 in dynamic[number] else [], lambda _: 1)
        if any(len(shapes[other]) == len(shapes[number]) for other in main if other != number):
            yield changed([(number, axis) for axis in dynamic[number] if axis], lambda _: 1)


def draw(inputs: Sequence[Input], shapes: Sequence[Shape], style: Style, number: int) -> Feed:
    """`number` tells the draws of one style apart."""
    random = np.random.default_rng([style.seed, number])
    feed = {}
    for input, shape in zip(inputs, shapes, strict=True):
        if _is_a_setting(input, inputs):
            values = _setting(input, shape, max(shapes, key=len), random)
        elif input.counts_nodes:
            features = (each for other, each in zip(inputs, shapes, strict=True) if not other.type.dtype.is_integer)
            values = np.full(shape, next((each[0] for each in features if each), _GRAPH_SIZES[0][0]))
        else:
            values = _values(input, shape, style, random)
        feed[input.name] = as_stored(np.asarray(values), input.type.dtype)
    return feed


def silenced(inputs: Sequence[Input], feed: Feed) -> Feed:
    """With zeros for its floats, which bring out an epsilon."""
    silent = {input.name for input in inputs if "float" in input.type.dtype.value and not _is_a_setting(input, inputs)}
    return {name: np.zeros_like(array) if name in silent else array for name, array in feed.items()}


def _is_a_setting(input: Input, inputs: Sequence[Input]) -> bool:
    """A float or two for each image or signal, such as its size, its scale or its relative length."""
    shape = input.type.shape
    is_small = len(shape) == 1 or (len(shape) == 2 and shape[1] in (1, 2))
    return is_small and "float" in input.type.dtype.value and any(len(other.type.shape) > 2 for other in inputs)


def _setting(input: Input, shape: Shape, image: Shape, random: np.random.Generator) -> Array:
    if shape[-1] == 2 and any(word in input.name for word in ("shape", "size")):
        return np.broadcast_to(image[-2:], shape)
    return random.uniform(0.5, 1, shape)


def _page(shape: Shape, random: np.random.Generator) -> Array:
    """Light, with lines of dark marks two pixels thick, in the range of a normalised image."""
    *_, height, width = shape
    marks = random.random((shape[0], 1, -(-height // 2), -(-width // 2))) < 0.45
    rows, columns = np.arange(height)[:, None] % _LINE_HEIGHT, np.arange(width)
    is_in_a_letter = (rows >= 4) & (rows < 13) & (columns % 8 < 6) & (columns >= 4) & (columns < width - 4)
    is_dark = marks.repeat(2, 2).repeat(2, 3)[..., :height, :width] & is_in_a_letter
    return np.where(is_dark, -1.5, 1.5) + random.normal(0, 0.05, shape)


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
    if style.is_a_page and len(shape) == 4 and "float" in dtype.value:
        return _page(shape, random)
    if dtype.is_integer:
        valid = min((input.index_limit or _PLAIN_INTEGER_LIMIT) - 1, np.iinfo(dtype.numpy_name).max)
        highest = valid if style.highest_integer is None else min(valid, style.highest_integer)
        return random.integers(min(style.lowest_integer, highest), highest, shape, endpoint=True)
    return floats() + 1j * floats() if dtype.is_complex else floats()
