"""Mathematical functions. Each formula keeps its relative precision near zero."""

from __future__ import annotations

import math

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import clipped, counted, filled_like, reshaped, truncated, where
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, decomposes
from pirlib.rewriting.site import Site

# erf(x) = tanh(x * P(x^2)), to a relative 1e-7: a minimax fit on [0, 4], beyond which a float32 holds 1.
_ERF_POLYNOMIAL = (
    1.41894005e-07,
    -5.66903185e-06,
    8.76398834e-05,
    -0.000619789588,
    -0.000191826938,
    0.102769055,
    1.12837927,
)
_ERF_SATURATED = 4.0


def real(site: Site) -> Tensor:
    """The first operand of a formula that is only right for floats."""
    x = site.input(0)
    require("float" in x.dtype.short_name, f"it computes in {x.dtype.short_name}")
    return x


@decomposes("square")
def square(site: Site) -> Tensor:
    x = site.input(0)
    return x * x


@decomposes("reciprocal")
def reciprocal(site: Site) -> Tensor:
    return 1 / real(site)


@decomposes("increment")
def increment(site: Site) -> Tensor:
    return site.input(0) + float(site["value"])


@decomposes("lerp")
def lerp(site: Site) -> Tensor:
    start, end, weight = site.inputs()
    return start + weight * (end - start)


@decomposes("trunc")
def trunc(site: Site) -> Tensor:
    x = site.input(0)
    return x if x.dtype.is_integer else truncated(x)


@decomposes("sign")
def sign(site: Site) -> Tensor:
    x = site.input(0)
    return (x > 0).cast(x.dtype) - (x < 0).cast(x.dtype)


@decomposes("copysign")
def copysign(site: Site) -> Tensor:
    """Only its reciprocal shows that a zero is negative."""
    x = real(site)
    y = site.input(1)
    return abs(x) * (1 - ((y < 0) | (1 / y < 0)).cast(x.dtype) * 2)


@decomposes("log2", "log10")
def logarithm(site: Site) -> Tensor:
    return real(site).then("log") / math.log(2 if site.op.name.endswith("2") else 10)


@decomposes("log1p")
def log1p(site: Site) -> Tensor:
    """Near zero, where `1 + x` loses digits, the series of 2 * atanh(x / (2 + x)) takes over."""
    x = real(site)
    ratio = x / (x + 2)
    squared = ratio * ratio
    series = ratio * ((squared * (2 / 5) + 2 / 3) * squared + 2)
    return where(abs(x) < 0.02, series, (x + 1).then("log"))


@decomposes("expm1")
def expm1(site: Site) -> Tensor:
    x = real(site)
    return (x * 0.5).then("tanh") * (x.then("exp") + 1)


@decomposes("logit")
def logit(site: Site) -> Tensor:
    x = real(site)
    p = clipped(x, site["eps"], 1 - site["eps"]) if site["eps"] else x
    return (p / (1 - p)).then("log")


@decomposes("erf")
def erf(site: Site) -> Tensor:
    x = clipped(real(site), -_ERF_SATURATED, _ERF_SATURATED)
    if x.dtype is DataType.FLOAT64:
        site.warn(Code.PRECISION_LOST, "its formula is right to 7 digits, and the tensor is float64")
    squared = x * x
    polynomial = squared * _ERF_POLYNOMIAL[0] + _ERF_POLYNOMIAL[1]
    for coefficient in _ERF_POLYNOMIAL[2:]:
        polynomial = polynomial * squared + coefficient
    return (x * polynomial).then("tanh")


@decomposes("tan")
def tan(site: Site) -> Tensor:
    x = real(site)
    return x.then("sin") / x.then("cos")


@decomposes("atan")
def atan(site: Site) -> Tensor:
    x = real(site)
    return x.then("atan2", filled_like(x, 1))


@decomposes("asin", "acos")
def arc_of_sine_or_cosine(site: Site) -> Tensor:
    x = real(site)
    other_side = ((1 - x) * (x + 1)).then("sqrt")
    return x.then("atan2", other_side) if site.op.name.endswith("asin") else other_side.then("atan2", x)


@decomposes("sinh")
def sinh(site: Site) -> Tensor:
    x = real(site)
    return x.then("tanh") * x.then("cosh")


@decomposes("cosh")
def cosh(site: Site) -> Tensor:
    grown = abs(real(site)).then("exp")
    return (grown + 1 / grown) * 0.5


@decomposes("asinh")
def asinh(site: Site) -> Tensor:
    x = real(site)
    size = abs(x)
    result = (size + size * (size / ((x * x + 1).then("sqrt") + 1))).then("log1p")
    return where(x < 0, -result, result)


@decomposes("acosh")
def acosh(site: Site) -> Tensor:
    x = real(site)
    return (x - 1 + (x - 1).then("sqrt") * (x + 1).then("sqrt")).then("log1p")


@decomposes("atanh")
def atanh(site: Site) -> Tensor:
    x = real(site)
    return (x.then("log1p") - (-x).then("log1p")) * 0.5


@condition
def may_step_by_a_fraction(match: Match) -> bool:
    start, stop, count = map(match.number, range(3))
    if None in (start, stop, count):
        return not (start == 1 and match.op.operands[1].id == match.op.operands[2].id)
    return bool(start % 1 or (stop - start) % max(count - 1, 1))


@decomposes("linspace")
def linspace(site: Site) -> Tensor:
    """As the kernel does, it steps from the nearer end. Where it then truncates, the last bit of a float64 counts."""
    dtype = site.output_type().dtype
    working = dtype if dtype is DataType.FLOAT32 else DataType.FLOAT64
    start, stop, count = (reshaped(operand, (1,)) for operand in site.inputs())
    start, stop, count = start.cast(dtype).cast(working), stop.cast(dtype).cast(working), count.cast(DataType.INT64)
    places = counted(count)
    step = (stop - start) / (count - 1).at_least(1).cast(working)
    rising, falling = start + places.cast(working) * step, stop - (count - 1 - places).cast(working) * step
    return where(places < (count / 2).at_least(1), rising, falling).cast(dtype)
