"""What the predictor computes once and keeps although it must not, and cures that keep a constant from being folded."""

from __future__ import annotations

from pirlib.ir import dialects
from pirlib.ir.nodes import Operation
from pirlib.rewrites.predictor.dependence import folded_ids, is_folded, varies
from pirlib.rewrites.predictor.onednn import MAKE_BLOCKS, ends_a_linear_layer, is_convolved, tiled_once
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import overwritten, writers
from pirlib.rewriting.marks import CureSite, is_given_by
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, cure, group
from pirlib.targets.release import Release

_LEAVE_THE_VALUES = frozenset(
    [f"pd_op.{name}_" for name in ("share_data", "reshape", "flatten", "squeeze", "unsqueeze")] + ["pd_op.array_pop"]
)


@cure
def unfolded_result(site: CureSite) -> None:
    site.wrap_result(0, site.output_type(), tiled_once)


@cure
def unfolded_operand(site: CureSite) -> None:
    site.wrap_operand(0, tiled_once)


@group
def written_in_place(editor: Editor, _release: Release) -> list[Operation]:
    """The operations whose one result another one writes into, and which do not themselves write in place."""
    written = [operand for writer, operand in writers(editor).items() if writer.name not in _LEAVE_THE_VALUES]
    producers = dict.fromkeys(editor.graph.producer(operand) for operand in written)
    owners = [op for op in producers if op and not overwritten(op)]
    return [op for op in owners if op.name != dialects.PARAMETER and len(op.results) == 1]


@condition
def is_a_folded_counter(constant: Match) -> bool:
    """A loop after the constant tests it, so the test is folded too."""
    graph = constant.editor.graph
    if not is_folded(constant.op, constant.editor):
        return False
    tests = [user for user in graph.users(constant.op.results[0]) if user.name == "pd_op.less_than"]
    return any(test.repeats_without(constant.op) for test in filter(None, map(constant.at, tests)))


@condition
def is_a_folded_buffer(constant: Match) -> bool:
    """It is filled once, and not for each request. No harm comes of writers that are folded with it, one by one."""
    graph = constant.editor.graph
    value = constant.op.results[0]
    if not constant.dtype(value) or not is_folded(constant.op, constant.editor) or is_a_folded_counter(constant):
        return False
    while writing := [op for op in graph.users(value) if (written := overwritten(op)) and written.id == value.id]:
        writer = constant.at(writing[0])
        is_alone = len(graph.users(value)) == 1
        if not (writer and is_alone and is_folded(writer.op, constant.editor)) or writer.repeats_without(constant.op):
            return True
        value = writer.op.results[0]
    return False


@condition
def may_be_drawn_once(draw: Match) -> bool:
    """Paddle takes it for a function of its operands, so it is folded, or merged with its like."""
    if is_given_by(draw, drawn_anew.__name__):
        return False
    is_constant = all(operand.id in folded_ids(draw.editor) for operand in draw.op.operands)
    return is_constant or len(draw.editor.find(draw.op.name)) > 1


@cure
def drawn_anew(site: CureSite) -> None:
    """The copy is never folded. Nothing is merged that comes of a tensor which is written in place."""
    site.wrap_operand(0, lambda x: tiled_once(x).then("assign_"))


@condition
def has_a_constant_condition(branch: Match) -> bool:
    """Constant folding tries to run the `if`, without its regions."""
    return bool(branch.op.operands) and branch.op.operands[0].id in folded_ids(branch.editor)


@condition
def is_folded_with_an_unwritten_result(match: Match) -> bool:
    """Folding copies every result that has a type, also those that the kernel fills only in training or on request."""
    if not is_folded(match.op, match.editor):
        return False
    return any(match.dtype(result) and not match.is_used(index) for index, result in enumerate(match.op.results))


@condition
def has_varying_filters(convolution: Match) -> bool:
    return varies(convolution.op.operands[1], convolution.editor)


@group
def norms_of_computed_statistics(editor: Editor, _release: Release) -> list[Operation]:
    norms = [*editor.find("pd_op.batch_norm_"), *editor.find("pd_op.batch_norm")]
    stored = {0, *(op.results[0].id for op in editor.find(dialects.PARAMETER) if op.results)} if norms else set()
    return [op for op in norms if not all(operand.id in stored for operand in op.operands[1:])]


@condition
def folds_varying_statistics(norm: Match) -> bool:
    """As in adaptive normalisation. They become part of the convolution's filters."""
    return is_convolved(norm, 0, MAKE_BLOCKS) and any(varies(each, norm.editor) for each in norm.op.operands[1:])


@condition
def ends_a_linear_layer_with_varying_weights(add: Match) -> bool:
    matmul = add.fusable(0, "pd_op.matmul")
    if not matmul or not any(varies(op.operands[1], add.editor) for op in (matmul.op, add.op)):
        return False
    return ends_a_linear_layer(add)
