"""Where oneDNN's resampling, which always samples at pixel centres, gives other values than the executor's."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.interpolation import (
    SCALE_TENSOR,
    deciding_scales,
    declared_sizes,
    is_centred,
    resampled_with,
    spatial_axes,
)
from pirlib.rewrites.interpolation_scales import is_plain_scale
from pirlib.rewrites.predictor.dependence import is_folded
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import counted, expanded_as, gathered, size_of
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, cure


@cure
def by_gathering(site: CureSite) -> None:
    """The weights are expanded, because oneDNN is many times slower where it broadcasts along these axes."""
    is_exact = not site.is_given(SCALE_TENSOR) and all(map(is_plain_scale, site["scale"]))
    require(is_exact or site.release.is_before("3.3.0"), "from 3.3.0 the executor scales in float64")
    require(not is_folded(site.op, site.editor), "the predictor folds it before it drops what nothing reads")
    if _only_repeats(site):
        site.bypass(lambda: _repeated(site))
    else:
        site.bypass(lambda: resampled_with(site, lambda x, weights: x * expanded_as(weights, x)))


def _only_repeats(resize: Match) -> bool:
    scales = deciding_scales(resize)
    is_nearest = resize.op.name == "pd_op.nearest_interp" and not resize["align_corners"]
    return is_nearest and len(scales) == len(declared_sizes(resize)) and all(map(_repeats_evenly, scales))


def _repeated(site: CureSite) -> Tensor:
    """Its positions are integers: oneDNN sets up each operator on floats anew at every request."""
    x = site.input(0)
    for axis, scale in reversed(list(zip(spatial_axes(site), site["scale"], strict=True))):
        copies = site.constant(scale, DataType.INT64, (1,))
        x = gathered(x, axis, counted(size_of(x, axis) * copies).then("floor_divide", copies))
    return x


@condition
def may_resample_otherwise(resize: Match) -> bool:
    differs = _may_resize_by_a_fraction if resize.op.name == "pd_op.nearest_interp" else _may_sample_off_pixel_centres
    return _may_spread_one_pixel(resize) or differs(resize)


def _may_spread_one_pixel(resize: Match) -> bool:
    """As after global pooling, or at the top of a pyramid on a small image. oneDNN crashes or returns garbage."""
    return all(before in (1, DYNAMIC) for before, _ in declared_sizes(resize))


def _may_resize_by_a_fraction(resize: Match) -> bool:
    """Nearest neighbours agree only if each pixel is repeated a whole number of times."""
    if resize["align_corners"]:
        return False
    if scales := deciding_scales(resize):
        return not all(map(_repeats_evenly, scales))
    stretched = [(before, after) for before, after in declared_sizes(resize) if before not in (0, 1)]
    return any(DYNAMIC in (before, after) or not _repeats_evenly(after / before) for before, after in stretched)


def _may_sample_off_pixel_centres(resize: Match) -> bool:
    sizes = declared_sizes(resize)
    if not is_centred(resize):
        return not all(before > 0 and before in (1, after) for before, after in sizes)
    ends = (1,) if deciding_scales(resize) else (1, DYNAMIC)
    if resize.is_given(SCALE_TENSOR) or any(before != 1 and after in ends for before, after in sizes):
        return True
    # The executor steps by 1 / scale, and oneDNN by the ratio of the sizes.
    scaled = zip(sizes, deciding_scales(resize), strict=False)
    return any(not _is_whole(scale if before == DYNAMIC else before * scale) for (before, _), scale in scaled)


def _is_whole(number: float) -> bool:
    return not 1e-4 < number % 1 < 1 - 1e-4


def _repeats_evenly(factor: float) -> bool:
    """The executor steps by 1 / factor in float32. If that is rounded down, it falls short of a pixel's first copy."""
    return factor.is_integer() and factor > 0 and to_float32(1 / factor) >= 1 / factor
