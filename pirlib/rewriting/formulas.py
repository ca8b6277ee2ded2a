"""The words that rewrites share, beyond arithmetic."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, Shape
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.matching import require


def is_static(shape: Shape) -> bool:
    return DYNAMIC not in shape


def where(condition: Tensor, then: Tensor, otherwise: Tensor) -> Tensor:
    """All three must have one shape: Paddle's `where` does not broadcast."""
    return then.builder.emit("where", [condition, then, otherwise], then.dtype, then.shape)


def filled_like(x: Tensor, value: float, dtype: DataType | None = None) -> Tensor:
    dtype = dtype or x.dtype
    filler = x.builder.constant(value, DataType.FLOAT32, (1,), on_cpu=True)
    return x.builder.emit("full_like", [x, filler], dtype, x.shape, dtype=dtype)


def is_nan(x: Tensor) -> Tensor:
    return x.builder.emit("isnan", [x], DataType.BOOL, x.shape)


def equals(x: Tensor, value: float) -> Tensor:
    return x.builder.emit("equal", [x, x.builder.constant(value, x.dtype)], DataType.BOOL, x.shape)


def shape_of(x: Tensor) -> Tensor:
    if is_static(x.shape):
        return x.builder.integers(x.shape)
    return x.builder.emit("shape64", [x], DataType.INT64, (x.rank,))


def sizes_of(x: Tensor, axes: Sequence[int]) -> Tensor:
    """The sizes along some axes as they are at run time, whatever the type declares."""
    shape = x.builder.emit("shape64", [x], DataType.INT64, (x.rank,))
    first_axis = x.builder.constant(0, DataType.INT32, (1,), on_cpu=True)
    return x.builder.emit("gather", [shape, x.builder.integers(list(axes)), first_axis], DataType.INT64, (len(axes),))


def expanded_as(x: Tensor, model: Tensor) -> Tensor:
    if x.shape == model.shape and is_static(x.shape):
        return x
    return x.builder.emit("expand", [x, shape_of(model)], x.dtype, model.shape)


def reshaped(x: Tensor, shape: Shape) -> Tensor:
    return x.builder.emit("reshape", [x, x.builder.integers(shape)], x.dtype, shape)


def squeezed(x: Tensor, axes: Sequence[int]) -> Tensor:
    shape = tuple(size for axis, size in enumerate(x.shape) if axis not in axes)
    return x.builder.emit("squeeze", [x, x.builder.integers(list(axes))], x.dtype, shape)


def unsqueezed(x: Tensor, axes: Sequence[int]) -> Tensor:
    """`axes` are positions in the result, in ascending order."""
    shape = list(x.shape)
    for axis in axes:
        shape.insert(axis, 1)
    return x.builder.emit("unsqueeze", [x, x.builder.integers(list(axes))], x.dtype, tuple(shape))


def flattened(x: Tensor, first: int, last: int) -> Tensor:
    """Merge the axes from `first` to `last`, both included."""
    if first == last:
        return x
    merged = x.shape[first : last + 1]
    shape = (*x.shape[:first], math.prod(merged) if is_static(merged) else DYNAMIC, *x.shape[last + 1 :])
    return x.builder.emit("flatten", [x], x.dtype, shape, start_axis=first, stop_axis=last)


def concatenated(parts: Sequence[Tensor]) -> Tensor:
    """Join along the first axis."""
    first = parts[0]
    lengths = tuple(part.shape[0] for part in parts)
    shape = (sum(lengths) if is_static(lengths) else DYNAMIC, *first.shape[1:])
    operands = [first.builder.combine(parts), first.builder.constant(0, DataType.INT32, (1,), on_cpu=True)]
    return first.builder.emit("concat", operands, first.dtype, shape)


def transposed(x: Tensor, order: Sequence[int]) -> Tensor:
    return x.builder.emit("transpose", [x], x.dtype, tuple(x.shape[axis] for axis in order), perm=order)


def axes_of(x: Tensor, axes: Sequence[int]) -> list[int]:
    """Count axes from the front; none means all."""
    rank = max(x.rank, 1)
    require(all(-rank <= axis < rank for axis in axes), f"the axes {list(axes)} do not fit a tensor of rank {x.rank}")
    return sorted({axis % rank for axis in axes})[: x.rank] or list(range(x.rank))


def reduced_shape(x: Tensor, axes: Sequence[int], *, keepdim: bool) -> Shape:
    gone = axes_of(x, axes)
    return tuple(1 if axis in gone else size for axis, size in enumerate(x.shape) if keepdim or axis not in gone)


def total(x: Tensor, axes: Sequence[int], *, keepdim: bool) -> Tensor:
    shape = reduced_shape(x, axes, keepdim=keepdim)
    return x.builder.emit("sum", [x, x.builder.integers(axes)], x.dtype, shape, keepdim=keepdim)


def mean(x: Tensor, axes: Sequence[int]) -> Tensor:
    """The reduced axes are kept, so that the mean broadcasts against `x`."""
    shape = reduced_shape(x, axes, keepdim=True)
    return x.builder.emit("mean", [x, x.builder.integers(axes)], x.dtype, shape, keepdim=True)


def index_of_extreme(operator: str, x: Tensor, axis: int, *, keepdim: bool) -> Tensor:
    """`operator` is argmax or argmin."""
    operands = [x, x.builder.constant(axis, DataType.INT64, (1,), on_cpu=True)]
    shape = reduced_shape(x, [axis], keepdim=keepdim)
    return x.builder.emit(operator, operands, DataType.INT64, shape, keepdims=keepdim)


def in_full_precision(x: Tensor) -> Tensor:
    """Kernels accumulate half-precision tensors in float32."""
    return x.cast(DataType.FLOAT32) if x.dtype.is_half else x
