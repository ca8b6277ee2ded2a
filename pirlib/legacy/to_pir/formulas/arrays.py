"""Tensor arrays. Each write gives a new value: the predictor drops a branch that changes an array only in place."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import Kind, TensorType
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.matching import require


def is_array(value: Tensor) -> bool:
    return value.type.kind is Kind.TENSOR_ARRAY


def joined(op: Call, array: Tensor, axis: int, *, use_stack: bool) -> list[Tensor]:
    """Return the members as one tensor, and the size of each along the axis."""
    types = [op.result_type(), TensorType.of(DataType.INT32, (-1,))]
    return op.builder.emit_many("array_to_tensor", [array], types, axis=axis, use_stack=use_stack)


@translates("assign")
def assign(op: Call) -> None:
    value = op.value("X")
    if value in op.translator.scope.placeholders:
        op.write_placeholder("Out", value)
    else:
        op.write("Out", *op.builder.emit_many("assign_array" if is_array(value) else "assign", [value], [value.type]))


@translates("write_to_array")
def write_to_array(op: Call) -> None:
    array = op.overwritten("Out")
    require(is_array(array), "Out is not a tensor array")
    op.write("Out", *op.builder.emit_many("array_write_", [array, op.input("X"), op.input("I")], [array.type]))


@translates("read_from_array")
def read_from_array(op: Call) -> None:
    op.write("Out", op.emit("array_read", [op.value("X", Kind.TENSOR_ARRAY), op.input("I")]))


@translates("lod_array_length")
def lod_array_length(op: Call) -> None:
    op.write("Out", op.builder.emit("array_length", [op.value("X", Kind.TENSOR_ARRAY)], DataType.INT64, (1,)))


@translates("tensor_array_to_tensor")
def tensor_array_to_tensor(op: Call) -> None:
    tensor, sizes = joined(op, op.value("X", Kind.TENSOR_ARRAY), op["axis"], use_stack=op["use_stack"])
    op.write("Out", tensor)
    op.write("OutIndex", sizes)
