"""Products, embeddings and recurrence."""

from __future__ import annotations

import math
import string

from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.legacy.to_pir.by_table import by_table
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import flattened, is_static, reshaped, squeezed
from pirlib.rewriting.matching import require


@translates("matmul")
def matmul(op: Call) -> None:
    """Spelled with the operators of a native export, which consumers and the predictor's fusions know."""
    x = op.input("X")
    y = op.input("Y")
    if x.rank == y.rank == 1:
        by_table(op)
        return
    product = op.emit("matmul", [x, y], transpose_x=op["transpose_X"], transpose_y=op["transpose_Y"])
    if op["alpha"] != 1:
        alpha = op.builder.constant(op["alpha"], DataType.FLOAT32, (1,), on_cpu=True)
        product = product.then("scale", alpha, bias=Attribute(AttrKind.F32, 0.0), bias_after_scale=True)
    op.write("Out", product)


@translates("mul")
def mul(op: Call) -> None:
    y = op.input("Y")
    if y.rank == 2 and op["y_num_col_dims"] == 1:
        op.write("Out", op.emit("matmul", [_as_rows(op.input("X"), op["x_num_col_dims"]), y]))
    else:
        by_table(op)


@translates("fc")
def fc(op: Call) -> None:
    activation = op["activation_type"]
    require(activation in ("", "relu"), f"the activation {activation!r} has no translation")
    out = op.emit("matmul", [_as_rows(op.input("Input"), op["in_num_col_dims"]), op.input("W")])
    if op.has("Bias"):
        bias = op.input("Bias")
        out = out.then("add", reshaped(bias, (math.prod(bias.shape) if is_static(bias.shape) else DYNAMIC,)))
    op.write("Out", out.then(activation) if activation else out)


def _as_rows(x: Tensor, kept_axes: int) -> Tensor:
    require(0 < kept_axes < x.rank, f"it keeps {kept_axes} axes of a tensor of rank {x.rank}")
    return flattened(x, kept_axes, x.rank - 1)


@translates("einsum")
def einsum(op: Call) -> None:
    """Its two other results are lists as long as the operands, for the gradient."""
    tensors = op.inputs("Operands")
    operands = op.builder.combine(tensors)
    types = [op.result_type(), operands.type, operands.type]
    out, *caches = op.builder.emit_many("einsum", [operands], types, equation=_spelled_out(op["equation"], tensors))
    for cache in caches:
        op.builder.split(cache)
    op.write("Out", out)


def _spelled_out(equation: str, operands: list[Tensor]) -> str:
    """Give letters to the axes behind `...`, on which PIR's operator crashes."""
    inputs, arrow, output = equation.partition("->")
    terms = inputs.split(",")
    require(arrow and len(terms) == len(operands), "its equation does not fit its operands")
    counts = [x.rank - len(term.replace("...", "")) for term, x in zip(terms, operands, strict=True)]
    unused = [letter for letter in string.ascii_lowercase if letter not in equation]
    require(min(counts) >= 0 and max(counts) <= len(unused), "its equation does not fit its operands")
    letters = "".join(unused[: max(counts)])
    terms = [term.replace("...", letters[len(letters) - count :]) for term, count in zip(terms, counts, strict=True)]
    return f"{','.join(terms)}->{output.replace('...', letters)}"


@translates("lookup_table")
def lookup_table(op: Call) -> None:
    ids = op.input("Ids")
    require(ids.rank, "the ids have no axis")
    by_table(op, x=squeezed(ids, [ids.rank - 1]))


@translates("rnn")
def rnn(op: Call) -> None:
    by_table(op, dropout_state_in=op.builder.constant(0, DataType.UINT8))


@translates("matrix_rank")
def matrix_rank(op: Call) -> None:
    if op.has("TolTensor"):
        by_table(op, "matrix_rank_tol", atol_tensor=op.input("TolTensor"))
    else:
        by_table(op)
