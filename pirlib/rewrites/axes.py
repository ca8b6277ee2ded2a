"""Ranks and axes: 0-D tensors, axes counted from the back, and those that Paddle passes over."""

from __future__ import annotations

from functools import reduce

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewrites.predictor.sizes import shapes_an_output
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.constants import list_members
from pirlib.rewriting.formulas import concatenated, copied, extents, is_static, reshaped, squeezed, unsqueezed
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, rewrite, wrapper
from pirlib.rewriting.site import Site


@condition
def gives_a_scalar(match: Match) -> bool:
    return match.shape(match.op.results[0]) == ()


@wrapper
def on_a_vector(site: Site) -> Tensor:
    """Give the 0-D operands one axis, and take it from the result again."""
    result = site.output_type()
    operands = [_as_a_vector(site, x, index) if x.rank == 0 else x for index, x in enumerate(site.inputs())]
    (vector,) = site.emit_again(operands, [TensorType.of(result.dtype, (1, *result.shape))])
    return squeezed(vector, [0])


def _axis_name(match: Match) -> str:
    return "perm" if match.op.name == "pd_op.transpose" else "axis"


def _axes(match: Match) -> list[int]:
    """That attribute or operand as a list, which is empty if it is computed."""
    name = _axis_name(match)
    axes = match[name] if name in match.op.attributes else match.numbers(name)
    return [int(axis) for axis in ([axes] if isinstance(axes, int) else axes or [])]


@condition
def counts_from_the_back(match: Match) -> bool:
    return min(_axes(match), default=0) < 0


@rewrite
def counted_from_the_front(site: Site) -> list[Tensor]:
    axes = [axis % max(site.input(0).rank, 1) for axis in _axes(site)]
    types = [result.type for result in site.op.results]
    if (name := _axis_name(site)) in site.op.attributes:
        changes = site.typed(**{name: axes if isinstance(site[name], list) else axes[0]})
        return site.emit_again(site.op.operands, types, changes=changes)
    old = site.operand_named("axis")
    new = site.constant(axes[0], DataType.INT64, (1,), on_cpu=True)
    return site.emit_again([new if operand is old else operand for operand in site.op.operands], types)


@condition
def adds_no_axis(match: Match) -> bool:
    return match.numbers("axis") == []


@condition
def adds_axes_out_of_order(match: Match) -> bool:
    """Paddle adds one after the other; others take them all for positions in the result."""
    axes = _axes(match)
    return len(axes) > 1 and (min(axes) < 0 or axes != sorted(set(axes)))


@rewrite
def axis_by_axis(site: Site) -> Tensor:
    x = site.input(0)
    for axis in _axes(site):
        x = unsqueezed(x, [axis % (x.rank + 1)])
    return x


def _squeezed_axes(match: Match) -> list[int]:
    shape = match.input_shape(0)
    asked = [axis % len(shape) for axis in _axes(match)] if shape else []
    return sorted(axis for axis in set(asked or range(len(shape))) if shape[axis] in ((1, DYNAMIC) if asked else (1,)))


@condition
def passes_over_an_axis(match: Match) -> bool:
    """Paddle squeezes only those of the axes that have the size 1, and without axes, all such."""
    return not _axes(match) or len(_squeezed_axes(match)) != len(_axes(match))


@rewrite
def only_where_it_is_one(site: Site) -> Tensor:
    x = site.input(0)
    axes = _squeezed_axes(site)
    is_known = not site.is_computed("axis") and x.rank - len(axes) == len(site.output_type().shape)
    require(is_known, "its axes are not known")
    if not _axes(site) and not is_static(x.shape) and shapes_an_output(site):
        site.warn(Code.RESULTS_DIFFER, "it keeps a dynamic axis of an output, which Paddle squeezes too if it is 1")
    return squeezed(x, axes) if axes else x


@condition
def has_more_than_six_axes(match: Match) -> bool:
    return max(len(match.input_shape(0)), len(match.shape(match.op.results[0]))) > 6


@rewrite
def as_a_reshape(site: Site) -> Tensor:
    x = site.input(0)
    sizes = extents(x)
    if site.op.name == "pd_op.squeeze":
        sizes = [size for axis, size in enumerate(sizes) if axis not in _squeezed_axes(site)]
    else:
        for axis in _axes(site):
            sizes.insert(axis % (len(sizes) + 1), 1)
    require(not site.is_computed("axis") and len(sizes) == len(site.output_type().shape), "its axes are not known")
    return reshaped(x, sizes)


