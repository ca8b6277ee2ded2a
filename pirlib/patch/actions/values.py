"""Actions on an operator's operands and results."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Any, TypeVar

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block, Operand, Operation, Value
from pirlib.ir.types import Type
from pirlib.patch.actions.retyping import retyped
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import DERIVED_OPERANDS
from pirlib.rewriting.site import Site
from pirlib.rewriting.steps import Action, Irreversible
from pirlib.targets.release import Release

T = TypeVar("T")

OMITTED = "omitted"
"""As an operand's origin: it is optional, and left out."""


def _inserted(items: Sequence[T], index: int, item: T, what: str) -> list[T]:
    if index > len(items):
        raise Refusal(f"cannot insert {what} {index}: there are only {len(items)}", Code.PATCH_MISMATCH)
    return [*items[:index], item, *items[index:]]


def _at(items: Sequence[T], index: int, what: str) -> T:
    if index >= len(items):
        raise Refusal(f"there is no {what} {index}: there are only {len(items)}", Code.PATCH_MISMATCH)
    return items[index]


def _insert_operand(op: Operation, editor: Editor, index: int, value: Value | Operand) -> bool:
    operands = _inserted(op.operands, index, Operand(value.id), "operand")
    editor.rewire(op)
    op.operands = operands
    return True


def _drop_operand(op: Operation, editor: Editor, index: int) -> bool:
    _at(op.operands, index, "operand")
    editor.rewire(op)
    op.operands = op.operands[:index] + op.operands[index + 1 :]
    return True


class InsertOperand(Action, frozen=True):
    index: int
    origin: str
    """`OMITTED`, or the rewrite that finds the value."""

    def apply(self, op: Operation, editor: Editor) -> bool:
        value = Operand(0) if self.origin == OMITTED else DERIVED_OPERANDS[self.origin](op, editor)
        return _insert_operand(op, editor, self.index, value)

    def inverse(self) -> Action:
        return DropOperand(self.index, self.origin)

    def __str__(self) -> str:
        return f"insert operand {self.index}"


class DropOperand(Action, frozen=True):
    index: int
    origin: str | None = None

    def apply(self, op: Operation, editor: Editor) -> bool:
        if self.origin == OMITTED and _at(op.operands, self.index, "operand").id:
            raise Refusal(f"operand {self.index} is given, and the target has no place for it", Code.VALUE_MATTERS)
        return _drop_operand(op, editor, self.index)

    def inverse(self) -> Action:
        return InsertOperand(self.index, self.origin) if self.origin else Irreversible(self)

    def __str__(self) -> str:
        return f"drop operand {self.index}"


class SetOperandOptional(Action, frozen=True):
    index: int
    optional: bool = True

    def apply(self, op: Operation, editor: Editor) -> bool:
        if not self.optional and not _at(op.operands, self.index, "operand").id:
            raise Refusal(f"operand {self.index} is left out, and the target requires it")
        return False

    def inverse(self) -> Action:
        return SetOperandOptional(self.index, not self.optional)

    def __str__(self) -> str:
        return f"make operand {self.index} {'optional' if self.optional else 'required'}"


class AttributeToOperand(Action, frozen=True):
    """An attribute of one or more integers becomes an operand, fed by a constant as `release` declares one."""

    name: str
    index: int
    kind: AttrKind
    release: Release

    def apply(self, op: Operation, editor: Editor) -> bool:
        if self.name not in op.attributes:
            return False
        attribute = op.attributes[self.name]
        site = Site(op, editor, self.release, self.release)
        if self.kind is AttrKind.INTARRAY:
            constant = site.integers(retyped(attribute, self.kind, self.name).value)
        else:
            constant = site.constant(retyped(attribute, AttrKind.I64, self.name).value, DataType.INT64, (1,))
        _insert_operand(op, editor, self.index, constant.operand)
        site.insert_before()
        del op.attributes[self.name]
        return True

    def inverse(self) -> Action:
        return OperandToAttribute(self.name, self.index, self.kind, self.release)

    def __str__(self) -> str:
        return f"turn attribute {self.name} into operand {self.index}"


class OperandToAttribute(Action, frozen=True):
    name: str
    index: int
    kind: AttrKind
    release: Release

    def apply(self, op: Operation, editor: Editor) -> bool:
        _at(op.operands, self.index, "operand")
        is_list = self.kind is AttrKind.INTARRAY
        match = Match(op, editor, self.release)
        value: Any = match.numbers(self.index) if is_list else match.number(self.index)
        if value is None:
            raise Refusal(f"{self.name} is computed at run time, and the target needs a constant")
        if is_list:
            attribute = Attribute(self.kind, tuple(value))
        else:
            kind = AttrKind.I64 if self.kind is AttrKind.SCALAR else self.kind
            attribute = retyped(Attribute(AttrKind.F64, float(value)), kind, self.name)
        _drop_operand(op, editor, self.index)
        op.attributes[self.name] = attribute
        return True

    def inverse(self) -> Action:
        return AttributeToOperand(self.name, self.index, self.kind, self.release)

    def __str__(self) -> str:
        return f"turn operand {self.index} into attribute {self.name}"


