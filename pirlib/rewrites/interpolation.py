"""Interpolation, spelled as Paddle's kernels compute it: positions in float32, and a gather for each neighbour."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, Shape, TensorType
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    along,
    concatenated,
    counted,
    filled_like,
    gathered,
    reshaped,
    size_of,
    sizes_of,
    sliced,
    where,
)
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, rewrite, wrapper
from pirlib.rewriting.site import Site

OUT_SIZE, SIZE_TENSOR, SCALE_TENSOR = 1, 2, 3
_LONG_AXIS = 32
_CUBIC_SHARPNESS = -0.75
_Weigh = Callable[[Tensor, Tensor], Tensor]


def resized_type(match: Match) -> TensorType | None:
    """A gradient shows it in its last operand."""
    is_gradient = match.op.name.endswith("_grad")
    return match.editor.tensor_type(match.op.operands[-1] if is_gradient else match.op.results[0])


def declared_sizes(match: Match) -> list[tuple[int, int]]:
    """Each spatial axis, before and after."""
    resized = resized_type(match)
    return list(zip(match.spatial(match.input_shape(0)), match.spatial(resized.shape), strict=False)) if resized else []


def deciding_scales(match: Match) -> list[float]:
    """The attribute, unless an operand overrides it."""
    return [] if any(map(match.is_given, (OUT_SIZE, SIZE_TENSOR, SCALE_TENSOR))) else match["scale"]


def is_centred(match: Match) -> bool:
    """Say whether a blend samples at the centres of pixels."""
    return not match["align_corners"] and ("cubic" in match.op.name or match["align_mode"] == 0)


def may_shrink_around_centres(match: Match) -> bool:
    """Only then do programs differ on an output of size 1. Otherwise all take the first element."""
    return is_centred(match) and min(deciding_scales(match), default=0) < 1


def spatial_axes(match: Match) -> Shape:
    return match.spatial(tuple(range(len(match.input_shape(0)))))


def _output_sizes(match: Match) -> list[int]:
    """-1 where it is computed. The result's type can say less than the attributes do."""
    if any(map(match.is_given, (OUT_SIZE, SIZE_TENSOR, SCALE_TENSOR))) or match["scale"]:
        return list(match.spatial(match.shape(match.op.results[0])))
    return _stated_sizes(match)


def _stated_sizes(match: Match) -> list[int]:
    return [match[name] for name in ("out_d", "out_h", "out_w")][2 - len(match.input_shape(0)) :]


@condition
def resizes_to_one(match: Match) -> bool:
    """Paddle then takes the first element, where others take the middle."""
    return 1 in _output_sizes(match)


def resizes_by_a_fraction(match: Match) -> bool:
    """Say whether a scale is given that is no whole number."""
    return match.is_given(SCALE_TENSOR) or not all(scale.is_integer() for scale in match["scale"])


@condition
def does_not_repeat_evenly(match: Match) -> bool:
    """Only where every element is repeated equally often do all programs pick the same neighbour."""
    if match["align_corners"] or len(match.input_shape(0)) != 4 or resizes_by_a_fraction(match):
        return True
    if match["scale"] and not match.is_given(OUT_SIZE) and not match.is_given(SIZE_TENSOR):
        return False
    pairs = zip(match.spatial(match.input_shape(0)), _output_sizes(match), strict=True)
    return not all(min(before, after) > 0 and after % before == 0 for before, after in pairs)


@rewrite
def resampled(site: Site) -> Tensor:
    return resampled_with(site, Tensor.__mul__)


def resampled_with(site: Site, weigh: _Weigh, *, centres_a_lone_sample: bool = False) -> Tensor:
    x = site.input(0)
    require("float" in x.dtype.short_name or "nearest" in site.op.name, f"it blends {x.dtype.short_name}")
    if x.dtype is DataType.FLOAT64 and "nearest" not in site.op.name:
        site.warn(Code.PRECISION_LOST, "its formula weighs the neighbours in float32, and the tensor is float64")
    axes = _axes(site, x)
    if not centres_a_lone_sample:
        axes = [axis._replace(step=axis.step * (axis.after > 1).cast(DataType.FLOAT32)) for axis in axes]
    if resizes_by_a_fraction(site):  # Where no size changes, the kernels copy, whatever the scale.
        changes = reduce(Tensor.__or__, (abs(axis.after - axis.before) > 0 for axis in axes))
        axes = [axis._replace(step=where(changes, axis.step, filled_like(axis.step, 1))) for axis in axes]
    for axis in reversed(axes):  # A gather along the last axis is the slowest, so it gets the tensor before it grows.
        x = _along_one_axis(site, x, axis, weigh)
    return x


class _Axis(NamedTuple):
    position: int
    before: Tensor
    after: Tensor
    step: Tensor


def _axes(site: Site, x: Tensor) -> list[_Axis]:
    return [_axis(site, x, position, number) for number, position in enumerate(spatial_axes(site))]


def _axis(site: Site, x: Tensor, position: int, number: int) -> _Axis:
    before = size_of(x, position).cast(DataType.FLOAT32)
    scale = _scale(site, number)
    after = _size(site, number, scale and (before * scale).then("floor"))
    if site["align_corners"]:
        step = (before - 1) / (after - 1).at_least(1)
    elif scale:
        step = site.constant(1, DataType.FLOAT32, (1,)) / scale
    else:
        step = before / after
    return _Axis(position, before, after, step)


