"""Which values of a program are the same for every request, and which of those the predictor computes in advance."""

from __future__ import annotations

from pirlib.ir import dialects
from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.shortcuts import computed_only_from
from pirlib.rewriting.editor import Editor

_VARY = (
    *("data", "feed", "uniform", "gaussian", "randint", "randperm", "truncated_gaussian_random", "uniform_inplace"),
    # The predictor would fold these, but their cures keep it from that.
    *("bernoulli", "binomial", "dirichlet", "gumbel_softmax", "multinomial", "poisson", "standard_gamma"),
    *("exponential_", "gaussian_inplace", "gaussian_inplace_"),
)


def varies(operand: Operand, editor: Editor) -> bool:
    """Most questions are about a parameter or a reshaped one, and need no analysis of the program."""
    producer = editor.graph.producer(operand)
    if producer and producer.name == "pd_op.reshape":
        return any(varies(each, editor) for each in producer.operands)
    if producer and producer.name in (dialects.PARAMETER, "pd_op.full_int_array"):
        return False
    return operand.id not in editor.analysis(_constants, _VARY)


def come_from_the_same_inputs(one: Operand, other: Operand, editor: Editor) -> bool:
    first, second = editor.graph.producer(one), editor.graph.producer(other)
    return all(
        (first in fed) == (second in fed) for fed in (editor.analysis(_fed_by, op) for op in editor.find("pd_op.data"))
    )


def _fed_by(editor: Editor, data: Operation) -> set[Operation]:
    """What is only sized by an input, as a table of relative positions is, does not have its batch."""
    graph = editor.graph
    fed, pending = {data}, [data]
    for op in pending:
        users = [user for result in op.results for user in graph.users(result)]
        for follower in users if op.results else filter(None, [graph.parent(op)]):
            if follower not in fed and follower.name not in ("pd_op.shape", "pd_op.shape64"):
                fed.add(follower)
                pending.append(follower)
    return fed


def folded_ids(editor: Editor) -> set[int]:
    """The predictor never folds an `assign_value`."""
    return editor.analysis(_constants, (*_VARY, "assign_value") if editor.find("pd_op.assign_value") else _VARY)


def is_folded(op: Operation, editor: Editor) -> bool:
    """A loop's starting value is left alone, but it is no less known in advance."""
    if not op.results or op.results[0].id not in folded_ids(editor):
        return False
    users = (user for result in op.results for user in editor.graph.users_backwards(result))
    return not any(user.name == "pd_op.while" for user in users)


def _constants(editor: Editor, others: tuple[str, ...]) -> set[int]:
    """They include 0, which stands for an operand that was left out."""
    excepted = {op for name in others for op in editor.find(f"pd_op.{name}")}
    return computed_only_from({0}, editor.program, but_for=excepted)
