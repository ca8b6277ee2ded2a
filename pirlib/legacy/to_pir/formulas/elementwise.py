"""Arithmetic, comparisons and activations."""

from __future__ import annotations

from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.legacy.to_pir.by_table import by_table
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import reshaped, squeezed, unsqueezed
from pirlib.rewriting.matching import require
from pirlib.targets.target import LEGACY_RELEASE

_ARITHMETIC = ("add", "sub", "mul", "div", "floordiv", "mod", "pow", "max", "min")
_COMPARISONS = ("equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal")
_FIRST_OF_2X = 2_000_000


@translates(*(f"elementwise_{name}" for name in _ARITHMETIC), *_COMPARISONS)
def broadcast_from_axis(op: Call) -> None:
    """The operand of lower rank lines up with the other at `axis`; in PIR, always at the end."""
    x = op.input("X")
    y = op.input("Y")
    axis = op["axis"]
    if axis != -1 and x.shape != y.shape:
        if x.rank >= y.rank:
            y = _lined_up(y, axis, x.rank)
        else:
            x = _lined_up(x, axis, y.rank)
    by_table(op, x=x, y=y)


def _lined_up(x: Tensor, axis: int, rank: int) -> Tensor:
    missing = rank - axis - x.rank
    if missing == 0 or all(size == 1 for size in x.shape):
        return x
    require(0 <= axis < rank, f"axis {axis} is outside a tensor of rank {rank}")
    if missing < 0:
        # Paddle 1.x lets trailing ones overhang.
        require(set(x.shape[missing:]) == {1}, f"the shape {list(x.shape)} does not fit at axis {axis} of {rank}")
        return squeezed(x, range(x.rank + missing, x.rank))
    if x.builder.is_parameter(x):
        # As a native export spells a bias, so that the predictor fuses it.
        return reshaped(x, (1,) * axis + x.shape + (1,) * missing)
    return unsqueezed(x, range(x.rank, x.rank + missing))


@translates("minus")
def minus(op: Call) -> None:
    op.write("Out", op.input("X") - op.input("Y"))


@translates("pow")
def power(op: Call) -> None:
    if op.has("FactorTensor"):
        op.ignore("factor")
        x = op.input("X")
        op.write("Out", op.emit("elementwise_pow", [x, reshaped(op.input("FactorTensor"), ()).cast(x.dtype)]))
    else:
        by_table(op, y=Attribute(AttrKind.F32, op["factor"]))


@translates("hard_swish", "relu6", "swish")
def with_fixed_constants(op: Call) -> None:
    for message in op.once("unusual constants", lambda: _unusual_constants(op)):
        op.warn(message)
    by_table(op)


def _unusual_constants(op: Call) -> list[str]:
    messages = []
    for name in ("threshold", "scale", "offset", "beta"):
        usual = op.definition.defaults.get(name)
        if usual is not None and (value := op.attribute(name, "f32")) != usual:
            messages.append(
                f"{name} is {value:g}; Paddle 1.x honours that, but {LEGACY_RELEASE} and PIR take {usual:g}"
            )
    return messages


@translates("leaky_relu")
def leaky_relu(op: Call) -> None:
    version = op.translator.program.version
    if op["alpha"] > 1 and (version is None or version < _FIRST_OF_2X):
        op.warn(f"alpha is above 1, for which Paddle 1.x gives max(x, alpha * x), unlike {LEGACY_RELEASE} and PIR")
    by_table(op)
