"""Models for each rewrite. The answers are real Paddle's, or the operator's definition written in NumPy."""

import numpy as np

from pirlib import Attribute, AttrKind, Code, DataType, Place
from tests.paddle.gpu_operators import depthwise
from tests.pirlib.rewrites import prereleases, silent_changes
from tests.pirlib.rewrites.models import Constant, Dynamic, call, from_corpus, normal, unused

CORPUS_CASES = {
    "3.0.0": """
        interp_nearest_17 interp_nearest_scale interp_nearest_scale_058 interp_nearest_scale_inexact_static
        round_decimals round_dynamic_in_while round_edges round_halves round_inplace round_negative_decimals
    """,
    "3.3.1": """
        cuda_nansum cuda_nansum_dtype cuda_std cuda_var cuda_var_dynamic cuda_var_no_freedom
        dtype_argsort_int16 dtype_floor_ceil_int32 dtype_round_int64 dtype_shape64_float16 dtype_tile_int8
        interp_nearest_17 interp_nearest_scale interp_nearest_scale_inexact_static
        masked_fill_broadcast masked_fill_in_while median_min median_with_nan
        new_masked_fill_big_mask new_median_min_nan new_range_v2 new_rint new_silu_inplace
        new_slogdet_v2 new_slogdet_v2_batch new_trunc_divide new_trunc_divide_int
        round_decimals round_edges round_halves
    """,
}


def int64s(*values):
    return Attribute.array(AttrKind.I64, values)


def saved_by_paddle():
    for release, names in CORPUS_CASES.items():
        for name in names.split():
            yield from_corpus(f"{release}/{name}")


def rounding():
    x = np.array([-3.5, -2.5, -1.5, -0.5, -0.3, 0.49999997, 0.5, 1.5, 2.5, 2.6, 3.4, 4.5, 8388609], "float32")
    away = np.array([-4, -3, -2, -1, 0, 0, 1, 2, 3, 3, 3, 5, 8388609], "float32")
    yield call("round", [x], [np.rint(x)], decimals=0)
    yield call("round", [x], [away], decimals=0).upgraded()
    yield call("rint", [x], [np.rint(x)]).between("3.3.1", "3.1.0")

    quarters = np.array([0.25, 0.75, -1.25, 25, 35, 14])
    yield call("round", [quarters], [np.array([0.2, 0.8, -1.2, 25, 35, 14])], decimals=1)
    yield call("round", [quarters / 2], [np.array([0.12, 0.38, -0.62, 12.5, 17.5, 7])], decimals=2)
    yield call("round", [quarters], [np.array([0.0, 0, 0, 20, 40, 10])], decimals=-1)

    integers = np.array([-3, 2**62 + 1])
    yield call("round", [integers], [integers], decimals=0)
    yield call("round", [integers], [unused("int64", 2)], decimals=0).upgraded().left_alone()
    yield call("rint", [integers], [integers])
    yield call("round", [x.astype("complex64")], [x.astype("complex64")], decimals=0).reports(
        Code.NO_KERNEL, Code.NO_REWRITE
    )
    for dtype, most in (("float16", 4), ("float32", 38), ("float64", 308)):
        zero = np.zeros(1, dtype)
        yield call("round", [zero], [unused(dtype, 1)], decimals=most).upgraded()
        yield call("round", [zero], [zero], decimals=-most - 1).upgraded().reports(Code.NO_REWRITE)


def in_place():
    x = normal(2, 3)
    yield call("silu_", [x], [x / (1 + np.exp(-x))])
    options = {"is_test": True, "mode": "upscale_in_train", "seed": 0, "fix_seed": False}
    yield call("dropout_", [x, None, Constant(0.5, "float32")], [x, unused("uint8", 2, 3)], **options)


