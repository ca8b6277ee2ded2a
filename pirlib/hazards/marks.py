"""Put a cure into a program so that it can be taken out again, and take it out.

A cure only wraps an operation: it passes operands, or results, through operators that it adds. Each of those has
a mark, an attribute that Paddle ignores, and takes what it wraps as its first operand. So undoing needs no
knowledge of the cure, and does not rely on value ids, which Paddle renumbers when it saves a program again.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping
from itertools import filterfalse, islice

from pirlib.ir.attribute_list import LAYER
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.nodes import Operand, Operation, Value
from pirlib.ir.shortcuts import with_attribute_named
from pirlib.ir.types import Type
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import require
from pirlib.rewriting.site import Site
from pirlib.targets.release import Release

_CURE = "pirfleet_cure"
"""On each added operator: the name of the cure."""
_RESTORES = "pirfleet_restores"
"""On the added operator that gives a result of the wrapped one its old id and type."""
_WAS = "pirfleet_was_"
"""On the wrapped operator, before the name of an attribute that the cure set: its old value."""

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
        attributes = self.ops[-1].attributes
        attributes[_RESTORES] = Attribute(AttrKind.BOOL, True)
        if LAYER in attributes:  # Equal operators are recognised only if it comes last.
            attributes[LAYER] = attributes.pop(LAYER)
        self._results[index] = Value.of(inner.id, new_type)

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
    mark = op.attributes.get(_CURE)
    return None if mark is None else str(mark.value)


def undo_cures(editor: Editor) -> Cured:
    """Give the program back as it was before it was cured, and say which cures it had."""
    candidates = with_attribute_named(editor.program, _CURE)
    added = {op: str(op.attributes[_CURE].value) for op in candidates if _CURE in op.attributes}
    if not added:
        return frozenset()
    graph = editor.graph
    restoring = [op for op in added if _RESTORES in op.attributes and op.results]
    feeding = added.keys() - set(restoring)
    cured = set()

    def wrappers(use: Operand | Value, among: Container[Operation]) -> Iterator[Operation]:
        """Follow first operands back through added operators."""
        seen = set()
        while (op := graph.producer(use)) and op in among and op.operands and op not in seen:
            seen.add(op)
            yield op
            use = op.operands[0]

    def unwrapped(use: Operand | Value, among: Container[Operation]) -> Operand:
        chain = list(wrappers(use, among))
        return Operand((chain[-1].operands[0] if chain else use).id)

    old_results: dict[int, Value] = {}
    for op in restoring:  # The cure that came first stands last, and so has the last word.
        inner = unwrapped(op.results[0], added)
        if (owner := graph.producer(inner)) and owner not in added:
            old_results[inner.id] = op.results[0]
            cured.add((owner, added[op]))
    for result in (result for op in feeding for result in op.results):
        users = [user for user in graph.users(result) if user not in added]
        cured |= {(user, added[wrapper]) for user in users for wrapper in wrappers(result, feeding)}
    # One that only reads stands before the operation that it cures.
    for op in (op for op in feeding if not any(map(graph.users, op.results))):
        following = islice(graph.block(op).ops, graph.position(op), None)
        cured.update((owner, added[op]) for owner in islice(filterfalse(added.__contains__, following), 1))

    for op in {op for op, _ in cured}:
        editor.rewire(op)
        op.operands = [unwrapped(operand, feeding) for operand in op.operands]
        op.results = [old_results.get(result.id, result) for result in op.results]
        for name in [name for name in op.attributes if name.startswith(_WAS)]:
            op.attributes[name.removeprefix(_WAS)] = op.attributes.pop(name)
    for op in added:
        editor.replace(op, [])
    editor.end_step()
    return frozenset(cured)
