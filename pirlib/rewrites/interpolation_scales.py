"""Keep an interpolation's output size and sampling across 3.3.0, where `scale` became a float64.

    output size     before: int(float32(size * scale))     after: int(size * scale), in float64
    sampling step   float32(1 / scale) on both sides, so it follows the scale's last digits

Widening 0.7 to 0.699999988 turns a size of 7 into 6; writing 0.7 instead can move the step.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import next_float32, shortest_decimal, to_float32
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.interpolation import (
    OUT_SIZE,
    SCALE_TENSOR,
    SIZE_TENSOR,
    declared_sizes,
    is_centred,
    may_shrink_around_centres,
    resampled_with,
    resized_type,
    with_one_line_left,
    with_the_centre_left,
)
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.registry import meaning
from pirlib.rewriting.site import Site

_MAX_SIMULATED = 1 << 16
_LONG_AXIS = 150
"""Up to this size, float32 results of the two linear kernels were measured to agree within 1e-5."""


def is_plain_scale(scale: float) -> bool:
    """With ten significant bits or fewer, its product with any size up to 16,384 is exact in float32."""
    return math.isfinite(scale) and (math.frexp(scale)[0] * 1024).is_integer()


def _output_size(size: int, scale: float, *, in_float32: bool) -> int:
    product = to_float32(size * scale) if in_float32 else size * scale
    return int(product) if math.isfinite(product) else DYNAMIC


class _Axis(NamedTuple):
    """One spatial axis, with its scale as the start release reads it."""

    site: Site
    size: int
    scale: float

    @property
    def output_size(self) -> int:
        return _output_size(self.size, self.scale, in_float32=self.site.upgrading)

    def candidates(self) -> Iterator[float]:
        """Scales for the end release, the least surprising first."""
        if self.site.upgrading:
            yield from (self.scale, shortest_decimal(self.scale))
            if self.size > 0:
                yield math.nextafter(self.output_size / self.size, math.inf)
        else:
            yield from (next_float32(self.scale, steps) for steps in (0, 1, -1, 2, -2))

    def keeps_size(self, scale: float) -> bool:
        return _output_size(self.size, scale, in_float32=not self.site.upgrading) == self.output_size

    def keeps_sampling(self, scale: float) -> bool:
        old = to_float32(1 / self.scale)
        new = to_float32(1 / scale) if scale > 0 else math.inf
        if old == new or self.site["align_corners"]:
            return True
        if "nearest" not in self.site.op.name or self.size < 0 or not 0 <= self.output_size <= _MAX_SIMULATED:
            return False
        return all(int(to_float32(old * i)) == int(to_float32(new * i)) for i in range(self.output_size))


@meaning
def interpolation(site: Site) -> bool:
    _warn_of_rounding(site)
    if _may_shrink_to_one(site):
        if kept := _sampled_as_before(site):
            site.replace(kept)
            return True
        site.warn(Code.RESULTS_DIFFER, "an output of size 1 takes the first pixel before 3.3.0, and the centre after")
    given = [bool(operand.id) for operand in site.op.operands]
    if given[SIZE_TENSOR]:
        return False
    if given[SCALE_TENSOR]:
        scale = site.number(SCALE_TENSOR)
        if not given[OUT_SIZE] and (scale is None or not is_plain_scale(scale)):
            site.warn(Code.SIZE_MAY_DIFFER, "the scale is a tensor, and 3.3.0 computes the size from it in float64")
        return False
    scales = site["scale"]
    output = resized_type(site)
    if scales and output and len(scales) < len(site.spatial(output.shape)):
        return site.upgrading and _set_scales(site, [])  # The old kernels ignore it; the new ones fail on it.
    if all(map(is_plain_scale, scales)) or not all(1e-30 < scale < 1e30 for scale in scales):
        return False
    sizes = site.spatial(site.input(0).shape)
    axes = [_Axis(site, size, scale) for size, scale in zip(sizes, scales, strict=False)]
    return _rescale(site, axes, scales[len(axes) :], sized=given[OUT_SIZE])


def _rescale(site: Site, axes: list[_Axis], unused: list[float], *, sized: bool) -> bool:
    chosen = [_choose(axis, sized=sized) for axis in axes]
    static = all(axis.size >= 0 for axis in axes)
    pin = static and not sized and not all(a.keeps_size(s) for a, s in zip(axes, chosen, strict=True))
    for axis, scale in zip(axes, chosen, strict=True):
        if is_plain_scale(axis.scale):
            continue
        if not (sized or pin) and (axis.size < 0 or not axis.keeps_size(scale)):
            site.warn(Code.SIZE_MAY_DIFFER, f"a size is dynamic, and float32 does not hold the scale {axis.scale:.7g}")
        elif not axis.keeps_sampling(scale):
            site.warn(Code.RESULTS_DIFFER, f"no float32 scale samples at the same positions as {axis.scale!r}")
    if pin:
        # `out_size` overrides the size, and leaves the step to the scale.
        site.set_operand(OUT_SIZE, site.integers([axis.output_size for axis in axes], DataType.INT32))
    by_retyping = [axis.scale if site.upgrading else to_float32(axis.scale) for axis in axes]
    return (chosen != by_retyping and _set_scales(site, chosen + unused)) or pin


def _choose(axis: _Axis, *, sized: bool) -> float:
    candidates = list(axis.candidates())
    if axis.size < 0 and not sized and axis.site.upgrading:
        return shortest_decimal(axis.scale)  # Of all choices, this changes the fewest sizes.
    sampling_alike = [scale for scale in candidates if axis.keeps_sampling(scale)]
    if axis.size < 0 or sized:
        return (sampling_alike if sized and sampling_alike else candidates)[0]
    return next(filter(axis.keeps_size, sampling_alike), (sampling_alike or candidates)[0])


def _set_scales(site: Site, scales: list[float]) -> bool:
    """Both ways, this runs while the attribute is a float64."""
    site.editor.touch(site.op)
    site.op.attributes["scale"] = Attribute.array(AttrKind.F64, scales)
    return True


def _kernel(site: Site) -> str:
    return site.op.name.removeprefix("pd_op.").replace("_interp", "")


def _may_shrink_to_one(site: Site) -> bool:
    if _kernel(site) not in ("linear", "trilinear", "trilinear_grad") or not may_shrink_around_centres(site):
        return False
    return any(before != 1 and after in (1, DYNAMIC) for before, after in declared_sizes(site))


def _sampled_as_before(site: Site) -> Tensor | None:
    if _kernel(site).endswith("_grad"):
        return None
    has_scale_tensor = site.is_given(SCALE_TENSOR)
    if (site.is_given(OUT_SIZE) or site.is_given(SIZE_TENSOR)) and not (site["scale"] or has_scale_tensor):
        return with_one_line_left(site) if site.upgrading else with_the_centre_left(site)
    # The formula works in float32, as the old kernels did.
    is_exact = site.upgrading or (not has_scale_tensor and all(map(is_plain_scale, site["scale"])))
    if is_exact and site.input(0).dtype is DataType.FLOAT32:
        return resampled_with(site, Tensor.__mul__, centres_a_lone_sample=not site.upgrading)
    return None


def _warn_of_rounding(site: Site) -> None:
    """3.3.0 also reworked the linear kernels, whatever the scale."""
    kernel = _kernel(site)
    if "linear" not in kernel or not (output := resized_type(site)):
        return
    half_pixel, sizes = is_centred(site), declared_sizes(site)
    if kernel == "linear" or (kernel == "bilinear" and half_pixel):
        # The error grows with the coordinate, and vanishes when the step is a power of two.
        is_long = any(n > _LONG_AXIS and after > 0 and math.frexp(n / after)[0] != 0.5 for n, after in sizes[:1])
        if (half_pixel and is_long) or output.dtype in (DataType.FLOAT64, DataType.UINT8):
            site.warn(
                Code.RESULTS_DIFFER, "3.3.0 rounds the sampling positions differently, which shows in this output"
            )


@meaning
def grid_ties(site: Site) -> bool:
    if site["mode"] == "nearest":
        site.warn(Code.RESULTS_DIFFER, "a grid point midway between two pixels takes the even one only from 3.2.0")
    return False