def _resize_flags(op: Operation, index: int, *, removed: int, added: int) -> None:
    """Keep one flag per result in `stop_gradient` and `persistable`."""
    for name, flags in op.output_attributes.items():
        if flags.kind is AttrKind.ARRAY and len(flags.value) == len(op.results):
            new = (Attribute(AttrKind.BOOL, name == "stop_gradient"),) * added
            resized = flags.value[:index] + new + flags.value[index + removed :]
            op.output_attributes[name] = Attribute(AttrKind.ARRAY, resized)


class InsertResult(Action, frozen=True):
    index: int
    type: Type

    def apply(self, op: Operation, editor: Editor) -> bool:
        results = _inserted(op.results, self.index, Value.of(editor.fresh_id(), self.type), "result")
        editor.rewire(op)
        _resize_flags(op, self.index, removed=0, added=1)
        op.results = results
        return True

    def inverse(self) -> Action:
        return DropResult(self.index, self.type)

    def __str__(self) -> str:
        return f"insert result {self.index}"


class DropResult(Action, frozen=True):
    index: int
    type: Type | None = None

    def apply(self, op: Operation, editor: Editor) -> bool:
        if users := editor.graph.users(_at(op.results, self.index, "result")):
            raise Refusal(f"result {self.index} is to be dropped, but {users[0].name} uses it", Code.STILL_USED)
        editor.rewire(op)
        _resize_flags(op, self.index, removed=1, added=0)
        op.results = op.results[: self.index] + op.results[self.index + 1 :]
        return True

    def inverse(self) -> Action:
        return InsertResult(self.index, self.type) if self.type else Irreversible(self)

    def __str__(self) -> str:
        return f"drop result {self.index}"


class RetypeResult(Action, frozen=True):
    index: int
    type: Type
    was: Type | None = None

    def apply(self, op: Operation, editor: Editor) -> bool:
        result = _at(op.results, self.index, "result")
        if result.type == self.type:
            return False
        editor.touch(result)
        result.type = self.type
        return True

    def inverse(self) -> Action:
        return RetypeResult(self.index, self.was, self.type) if self.was else Irreversible(self)

    def __str__(self) -> str:
        return f"retype result {self.index} to {self.type}"


class ConnectPair(Action, frozen=True):
    """The consumer's half of `add_value`: it takes a result of the producer that it is paired with."""

    producer: str
    result: int
    index: int

    def apply(self, op: Operation, editor: Editor) -> bool:
        producer = _upstream(op, self.producer, editor) or self._only_one_in_scope(op, editor)
        if producer is None:
            editor.report(op, Problem(Code.RESULTS_DIFFER, f"no {self.producer} precedes it, so it got no new operand"))
            return False
        return _insert_operand(op, editor, self.index, _at(producer.results, self.result, "result"))

    def _only_one_in_scope(self, op: Operation, editor: Editor) -> Operation | None:
        graph = editor.graph
        ends: dict[Block, int] = {}  # Where the scope ends, in each block around `op`.
        inner: Operation | None = op
        while inner:
            ends[graph.block(inner)] = graph.position(inner)
            inner = graph.parent(inner)
        found = [each for each in editor.find(self.producer) if graph.position(each) < ends.get(graph.block(each), 0)]
        if len(found) > 1:
            message = f"none of the {len(found)} {self.producer} before it feeds it, so its pair is unclear"
            raise Refusal(message, Code.PATCH_MISMATCH)
        return found[0] if found else None

    def inverse(self) -> Action:
        return DisconnectPair(self.producer, self.result, self.index)

    def __str__(self) -> str:
        return f"connect operand {self.index} to {self.producer}"


class DisconnectPair(Action, frozen=True):
    """The consumer's half of `delete_value`. An operand that comes from elsewhere stays."""

    producer: str
    result: int
    index: int

    def apply(self, op: Operation, editor: Editor) -> bool:
        source = editor.graph.producer(op.operands[self.index]) if self.index < len(op.operands) else None
        return source is not None and source.name == self.producer and _drop_operand(op, editor, self.index)

    def inverse(self) -> Action:
        return ConnectPair(self.producer, self.result, self.index)

    def __str__(self) -> str:
        return f"disconnect operand {self.index} from {self.producer}"


def _upstream(op: Operation, name: str, editor: Editor) -> Operation | None:
    """Find the nearest operation called `name` whose results flow into `op`."""
    pending = deque([op])
    seen = {op}
    while pending:
        for operand in pending.popleft().operands:
            producer = editor.graph.producer(operand)
            if producer and producer not in seen:
                if producer.name == name:
                    return producer
                seen.add(producer)
                pending.append(producer)
    return None
