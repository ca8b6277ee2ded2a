"""What the predictor computes once and keeps although it must not, and cures that keep a constant from being folded."""

from __future__ import annotations

from pirlib.hazards.dependence import has_folded_operands, is_folded, varies
from pirlib.hazards.marks import CureSite
from pirlib.hazards.onednn import ends_a_linear_layer, tiled_once
from pirlib.hazards.registry import condition, cure, group
from pirlib.ir import dialects
from pirlib.ir.nodes import Operation
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import overwritten, written_operand
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release

_LEAVE_THE_VALUES = frozenset(
    f"pd_op.{name}_" for name in ("batch_norm", "share_data", "reshape", "flatten", "squeeze", "unsqueeze")
)


@cure
def unfolded_result(site: CureSite) -> None:
    site.wrap_result(0, site.output_type(), tiled_once)


@cure
def unfolded_operand(site: CureSite) -> None:
    site.wrap_operand(0, tiled_once)


def _writers(editor: Editor) -> list[Operation]:
    names = [name for name in editor.index if name.endswith("_") and name not in _LEAVE_THE_VALUES]
    return [op for name in names for op in editor.index[name] if written_operand(op) < len(op.operands)]


@group
def written_in_place(editor: Editor, _release: Release) -> list[Operation]:
    """The operations whose one result another one writes into, and which do not themselves write in place."""
    producers = (editor.graph.producer(writer.operands[written_operand(writer)]) for writer in _writers(editor))
    owners = [op for op in dict.fromkeys(producers) if op and not op.name.endswith("_")]
    return [op for op in owners if op.name != dialects.PARAMETER and len(op.results) == 1]


@condition
def is_a_folded_counter(constant: Match) -> bool:
    """A loop after the constant tests it, so the test is folded too."""
    graph = constant.editor.graph
    if not is_folded(constant.op, graph):
        return False
    tests = [user for user in graph.users(constant.op.results[0]) if user.name == "pd_op.less_than"]
    return any(test.repeats_without(constant.op) for test in filter(None, map(constant.at, tests)))


@condition
def is_a_folded_buffer(constant: Match) -> bool:
    """It is filled once, and not for each request. No harm comes of writers that are folded with it, one by one."""
    graph = constant.editor.graph
    if not constant.dtype(constant.op.results[0]) or not is_folded(constant.op, graph) or is_a_folded_counter(constant):
        return False
    value = constant.op.results[0]
    while writers := [op for op in graph.users(value) if (written := overwritten(op)) and written.id == value.id]:
        writer = constant.at(writers[0])
        is_alone = len(graph.users(value)) == 1
        if not (writer and is_alone and is_folded(writer.op, graph)) or writer.repeats_without(constant.op):
            return True
        value = writer.op.results[0]
    return False


@condition
def has_a_constant_condition(branch: Match) -> bool:
    """Constant folding tries to run the `if`, without its regions."""
    return bool(branch.op.operands) and has_folded_operands(branch.op, branch.editor.graph)


@condition
def is_folded_with_an_unwritten_result(match: Match) -> bool:
    """Folding copies every result that has a type, also those that the kernel fills only in training or on request."""
    if not is_folded(match.op, match.editor.graph):
        return False
    return any(match.dtype(result) and not match.is_used(index) for index, result in enumerate(match.op.results))


@condition
def has_varying_filters(convolution: Match) -> bool:
    return varies(convolution.op.operands[1], convolution.editor.graph)


@condition
def ends_a_linear_layer_with_varying_weights(add: Match) -> bool:
    matmul = add.fusable(0, "pd_op.matmul")
    if not matmul or not any(varies(op.operands[1], add.editor.graph) for op in (matmul.op, add.op)):
        return False
    return ends_a_linear_layer(add)
