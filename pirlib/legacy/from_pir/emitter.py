"""Build a legacy program: declare variables, and emit operators as Paddle 2.6.2 defines them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from itertools import count
from typing import Any

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import Shape
from pirlib.legacy.table import Definition, Table
from pirlib.legacy.to_pir.attribute_values import PLAIN_TYPES, converted
from pirlib.rewriting.editor import Refusal
from pirlib.rewriting.matching import require
from pirlib.serde.legacy_program import (
    DTYPES_BY_CODE,
    AttributeType,
    LegacyAttributes,
    LegacyBlock,
    LegacyOp,
    Reference,
    Variable,
    VariableKind,
    VariableType,
)

Slots = Mapping[str, Variable | list[Variable] | None]

_TYPES_OF_DEFAULTS = {
    bool: AttributeType.BOOLEAN,
    int: AttributeType.INT,
    float: AttributeType.FLOAT,
    str: AttributeType.STRING,
}
_VALUE_LISTS = {
    DataType.BOOL: "bool_values",
    DataType.INT32: "int32_values",
    DataType.INT64: "int64_values",
    DataType.FLOAT32: "fp32_values",
    DataType.FLOAT64: "fp64_values",
}
_CONTROL_SLOTS = {"while": ("Condition", "X", "StepScopes"), "conditional_block": ("Cond", "Input", "Scope")}
# They are written before it is known whether an attribute will take their place.
_DROPPED_IF_UNREAD = ("fill_constant", "assign_value", "stack", "cast", "reshape2", "scale")


class Emitter:
    """Attributes are given as plain values, dtypes or references, and get the types that are declared."""

    def __init__(self, table: Table, reserved_names: Collection[str], *, for_openvino: bool) -> None:
        self.for_openvino = for_openvino
        self.table = table
        self._block = LegacyBlock(0, {}, [])
        self._blocks = [self._block]
        self._numbers = count()
        self._reserved_names = reserved_names

    def declare(self, type: VariableType, name: str | None = None, *, persistable: bool = False) -> Variable:
        variable = Variable(name or self._fresh_name(type), type, persistable)
        # Paddle looks for weights in the first block, and for the results of a run too.
        (self._blocks[0] if name else self._block).variables[variable.name] = variable
        return variable

    def _fresh_name(self, type: VariableType) -> str:
        """Joining an array writes each element to the array's name plus its index: `tmp_1` would overwrite `tmp_10`."""
        suffix = "_array_" if type.is_array else ""
        return next(name for number in self._numbers if (name := f"tmp_{number}{suffix}") not in self._reserved_names)

    def tensor(self, dtype: DataType | None, shape: Shape) -> Variable:
        return self.declare(VariableType(VariableKind.TENSOR, dtype, shape))

    def emit(self, type: str, inputs: Slots, outputs: Slots, /, **attributes: Any) -> None:
        """An attribute that is not given gets its default: OpenVINO fills in none."""
        definition = self.table[type]
        given = _names(inputs)
        every_input = {slot: given.get(slot, []) for slot in definition.inputs | given}  # `jit.load` wants them all.
        self._block.ops.append(LegacyOp(type, every_input, _names(outputs), _attributes(definition, attributes)))

    def result(self, type: str, inputs: Slots, like: tuple[DataType | None, Shape], /, **attributes: Any) -> Variable:
        """Emit an operator that writes a new tensor, of this dtype and shape, as its `Out`."""
        out = self.tensor(*like)
        self.emit(type, inputs, {"Out": out, **self.spare_outputs(type, ["Out"])}, **attributes)
        return out

    def spare_outputs(self, type: str, given: Collection[str]) -> dict[str, Variable]:
        """Declare variables for the outputs that the operator must have, but nothing reads."""
        outputs = self.table[type].outputs
        required = [slot for slot, kind in outputs.items() if slot not in given and not kind.endswith("?")]
        return {slot: self.tensor(DataType.FLOAT32, (-1,)) for slot in required}

    def assign(self, source: Variable, destination: Variable) -> None:
        """To OpenVINO, `assign` only gives another name, which confuses its loops. In oneDNN, such a cast can fail."""
        if source.type.is_array or not self.for_openvino:
            self.emit("assign", {"X": source}, {"Out": destination})
        else:
            self.emit(
                "cast", {"X": source}, {"Out": destination}, in_dtype=source.type.dtype, out_dtype=source.type.dtype
            )

    def copy(self, source: Variable) -> Variable:
        copy = self.declare(source.type)
        self.assign(source, copy)
        return copy

    def cast(self, x: Variable, dtype: DataType | None) -> Variable:
        if x.type.dtype is dtype:
            return x
        return self.result("cast", {"X": x}, (dtype, x.type.shape), in_dtype=x.type.dtype, out_dtype=dtype)

    def shape_of(self, x: Variable) -> Variable:
        return self.result("shape", {"Input": x}, (DataType.INT32, (len(x.type.shape),)))

    def one_number(self, number: float | Variable, dtype: DataType | None) -> Variable:
        """A tensor of shape [1], which is what operators from before 0-D tensors expect."""
        if not isinstance(number, Variable):
            out = self.tensor(dtype, (1,))
            self.listed([number], out)
            return out
        x = self.cast(number, dtype)
        return x if x.type.shape == (1,) else self.result("reshape2", {"X": x}, (dtype, (1,)), shape=[1])

    def listed(self, numbers: list[Any], out: Variable) -> None:
        """Emit a constant. Each dtype has a list of its own, and the narrow ones borrow a wider one."""
        dtype = out.type.dtype
        require(dtype and not dtype.is_complex, "the constant is complex")
        assert dtype
        if not numbers:  # `assign_value` takes an empty list for a missing one.
            self.emit("fill_constant", {}, {"Out": out}, shape=out.type.shape, dtype=dtype)
            return
        carrier = dtype if dtype in _VALUE_LISTS else DataType.INT32 if dtype.is_integer else DataType.FLOAT32
        wide = out if carrier is dtype else self.tensor(carrier, out.type.shape)
        values = {_VALUE_LISTS[carrier]: numbers}
        self.emit("assign_value", {}, {"Out": wide}, shape=out.type.shape, dtype=carrier, **values)
        if wide is not out:
            self.emit("cast", {"X": wide}, {"Out": out}, in_dtype=carrier, out_dtype=dtype)

    def body(self, emit_operators: Callable[[], None]) -> LegacyBlock:
        """Make the block of a loop or a branch."""
        outer = self._block
        self._block = body = LegacyBlock(len(self._blocks), {}, [])
        self._blocks.append(body)
        try:
            emit_operators()
        finally:
            self._block = outer
        return body

    def run_body(self, type: str, body: LegacyBlock, condition: Variable, /, **attributes: Any) -> None:
        """Paddle frees a variable after the last operator that lists it, so this lists all that the body touches."""
        condition_slot, input_slot, scope_slot = _CONTROL_SLOTS[type]
        self._drop_unread(body)
        read = [name for op in body.ops for name in op.names_read]
        written = [name for op in body.ops for name in op.names_written]
        # A loop that never runs hands on what it was given.
        used = read + written if type == "while" else read
        inputs = {condition_slot: [condition.name], input_slot: _outside(body, used)}
        outputs = {"Out": _outside(body, written), scope_slot: [self.declare(VariableType(VariableKind.SCOPES)).name]}
        typed = _attributes(self.table[type], {"sub_block": body.index, **attributes})
        self._block.ops.append(LegacyOp(type, inputs, outputs, typed))

    def finish(self) -> list[LegacyBlock]:
        self._drop_unread(self._blocks[0])
        return self._blocks

    def _drop_unread(self, block: LegacyBlock) -> None:
        reads = Counter(name for op in block.ops for name in op.names_read)
        kept = []
        for op in reversed(block.ops):
            is_read = any(reads[name] or name not in block.variables for name in op.names_written)
            if op.type in _DROPPED_IF_UNREAD and not is_read:
                reads.subtract(op.names_read)
            else:
                kept.append(op)
        block.ops[:] = reversed(kept)
        used = {name for op in kept for name in op.names_written} | set(+reads)
        for name in [name for name, variable in block.variables.items() if not variable.persistable]:
            if name not in used:
                del block.variables[name]


