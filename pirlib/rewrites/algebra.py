"""Rewrites of operators on matrices."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import axes_of, is_static, total
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import meaning
from pirlib.rewriting.site import Site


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
