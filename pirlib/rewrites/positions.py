"""Operators spelled by computing with the positions along an axis, and gathers."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewriting.builder import Input, Tensor
from pirlib.rewriting.constants import known_numbers
from pirlib.rewriting.effects import out_of_place_name
from pirlib.rewriting.formulas import (
    along,
    axes_of,
    concatenated,
    counted,
    filled_like,
    gathered,
    reduced,
    reshaped,
    resized,
    size_of,
    sizes_of,
    sliced,
    squeezed,
    where,
)
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, rewrite, wrapper
from pirlib.rewriting.site import Site

_GIVING_POSITIONS = tuple(f"pd_op.{name}" for name in ("argmax", "argmin", "nonzero"))


@condition
def is_no_matrix(match: Match) -> bool:
    return len(match.input_shape(0)) != 2


@rewrite
def masked_triangle(site: Site) -> Tensor:
    x = site.input(0)
    rows, columns = (along(counted(size_of(x, axis)), axis, x.rank) for axis in (x.rank - 2, x.rank - 1))
    diagonal = rows + site["diagonal"]
    kept = diagonal >= columns if site.op.name.endswith("tril") else columns >= diagonal
    return where(kept | filled_like(x, 0, DataType.BOOL), x, filled_like(x, 0))


@rewrite
def padded_by_index(site: Site) -> Tensor:
    """Gather each element from where its mode says. `pad3d` lists the last spatial axis first."""
    x = site.input(0)
    known = site.numbers("paddings")
    amounts = site.vector("paddings")
    last = 4 if site["data_format"] == "NCDHW" else 3
    for number in range(3):
        if known is None or any(known[2 * number : 2 * number + 2]):
            before, after = (sliced(amounts, 0, 2 * number + side, 2 * number + side + 1) for side in (0, 1))
            x = _padded_along(site, x, last - number, before, after)
    return x


def _padded_along(site: Site, x: Tensor, axis: int, before: Tensor, after: Tensor) -> Tensor:
    size = size_of(x, axis)
    places = counted(before + size + after) - before
    if site["mode"] == "reflect":
        return gathered(x, axis, -abs(-abs(places) + size - 1) + size - 1)
    if site["mode"] == "circular":
        return gathered(x, axis, (places + size * before).then("remainder", size))
    nearest = gathered(x, axis, places.at_least(0).at_most(size - 1))
    if site["mode"] == "replicate":
        return nearest
    is_inside = along((places >= 0) & (places < size), axis, x.rank) | filled_like(nearest, 0, DataType.BOOL)
    return where(is_inside, nearest, filled_like(nearest, site["pad_value"]))


@condition
def has_a_column_of_indices(match: Match) -> bool:
    return len(match.input_shape(1)) > 1


@condition
def has_no_vector_of_indices(match: Match) -> bool:
    return len(match.input_shape(1)) != 1


@rewrite
def with_a_vector_of_indices(site: Site) -> Tensor:
    x, indices = site.input(0), site.input(1)
    (axis,) = axes_of(x, site.known("axis"))
    taken = gathered(x, axis, reshaped(indices, indices.shape[:1] or (1,)))
    return taken if indices.rank else squeezed(taken, [axis])


@condition
def flips_a_dynamic_axis(match: Match) -> bool:
    return any(match.input_shape(0)[axis] == DYNAMIC for axis in match["axis"])


@rewrite
def reversed_by_index(site: Site) -> Tensor:
    x = site.input(0)
    for axis in axes_of(x, site["axis"]):
        x = gathered(x, axis, size_of(x, axis) - 1 - counted(size_of(x, axis)))
    return x


@wrapper
def behind_a_range(site: Site) -> list[Tensor]:
    """paddle2onnx picks the lowest opset that the operators ask for. Gathering all rows by a range asks for 11."""
    x = site.input(0)
    operands: list[Input] = [gathered(x, 0, counted(size_of(x, 0), x.shape[0])), *site.op.operands[1:]]
    return site.emit_again(operands, [result.type for result in site.op.results])


@condition
def picks_channels_for_a_convolution(match: Match) -> bool:
    axes = [match["axis"]] if "axis" in match.op.attributes else match.numbers("axis")
    is_read_by_one = any("conv" in user.name for user in match.editor.graph.users(match.op.results[0]))
    return is_read_by_one and axes in ([1], [1 - len(match.input_shape(0))])


@wrapper
def with_a_spare_index(site: Site) -> Tensor:
    """With one index twice, the indices are no permutation."""
    indices = site.input(1)
    longer = concatenated([indices, sliced(indices, 0, 0, 1)])
    operands: list[Input] = [site.op.operands[0], longer, *site.op.operands[2:]]
    result = site.output_type()
    (y,) = site.emit_again(operands, [TensorType.of(result.dtype, resized(result.shape, 1, longer.shape[0]))])
    return sliced(y, 1, 0, -1)


@rewrite
def first_of_the_extremes(site: Site) -> Tensor:
    """`argmax` and `argmin`. Among integers, ties are the rule."""
    x = reshaped(site.input(0), (DYNAMIC,)) if site["flatten"] else site.input(0)
    (axis,) = axes_of(x, [0] if site["flatten"] else [int(site.known("axis")[0])])
    extreme = reduced(site.op.name[-3:], x, [axis], keepdim=True)
    beyond = ((x < extreme) | (x > extreme)).cast(DataType.INT64) * size_of(x, axis)
    first = reduced("min", beyond + along(counted(size_of(x, axis)), axis, x.rank), [axis], keepdim=site["keepdims"])
    result = site.output_type()
    return (reshaped(first, result.shape) if site["flatten"] else first).cast(result.dtype)


@condition
def may_index_from_the_end(match: Match) -> bool:
    """The indices that a formula computes for another operator never do."""
    op = match.op
    if out_of_place_name(match.editor.original(op).name) != op.name or match.made_by(1, *_GIVING_POSITIONS):
        return False
    if op.name == "pd_op.gather" and match.is_computed("axis"):
        return False
    indices = known_numbers(op.operands[1], match.editor)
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
