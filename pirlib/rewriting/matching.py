"""Look at one operation and at those around it, without changing any."""

from __future__ import annotations

import math
from typing import Any

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation, Value
from pirlib.ir.shortcuts import attribute_of
from pirlib.ir.types import Shape, TensorType, Type, VectorType
from pirlib.rewriting.constants import known_numbers, list_members
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.targets.release import Release
from pirlib.verifier.forms import op_fits

MISFITS = (LookupError, ValueError, ArithmeticError)
"""What comes of attributes that contradict the shapes, such as an axis beyond the rank. No verifier looks for that."""
_STEERED = ("pd_op.where", "pd_op.embedding", "pd_op.full_like", "pd_op.full_with_tensor")


def require(condition: object, reason: str) -> None:
    """A rewrite's guard."""
    if not condition:
        raise Refusal(reason)


def is_damaged(editor: Editor, release: Release) -> bool:
    """Say whether some operation does not fit its signature. To ask beforehand would cost more than most guards do."""
    return not all(op_fits(op, release) for op in editor.program.walk())


def code_for_ties(dtype: DataType | None) -> Code:
    """Two floats are equal only by exception. Integers, and floats of half precision, often are."""
    return Code.TIE_ORDER_CHANGES if dtype in (DataType.FLOAT32, DataType.FLOAT64) else Code.RESULTS_DIFFER


class Match:
    """An operation in its program. Who uses it relies on the signatures, and asks `is_damaged` if that goes wrong."""

    def __init__(self, op: Operation, editor: Editor, release: Release) -> None:
        self.op = op
        self.editor = editor
        self.release = release

    def __getitem__(self, attribute: str) -> Any:
        return attribute_of(self.op, attribute).unwrap()

    def shape(self, use: Value | Operand) -> Shape:
        """Return a tensor's declared shape; anything else has none."""
        return tensor.shape if (tensor := self.editor.tensor_type(use)) else ()

    def input_shape(self, operand: int) -> Shape:
        return self.shape(self.op.operands[operand])

    def is_broadcast(self, operand: int) -> bool:
        """Say whether the declared shapes show that the operand is smaller than the result."""
        shape = self.input_shape(operand)
        result = self.shape(self.op.results[0])
        return len(shape) < len(result) or any(a == 1 and b != 1 for a, b in zip(shape, result, strict=False))

    def dtype(self, use: Value | Operand) -> DataType | None:
        return tensor.dtype if (tensor := self.editor.tensor_type(use)) else None

    def main_dtype(self) -> DataType | None:
        """The dtype in which it computes: that of its first operand, or if that only steers it, of its result."""
        op = self.op
        signature = self.release.signatures.get(op.name)
        if signature and signature.inputs and signature.inputs[0].type == "tensor" and op.name not in _STEERED:
            return self.dtype(op.operands[0]) if op.operands else None
        return _dtype_in(op.results[0].type) if op.results else None

    def kernel_dtype(self) -> DataType | None:
        """Return the dtype of the first operand, or of its first member if it is a list."""
        value = self.editor.graph.value(self.op.operands[0]) if self.op.operands else None
        return _dtype_in(value.type) if value else None

    def spatial(self, shape: Shape) -> Shape:
        """Drop the batch and the channels. Files can say NCHW or NHWC at every rank."""
        return shape[2:] if self["data_format"].startswith("NC") else shape[1:-1]

    def is_given(self, operand: int) -> bool:
        return bool(self.op.operands[operand].id)

    def is_used(self, result: int) -> bool:
        return bool(self.editor.graph.users(self.op.results[result]))

    def operand_named(self, name: str) -> Operand:
        slots = self.release.signatures[self.op.name].inputs
        return self.op.operands[[slot.name for slot in slots].index(name)]

    def numbers(self, operand: str | int) -> list[Any] | None:
        """Return the elements of the operand with this name or place, if it is a short constant."""
        use = self.operand_named(operand) if isinstance(operand, str) else self.op.operands[operand]
        return known_numbers(use, self.editor)

    def number(self, operand: str | int) -> Any:
        """Return the finite number that fills the operand, or None if that is not known."""
        numbers = set(self.numbers(operand) or ())
        return next(filter(math.isfinite, numbers), None) if len(numbers) == 1 else None

    def is_computed(self, operand: str) -> bool:
        """Say whether the operand with this name is given, and not known before the program runs."""
        given = self.operand_named(operand)
        members = list_members(given, self.editor) if given.id else []
        return members is None or any(isinstance(member, Operand) for member in members)

    def enclosing(self, op: Operation) -> list[Operation]:
        """Return the operations whose regions hold `op`, the innermost first."""
        parent = self.editor.graph.parent(op)
        return [parent, *self.enclosing(parent)] if parent else []

    def is_done_before(self, other: Operation) -> bool:
        """Say whether `other` has run when this operation starts."""
        graph = self.editor.graph
        mine = {graph.block(op): op for op in (self.op, *self.enclosing(self.op))}
        theirs = next(op for op in (other, *self.enclosing(other)) if graph.block(op) in mine)
        return graph.position(theirs) < graph.position(mine[graph.block(theirs)])

    def repeats_without(self, producer: Operation) -> bool:
        """Say whether this operation is in a loop that `producer` is outside of."""
        outer = self.enclosing(producer)
        return any(op.name == "pd_op.while" and op not in outer for op in self.enclosing(self.op))

    def at(self, op: Operation | None) -> Match | None:
        """Move to another operation."""
        return Match(op, self.editor, self.release) if op else None

    def made_by(self, operand: int, *names: str) -> Match | None:
        """Return the operand's producer if it has one of these names."""
        producer = self.editor.graph.producer(self.op.operands[operand])
        return Match(producer, self.editor, self.release) if producer and producer.name in names else None

    def only_user(self, *names: str) -> Match | None:
        """Return the user of the first result if it has one of these names, and there is no other."""
        users = self.editor.graph.users(self.op.results[0]) if self.op.results else []
        return self.at(users[0]) if len(users) == 1 and users[0].name in names else None

    def fusable(self, operand: int, *names: str) -> Match | None:
        """Return the operand's producer if it has one of these names, the same block, and no other user."""
        if not (producer := self.made_by(operand, *names)):
            return None
        graph = self.editor.graph
        is_alone = graph.is_read_only_by(self.op.operands[operand], self.op)
        return producer if is_alone and graph.block(producer.op) is graph.block(self.op) else None


def _dtype_in(type: Type) -> DataType | None:
    first = type.members[0] if isinstance(type, VectorType) and type.members else type
    return first.dtype if isinstance(first, TensorType) else None