def masked_fills():
    """Either of the tensor and the mask may be the larger, and a dynamic size may turn out to be 1."""
    x, mask = normal(2, 3) * 9, normal(3, 2).T > 0
    for tensor, chosen in ((x, mask), (x, mask[0]), (x[0], mask), (x[:, :1], mask[:1])):
        for dtype in ("float32", "float16", "int8"):
            typed, value = tensor.astype(dtype), np.array(7, dtype)
            yield call("masked_fill", [typed, chosen, value], [np.where(chosen, value, typed)])
    seven = np.float32(7)
    yield call("masked_fill", [x, mask, seven.reshape(1, 1, 1)], [np.where(mask, seven, x)])
    yield call("masked_fill", [x, mask, x[::-1]], [np.where(mask, x[::-1], x)])
    for tensor, chosen in ((x, mask[:1]), (x[:1], mask)):
        filled = np.where(chosen, seven, tensor)
        yield call("masked_fill", [Dynamic(tensor), Dynamic(chosen), seven], [Dynamic(filled)])
    yield call("masked_fill", [x, mask.astype("int32"), seven], [x]).reports(Code.NO_REWRITE)


def masked_fill_gradients():
    mask = normal(3, 2).T > 0
    for dtype in ("float32", "float16"):
        incoming, value = normal(2, 3, dtype=dtype), np.ones((), dtype)
        passed = np.where(mask, 0, incoming)
        summed = passed.sum(0, keepdims=True)
        rest = [unused(dtype)]
        yield call("masked_fill_grad", [incoming, mask, value, incoming], [passed, *rest])
        yield call("masked_fill_grad", [incoming, mask[0], value, incoming], [np.where(mask[0], 0, incoming), *rest])
        yield call("masked_fill_grad", [incoming[:1], mask, value, incoming], [summed, *rest])
        operands = [Dynamic(incoming[:1]), Dynamic(mask), value, Dynamic(incoming)]
        yield call("masked_fill_grad", operands, [Dynamic(summed), *rest])


def divisions():
    x, y = np.array([7, -7, 7, -7, 6, 1]), np.array([2, 2, -2, -2, 3, 4])
    quotient = np.array([3, -3, -3, 3, 2, 0])
    for dtype in ("float16", "float32", "int8", "int64"):
        model = call("trunc_divide", [x.astype(dtype), y.astype(dtype)], [quotient.astype(dtype)])
        yield model.between("3.3.1", "3.2.2")
    # What had no CPU kernel needs none afterwards.
    yield call("trunc_divide", [x.astype("complex64"), y.astype("complex64")], [unused("complex64", 6)])
    yield call("trunc_divide", [x, y.astype("int32")], [quotient]).reports(Code.NO_REWRITE)


def closed_ranges():
    for bounds, elements in (
        ((7, -2, -3), [7, 4, 1, -2]),
        ((1, 8, 2), [1, 3, 5, 7]),
        ((2, 5, 1), [2, 3, 4, 5]),
        ((1.0, 2.0, 0.25), [1, 1.25, 1.5, 1.75, 2.0]),
        ((9.0, 0.5, -3.0), [9.0, 6.0, 3.0]),
    ):
        answer = np.array(elements)
        operands = [np.array([bound], "float32") for bound in bounds]
        yield call("range_v2", operands, [Dynamic(answer)], dtype=DataType(answer.dtype.name), place=Place())


def gather_gradients():
    def gathered(shape, axis, index, given=None):
        x = normal(*shape)
        incoming = x.take(index, axis)
        times_taken = np.bincount(np.ravel(index), minlength=shape[axis]).astype("float32")
        answer = np.moveaxis(np.moveaxis(x, axis, -1) * times_taken, -1, axis)
        return call("gather_grad", [x, np.array(index), incoming, Constant(axis) if given is None else given], [answer])

    for axis in (1, 2, 3, -2):
        yield gathered((2, 3, 4, 5), axis, [2, 0, 2])
    yield gathered((1, 2, 4), 2, [3])
    yield gathered((3, 4), 0, [2, 0]).left_alone()
    yield gathered((1, 4, 2), 1, [2, 0]).left_alone()
    yield gathered((3, 4), 1, [2, 0]).upgraded().reports(Code.RESULTS_DIFFER).left_alone()
    yield gathered((3, 4), 1, 2).reports(Code.NO_REWRITE)
    yield gathered((3, 4), 1, [[2], [0]]).reports(Code.NO_REWRITE)
    scalar = np.float32(2)
    yield call("gather_grad", [scalar, np.array(0), scalar, Constant(0)], [unused("float32")]).left_alone()
    at_run_time = np.array([1], "int32")
    yield gathered((1, 4), 1, [2, 0], at_run_time).left_alone()
    yield gathered((1, 3, 4), 1, [2, 0], at_run_time).reports(Code.NO_REWRITE)