def _outside(body: LegacyBlock, names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name not in body.variables]


def _names(slots: Slots) -> dict[str, list[str]]:
    lists = {slot: held if isinstance(held, list) else [held] for slot, held in slots.items() if held}
    return {slot: [variable.name for variable in variables] for slot, variables in lists.items()}


def _attributes(definition: Definition, given: Mapping[str, Any]) -> LegacyAttributes:
    attributes = LegacyAttributes()
    attributes.types = {}
    for name in dict.fromkeys([*definition.attributes, *sorted(definition.spelled_out), *given]):
        value = given.get(name, definition.defaults.get(name))
        if value is None:
            raise Refusal(f"the legacy operator needs an attribute {name}")
        # Some are read only by kernels, and have a default but no declaration.
        type = definition.attributes.get(name) or _TYPES_OF_DEFAULTS[definition.defaults[name].__class__]
        attributes.types[name], attributes[name] = _typed(name, value, type)
    return attributes


def _typed(name: str, value: Any, type: AttributeType) -> tuple[AttributeType, Any]:
    if isinstance(value, Reference):
        return AttributeType.VARS if value.is_list else AttributeType.VAR, value
    if isinstance(value, DataType):
        require(value is DataType.UNDEFINED or value in DTYPES_BY_CODE.values(), f"it has the dtype {value.short_name}")
        value = -1 if value is DataType.UNDEFINED else value.weights_code
    if type in (AttributeType.SCALAR, AttributeType.SCALARS):
        return type, value
    return type, converted(name, value, PLAIN_TYPES[type])
