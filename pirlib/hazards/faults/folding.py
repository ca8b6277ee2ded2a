"""Constants that the predictor folds although it must not, and cures that make them seem to depend on an input."""

from __future__ import annotations

from collections.abc import Iterable

from pirlib.hazards.marks import CureSite
from pirlib.hazards.registry import condition, cure, group
from pirlib.ir import dialects
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import written_operand
from pirlib.rewriting.formulas import filled_like
from pirlib.rewriting.matching import Match, require
from pirlib.targets.release import Release

_LEAVE_THE_VALUES = frozenset(
    f"pd_op.{name}_" for name in ("batch_norm", "share_data", "reshape", "flatten", "squeeze", "unsqueeze")
)
_NEVER_FOLDED = ("pd_op.data", "pd_op.feed", "pd_op.assign_value")


def _unfoldable(site: CureSite, value: float, dtype: DataType) -> Tensor:
    """A constant that is made from the size of one of the model's inputs."""
    inputs = [op for op in site.editor.find("pd_op.data") if op.results and site.is_done_before(op)]
    require(inputs, "no input of the model precedes it")
    count = site.emit("numel", [site.tensor(inputs[0].results[0], "the input")], DataType.INT64, ())
    return filled_like(count, value, dtype)


def _is_foldable(operands: Iterable[Operand], near: Match) -> bool:
    graph = near.editor.graph
    pending = [operand for operand in operands if operand.id]
    seen = set()
    for operand in pending:
        producer = graph.producer(operand)
        if producer is None or producer.name in _NEVER_FOLDED or producer.regions:
            return False
        if producer not in seen:
            seen.add(producer)
            pending += [inner for inner in producer.operands if inner.id]
    return True


def _writers(editor: Editor) -> list[Operation]:
    names = [name for name in editor.index if name.endswith("_") and name not in _LEAVE_THE_VALUES]
    return [op for name in names for op in editor.index[name] if written_operand(op) < len(op.operands)]


@group
def written_in_place(editor: Editor, _release: Release) -> list[Operation]:
    """The operations whose one result another one writes into."""
    producers = (editor.graph.producer(writer.operands[written_operand(writer)]) for writer in _writers(editor))
    return [op for op in dict.fromkeys(producers) if op and op.name != dialects.PARAMETER and len(op.results) == 1]


def _is_folded(constant: Match) -> bool:
    result = constant.op.results[0]
    if constant.op.name in _NEVER_FOLDED or constant.op.name.endswith("_") or not constant.dtype(result):
        return False
    starts_a_loop = any(user.name == "pd_op.while" for user in constant.editor.graph.users(result))
    return not starts_a_loop and _is_foldable(constant.op.operands, constant)


@condition
def is_a_folded_counter(constant: Match) -> bool:
    """A loop after the constant tests it, so the test is folded too."""
    if not _is_folded(constant):
        return False
    tests = [user for user in constant.editor.graph.users(constant.op.results[0]) if user.name == "pd_op.less_than"]
    return any(test.repeats_without(constant.op) for test in filter(None, map(constant.at, tests)))


@condition
def is_a_folded_buffer(constant: Match) -> bool:
    """It is filled once, and not for each request."""
    return _is_folded(constant) and not is_a_folded_counter(constant)


@cure
def unfoldable_result(site: CureSite) -> None:
    def unfoldable(x: Tensor) -> Tensor:
        zero = _unfoldable(site, 0, x.dtype)
        return x | zero if x.dtype is DataType.BOOL else x + zero

    site.wrap_result(0, site.op.results[0].type, unfoldable)


@condition
def has_a_constant_condition(branch: Match) -> bool:
    """Constant folding tries to run the `if`, without its regions."""
    return bool(branch.op.operands) and _is_foldable(branch.op.operands, branch)


@cure
def unfoldable_condition(site: CureSite) -> None:
    site.wrap_operand(0, lambda condition: condition | _unfoldable(site, 0, DataType.BOOL))