def linear_layers():
    x, weight, bias = normal(2, 4, 4), normal(4, 4), normal(4)
    yield call("linear_v2", [x, weight, bias], [x @ weight + bias], transpose_weight=False)
    yield call("linear_v2", [Dynamic(x), weight, bias], [Dynamic(x @ weight.T + bias)], transpose_weight=True)


def convolutions():
    bias = normal(3)
    for rank, channels_first, channels_last in ((2, "NCHW", "NHWC"), (3, "NCDHW", "NDHWC")):
        operator = f"depthwise_conv{rank}d_bias"
        x, filters = normal(2, 3, *[4] * rank), normal(3, 1, *[2] * rank)
        y, unbiased = depthwise(x, filters, bias), depthwise(x, filters, 0 * bias)
        options = {"strides": [1] * rank, "paddings": [0] * rank, "dilations": [1] * rank}
        options |= {"padding_algorithm": "EXPLICIT", "groups": 3}
        yield call(operator, [x, filters, bias], [y], data_format=channels_first, **options)
        yield call(operator, [x, filters, None], [unbiased], data_format=channels_first, **options)
        x, y = np.moveaxis(x, 1, -1), np.moveaxis(y, 1, -1)
        yield call(operator, [x, filters, bias], [y], data_format=channels_last, **options)


def rms_norms():
    def normalised(x, scale, shape):
        wide = x.astype("float64")
        squares = np.square(wide).mean(tuple(range(-min(len(shape), x.ndim), 0)), keepdims=True)
        y = wide / np.sqrt(squares + 0.25) * (1 if scale is None else scale)
        outputs = [y.astype(x.dtype), unused("float32", -1)]
        return call("rms_norm", [x, scale], outputs, normalized_shape=int64s(*shape), epsilon=0.25)

    x = normal(3, 4, 5)
    yield normalised(x, normal(4, 5), (4, 5))
    yield normalised(x, None, (5,))
    yield normalised(x, None, (3, 4, 5))
    large_halves = (x * 300).astype("float16")  # Their squares overflow float16.
    yield normalised(large_halves, normal(5, dtype="float16"), (5,)).between("3.3.1", "3.2.0")
    yield normalised(x, None, ()).reports(Code.NO_REWRITE)
    yield normalised(x, None, (1, 3, 4, 5)).reports(Code.NO_REWRITE)


def medians():
    x = np.array([[4, 1, 3, 2], [5, np.nan, 6, np.nan], [9, 7, 8, 0]], "float32")
    lower, at = np.array([2, np.nan, 7], "float32"), np.array([3, 1, 1])
    yield call("median", [x], [lower, at], axis=(1,), keepdim=False, mode="min")
    yield call("median", [x.T], [lower[None], at[None]], axis=(0,), keepdim=True, mode="min")
    yield call("median", [x], [np.median(x, 1), unused("int64", 3, 2)], axis=(1,), keepdim=False, mode="avg")
    yield call("median", [x], [np.median(x), unused("int64", 2)], axis=(), keepdim=False, mode="avg")
    integers = x[::2].astype("int32")
    yield call("median", [integers], [np.array([2, 7], "int32"), at[::2]], axis=(1,), keepdim=False, mode="min")
    yield call("median", [x], [lower, np.stack([at, at], 1)], axis=(1,), keepdim=False, mode="avg").reports(
        Code.NO_REWRITE
    )
    yield call("median", [x], [lower[1], at[1]], axis=(0, 1), keepdim=False, mode="min").reports(Code.NO_REWRITE)


