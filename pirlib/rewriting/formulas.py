"""The words that rewrites share, beyond arithmetic."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, Shape, TensorType
from pirlib.rewriting.builder import Builder, Tensor, broadcast
from pirlib.rewriting.matching import require

BEFORE_THE_FIRST = -(2**31)
TO_THE_END = 2**31 - 1
"""The end of a slice that has none."""
Size = int | Tensor
"""A tensor is int64, of the shape [1]."""


def is_static(shape: Shape) -> bool:
    return DYNAMIC not in shape


def where(condition: Tensor, then: Tensor, otherwise: Tensor) -> Tensor:
    """All three must have one shape: Paddle's `where` does not broadcast."""
    return then.builder.emit("where", [condition, then, otherwise], then.dtype, then.shape)


def filled_like(x: Tensor, value: float, dtype: DataType | None = None) -> Tensor:
    dtype = dtype or x.dtype
    filler = x.builder.constant(value, DataType.FLOAT32, (1,), on_cpu=True)
    return x.builder.emit("full_like", [x, filler], dtype, x.shape, dtype=dtype)


def clipped(x: Tensor, lowest: float, highest: float) -> Tensor:
    return x.then(
        "clip", *(x.builder.constant(bound, DataType.FLOAT32, (1,), on_cpu=True) for bound in (lowest, highest))
    )


def power(x: Tensor, exponent: float) -> Tensor:
    """`pow` has a float32 exponent in a native export, and paddle2onnx reads no other."""
    if x.dtype is DataType.FLOAT64:
        return x.then("elementwise_pow", x.builder.constant(exponent, x.dtype))
    return x.then("pow", y=Attribute(AttrKind.F32, float(exponent)))


def copied(x: Tensor) -> Tensor:
    """Not by `assign`, which paddle2onnx lets change a 0-D tensor, and OpenVINO takes for another name."""
    return x.then("cast", dtype=x.dtype)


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
    return gathered(shape, 0, x.builder.integers(list(axes)))


def size_of(x: Tensor, axis: int) -> Tensor:
    """One size, as an int64 tensor of shape [1]."""
    return sizes_of(x, [axis]) if x.shape[axis] == DYNAMIC else x.builder.integers([x.shape[axis]])


def extents(x: Tensor, axes: Sequence[int] | None = None) -> list[Size]:
    """The sizes along some axes, or along all: numbers where they are declared."""
    axes = range(x.rank) if axes is None else axes
    return [size_of(x, axis) if x.shape[axis] == DYNAMIC else x.shape[axis] for axis in axes]


def _shape_operand(sizes: Sequence[Size], builder: Builder) -> tuple[Tensor, Shape]:
    declared = tuple(size if isinstance(size, int) else DYNAMIC for size in sizes)
    if all(isinstance(size, int) for size in sizes):
        return builder.integers(declared), declared
    return concatenated([builder.integers([size]) if isinstance(size, int) else size for size in sizes]), declared


def zeros(sizes: Sequence[Size], dtype: DataType, builder: Builder) -> Tensor:
    operand, shape = _shape_operand(sizes, builder)
    return builder.emit("expand", [builder.constant(0, dtype, (1,) * len(sizes)), operand], dtype, shape)


def looped(count: Tensor, step: Callable[..., Sequence[Tensor]], *carried: Tensor) -> list[Tensor]:
    """Call `step(index, *carried)` for each index below `count`. It gives the next values, with the same types."""
    builder = count.builder
    first = builder.constant(0, DataType.INT64, (1,))
    types = [first.type, *(x.type for x in carried)]

    def body(index: Tensor, *values: Tensor) -> list[Tensor]:
        following = index + 1
        return [following < count, following, *step(index, *values)]

    operands = [first < count, first, *carried]
    return builder.add("pd_op.while", operands, types, regions=[[builder.block(body, types)]])[1:]


def counted(end: Tensor, declared: int = DYNAMIC) -> Tensor:
    """The numbers from 0 to before `end`, as int64."""
    start, step = (end.builder.constant(number, DataType.INT64, (1,)) for number in (0, 1))
    return end.builder.emit(
        "arange", [start, end.cast(DataType.INT64), step], DataType.INT64, (declared,), dtype=DataType.INT64
    )


def expanded_as(x: Tensor, model: Tensor) -> Tensor:
    if x.shape == model.shape and is_static(x.shape):
        return x
    return x.builder.emit("expand", [x, shape_of(model)], x.dtype, model.shape)


def spread(x: Tensor, model: Tensor) -> Tensor:
    """Broadcast `x` to the shape of `model`, which is of its dtype."""
    return x if x.shape == model.shape and is_static(x.shape) else x + filled_like(model, 0)


def reshaped(x: Tensor, sizes: Sequence[Size]) -> Tensor:
    operand, shape = _shape_operand(sizes, x.builder)
    return x.builder.emit("reshape", [x, operand], x.dtype, shape)


def shaped_as(x: Tensor, model: Tensor) -> Tensor:
    return x.builder.emit("reshape", [x, shape_of(model)], x.dtype, model.shape)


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


