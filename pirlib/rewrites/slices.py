"""Slices and their bounds."""

from __future__ import annotations

from itertools import pairwise

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.rewriting.builder import Input, Tensor
from pirlib.rewriting.formulas import (
    TO_THE_END,
    axes_of,
    copied,
    equals,
    size_of,
    sliced,
    sliced_between,
)
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, rewrite, wrapper
from pirlib.rewriting.site import Site


@condition
def may_step_backwards(match: Match) -> bool:
    steps = match.numbers("strides" if "strided" in match.op.name else "steps")
    return steps is None or min(steps, default=1) < 0


@rewrite
def flipped_first(site: Site) -> Tensor:
    """Position `i` of an axis is position `-1 - i` of its mirror image, from whichever end it is counted."""
    x = site.input(0)
    steps = site.known("strides")
    starts, ends = (_mirrored_bounds(site, name, steps) for name in ("starts", "ends"))
    mirrored = x.then("flip", axis=[axis for axis, step in zip(site["axes"], steps, strict=True) if step < 0])
    operands = [mirrored, starts, ends, site.integers([abs(step) for step in steps])]
    return site.emit("strided_slice", operands, x.dtype, site.output_type().shape, axes=site["axes"])


def _mirrored_bounds(site: Site, name: str, steps: list[int]) -> Tensor:
    if (known := site.numbers(name)) is not None:
        return site.integers([-1 - bound if step < 0 else bound for bound, step in zip(known, steps, strict=True)])
    signs = site.integers([-1 if step < 0 else 1 for step in steps])
    return site.vector(name).at_least(-TO_THE_END).at_most(TO_THE_END) * signs + signs.at_most(0)


@condition
def picks_by_a_computed_index(match: Match) -> bool:
    """`x[i]` is the slice from `i` to `i + 1`, and for -1 only Paddle reads that end of 0 as "to the end"."""
    return bool(match["decrease_axis"]) and match.is_computed("ends")


@wrapper
def with_open_ends(site: Site) -> list[Tensor]:
    ends = site.vector("ends")
    openings = site.integers([TO_THE_END if axis in site["decrease_axis"] else 0 for axis in site["axes"]])
    operands: list[Input] = [*site.op.operands[:2], ends + equals(ends, 0).cast(DataType.INT64) * openings]
    return site.emit_again(operands, [site.output_type()])


@condition
def takes_a_bound_from_an_input(match: Match) -> bool:
    return any(match.made_by(operand, "pd_op.data") for operand in range(1, len(match.op.operands)))


@rewrite
def with_copied_bounds(site: Site) -> list[Tensor]:
    x, *bounds = site.inputs()
    return site.emit_again([x, *map(copied, bounds)], [site.output_type()])


@condition
def leaves_a_section_open(match: Match) -> bool:
    return DYNAMIC in (match.numbers("sections") or [])


@condition
def sizes_its_parts_by_a_dynamic_axis(match: Match) -> bool:
    is_dynamic = any(match.input_shape(0)[int(axis)] == DYNAMIC for axis in match.numbers("axis") or ())
    return is_dynamic and ("num" in match.op.attributes or leaves_a_section_open(match))


@rewrite
def section_by_section(site: Site) -> Tensor:
    """Those after the open one are counted from the end."""
    x = site.input(0)
    (axis,) = axes_of(x, site.known("axis"))
    if "num" in site.op.attributes:
        size = size_of(x, axis) / site["num"]
        return site.combine([sliced_between(x, axis, size * part, size * (part + 1)) for part in range(site["num"])])
    sections = site.known("sections")
    cuts = [sum(sections[:i]) if DYNAMIC not in sections[:i] else -sum(sections[i:]) for i in range(1, len(sections))]
    return site.combine([sliced(x, axis, start, end) for start, end in pairwise([0, *cuts, TO_THE_END])])


def _lists_of_integers(match: Match) -> list[str]:
    signature = match.release.signatures.get(match.op.name)
    names = [slot.name for slot in signature.inputs if slot.type == "intarray"] if signature else []
    return [name for name in names if not match.dtype(match.operand_named(name))]


@condition
def takes_integers_as_a_list(match: Match) -> bool:
    """A native export stacks them; the translation of a legacy program does not."""
    return bool(_lists_of_integers(match))


@rewrite
def with_joined_integers(site: Site) -> list[Tensor]:
    joined = {site.operand_named(name): site.vector(name) for name in _lists_of_integers(site)}
    operands = [joined.get(operand, operand) for operand in site.op.operands]
    return site.emit_again(operands, [result.type for result in site.op.results])


@condition
def cuts_a_dynamic_axis(match: Match) -> bool:
    return any(match.input_shape(0)[axis] == DYNAMIC for axis in match["axes"])
