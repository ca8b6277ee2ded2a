"""Paddle's CPU kernels in NumPy, for the operators that rewrites emit.

A kernel takes operands by position and attributes by name. It is as strict as Paddle: where NumPy would broadcast
or promote and Paddle would not, it fails.
"""

import functools
import itertools
import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pirlib import DataType

# The dtypes that 3.0.0 has a kernel for, where a rewrite must take care.
FLOATS = ("float32", "float64")
WIDE = ("int32", "int64", *FLOATS)


def kernels_of(release):
    """Return the kernels by operator. Some meant something else in older releases."""
    older = {}
    if release < "3.3.0":
        older["nearest_interp"] = functools.partial(nearest_interp, precision=np.float32)
        older["put_along_axis"] = functools.partial(put_along_axis, rounded=np.trunc)
    if release < "3.2.0":
        older["full_like"] = full_like_without_int8
    if release < "3.1.1":
        older["hardshrink"] = older["hardshrink_grad"] = functools.partial(hardshrink, is_kept=np.greater)
        older["lstsq"] = functools.partial(lstsq, drivers_with_residuals=("gels", "gelsd", "gelsy"))
    if release < "3.1.0":
        older["heaviside"] = lambda x, y, **_: np.heaviside(y, x) if x.ndim < y.ndim else np.heaviside(x, y)
        older["viterbi_decode"] = functools.partial(viterbi_decode, fewest_tags=3)
        older["trace"] = with_sorted_axes(trace)
        older["trace_grad"] = with_sorted_axes(trace_grad)
        older["sum"] = total
        older["reduce_as"] = lambda x, _target, **_: functools.reduce(np.add, x)
        older["round"] = only(FLOATS, round_half_away_from_zero)
        older["gather_grad"] = gather_grad_on_outer_axis
        older["matrix_rank"] = lambda x, **_: np.linalg.matrix_rank(x).astype("int32")
    return KERNELS | older


def only(dtypes, kernel):
    def checked(*operands, **attributes):
        assert operands[0].dtype.name in dtypes, f"no kernel for {operands[0].dtype}"
        return kernel(*operands, **attributes)

    return checked


def unary(function):
    return lambda x, **_: function(x)


def binary(function):
    def kernel(x, y, **_):
        assert x.dtype == y.dtype, f"{x.dtype} meets {y.dtype}"
        return function(x, y)

    return kernel


def divide(x, y):
    assert x.dtype != "float16", "no kernel for float16"
    if x.dtype.kind == "f":
        return x / y
    return (x - np.fmod(x, y)) // y  # C's division, which truncates.


