"""Linear quantisation, as PaddleSlim exports it."""

from __future__ import annotations

from pirlib.ir.types import DYNAMIC, NULL_TYPE
from pirlib.legacy.to_pir.by_table import by_table
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.rewriting.formulas import reshaped
from pirlib.rewriting.matching import require

_PER_TENSOR = -1


def _range(op: Call) -> tuple[int, int]:
    """Paddle 3 writes the range into a legacy file; before, it follows from the bits."""
    bits = op["bit_length"]
    require(1 < bits <= 32, f"it quantises to {bits} bits")
    if op.stated("qmax") is not None:
        return op.attribute("qmin", "i32"), op.attribute("qmax", "i32")
    return -(2 ** (bits - 1)), 2 ** (bits - 1) - 1


@translates("quantize_linear")
def quantize_linear(op: Call) -> None:
    require(op["is_test"], "it updates its scale, as in training")
    qmin, qmax = _range(op)
    operands = [op.input("X"), op.input("Scale"), op.input("ZeroPoint"), None, None]
    types = [op.result_type("Y"), NULL_TYPE, NULL_TYPE, NULL_TYPE]
    attributes = {name: op[name] for name in ("quant_axis", "bit_length", "round_type", "is_test", "only_observer")}
    op.write("Y", op.builder.emit_many("quantize_linear", operands, types, qmin=qmin, qmax=qmax, **attributes)[0])


@translates("dequantize_linear")
def dequantize_linear(op: Call) -> None:
    """PIR's own operator gives wrong numbers."""
    scale = op.input("Scale")
    x = op.input("X").cast(scale.dtype)
    axis = op["quant_axis"]
    _, qmax = _range(op)
    require(_PER_TENSOR <= axis < x.rank, f"axis {axis} is outside a tensor of rank {x.rank}")
    if op["only_observer"]:
        op.write("Y", x)
        return
    if axis != _PER_TENSOR:
        scale = reshaped(scale, (DYNAMIC,) + (1,) * (x.rank - axis - 1))
    op.write("Y", x.then("multiply", scale) / qmax)


@translates("moving_average_abs_max_scale")
def observe_scale(op: Call) -> None:
    """In inference it only hands its input on, and PIR's operator fails without its state."""
    require(op["is_test"], "it updates its scale, as in training")
    op.write("Out", op.input("X").then("assign"))


@translates("fake_channel_wise_quantize_abs_max")
def quantize_by_channel(op: Call) -> None:
    require(not op["is_test"], "it reads its scales from its own output")
    by_table(op)