def variances():
    def spread(operator, x, y, axes, correction, keepdim=False):
        return call(operator, [x], [y], axis=int64s(*axes), keepdim=keepdim, unbiased=True, correction=correction)

    x = normal(3, 4, 5)
    yield spread("var", x, x.var((0, 2), ddof=1), (2, -3), 1.0)
    yield spread("std", x, x.std(1, ddof=2, keepdims=True), (1,), 2.0, keepdim=True)
    yield spread("var", x, x.var(), (), 0.0)
    yield spread("var", x.astype("float64") + 1e4, x.var(0, "float64"), (0,), 0.0)
    yield spread("var", x[0, 0, 0], np.float32(0), (0,), 0.0)
    yield spread("var", x[0, 0, 0], np.float32(0), (-1,), 0.0)
    for rows in (x, Dynamic(x)):
        yield spread("var", rows, x.var(0, ddof=1), (0,), 1.0)
        yield spread("var", rows, x.var(0, ddof=2.5), (0,), 2.5)
        yield spread("var", rows, np.full((4, 5), np.inf, "float32"), (0,), 3.0)
        yield spread("var", rows, np.zeros((4, 5), "float32"), (0,), 3.5)
    halves = (x * 300).astype("float16")
    yield spread("std", halves, halves.std(0, "float64").astype("float16"), (0,), 0.0).between("3.3.1", "3.2.0")
    halves = x.astype("float16")
    yield spread("var", halves, halves.var(0, "float64").astype("float16"), (0,), 0.0).between("3.3.1", "3.2.0")
    for axis in (3, -4):
        yield spread("var", x, x.var(0), (axis,), 0.0).reports(Code.NO_REWRITE)
    yield spread("var", x[0, 0, 0], np.float32(0), (1,), 0.0).reports(Code.NO_REWRITE)


def nansums():
    x = np.array([[1, np.nan, 2], [np.nan, 4, 8]])
    options = {"axis": (1,), "dtype": DataType.UNDEFINED, "keepdim": False}
    yield call("nansum", [x], [np.array([3.0, 12])], **options)
    yield call("nansum", [x > 1], [np.array([1, 2])], **options)
    yield call("nansum", [np.array([[1, 2]], "int16")], [np.array([3], "int16")], **options)
    yield call("nansum", [x.astype("float16")], [np.array([3, 12], "float16")], **options).between("3.3.1", "3.2.0")
    yield call("nansum", [x], [np.array([[15]], "float32")], axis=(), dtype=DataType.FLOAT32, keepdim=True)


def extremes():
    x = normal(3, 4, 5)
    for operator, extreme, position in (("max_with_index", np.max, np.argmax), ("min_with_index", np.min, np.argmin)):
        for dim, keepdim in ((1, False), (-1, True)):
            answers = [extreme(x, dim, keepdims=keepdim), position(x, dim, keepdims=keepdim)]
            yield call(operator, [x], answers, dim=dim, keepdim=keepdim, flatten=False)
    halves = x.astype("float16")
    model = call("max_with_index", [halves], [halves.max(0), halves.argmax(0)], dim=0, keepdim=False, flatten=False)
    yield model.reports(Code.RESULTS_DIFFER)  # The cast back to float16 is one that 3.2.0 changed.
    for tensor, dim, flatten in ((x, 0, True), (x[0, 0, 0], 0, False), (x, "last", False), (x, np.inf, False)):
        answers = [tensor.max(), tensor.argmax()]
        yield call("max_with_index", [tensor], answers, dim=dim, keepdim=False, flatten=flatten).reports(
            Code.NO_REWRITE
        )


