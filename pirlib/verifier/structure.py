"""Rules for the operators that have no signature: builtin ones and control flow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import structs

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.attributes import AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block, Operation
from pirlib.ir.types import DYNAMIC, NULL_TYPE, TensorType, Type, VectorType

Rule = Callable[[Operation, Sequence[Type], Sequence[Type]], Iterator[Problem]]
"""Takes an operation with the types of its operands and results."""

_YIELD = "cf.yield"


def _counts(op: Operation, operands: int | None, results: int | None) -> list[Problem]:
    found = (Code.OPERAND_COUNT, "operands", op.operands, operands), (Code.RESULT_COUNT, "results", op.results, results)
    return [
        Problem(code, f"it has {len(values)} {what}, not {wanted}")
        for code, what, values, wanted in found
        if wanted is not None and len(values) != wanted
    ]


def _attribute(op: Operation, name: str, kind: AttrKind | None) -> list[Problem]:
    attribute = op.attributes.get(name)
    if attribute is None:
        return [Problem(Code.MISSING_ATTRIBUTE, f"attribute {name} is missing")]
    if kind and attribute.kind is not kind:
        return [Problem(Code.WRONG_ATTRIBUTE_TYPE, f"attribute {name} is {attribute.label}, not {kind.label}")]
    return []


def _plain(
    counts: tuple[int, int], name: str, kind: AttrKind | None, op: Operation, *_types: Sequence[Type]
) -> Iterator[Problem]:
    yield from _counts(op, *counts) + _attribute(op, name, kind)


def _axes_agree(a: Type, b: Type) -> list[bool] | None:
    """Compare two tensors axis by axis, -1 matching any size; None if they differ in more than sizes."""
    if not (isinstance(a, TensorType) and isinstance(b, TensorType)) or len(a.shape) != len(b.shape):
        return None
    if structs.replace(a, shape=b.shape) != b:
        return None
    return [x == y or DYNAMIC in (x, y) for x, y in zip(a.shape, b.shape, strict=True)]


def _combine(op: Operation, operands: Sequence[Type], results: Sequence[Type]) -> Iterator[Problem]:
    if len(results) != 1:
        yield from _counts(op, None, 1)
    elif not isinstance(vector := results[0], VectorType):
        yield Problem(Code.WRONG_TYPE, f"the result is {vector}, not a vec")
    elif len(vector.members) != len(operands):
        yield Problem(Code.OPERAND_COUNT, f"it has {len(operands)} operands for a vec of {len(vector.members)}")
    else:
        for index, (operand, member) in enumerate(zip(operands, vector.members, strict=True)):
            agree = [True] if operand == member else _axes_agree(operand, member) or [False]
            if not all(agree):
                # Paddle's IsDynamicShapeTypeEqual is content with one matching axis.
                code = Code.SHAPE_CONFLICT if any(agree) else Code.TYPE_MISMATCH
                yield Problem(code, f"operand {index} is {operand}, but the vec declares {member}")


def _split(op: Operation, operands: Sequence[Type], _results: Sequence[Type]) -> Iterator[Problem]:
    if len(operands) != 1:
        yield from _counts(op, 1, None)
    elif isinstance(vector := operands[0], VectorType):
        yield from _counts(op, None, len(vector.members))
    else:
        yield Problem(Code.WRONG_TYPE, f"the operand is {vector}, not a vec")


def _slice(op: Operation, operands: Sequence[Type], results: Sequence[Type]) -> Iterator[Problem]:
    if problems := _counts(op, 1, 1) + _attribute(op, "index", AttrKind.I32):
        yield from problems
    elif not isinstance(vector := operands[0], VectorType):
        yield Problem(Code.WRONG_TYPE, f"the operand is {vector}, not a vec")
    elif not 0 <= (index := op.attributes["index"].value) < len(vector.members):
        yield Problem(Code.TYPE_MISMATCH, f"index {index} is outside a vec of {len(vector.members)}")
    elif results[0] != vector.members[index]:
        yield Problem(Code.TYPE_MISMATCH, f"the result is {results[0]}, but member {index} is {vector.members[index]}")


def _condition(operands: Sequence[Type]) -> Iterator[Problem]:
    if operands[0] == NULL_TYPE:
        yield Problem(Code.NULL_OPERAND, "the condition is left out")
    elif not (isinstance(operands[0], TensorType) and operands[0].dtype is DataType.BOOL):
        yield Problem(Code.WRONG_TYPE, f"the condition is {operands[0]}, not a bool tensor")


def _yields(block: Block, count: int, what: str) -> Iterator[Problem]:
    if not block.ops or block.ops[-1].name != _YIELD:
        yield Problem(Code.BAD_REGION, f"{what} does not end in {_YIELD}")
    elif len(block.ops[-1].operands) != count:
        yield Problem(Code.BAD_REGION, f"{what} yields {len(block.ops[-1].operands)} values, not {count}")


def _if(op: Operation, operands: Sequence[Type], results: Sequence[Type]) -> Iterator[Problem]:
    yield from _counts(op, 1, None) or _condition(operands)
    blocks = [len(region.blocks) for region in op.regions]
    if blocks != [1, 1] and (results or blocks != [1, 0]):
        yield Problem(Code.BAD_REGION, f"it needs two regions of one block each; its regions have {blocks}")
    elif results:
        for block, branch in zip(op.blocks(), ("the true branch", "the false branch"), strict=True):
            yield from _yields(block, len(results), branch)


def _while(op: Operation, operands: Sequence[Type], results: Sequence[Type]) -> Iterator[Problem]:
    if problems := _counts(op, len(results) + 1, None):
        yield from problems
    else:
        yield from _condition(operands)
        for index, (operand, result) in enumerate(zip(operands[1:], results, strict=True)):
            if operand != result and not all(_axes_agree(operand, result) or [False]):
                yield Problem(Code.TYPE_MISMATCH, f"loop variable {index} enters as {operand} and leaves as {result}")
    if (blocks := [len(region.blocks) for region in op.regions]) != [1]:
        yield Problem(Code.BAD_REGION, f"it needs one region of one block; its regions have {blocks}")
        return
    (body,) = op.blocks()
    if len(body.args) != len(results):
        yield Problem(Code.BAD_REGION, f"the body has {len(body.args)} arguments for {len(results)} loop variables")
    yield from _yields(body, len(results) + 1, "the body")


def _pylayer(op: Operation, _operands: Sequence[Type], results: Sequence[Type]) -> Iterator[Problem]:
    yield from _attribute(op, "backward_function_id", AttrKind.I32)
    if (blocks := [len(region.blocks) for region in op.regions]) != [1]:
        yield Problem(Code.BAD_REGION, f"it needs one region of one block; its regions have {blocks}")
    elif results:
        yield from _yields(next(op.blocks()), len(results), "the body")


def _yield(op: Operation, *_types: Sequence[Type]) -> Iterator[Problem]:
    yield from _counts(op, None, 0)


RULES: dict[str, Rule] = {
    "builtin.combine": _combine,
    "builtin.split": _split,
    "builtin.slice": _slice,
    "builtin.parameter": partial(_plain, (0, 1), "parameter_name", AttrKind.STR),
    "builtin.set_parameter": partial(_plain, (1, 0), "parameter_name", AttrKind.STR),
    "builtin.shadow_output": partial(_plain, (1, 0), "output_name", AttrKind.STR),
    "builtin.constant": partial(_plain, (0, 1), "value", None),
    "pd_op.if": _if,
    "pd_op.while": _while,
    "pd_op.pylayer": _pylayer,
    _YIELD: _yield,
}
STRUCTURAL_OPERATORS = frozenset(RULES) | {
    "builtin.group",
    "cf.has_elements",
    "cf.stack_create",
    "cf.tuple_pop",
    "cf.tuple_push",
    "pd_op.select_input",
    "pd_op.select_output",
    "pd_op.share_var",
}
