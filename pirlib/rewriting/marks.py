"""Put a cure into a program so that it can be taken out again, and take it out.

A cure only wraps an operation: it passes operands, or results, through operators that it adds. Each of those has
a mark, an attribute that Paddle ignores, and takes what it wraps as its first operand. So undoing needs no
knowledge of the cure, and does not rely on value ids, which Paddle renumbers when it saves a program again.
An operation that is bypassed stays too, with no reader.
A cure that someone has edited is left in the program, as theirs.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from typing import NamedTuple

from pirlib.ir.attribute_list import LAYER
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block, Operand, Operation, Value
from pirlib.ir.shortcuts import attribute_of, edit_alike, with_attribute_named
from pirlib.ir.types import Type
from pirlib.ir.use_def import UseDef
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.site import Site
from pirlib.targets.release import Release

_CURE = "pirfleet_cure"
"""On each added operator: the name of the cure."""
_RESTORES = "pirfleet_restores"
"""On the added operator that gives a result of the wrapped one its old id and type."""
_WAS = "pirfleet_was_"
"""On the wrapped operator, before the name of an attribute that the cure set: its old value."""
_BYPASSED = "pirfleet_bypassed"
"""On the wrapped operator, if the added ones compute its result from its operands."""
_SEAL = "pirfleet_seal"
"""On each added operator: a checksum of its name and attributes. The cures of version 0.1 have none."""
_MARKS = "pirfleet_"
_NOT_SEALED = (_SEAL, _RESTORES, LAYER, "stop_gradient")
_TWO_SIDED = {"in_float64", "with_channels_first", "with_a_spare_row"}

Cured = frozenset[tuple[Operation, str]]
"""Operations, each with the name of a cure that it had."""


class CureSite(Site):
    """Wrap the operands first, then the results, then `finish`. Until then the program is as it was."""

    def __init__(self, op: Operation, editor: Editor, release: Release, cure: str) -> None:
        super().__init__(op, editor, release, release)
        self._cure = Attribute(AttrKind.STR, cure)
        self._operands = list(op.operands)
        self._results = list(op.results)
        self._attributes: dict[str, Attribute] = {}
        self._position: int | None = None

    def wrap_operand(self, index: int, wrap: Callable[[Tensor], Tensor]) -> None:
        value = self.editor.graph.value(self.op.operands[index])
        require(value, f"operand {index} is left out")
        assert value
        self._operands[index] = wrap(Tensor(self, value.id, value.type)).operand

    def wrap_result(self, index: int, new_type: Type, wrap: Callable[[Tensor], Tensor]) -> None:
        """The last operator that `wrap` builds takes over the old result, so that no user needs a change."""
        if self._position is None:
            self._position = len(self.ops)
        inner = Tensor(self, self.editor.fresh_id(), new_type)
        wrap(inner)
        self.ops[-1].results = [self._results[index]]
        # Around an operator of another cure, it restores only what that one did.
        if not cure_that_added(self.op) or _RESTORES in self.op.attributes:
            _mark(self.ops[-1], _RESTORES, Attribute(AttrKind.BOOL, True))
        self._results[index] = Value.of(inner.id, new_type)

    def bypass(self, formula: Callable[[], Tensor]) -> None:
        """Let a formula give the operation's only result. The predictor drops what nothing reads."""
        self.wrap_result(0, self.op.results[0].type, lambda _: formula())
        self._attributes[_BYPASSED] = Attribute(AttrKind.BOOL, True)

    def set_attribute(self, name: str, value: Attribute) -> None:
        self._attributes |= {name: value, _WAS + name: self.op.attributes[name]}

    def finish(self) -> None:
        self.ops.insert(len(self.ops) if self._position is None else self._position, self.op)
        self.editor.replace(self.op, self.ops)
        self.op.operands = self._operands
        self.op.results = self._results
        self.op.attributes.update(self._attributes)

    def _common_attributes(self) -> Mapping[str, Attribute]:
        return {_CURE: self._cure, **super()._common_attributes()}


def cure_that_added(op: Operation) -> str | None:
    try:
        return str(attribute_of(op, _CURE).value)
    except KeyError:
        return None


def is_given_by(match: Match, cure: str) -> bool:
    """Say whether the cure has made the first operand. Other cures may have wrapped that since."""
    graph = match.editor.graph
    op = graph.producer(match.op.operands[0])
    while op and op.operands and cure_that_added(op) not in (None, cure):
        op = graph.producer(op.operands[0])
    return op is not None and cure_that_added(op) == cure


def is_followed_by(match: Match, cure: str) -> bool:
    """Say whether the cure reads the first result. Other cures may have wrapped that since."""
    graph = match.editor.graph
    ops = [match.op]
    for op in ops:
        users = [user for user in graph.users(op.results[0]) if user.results and user not in ops]
        if any(cure_that_added(user) == cure for user in users):
            return True
        ops += filter(cure_that_added, users)
    return False


def is_bypassed(op: Operation) -> bool:
    return _BYPASSED in op.attributes


def seal(op: Operation) -> None:
    """Make a later change to an added operator show."""

    def edit() -> bool:
        _mark(op, _SEAL, Attribute(AttrKind.STR, _fingerprint(op)))
        return True

    edit_alike(op, (_SEAL, op.name), edit)


def _mark(op: Operation, name: str, value: Attribute) -> None:
    op.attributes[name] = value
    if LAYER in op.attributes:  # Equal operators are recognised only if it comes last.
        op.attributes[LAYER] = op.attributes.pop(LAYER)


