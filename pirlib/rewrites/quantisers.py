"""Quantisers, as arithmetic on floats. The factors are applied in the kernels' order, since a rounding follows."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.rewrites.elementwise import half_to_even
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import along, reduced, reshaped, truncated
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes
from pirlib.rewriting.site import Site

_PER_TENSOR = -1
_TO_EVEN = 0


def _levels(site: Site, x: Tensor, scale: Tensor, lowest: int, highest: int) -> Tensor:
    factor = 1 / (scale + (~(scale > 1e-30)).cast(x.dtype) * 1e-6) * highest
    if site["round_type"] == _TO_EVEN:
        return half_to_even(factor * x).at_least(lowest).at_most(highest)
    scaled = factor * x.at_least(-scale).at_most(scale)
    return truncated(scaled + (scaled - truncated(scaled)))


def _stored_scale(site: Site, x: Tensor) -> Tensor:
    require(site["is_test"], "it updates its scale, as in training")
    axis = site["quant_axis"] if "quant_axis" in site.op.attributes else _PER_TENSOR
    scale = site.input(1).cast(x.dtype)
    return reshaped(scale, ()) if axis == _PER_TENSOR else along(scale, axis, x.rank)


@decomposes(
    "fake_quantize_dequantize_moving_average_abs_max",
    "fake_quantize_dequantize_abs_max",
    "fake_channel_wise_quantize_dequantize_abs_max",
)
def rounded_to_levels(site: Site) -> Tensor:
    x = real(site)
    if "moving" in site.op.name:
        scale = _stored_scale(site, x)
    else:
        channels = site["quant_axis"] if "channel" in site.op.name else None
        others = [axis for axis in range(x.rank) if axis != channels]
        scale = reduced("max", abs(x), others, keepdim=True) if others else abs(x)
    highest: int = 2 ** (site["bit_length"] - 1) - 1
    return _levels(site, x, scale, -highest - 1, highest) * scale / highest


@decomposes("quantize_linear")
def quantised(site: Site) -> Tensor:
    x = real(site)
    return x if site["only_observer"] else _levels(site, x, _stored_scale(site, x), site["qmin"], site["qmax"])


@decomposes("dequantize_linear")
def dequantised(site: Site) -> Tensor:
    x = site.input(0).cast(site.input(1).dtype)
    if site["only_observer"]:
        return x
    site.warn(Code.RESULTS_DIFFER, "Paddle 3 runs it with the kernel of `quantize_linear`, and the target does not")
    return x * _stored_scale(site, x) / float(site["qmax"])
