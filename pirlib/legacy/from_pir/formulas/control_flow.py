"""Regions become blocks. What a region yields is assigned to variables outside it."""

from __future__ import annotations

from functools import partial

from msgspec import structs

from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block
from pirlib.ir.types import DYNAMIC, Type
from pirlib.legacy.from_pir.source import PirCall, translates, variable_type
from pirlib.serde.legacy_program import Variable, VariableType


@translates("if")
def branches(op: PirCall) -> None:
    """A block for each branch, and a choice between their variables for each result."""
    emitter = op.emitter
    (condition,) = op.held_in(op.op.operands[0])
    # Both are computed first, in case a branch overwrites the condition.
    otherwise = emitter.result("logical_not", {"X": condition}, (DataType.BOOL, condition.type.shape))
    mask = emitter.cast(condition, DataType.INT32)

    def run(block: Block, results: list[Variable]) -> None:
        for value, result in zip(op.yielded_by(block), results, strict=True):
            emitter.assign(value, result)

    by_branch = []
    for guard, block in zip((condition, otherwise), op.op.blocks(), strict=False):
        results = [emitter.declare(variable_type(result.type)) for result in op.op.results]
        emitter.run_body(
            "conditional_block", emitter.body(partial(run, block, results)), guard, is_scalar_condition=True
        )
        by_branch.append(results)
    for index, (if_true, if_false) in enumerate(zip(*by_branch, strict=True)):
        emitter.emit("select_input", {"X": [if_false, if_true], "Mask": mask}, {"Out": op.output(index)})


@translates("while")
def loop(op: PirCall) -> None:
    """The loop has variables of its own for what it carries, which its body assigns at its end."""
    emitter = op.emitter
    body = op.op.as_while_op().body()
    condition, *entering = (op.held_in(operand)[0] for operand in op.op.operands)
    going_on = emitter.copy(condition)
    carried = []
    for value, argument, result, leaving in zip(
        entering, body.args, op.op.results, body.ops[-1].operands[1:], strict=True
    ):
        yielded = op.editor.graph.value(leaving) or argument
        carried.append(emitter.declare(_admitting(value.type, [argument.type, result.type, yielded.type])))
        emitter.assign(value, carried[-1])
        op.bind(argument, [carried[-1]])
        op.bind(result, [carried[-1]])

    # One of OpenVINO's passes crashes on a loop that reads many tensors and writes exactly two.
    spare = emitter.copy(condition) if emitter.for_openvino and len(carried) == 1 else None

    def iterate() -> None:
        own = [going_on, *carried]
        pairs = [pair for pair in zip(op.yielded_by(body), own, strict=True) if pair[0] is not pair[1]]
        # All change at once, so one that goes to another's place is put aside first.
        pairs = [(emitter.copy(value) if value in own else value, variable) for value, variable in pairs]
        for value, variable in pairs:
            emitter.assign(value, variable)
        if spare:
            emitter.emit("logical_not", {"X": spare}, {"Out": spare})

    emitter.run_body("while", emitter.body(iterate), going_on)


def _admitting(first: VariableType, later: list[Type]) -> VariableType:
    """Declare a size only where every value of the variable has it."""
    shapes = [first.shape, *(variable_type(type).shape for type in later)]
    rank = len(shapes[-1])
    alike = [shape for shape in shapes if len(shape) == rank]
    return structs.replace(
        first, shape=tuple(sizes[0] if len(set(sizes)) == 1 else DYNAMIC for sizes in zip(*alike, strict=True))
    )


@translates("assert")
def assertion(op: PirCall) -> None:
    """The legacy operator needs something to print."""
    condition = op.input("cond")
    op.emitter.emit(
        "assert", {"Cond": condition, "Data": op.inputs("data") or condition}, {}, summarize=op["summarize"]
    )