def resized(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


def concatenated(parts: Sequence[Tensor], axis: int = 0) -> Tensor:
    first = parts[0]
    lengths = tuple(part.shape[axis] for part in parts)
    shape = resized(first.shape, axis, sum(lengths) if is_static(lengths) else DYNAMIC)
    operands = [first.builder.combine(parts), first.builder.constant(axis, DataType.INT32, (1,), on_cpu=True)]
    return first.builder.emit("concat", operands, first.dtype, shape)


def sliced(x: Tensor, axis: int, start: int, end: int) -> Tensor:
    size = DYNAMIC if x.shape[axis] == DYNAMIC else len(range(x.shape[axis])[start:end])
    operands = [x, x.builder.integers([start]), x.builder.integers([end])]
    attributes = {"axes": [axis], "infer_flags": [1], "decrease_axis": []}
    return x.builder.emit("slice", operands, x.dtype, resized(x.shape, axis, size), **attributes)


def sliced_between(x: Tensor, axis: int, start: Tensor, end: Tensor) -> Tensor:
    attributes = {"axes": [axis], "infer_flags": [-1], "decrease_axis": []}
    return x.builder.emit("slice", [x, start, end], x.dtype, resized(x.shape, axis, DYNAMIC), **attributes)


def gathered(x: Tensor, axis: int, indices: Tensor) -> Tensor:
    operands = [x, indices, x.builder.constant(axis, DataType.INT32, (1,), on_cpu=True)]
    return x.builder.emit("gather", operands, x.dtype, resized(x.shape, axis, indices.shape[0]))


def unflattened(x: Tensor, *sizes: int) -> Tensor:
    """Split the last axis. One size may be -1, and the other axes may be dynamic."""
    last = x.shape[-1]
    rest = DYNAMIC if last == DYNAMIC else last // math.prod(size for size in sizes if size != DYNAMIC)
    shape = (*x.shape[:-1], *(rest if size == DYNAMIC else size for size in sizes))
    return x.builder.emit(
        "reshape", [x, x.builder.integers([0] * (x.rank - 1) + list(shape[x.rank - 1 :]))], x.dtype, shape
    )


def along(x: Tensor, axis: int, rank: int) -> Tensor:
    """Shape a vector so that it broadcasts along one axis."""
    return reshaped(x, resized((1,) * rank, axis, math.prod(x.shape) if is_static(x.shape) else DYNAMIC))


def listed(values: Sequence[float], dtype: DataType, builder: Builder, shape: Shape | None = None) -> Tensor:
    shape = (len(values),) if shape is None else shape
    return builder.emit("assign_value", [], dtype, shape, shape=shape, dtype=dtype, values=list(map(float, values)))


def transposed(x: Tensor, order: Sequence[int]) -> Tensor:
    return x.builder.emit("transpose", [x], x.dtype, tuple(x.shape[axis] for axis in order), perm=order)


def moved(x: Tensor, axis: int, position: int) -> Tensor:
    order = [other for other in range(x.rank) if other != axis]
    order.insert(position, axis)
    return x if axis == position else transposed(x, order)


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


def reduced(operator: str, x: Tensor, axes: Sequence[int], *, keepdim: bool) -> Tensor:
    """`operator` is max, min or mean."""
    shape = reduced_shape(x, axes, keepdim=keepdim)
    return x.builder.emit(operator, [x, x.builder.integers(axes)], x.dtype, shape, keepdim=keepdim)


def mean(x: Tensor, axes: Sequence[int]) -> Tensor:
    """The reduced axes are kept, so that the mean broadcasts against `x`."""
    return reduced("mean", x, axes, keepdim=True)


def index_of_extreme(operator: str, x: Tensor, axis: int, *, keepdim: bool) -> Tensor:
    """`operator` is argmax or argmin."""
    operands = [x, x.builder.constant(axis, DataType.INT64, (1,), on_cpu=True)]
    shape = reduced_shape(x, [axis], keepdim=keepdim)
    return x.builder.emit(operator, operands, DataType.INT64, shape, keepdims=keepdim)


def in_full_precision(x: Tensor) -> Tensor:
    """Kernels accumulate half-precision tensors in float32."""
    return x.cast(DataType.FLOAT32) if x.dtype.is_half else x


def product(left: Tensor, right: Tensor, *, transposed: bool = False) -> Tensor:
    """Multiply matrices, or stacks of them. `transposed` is said of the right one."""
    shape = (*broadcast(left.shape[:-2], right.shape[:-2]), left.shape[-2], right.shape[-2 if transposed else -1])
    return left.builder.emit("matmul", [left, right], left.dtype, shape, transpose_y=transposed)


def largest(x: Tensor, count: Tensor, axis: int = -1) -> list[Tensor]:
    """The `count` largest along an axis, from the top down, and their indices."""
    types = [TensorType.of(dtype, resized(x.shape, axis % x.rank, DYNAMIC)) for dtype in (x.dtype, DataType.INT64)]
    return x.builder.emit_many("topk", [x, count], types, axis=axis % x.rank, largest=True, sorted=True)


def truncated(x: Tensor) -> Tensor:
    """Without the operator of that name, which most readers lack."""
    return where(x < 0, -(-x).then("floor"), x.then("floor"))