def round_half_away_from_zero(x, *, decimals, **_):
    assert decimals == 0
    whole = np.trunc(x)
    return np.where(abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def where(condition, x, y, **_):
    assert (condition.dtype, x.dtype) == (bool, y.dtype)
    assert condition.shape == x.shape == y.shape, "where does not broadcast"
    assert x.dtype.name in ("bool", *WIDE), f"no kernel for {x.dtype}"
    return np.where(condition, x, y)


def full_like(x, value, *, dtype, **_):
    return np.full(x.shape, value.item(), x.dtype if dtype is DataType.UNDEFINED else dtype.value)


def full_like_without_int8(x, value, **attributes):
    result = full_like(x, value, **attributes)
    assert result.dtype != "int8", "no kernel for int8"
    return result


def scale(x, factor, *, bias, bias_after_scale, **_):
    assert bias_after_scale
    return (x * factor.item() + bias).astype(x.dtype)


def axes(x, listed):
    """No axes means all, and a 0-D tensor takes the axes 0 and -1."""
    return tuple(listed) if len(listed) and x.ndim else None


def total(x, axis, *, dtype, keepdim, **_):
    if dtype is DataType.UNDEFINED:
        dtype = DataType.INT64 if x.dtype.name in ("bool", "int32") else DataType(x.dtype.name)
    return x.sum(axes(x, axis), dtype.value, keepdims=keepdim)


def position_of(extreme):
    def kernel(x, axis, *, keepdims, flatten, dtype, **_):
        return extreme(x, None if flatten else axis.item(), keepdims=keepdims).astype(dtype.value)

    return only(WIDE, kernel)


def nanmedian(x, *, axis, keepdim, mode, **_):
    """The second result holds the index of the lower middle element for `min`, and of both for `avg`."""
    reduced = [a % x.ndim for a in axis] or list(range(x.ndim))
    shape = [1 if a in reduced else size for a, size in enumerate(x.shape) if keepdim or a not in reduced]
    rows = np.moveaxis(x, reduced, range(-len(reduced), 0)).reshape(*shape, -1)
    present = (~np.isnan(rows)).sum(-1, keepdims=True)
    middle = np.concatenate([(present - 1) // 2, present // 2], -1)
    indices = np.take_along_axis(rows.argsort(-1, kind="stable"), middle, -1)
    values = np.take_along_axis(rows, indices, -1)
    if mode == "min":
        return values[..., 0], indices[..., 0]
    return values.mean(-1).astype(x.dtype), indices


def sliced(x, starts, ends, *, axes, decrease_axis, **_):
    for axis, start, end in zip(axes, starts, ends, strict=True):
        x = x.take(range(x.shape[axis])[start:end], axis)
    return x.squeeze(tuple(decrease_axis))


def flatten(x, *, start_axis, stop_axis, **_):
    return x.reshape(*x.shape[:start_axis], -1, *x.shape[stop_axis + 1 :])


def matmul(x, y, *, transpose_x, transpose_y, **_):
    return (x.swapaxes(-1, -2) if transpose_x else x) @ (y.swapaxes(-1, -2) if transpose_y else y)


def depthwise(rank):
    """One filter per channel, with no padding, stride or dilation."""

    def kernel(x, filters, *, data_format, groups, **_):
        channels = -1 if data_format.endswith("C") else 1
        assert (x.ndim, x.shape[channels]) == (rank + 2, groups)
        windows = sliding_window_view(np.moveaxis(x, channels, -1), filters.shape[2:], range(1, rank + 1))
        return np.moveaxis((windows * filters[:, 0]).sum(tuple(range(-rank, 0))), -1, channels)

    return kernel


def gather_grad(x, index, gradient, axis, **_):
    result = np.zeros_like(x)
    np.add.at(result, (*[slice(None)] * (axis.item() % x.ndim), index), gradient)
    return result


def gather_grad_on_outer_axis(x, index, gradient, axis, **_):
    assert set(x.shape[: axis.item()]) <= {1}, "3.0.0 computes this gradient wrongly"
    return gather_grad(x, index, gradient, axis)


def expand_grad(x, gradient, shape, **_):
    assert (gradient.dtype, list(gradient.shape)) == (x.dtype, list(shape))
    padded = (1,) * (gradient.ndim - x.ndim) + x.shape
    return gradient.sum(tuple(axis for axis, size in enumerate(padded) if size == 1), x.dtype).reshape(x.shape)


def nearest_interp(x, out_size, size_tensor, scale_tensor, *, scale, precision=np.float64, **attributes):
    """`precision` is that of the product which gives an output size. The step is a float32 in every release."""
    assert size_tensor is None and scale_tensor is None
    assert out_size is None or out_size.dtype == "int32"
    first = 2 if attributes["data_format"] == "NCHW" else 1
    for number, factor in enumerate(scale[: x.ndim - 2]):
        size = x.shape[first + number]
        count = int(precision(size) * precision(factor)) if out_size is None else out_size[number]
        steps = np.arange(count, dtype="float32")
        if attributes["align_corners"]:
            positions = steps * np.float32((size - 1) / max(count - 1, 1)) + 0.5
        else:
            positions = steps * np.float32(1 / factor)
        x = x.take(positions.astype(int), first + number)
    return x


def dropout(x, seed_tensor, probability, *, is_test, mode, **_):
    assert (is_test, mode) == (True, "upscale_in_train")
    return x, np.ones(x.shape, "uint8")


def set_value(x, starts, ends, steps, *, axes, values, **_):
    result = x.copy()
    strided_slice(result, starts, ends, steps, axes=axes)[...] = values
    return result


def strided_slice(x, starts, ends, steps, *, axes, **_):
    bounds = dict(zip(axes, map(slice, starts, ends, steps), strict=True))
    return x[tuple(bounds.get(axis, slice(None)) for axis in range(x.ndim))]


def scatter_nd_add(x, places, updates, **_):
    result = x.copy()
    np.add.at(result, tuple(places.T), updates)
    return result


def trace(x, *, offset, axis1, axis2, **_):
    return np.trace(x, offset, axis1, axis2)


def trace_grad(x, gradient, *, offset, axis1, axis2, **_):
    return np.eye(*x.shape, k=offset if axis1 < axis2 else -offset, dtype=x.dtype) * gradient


def with_sorted_axes(kernel):
    def older(x, *others, axis1, axis2, **attributes):
        first, second = sorted((axis1 % x.ndim, axis2 % x.ndim))
        return kernel(x, *others, axis1=first, axis2=second, **attributes)

    return older


def hardshrink(*operands, threshold, is_kept=np.greater_equal, **_):
    """With a second operand, it is the gradient."""
    return operands[-1] * is_kept(abs(operands[0]), threshold)


def lstsq(x, y, _rcond, *, driver, drivers_with_residuals=("gels", "gelsd"), **_):
    solution, residuals, rank, values = np.linalg.lstsq(x, y)
    return solution, residuals if driver in drivers_with_residuals else residuals[:0], np.int32(rank), values


def put_along_axis(x, indices, values, *, reduce, include_self, rounded=np.floor, **_):
    """On vectors, with `add` or `mean`."""
    is_counted = include_self | ~np.isin(range(len(x)), indices)
    sums = x * is_counted + np.bincount(indices, values, len(x))
    if reduce == "add":
        return sums.astype(x.dtype)
    means = sums / (is_counted + np.bincount(indices, minlength=len(x)))
    return (means if x.dtype.kind == "f" else rounded(means)).astype(x.dtype)


def lgamma_grad(x, gradient, **_):
    step = 1e-6
    slopes = [(math.lgamma(value + step) - math.lgamma(value - step)) / (2 * step) for value in x.tolist()]
    return gradient * np.array(slopes, x.dtype)


def nextafter(x, y, **_):
    assert x.shape == y.shape, "3.0.0 does not broadcast"
    return np.nextafter(x, y)


def total_in_float32(x, axis, **attributes):
    """From 3.1.0 the dtype of the result has no say in how halves are added."""
    result = total(x, axis, **attributes)
    if x.dtype != "float16":
        return result
    return total(x, axis, **attributes | {"dtype": DataType.FLOAT32}).astype(result.dtype)


def windows_of(x, size, *, strides, paddings, dilations=(1, 1), data_format="NCHW", fill=0, **_):
    assert (data_format, list(dilations)) == ("NCHW", [1, 1])
    padded = np.pad(x, [(0, 0), (0, 0), *np.broadcast_to(np.reshape(paddings, (2, -1)), (2, 2))], constant_values=fill)
    return sliding_window_view(padded, tuple(size), (2, 3))[:, :, :: strides[0], :: strides[1]]


def pool2d(x, size, *, pooling_type, ceil_mode, exclusive, paddings, strides, data_format, **_):
    """With `ceil_mode`, a last window may overhang by less than a stride, and counts only what it covers."""
    assert pooling_type == "max" or exclusive or not ceil_mode
    x = np.pad(x, [(0, 0), (0, 0), *((0, (step - 1) * ceil_mode) for step in strides)], constant_values=np.nan)
    layout = {"strides": strides, "paddings": paddings, "data_format": data_format}
    windows = windows_of(x, size, fill=np.nan if exclusive else 0, **layout)
    return (np.nanmax if pooling_type == "max" else np.nanmean)(windows, (-2, -1))


def conv2d(x, filters, **attributes):
    return np.einsum("nchwij,ocij->nohw", windows_of(x, filters.shape[2:], **attributes), filters)


def conv2d_transpose(x, filters, output_size, *, strides, paddings, output_padding, dilations, **_):
    assert not any([*output_size, *paddings, *output_padding])
    for axis, dilation in enumerate(dilations, 2):
        filters = np.insert(filters, np.arange(1, filters.shape[axis]).repeat(dilation - 1), 0, axis)
    (height, width), (down, right) = filters.shape[2:], strides
    y = np.zeros(
        (len(x), filters.shape[1], (x.shape[2] - 1) * down + height, (x.shape[3] - 1) * right + width), x.dtype
    )
    for i, j in np.ndindex(x.shape[2:]):
        y[..., i * down :, j * right :][..., :height, :width] += np.einsum("nc,coij->noij", x[..., i, j], filters)
    return y


def topk(x, count, *, axis, largest, **_):
    indices = np.argsort(-x if largest else x, axis, kind="stable").take(range(count.item()), axis)
    return np.take_along_axis(x, indices, axis), indices


def reduction(function):
    return lambda x, axis, *, keepdim, **_: function(x, axes(x, axis), keepdims=keepdim)


def suppression(boxes, scores, _counts, *, score_threshold, nms_top_k, keep_top_k, **_):
    """As paddle2onnx writes it, for boxes that do not overlap."""
    (boxes,), (scores,) = boxes, scores
    ranked = [(label, box) for label, row in enumerate(scores) for box in np.argsort(-row)[:nms_top_k]]
    best = sorted((pair for pair in ranked if scores[pair] > score_threshold), key=lambda pair: -scores[pair])
    kept = [pair for pair in ranked if pair in best[:keep_top_k]]
    rows = np.array([[label, scores[label, box], *boxes[box]] for label, box in kept], "float32")
    return rows, np.array([[box] for _, box in kept], "int32"), np.array([len(kept)], "int32")


def roi_align(x, boxes, _counts, **_):
    """For one image, and boxes that are one pixel."""
    (image,) = x
    return np.stack([image[:, int(top), int(left), None, None] for left, top, *_ in boxes])


def deformable_conv(x, offsets, filters, mask, *, deformable_groups, **_):
    """Of 1 x 1, and without offsets."""
    assert (deformable_groups, offsets.shape[1], offsets.any()) == (1, 2, False)
    return np.einsum("nchw,oc->nohw", x * mask, filters[..., 0, 0])


def bilinear_interp(x, sizes, *_operands, **_):
    """As the consumers do it, to one pixel: the middle."""
    assert sizes.tolist() == [1, 1]
    for axis in (2, 3):
        x = x.take([(x.shape[axis] - 1) // 2, x.shape[axis] // 2], axis).mean(axis, keepdims=True)
    return x


def softmax(x, *, axis, **_):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def cross_entropy(x, labels, **_):
    logarithms = x - np.logaddexp.reduce(x, -1, keepdims=True)
    return np.exp(logarithms), -np.take_along_axis(logarithms, labels, -1)


def batch_norm(x, *statistics, epsilon, **_):
    mean, variance, scale, bias = (each[:, None, None] for each in statistics)
    return ((x - mean) / np.sqrt(variance + np.float32(epsilon)) * scale + bias,) * 6


def viterbi_decode(potentials, transitions, _lengths, *, fewest_tags=2, **_):
    """Of one sequence, by trying every path."""
    (steps,) = potentials
    assert len(transitions) >= fewest_tags
    paths = list(itertools.product(range(len(transitions)), repeat=len(steps)))
    scores = [steps[range(len(steps)), path].sum() + transitions[path[:-1], path[1:]].sum() for path in paths]
    return np.array([max(scores)]), np.array([paths[np.argmax(scores)]])


KERNELS = {
    "bilinear_interp": bilinear_interp,
    "cross_entropy_with_softmax": cross_entropy,
    "deformable_conv": deformable_conv,
    "full_with_tensor": lambda value, shape, *, dtype, **_: np.full(shape, value.item(), dtype.value),
    "gaussian": lambda shape, **_: np.linspace(-1, 1, shape.prod(), dtype="float32").reshape(shape),
    "multinomial": lambda x, *_operands, **_: np.isfinite(x).argmax(
        1, keepdims=True
    ),  # The one class that is possible.
    "multiclass_nms3": suppression,
    "roi_align": roi_align,
    "sigmoid": unary(lambda x: 1 / (1 + np.exp(-x))),
    "softmax": softmax,
    "uniform": lambda shape, *_operands, **_: np.random.default_rng(0).random(shape, "float32"),
    "unique": lambda x, **_: np.unique(x, return_index=True),
    **{name: unary(getattr(np, name)) for name in ("ceil", "cos", "exp", "floor", "log", "logical_not", "sin", "tanh")},
    **{
        name: binary(getattr(np, name))
        for name in ("equal", "floor_divide", "logical_and", "maximum", "minimum", "remainder")
    },
    **{name: reduction(getattr(np, name)) for name in ("max", "min", "prod")},
    "assign_value": lambda *, shape, dtype, values, **_: np.reshape(values, shape).astype(dtype.value),
    "atan2": binary(np.arctan2),
    "builtin.combine": lambda *members, **_: list(members),
    "builtin.split": lambda members, **_: tuple(members),
    "clip": lambda x, lowest, highest, **_: np.clip(x, lowest.item(), highest.item()),
    "concat": lambda parts, axis, **_: np.concatenate(parts, axis.item()),
    "elu": lambda x, *, alpha, **_: np.where(x > 0, x, alpha * np.expm1(x)),
    "flip": lambda x, *, axis, **_: np.flip(x, axis),
    "pow": lambda x, *, y, **_: x**y,
    "relu": unary(lambda x: np.maximum(x, 0)),
    "scatter_nd_add": scatter_nd_add,
    "softplus": unary(lambda x: np.logaddexp(x, 0)),
    "set_value": set_value,
    "strided_slice": strided_slice,
    "abs": unary(np.abs),
    "add": binary(np.add),
    "arange": lambda start, end, step, *, dtype, **_: np.arange(start.item(), end.item(), step.item(), dtype.value),
    "argmax": position_of(np.argmax),
    "argmin": position_of(np.argmin),
    "argsort": only(WIDE, lambda x, *, axis, **_: (np.sort(x, axis), np.argsort(x, axis, kind="stable"))),
    "assign": unary(np.copy),
    "cast": lambda x, *, dtype, **_: x.astype(dtype.value),
    "conv3d": depthwise(3),
    "depthwise_conv2d": depthwise(2),
    "divide": binary(divide),
    "dropout": dropout,
    "expand": lambda x, shape, **_: np.broadcast_to(x, shape),
    "expand_grad": expand_grad,
    "flatten": flatten,
    "full": lambda *, shape, value, dtype, **_: np.full(shape, value).astype(dtype.value),
    "full_int_array": lambda *, value, dtype, **_: np.array(value, dtype.value),
    "full_like": full_like,
    "gather": lambda x, index, axis, **_: x.take(index, axis.item()),
    "gather_grad": gather_grad,
    "greater_equal": binary(np.greater_equal),
    "greater_than": binary(np.greater),
    "index_select": only(WIDE, lambda x, index, *, axis, **_: x.take(index, axis)),
    "isnan": only(("float16", *WIDE), unary(np.isnan)),
    "less_than": binary(np.less),
    "logical_or": binary(np.logical_or),
    "matmul": matmul,
    "matrix_rank": lambda x, **_: np.linalg.matrix_rank(x).astype("int64"),
    "mean": lambda x, axis, *, keepdim, **_: x.mean(axes(x, axis), keepdims=keepdim),
    "multiply": binary(np.multiply),
    "nanmedian": nanmedian,
    "nearest_interp": nearest_interp,
    "numel": unary(np.size),
    "reshape": lambda x, shape, **_: x.reshape([size or x.shape[axis] for axis, size in enumerate(shape)]),
    "round": lambda x, *, decimals, **_: np.round(x, decimals),
    "rsqrt": unary(lambda x: 1 / np.sqrt(x)),
    "scale": scale,
    "shape64": unary(lambda x: np.array(x.shape, "int64")),
    "silu": unary(lambda x: x / (1 + np.exp(-x))),
    "slice": sliced,
    "slogdet": unary(lambda x: np.stack(np.linalg.slogdet(x))),
    "sqrt": unary(np.sqrt),
    "square": unary(np.square),
    "squeeze": lambda x, axis, **_: x.squeeze(tuple(axis)),
    "subtract": binary(np.subtract),
    "sum": total_in_float32,
    "take_along_axis": only(WIDE, lambda x, indices, *, axis, **_: np.take_along_axis(x, indices, axis)),
    "tile": only(WIDE, lambda x, times, **_: np.tile(x, times)),
    "transpose": lambda x, *, perm, **_: x.transpose(perm),
    "trunc": only(WIDE, unary(lambda x: np.trunc(x).astype(x.dtype))),
    "unsqueeze": lambda x, axis, **_: np.expand_dims(x, tuple(axis)),
    "where": where,
    "hardshrink": hardshrink,
    "hardshrink_grad": hardshrink,
    "lgamma_grad": lgamma_grad,
    "lstsq": lstsq,
    "put_along_axis": put_along_axis,
    "sign": unary(np.sign),
    "trace": trace,
    "add_n": lambda terms, **_: functools.reduce(np.add, terms),
    "nextafter": nextafter,
    "heaviside": binary(np.heaviside),
    "batch_norm": batch_norm,
    "conv2d": conv2d,
    "conv2d_transpose": conv2d_transpose,
    "cumsum": lambda x, axis, **_: np.cumsum(x, axis.item(), x.dtype),
    "leaky_relu": lambda x, *, negative_slope, **_: np.where(x > 0, x, x * negative_slope),
    "less_equal": binary(np.less_equal),
    "lu": lambda x, **_: (x, np.arange(1, len(x) + 1, dtype="int32"), np.zeros(1, "int32")),  # Of a triangular matrix.
    "nonzero": unary(np.argwhere),
    "pool2d": pool2d,
    "topk": topk,
    "viterbi_decode": viterbi_decode,
}
