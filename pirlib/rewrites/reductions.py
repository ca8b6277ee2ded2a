"""Operators that reduce a tensor along some axes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pirlib.ir.dtypes import DataType
from pirlib.rewrites.dtypes import widened_for
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    axes_of,
    filled_like,
    in_full_precision,
    index_of_extreme,
    is_nan,
    is_static,
    mean,
    power,
    reduced,
    size_of,
    squeezed,
    total,
    where,
)
from pirlib.rewriting.matching import Match, code_for_ties, require
from pirlib.rewriting.registry import decomposes, meaning, rewrite
from pirlib.rewriting.site import Site

_ROW_BY_ROW = tuple(
    f"pd_op.{name}"
    for name in ("add", "subtract", "multiply", "divide", "exp", "scale", "full_like", "dropout", "reshape")
)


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
    if site.is_used(1) and not _only_groups_rows(site):
        site.warn(code_for_ties(x.dtype), "equal elements may come in another order")
    types = [site.output_type(0), site.output_type(1)]
    return site.emit_many("topk", [x, size_of(x, axis)], types, axis=axis, largest=site["descending"], sorted=True)


@rewrite
def median(site: Site) -> list[Tensor | None]:
    """`nanmedian`, except that a row with a NaN gives NaN, at the index of its first one."""
    (x,) = site.inputs()
    axes = site["axis"]
    keepdim = site["keepdim"]
    values, indices = site.emit_again(site.op.operands, [r.type for r in site.op.results], "pd_op.nanmedian")
    if x.dtype.is_integer:
        return [values, indices]
    missing = is_nan(x)
    nans = total(where(missing, x, filled_like(x, 0)), axes, keepdim=keepdim)
    if not site.is_used(1):
        return [values + nans, None]
    require(site["mode"] == "min" and len(axes) == 1, "its indices are used, and it is not a `min` along one axis")
    first_nan = index_of_extreme("argmax", missing.cast(DataType.INT32), axes[0], keepdim=keepdim)
    return [values + nans, where(is_nan(nans), first_nan, indices)]


@meaning
def median_ties(site: Site) -> bool:
    """Neither release takes the first or the last of several equal values. Gradients have a finding of their own."""
    readers = {user.name for user in site.editor.graph.users(site.op.results[1])} - {"pd_op.nanmedian_grad"}
    if readers:
        message = "where the median occurs twice, its index points at another one from 3.2.0"
        site.warn(code_for_ties(site.input(0).dtype), message)
    return False


@meaning
def integer_mean(site: Site) -> bool:
    """The mean of integers is rounded toward zero before 3.3.0, and down from then on."""
    x, indices, values = site.inputs()
    if site["reduce"] != "mean" or not x.dtype.is_integer or x.dtype is DataType.UINT8:
        return False

    def added(base: Tensor, updates: Tensor) -> Tensor:
        options = {"axis": site["axis"], "reduce": "add", "include_self": site["include_self"]}
        return base.then("put_along_axis", indices, updates, **options).cast(DataType.INT64)

    sums = added(x, values)
    counts = added(filled_like(x, 1), filled_like(values, 1))
    if site.upgrading:
        means = abs(sums).then("floor_divide", counts) * sums.then("sign")
    else:
        means = sums.then("floor_divide", counts)
    site.replace([means.cast(x.dtype)])
    return True


def _variance(site: Site) -> Tensor:
    x = in_full_precision(site.input(0))
    axes = site["axis"]
    centre = mean(x, axes)
    squares = total((x - centre).then("square"), axes, keepdim=site["keepdim"])
    # With fewer elements than the correction the kernel returns 0, which dividing by infinity gives too.
    sizes = tuple(x.shape[axis] for axis in axes_of(x, axes))
    if is_static(sizes):
        freedom = math.prod(sizes) - site["correction"]
        return squares / (freedom if freedom >= 0 else math.inf)
    elements, groups = (site.emit("numel", [t], DataType.INT64, ()).cast(DataType.FLOAT64) for t in (x, centre))
    degrees = (elements / groups - site["correction"]).cast(x.dtype)
    return squares / where(degrees >= 0, degrees, site.constant(math.inf, x.dtype))


@rewrite
def variance(site: Site) -> list[Tensor]:
    return [_variance(site).cast(site.output_type().dtype)]


@rewrite
def standard_deviation(site: Site) -> list[Tensor]:
    return [_variance(site).then("sqrt").cast(site.output_type().dtype)]


@rewrite
def nansum(site: Site) -> list[Tensor]:
    (x,) = site.inputs()
    result = site.output_type()
    if not (x.dtype.is_integer or x.dtype is DataType.BOOL):
        wide = widened_for(site, x, "where")
        x = where(is_nan(wide), filled_like(wide, 0), wide).cast(x.dtype)
    operands = [x, site.integers(site["axis"])]
    return [site.emit("sum", operands, result.dtype, result.shape, dtype=site["dtype"], keepdim=site["keepdim"])]


@rewrite
def extreme_with_index(site: Site) -> list[Tensor]:
    """`max_with_index` and `min_with_index`, as Paddle composes them for a CPU."""
    original = site.input(0)
    operator = "argmax" if "max" in site.op.name else "argmin"
    dim = site["dim"]
    is_number = isinstance(dim, int | float) and math.isfinite(dim)
    require(is_number and original.rank and not site["flatten"], "it has no single axis")
    x = in_full_precision(original)
    (axis,) = axes_of(x, [int(dim)])
    indices = index_of_extreme(operator, x, axis, keepdim=True)
    values = site.emit("take_along_axis", [x, indices], x.dtype, indices.shape, axis=axis).cast(original.dtype)
    if site["keepdim"]:
        return [values, indices]
    shape = x.shape[:axis] + x.shape[axis + 1 :]
    return [site.emit("squeeze", [t, site.integers([axis])], t.dtype, shape) for t in (values, indices)]


@rewrite
def slogdet(site: Site) -> list[Tensor]:
    """The older operator stacks the sign and the logarithm."""
    (x,) = site.inputs()
    require(not x.dtype.is_complex, "the older kernel gives NaN, not 0, as the sign of a singular complex matrix")
    stacked = site.emit("slogdet", [x], x.dtype, (2, *x.shape[:-2]))
    return [
        site.emit(
            "slice", [stacked, site.integers([row]), site.integers([row + 1])], x.dtype, x.shape[:-2],
            axes=[0], infer_flags=[1], decrease_axis=[0],
        )
        for row in (0, 1)
    ]  # fmt: skip


def _only_groups_rows(argsort: Match) -> bool:
    """Rows are sorted by a key, and pooled by it or put back. The order among equal keys then changes nothing."""
    graph = argsort.editor.graph
    keys, order = argsort.op.operands[0], argsort.op.results[1]
    pending = [op for op in graph.users(order) if not (op.name == "pd_op.gather" and op.operands[0].id == keys.id)]
    seen = set(pending)
    while pending:
        op = pending.pop()
        is_by_the_order = len(op.operands) > 1 and op.operands[1].id == order.id
        if op.name in _ROW_BY_ROW or (op.name == "pd_op.gather" and is_by_the_order):
            pending += (users := set(graph.users(op.results[0])) - seen)
            seen |= users
        elif op.name != "pd_op.segment_pool" and not (op.name == "pd_op.scatter" and is_by_the_order):
            return False
    return bool(seen)
