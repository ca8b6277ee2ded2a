"""Branches, loops and outputs: the places where a value gets another name."""

from __future__ import annotations

from collections.abc import Sequence

from pirlib.ir import dialects
from pirlib.ir.nodes import Block, Operand, Operation
from pirlib.ir.types import DYNAMIC
from pirlib.lowering.registry import condition, rewrite
from pirlib.rewriting.builder import Input, Tensor
from pirlib.rewriting.matching import Match
from pirlib.rewriting.site import Site


def _inside(op: Operation) -> list[Operation]:
    return [inner for block in op.blocks() for inner in block.walk()]


def _weights_read(match: Match) -> dict[int, Operand]:
    graph = match.editor.graph
    operands = {operand.id: operand for op in _inside(match.op) for operand in op.operands}
    return {id: use for id, use in operands.items() if (op := graph.producer(use)) and op.name == dialects.PARAMETER}


@condition
def reads_weights(match: Match) -> bool:
    return bool(_weights_read(match))


@rewrite
def with_copies_of_its_weights(site: Site) -> list[Tensor]:
    weights = {id: site.tensor(operand, "a weight") for id, operand in _weights_read(site).items()}
    copies = {id: weight.then("cast", dtype=weight.dtype).operand for id, weight in weights.items()}
    for op in _inside(site.op):
        if any(operand.id in copies for operand in op.operands):
            site.editor.rewire(op)
            op.operands = [copies.get(operand.id, operand) for operand in op.operands]
    return _rebuilt(site, site.op.operands)


def _passed_through(block: Block) -> list[int]:
    """Return the positions in a block's yield of the values that it has not made, or has yielded already."""
    made = {result.id for op in block.ops for result in op.results}
    ids = [operand.id for operand in block.ops[-1].operands]
    return [position for position, id in enumerate(ids) if id not in made or id in ids[:position]]


@condition
def yields_what_it_did_not_make(match: Match) -> bool:
    return any(_passed_through(block) for block in match.op.blocks() if block.ops)


@rewrite
def yielding_copies(site: Site) -> list[Tensor]:
    for block in site.op.blocks():
        ending = Site(block.ops[-1], site.editor, site.start, site.end)
        operands = list(ending.op.operands)
        for position in _passed_through(block):
            operands[position] = ending.input(position).then("assign").operand
        ending.insert_before()
        ending.op.operands = operands
    return _rebuilt(site, site.op.operands)


def _rebuilt(site: Site, operands: Sequence[Input]) -> list[Tensor]:
    regions = [region.blocks for region in site.op.regions]
    return site.add(site.op.name, operands, [result.type for result in site.op.results], regions=regions)


@condition
def changes_a_declared_size(match: Match) -> bool:
    """Say whether a loop hands on a tensor of another shape than the one that entered."""
    body = match.op.as_while_op().body()
    pairs = zip(match.op.operands[1:], body.ops[-1].operands[1:], strict=True)
    shapes = [(match.shape(entering), match.shape(yielded)) for entering, yielded in pairs]
    return any(
        old != new and old != DYNAMIC for before, after in shapes for old, new in zip(before, after, strict=False)
    )


@condition
def reads_what_enters(match: Match) -> bool:
    """Say whether a loop has one of its first values in two places: twice as an operand, or in its body too."""
    entering = [operand.id for operand in match.op.operands]
    read = {operand.id for op in _inside(match.op) for operand in op.operands}
    return len(set(entering)) < len(entering) or not read.isdisjoint(entering)


@rewrite
def entering_copies(site: Site) -> list[Tensor]:
    return _rebuilt(site, [x.then("assign") for x in site.inputs()])


@condition
def is_fetched_again(match: Match) -> bool:
    users = match.editor.graph.users(match.op.operands[0])
    return next(user for user in users if user.name == "pd_op.fetch") is not match.op


@rewrite
def fetching_a_copy(site: Site) -> Tensor:
    return site.again(site.input(0).then("assign"))
