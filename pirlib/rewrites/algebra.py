"""Rewrites of operators on matrices."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.functions import real
from pirlib.rewrites.movement import padded
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    axes_of,
    concatenated,
    counted,
    equals,
    expanded_as,
    filled_like,
    gathered,
    index_of_extreme,
    is_static,
    reshaped,
    size_of,
    sliced,
    spread,
    total,
    unsqueezed,
    where,
)
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes, meaning
from pirlib.rewriting.site import Site

_LARGEST_INVERSE = 64


@meaning
def trace_diagonal(site: Site) -> bool:
    """3.0.0 sorts the two axes first, which mirrors the diagonal."""
    x = site.input(0)
    if site["offset"] == 0 or axes_of(x, [site["axis1"]]) < axes_of(x, [site["axis2"]]):
        return False
    site.replace([site.again(x, offset=-site["offset"])])
    return True


@meaning
def least_squares_residuals(site: Site) -> bool:
    """From 3.1.1 the residuals of a tall matrix are empty with `gelsy`, and without full rank unless with `gels`."""
    if site["driver"] == "gels" or not site.is_used(1):
        return False
    x = site.input(0)
    require(x.rank >= 2, "it takes no matrix")
    rows, columns = x.shape[-2:]
    is_known = is_static((rows, columns))
    if is_known and rows <= columns:
        return False
    if not (is_known if site.upgrading else site["driver"] == "gelsy"):
        site.warn(Code.RESULTS_DIFFER, "for some matrices the residuals are empty from 3.1.1, and not before")
        return False
    solution, _, *others = site.emit_again(site.op.operands, [result.type for result in site.op.results])
    residuals = _residuals(x, site.input(1), solution) if site.upgrading else site.constant(0, x.dtype, (0,))
    site.replace([solution, residuals, *others])
    return True


def _residuals(x: Tensor, y: Tensor, solution: Tensor) -> Tensor:
    fitted = x.builder.emit("matmul", [x, solution], y.dtype, y.shape)
    return total((fitted - y).then("square"), [-2], keepdim=False)


@decomposes("diag")
def diagonal(site: Site) -> Tensor:
    x = site.input(0)
    down, right = max(-site["offset"], 0), max(site["offset"], 0)
    if x.rank == 2:
        steps = counted((size_of(x, 0) - down).at_most(size_of(x, 1) - right))
        return gathered(reshaped(x, (DYNAMIC,)), 0, (steps + down) * size_of(x, 1) + steps + right)
    x = reshaped(x, (DYNAMIC,))
    positions = counted(size_of(x, 0) + down + right)
    rows = unsqueezed(positions, [1])
    is_on_it = equals(positions - rows, site["offset"])
    values = expanded_as(unsqueezed(padded(x, 0, down, right, 0), [1]), is_on_it)
    return where(is_on_it, values, filled_like(values, site["padding_value"]))


@decomposes("inverse")
def eliminated(site: Site) -> Tensor:
    """Gauss-Jordan with partial pivoting, step by step, so that a consumer folds the inverse of a constant."""
    x = real(site)
    size, across, down = x.shape[-1], x.rank - 1, x.rank - 2
    require(0 < size <= _LARGEST_INVERSE, f"its matrix may have more than {_LARGEST_INVERSE} rows")
    numbers = unsqueezed(counted(site.integers([size])), [1])
    rows = concatenated([x, spread(equals(numbers - reshaped(numbers, (size,)), 0).cast(x.dtype), x)], across)
    pivots: list[Tensor] = []
    taken = filled_like(sliced(x, across, 0, 1), 0)
    for step in range(size):
        column = sliced(rows, across, step, step + 1)
        best = index_of_extreme("argmax", abs(column) * (1 - taken) - taken, down, keepdim=True)
        pivots.append(pivot := equals(numbers - best, 0).cast(x.dtype))
        row = total(rows * pivot, [down], keepdim=True) / total(column * pivot, [down], keepdim=True)
        rows = (rows - column * row) * (1 - pivot) + pivot * row
        taken = taken + pivot
    inverse = sliced(rows, across, size, 2 * size)
    return concatenated([total(inverse * pivot, [down], keepdim=True) for pivot in pivots], down)
