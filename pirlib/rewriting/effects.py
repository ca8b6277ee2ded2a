"""What operators do beyond giving results: which write in place, who can see that, and which a program needs."""

from __future__ import annotations

from collections import defaultdict

from pirlib.ir.nodes import Operand, Operation, Value
from pirlib.ir.use_def import UseDef
from pirlib.rewriting.editor import Editor

_VIEWS = frozenset(
    f"pd_op.{name}" for name in ("reshape", "flatten", "squeeze", "unsqueeze", "share_data", "view_shape")
)

# In inference, these hand their statistics back as they are.
_NAMED_AS_IN_PLACE = ("pd_op.batch_norm_", "pd_op.sync_batch_norm_")
_ALWAYS_NEEDED = ("builtin.parameter", "pd_op.data", "pd_op.fetch", "pd_op.assert", "pd_op.print")


def written_operand(op: Operation) -> int:
    """Return the operand that the operator, or its in-place twin, writes into."""
    return 1 if op.name in ("pd_op.where", "pd_op.where_", "pd_op.assign_out_") else 0


def out_of_place_name(operator: str) -> str:
    """Name the twin that leaves its operands alone. That of any other operator is its own."""
    return operator.removesuffix("_")


def writes_in_place(operator: str) -> bool:
    return (operator.endswith("_") and operator not in _NAMED_AS_IN_PLACE) or operator == "pd_op.array_pop"


def overwritten(op: Operation) -> Operand | None:
    """Return the operand that the operator writes into. Its first result is another name for that."""
    if writes_in_place(op.name) and written_operand(op) < len(op.operands):
        return op.operands[written_operand(op)]
    return None


def writers(editor: Editor) -> dict[Operation, Operand]:
    """Map each operation that writes in place to what it writes into."""
    ops = (op for name in filter(writes_in_place, editor.index) for op in editor.index[name])
    return {op: operand for op in ops if (operand := overwritten(op))}


def overwritten_ids(editor: Editor) -> set[int]:
    return {operand.id for operand in writers(editor).values()}


def needed_operations(graph: UseDef) -> set[Operation]:
    """Find those on which an output depends, through values or through what is overwritten. The program is sound."""
    owners: dict[int, int] = {}
    writers_of: dict[int, list[Operation]] = defaultdict(list)
    for op in graph.operations():
        if operand := overwritten(op):
            owner = owners[op.results[0].id] = owners.get(operand.id, operand.id)
            writers_of[owner].append(op)

    needed: set[Operation] = set()
    pending = [op for op in graph.operations() if op.name in _ALWAYS_NEEDED]
    while pending:
        op = pending.pop()
        if op in needed:
            continue
        needed.add(op)
        pending += filter(None, [graph.parent(op), *map(graph.producer, op.operands)])
        pending += [block.ops[-1] for block in op.blocks() if block.ops]
        for id in [operand.id for operand in op.operands] + [result.id for result in op.results]:
            pending += writers_of.pop(owners.get(id, id), [])
    return needed


def writes_unseen(op: Operation, editor: Editor) -> bool:
    """Say whether nothing can see, by any name, what `op` writes into its first operand."""
    return op in editor.analysis(_sole_owners)


def _sole_owners(editor: Editor) -> set[Operation]:
    """Find the operations that have the memory of their first operand to themselves when they run.

    Ownership passes down a chain of views and in-place operators, so one walk from the top settles it for all.
    """
    graph = editor.graph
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
    return op.name in _VIEWS or writes_in_place(op.name) or op.name.startswith("builtin.") or bool(op.regions)


def _loop(op: Operation, graph: UseDef) -> Operation | None:
    parent = graph.parent(op)
    while parent and parent.name != "pd_op.while":
        parent = graph.parent(parent)
    return parent
