"""Operators that work element by element, and extremes."""

from __future__ import annotations

import math

from pirlib.rewrites.activations import softplus_up_to
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.constants import as_element
from pirlib.rewriting.formulas import copied, filled_like, reshaped, total, truncated, where
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, rewrite, wrapper
from pirlib.rewriting.site import Site


@rewrite
def usual_softplus(site: Site) -> Tensor:
    return softplus_up_to(float(site["threshold"]), real(site) * float(site["beta"])) / float(site["beta"])


@rewrite
def rounded_to_whole(site: Site) -> Tensor:
    x = real(site)
    power: float = 10.0 ** abs(site["decimals"])
    if site["decimals"] > 0:
        return (x * power).then("round", decimals=0) / power
    return (x / power).then("round", decimals=0) * power


@rewrite
def scaled(site: Site) -> Tensor:
    """Dropout in inference."""
    require(site["is_test"], "it drops elements at random, as in training")
    x = site.input(0)
    if site["mode"] == "upscale_in_train":
        return x
    return x * (1 - reshaped(site.input(2), (1,) if x.rank else ()).cast(x.dtype))


@rewrite
def floor_of_quotient(site: Site) -> Tensor:
    return (real(site) / site.input(1)).then("floor")


@rewrite
def between_its_bounds(site: Site) -> Tensor:
    x, lowest, highest = site.inputs()
    return x.at_least(reshaped(lowest, ()).cast(x.dtype)).at_most(reshaped(highest, ()).cast(x.dtype))


@wrapper
def passing_nan_on(site: Site) -> Tensor:
    """The sum of the NaNs alone is 0 where there is none. Lite has no `isnan`, and to OpenVINO NaN > 0."""
    x = site.input(0)
    nans = total(where((x < 1) | (-x < 1), filled_like(x, 0), x), site.known("axis"), keepdim=site["keepdim"])
    return site.again(x) + nans


@rewrite
def chosen_by_logic(site: Site) -> Tensor:
    """`where` on bools."""
    condition, then, otherwise = site.inputs()
    return (condition & then) | (~condition & otherwise)


@rewrite
def tanh_gelu(site: Site) -> Tensor:
    x = real(site)
    return x * 0.5 * ((x * (x * x * 0.044715 + 1) * math.sqrt(2 / math.pi)).then("tanh") + 1)


@rewrite
def by_ordering(site: Site) -> Tensor:
    """`equal` and `not_equal`."""
    x, y = site.inputs()
    is_equal = (x >= y) & (y >= x)
    return ~is_equal if site.op.name.endswith("not_equal") else is_equal


@rewrite
def as_arithmetic(site: Site) -> Tensor:
    """`scale`, whose kernel first brings both numbers to the dtype of the tensor."""
    x = site.input(0)
    known = site.numbers("scale")
    factor = (
        site.constant(as_element(known[0], x.dtype), x.dtype) if known else reshaped(site.input(1), ()).cast(x.dtype)
    )
    bias: float = as_element(site["bias"], x.dtype)
    return x * factor + bias if site["bias_after_scale"] else (x + bias) * factor


@rewrite
def by_comparison(site: Site) -> Tensor:
    """`maximum` and `minimum` of integers."""
    x, y = site.inputs()
    difference = x - y
    takes_x = difference > 0 if site.op.name.endswith("maximum") else difference < 0
    return y + difference * takes_x.cast(x.dtype)


@rewrite
def unchanged(site: Site) -> Tensor:
    """Rounding an integer, reducing one element, adding no axis, or setting no element."""
    return site.input(0).cast(site.output_type().dtype)


@rewrite
def truncated_twice(site: Site) -> Tensor:
    """`round` of a float32, with halves away from zero. From 2^23 on, up to infinity, there is no fraction."""
    x = site.input(0)
    return where(abs(x) < 2**23, truncated(x + (x - truncated(x))), x)


@rewrite
def exactly_divided(site: Site) -> Tensor:
    """`floor_divide` of integers: without the remainder, every way of rounding gives the same."""
    x, y = site.inputs()
    shape = site.output_type().shape
    return (x - site.emit("remainder", [x, y], x.dtype, shape)) / y


@rewrite
def less_the_quotient(site: Site) -> Tensor:
    """`remainder` of integers."""
    x, y = site.inputs()
    return x - site.emit("floor_divide", [x, y], x.dtype, site.output_type().shape) * y


@wrapper
def on_a_copy(site: Site) -> Tensor:
    return site.again(copied(site.input(0)))


@wrapper
def by_magnitudes(site: Site) -> Tensor:
    """`divide` of integers: without signs, rounding down is rounding toward zero."""
    x, y = site.inputs()
    (quotient,) = site.emit_again([abs(x), abs(y)], [site.output_type()])
    return quotient * x.then("sign") * y.then("sign")


@condition
def has_a_fractional_bound(match: Match) -> bool:
    return any(bound % 1 > 0 for name in ("min", "max") for bound in match.numbers(name) or ())


@rewrite
def with_whole_bounds(site: Site) -> list[Tensor]:
    """`clip` of integers."""
    x, *bounds = site.inputs()
    numbers = (site.known(name)[0] for name in ("min", "max"))
    whole = [
        site.constant(math.modf(number)[1], bound.dtype, (1,), on_cpu=True)
        for number, bound in zip(numbers, bounds, strict=True)
    ]
    return site.emit_again([x, *whole], [site.output_type()])