@condition
def leaves_the_rank_of_an_output_open(squeeze: Match) -> bool:
    """A formula squeezes only what it knows to be 1, and so does a model that goes on to count axes."""
    is_open = any(squeeze.input_shape(0)[axis] == DYNAMIC for axis in _squeezed_axes(squeeze))
    return is_open and "squeeze" in squeeze.editor.original(squeeze.op).name and shapes_an_output(squeeze)


@condition
def repeats_another_rank(match: Match) -> bool:
    """Paddle puts ones in front of the shorter: the tensor's shape, or the counts."""
    return _count_of_repeats(match) != len(match.input_shape(0))


def _count_of_repeats(match: Match) -> int:
    repeats = match.op.operands[1]
    members = list_members(repeats, match.editor)
    return len(members) if members is not None else (match.shape(repeats) or (1,))[0]


@rewrite
def in_one_rank(site: Site) -> Tensor:
    x = site.input(0)
    require(_count_of_repeats(site) != DYNAMIC, "the number of its repeats is not known")
    missing = x.rank - _count_of_repeats(site)
    if missing < 0:
        return site.again(unsqueezed(x, range(-missing)))
    repeats = concatenated([site.integers([1] * missing), site.vector("repeat_times")])
    return site.emit("tile", [x, repeats], x.dtype, site.output_type().shape)


@wrapper
def without_axes(site: Site) -> Tensor:
    """For an operator that gives [1] where it should give a 0-D tensor."""
    return reshaped(site.again(site.input(0)), ())


@condition
def transposes_a_vector(matmul: Match) -> bool:
    """The executor ignores the flag."""
    return any(matmul[f"transpose_{name}"] and len(matmul.input_shape(index)) == 1 for index, name in enumerate("xy"))


@rewrite
def transposing_only_matrices(site: Site) -> Tensor:
    x, y = site.inputs()
    return site.again(x, transpose_x=site["transpose_x"] and x.rank > 1, transpose_y=site["transpose_y"] and y.rank > 1)


@condition
def names_no_axis(match: Match) -> bool:
    return match.numbers("axis") == [] and match.input_shape(0) != ()


@rewrite
def naming_every_axis(site: Site) -> list[Tensor]:
    return site.emit_again([site.input(0), site.integers(list(range(site.input(0).rank)))], [site.output_type()])


@rewrite
def cast_to_its_own_dtype(site: Site) -> Tensor:
    return copied(site.input(0))


@condition
def broadcasts_a_scalar(match: Match) -> bool:
    return (match.input_shape(0) == ()) != (match.input_shape(1) == ())


@rewrite
def with_a_vector_for_the_scalar(site: Site) -> list[Tensor]:
    operands = [x if x.rank else _as_a_vector(site, x, index) for index, x in enumerate(site.inputs())]
    return site.emit_again(operands, [site.output_type()])


def _as_a_vector(site: Site, scalar: Tensor, operand: int) -> Tensor:
    number = site.number(operand)
    is_exact = number is not None and scalar.dtype is not DataType.INT64
    return site.constant(number, scalar.dtype, (1,)) if is_exact else reshaped(scalar, (1,))


@wrapper
def with_its_axis_made_positive(site: Site) -> list[Tensor]:
    x, indices, axis = site.inputs()
    return site.emit_again([x, indices, axis + (axis < 0).cast(axis.dtype) * x.rank], [site.output_type()])


@condition
def reports_on_one_matrix(match: Match) -> bool:
    return match.is_used(2) and not match.shape(match.op.results[2])


@rewrite
def with_a_scalar_status(site: Site) -> list[Tensor]:
    types = [site.output_type(0), site.output_type(1), TensorType.of(DataType.INT32, (1,))]
    *factors, status = site.emit_again(site.op.operands, types)
    return [*factors, reshaped(status, ())]


@rewrite
def flattened_to_its_sizes(site: Site) -> Tensor:
    """Without a -1, which no count of elements settles if there are none."""
    x = site.input(0)
    first, last = (site[name] % x.rank for name in ("start_axis", "stop_axis"))
    sizes = extents(x)
    merged = reduce(lambda a, b: b * a if isinstance(a, int) else a * b, sizes[first : last + 1])
    return reshaped(x, [*sizes[:first], merged, *sizes[last + 1 :]])
