"""How `jit.load` reads a program in Paddle 2: it finds the outputs in its own way, and builds the gradients at once."""

from __future__ import annotations

from pirlib.serde.legacy_program import LegacyBlock, LegacyProgram

CLOSING_COPY = "save_infer_model/scale_"
"""An export copies most outputs to such a name. `jit.load` drops a `scale` that writes one, and returns its input."""
_NEEDED_FOR_THE_GRADIENT = {"einsum": "XShape", "batch_norm": "use_global_stats"}
"""An export can leave this output or attribute out."""


def trips_jit_load(program: LegacyProgram) -> bool:
    top, *bodies = program.blocks
    ops = (op for block in program.blocks for op in block.ops if op.type in _NEEDED_FOR_THE_GRADIENT)
    is_clipped = any(_NEEDED_FOR_THE_GRADIENT[op.type] not in (*op.outputs, *op.attributes) for op in ops)
    return is_clipped or any(map(_uses_part_of_a_list, bodies)) or _outputs_found(top) != _outputs(top)


def reorders_outputs(top: LegacyBlock) -> bool:
    """A bool gets no copy, and so comes after the others."""
    found, outputs = _outputs_found(top), _outputs(top)
    return found != outputs and sorted(found) == sorted(outputs)


def _uses_part_of_a_list(body: LegacyBlock) -> bool:
    """The other members get no gradient, and joining them crashes."""
    read = {name for op in body.ops for name in op.names_read}
    lists = (names for op in body.ops if op.body is None for names in op.outputs.values())
    return any(not read.isdisjoint(names) and not read.issuperset(names) for names in lists)


def _outputs(top: LegacyBlock) -> list[str]:
    return [name for index in top.in_column_order("fetch") for name in top.ops[index].names_read]


def _outputs_found(top: LegacyBlock) -> list[str]:
    found = []
    for op in top.ops:
        if op.type == "scale":
            found += [name for name in op.names_written if name.startswith(CLOSING_COPY)]
        elif op.type == "fetch":
            found += [name for name in op.names_read if not name.startswith(CLOSING_COPY)]
    return found
