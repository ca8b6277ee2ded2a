"""Which values of a program are the same for every request, and which of those the predictor computes in advance."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.use_def import UseDef

_VARY = frozenset(
    f"pd_op.{name}"
    for name in ("data", "feed", "uniform", "gaussian", "randint", "randperm", "bernoulli", "multinomial", "poisson")
)
NEVER_FOLDED = "pd_op.assign_value"


class _Constants(NamedTuple):
    """Value ids. Each set has 0, which stands for an operand that was left out."""

    fixed: set[int]
    folded: set[int]


_by_graph: WeakKeyDictionary[UseDef, _Constants] = WeakKeyDictionary()


def varies(operand: Operand, graph: UseDef) -> bool:
    return operand.id not in _constants(graph).fixed


def has_folded_operands(op: Operation, graph: UseDef) -> bool:
    return _constants(graph).folded.issuperset(operand.id for operand in op.operands)


def is_folded(op: Operation, graph: UseDef) -> bool:
    """A loop's starting value is left alone, but it is no less known in advance."""
    if not op.results or op.results[0].id not in _constants(graph).folded:
        return False
    return not any(user.name == "pd_op.while" for result in op.results for user in graph.users_backwards(result))


def _constants(graph: UseDef) -> _Constants:
    if graph not in _by_graph:
        fixed, folded = _by_graph[graph] = _Constants({0}, {0})
        for op in graph.operations():
            operands = [operand.id for operand in op.operands]
            if fixed.issuperset(operands) and not op.regions and op.name not in _VARY:
                results = [result.id for result in op.results]
                fixed.update(results)
                if folded.issuperset(operands) and op.name != NEVER_FOLDED:
                    folded.update(results)
    return _by_graph[graph]
