"""Numbers that a consumer holds in fewer bits than Paddle, and the ways to tell that they fit."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from pirlib.ir import dialects
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.nodes import Operand, Operation, Value
from pirlib.ir.types import TensorType
from pirlib.rewrites.dtypes import computed_in
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.formulas import axes_of, sliced, squeezed
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, rewrite
from pirlib.rewriting.site import Site


def _named(names: str) -> frozenset[str]:
    return frozenset(name if "." in name else f"pd_op.{name}" for name in names.split())


_MOVING = _named("reshape unsqueeze squeeze flatten transpose slice strided_slice expand tile assign cast")
_CARRYING = _MOVING | _named("builtin.combine builtin.split concat stack split split_with_num unbind unstack gather")
_SHIFTING = _named("add subtract scale sum cumsum maximum minimum where while cf.yield")
_LOOKING_UP = _named("embedding one_hot sequence_mask arange")
_AS_FOR_MASKS = _named("shape shape64 numel full_like equal not_equal logical_and logical_or logical_not")
_EQUALITIES = _named("equal not_equal")
_COMPUTING = _named("multiply divide floor_divide remainder less_than less_equal greater_than greater_equal")
_SYMMETRIC = _SHIFTING | _COMPUTING | _AS_FOR_MASKS | _named("builtin.combine")
"""Their later operands are values like the first, and no indices."""
_IN_FLOAT32 = _named("sum prod max min pow")
_SHORT_PRODUCT = 8


def _readers_if_unbounded(data: Match) -> list[Operation]:
    """Return what reads an integer input, or its shifted values. There is none if it indexes or counts."""
    editor, graph = data.editor, data.editor.graph
    pending, seen, readers = list(data.op.results), set(), []
    while pending:
        value = pending.pop()
        for op in graph.users(value):
            name = (original := editor.original(op)).name
            is_steering = any(operand.id == value.id for operand in original.operands[1:]) and name not in _SYMMETRIC
            if name in _LOOKING_UP or is_steering or _ends_a_loop(op, editor):
                return []
            if op not in seen:
                seen.add(op)
                readers.append(op)
                pending += _carried_on(data, op) if name in _CARRYING | _SHIFTING else []
    return readers


def _ends_a_loop(op: Operation, editor: Editor) -> bool:
    users = [(result, user) for result in op.results for user in editor.graph.users(result)]
    return any(user.name == "pd_op.while" and user.operands[0].id == result.id for result, user in users)


def _carried_on(match: Match, op: Operation) -> Iterator[Value]:
    values = [*op.results, *(argument for block in op.blocks() for argument in block.args)]
    return (value for value in values if (match.dtype(value) or DataType.INT64).is_integer)


@condition
def may_exceed_int32(data: Match) -> bool:
    """Say whether an input may hold ids or times, and is then computed with or handed out."""
    readers = _readers_if_unbounded(data)
    computing = (op for op in map(data.editor.original, readers) if op.name not in _CARRYING | _AS_FOR_MASKS)
    return any(map(_is_a_test, readers)) or not all(_applies_a_stored_mask(op, data.editor) for op in computing)


def _applies_a_stored_mask(op: Operation, editor: Editor) -> bool:
    """Weights are taken to fit, so the high bits of the other operand do not count."""

    def is_stored(operand: Operand) -> bool:
        producer = editor.graph.producer(operand)
        if producer and producer.name in _MOVING:
            return is_stored(producer.operands[0])
        return producer is not None and producer.name == dialects.PARAMETER

    return op.name == "pd_op.bitwise_and" and any(map(is_stored, op.operands))


def _is_a_test(op: Operation) -> bool:
    return op.name in _EQUALITIES or (op.name == "pd_op.cast" and op.attributes["dtype"].unwrap() is DataType.BOOL)


@condition
def tests_a_wide_input(test: Match) -> bool:
    """Against a constant that float32 holds. A mask and a list of ids look the same."""
    if not _is_a_test(test.op) or not (test.op.name == "pd_op.cast" or _is_small(test, 1)):
        return False
    data = (_moves_from_an_input(test) or [test])[-1].made_by(0, "pd_op.data")
    return bool(data and _readers_if_unbounded(data))


@rewrite
def tested_in_float32(site: Site) -> Tensor:
    x, *others = (operand.cast(DataType.FLOAT32) for operand in site.inputs())
    distance = abs(x - others[0] if others else x)
    return distance < 0.5 if site.op.name == "pd_op.equal" else distance > 0.5


@condition
def compares_wide_integers(test: Match) -> bool:
    inputs = (test.at(op) for op in test.editor.find("pd_op.data"))
    wide = (data for data in inputs if data and data.main_dtype() is DataType.INT64)
    return any(test.op in _readers_if_unbounded(data) for data in wide)


@rewrite
def by_a_zero_difference(site: Site) -> Tensor:
    """`equal` and `not_equal`."""
    x, y = site.inputs()
    differs = (x - y).cast(DataType.BOOL)
    return differs if site.op.name.endswith("not_equal") else ~differs


@condition
def may_be_reduced_beyond_float32(data: Match) -> bool:
    return any(data.editor.original(op).name in _IN_FLOAT32 for op in _readers_if_unbounded(data))


def _moves_from_an_input(cast: Match) -> list[Match]:
    moves: list[Match] = []
    reader = cast
    while reader.main_dtype() is DataType.INT64 and (move := reader.made_by(0, *_MOVING)):
        moves.append(reader := move)
    return moves if reader.main_dtype() is DataType.INT64 and reader.made_by(0, "pd_op.data") else []


@condition
def casts_a_moved_input(cast: Match) -> bool:
    return cast["dtype"] is DataType.FLOAT32 and bool(_moves_from_an_input(cast))


@rewrite
def cast_before_it_is_moved(site: Site) -> Tensor:
    """OpenVINO casts an input itself in all its bits."""
    moves = _moves_from_an_input(site)
    x = site.tensor(moves[-1].op.operands[0], "the input").cast(DataType.FLOAT32)
    for move in (move for move in reversed(moves) if move.op.name != "pd_op.cast"):
        type = TensorType.of(x.dtype, move.shape(move.op.results[0]))
        (x,) = site.add(move.op.name, [x, *move.op.operands[1:]], [type], dict(move.op.attributes.items()))
    return x


@condition
def orders_large_integers(match: Match) -> bool:
    """No rounding changes on which side of a small constant a number lies."""
    return match.editor.original(match.op) is match.op and not (_is_small(match, 0) or _is_small(match, 1))


def _is_small(match: Match, operand: int) -> bool:
    return all(abs(number) < 2**24 for number in match.numbers(operand) or [2**24])


@rewrite
def by_their_difference(site: Site) -> list[Tensor]:
    x, y = site.inputs()
    return site.emit_again([x - y, site.constant(0, x.dtype)], [site.output_type()])


@rewrite
def factor_by_factor(site: Site) -> Tensor:
    """`prod` along a short axis, such as that of a shape."""
    x = site.input(0)
    axes = axes_of(x, [] if site["reduce_all"] else site.known("axis"))
    for axis in axes:
        require(0 < x.shape[axis] <= _SHORT_PRODUCT, "it has many factors")
        x = reduce(Tensor.__mul__, (sliced(x, axis, index, index + 1) for index in range(x.shape[axis])))
    return x if site["keepdim"] or not axes else squeezed(x, axes)


@condition
def is_only_narrowed(constant: Match) -> bool:
    users = constant.editor.graph.users(constant.op.results[0])
    return all(user.name == "pd_op.cast" and constant.dtype(user.results[0]) is DataType.FLOAT32 for user in users)


@rewrite
def narrowed_at_once(site: Site) -> list[Tensor]:
    return computed_in(site, DataType.FLOAT64, DataType.FLOAT32)


@condition
def needs_float64(match: Match) -> bool:
    """Paddle 3.0.0 spells `where` with Python numbers in float64, and there only picks among them."""
    exact = match.editor.analysis(_held_by_float32)
    uses: list[Operand | Value] = [*match.op.operands, *match.op.results]
    return any(match.dtype(use) is DataType.FLOAT64 and use.id not in exact for use in uses)


def _held_by_float32(editor: Editor) -> set[int]:
    exact: set[int] = set()
    zeros: set[int] = set()
    for op in editor.graph.operations():
        ids = [operand.id for operand in op.operands]
        constant = editor.graph.producer(op.operands[1]) if op.name == "pd_op.full_like" else op
        if constant and constant.name == "pd_op.full":
            number = constant.attributes["value"].unwrap()
            is_exact, is_zero = isinstance(number, float) and to_float32(number) == number, number == 0
        elif op.name == "pd_op.cast":
            source = editor.tensor_type(op.operands[0])
            is_narrow = source is not None and source.dtype in (DataType.BOOL, DataType.FLOAT32)
            is_exact, is_zero = is_narrow or ids[0] in exact, ids[0] in zeros
        elif op.name == "pd_op.add":
            is_exact, is_zero = exact.issuperset(ids) and not zeros.isdisjoint(ids), zeros.issuperset(ids)
        else:
            is_exact, is_zero = op.name == "pd_op.where" and exact.issuperset(ids[1:]), False
        exact.update([op.results[0].id] if is_exact else [])
        zeros.update([op.results[0].id] if is_zero else [])
    return exact
