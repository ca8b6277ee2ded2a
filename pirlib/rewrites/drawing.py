"""Random choices, from uniform numbers. They keep their distribution, but are other draws than Paddle's."""

from __future__ import annotations

import math

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import Shape
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    largest,
    reshaped,
    shape_of,
)
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, decomposes, rewrite, wrapper
from pirlib.rewriting.site import Site


def _uniform(site: Site, sizes: Tensor, shape: Shape) -> Tensor:
    """From 0 to before 1."""
    bounds = (site.constant(bound, DataType.FLOAT32, (1,), on_cpu=True) for bound in (0, 1))
    return site.emit("uniform", [sizes, *bounds], DataType.FLOAT32, shape, dtype=DataType.FLOAT32, seed=0)


@condition
def draws_without_replacement(match: Match) -> bool:
    return not match["replacement"] and match.numbers("num_samples") != [1]


@rewrite
def raced(site: Site) -> Tensor:
    """Each class arrives after an exponential time with its weight for the rate. The first to arrive are drawn."""
    weights = real(site).cast(DataType.FLOAT32)
    times = -_uniform(site, shape_of(weights), weights.shape).at_least(1e-30).then("log")
    return largest(weights / times, reshaped(site.input(1), (1,)).cast(DataType.INT64))[1]


@wrapper
def from_logarithms(site: Site) -> Tensor:
    site.warn(Code.RESULTS_DIFFER, "it draws other random numbers, with the same distribution")
    return site.again(real(site).then("log"))


@condition
def is_inside_a_block(match: Match) -> bool:
    return bool(match.enclosing(match.op))


@decomposes("randint")
def drawn_integers(site: Site) -> Tensor:
    result = site.output_type()
    span: int = site["high"] - site["low"]
    steps = (_uniform(site, site.vector("shape"), result.shape) * span).then("floor").at_most(span - 1)
    return steps.cast(result.dtype) + float(site["low"])


@rewrite
def from_a_normal_draw(site: Site) -> Tensor:
    """`uniform`, through the distribution function of a normal number."""
    result = site.output_type()
    options = {"mean": 0.0, "std": 1.0, "seed": site["seed"], "dtype": DataType.FLOAT32}
    normal = site.emit("gaussian", [site.vector("shape")], DataType.FLOAT32, result.shape, **options)
    low, high = (reshaped(site.input(index), ()).cast(DataType.FLOAT32) for index in (1, 2))
    share = (((normal * math.sqrt(0.5)).then("erf") + 1) * 0.5).at_most(1 - 2**-24)
    return (low + share * (high - low)).cast(result.dtype)
