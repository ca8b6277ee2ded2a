"""A small builder with which a rewrite reads like the formula it is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.attribute_list import LAYER
from pirlib.ir.attributes import Attribute, AttrKind, Place
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation, Value
from pirlib.ir.types import DYNAMIC, NULL_TYPE, Shape, TensorType, Type
from pirlib.rewriting.aliasing import writes_unseen
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.targets.releases import Release, shipped_releases

_CPU, _ANYWHERE = Place(1), Place(0)


def require(condition: object, reason: str) -> None:
    """A rewrite's guard."""
    if not condition:
        raise Refusal(Code.NO_REWRITE, f"the rewrite does not apply: {reason}")


class Tensor:
    """A value inside a rewrite. Arithmetic on it emits operators, and numbers become constants of its dtype."""

    def __init__(self, site: Site, id: int, type: TensorType) -> None:
        self.site, self.id, self.dtype, self.shape = site, id, type.dtype, type.shape

    @property
    def operand(self) -> Operand:
        return Operand(self.id)

    @property
    def rank(self) -> int:
        return len(self.shape)

    def then(self, operator: str, *others: Tensor | None, **attributes: Any) -> Tensor:
        """Apply an operator that keeps dtype and shape."""
        return self.site.emit(operator, [self, *others], self.dtype, self.shape, **attributes)

    def cast(self, dtype: DataType) -> Tensor:
        return self if dtype is self.dtype else self.site.emit("cast", [self], dtype, self.shape, dtype=dtype)

    def _binary(self, operator: str, other: Tensor | float, dtype: DataType | None = None) -> Tensor:
        right = other if isinstance(other, Tensor) else self.site.constant(other, self.dtype)
        return self.site.emit(operator, [self, right], dtype or self.dtype, broadcast(self.shape, right.shape))

    def __add__(self, other: Tensor | float) -> Tensor:
        return self._binary("add", other)

    def __sub__(self, other: Tensor | float) -> Tensor:
        return self._binary("subtract", other)

    def __mul__(self, other: Tensor | float) -> Tensor:
        return self._binary("multiply", other)

    def __truediv__(self, other: Tensor | float) -> Tensor:
        return self._binary("divide", other)

    def __ge__(self, other: Tensor | float) -> Tensor:
        return self._binary("greater_equal", other, DataType.BOOL)

    def __or__(self, other: Tensor) -> Tensor:
        return self._binary("logical_or", other)


def broadcast(left: Shape, right: Shape) -> Shape:
    pairs = zip_longest(reversed(left), reversed(right), fillvalue=1)
    return tuple(b if a == 1 or (a == DYNAMIC and b != 1) else a for a, b in pairs)[::-1]


