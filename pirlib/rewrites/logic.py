"""Tests of values, and choices between them."""

from __future__ import annotations

import math

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import counted, filled_like, is_nan, looped, reduced, reshaped, spread, unsqueezed, where
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes
from pirlib.rewriting.site import Site


@decomposes("isnan")
def isnan(site: Site) -> Tensor:
    """Only with `<`: OpenVINO's other comparisons hold for a NaN."""
    x = real(site)
    return ~((x < 1) | (-x < 1))


@decomposes("isinf")
def isinf(site: Site) -> Tensor:
    x = real(site)
    return ~(abs(x) < math.inf) & (-abs(x) < 0)


@decomposes("isfinite")
def isfinite(site: Site) -> Tensor:
    return abs(real(site)) < math.inf


@decomposes("bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not")
def bitwise(site: Site) -> Tensor:
    operands = site.inputs()
    result = site.output_type()
    if result.dtype is DataType.BOOL:
        return site.emit(site.op.name.replace("pd_op.bitwise", "logical"), operands, result.dtype, result.shape)
    if len(operands) == 1:
        return -1 - operands[0]
    require(result.dtype in (DataType.INT32, DataType.INT64), f"it computes in {result.dtype.short_name}")
    x, y = operands
    both = _common_bits(x, y)
    return {"and": both, "or": x - both + y, "xor": (x - both) + (y - both)}[site.op.name.rpartition("_")[2]]


def _common_bits(x: Tensor, y: Tensor) -> Tensor:
    """The lowest bit of each, until one has none left. So a mask of zeros and ones takes one turn."""
    nothing = filled_like(x * y, 0)
    x, y = x + nothing, y + nothing
    smaller = reduced("max", reshaped(abs(x).at_most(abs(y)), (DYNAMIC,)), [0], keepdim=True)
    is_signed = reduced("min", reshaped(x.at_most(y), (DYNAMIC,)), [0], keepdim=True) < 0
    bits = 8 * x.dtype.itemsize - 1
    turns = ((smaller > 1) | is_signed).cast(DataType.INT64) * (bits - 1) + 1

    def step(_: Tensor, x: Tensor, y: Tensor, weight: Tensor, found: Tensor) -> list[Tensor]:
        low_x, low_y = (each.then("remainder", each.builder.constant(2, each.dtype)) for each in (x, y))
        return [(x - low_x) / 2, (y - low_y) / 2, weight * 2, found + low_x * low_y * weight]

    x, y, weight, found = looped(turns, step, x, y, filled_like(nothing, 1), nothing)
    return found - x * y * weight  # What is left of a negative number is -1: its sign bit.


@decomposes("fmax", "fmin")
def extreme_ignoring_nan(site: Site) -> Tensor:
    x, y = site.inputs()
    extreme = x.at_least(y) if site.op.name.endswith("max") else x.at_most(y)
    if x.dtype.is_integer:
        return extreme
    x = spread(x, extreme)
    y = spread(y, extreme)
    return where(is_nan(x), y, where(is_nan(y), x, extreme))


@decomposes("heaviside")
def heaviside(site: Site) -> Tensor:
    x, at_zero = site.inputs()
    if x.rank < at_zero.rank and site.start.is_before("3.1.0"):
        x, at_zero = at_zero, x
    return (x > 0).cast(x.dtype) + (~(abs(x) > 0)).cast(x.dtype) * at_zero


@decomposes("sequence_mask")
def sequence_mask(site: Site) -> Tensor:
    lengths = site.input(0)
    count = reshaped(site.input(1), (1,)).cast(lengths.dtype)
    if (site.number("max_len") or 0) <= 0:  # Below 0, it stands for the length of the longest sequence.
        count = where(count < 0, reduced("max", reshaped(lengths, (DYNAMIC,)), [0], keepdim=True), count)
    positions = counted(count).cast(lengths.dtype)
    return (positions < unsqueezed(lengths, [lengths.rank])).cast(site.output_type().dtype)


@decomposes("assert")
def unchecked(site: Site) -> list[Tensor]:
    """Where the original runs, an assertion changes nothing."""
    return []
