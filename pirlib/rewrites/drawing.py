"""Random choices, from uniform numbers. They keep their distribution, but are other draws than Paddle's."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import Shape
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    concatenated,
    index_of_extreme,
    largest,
    reshaped,
    shape_of,
    size_of,
    unsqueezed,
)
from pirlib.rewriting.registry import decomposes
from pirlib.rewriting.site import Site


def _uniform(site: Site, sizes: Tensor, shape: Shape) -> Tensor:
    """From 0 to before 1."""
    bounds = (site.constant(bound, DataType.FLOAT32, (1,), on_cpu=True) for bound in (0, 1))
    return site.emit("uniform", [sizes, *bounds], DataType.FLOAT32, shape, dtype=DataType.FLOAT32, seed=0)


@decomposes("multinomial")
def raced(site: Site) -> Tensor:
    """Each class arrives after an exponential time with its weight for the rate. The first to arrive are drawn."""
    weights = real(site).cast(DataType.FLOAT32)
    count = reshaped(site.input(1), (1,)).cast(DataType.INT64)
    sizes, shape = shape_of(weights), weights.shape
    if site["replacement"]:  # A race for each draw.
        *rows, classes = (size_of(weights, axis) for axis in range(weights.rank))
        sizes, shape = concatenated([*rows, count, classes]), (*site.output_type().shape, shape[-1])
        weights = unsqueezed(weights, [weights.rank - 1])
    speeds = weights / -_uniform(site, sizes, shape).at_least(1e-30).then("log")
    if site["replacement"]:
        return index_of_extreme("argmax", speeds, speeds.rank - 1, keepdim=False)
    return largest(speeds, count)[1]


@decomposes("randint")
def drawn_integers(site: Site) -> Tensor:
    result = site.output_type()
    span: int = site["high"] - site["low"]
    steps = (_uniform(site, site.vector("shape"), result.shape) * span).then("floor").at_most(span - 1)
    return steps.cast(result.dtype) + float(site["low"])
