"""Operators that move elements without changing them."""

from __future__ import annotations

import math
from functools import reduce

from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.types import DYNAMIC, VectorType
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    axes_of,
    concatenated,
    counted,
    expanded_as,
    extents,
    filled_like,
    flattened,
    gathered,
    is_static,
    moved,
    reshaped,
    resized,
    shape_of,
    shaped_as,
    size_of,
    sliced,
    squeezed,
    transposed,
    unflattened,
    unsqueezed,
    zeros,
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
    return shaped_as(y, x)


@decomposes("broadcast_tensors")
def broadcast_together(site: Site) -> Tensor:
    members = site.members(0)
    model = reduce(Tensor.__add__, (filled_like(x, 0, DataType.FLOAT32) for x in members))
    return site.combine([expanded_as(x, model) for x in members])


@decomposes("temporal_shift")
def temporal_shift(site: Site) -> Tensor:
    """The first channels come from the frame before, and as many again from the frame after."""
    x = site.input(0)
    axis = 1 if site["data_format"] == "NCHW" else 3
    require(x.shape[axis] != DYNAMIC, "the number of its channels is not known")
    frames = site["seg_num"]
    clips = padded(reshaped(x, [DYNAMIC, frames, *extents(x, [1, 2, 3])]), 1, 1, 1, 0)
    back, ahead = (int(to_float32(x.shape[axis] * times * site["shift_ratio"])) for times in (1, 2))
    moves = (0, back, 0), (back, ahead, 2), (ahead, x.shape[axis], 1)
    parts = [sliced(sliced(clips, axis + 1, a, b), 1, first, first + frames) for a, b, first in moves if a < b]
    return flattened(concatenated(parts, axis + 1), 0, 1)


@decomposes("frame")
def framed(site: Site) -> Tensor:
    x = site.input(0)
    length, hop = site["frame_length"], site["hop_length"]
    axis = site["axis"] % x.rank
    count = (size_of(x, axis) - length) / hop + 1
    starts, offsets = counted(count) * hop, counted(site.integers([length]))
    outer, inner = (starts, offsets) if site["axis"] == 0 else (offsets, starts)
    taken = gathered(x, axis, reshaped(unsqueezed(outer, [1]) + inner, (DYNAMIC,)))
    sizes = extents(x)
    return reshaped(taken, [count, length, *sizes[1:]] if site["axis"] == 0 else [*sizes[:-1], length, count])


@decomposes("empty")
def zeros_for_nothing(site: Site) -> Tensor:
    result = site.output_type()
    operands = [site.constant(0, DataType.FLOAT32, (1,)), site.vector("shape")]
    return site.emit("full_with_tensor", operands, result.dtype, result.shape, dtype=result.dtype)


@decomposes("full_batch_size_like")
def full_for_the_batch(site: Site) -> Tensor:
    sizes = site["shape"]
    (sizes[site["output_dim_idx"]],) = extents(site.input(0), [site["input_dim_idx"]])
    return zeros(sizes, site["dtype"], site) + float(site["value"])
