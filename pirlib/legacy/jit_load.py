"""How `jit.load` reads a program in Paddle 2: it finds the outputs in its own way, and builds the gradients at once."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.serde.legacy_program import LegacyBlock, LegacyProgram

CLOSING_COPY = "save_infer_model/scale_"
"""An export copies most outputs to such a name. `jit.load` drops a `scale` that writes one, and returns its input."""
_FLOATS = {dtype for dtype in DataType if not dtype.is_integer and dtype is not DataType.BOOL}
_NEEDED_FOR_THE_GRADIENT = {"einsum": "XShape", "batch_norm": "use_global_stats"}
"""An export can leave this output or attribute out."""


def trips_jit_load(program: LegacyProgram) -> bool:
    ops = (op for block in program.blocks for op in block.ops if op.type in _NEEDED_FOR_THE_GRADIENT)
    is_clipped = any(_NEEDED_FOR_THE_GRADIENT[op.type] not in (*op.outputs, *op.attributes) for op in ops)
    return is_clipped or has_no_gradients(program) or _outputs_found(program) != _outputs(program)


def reorders_outputs(program: LegacyProgram) -> bool:
    """A bool gets no copy, and so comes after the others."""
    found, outputs = _outputs_found(program), _outputs(program)
    return found != outputs and sorted(found) == sorted(outputs)


def has_no_gradients(program: LegacyProgram) -> bool:
    """Inside a branch or a loop, building the gradient of a list crashes unless every member has one."""
    lists = [names for b in program.blocks[1:] for op in b.ops if op.body is None for names in op.outputs.values()]
    if all(len(names) < 2 for names in lists):
        return False
    reached = _with_gradients(program)
    return any(not reached.isdisjoint(names) and not reached.issuperset(names) for names in lists)


def _with_gradients(program: LegacyProgram) -> set[str]:
    """Return the variables from which a chain of floats leads to an output."""
    variables = (variable for block in program.blocks for variable in block.variables.values())
    floats = {variable.name for variable in variables if variable.type.dtype in _FLOATS}
    reached = floats.intersection(_outputs(program))

    def follow(block: LegacyBlock) -> None:
        for op in reversed(block.ops):
            if op.body is not None:
                follow(program.blocks[op.body])
            elif not reached.isdisjoint(op.names_written):
                reached.update(floats.intersection(op.names_read))

    follow(program.blocks[0])
    return reached


def _outputs(program: LegacyProgram) -> list[str]:
    top = program.blocks[0]
    return [name for index in top.in_column_order("fetch") for name in top.ops[index].names_read]


def _outputs_found(program: LegacyProgram) -> list[str]:
    found = []
    for op in program.blocks[0].ops:
        if op.type == "scale":
            found += [name for name in op.names_written if name.startswith(CLOSING_COPY)]
        elif op.type == "fetch":
            found += [name for name in op.names_read if not name.startswith(CLOSING_COPY)]
    return found
