"""What operators do beyond giving results, and so which of them a program needs."""

from __future__ import annotations

from collections import defaultdict

from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.use_def import UseDef

# In inference, these hand their statistics back as they are.
_NAMED_AS_IN_PLACE = ("pd_op.batch_norm_", "pd_op.sync_batch_norm_")
_ALWAYS_NEEDED = ("builtin.parameter", "pd_op.data", "pd_op.fetch", "pd_op.assert", "pd_op.print")


def written_operand(op: Operation) -> int:
    """Return the operand that the operator, or its in-place twin, writes into."""
    return 1 if op.name in ("pd_op.where", "pd_op.where_", "pd_op.assign_out_") else 0


def overwritten(op: Operation) -> Operand | None:
    """Return the operand that the operator writes into. Its first result is another name for that."""
    is_in_place = (op.name.endswith("_") and op.name not in _NAMED_AS_IN_PLACE) or op.name == "pd_op.array_pop"
    return op.operands[written_operand(op)] if is_in_place and op.operands else None


def needed_operations(graph: UseDef) -> set[Operation]:
    """Find those on which an output depends, through values or through what is overwritten. The program is sound."""
    owners: dict[int, int] = {}
    writers: dict[int, list[Operation]] = defaultdict(list)
    for op in graph.operations():
        if operand := overwritten(op):
            owner = owners[op.results[0].id] = owners.get(operand.id, operand.id)
            writers[owner].append(op)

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
            pending += writers.pop(owners.get(id, id), [])
    return needed
