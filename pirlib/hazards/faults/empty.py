"""Tensors without elements, which a model can make from ordinary inputs, and which some kernels do not take."""

from __future__ import annotations

from pirlib.hazards.onednn import ACTIVATIONS, ARITHMETIC
from pirlib.hazards.registry import condition, group
from pirlib.ir.nodes import Operation
from pirlib.ir.types import DYNAMIC
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release

_SELECTIONS = ("pd_op.multiclass_nms3", "pd_op.matrix_nms", "pd_op.nms", "pd_op.masked_select", "pd_op.nonzero")
_DISTINCT_VALUES = ("pd_op.unique", "pd_op.unique_consecutive")
_LIGHT = frozenset(ACTIVATIONS + ARITHMETIC) | {
    f"pd_op.{name}" for name in ("scale", "exp", "reshape", "squeeze", "transpose", "slice", "softmax")
}
_PASS_IT_ON = frozenset(f"pd_op.{name}" for name in ("cast", "gather", "gather_nd", "index_select", "unsqueeze"))


@group
def after_a_selection(editor: Editor, _release: Release) -> list[Operation]:
    """The post-processing of what a model has selected, which may be nothing.

    Layers that go on computing with it, as in a two-stage detector, would be too slow in float64.
    """
    pending = [op for name in _SELECTIONS for op in editor.find(name)]
    seen = set(pending)
    for op in pending:
        result = editor.tensor_type(op.results[0]) if op.results else None
        if result and DYNAMIC in result.shape:
            users = [user for user in editor.graph.users(op.results[0]) if user not in seen]
            seen.update(users)
            pending += [user for user in users if user.name in _LIGHT or user.name in _PASS_IT_ON]
    return [op for op in pending if op.name in _LIGHT]


@group
def sized_by_a_selection(editor: Editor, _release: Release) -> list[Operation]:
    """Whatever reads a tensor that is empty if the model selects nothing: open sizes are taken to pass that on."""
    pending = [op for name in (*_SELECTIONS, *_DISTINCT_VALUES) for op in editor.find(name)]
    readers: dict[Operation, None] = {}
    for op in pending:
        for result in op.results:
            tensor = editor.tensor_type(result)
            if tensor is None or DYNAMIC in tensor.shape:
                users = [user for user in editor.graph.users(result) if user not in readers]
                readers.update(dict.fromkeys(users))
                pending += users
    return list(readers)


@condition
def minds_an_empty_selection(reader: Match) -> bool:
    """The forms that detectors use for their boxes work in every release."""
    match reader.op.name.removeprefix("pd_op."):
        case "concat":
            return bool(reader.constant_behind(1) != 0)
        case "reshape":
            shape = reader.integers_behind(1)
            return shape is None or DYNAMIC in shape
        case name:
            return name not in ("roi_align", "roi_pool")


@condition
def takes_an_empty_tensor(reader: Match) -> bool:
    slots = reader.release.signatures[reader.op.name].inputs
    tensors = [use for use, slot in zip(reader.op.operands, slots, strict=True) if slot.type == "tensor"]
    listed = reader.made_by(0, "builtin.combine")
    return any(0 in reader.shape(use) for use in (listed.op.operands if listed else tensors))
