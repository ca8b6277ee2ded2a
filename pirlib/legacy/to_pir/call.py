"""One legacy operator as a rule sees it. It notes what the rule reads, so that nothing is dropped unseen."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, Kind, TensorType, Type
from pirlib.legacy.to_pir.attribute_values import PLAIN_TYPES, converted
from pirlib.legacy.to_pir.forms import Form
from pirlib.legacy.to_pir.scalars import leaves_no_axis
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Refusal
from pirlib.rewriting.formulas import reshaped
from pirlib.rewriting.registry import Registry
from pirlib.serde.legacy_program import LegacyOp, Reference, Variable
from pirlib.targets.target import LEGACY_RELEASE

if TYPE_CHECKING:
    from pirlib.legacy.to_pir.translator import Translator

_T = TypeVar("_T")
_UNUSED_RESULT = TensorType.of(DataType.FLOAT32, (DYNAMIC,))


class Call:
    """`op["axis"]` is an attribute, `op.input("X")` the value in a slot, and `op.write("Out", y)` gives the result."""

    def __init__(self, op: LegacyOp, form: Form, translator: Translator) -> None:
        self.type = op.type
        self.definition = form.definition
        self.translator = translator
        self.builder = translator.builder
        self.is_pointwise = form.is_pointwise
        self._op = op
        self._form = form
        self._scope = translator.scope
        self._seen: set[str] = set()
        main_input = op.inputs.get("X") or op.inputs.get("Input")
        self._misdeclared = self._scope.misdeclared(main_input[0]) if main_input else {}

    def __getitem__(self, name: str) -> Any:
        return self.attribute(name, PLAIN_TYPES[self.definition.attributes[name]])

    def attribute(self, name: str, type: str) -> Any:
        """Return an attribute, or else its default, as a value of a type that signatures name."""
        self._seen.add(name)
        value = self._op.attributes.get(name, self.definition.defaults.get(name))
        if value is None:
            raise Refusal(f"attribute {name} is missing, and has no default")
        return converted(name, value, type)

    def stated(self, name: str) -> Any:
        """Return an attribute as the file holds it, or None."""
        self._seen.add(name)
        return self._op.attributes.get(name)

    def once(self, key: Hashable, read: Callable[[], _T]) -> _T:
        """Return what `read` makes of the attributes alone. All operators of the form share it: do not change it."""
        reading = self._form.readings.get(key)
        if reading is None:
            seen = self._seen
            self._seen = set()
            reading = self._form.readings[key] = read(), self._seen
            self._seen = seen
        result: _T = reading[0]
        self._seen |= reading[1]
        return result

    def ignore(self, *names: str) -> None:
        """Say that these attributes and inputs do not bear on the result."""
        self._seen.update(names)

    def has(self, *slots: str) -> bool:
        """Say whether any of these inputs is given."""
        return not self._op.inputs.keys().isdisjoint(slots)

    def variables(self, slot: str) -> list[Variable]:
        self._seen.add(slot)
        return [self._scope.variable(name) for name in self._op.inputs.get(slot, ())]

    def values(self, slot: str) -> list[Tensor]:
        """Return what a slot holds as it is: tensors or arrays."""
        self._seen.add(slot)
        if slot not in self._op.inputs:
            raise Refusal(f"input {slot} is missing")
        return [self._scope.read(name) for name in self._op.inputs[slot]]

    def value(self, slot: str, kind: Kind | None = None) -> Tensor:
        self._seen.add(slot)
        names = self._op.inputs.get(slot, ())
        if len(names) != 1:
            raise Refusal(f"input {slot} holds {len(names)} variables, not one")
        value = self._scope.read(names[0])
        return _of_kind(value, kind, slot) if kind else value

    def input(self, slot: str) -> Tensor:
        value = self.value(slot)
        if value.shape:  # Only a tensor has one.
            return value
        return self._in_declared_rank(_of_kind(value, Kind.TENSOR, slot), self._op.inputs[slot][0])

    def inputs(self, slot: str) -> list[Tensor]:
        tensors = [_of_kind(value, Kind.TENSOR, slot) for value in self.values(slot)]
        return list(map(self._in_declared_rank, tensors, self._op.inputs[slot]))

    def computed(self, attribute: str, slots: Sequence[str]) -> Tensor | list[Tensor] | None:
        """Return the tensor or list that stands in for an attribute, which then holds only placeholders."""
        for slot in slots:
            if slot in self._op.inputs:
                self._seen.add(attribute)
                if self.definition.inputs[slot].startswith("tensor[]"):
                    return [_of_kind(value, Kind.TENSOR, slot) for value in self.values(slot)]
                return self.value(slot, Kind.TENSOR)
        reference = self._op.attributes.get(attribute)
        if not isinstance(reference, Reference) or not reference.variables:
            return None
        self._seen.add(attribute)
        tensors = [_of_kind(self._scope.read(name), Kind.TENSOR, attribute) for name in reference.variables]
        return tensors if reference.is_list else tensors[0]

    def result_types(self, slot: str) -> list[Type]:
        """Return the types for the variables of an output. Saving prunes outputs that nothing reads."""
        return [self._result_type(slot, self._scope.type_of(name)) for name in self._op.outputs.get(slot, ())]

    def result_type(self, slot: str = "Out") -> TensorType:
        names = self._op.outputs.get(slot, ())
        type = self._result_type(slot, self._scope.type_of(names[0]) if names else None)
        if len(names) > 1 or not isinstance(type, TensorType):
            raise Refusal(f"output {slot} is not one tensor")
        return type

    def emit(self, operator: str, operands: Sequence[Tensor | None], /, **attributes: Any) -> Tensor:
        """Build an operator whose one result has the type of the output `Out`."""
        return self.builder.emit_many(operator, operands, [self.result_type()], **attributes)[0]

    def write(self, slot: str, value: Tensor) -> None:
        names = self._op.outputs.get(slot)
        if names is None or slot in self.definition.unwritten:
            return
        if len(names) != 1:
            raise Refusal(f"output {slot} holds {len(names)} variables, not 1")
        self.translator.write(names[0], value)

    def write_list(self, slot: str, values: Sequence[Tensor]) -> None:
        names = self._op.outputs.get(slot)
        if names is None or slot in self.definition.unwritten:
            return
        if len(names) != len(values):
            raise Refusal(f"output {slot} holds {len(names)} variables, not {len(values)}")
        for name, value in zip(names, values, strict=True):
            self.translator.write(name, value)

    def write_placeholder(self, slot: str, value: Tensor) -> None:
        """Say that the output has no value yet. An array has one from the start."""
        self._scope.placeholders.add(value)
        if all(type.kind is Kind.TENSOR for type in self.result_types(slot)):
            self.write(slot, value)

    def overwritten(self, slot: str) -> Tensor:
        """Return the value that an output holds now."""
        names = self._op.outputs.get(slot, ())
        if len(names) != 1:
            raise Refusal(f"output {slot} holds {len(names)} variables, not one")
        return self._scope.read(names[0])

    def warn(self, message: str, code: Code = Code.RESULTS_DIFFER) -> None:
        self.translator.report(Problem(code, message).finding())

    def overlooked(self) -> list[Problem]:
        """Name each input and attribute that the rule did not read, unless it is known to change nothing."""
        seen = self._seen
        problems = []
        if not seen.issuperset(self._op.inputs):
            for slot in sorted(self._op.inputs.keys() - seen - self.definition.ignored):
                problems.append(Problem(Code.LEGACY_FORM, f"input {slot} has no translation"))
        if not seen.issuperset(self._form.problems_if_unread):
            for name, problem in self._form.problems_if_unread.items():
                if name not in seen:
                    problems.append(problem)
        return problems

    def _in_declared_rank(self, tensor: Tensor, name: str) -> Tensor:
        """Before 2.5 there were no 0-D tensors. An operator that tells them from [1] gets what it was written for."""
        if tensor.shape or self.is_pointwise or self._scope.variable(name).type.shape != (1,):
            return tensor
        if self.type in self.translator.table.amendments.rank_sensitive:
            self.warn(f"an input has the shape [1], as the file declares; in Paddle {LEGACY_RELEASE} it is 0-D")
        return reshaped(tensor, (1,))

    def _result_type(self, slot: str, declared: Type | None) -> Type:
        type = declared or _UNUSED_RESULT
        if not isinstance(type, TensorType):
            return type
        if slot in self.definition.dtypes:
            type = TensorType.of(DataType(self.definition.dtypes[slot]), type.shape)
        elif self._misdeclared and type.dtype in self._misdeclared and not self.definition.names_its_dtype:
            # A wrong dtype would select wrong kernels. The exporter handed it on from input to output.
            type = TensorType.of(self._misdeclared[type.dtype], type.shape)
        return TensorType(type.element, ()) if type.shape == (1,) and self._gives_a_scalar() else type

    def _gives_a_scalar(self) -> bool:
        names = (name for slot in ("X", "Y", "Input") for name in self._op.inputs.get(slot, ()))
        if self.is_pointwise:
            return all(not self._scope.read(name).shape for name in names)
        return leaves_no_axis(self._op, (len(self._scope.read(name).shape) for name in names))


def _of_kind(value: Tensor, kind: Kind, slot: str) -> Tensor:
    if value.type.kind is not kind:
        raise Refusal(f"{slot} is not a {kind.name.lower().replace('_', ' ')}")
    return value


Formula = Callable[[Call], None]
"""Reads the operator's inputs and attributes, emits PIR, and writes its outputs; or raises `Refusal`."""
TRANSLATIONS: Registry[Formula] = Registry()
translates = TRANSLATIONS.under
