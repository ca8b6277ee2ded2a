"""Grids over an image: sliding blocks, and the places at which it is sampled."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.movement import padded
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    Size,
    along,
    counted,
    extents,
    flattened,
    gathered,
    listed,
    reshaped,
    sliced,
    squeezed,
    transposed,
    unsqueezed,
)
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes
from pirlib.rewriting.site import Site


class _Slide(NamedTuple):
    """How the blocks move along one axis."""

    axis: int
    size: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def reach(self) -> int:
        return (self.size - 1) * self.dilation + 1


def _slides(site: Site) -> Iterator[_Slide]:
    paddings = site["paddings"]
    return map(_Slide, (2, 3), site["kernel_sizes"], site["strides"], site["dilations"], paddings[:2], paddings[2:])


@decomposes("unfold")
def unfold(site: Site) -> Tensor:
    x = site.input(0)
    sizes: list[Size] = extents(x, [0, 1])
    for slide in _slides(site):
        x = padded(x, slide.axis, slide.before, slide.after, 0)
        (length,) = extents(x, [slide.axis])
        if isinstance(length, int):
            starts = site.integers(range(0, length - slide.reach + 1, slide.stride))
        else:
            starts = counted((length - slide.reach) / slide.stride + 1) * slide.stride
        offsets = unsqueezed(site.integers(range(0, slide.reach, slide.dilation)), [1])
        x = gathered(x, slide.axis, flattened(offsets + starts, 0, 1))
        sizes += [slide.size, *extents(starts)]
    return flattened(flattened(transposed(reshaped(x, sizes), [0, 1, 2, 4, 3, 5]), 4, 5), 1, 3)


@decomposes("fold")
def fold(site: Site) -> Tensor:
    """A transposed convolution of each channel, whose filters put each element of a block in its place."""
    x = site.input(0)
    slides = list(zip(_slides(site), site["output_sizes"], strict=True))
    rooms = [size + slide.before + slide.after - slide.reach for slide, size in slides]
    require(min(rooms) >= 0, "its blocks are larger than the image")
    counts = [room // stride + 1 for room, stride in zip(rooms, site["strides"], strict=True)]
    covered = [(count - 1) * slide.stride + slide.reach for count, (slide, _) in zip(counts, slides, strict=True)]
    height, width = site["kernel_sizes"]
    places = range(height * width)
    filters = listed([a == b for a in places for b in places], x.dtype, site, (len(places), 1, height, width))
    y = site.emit(
        "conv2d_transpose", [reshaped(x, (DYNAMIC, len(places), *counts)), filters, site.integers([])], x.dtype,
        (DYNAMIC, 1, *covered), strides=site["strides"], dilations=site["dilations"], paddings=[0, 0],
        output_padding=[], groups=1, padding_algorithm="EXPLICIT", data_format="NCHW",
    )  # fmt: skip
    for slide, size in slides:
        end = slide.before + size
        y = sliced(padded(y, slide.axis, 0, max(end - y.shape[slide.axis], 0), 0), slide.axis, slide.before, end)
    return reshaped(y, [*extents(x, [0]), DYNAMIC, *site["output_sizes"]])


@decomposes("affine_grid")
def affine_grid(site: Site) -> Tensor:
    """The matrices, times the place of each pixel between -1 and 1."""
    matrices, sizes = site.input(0), site.vector("output_shape")
    require(matrices.shape[1:] == (2, 3), "its grid is no plane")

    def places(axis: int) -> Tensor:
        count = sliced(sizes, 0, axis, axis + 1)
        steps, length = counted(count).cast(matrices.dtype), count.cast(matrices.dtype)
        return steps * 2 / (length - 1) - 1 if site["align_corners"] else (steps * 2 + 1) / length - 1

    across, down, shift = (unsqueezed(squeezed(sliced(matrices, 2, n, n + 1), [2]), [1, 2]) for n in range(3))
    return along(places(3), 2, 4) * across + along(places(2), 1, 4) * down + shift
