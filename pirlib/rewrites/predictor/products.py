"""A matmul that is fused with an addition keeps the product's shape, even where the other term is larger."""

from __future__ import annotations

from functools import partial

from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand
from pirlib.rewrites.predictor.sizes import may_be_broadcast
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import concatenated, equals, gathered, shape_of, where
from pirlib.rewriting.marks import CureSite, is_given_by
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, cure


@condition
def may_reshape_a_product(add: Match) -> bool:
    """To oneDNN a vector is a matrix, so its product has another shape too."""
    for index in (0, 1):
        scale = add.fusable(index, "pd_op.scale")
        matmul = scale.fusable(0, "pd_op.matmul") if scale else add.fusable(index, "pd_op.matmul")
        if matmul and 1 in (len(matmul.input_shape(0)), len(matmul.input_shape(1))):
            return True
        if matmul and may_be_broadcast(add, index) and not _mask_of(matmul):
            return True
    return False


@condition
def may_be_smaller_than_its_mask(matmul: Match) -> bool:
    return _mask_of(matmul) is not None and not is_given_by(matmul, with_factors_of_full_size.__name__)


def _mask_of(scores: Match) -> Operand | None:
    """Return what attention adds before its softmax, if only a request can show that to be the larger."""
    last = scores.only_user("pd_op.scale") or scores
    add = last.only_user("pd_op.add")
    if not add or not add.only_user("pd_op.softmax"):
        return None
    index = int(add.op.operands[1].id == last.op.results[0].id)
    mask = add.op.operands[1 - index]
    producer = scores.editor.graph.producer(mask)
    ranks = {len(shape) for shape in (scores.input_shape(0), scores.input_shape(1), add.input_shape(index))}
    is_at_hand = producer and producer is not last.op and scores.is_done_before(producer)
    if not is_at_hand or len(ranks) > 1 or min(ranks) < 2 or add.is_broadcast(index):
        return None
    return mask if may_be_broadcast(add, index) else None


@cure
def with_factors_of_full_size(site: CureSite) -> None:
    """The scores are far larger than their factors, so this costs less than to add the mask on its own."""
    mask = site.tensor(_mask_of(site) or Operand(0), "the mask")
    rank = len(site.input_shape(0))
    batch = {axis: axis for axis in range(-rank, -2)}
    rows = {-1 if site["transpose_x"] else -2: -2}
    columns = {-2 if site["transpose_y"] else -1: -1}
    site.wrap_operand(0, partial(_expanded, mask=mask, axes=batch | rows))
    site.wrap_operand(1, partial(_expanded, mask=mask, axes=columns))


def _expanded(factor: Tensor, mask: Tensor, axes: dict[int, int]) -> Tensor:
    """`axes` maps those of the factor to the mask's. Where one has size 1, it gets the mask's size."""
    builder = factor.builder
    own = builder.emit("shape64", [factor], DataType.INT64, (factor.rank,))
    # A size of 1 stands first, for the axes that the mask has no say in.
    offered = concatenated([builder.integers([1]), shape_of(mask)])
    places = [max(mask.rank + 1 + axes.get(axis, -mask.rank - 1), 0) for axis in range(-factor.rank, 0)]
    sizes = where(equals(own, 1), gathered(offered, 0, builder.integers(places)), own)
    return factor.then("expand", sizes)
