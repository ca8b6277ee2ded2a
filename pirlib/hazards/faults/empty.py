"""Tensors without elements, which oneDNN does not take, and which a model can make from ordinary inputs."""

from __future__ import annotations

from pirlib.hazards.onednn import ACTIVATIONS, ARITHMETIC
from pirlib.hazards.registry import condition, group
from pirlib.ir.nodes import Operation
from pirlib.ir.types import DYNAMIC
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release

_SELECTIONS = ("pd_op.multiclass_nms3", "pd_op.matrix_nms", "pd_op.nms", "pd_op.masked_select", "pd_op.nonzero")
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


@condition
def takes_an_empty_tensor(reduction: Match) -> bool:
    return 0 in reduction.input_shape(0)
