"""Build operators so that the code reads like the formula that they compute."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import count, zip_longest
from typing import Any

from pirlib.ir.attributes import Attribute, AttrKind, Place
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block, Operand, Operation, Value
from pirlib.ir.templates import instance_of, stored_parameter, value_of
from pirlib.ir.types import DYNAMIC, Shape, TensorType, Type, VectorType
from pirlib.memo import BoundedDict
from pirlib.targets.release import Release

_CPU = Place(1)
_ANYWHERE = Place(0)
_TEMPLATE_SIZE = 1000
_YES = Attribute.array(AttrKind.BOOL, [True])

# Programs repeat a few forms of operator, and spelling their attributes costs far more than the rest.
_templates: BoundedDict[tuple[Any, ...], Operation] = BoundedDict(lambda key: _TEMPLATE_SIZE + 8 * len(key[0]))


class Tensor:
    """A value of a builder. Arithmetic on it emits operators, and numbers become constants of its dtype.

    A vec or a tensor array is one too, with no dtype and no shape.
    """

    __slots__ = ("builder", "id", "shape", "type")

    def __init__(self, builder: Builder, id: int, type: Type) -> None:
        self.builder = builder
        self.id = id
        self.type = type
        self.shape = type.shape if isinstance(type, TensorType) else ()

    @property
    def dtype(self) -> DataType:
        return self.type.dtype if isinstance(self.type, TensorType) else DataType.UNDEFINED

    @property
    def operand(self) -> Operand:
        return Operand(self.id)

    @property
    def rank(self) -> int:
        return len(self.shape)

    def then(self, operator: str, *others: Tensor | None, **attributes: Any) -> Tensor:
        """Apply an operator that keeps dtype and shape."""
        return self.builder.emit(operator, [self, *others], self.dtype, self.shape, **attributes)

    def cast(self, dtype: DataType) -> Tensor:
        return self if dtype is self.dtype else self.builder.emit("cast", [self], dtype, self.shape, dtype=dtype)

    def _binary(self, operator: str, other: Tensor | float, dtype: DataType | None = None) -> Tensor:
        right = other if isinstance(other, Tensor) else self.builder.constant(other, self.dtype)
        return self.builder.emit(operator, [self, right], dtype or self.dtype, broadcast(self.shape, right.shape))

    def __add__(self, other: Tensor | float) -> Tensor:
        return self._binary("add", other)

    def __sub__(self, other: Tensor | float) -> Tensor:
        return self._binary("subtract", other)

    def __mul__(self, other: Tensor | float) -> Tensor:
        return self._binary("multiply", other)

    def __truediv__(self, other: Tensor | float) -> Tensor:
        return self._binary("divide", other)

    def __rsub__(self, other: float) -> Tensor:
        return self.builder.constant(other, self.dtype) - self

    def __rtruediv__(self, other: float) -> Tensor:
        return self.builder.constant(other, self.dtype) / self

    def __neg__(self) -> Tensor:
        return self * -1

    def __abs__(self) -> Tensor:
        return self.then("abs")

    def __gt__(self, other: Tensor | float) -> Tensor:
        return self._binary("greater_than", other, DataType.BOOL)

    def __lt__(self, other: Tensor | float) -> Tensor:
        return self._binary("less_than", other, DataType.BOOL)

    def __ge__(self, other: Tensor | float) -> Tensor:
        return self._binary("greater_equal", other, DataType.BOOL)

    def __or__(self, other: Tensor) -> Tensor:
        return self._binary("logical_or", other)

    def __and__(self, other: Tensor) -> Tensor:
        return self._binary("logical_and", other)

    def __invert__(self) -> Tensor:
        return self.then("logical_not")

    def at_least(self, other: Tensor | float) -> Tensor:
        return self._binary("maximum", other)

    def at_most(self, other: Tensor | float) -> Tensor:
        return self._binary("minimum", other)


def broadcast(left: Shape, right: Shape) -> Shape:
    pairs = zip_longest(reversed(left), reversed(right), fillvalue=1)
    return tuple(b if a == 1 or (a == DYNAMIC and b != 1) else a for a, b in pairs)[::-1]


Input = Tensor | Operand | None
"""An operand to be; None is an optional one that is left out."""


class Builder:
    """Collects new operations in `ops`, as `release` declares them."""

    def __init__(self, release: Release, fresh_id: Callable[[], int] | None = None) -> None:
        self.release = release
        self.ops: list[Operation] = []
        self.nested: list[Operation] = []
        """Those in the blocks that it has built."""
        self._fresh_id = fresh_id or count(1).__next__
        self._parameters: set[int] = set()
        self._recurring: dict[Hashable, Operation] = {}

    def emit(
        self, operator: str, operands: Sequence[Input], type: DataType, size: Shape, /, **attributes: Any
    ) -> Tensor:
        """Build a `pd_op` operator with one result."""
        return self.emit_many(operator, operands, [TensorType.of(type, size)], **attributes)[0]

    def emit_many(
        self, operator: str, operands: Sequence[Input], types: Sequence[Type], /, **attributes: Any
    ) -> list[Tensor]:
        """Build a `pd_op` operator. Its signature gives the attributes their kinds, and those left out their defaults.

        An attribute that is undeclared, or left out without a default, is the caller's bug: `TypeError`.
        """
        # Unlike equality, the text tells 0.0 from -0.0 and 1 from True.
        key = operator, repr(attributes), len(operands), len(types)
        return self.emit_recurring(key, operator, operands, types, attributes)

    def emit_recurring(
        self,
        key: Hashable,
        operator: str,
        operands: Sequence[Input],
        types: Sequence[Type],
        attributes: Mapping[str, Any],
    ) -> list[Tensor]:
        """Like `emit_many`, for a caller who knows that the calls with an equal `key` differ only in their values."""
        results = []
        values = []
        for type in types:
            id = self._fresh_id()
            results.append(Tensor(self, id, type))
            values.append(value_of(id, type))
        template = self._recurring.get(key)
        if template is None:
            template = self._template(operator, attributes, self._output_attributes(operands, results))
            self._recurring[key] = template
        uses = [Operand(operand.id if operand else 0) for operand in operands]
        self.ops.append(instance_of(template, uses, values))
        return results

    def add(
        self,
        name: str,
        operands: Sequence[Input],
        types: Sequence[Type],
        attributes: Mapping[str, Attribute] | None = None,
        regions: Iterable[Iterable[Block]] = (),
    ) -> list[Tensor]:
        """Build any operator, by its full name and with attributes that have their kinds."""
        results = [Tensor(self, self._fresh_id(), type) for type in types]
        op = Operation.of(
            name,
            [Operand(operand.id if operand else 0) for operand in operands],
            [value_of(result.id, result.type) for result in results],
            {**(attributes or {}), **self._common_attributes()},
            output_attributes=self._output_attributes(operands, results),
            regions=regions,
        )
        self.ops.append(op)
        return results

    def constant(self, value: float, dtype: DataType, shape: Shape = (), *, on_cpu: bool = False) -> Tensor:
        number = float(value)
        attributes = {"shape": shape, "value": number, "dtype": dtype, "place": _CPU if on_cpu else _ANYWHERE}
        type = TensorType.of(dtype, shape)
        return self.emit_recurring(("full", number.hex(), type, on_cpu), "full", [], [type], attributes)[0]

    def integers(self, values: Sequence[int], dtype: DataType = DataType.INT64) -> Tensor:
        """A list of integers as an operand, such as a shape or some axes."""
        attributes = {"value": values, "dtype": DataType.INT64, "place": _CPU}
        types = [_int64_vector(len(values))]
        (constant,) = self.emit_recurring(("full_int_array", *values), "full_int_array", [], types, attributes)
        return constant if dtype is DataType.INT64 else constant.cast(dtype)

    def parameter(self, name: str, type: Type) -> Tensor:
        """A value that has a record in the weights file."""
        result = Tensor(self, self._fresh_id(), type)
        self.ops.append(stored_parameter(name, value_of(result.id, type)))
        self._parameters.add(result.id)
        return result

    def is_parameter(self, tensor: Tensor) -> bool:
        """Say whether `parameter` made it."""
        return tensor.id in self._parameters

    def fetch(self, tensor: Tensor, name: str, column: int) -> None:
        self.emit_many("fetch", [tensor], [tensor.type], name=name, col=column)
        self.ops[-1].output_attributes["persistable"] = _YES

    def combine(self, members: Sequence[Tensor]) -> Tensor:
        """Make one vec, for an operand that takes a list."""
        return self.add("builtin.combine", members, [VectorType(tuple(member.type for member in members))])[0]

    def split(self, vector: Tensor) -> list[Tensor]:
        assert isinstance(vector.type, VectorType)
        return self.add("builtin.split", [vector], vector.type.members)

    def block(self, body: Callable[..., Sequence[Tensor]], argument_types: Sequence[Type] = ()) -> Block:
        """Build a block for a region. `body` takes its arguments, emits its operators, and returns what it yields."""
        arguments = [Tensor(self, -self._fresh_id(), type) for type in argument_types]  # Negative, as Paddle's are.
        outer = self.ops
        self.ops = []
        try:
            self.add("cf.yield", body(*arguments), [])
            self.nested += self.ops
            return Block.of(self.ops, [Value.of(argument.id, argument.type) for argument in arguments])
        finally:
            self.ops = outer

    def _template(self, operator: str, attributes: Mapping[str, Any], outputs: Mapping[str, Attribute]) -> Operation:
        common = self._common_attributes()
        key = (repr(attributes), operator, self.release, *common.items(), *outputs.items())
        template = _templates.get(key)
        if template is None:
            name = f"pd_op.{operator}"
            all_attributes = {**self._typed_attributes(name, attributes), **common}
            template = _templates.remember(
                key, Operation.of(name, attributes=all_attributes, output_attributes=outputs)
            )
        return template

    def _typed_attributes(self, name: str, attributes: Mapping[str, Any]) -> dict[str, Attribute]:
        declared = {slot.name: slot.type for slot in self.release.signatures[name].attributes}
        if unknown := attributes.keys() - declared.keys():
            raise TypeError(f"{name} has no attribute {', '.join(sorted(unknown))} in Paddle {self.release}")
        return {
            key: typed(attributes[key], type) if key in attributes else self._default(name, key, type)
            for key, type in declared.items()
        }

    def _default(self, operator: str, attribute: str, type: str) -> Attribute:
        if type == "place":
            return typed(_ANYWHERE, type)
        defaults = self.release.defaults.of(operator)
        if attribute not in defaults:
            raise TypeError(f"{operator} needs its attribute {attribute}, which has no default")
        return typed(DataType[defaults[attribute]] if type == "dtype" else defaults[attribute], type)

    def _common_attributes(self) -> Mapping[str, Attribute]:
        """What every new operation carries after its own attributes."""
        return {}

    def _output_attributes(self, operands: Sequence[Input], results: Sequence[Tensor]) -> Mapping[str, Attribute]:
        return {"stop_gradient": Attribute(AttrKind.ARRAY, _YES.value * len(results))}


@lru_cache(maxsize=64)
def _int64_vector(length: int) -> TensorType:
    return TensorType.of(DataType.INT64, (length,))


def typed(value: Any, type: str) -> Attribute:
    if isinstance(value, Attribute):
        return value
    if type.endswith("[]"):
        return Attribute(AttrKind.ARRAY, tuple(typed(item, type.removesuffix("[]")) for item in value))
    kind = AttrKind.F64 if type == "scalar" else AttrKind[type.upper()]
    return Attribute(kind, tuple(value) if kind is AttrKind.INTARRAY else value)
