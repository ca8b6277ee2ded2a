"""The passes that fuse for oneDNN do not look at the dtype.

In one that oneDNN lacks, the fused operator either has no kernel, or runs as its first part alone.
"""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.rewrites.predictor.onednn import ACTIVATIONS, MAKE_BLOCKS
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, group
from pirlib.targets.release import Release

_AFTER_ARITHMETIC = (*ACTIVATIONS, "pd_op.scale")
_FUSES_WITH = {
    "pd_op.add": _AFTER_ARITHMETIC,
    "pd_op.subtract": _AFTER_ARITHMETIC,
    "pd_op.multiply": (*_AFTER_ARITHMETIC, "pd_op.unsqueeze"),
    "pd_op.divide": ("pd_op.scale",),
    "pd_op.transpose": ("pd_op.reshape", "pd_op.unsqueeze", "pd_op.matmul"),
    "pd_op.squeeze": ("pd_op.transpose",),
    "pd_op.scale": ("pd_op.matmul",),
    "pd_op.matmul": (*_AFTER_ARITHMETIC, "pd_op.add"),
    "pd_op.softplus": _AFTER_ARITHMETIC,
    **dict.fromkeys(("pd_op.batch_norm", "pd_op.batch_norm_"), ("pd_op.relu",)),
    **dict.fromkeys(MAKE_BLOCKS, (*ACTIVATIONS, "pd_op.add", "pd_op.batch_norm", "pd_op.batch_norm_")),
}


@group
def fusable_outside_float32(editor: Editor, _release: Release) -> list[Operation]:
    others = set(editor.giving(lambda tensor: tensor.dtype is not DataType.FLOAT32))
    return [op for name in _FUSES_WITH for op in editor.find(name) if op in others]


@condition
def fuses_with_its_only_user(match: Match) -> bool:
    graph = match.editor.graph
    users = graph.users(match.op.results[0])
    if match.dtype(match.op.results[0]) in (None, DataType.BFLOAT16) or len(users) != 1:
        return False
    return users[0].name in _FUSES_WITH[match.op.name] and graph.block(users[0]) is graph.block(match.op)
