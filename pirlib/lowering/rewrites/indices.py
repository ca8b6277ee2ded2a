"""Negative indices, which Paddle 3 counts from the end."""

from __future__ import annotations

from pirlib.ir.types import DYNAMIC
from pirlib.lowering.registry import condition, wrapper
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.constants import known_numbers
from pirlib.rewriting.formulas import axes_of, reshaped, size_of, sizes_of
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.site import Site

_GIVING_POSITIONS = tuple(f"pd_op.{name}" for name in ("argmax", "argmin", "nonzero"))


@condition
def may_index_from_the_end(match: Match) -> bool:
    """The indices that a formula computes for another operator never do."""
    op = match.op
    if match.editor.original(op).name.rstrip("_") != op.name or match.made_by(1, *_GIVING_POSITIONS):
        return False
    if op.name == "pd_op.gather" and match.is_computed("axis"):
        return False
    indices = known_numbers(op.operands[1], match.editor.graph)
    return indices is None or min(indices, default=0) < 0


@wrapper
def with_indices_from_the_start(site: Site) -> list[Tensor]:
    x, indices = site.input(0), site.input(1)
    wrapped = indices + (indices < 0).cast(indices.dtype) * _sizes_indexed(site, x, indices).cast(indices.dtype)
    return site.emit_again([x, wrapped, *site.op.operands[2:]], [site.output_type()])


def _sizes_indexed(site: Site, x: Tensor, indices: Tensor) -> Tensor:
    match site.op.name.removeprefix("pd_op."):
        case "gather_nd" | "scatter_nd_add":
            require(indices.shape[-1] != DYNAMIC, "the number of axes that it indexes is not known")
            return sizes_of(x, range(indices.shape[-1]))
        case "scatter":
            axis = 0
        case "index_sample":
            axis = 1
        case "gather":
            (axis,) = site.known("axis")
        case _:
            axis = site["axis"]
    return reshaped(size_of(x, axes_of(x, [int(axis)])[0]), ())
