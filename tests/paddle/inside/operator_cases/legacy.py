"""Operators without a Python function. Exports hold them when Paddle translates a legacy program."""

import numpy as np
import paddle
from paddle import pir


def translated(kind, inputs, outputs, **attributes):
    """Add what Paddle's translator makes of one legacy operator to the current program, and return its results."""
    slots = {slot: given if isinstance(given, list) else [given] for slot, given in inputs.items()}
    operands = [operand for slot in slots.values() for operand in slot]
    types = [(operand.shape, paddle.base.data_feeder.convert_dtype(operand.dtype)) for operand in operands]
    result_dtype = types[0][1] if types else "int32"
    with paddle.pir_utils.OldIrGuard():
        program = paddle.base.Program()
        block = program.global_block()
        stand_ins = iter([_fed(block, index, *type) for index, type in enumerate(types)])
        block.append_op(
            type=kind,
            inputs={slot: [next(stand_ins) for _ in members] for slot, members in slots.items()},
            outputs={slot: block.create_var(name=slot, dtype=result_dtype) for slot in outputs.split()},
            attrs=attributes,
        )
    result = pir.translate_to_pir(program.desc)
    ops = result.global_block().ops
    mapping = pir.IrMapping()
    for op, operand in zip(ops, operands, strict=False):
        mapping.add(op.result(0), operand)
    options = paddle.base.libpaddle.pir.CloneOptions(False, True, True)
    return [op.clone(mapping, options) for op in ops[len(operands) :]][-1].results()


def _fed(block, index, shape, dtype):
    variable = block.create_var(name=f"x{index}", shape=shape, dtype=dtype)
    block.append_op(type="feed", inputs={"X": "feed"}, outputs={"Out": variable}, attrs={"col": index})
    return variable


def legacy(kind, inputs, outputs="Out", attributes=""):
    """Return a case's `call`, which takes the inputs with these names, and then the attributes."""

    def call(*arguments):
        slots = inputs.split()
        options = dict(zip(attributes.split(), arguments[len(slots) :], strict=True))
        return translated(kind, dict(zip(slots, arguments, strict=False)), outputs, **options)

    return call


def in_sequences(x):
    """Divide five rows into two sequences. A feed cannot say that."""
    offsets = [0, 2, 5]
    # The kernel takes either form, but inferring the result needs both.
    return translated("lod_reset", {"X": x, "Y": paddle.assign(np.int32(offsets))}, "Out", target_lod=offsets)[0]