def _along_one_axis(site: Site, x: Tensor, resizing: _Axis, weigh: _Weigh) -> Tensor:
    axis, before, after, step = resizing
    places = counted(after).cast(DataType.FLOAT32)

    def at(positions: Tensor) -> Tensor:
        return gathered(x, axis, positions.at_least(0).at_most(before - 1).cast(DataType.INT64))

    if "nearest" in site.op.name:
        return at((places * step + 0.5 if site["align_corners"] else places * step).then("floor"))
    is_cubic = "cubic" in site.op.name
    positions = (places + 0.5) * step - 0.5 if is_centred(site) else places * step
    positions = positions if is_cubic else positions.at_least(0)
    left = positions.then("floor")
    beyond = positions - left
    weights = _cubic_weights(beyond) if is_cubic else {0: 1 - beyond, 1: beyond}
    terms = [weigh(at(left + offset), along(weight.cast(x.dtype), axis, x.rank)) for offset, weight in weights.items()]
    return reduce(Tensor.__add__, terms)


def _cubic_weights(beyond: Tensor) -> dict[int, Tensor]:
    a = _CUBIC_SHARPNESS

    def near(distance: Tensor) -> Tensor:
        return (distance * (a + 2) - (a + 3)) * distance * distance + 1

    def far(distance: Tensor) -> Tensor:
        return ((distance * a - 5 * a) * distance + 8 * a) * distance - 4 * a

    return {-1: far(beyond + 1), 0: near(beyond), 1: near(1 - beyond), 2: far(2 - beyond)}


def _scale(site: Site, number: int) -> Tensor | None:
    """A list of sizes overrides every scale, but a tensor of sizes leaves the step to it."""
    if site.is_given(SIZE_TENSOR):
        return None
    if scales := site.optional_input(SCALE_TENSOR):
        require(DYNAMIC not in scales.shape, "the number of its scales is not known")
        flat = reshaped(scales, scales.shape or (1,)).cast(DataType.FLOAT32)
        return flat if flat.shape == (1,) else sliced(flat, 0, number, number + 1)
    is_complete = len(site["scale"]) >= len(site.input_shape(0)) - 2
    return site.constant(site["scale"][number], DataType.FLOAT32, (1,)) if is_complete else None


def _size(site: Site, number: int, by_scale: Tensor | None) -> Tensor:
    if site.is_given(SIZE_TENSOR):
        return reshaped(site.members(SIZE_TENSOR)[number], (1,)).cast(DataType.FLOAT32)
    if sizes := site.optional_input(OUT_SIZE):
        return sliced(sizes, 0, number, number + 1).cast(DataType.FLOAT32)
    return by_scale or site.constant(_stated_sizes(site)[number], DataType.FLOAT32, (1,))


@condition
def has_a_size_and_a_scale(match: Match) -> bool:
    return bool(match["scale"]) and (match.is_given(OUT_SIZE) or match.is_given(SIZE_TENSOR) or match["out_w"] > 0)


@condition
def steps_inexactly_along_a_long_axis(match: Match) -> bool:
    """Far out, two ways of computing a position in float32 differ by more than the tolerance."""
    corner = int(match["align_corners"])
    pairs = zip(match.spatial(match.input_shape(0)), _output_sizes(match), strict=True)
    return any(
        before > _LONG_AXIS and after > 1 and (before - corner) * 1024 % (after - corner) for before, after in pairs
    )


@condition
def may_resize_to_one(match: Match) -> bool:
    return may_shrink_around_centres(match) and DYNAMIC in _output_sizes(match)


@wrapper
def from_the_first_line(site: Site) -> Tensor:
    if "bilinear" not in site.op.name or not (site.is_given(OUT_SIZE) or site.is_given(SIZE_TENSOR)):
        return resampled_with(site, Tensor.__mul__)
    return with_one_line_left(site)


def with_one_line_left(site: Site) -> Tensor:
    """Where a given size turns out to be 1, only the first element is left to sample. That keeps the fast kernel."""
    x, axes = site.input(0), spatial_axes(site)
    before = sizes_of(x, axes)
    ends = where(_given_sizes(site) > 1, before, filled_like(before, 1))
    return site.again(_cut(x, axes, site.integers([0] * len(axes)), ends))


def with_the_centre_left(site: Site) -> Tensor:
    """Likewise for the centre, which is the second of three samples."""
    x, axes = site.input(0), spatial_axes(site)
    is_kept, before = _given_sizes(site) > 1, sizes_of(x, axes)
    sizes = where(is_kept, before, filled_like(before, 3))
    margins = (~is_kept).cast(DataType.INT64)
    operands = [x, sizes.cast(DataType.INT32), None, None]
    (thirds,) = site.emit_again(operands, [TensorType.of(x.dtype, _of_any_size(x, axes))])
    return site.again(_cut(thirds, axes, margins, sizes - margins))


def _given_sizes(site: Site) -> Tensor:
    return concatenated([_size(site, number, None) for number in range(len(spatial_axes(site)))])


def _of_any_size(x: Tensor, axes: Shape) -> Shape:
    return tuple(DYNAMIC if axis in axes else size for axis, size in enumerate(x.shape))


def _cut(x: Tensor, axes: Shape, starts: Tensor, ends: Tensor) -> Tensor:
    attributes = {"axes": list(axes), "infer_flags": [-1] * len(axes), "decrease_axis": []}
    return x.builder.emit("slice", [x, starts, ends], x.dtype, _of_any_size(x, axes), **attributes)
