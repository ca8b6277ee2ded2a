"""Whether an in-place operator can be replaced by one that leaves its input alone."""

from __future__ import annotations

from pirlib.ir import dialects
from pirlib.ir.nodes import Operation
from pirlib.ir.use_def import UseDef

_VIEWS = frozenset(
    f"pd_op.{name}" for name in ("reshape", "flatten", "squeeze", "unsqueeze", "share_data", "view_shape")
)


def _may_alias(op: Operation) -> bool:
    """Say whether a result can share memory with an operand."""
    return op.name in _VIEWS or op.name.endswith("_") or op.name.startswith("builtin.") or bool(op.regions)


def writes_unseen(op: Operation, graph: UseDef) -> bool:
    """Say whether nothing can see, by any name, what `op` writes into its first operand."""
    seen = set()
    while op not in seen:
        seen.add(op)
        producer = graph.producer(op.operands[0]) if op.operands else None
        # A loop variable or a parameter lives on, into the next iteration or the next run.
        if producer is None or producer.name == dialects.PARAMETER or _loop(producer, graph) is not _loop(op, graph):
            return False
        if not all(user is op or _is_done_before(user, op, graph) for user in graph.users(op.operands[0])):
            return False
        if not _may_alias(producer):
            return True
        if producer.regions or producer.name.startswith("builtin."):
            return False
        op = producer
    return False


def _is_done_before(user: Operation, op: Operation, graph: UseDef) -> bool:
    block = graph.block(op)
    if graph.block(user) is not block or _may_alias(user) or user.name == "pd_op.fetch":
        return False
    return block.ops.index(user) < block.ops.index(op)


def _loop(op: Operation, graph: UseDef) -> Operation | None:
    parent = graph.parent(op)
    while parent and parent.name != "pd_op.while":
        parent = graph.parent(parent)
    return parent
