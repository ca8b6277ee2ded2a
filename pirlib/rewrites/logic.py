"""Tests of values, and choices between them."""

from __future__ import annotations

import math

from pirlib.ir.dtypes import DataType
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import is_nan, spread, unsqueezed, where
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
def bitwise_of_bools(site: Site) -> Tensor:
    operands = site.inputs()
    require(operands[0].dtype is DataType.BOOL, "the operands are integers")
    result = site.output_type()
    return site.emit(site.op.name.replace("pd_op.bitwise", "logical"), operands, result.dtype, result.shape)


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
    return (x > 0).cast(x.dtype) + (~(abs(x) > 0)).cast(x.dtype) * at_zero


@decomposes("sequence_mask")
def sequence_mask(site: Site) -> Tensor:
    lengths = site.input(0)
    (longest,) = site.known("max_len")
    require(longest > 0, "its length is that of the longest sequence")
    positions = site.integers(list(range(int(longest))), lengths.dtype)
    return (positions < unsqueezed(lengths, [lengths.rank])).cast(site.output_type().dtype)
