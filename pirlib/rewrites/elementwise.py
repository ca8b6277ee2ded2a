"""Rewrites of operators that work element by element."""

from __future__ import annotations

import math

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import next_float32
from pirlib.rewrites.dtypes import widened_for
from pirlib.rewriting.builder import Tensor, broadcast
from pirlib.rewriting.effects import out_of_place_name
from pirlib.rewriting.formulas import expanded_as, filled_like, is_static, unsqueezed, where
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import meaning, rewrite
from pirlib.rewriting.site import Site

_MAX_DECIMALS = {DataType.FLOAT64: 308, DataType.FLOAT16: 4}


def _round(x: Tensor) -> Tensor:
    return x.then("round", decimals=0)


def _with_ties_at(x: Tensor, tie: Tensor) -> Tensor:
    # Not `equal`, which on a CPU takes floats within 1e-8 of each other for equal.
    rounded = _round(x)
    return where((rounded - x).then("abs") >= 0.5, tie, rounded)


def half_to_even(x: Tensor) -> Tensor:
    """Right whichever way the release's own `round` breaks ties."""
    return _with_ties_at(x, _round(x / 2) * 2)


def _half_away_from_zero(x: Tensor) -> Tensor:
    return _with_ties_at(x, x + (x - x.then("trunc")))


@meaning
def round_ties(site: Site) -> bool:
    """`round` takes halves away from zero in 3.0.0, and to the even neighbour from 3.1.0."""
    x = site.input(0)
    decimals = site["decimals"]
    if x.dtype.is_integer:
        return False
    require(not x.dtype.is_complex, "the tensor is complex")
    require(abs(decimals) <= _MAX_DECIMALS.get(x.dtype, 38), f"10^{abs(decimals)} overflows {x.dtype.short_name}")
    rounded = _half_away_from_zero if site.upgrading else half_to_even
    power = 10.0 ** abs(decimals)
    if decimals == 0:
        site.replace([rounded(x)])
    else:
        site.replace([rounded(x * power) / power if decimals > 0 else rounded(x / power) * power])
    return True


@meaning
def hardshrink_bound(site: Site) -> bool:
    """A value exactly at the threshold is zeroed before 3.1.1, and kept from then on."""
    x = site.input(0)
    threshold = site["threshold"]
    if not 0 <= threshold < math.inf:
        return False
    if x.dtype is DataType.FLOAT32 and threshold:
        site.replace([site.again(x, threshold=next_float32(threshold, 1 if site.upgrading else -1))])
    else:
        is_kept = abs(x) > threshold if site.upgrading else abs(x) >= threshold
        site.replace([site.inputs()[-1] * is_kept.cast(x.dtype)])
    return True


@meaning
def nextafter_broadcast(site: Site) -> bool:
    """3.0.0 takes operands of one shape. It lets a 0-D one through, and then reads beyond it."""
    x, y = site.inputs()
    if site.upgrading:
        if x.rank != y.rank:
            site.warn(Code.RESULTS_DIFFER, "3.0.0 did not broadcast, and gave garbage; later releases do")
        return False
    if x.shape == y.shape and is_static(x.shape):
        return False
    model = x + y
    site.replace([expanded_as(x, model).then("nextafter", expanded_as(y, model))])
    return True


@meaning
def heaviside_order(site: Site) -> bool:
    """3.0.0 swaps the operands if the first has fewer axes."""
    x, y = site.inputs()
    if x.rank >= y.rank:
        return False
    operands = [y, x] if site.upgrading else [unsqueezed(x, range(y.rank - x.rank)), y]
    site.replace(site.emit_again(operands, [site.output_type()]))
    return True


@rewrite
def rint(site: Site) -> list[Tensor]:
    """The release before has a `round` that takes halves to the even neighbour too."""
    (x,) = site.inputs()
    return [x if x.dtype.is_integer else _round(x)]


@rewrite
def out_of_place(site: Site) -> list[Tensor]:
    """The same operator without the underscore. `Site.replace` checks that nothing reads the input afterwards."""
    types = [result.type for result in site.op.results]
    return site.emit_again(site.op.operands, types, out_of_place_name(site.op.name))


def broadcast_mask(mask: Tensor, x: Tensor) -> Tensor:
    """Give the mask the shape of the result: either of the two may be the larger."""
    if is_static(mask.shape) and mask.shape == broadcast(mask.shape, x.shape):
        return mask
    return mask | filled_like(x, 0, DataType.BOOL)


@rewrite
def masked_fill(site: Site) -> list[Tensor]:
    x, mask, value = site.inputs()
    require(mask.dtype is DataType.BOOL, "the mask is not bool")
    wide = widened_for(site, x, "where")
    mask = broadcast_mask(mask, wide)
    if value.rank > mask.rank:
        value = site.emit("reshape", [value, site.integers([])], value.dtype, ())
    return [where(mask, expanded_as(value.cast(wide.dtype), mask), expanded_as(wide, mask)).cast(x.dtype)]


@rewrite
def trunc_divide(site: Site) -> list[Tensor]:
    x, y = site.inputs()
    require(x.dtype is y.dtype, "the operands differ in dtype")
    dividend = widened_for(site, x, "divide", "trunc")
    quotient = dividend / y.cast(dividend.dtype)
    if x.dtype.is_integer:
        return [quotient.cast(x.dtype)]  # The integer kernel is C's division, which truncates.
    return [quotient.then("trunc").cast(x.dtype)]


@rewrite
def closed_range(site: Site) -> list[Tensor]:
    """`range_v2` includes its end: `arange` up to half a step beyond the last element gives the same."""
    result = site.output_type()
    start, end, step = (bound.cast(result.dtype) for bound in site.inputs())
    if result.dtype.is_integer:
        beyond = start + ((end - start) / step + 1) * step
    else:
        beyond = start + (((end - start) / step + 1).then("trunc") - 0.5) * step
    bounds = [start, beyond, step]
    return [site.emit("arange", bounds, result.dtype, result.shape, dtype=site["dtype"], place=site["place"])]
