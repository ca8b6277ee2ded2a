"""Memory that the predictor uses again too soon: above all, a value that is overwritten while it is still needed.

Between an operator on oneDNN and one that is not, Paddle converts the layout, and shares the memory if it can.
Its `inplace_pass` takes the converted value for a new one, and lets the reader's in-place twin write into it.
"""

from __future__ import annotations

from functools import reduce

from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.repeats import COMMUTATIVE, Repeats
from pirlib.ir.shortcuts import reading
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.predictor.onednn import may_come_from_onednn, may_stay_plain, plain_copy, runs_on_onednn
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import overwritten, written_operand
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, cure, group
from pirlib.targets.release import Release

_FEW_OUTPUTS = 16
"""With more, numbering all values costs less than comparing each pair of outputs."""
_SHARING = ("pd_op.share_data", "pd_op.share_data_")
_HAND_MEMORY_ON = (*_SHARING, "pd_op.while", "cf.yield")
_VIEWS = ("pd_op.unsqueeze", "pd_op.squeeze", "pd_op.reshape", "pd_op.flatten")
_READ_THE_SHAPE_ONLY = ("pd_op.shape", "pd_op.shape64", "pd_op.full_like", "pd_op.numel")
_MAX_COMPARED = 1000
_LONGEST_FUSION = 5
"""A convolution, its bias, a batch norm, a residual and an activation."""


@group
def with_an_in_place_twin(editor: Editor, release: Release) -> list[Operation]:
    """Those that oneDNN has can be plain too, if they read what oneDNN gave in another dtype."""
    names = [name for name in editor.index if _has_an_in_place_twin(name, release)]
    plain = [op for name in names if may_stay_plain(name, release) for op in editor.index[name] if op.operands]
    others = (op for name in names if not may_stay_plain(name, release) for op in editor.index[name])
    retyped = {result.id for name in ("pd_op.cast", "pd_op.shape") for op in editor.find(name) for result in op.results}
    return plain + (reading(others, retyped) if retyped else [])


def _has_an_in_place_twin(name: str, release: Release) -> bool:
    return f"{name}_" in release.signatures and name != "pd_op.transpose"


def _may_run_plain(op: Operation, near: Match) -> bool:
    return may_stay_plain(op.name, near.release) or not runs_on_onednn(op, near)


@condition
def overwrites_a_live_operand(reader: Match) -> bool:
    operand = reader.op.operands[written_operand(reader.op)]
    shape = reader.shape(operand)
    dtype = reader.dtype(operand)
    if not dtype or dtype is not reader.dtype(reader.op.results[0]) or not _may_run_plain(reader.op, reader):
        return False
    if reader.op.name not in _VIEWS and (shape == (DYNAMIC,) or DYNAMIC in shape[1:]):
        return False  # The pass works in place only if it can count the elements.
    passed = [reader.op]
    if sharer := reader.made_by(written_operand(reader.op), *_SHARING):
        passed.append(sharer.op)
        operand = sharer.op.operands[0]
    if not may_come_from_onednn(operand, reader) or not _leads_to_a_write(reader):
        return False
    editor = reader.editor
    if (producer := editor.graph.producer(operand)) and reader.repeats_without(producer):
        return True
    # The predictor computes a repeated expression once, so its copies share their readers.
    users = (user for same in editor.analysis(_repeats).of(operand) for user in editor.graph.users_backwards(same))
    others = (user for user in users if user not in passed and user.name not in _READ_THE_SHAPE_ONLY)
    return not all(reader.is_done_before(_latest_fusion_of(other, reader)) for other in others)


def _repeats(editor: Editor) -> Repeats:
    return Repeats(editor.program)


def _leads_to_a_write(reader: Match) -> bool:
    """A view in place changes no values. It hands the memory on, so it depends on who gets that."""
    pending = [reader.op]
    for op in pending:
        if op.name not in _VIEWS:
            return True
        for user in reader.editor.graph.users(op.results[0]):
            is_plain_twin = _has_an_in_place_twin(user.name, reader.release) and _may_run_plain(user, reader)
            if is_plain_twin or overwritten(user) or user.name in _HAND_MEMORY_ON:
                pending.append(user)
    return False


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


@condition
def repeats_an_output(fetch: Match) -> bool:
    editor = fetch.editor
    fetches = editor.find("pd_op.fetch")
    own = fetch.op.operands[0]
    earlier = [op.operands[0] for op in fetches[: fetches.index(fetch.op)] if op.operands]
    alike = {other.id for other in earlier if len(earlier) > _FEW_OUTPUTS or _begin_alike(own, other, editor)}
    return bool(alike) and any(same.id in alike for same in editor.analysis(_repeats).of(own))


def _begin_alike(one: Operand, other: Operand, editor: Editor) -> bool:
    """A look along the first operands, which spares nearly all programs the numbering of their values."""
    graph = editor.graph
    pending = [(graph.producer(one), graph.producer(other))]
    for first, second in pending:
        if first is second or len(pending) > _MAX_COMPARED:
            return True
        if not first or not second or first.name != second.name or first.name == "pd_op.data":
            continue
        if not first.operands or not second.operands:
            return True
        rivals = second.operands if first.name in COMMUTATIVE else second.operands[:1]
        pending += [(graph.producer(first.operands[0]), graph.producer(rival)) for rival in rivals]
    return False


@cure
def as_a_value_of_its_own(site: CureSite) -> None:
    """Copies are equal expressions too, so each output gets another number of them."""
    place = site.editor.find("pd_op.fetch").index(site.op)
    site.wrap_operand(0, lambda x: reduce(lambda copy, _: copy.then("assign"), range(place), x))
