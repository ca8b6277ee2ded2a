"""The place of a rewrite: a matched operation, and a builder for what replaces it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.attribute_list import LAYER
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation, Value
from pirlib.ir.shortcuts import copy_output_attributes
from pirlib.ir.types import Shape, TensorType, Type
from pirlib.rewriting.builder import Builder, Input, Tensor, typed
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import overwritten, writes_unseen
from pirlib.rewriting.formulas import concatenated, reshaped
from pirlib.rewriting.matching import Match, require
from pirlib.targets.release import Release


class Site(Match, Builder):
    """One operation on its way from the release `start` to `end`, and the operations built to replace it."""

    def __init__(self, op: Operation, editor: Editor, start: Release, end: Release) -> None:
        Match.__init__(self, op, editor, end)
        Builder.__init__(self, end, editor.fresh_id)
        self.start = start
        self.end = end
        self.is_unseen = False
        """A formula's word that nothing depends on what the operation writes in place."""

    @property
    def upgrading(self) -> bool:
        return self.start < self.end

    def inputs(self) -> list[Tensor]:
        return [self.input(index) for index in range(len(self.op.operands))]

    def input(self, index: int) -> Tensor:
        return self.tensor(self.op.operands[index], f"operand {index}")

    def members(self, index: int) -> list[Tensor]:
        """Return the tensors of an operand that is a list."""
        combine = self.made_by(index, "builtin.combine")
        require(combine, f"operand {index} is a list that another operator made")
        return [self.tensor(member, "a member of the list") for member in combine.op.operands] if combine else []

    def vector(self, name: str) -> Tensor:
        """Return an `intarray` operand as one int64 tensor, to compute with."""
        operand = self.operand_named(name)
        if self.dtype(operand):
            return self.tensor(operand, name).cast(DataType.INT64)
        members = self.members(self.op.operands.index(operand))
        return concatenated([reshaped(member, (1,)).cast(DataType.INT64) for member in members])

    def known(self, operand: str) -> list[Any]:
        """Return the elements of an operand that the formula needs to be a constant."""
        numbers = self.numbers(operand)
        require(numbers is not None, f"{operand} is computed")
        return numbers or []

    def optional_input(self, index: int) -> Tensor | None:
        return self.input(index) if self.op.operands[index].id else None

    def output_type(self, index: int = 0) -> TensorType:
        result = self.tensor(self.op.results[index], f"result {index}")
        return TensorType.of(result.dtype, result.shape)

    def tensor(self, use: Value | Operand, what: str) -> Tensor:
        """Take a value of the program into a formula."""
        type = self.editor.tensor_type(use)
        require(type and type.dtype is not DataType.UNDEFINED, f"{what} is not a dense tensor")
        assert type
        return Tensor(self, use.id, type)

    def warn(self, code: Code, message: str) -> None:
        self.editor.report(self.op, Problem(code, message))

    def emit_again(
        self,
        operands: Sequence[Input],
        types: Sequence[Type],
        name: str | None = None,
        changes: Mapping[str, Attribute] | None = None,
    ) -> list[Tensor]:
        """Build the operation anew, with its attributes but other operands, result types or name."""
        results = self.add(name or self.op.name, operands, types)
        attributes = self.ops[-1].attributes
        attributes.copy_from(self.op.attributes)
        attributes.update({**(changes or {}), **self._common_attributes()})
        return results

    def again(self, x: Tensor, shape: Shape | None = None, /, **attributes: Any) -> Tensor:
        """Build the operation on another first operand, with some attributes changed, for its first result."""
        first, *others = (result.type for result in self.op.results)
        if shape is not None:
            first = TensorType.of(x.dtype, shape)
        return self.emit_again([x, *self.op.operands[1:]], [first, *others], changes=self.typed(**attributes))[0]

    def typed(self, **attributes: Any) -> dict[str, Attribute]:
        """Give values the kinds that the operator declares for them."""
        declared = {slot.name: slot.type for slot in self.end.signatures[self.op.name].attributes}
        return {name: typed(value, declared[name]) for name, value in attributes.items()}

    def insert_before(self) -> None:
        """Keep the operation, and put what was built in front of it."""
        self.editor.replace(self.op, [*self.ops, self.op])

    def set_operand(self, index: int, value: Tensor) -> None:
        """Keep the operation, and give it an operand that was built here."""
        self.insert_before()
        self.op.operands = [value.operand if i == index else old for i, old in enumerate(self.op.operands)]

    def replace(self, results: Tensor | Sequence[Tensor | None]) -> None:
        """Let `results` take the ids and types of the operation's own, so that no user needs a change."""
        if overwritten(self.op) and not self.is_unseen and all(op.name != self.op.name for op in self.ops):
            require(writes_unseen(self.op, self.editor), "it works in place, and its input is read afterwards")
        results = [results] if isinstance(results, Tensor) else results
        for index, (old, new) in enumerate(zip_longest(self.op.results, results)):
            if new is None:
                require(not self.is_used(index), f"result {index} is used")
            else:
                built = any(new.id == result.id for op in self.ops for result in op.results)
                self._bind(new if built else new.then("assign"), old)
        self.editor.replace(self.op, self.ops, self.nested)

    def _bind(self, new: Tensor, old: Value) -> None:
        for op in self.ops:
            for user in (op, *(inner for block in op.blocks() for inner in block.walk())):
                user.operands = [old if operand.id == new.id else operand for operand in user.operands]
            if [result.id for result in op.results] == [new.id] and len(self.op.results) == 1:
                copy_output_attributes(self.op, op)
            op.results = [old if result.id == new.id else result for result in op.results]

    def _common_attributes(self) -> Mapping[str, Attribute]:
        layer = self.op.attributes.get(LAYER)
        return {LAYER: layer} if layer else {}

    def _output_attributes(self, operands: Sequence[Input], results: Sequence[Tensor]) -> Mapping[str, Attribute]:
        """Paddle differentiates a loaded program only through values that do not stop gradients."""
        if not self.op.output_attributes:
            return {}
        flags = self.op.output_attributes.get("stop_gradient")
        stops = not operands or flags is None or flags.kind is not AttrKind.ARRAY or all(flags.unwrap())
        return {"stop_gradient": Attribute.array(AttrKind.BOOL, [stops] * len(results))}
