"""Operators that make a tensor from numbers."""

from __future__ import annotations

from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.types import Shape
from pirlib.legacy.to_pir.by_table import by_table, integers, number_in
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.legacy.to_pir.scope import is_writable
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import filled_like, is_static
from pirlib.rewriting.matching import require

_VALUE_LISTS = ("values", "bool_values", "int32_values", "int64_values", "fp16_values", "fp32_values", "fp64_values")
_EXACT_IN_FLOAT64 = 2**53
_NO_VALUE_MARKS = (1.77113e27, to_float32(1.77113e27), 1.77113e279)
"""`to_static` fills a variable with one of these until a branch or a loop gives it a value."""


def listed_values(op: Call) -> Attribute:
    """The numbers of `assign_value` and `set_value`, which stand in the one list that suits their dtype."""
    filled = [name for name in _VALUE_LISTS if op.stated(name)]
    require(len(filled) <= 1, f"it has both {' and '.join(filled)}")
    if not filled:
        return Attribute.array(AttrKind.F64, [])
    values = op.attribute(filled[0], "f64[]")
    if op.attribute("dtype", "dtype") is DataType.INT64 and max(map(abs, values)) >= _EXACT_IN_FLOAT64:
        return Attribute.array(AttrKind.I64, op.attribute(filled[0], "i64[]"))
    return Attribute.array(AttrKind.F64, values)


def _fill_value(op: Call) -> float:
    """`value` is rounded to float32, so the string wins."""
    value: float = op["value"]
    return number_in("str_value", op["str_value"]) if op["str_value"] else value


def _dtype(op: Call) -> DataType:
    dtype: DataType = op.attribute("dtype", "dtype")
    require(dtype is not DataType.UNDEFINED, "it has no dtype")
    return dtype


def _shape(op: Call) -> Shape:
    """The attribute, because a variable of a loop declares the shape of a later value."""
    shape = tuple(op["shape"])
    require(is_writable(shape) and is_static(shape), "no tensor has its shape")
    return shape


def _write_constant(op: Call, constant: Tensor, values: list[float]) -> None:
    if len(values) == 1 and values[0] in _NO_VALUE_MARKS:
        op.write_placeholder("Out", constant)
    else:
        op.write("Out", constant)


@translates("fill_constant")
def fill_constant(op: Call) -> None:
    dtype = _dtype(op)
    value = _fill_value(op)
    if not op.has("ValueTensor", "ShapeTensor", "ShapeTensorList"):
        shape = _shape(op)
        _write_constant(op, op.builder.constant(value, dtype, shape), [value])
        return
    filler = op.input("ValueTensor") if op.has("ValueTensor") else op.builder.constant(value, dtype, (1,))
    operands = [filler, integers(op, "shape", "ShapeTensor", "ShapeTensorList")]
    op.write("Out", op.builder.emit("full_with_tensor", operands, dtype, op.result_type().shape, dtype=dtype))


@translates("fill_constant_batch_size_like")
def fill_constant_batch_size_like(op: Call) -> None:
    by_table(op, value=_fill_value(op))


@translates("fill_any_like")
def fill_any_like(op: Call) -> None:
    dtype = op.attribute("dtype", "dtype")
    by_table(op, dtype=op.input("X").dtype if dtype is DataType.UNDEFINED else dtype)


@translates("fill_zeros_like")
def fill_zeros_like(op: Call) -> None:
    op.write("Out", filled_like(op.input("X"), 0))


@translates("assign_value")
def assign_value(op: Call) -> None:
    dtype = _dtype(op)
    shape = _shape(op)
    values = listed_values(op)
    constant = op.builder.emit("assign_value", [], dtype, shape, shape=shape, dtype=dtype, values=values)
    _write_constant(op, constant, values.unwrap())


@translates("range")
def arange(op: Call) -> None:
    by_table(op, dtype=op.value("Start").dtype)
