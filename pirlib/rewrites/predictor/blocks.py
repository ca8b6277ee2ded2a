"""Operators that fail where a convolution has laid its result out in blocks of channels."""

from __future__ import annotations

from itertools import accumulate, pairwise

from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.ir.types import TensorType, VectorType
from pirlib.rewrites.predictor.dependence import is_folded
from pirlib.rewrites.predictor.onednn import ARITHMETIC, may_be_blocked
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import out_of_place_name
from pirlib.rewriting.formulas import sliced
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, cure, group
from pirlib.targets.release import Release

_LARGEST_BLOCK = 16


@group
def arithmetic_on_rows(editor: Editor, _release: Release) -> list[Operation]:
    rows = editor.giving(lambda tensor: len(tensor.shape) == 4 and tensor.shape[0] != 1 and tensor.shape[2] == 1)
    users = (user for op in rows for user in editor.graph.users(op.results[0]))
    return [user for user in dict.fromkeys(users) if out_of_place_name(user.name) in ARITHMETIC]


@condition
def may_spread_a_row_over_blocked_images(binary: Match) -> bool:
    """As in coordinate attention. Paddle merges the batch and the channels of both, which must be plain for that."""
    x, y = binary.input_shape(0), binary.input_shape(1)
    if not len(x) == len(y) == 4 or x[2] == y[2]:
        return False
    others_may_be_equal = all((x[axis] == 1) == (y[axis] == 1) for axis in (0, 1, 3))
    return others_may_be_equal and (may_be_blocked(binary, 0) or may_be_blocked(binary, 1))


@condition
def may_split_blocks(split: Match) -> bool:
    return len(split.input_shape(0)) > 3 and split.number("axis") != 0 and may_be_blocked(split, 0)


@cure
def by_slicing(site: CureSite) -> None:
    """Whole blocks can be sliced where they lie, which saves a change of layout before and after."""
    x, parts = site.input(0), site.op.results[0].type
    assert isinstance(parts, VectorType)
    sizes = [part.shape[1] for part in parts.members if isinstance(part, TensorType)]
    require(site.number("axis") in (1, 1 - x.rank) and sum(sizes) == x.shape[1], "it does not part the channels")
    require(not any(map(_cuts_a_block, sizes)), "its parts are not whole blocks")
    require(not is_folded(site.op, site.editor), "the predictor folds it before it drops what nothing reads")
    site.bypass(lambda: site.combine([sliced(x, 1, *bounds) for bounds in pairwise([0, *accumulate(sizes)])]))


@condition
def may_slice_through_a_block(cut: Match) -> bool:
    shape = cut.input_shape(0)
    axes = [axis % len(shape) for axis in cut["axes"]] if len(shape) > 3 else []
    if 1 not in axes:
        return False
    bounds = [int(numbers[axes.index(1)]) for operand in (1, 2) if (numbers := cut.numbers(operand))]
    taken = range(shape[1])[slice(*bounds)] if len(bounds) == 2 else None
    return (not taken or _cuts_a_block(taken.start) or _cuts_a_block(taken.stop)) and may_be_blocked(cut, 0)


def _cuts_a_block(channel: int) -> bool:
    return channel % _LARGEST_BLOCK != 0


@condition
def may_stack_before_blocked_channels(stack: Match) -> bool:
    members = stack.made_by(0, "builtin.combine")
    is_before_channels = stack["axis"] % len(stack.shape(stack.op.results[0])) == 1
    return bool(members and is_before_channels and may_be_blocked(members, 0))


@condition
def may_cast_blocks_in_onednn(cast: Match) -> bool:
    """The result gets the memory of a plain tensor, which is too small for blocks that are padded."""
    return cast["dtype"] in (DataType.FLOAT32, DataType.BFLOAT16) and may_be_blocked(cast, 0)
