"""Edits that no operator's formula shows: of what is overwritten, and of what nothing needs."""

from __future__ import annotations

from pirlib.ir import dialects
from pirlib.ir.nodes import Block, Operand
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import EVERY_OPERATOR, Editor
from pirlib.rewriting.effects import needed_operations, out_of_place_name, overwritten
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import decomposes, rewrite
from pirlib.rewriting.site import Site


def drop_unneeded(editor: Editor, target: str) -> None:
    needed = needed_operations(editor.graph)
    for op in editor.graph.operations():
        if op not in needed:
            editor.replace(op, [])
            if editor.original(op) is op:
                editor.changed[target, op.name, "drop what no output needs"] += 1
    editor.end_step()


def read_what_was_written(editor: Editor, target: str) -> None:
    """After an in-place operator, read its result and not its operand. Paddle has them be one tensor."""

    def visit(block: Block, latest: dict[int, int]) -> None:
        for op in block.ops:
            if any(operand.id in latest for operand in op.operands):
                editor.rewire(op)
                op.operands = [Operand(_last(operand.id, latest)) for operand in op.operands]
                editor.changed[target, EVERY_OPERATOR, "read the result of an in-place operator"] += 1
            for inner in op.blocks():
                visit(inner, latest.copy())
            if operand := overwritten(op):
                latest[operand.id] = op.results[0].id

    visit(editor.program.block, {})
    editor.end_step()


def _last(id: int, latest: dict[int, int]) -> int:
    first = id
    while id in latest:
        id = latest[id]
    if id != first:
        latest[first] = id  # So a long chain is followed only once.
    return id


@rewrite
def without_overwriting(site: Site) -> list[Tensor]:
    """`read_what_was_written` has seen to it that nothing in the block reads the operand afterwards."""
    operand = overwritten(site.op)
    assert operand
    is_harmless = site.op.name == "pd_op.share_data_" or not outlives_the_block(site, operand)
    require(is_harmless, "it overwrites a weight, or a tensor from outside its block")
    site.is_unseen = True
    types = [result.type for result in site.op.results]
    if site.op.name in ("pd_op.assign_out_", "pd_op.share_data_"):
        return [site.input(0).then("assign")]
    plain = out_of_place_name(site.op.name)
    require(plain != site.op.name and plain in site.end.signatures, "it has no twin that leaves its operand alone")
    # Those that fill a tensor take it only for its memory.
    operands = site.op.operands if site.end.signatures[plain].inputs else []
    return site.emit_again(operands, types, plain)


def outlives_the_block(match: Match, operand: Operand) -> bool:
    graph = match.editor.graph
    block = graph.block(match.op)
    while (producer := graph.producer(operand)) and graph.block(producer) is block:
        earlier = overwritten(producer)
        if earlier is None:
            return producer.name == dialects.PARAMETER
        operand = earlier
    return all(argument.id != operand.id for argument in block.args)


@decomposes("pylayer")
def inlined(site: Site) -> list[Tensor]:
    """Without gradients, a layer of the user's own is just its forward block."""
    *ops, ending = next(site.op.blocks()).ops
    site.ops += ops
    return [site.tensor(operand, "what it yields").then("assign") for operand in ending.operands]