def matrices():
    x = normal(3, 4, 4)
    yield call("slogdet_v2", [x], np.linalg.slogdet(x))
    yield from_corpus("3.3.1/new_slogdet_v2_complex").reports(Code.NO_REWRITE)
    options = {"tol": Attribute(AttrKind.F32, 0.0), "use_default_tol": True, "hermitian": False}
    yield call("matrix_rank", [x], [np.full(3, 4, "int64")], **options)
    yield call("matrix_rank", [x], [np.full(3, 4, "int32")], **options).upgraded()


def lost_kernels():
    x = np.array([[3, -100, 7], [100, 5, -1]], "int8")
    indices = np.array([[2], [0]])
    yield call("take_along_axis", [x.astype("int16"), indices], [np.array([[7], [100]], "int16")], axis=1)
    yield call("index_select", [x > 0, np.array([1])], [x[1:] > 0], axis=0)
    yield call("tile", [x.view("uint8"), np.array([2, 1])], [np.tile(x.view("uint8"), (2, 1))])
    for declared in (DataType.INT8, DataType.UNDEFINED):
        yield call("full_like", [x, Constant(3, "float32")], [np.full_like(x, 3)], dtype=declared, place=Place())
    ones = np.ones(x.shape, "float32")
    yield call("full_like", [x, Constant(1, "float32")], [ones], dtype=DataType.FLOAT32, place=Place()).left_alone()
    yield call("full_like", [ones, Constant(1, "float32")], [np.ones_like(x)], dtype=DataType.INT8, place=Place())
    halves = np.array([-1.5, 2.5], "float16")
    yield call("floor", [halves], [np.floor(halves)]).reports(Code.RESULTS_DIFFER)
    yield call("floor_", [x], [x])
    yield from_corpus("3.3.1/dtype_where_complex64").reports(Code.NO_KERNEL)


def float16_results():
    """No rewrite is known, so each warns unless float16 holds every value that it can give."""

    def full(value):
        options = {"shape": (1,), "value": value, "dtype": DataType.FLOAT16, "place": Place()}
        return call("full", [], [unused("float16", 1)], **options)

    def full_like(value):
        return call("full_like", [halves, value], [unused("float16", 3)], dtype=DataType.FLOAT16, place=Place())

    def cast(dtype):
        return call("cast", [halves.astype(dtype)], [halves], dtype=DataType.FLOAT16)

    halves = np.array([0, 1, 1], "float16")
    for exact in (*map(cast, ("bool", "int8", "uint8", "float16")), full(0.5), full_like(Constant(0.5, "float32"))):
        yield exact.left_alone()
    for inexact in (
        *map(cast, ("int16", "float32")),
        *map(full, (0.1, 1e6)),
        *map(full_like, (Constant(0.1, "float32"), np.ones(1, "float32"))),
        call("exp", [halves], [halves]),
    ):
        yield inexact.reports(Code.RESULTS_DIFFER).left_alone()
    summed = call("sum", [halves, np.array([0])], [halves.sum()], dtype=DataType.UNDEFINED, keepdim=False)
    yield summed.between("3.0.0", "3.1.0").reports(Code.RESULTS_DIFFER)


def grid_samples():
    def sampled(mode):
        operands, options = [normal(1, 1, 2, 2), normal(1, 3, 3, 2)], {"padding_mode": "zeros", "align_corners": True}
        return call("grid_sample", operands, [unused("float32", 1, 1, 3, 3)], mode=mode, **options).left_alone()

    yield sampled("bilinear")
    yield sampled("nearest").reports(Code.RESULTS_DIFFER)


FAMILIES = (
    *prereleases.FAMILIES,
    saved_by_paddle, rounding, in_place, masked_fills, masked_fill_gradients, divisions, closed_ranges,
    gather_gradients, linear_layers, convolutions, rms_norms, medians, variances, nansums, extremes, matrices,
    lost_kernels, float16_results, grid_samples, *silent_changes.FAMILIES,
)  # fmt: skip
MODELS = {
    f"{family.__name__}-{number}-{model.name}": model for family in FAMILIES for number, model in enumerate(family())
}
