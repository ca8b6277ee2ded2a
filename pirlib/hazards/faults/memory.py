"""Memory that the predictor uses again too soon: above all, a value that is overwritten while it is still needed.

Between an operator on oneDNN and one that is not, Paddle converts the layout, and shares the memory if it can.
Its `inplace_pass` takes the converted value for a new one, and lets the reader's in-place twin write into it.
"""

from __future__ import annotations

from collections.abc import Iterator

from pirlib.hazards.marks import CureSite
from pirlib.hazards.onednn import is_onednn_operator, may_come_from_onednn, plain_copy, runs_on_onednn
from pirlib.hazards.registry import condition, cure, group
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.ir.types import DYNAMIC
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import written_operand
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release

_SHARING = ("pd_op.share_data", "pd_op.share_data_")
_READ_THE_SHAPE_ONLY = ("pd_op.shape", "pd_op.shape64", "pd_op.full_like", "pd_op.numel")
_LONGEST_FUSION = 5
"""A convolution, its bias, a batch norm, a residual and an activation."""


@group
def with_an_in_place_twin(editor: Editor, release: Release) -> Iterator[Operation]:
    for name, ops in editor.index.items():
        if f"{name}_" in release.signatures and not is_onednn_operator(name):
            yield from (op for op in ops if op.operands)


@condition
def overwrites_a_live_operand(reader: Match) -> bool:
    operand = reader.op.operands[written_operand(reader.op)]
    shape = reader.shape(operand)
    if reader.dtype(operand) is not DataType.FLOAT32:
        return False
    if reader.op.name != "pd_op.unsqueeze" and (shape == (DYNAMIC,) or DYNAMIC in shape[1:]):
        return False  # The pass works in place only if it can count the elements.
    passed = [reader.op]
    if sharer := reader.made_by(written_operand(reader.op), *_SHARING):
        passed.append(sharer.op)
        operand = sharer.op.operands[0]
    if not may_come_from_onednn(operand, reader):
        return False
    editor = reader.editor
    if (producer := editor.graph.producer(operand)) and reader.repeats_without(producer):
        return True
    # The predictor computes a repeated expression once, so its copies share their readers.
    users = (user for same in editor.repeats.of(operand) for user in editor.graph.users_backwards(same))
    others = (user for user in users if user not in passed and user.name not in _READ_THE_SHAPE_ONLY)
    return not all(reader.is_done_before(_latest_fusion_of(other, reader)) for other in others)


def _latest_fusion_of(op: Operation, near: Match) -> Operation:
    """A fused operator runs in the place of its last part."""
    graph = near.editor.graph
    for _ in range(_LONGEST_FUSION - 1):
        users = graph.users(op.results[0]) if op.results and runs_on_onednn(op, near) else []
        if len(users) != 1 or not runs_on_onednn(users[0], near):
            break
        op = users[0]
    return op


@cure
def on_a_plain_copy(site: CureSite) -> None:
    site.wrap_operand(written_operand(site.op), plain_copy)


@condition
def is_fetched(match: Match) -> bool:
    """An output keeps its memory between requests, and `index_put` fills only memory that is new."""
    return any(user.name == "pd_op.fetch" for user in match.editor.graph.users(match.op.results[0]))


@cure
def as_an_intermediate(site: CureSite) -> None:
    site.wrap_result(0, site.op.results[0].type, lambda y: y.then("assign"))
