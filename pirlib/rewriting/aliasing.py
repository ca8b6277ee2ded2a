"""Whether an in-place operator can be replaced by one that leaves its input alone."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from pirlib.ir.nodes import Operation, Value
from pirlib.ir.use_def import UseDef

_VIEWS = frozenset(
    f"pd_op.{name}" for name in ("reshape", "flatten", "squeeze", "unsqueeze", "share_data", "view_shape")
)

_owners_by_graph: WeakKeyDictionary[UseDef, set[Operation]] = WeakKeyDictionary()


def writes_unseen(op: Operation, graph: UseDef) -> bool:
    """Say whether nothing can see, by any name, what `op` writes into its first operand."""
    if graph not in _owners_by_graph:
        _owners_by_graph[graph] = _sole_owners(graph)
    return op in _owners_by_graph[graph]


def _sole_owners(graph: UseDef) -> set[Operation]:
    """Find the operations that have the memory of their first operand to themselves when they run.

    Ownership passes down a chain of views and in-place operators, so one walk from the top settles it for all.
    """
    owners: set[Operation] = set()
    for producer in graph.operations():
        # A parameter lives on into the next run, and what a region or a builtin returns may have any other name.
        if producer.regions or producer.name.startswith("builtin."):
            continue
        if producer in owners or not _may_alias(producer):
            for result in producer.results:
                heir = _heir(result, graph)
                # What is made outside a loop lives on into its next iteration.
                if heir and _loop(heir, graph) is _loop(producer, graph):
                    owners.add(heir)
    return owners


def _heir(value: Value, graph: UseDef) -> Operation | None:
    """Return the last user, if it takes the value first and all others are done with it by then."""
    users = graph.users(value)
    if not users:
        return None
    *earlier, last = users
    if last.operands[0].id != value.id:
        return None
    block = graph.block(last)
    if any(graph.block(user) is not block or _may_alias(user) or user.name == "pd_op.fetch" for user in earlier):
        return None
    return last


def _may_alias(op: Operation) -> bool:
    """Say whether a result can share memory with an operand."""
    return op.name in _VIEWS or op.name.endswith("_") or op.name.startswith("builtin.") or bool(op.regions)


def _loop(op: Operation, graph: UseDef) -> Operation | None:
    parent = graph.parent(op)
    while parent and parent.name != "pd_op.while":
        parent = graph.parent(parent)
    return parent
