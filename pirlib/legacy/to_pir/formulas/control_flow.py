"""Blocks become regions. The outer variables that a block writes become what its region yields."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import Kind, TensorType, Type
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.legacy.to_pir.formulas.arrays import is_array
from pirlib.legacy.to_pir.scope import declared_type, of_any_size
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Refusal
from pirlib.rewriting.matching import require
from pirlib.serde.legacy_program import LegacyBlock, Variable

Branch = Callable[[], Sequence[Tensor]]


@translates("conditional_block")
def conditional_block(op: Call) -> None:
    """An `if` whose other branch leaves the variables as they were."""
    op.ignore("Input")
    require(op["is_scalar_condition"], "the block runs on whether its inputs are empty, not on a condition")
    scope = op.translator.scope
    body = _body(op)
    changed = scope.changed_by(body)
    values: dict[Variable, Tensor] = {}

    def run() -> list[Tensor]:
        with scope.inside(body):
            op.translator.translate_block(body)
            values.update((variable, scope.values[variable]) for variable in changed if _has_value(op, variable))
        return [_handed_over(value) for value in values.values()]

    def skip() -> list[Tensor]:
        return [_handed_over(_value_or_blank(op, variable, value.type)) for variable, value in values.items()]

    results = _choose(_condition(op, "Cond"), run, skip)
    for variable, result in zip(values, results, strict=True):
        op.translator.write(variable.name, result)


@translates("select_input")
def select_input(op: Call) -> None:
    """Paddle writes it after the two blocks of an if/else, with the condition as the mask."""
    variables = op.variables("X")
    require(len(variables) == 2, f"it selects among {len(variables)} inputs, not two")
    mask = op.value("Mask", Kind.TENSOR)
    match [op.translator.scope.read(variable.name) for variable in variables if _has_value(op, variable)]:
        case [if_false, if_true]:
            op.write(
                "Out",
                *_choose(mask.cast(DataType.BOOL), lambda: [_handed_over(if_true)], lambda: [_handed_over(if_false)]),
            )
        case [only]:
            op.write("Out", _handed_over(only))
        case _:
            op.write_placeholder("Out", mask.then("assign"))


@translates("while")
def while_loop(op: Call) -> None:
    """The loop carries the outer variables that its body writes, and captures those that it only reads."""
    op.ignore("X")
    scope = op.translator.scope
    body = _body(op)
    condition = _condition(op, "Condition")
    carried = scope.changed_by(body)
    entering = [_entering(op, variable) for variable in carried]
    types = [value.type for value in entering]

    def iterate(*arguments: Tensor) -> list[Tensor]:
        with scope.inside(body):
            scope.values.update(zip(carried, arguments, strict=True))
            op.translator.translate_block(body)
            leaving = [_value_or_blank(op, variable, type) for variable, type in zip(carried, types, strict=True)]
            for variable, before, after in zip(carried, arguments, leaving, strict=True):
                require(before.dtype is after.dtype, f"the loop changes the dtype of {variable.name}")
            return [_handed_over(value) for value in [_condition(op, "Condition"), *leaving]]

    region = [op.builder.block(iterate, types)]
    results = op.builder.add("pd_op.while", [_handed_over(condition), *entering], types, regions=[region])
    for variable, result in zip(carried, results, strict=True):
        op.translator.write(variable.name, result)


def _handed_over(value: Tensor) -> Tensor:
    """A region takes over the memory of what enters or leaves it, so a tensor is copied. An array has one owner."""
    return value if is_array(value) else value.then("assign")


def _body(op: Call) -> LegacyBlock:
    index: int = op["sub_block"]
    return op.translator.program.blocks[index]


def _condition(op: Call, slot: str) -> Tensor:
    condition = op.value(slot, Kind.TENSOR)
    require(condition.dtype is DataType.BOOL, f"the condition is {condition.dtype.short_name}, not bool")
    return condition


def _choose(condition: Tensor, then: Branch, otherwise: Branch) -> list[Tensor]:
    builder = condition.builder
    yielded: list[Sequence[Tensor]] = []

    def recorded(branch: Branch) -> Sequence[Tensor]:
        yielded.append(branch())
        return yielded[-1]

    regions = [[builder.block(lambda: recorded(then))], [builder.block(lambda: recorded(otherwise))]]
    types = [_common_type(first, second) for first, second in zip(*yielded, strict=True)]
    return builder.add("pd_op.if", [condition], types, regions=regions)


def _common_type(first: Tensor, second: Tensor) -> Type:
    if first.type.kind is not second.type.kind or first.dtype is not second.dtype:
        raise Refusal(f"one branch gives {first.type} and the other {second.type}")
    if first.shape == second.shape:
        return first.type
    return of_any_size(TensorType.of(first.dtype, max(first.shape, second.shape, key=len)))


def _has_value(op: Call, variable: Variable) -> bool:
    scope = op.translator.scope
    return variable in scope.values and scope.values[variable] not in scope.placeholders


def _value_or_blank(op: Call, variable: Variable, type: Type) -> Tensor:
    """A region must yield something even for a variable that has no value yet, and that nothing will read."""
    if _has_value(op, variable) or not isinstance(type, TensorType):
        return op.translator.scope.read(variable.name)
    attributes = {"shape": (1,) * len(type.shape), "value": 0.0, "dtype": type.dtype}
    return op.builder.emit_many("full", [], [type], **attributes)[0]


def _entering(op: Call, variable: Variable) -> Tensor:
    """A copy of any size, because the body may change every one."""
    type = declared_type(variable)
    value = _value_or_blank(op, variable, type)
    if not isinstance(type, TensorType):
        return _handed_over(value)
    shape = value.shape if type.shape == (1,) else type.shape
    return op.builder.emit_many("assign", [value], [of_any_size(TensorType.of(value.dtype, shape))])[0]