class Site:
    """One operation on its way from the release `start` to `end`, and the operations built to replace it."""

    def __init__(self, op: Operation, editor: Editor, start: Release | None = None, end: Release | None = None) -> None:
        newest = shipped_releases().newest
        self.op, self.editor, self.start, self.end = op, editor, start or newest, end or newest
        self._emitted: list[Operation] = []

    @property
    def upgrading(self) -> bool:
        return self.start < self.end

    def __getitem__(self, attribute: str) -> Any:
        return self.op.attributes[attribute].unwrap()

    def inputs(self) -> list[Tensor]:
        return [self.input(index) for index in range(len(self.op.operands))]

    def input(self, index: int) -> Tensor:
        return self._tensor(self.op.operands[index], f"operand {index}")

    def optional_input(self, index: int) -> Tensor | None:
        return self.input(index) if self.op.operands[index].id else None

    def output_type(self, index: int = 0) -> TensorType:
        result = self._tensor(self.op.results[index], f"result {index}")
        return TensorType.of(result.dtype, result.shape)

    def is_used(self, result: int) -> bool:
        return bool(self.editor.graph.users(self.op.results[result]))

    def constant_behind(self, operand: Operand) -> Any:
        """Return the number that a `full` gives this operand, or None if it is not known."""
        graph = self.editor.graph
        producer = graph.producer(operand)
        if not producer or producer.name != "pd_op.full" or any(u.name.endswith("_") for u in graph.users(operand)):
            return None
        value = producer.attributes.get("value")
        return value.value if value and isinstance(value.value, int | float) else None

    def warn(self, code: Code, message: str) -> None:
        self.editor.report(self.op, Problem(code, message))

    def constant(self, value: float, dtype: DataType, shape: Shape = (), *, on_cpu: bool = False) -> Tensor:
        place = _CPU if on_cpu else _ANYWHERE
        return self.emit("full", [], dtype, shape, shape=shape, value=float(value), dtype=dtype, place=place)

    def integers(self, values: Sequence[int], dtype: DataType = DataType.INT64) -> Tensor:
        """A list of integers as an operand, such as a shape or some axes."""
        int64 = DataType.INT64
        return self.emit("full_int_array", [], int64, (len(values),), value=values, dtype=int64, place=_CPU).cast(dtype)

    def emit(
        self, operator: str, operands: Sequence[Tensor | None], type: DataType, size: Shape, /, **attributes: Any
    ) -> Tensor:
        """Build a `pd_op` operator with one result. Its signature gives the attributes their kinds."""
        return self.emit_many(operator, operands, [TensorType.of(type, size)], **attributes)[0]

    def emit_many(
        self, operator: str, operands: Sequence[Tensor | None], types: Sequence[Type], /, **attributes: Any
    ) -> list[Tensor]:
        name = f"pd_op.{operator}"
        typed = {slot.name: _typed(attributes[slot.name], slot.type) for slot in self.end.signatures[name].attributes}
        return self._add(
            Operation.of(name, attributes=typed), [o.operand if o else Operand(0) for o in operands], types
        )

    def emit_again(
        self,
        operands: Sequence[Operand],
        types: Sequence[Type],
        name: str | None = None,
        changes: Mapping[str, Attribute] | None = None,
    ) -> list[Tensor]:
        """Build the operation anew, with its attributes but other operands, result types or name."""
        return self._add(
            Operation.of(name or self.op.name, attributes={**self.op.attributes, **(changes or {})}), operands, types
        )

    def insert_before(self) -> None:
        """Keep the operation, and put what was built in front of it."""
        self.editor.replace(self.op, [*self._emitted, self.op])

    def replace(self, results: Sequence[Tensor | None]) -> None:
        """Let `results` take the ids and types of the operation's own, so that no user needs a change."""
        if self.op.name.endswith("_") and all(op.name != self.op.name for op in self._emitted):
            require(writes_unseen(self.op, self.editor.graph), "it works in place, and its input is read afterwards")
        for index, (old, new) in enumerate(zip_longest(self.op.results, results)):
            if new is None:
                require(not self.is_used(index), f"result {index} is used")
            else:
                built = any(new.id == result.id for op in self._emitted for result in op.results)
                self._bind(new if built else new.then("assign"), old)
        self.editor.replace(self.op, self._emitted)

    def _tensor(self, use: Value | Operand, what: str) -> Tensor:
        type = self.editor.tensor_type(use)
        if type is None or type.dtype is DataType.UNDEFINED:
            raise Refusal(Code.NO_REWRITE, f"the rewrite does not apply: {what} is not a dense tensor")
        return Tensor(self, use.id, type)

    def _add(self, op: Operation, operands: Sequence[Operand], types: Sequence[Type]) -> list[Tensor]:
        op.operands = [Operand(operand.id) for operand in operands]
        op.results = [Value.of(self.editor.fresh_id(), type) for type in types]
        if layer := self.op.attributes.get(LAYER):
            op.attributes[LAYER] = layer
        if self.op.raw_output_attributes:
            # Paddle differentiates a loaded program only through values that do not stop gradients.
            flags = self.op.output_attributes.get("stop_gradient")
            stops = not operands or flags is None or flags.kind is not AttrKind.ARRAY or all(flags.unwrap())
            op.output_attributes["stop_gradient"] = Attribute.array(AttrKind.BOOL, [stops] * len(types))
        self._emitted.append(op)
        return [
            Tensor(self, r.id, t if isinstance(t, TensorType) else _NO_TENSOR)
            for r, t in zip(op.results, types, strict=True)
        ]

    def _bind(self, new: Tensor, old: Value) -> None:
        for op in self._emitted:
            op.operands = [old if operand.id == new.id else operand for operand in op.operands]
            if [result.id for result in op.results] == [new.id] and len(self.op.results) == 1:
                op.raw_output_attributes = self.op.raw_output_attributes
            op.results = [Value(old.id, old.raw_type) if result.id == new.id else result for result in op.results]


_NO_TENSOR = TensorType(NULL_TYPE, ())


def _typed(value: Any, type: str) -> Attribute:
    if type.endswith("[]"):
        return Attribute(AttrKind.ARRAY, tuple(_typed(item, type.removesuffix("[]")) for item in value))
    return Attribute(AttrKind.F64 if type == "scalar" else AttrKind[type.upper()], value)
