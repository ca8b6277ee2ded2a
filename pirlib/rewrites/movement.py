"""Operators that move elements without changing them."""

from __future__ import annotations

import math

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, VectorType
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    axes_of,
    concatenated,
    counted,
    expanded_as,
    filled_like,
    flattened,
    gathered,
    is_static,
    listed,
    moved,
    reshaped,
    resized,
    shape_of,
    size_of,
    sliced,
    squeezed,
    transposed,
    unflattened,
    unsqueezed,
)
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes
from pirlib.rewriting.site import Site


def tiled(x: Tensor, axis: int, count: int) -> Tensor:
    """Repeat a tensor whose size along the axis is 1."""
    repeats = x.builder.integers(resized((1,) * x.rank, axis, count))
    return x.builder.emit("tile", [x, repeats], x.dtype, resized(x.shape, axis, count))


def padded(x: Tensor, axis: int, before: int, after: int, value: float) -> Tensor:
    require(min(before, after) >= 0, "it pads by a negative amount")
    if before == after == 0:
        return x
    edge = filled_like(sliced(x, axis, 0, 1), value)
    front, back = ([tiled(edge, axis, count)] if count else [] for count in (before, after))
    return concatenated([*front, x, *back], axis)


@decomposes("pad")
def pad(site: Site) -> Tensor:
    x = site.input(0)
    (value,) = site.known("pad_value")
    amounts = site["paddings"]
    for axis, (before, after) in enumerate(zip(amounts[::2], amounts[1::2], strict=True)):
        x = padded(x, axis, before, after, value)
    return x


@decomposes("pixel_shuffle")
def pixel_shuffle(site: Site) -> Tensor:
    x = site.input(0)
    factor = site["upscale_factor"]
    is_first = site["data_format"] == "NCHW"
    cells = unflattened(moved(x, 1, 3) if is_first else x, DYNAMIC, factor, factor)  # n, h, w, c, dh, dw
    if is_first:
        return flattened(flattened(transposed(cells, [0, 3, 1, 4, 2, 5]), 4, 5), 2, 3)
    return flattened(flattened(transposed(cells, [0, 1, 4, 2, 5, 3]), 3, 4), 1, 2)


@decomposes("pixel_unshuffle")
def pixel_unshuffle(site: Site) -> Tensor:
    x = site.input(0)
    factor = site["downscale_factor"]
    is_first = site["data_format"] == "NCHW"
    columns = unflattened(x if is_first else moved(x, 3, 1), DYNAMIC, factor)  # n, c, rows, w, dw
    cells = unflattened(moved(columns, 2, 4), DYNAMIC, factor)  # n, c, w, dw, h, dh
    y = flattened(transposed(cells, [0, 1, 5, 3, 4, 2]), 1, 3)
    return y if is_first else moved(y, 1, 3)


@decomposes("channel_shuffle", "shuffle_channel")
def channel_shuffle(site: Site) -> Tensor:
    x = site.input(0)
    is_old = site.op.name.endswith("channel")
    axis = 1 if is_old or site["data_format"] == "NCHW" else 3
    groups = site["group" if is_old else "groups"]
    grid = unflattened(moved(x, axis, 3), groups, DYNAMIC)
    return moved(flattened(transposed(grid, [0, 1, 2, 4, 3]), 3, 4), 3, axis)


@decomposes("index_sample")
def index_sample(site: Site) -> Tensor:
    x, index = site.inputs()
    return site.emit("take_along_axis", [x, index], x.dtype, index.shape, axis=1)


@decomposes("masked_select")
def masked_select(site: Site) -> Tensor:
    x, mask = site.inputs()
    require(x.shape == mask.shape, "the mask is broadcast")
    positions = site.emit("nonzero", [reshaped(mask, (DYNAMIC,))], DataType.INT64, (DYNAMIC, 1))
    return gathered(reshaped(x, (DYNAMIC,)), 0, reshaped(positions, (DYNAMIC,)))


@decomposes("repeat_interleave")
def repeat_interleave(site: Site) -> Tensor:
    x = site.input(0)
    (axis,) = axes_of(x, [site["axis"]])
    return flattened(tiled(unsqueezed(x, [axis + 1]), axis + 1, site["repeats"]), axis, axis + 1)


@decomposes("numel")
def numel(site: Site) -> Tensor:
    x = site.input(0)
    if is_static(x.shape):
        return site.constant(math.prod(x.shape), DataType.INT64)
    return site.emit("prod", [shape_of(x), site.integers([0])], DataType.INT64, (), keepdim=False, reduce_all=False)


@decomposes("unbind", "unstack")
def one_by_one(site: Site) -> Tensor:
    x = site.input(0)
    (axis,) = axes_of(x, [site["axis"]])
    (result,) = site.op.results
    assert isinstance(result.type, VectorType)
    return site.combine([squeezed(sliced(x, axis, i, i + 1), [axis]) for i in range(len(result.type.members))])


@decomposes("expand_as")
def expand_as(site: Site) -> Tensor:
    model = site.optional_input(1)
    shape = shape_of(model) if model else site.integers(site["target_shape"])
    return site.emit("expand", [site.input(0), shape], site.output_type().dtype, site.output_type().shape)


@decomposes("roll")
def roll(site: Site) -> Tensor:
    x = site.input(0)
    y = x if site["axis"] else reshaped(x, (DYNAMIC,))
    for shift, axis in zip(site.known("shifts"), site["axis"] or [0], strict=True):
        length = size_of(y, axis % y.rank)
        # The first term keeps the dividend from being negative, on which programs differ.
        y = gathered(y, axis % y.rank, (counted(length) + length * abs(shift) - shift).then("remainder", length))
    return site.emit("reshape", [y, shape_of(x)], x.dtype, x.shape)


@decomposes("set_value", "set_value_with_tensor")
def scattered(site: Site) -> Tensor:
    """Number the elements, and take the slice of the numbers: those are the places to write to."""
    x = site.input(0)
    if site.op.name.endswith("tensor"):
        values = site.input(1)
    else:
        require(all(isinstance(number, int | float) for number in site["values"]), "its values are complex")
        values = listed(site["values"], x.dtype, site, tuple(site["shape"]))
    places = _numbered(x)
    if axes := site["axes"]:
        shape = tuple(DYNAMIC if axis in axes else size for axis, size in enumerate(x.shape))
        places = site.emit("strided_slice", [places, *site.op.operands[-3:]], places.dtype, shape, axes=axes)
    if site["decrease_axes"]:
        places = squeezed(places, site["decrease_axes"])
    require(not site["none_axes"] or math.prod(values.shape) == 1, "its index adds axes")
    return _written(x, places, values)


def _numbered(x: Tensor) -> Tensor:
    count = size_of(reshaped(x, (DYNAMIC,)), 0)
    return x.builder.emit("reshape", [counted(count), shape_of(x)], DataType.INT64, x.shape)


def _written(x: Tensor, places: Tensor, values: Tensor) -> Tensor:
    """Put the values behind the elements of `x`, and gather each result from where its place then points."""
    if values.rank > places.rank:
        values = squeezed(values, range(values.rank - places.rank))
    new = reshaped(expanded_as(values, places) if places.rank else values, (DYNAMIC,))
    old = reshaped(x, (DYNAMIC,))
    places = reshaped(places, (DYNAMIC,))
    leaps = counted(size_of(new, 0)) + size_of(old, 0) - places
    sources = counted(size_of(old, 0)).then("scatter_nd_add", unsqueezed(places, [1]), leaps)
    return x.builder.emit("reshape", [gathered(concatenated([old, new]), 0, sources), shape_of(x)], x.dtype, x.shape)