def _fingerprint(op: Operation) -> str:
    """By the text form, which stays as it is when Paddle saves the program again."""
    own = sorted((name, str(value)) for name, value in op.attributes.items() if name not in _NOT_SEALED)
    return f"{zlib.crc32(repr((op.name, own)).encode()):08x}"


class _Wrapping(NamedTuple):
    """An operation, and the operators that its cures put before and after it."""

    before: list[Operation]
    op: Operation
    after: list[Operation]


def undo_cures(editor: Editor) -> Cured:
    """Take out each cure that is intact, and say which they were. The operators of any other become ordinary ones."""
    candidates = with_attribute_named(editor.program, _CURE)
    added = {op: name for op in candidates if (name := cure_that_added(op))}
    if not added:
        return frozenset()
    graph = editor.graph
    blocks = dict.fromkeys(map(graph.block, added))
    wrappings = [wrapping for block in blocks for wrapping in _wrappings(block, added)]
    intact = [wrapping for wrapping in wrappings if _is_closed(wrapping, graph) and _is_whole(wrapping, added)]
    cured = frozenset((op, added.pop(wrapper)) for before, op, after in intact for wrapper in (*before, *after))
    for wrapping in intact:
        _take_off(wrapping, editor)
    for op in (*added, *(wrapping.op for wrapping in wrappings)):
        for name in [name for name in op.attributes if name.startswith(_MARKS)]:
            del op.attributes[name]
    editor.end_step()
    return cured


def _wrappings(block: Block, added: Container[Operation]) -> list[_Wrapping]:
    """The added operators between two others belong to the first as far as they restore its results."""
    wrappings: list[_Wrapping] = []
    run: list[Operation] = []
    for op in block.ops:
        if op in added:
            run.append(op)
            if wrappings and _RESTORES in op.attributes:
                wrappings[-1].after.extend(run)
                run = []
        else:
            wrappings.append(_Wrapping(run, op, []))
            run = []
    return [wrapping for wrapping in wrappings if wrapping.before or wrapping.after]


def _is_closed(wrapping: _Wrapping, graph: UseDef) -> bool:
    """Nothing else reads a value inside it, and no further value enters it."""
    before, op, after = wrapping
    inside = {*before, op, *after}
    restored = _restored(wrapping, graph)
    if not restored.keys() <= {result.id for result in op.results}:
        return False
    public = {value.id for value in (*op.results, *restored.values())} - restored.keys()
    hidden = [result for each in inside for result in each.results if result.id not in public]
    entering = {
        operand.id
        for each in (*before, *after)
        for operand in each.operands
        if graph.producer(operand) not in inside and (is_bypassed(op) or operand.id != each.operands[0].id)
    }
    expected = _read_by((*before, op), graph) if is_bypassed(op) else set()
    return entering <= {0, *expected} and all(inside.issuperset(graph.users(value)) for value in hidden)


def _read_by(ops: Iterable[Operation], graph: UseDef) -> set[int]:
    """Their operands, and the members of those that are lists."""
    operands = [operand for op in ops for operand in op.operands]
    lists = [op for op in map(graph.producer, operands) if op and op.name == "builtin.combine"]
    return {operand.id for operand in operands} | {member.id for op in lists for member in op.operands}


def _is_whole(wrapping: _Wrapping, added: Mapping[Operation, str]) -> bool:
    """No operator was changed, and what a cure does to the operands, it undoes on the results."""
    before, op, after = wrapping
    seals = [(each, each.attributes.get(_SEAL)) for each in (*before, *after)]
    if any(mark.value != _fingerprint(each) for each, mark in seals if mark):
        return False
    opened, closed = ({added[each] for each in side} & _TWO_SIDED for side in (before, after))
    dtype = op.attributes.get("dtype")
    has_a_dtype_of_its_own = (dtype and dtype.value is not DataType.UNDEFINED) or op.name == "pd_op.shape"
    return opened == closed or (opened - closed == {"in_float64"} and bool(has_a_dtype_of_its_own))


def _unwrapped(use: Operand | Value, wrappers: Collection[Operation], graph: UseDef) -> Operand:
    """Follow first operands back through the wrappers."""
    for _ in wrappers:
        producer = graph.producer(use)
        if producer is None or producer not in wrappers or not producer.operands:
            break
        use = producer.operands[0]
    return Operand(use.id)


def _restored(wrapping: _Wrapping, graph: UseDef) -> dict[int, Value]:
    """Map each result that a cure took over to what it was. The cure that came first stands last."""
    restoring = [op.results[0] for op in wrapping.after if _RESTORES in op.attributes and op.results]
    if is_bypassed(wrapping.op):
        return {inner.id: outer for inner in wrapping.op.results for outer in restoring}
    return {_unwrapped(result, set(wrapping.after), graph).id: result for result in restoring}


def _take_off(wrapping: _Wrapping, editor: Editor) -> None:
    before, op, after = wrapping
    restored = _restored(wrapping, editor.graph)
    editor.rewire(op)
    op.operands = [_unwrapped(operand, set(before), editor.graph) for operand in op.operands]
    op.results = [restored.get(result.id, result) for result in op.results]
    for name in [name for name in op.attributes if name.startswith(_WAS)]:
        op.attributes[name.removeprefix(_WAS)] = op.attributes.pop(name)
    for wrapper in (*before, *after):
        editor.replace(wrapper, [])
