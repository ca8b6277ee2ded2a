"""The forms that limits name with `when`, where attributes, dtypes and constant operands do not tell them."""

from __future__ import annotations

from collections import defaultdict

from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.types import DYNAMIC
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition


@condition
def updates_its_statistics(match: Match) -> bool:
    """It then goes by those of the batch, as pix2pix does even when it is served."""
    return not (match["use_global_stats"] or (match["is_test"] and not match["trainable_statistics"]))


@condition
def has_a_large_epsilon(match: Match) -> bool:
    return bool(match["epsilon"] > to_float32(0.001))


@condition
def rounds_to_bfloat16(match: Match) -> bool:
    return match["dtype"] is DataType.BFLOAT16 and match.dtype(match.op.operands[0]) not in (
        DataType.BFLOAT16,
        DataType.BOOL,
    )


@condition
def lacks_an_operand(match: Match) -> bool:
    return not all(operand.id for operand in match.op.operands)


@condition
def has_lengths(match: Match) -> bool:
    return bool(match.operand_named("sequence_length").id)


@condition
def gives_the_states_of_several_layers(match: Match) -> bool:
    graph = match.editor.graph
    states = [state for split in graph.users(match.op.results[2]) for state in split.results]
    return match["num_layers"] > 1 and any(map(graph.users, states))


@condition
def ranks_for_the_model(match: Match) -> bool:
    """Say whether its indices are used. A formula that sorts knows whether ties matter, and says so itself."""
    is_own = match.editor.original(match.op).name == match.op.name
    return is_own and match.is_used(len(match.op.results) - 1)


@condition
def has_a_dynamic_operand(match: Match) -> bool:
    return any(DYNAMIC in match.shape(operand) for operand in match.op.operands)


@condition
def takes_from_a_part(match: Match) -> bool:
    """Along the other axes, Paddle lets the indices be fewer than the elements."""
    sizes = list(zip(match.input_shape(0), match.input_shape(1), strict=False))
    del sizes[match["axis"]]
    return any(DYNAMIC not in pair and pair[0] != pair[1] for pair in sizes)


@condition
def broadcasts_along_a_letter(match: Match) -> bool:
    """Say whether one letter of an `einsum` stands for an axis of size 1 and for a longer one."""
    combine = match.made_by(0, "builtin.combine")
    sizes = defaultdict(set)
    for term, operand in zip(
        match["equation"].partition("->")[0].split(","), combine.op.operands if combine else (), strict=False
    ):
        for letter, size in zip(term.partition(".")[0], match.shape(operand), strict=False):
            sizes[letter].add(size)
    return any(1 in found and max(found) > 1 for found in sizes.values())


@condition
def is_declared_empty(match: Match) -> bool:
    """For bounds in the wrong order, Paddle declares a size of 0, or one below -1."""
    return any(size == 0 or size < DYNAMIC for size in match.shape(match.op.results[0]))


@condition
def may_end_before_it_starts(match: Match) -> bool:
    """A slice that starts at the very end of its axis, as after a rotation of all the channels, is merely empty."""
    starts, ends = match.numbers("starts"), match.numbers("ends")
    if not is_declared_empty(match) or starts is None or ends is None:
        return is_declared_empty(match)
    sizes = [match.input_shape(0)[axis] for axis in match["axes"]]
    return not all(0 <= start <= min(end, size) for start, end, size in zip(starts, ends, sizes, strict=True))


@condition
def names_an_axis(match: Match) -> bool:
    return bool(match["axis"])


@condition
def computes_its_rank(match: Match) -> bool:
    return DYNAMIC in match.shape(match.operand_named("shape"))


@condition
def has_a_fractional_exponent(match: Match) -> bool:
    return bool(match["y"] % 1)
