"""One PIR operation as a rule sees it, and the variables that hold the values around it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.nodes import Block, Operand, Operation, Value
from pirlib.ir.types import DYNAMIC, CompoundType, Kind, TensorType, Type, VectorType
from pirlib.legacy.from_pir.emitter import Emitter
from pirlib.rewriting.constants import list_members
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import Registry
from pirlib.serde.legacy_program import Variable, VariableKind, VariableType
from pirlib.targets.release import Release


class Context(NamedTuple):
    """What the operations of one program share."""

    editor: Editor
    release: Release
    emitter: Emitter
    variables: dict[int, list[Variable]]
    """By the id of a value: its variable, or those of its members if it is a vec."""
    output_names: dict[int, str]
    """By the id of a value that is fetched: the name for its variable."""
    translate_block: Callable[[Context, Block], list[Variable]]
    """Emits a block's operators, and returns the variables that it yields."""


class PirCall(Match):
    """Operands, attributes and results go by their names in the signature: `op.input("x")`, `op["axis"]`."""

    def __init__(self, op: Operation, context: Context) -> None:
        super().__init__(op, context.editor, context.release)
        self.context = context
        self.emitter = context.emitter
        self.name = op.name.removeprefix("pd_op.")

    def inputs(self, name: str) -> list[Variable]:
        """An operand that is left out has none."""
        return self.held_in(self.operand_named(name))

    def input(self, name: str) -> Variable:
        variables = self.inputs(name)
        if len(variables) != 1:
            raise Refusal(f"operand {name} is not one tensor")
        return variables[0]

    def held_in(self, value: Operand | Value) -> list[Variable]:
        return self.context.variables.get(value.id, [])

    def members(self, name: str) -> list[int | Variable] | None:
        """Return the integers of the operand one by one, unless they are computed as one tensor."""
        members = list_members(self.operand_named(name), self.editor)
        return (
            members if members is None else [self.held_in(m)[0] if isinstance(m, Operand) else int(m) for m in members]
        )

    def outputs(self, index: int = 0, type: Type | None = None) -> list[Variable]:
        """Declare the variables for a result."""
        result = self.op.results[index]
        type = type or result.type
        if isinstance(type, VectorType):
            variables = [self.emitter.declare(variable_type(member)) for member in type.members]
        else:
            variables = [self.emitter.declare(variable_type(type), self.context.output_names.get(result.id))]
        self.bind(result, variables)
        return variables

    def output(self, index: int = 0, type: Type | None = None) -> Variable:
        return self.outputs(index, type)[0]

    def bind(self, value: Value, variables: list[Variable]) -> None:
        self.context.variables[value.id] = variables

    def yielded_by(self, block: Block) -> list[Variable]:
        return self.context.translate_block(self.context, block)

    def warn(self, code: Code, message: str) -> None:
        self.editor.report(self.op, Problem(code, message))


def variable_type(type: Type) -> VariableType:
    if isinstance(type, CompoundType) and type.kind is Kind.TENSOR_ARRAY:
        kind = VariableKind.ARRAY
        type = TensorType(*type.parts[:2])
    elif isinstance(type, TensorType):
        kind = VariableKind.TENSOR
    else:
        raise Refusal(f"it has a value of the type {type}")
    if type.dtype.weights_code is None or type.dtype.short_name.startswith("float8"):
        raise Refusal(f"it has a tensor of {type.dtype.short_name}")
    return VariableType(kind, type.dtype, tuple(max(size, DYNAMIC) for size in type.shape))


Formula = Callable[[PirCall], None]
"""Emits legacy operators, and gives each result its variables; or raises `Refusal`."""
TRANSLATIONS: Registry[Formula] = Registry()
translates = TRANSLATIONS.under
"""Names go without `pd_op.`. A formula serves an operator's in-place twin too."""
