"""The general rule: give each part of a PIR operator to the legacy slot or attribute that the table names."""

from __future__ import annotations

from typing import Any

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.types import DYNAMIC, Kind
from pirlib.legacy.from_pir.source import PirCall
from pirlib.legacy.to_pir.attribute_values import shown
from pirlib.rewriting.editor import Refusal
from pirlib.rewriting.effects import out_of_place_name
from pirlib.rewriting.matching import require
from pirlib.serde.legacy_program import AttributeType, Reference, Variable

INT32_MAX = 2**31 - 1
_WHOLE = (AttributeType.INT, AttributeType.LONG)
_NOT_IN_FLOAT32 = (DataType.FLOAT64, DataType.INT64, DataType.INT32)
_ONLY_INT32 = ("RoisNum", "MultiLevelRoIsNum", "Num", "ImgSize", "SequenceLength")
"""Counts that Paddle 3's kernels also take as int64."""


class Draft:
    """A legacy operator in the making. A rule fills the parts that differ, and `finish` takes the rest by the table."""

    def __init__(self, op: PirCall, type: str | None = None, members_as: DataType = DataType.INT32) -> None:
        self.op = op
        self.type = type or legacy_type(op.name, op.emitter.table.by_operator)
        self.definition = op.emitter.table[self.type]
        self.inputs: dict[str, Variable | list[Variable]] = {}
        self.outputs: dict[str, Variable | list[Variable]] = {}
        self.attributes: dict[str, Any] = {}
        self._members_as = members_as
        self._taken: set[str] = set()

    def without(self, *parts: str) -> Draft:
        """Keep `finish` away from these operands, attributes and results of PIR."""
        self._taken.update(parts)
        return self

    def finish(self, **attributes: Any) -> None:
        """Emit the operator. The arguments are legacy attributes, and have the last word."""
        signature = self.op.release.signatures[self.op.op.name]
        self.attributes |= attributes
        for slot in signature.inputs:
            if slot.name not in self._taken and self.op.operand_named(slot.name).id:
                self._operand(slot.name, slot.type)
        for slot in signature.attributes:
            if slot.name not in self._taken and slot.type != "place":
                self._attribute(slot.name)
        for index, slot in enumerate(signature.outputs):
            if slot.name not in self._taken:
                self._result(index, slot.name)
        spare = self.op.emitter.spare_outputs(self.type, self.outputs)
        self.op.emitter.emit(self.type, self.inputs, {**self.outputs, **spare}, **self.attributes)

    def integers(self, operand: str, name: str, *slots: str, members: list[int | Variable] | None = None) -> Draft:
        """Give an `intarray` operand to the attribute `name` if it is known, and else to what can stand in for that."""
        members = self.op.members(operand) if members is None else members
        list_slot = next((slot for slot in slots if self.definition.inputs[slot].startswith("tensor[]")), None)
        tensor_slot = next((slot for slot in slots if slot != list_slot), None)
        if members is None and list_slot and not tensor_slot:
            members = self._one_by_one(operand)
        known = [DYNAMIC if isinstance(member, Variable) else _within_int32(member) for member in members or []]
        self.attributes.setdefault(name, known)
        emitter = self.op.emitter
        if members is not None and not any(isinstance(member, Variable) for member in members):
            pass
        elif members is not None and list_slot:
            self.inputs[list_slot] = self._as_tensors(members)
        elif tensor_slot:
            self.inputs[tensor_slot] = emitter.cast(self._vector(operand, members), DataType.INT32)
        else:
            self._refer(operand, name, self._vector(operand, members))
        return self.without(operand)

    def scalar(self, operand: str, name: str, *slots: str) -> Draft:
        """Likewise for a `scalar` operand."""
        numbers = self.op.numbers(operand)
        type = self.definition.attributes.get(name)
        if numbers and type:
            self._set(name, repr(numbers[0]) if type is AttributeType.STRING else numbers[0])
        elif slots:
            value = self.op.input(operand)
            self.inputs[slots[0]] = self.op.emitter.one_number(
                value, DataType.INT32 if type in _WHOLE else value.type.dtype
            )
            if type and name not in self.definition.defaults:
                self.attributes[name] = 0
        else:
            self._refer(operand, name, self.op.input(operand))
        return self.without(operand)

    def _operand(self, operand: str, type: str) -> None:
        name = self.definition.legacy_name(operand)
        if type in ("intarray", "scalar"):
            give = self.integers if type == "intarray" else self.scalar
            give(operand, name, *self.definition.slots_for(operand))
        else:
            require(name in self.definition.inputs, f"the legacy operator has no input for {operand}")
            variables = self.op.inputs(operand)
            if name in _ONLY_INT32:
                variables = [self.op.emitter.cast(variable, DataType.INT32) for variable in variables]
            self.inputs.setdefault(name, variables)

    def _attribute(self, attribute: str) -> None:
        name = self.definition.legacy_name(attribute)
        value = self.op[attribute]
        if attribute in self.definition.added:
            usual = self.definition.added[attribute]
            require(
                value == usual, f"attribute {attribute} is {shown(value)}, and the legacy operator has only {usual}"
            )
        elif name not in self.definition.attributes and name not in self.definition.defaults:
            raise Refusal(f"the legacy operator has no attribute {attribute}")
        elif name not in self.attributes:
            self._set(name, value)

    def _result(self, index: int, result: str) -> None:
        name = self.definition.legacy_name(result)
        is_used = self.op.is_used(index)
        if name not in self.definition.outputs or self.op.op.results[index].type.kind is Kind.NULL:
            require(not is_used, f"the legacy operator has no output for {result}")
        elif name not in self.outputs:
            self.outputs[name] = self.op.outputs(index)

    def _set(self, name: str, value: Any) -> None:
        type = self.definition.attributes.get(name)
        if type in _WHOLE and isinstance(value, float) and value.is_integer():
            value = int(value)
        elif type is AttributeType.FLOAT and isinstance(value, int | float) and abs(to_float32(value) - value) > 0:
            dtypes = [getattr(result.type, "dtype", None) for result in self.op.op.results[:1]]
            if dtypes and dtypes[0] in _NOT_IN_FLOAT32:
                self.op.warn(Code.PRECISION_LOST, f"the legacy attribute {name} holds {value!r} as a float32")
        self.attributes[name] = value

    def _refer(self, operand: str, name: str, variable: Variable) -> None:
        require(
            name in self.definition.takes_variables, f"{operand} is computed, and the legacy operator needs a constant"
        )
        self.attributes[name] = Reference((variable.name,), is_list=False)

    def _as_tensors(self, members: list[int | Variable]) -> list[Variable]:
        clamped = [member if isinstance(member, Variable) else _within_int32(member) for member in members]
        return [self.op.emitter.one_number(member, self._members_as) for member in clamped]

    def _vector(self, operand: str, members: list[int | Variable] | None) -> Variable:
        emitter = self.op.emitter
        if members is not None:
            return emitter.result("concat", {"X": self._as_tensors(members)}, (self._members_as, (len(members),)))
        vector = self.op.input(operand)
        return vector if vector.type.shape else emitter.one_number(vector, vector.type.dtype)

    def _one_by_one(self, operand: str) -> list[int | Variable]:
        vector = self._vector(operand, None)
        length = len(self.op["axes"]) if "axes" in self.op.op.attributes else vector.type.shape[0]
        require(length != DYNAMIC, f"the length of {operand} is not known")
        like = vector.type.dtype, (1,)
        return [
            self.op.emitter.result(
                "slice", {"Input": vector}, like, axes=[0], starts=[i], ends=[i + 1], infer_flags=[1]
            )
            for i in range(length)
        ]


def by_table(op: PirCall) -> None:
    Draft(op).finish()


def legacy_type(operator: str, by_operator: dict[str, str]) -> str:
    """An in-place operator has no legacy twin: it is written as the plain one, and then assigned."""
    return by_operator.get(operator) or by_operator[out_of_place_name(operator)]


def _within_int32(number: int) -> int:
    """Only the bound of a slice is ever so large, and it means "to the end" either way."""
    return max(-INT32_MAX - 1, min(number, INT32_MAX))
