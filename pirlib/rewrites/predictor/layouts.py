"""Where the predictor loses track of how a oneDNN tensor lies in memory."""

from __future__ import annotations

from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewrites.predictor.dependence import is_folded, varies
from pirlib.rewrites.predictor.onednn import (
    MAKE_BLOCKS,
    ends_a_linear_layer,
    is_convolved,
    may_be_blocked,
    may_come_from_onednn,
    plain_copy,
    runs_on_onednn,
    surely_ends_a_linear_layer,
)
from pirlib.rewrites.predictor.sizes import may_be_broadcast
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.formulas import transposed
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, cure, group
from pirlib.targets.release import Release


@cure
def with_channels_first(site: CureSite) -> None:
    """Transposing twice costs less than leaving oneDNN."""
    result = site.output_type()
    rank = len(result.shape)
    require(2 <= rank == site.input(0).rank, "the ranks do not fit")
    first = [0, rank - 1, *range(1, rank - 1)]
    last = [0, *range(2, rank), 1]
    name = "data_format" if "data_format" in site.op.attributes else "data_layout"
    site.set_attribute(name, Attribute(AttrKind.STR, "NCDHW" if site[name] == "NDHWC" else "NCHW"))
    site.wrap_operand(0, lambda x: transposed(x, first))
    inner = TensorType.of(result.dtype, tuple(result.shape[axis] for axis in first))
    site.wrap_result(0, inner, lambda y: transposed(y, last))


@condition
def spreads_one_slope_over_a_reshaped_tensor(prelu: Match) -> bool:
    """oneDNN then reads beyond the slope. Which tensors are safe was measured, so all others count as reshaped."""
    if prelu["mode"] != "all" or not may_come_from_onednn(prelu.op.operands[0], prelu):
        return False
    if is_convolved(prelu, 0) or surely_ends_a_linear_layer(prelu.fusable(0, "pd_op.add")):
        return False
    product = (prelu.made_by(0, "pd_op.add") or prelu).made_by(0, "pd_op.matmul")
    return not (product and len(prelu.input_shape(0)) > 2 and len(product.input_shape(0)) > 1)


def _blocked_factors(matmul: Match) -> list[int]:
    def is_blocked(operand: int) -> bool:
        transpose = matmul.fusable(operand, "pd_op.transpose")
        if reshape := transpose and transpose.fusable(0, "pd_op.reshape"):  # Both are fused into the matmul.
            return may_be_blocked(reshape, 0)
        return may_be_blocked(matmul, operand) and not _becomes_fc(matmul)

    return [operand for operand in (0, 1) if is_blocked(operand)]


def _becomes_fc(matmul: Match) -> bool:
    additions = [matmul.at(op) for op in matmul.editor.graph.users(matmul.op.results[0]) if op.name == "pd_op.add"]
    return any(add and ends_a_linear_layer(add) for add in additions)


@group
def products_beside_convolutions(editor: Editor, _release: Release) -> list[Operation]:
    return [] if editor.index.keys().isdisjoint(MAKE_BLOCKS) else editor.find("pd_op.matmul")


@condition
def multiplies_a_blocked_tensor(matmul: Match) -> bool:
    """oneDNN's matmul reads its factors as if they were plain."""
    return bool(_blocked_factors(matmul))


@cure
def with_plain_factors(site: CureSite) -> None:
    for index in _blocked_factors(site):
        site.wrap_operand(index, plain_copy)


@group
def sums_of_volumes(editor: Editor, _release: Release) -> list[Operation]:
    return editor.find("pd_op.add") if editor.find("pd_op.conv3d") else []


@condition
def may_spread_a_frame_over_a_blocked_volume(add: Match) -> bool:
    """With a batch of one, Paddle takes it for the mask of a Swin, and reads both as if they were plain."""
    volume, frame = add.input_shape(0), add.input_shape(1)
    if not len(volume) == len(frame) == 5 or 1 in volume[1:3]:
        return False
    wanted = (volume[0], 1), (frame[0], 1), (frame[2], 1), *((volume[axis], frame[axis]) for axis in (1, 3, 4))
    may_fit = all(one == other or DYNAMIC in (one, other) for one, other in wanted)
    return may_fit and may_be_broadcast(add, 1) and bool(_blocked_factors(add))


@condition
def may_spread_more_than_a_bias(add: Match) -> bool:
    """A bias is fused into its convolution."""
    is_bias = (
        add.fusable(0, "pd_op.conv3d")
        and set(add.input_shape(1)[2:]) == {1}
        and not varies(add.op.operands[1], add.editor)
    )
    return not is_bias and may_spread_a_frame_over_a_blocked_volume(add)


def _onednn_operands(terminator: Match) -> list[int]:
    graph = terminator.editor.graph
    return [
        index
        for index, operand in enumerate(terminator.op.operands)
        if terminator.dtype(operand) is DataType.FLOAT32
        and graph.producer(operand)
        and may_come_from_onednn(operand, terminator)
    ]


@condition
def yields_a_onednn_tensor(terminator: Match) -> bool:
    """Control flow copies the values out of its block, but not their layout."""
    return bool(_onednn_operands(terminator))


@cure
def in_plain_layout(site: CureSite) -> None:
    for index in _onednn_operands(site):
        site.wrap_operand(index, plain_copy)


@condition
def is_refilled_on_onednn(producer: Match) -> bool:
    """`assign_value_` reads no tensor, so no conversion is put before it, and its result keeps the mark of oneDNN."""
    graph = producer.editor.graph
    is_refilled = any(user.name == "pd_op.assign_value_" for user in graph.users(producer.op.results[0]))
    if not is_refilled or producer.dtype(producer.op.results[0]) is not DataType.FLOAT32:
        return False
    return runs_on_onednn(producer.op, producer) and not is_folded(producer.op, producer.editor)


@cure
def with_a_plain_result(site: CureSite) -> None:
    site.wrap_result(0, site.output_type(), plain_copy)
