"""Branches, loops and outputs: the places where a value gets another name."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pirlib.ir import dialects
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block, Operand, Operation
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewriting.builder import Input, Tensor
from pirlib.rewriting.formulas import copied
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, rewrite, wrapper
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
    copies = {id: copied(weight).operand for id, weight in weights.items()}
    for op in _inside(site.op):
        if any(operand.id in copies for operand in op.operands):
            site.editor.rewire(op)
            op.operands = [copies.get(operand.id, operand) for operand in op.operands]
    return _rebuilt(site, site.op.operands)


@condition
def runs_among_dynamic_tensors(match: Match) -> bool:
    return bool(match.editor.giving(lambda tensor: DYNAMIC in tensor.shape))


@wrapper
def inside_a_loop(site: Site) -> list[Tensor]:
    """A loop of one turn, across which OpenVINO keeps what it should. It carries bools as integers."""
    types = [site.output_type(index) for index in range(len(site.op.results))]
    dtypes = [DataType.INT32 if type.dtype is DataType.BOOL else type.dtype for type in types]
    carried = [TensorType.of(dtype, type.shape) for dtype, type in zip(dtypes, types, strict=True)]

    def turn(*_: Tensor) -> list[Tensor]:
        return [site.constant(0, DataType.BOOL, (1,)), *map(Tensor.cast, _rebuilt(site, site.op.operands), dtypes)]

    first = [site.constant(0, type.dtype, tuple(map(abs, type.shape))) for type in carried]
    operands = [site.constant(1, DataType.BOOL, (1,)), *first]
    results = site.add("pd_op.while", operands, carried, regions=[[site.block(turn, carried)]])
    return [x.cast(type.dtype) for x, type in zip(results, types, strict=True)]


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
        _yield_anew(site, block, _passed_through(block), copied)
    return _rebuilt(site, site.op.operands)


def _original(match: Match, operand: Operand) -> int:
    """Follow a value back through the operators that an optimiser drops, and return the id that is left."""
    while step := match.at(match.editor.graph.producer(operand)):
        is_idle_scale = step.op.name == "pd_op.scale" and step.numbers("scale") == [1] and step["bias"] == 0
        is_idle_cast = step.op.name == "pd_op.cast" and step["dtype"] is step.dtype(step.op.operands[0])
        if not (is_idle_scale or is_idle_cast or step.op.name == "pd_op.assign"):
            break
        operand = step.op.operands[0]
    return operand.id


def _shared(match: Match) -> list[int]:
    """Return the positions in a loop's yield of the values that are another variable's too."""
    body = match.op.as_while_op().body()
    ids = [_original(match, operand) for operand in body.ops[-1].operands]
    positions = {argument.id: position for position, argument in enumerate(body.args, 1)}
    return [
        position for position, id in enumerate(ids) if positions.get(id, position) != position or id in ids[:position]
    ]


@condition
def shares_a_value_between_variables(match: Match) -> bool:
    return bool(_shared(match))


@rewrite
def yielding_new_values(site: Site) -> list[Tensor]:
    def computed(x: Tensor) -> Tensor:
        return x | x if x.dtype is DataType.BOOL else x.at_least(x)

    _yield_anew(site, site.op.as_while_op().body(), _shared(site), computed)
    return _rebuilt(site, site.op.operands)


def _yield_anew(site: Site, block: Block, positions: list[int], renewed: Callable[[Tensor], Tensor]) -> None:
    ending = Site(block.ops[-1], site.editor, site.start, site.end)
    operands = [renewed(ending.input(i)).operand if i in positions else old for i, old in enumerate(ending.op.operands)]
    ending.insert_before()
    ending.op.operands = operands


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
    return _rebuilt(site, [copied(x) for x in site.inputs()])


@condition
def is_fetched_again(match: Match) -> bool:
    users = match.editor.graph.users(match.op.operands[0])
    return next(user for user in users if user.name == "pd_op.fetch") is not match.op


@rewrite
def fetching_a_copy(site: Site) -> Tensor:
    return site.again(copied(site.input(0)))


@condition
def gives_bools_of_any_size(match: Match) -> bool:
    used = [result for index, result in enumerate(match.op.results) if match.is_used(index)]
    return any(match.dtype(result) is DataType.BOOL and DYNAMIC in match.shape(result) for result in used)
