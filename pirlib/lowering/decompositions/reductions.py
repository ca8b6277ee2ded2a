"""Reductions."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pirlib.lowering.decompositions.functions import real
from pirlib.lowering.registry import decomposes
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import axes_of, power, reduced, size_of, squeezed, total
from pirlib.rewriting.matching import code_for_ties, require
from pirlib.rewriting.site import Site


def _norm(x: Tensor, order: float, axes: Sequence[int], *, keepdim: bool) -> Tensor:
    size = abs(x)
    if math.isinf(order):
        return reduced("max" if order > 0 else "min", size, axes, keepdim=keepdim)
    if order == 0:
        return total((size > 0).cast(x.dtype), axes, keepdim=keepdim)
    if order == 1:
        return total(size, axes, keepdim=keepdim)
    return power(total(power(size, order), axes, keepdim=keepdim), 1 / order)


@decomposes("amax", "amin")
def extreme(site: Site) -> Tensor:
    """They differ from `max` and `min` only in the gradient."""
    return reduced(site.op.name[-3:], site.input(0), site["axis"], keepdim=site["keepdim"])


@decomposes("mean_all")
def mean_all(site: Site) -> Tensor:
    return reduced("mean", site.input(0), [], keepdim=False)


@decomposes("logsumexp")
def logsumexp(site: Site) -> Tensor:
    x = real(site)
    axes = axes_of(x, [] if site["reduce_all"] else site["axis"])
    largest = reduced("max", x, axes, keepdim=True)
    result = total((x - largest).then("exp"), axes, keepdim=True).then("log") + largest
    return result if site["keepdim"] or not axes else squeezed(result, axes)


@decomposes("p_norm")
def p_norm(site: Site) -> Tensor:
    return _norm(real(site), site["porder"], [] if site["asvector"] else [site["axis"]], keepdim=site["keepdim"])


@decomposes("frobenius_norm")
def frobenius_norm(site: Site) -> Tensor:
    return _norm(real(site), 2, [] if site["reduce_all"] else site.known("axis"), keepdim=site["keep_dim"])


@decomposes("dist")
def distance(site: Site) -> Tensor:
    return _norm(real(site) - site.input(1), site["p"], [], keepdim=False)


@decomposes("argsort")
def argsort(site: Site) -> list[Tensor]:
    x = site.input(0)
    require(x.rank, "the tensor has no axis")
    (axis,) = axes_of(x, [site["axis"]])
    if site.is_used(1):
        site.warn(code_for_ties(x.dtype), "equal elements may come in another order")
    types = [site.output_type(0), site.output_type(1)]
    return site.emit_many("topk", [x, size_of(x, axis)], types, axis=axis, largest=site["descending"], sorted=True)
