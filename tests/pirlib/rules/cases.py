"""For each rewrite, a program that needs it in some target, and the results by the operator's definition."""

import math

import numpy as np

from pirlib import DataType
from pirlib.rewriting.builder import typed
from tests.pirlib.rules.programs import Number, Open, drawn, one_call, program_for

PADDLE_2, OPENVINO, ONNX = "2.6.2", "openvino", "paddle2onnx-2.1"
X, Y = drawn(2, 3, 4)
IMAGE, FILTERS = drawn(2, 4, 4, 6), drawn(4, 4, 2, 2)
SCALE, BIAS, MEAN = drawn(3, 4)
ONE = np.float32(2.5)
INTEGERS, DIVISORS = np.array([[7, -7, 9, -9, 0], [2, 2, -4, -4, 3]])
MASK = X > 0
EDGES, OTHERS = np.array([[np.nan, 1, -0.0, 2, -3], [1, np.nan, 0.5, -0.0, 4]], "float32")
WINDOWS = IMAGE.reshape(2, 4, 2, 2, 3, 2)
POOL = {"strides": [2, 2], "paddings": [0, 0], "ceil_mode": False, "global_pooling": False, "adaptive": False}
POOL2D = POOL | {"exclusive": True, "data_format": "NCHW", "pooling_type": "avg", "padding_algorithm": "EXPLICIT"}
CONVOLUTION = {"strides": [1, 1], "paddings": [0, 0], "padding_algorithm": "EXPLICIT", "dilations": [1, 1], "groups": 1, "data_format": "NCHW"}  # fmt: skip
ROW = {"axes": [0], "infer_flags": [-1]}


def case(target, operator, operands, *expected, **attributes):
    arrays = [y for x in expected for y in (x if isinstance(x, list) else [x.array if isinstance(x, Open) else x])]
    return target, one_call(operator, operands, *expected, **attributes), arrays


def built(target, formula, arrays, *expected, dynamic=(), **weights):
    feed = {f"x{i}": x for i, x in enumerate(arrays)} | weights
    return target, (program_for(formula, *arrays, dynamic=dynamic), feed), expected


def standardised(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 0.125)


def by_channel(vector):
    return vector[:, None, None]


def overhanging_average():
    """Of ones, with a padding of 1 that counts, and a last window that lies half beyond it."""
    counts = np.array([2, 3, 1]) / np.array([3, 3, 2])
    return np.outer(counts, counts).astype("float32")[None, None]


def branch(then, otherwise):
    def formula(x):
        blocks = [[x.builder.block(lambda side=side: [side(x)])] for side in (then, otherwise)]
        return x.builder.add("pd_op.if", [x.builder.constant(1, DataType.BOOL, (1,))], [x.type], regions=blocks)

    return formula


def with_a_weight_inside(x):
    weight = x.builder.parameter("w", x.type)
    return branch(lambda x: x * weight, abs)(x)


def loop(step):
    """Two variables, from the input and its double, until the first is 9 or more."""

    def formula(x):
        def body(first, second):
            new = step(x, first, second)
            return [new[0] < 9, *new]

        regions = [[x.builder.block(body, [x.type, x.type])]]
        return x.builder.add("pd_op.while", [x < 9, x, x * 2], [x.type, x.type], regions=regions)

    return formula


def layer_of_ones_own(x):
    regions = [[x.builder.block(lambda: [x * x])]]
    return x.builder.add("pd_op.pylayer", [x], [x.type], {"backward_function_id": typed(-1, "i32")}, regions=regions)


def permuted_and_convolved(x, filters):
    permuted = x.then("index_select", x.builder.integers([2, 0, 3, 1]), axis=1)
    return x.builder.emit("conv2d", [permuted, filters], x.dtype, (2, 4, 4, 6), **CONVOLUTION)


START = np.ones(1, "float32")
TRIANGLE = np.triu(drawn(3, 3))

CASES = {
    # Layers.
    "layer_norm": case(PADDLE_2, "layer_norm", [X, SCALE, None], standardised(X, 1) * SCALE, epsilon=0.125, begin_norm_axis=1),
    "layer_norm with a bias": case(PADDLE_2, "layer_norm", [X, None, BIAS], standardised(X, 1) + BIAS, epsilon=0.125, begin_norm_axis=1),
    "group_norm": case(ONNX, "group_norm", [IMAGE[..., 0], SCALE, BIAS], standardised(IMAGE[..., 0].reshape(2, 2, 8), 2).reshape(2, 4, 4) * SCALE[:, None] + BIAS[:, None], epsilon=0.125, groups=2, data_format="NCHW"),
    "batch_norm": case(PADDLE_2, "batch_norm", [IMAGE, MEAN, abs(BIAS), SCALE, BIAS], (IMAGE - by_channel(MEAN)) / by_channel(np.sqrt(abs(BIAS) + 0.125)) * by_channel(SCALE) + by_channel(BIAS), is_test=True, momentum=0.9, epsilon=0.125, data_format="NCHW", use_global_stats=True, trainable_statistics=False),
    "affine_channel": case(OPENVINO, "affine_channel", [IMAGE, SCALE, BIAS], IMAGE * by_channel(SCALE) + by_channel(BIAS), data_layout="NCHW"),
    "normalised": case(OPENVINO, "norm", [X], X / np.sqrt((X * X).sum(1, keepdims=True) + 0.125), np.sqrt((X * X).sum(1, keepdims=True) + 0.125), axis=1, epsilon=0.125, is_test=True),
    "scaled": case(OPENVINO, "dropout", [X, None, Number(0.25)], X * 0.75, is_test=True, mode="downgrade_in_infer", seed=0, fix_seed=False),
    "rrelu": case(OPENVINO, "rrelu", [X], np.where(MASK, X, X * 0.375), lower=0.25, upper=0.5, is_test=True),
    "tanh_gelu": case(ONNX, "gelu", [X], X / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (X + 0.044715 * X**3))), approximate=True),
    # Windows.
    "lp_pool": case(OPENVINO, "lp_pool2d", [IMAGE], np.sqrt((WINDOWS**2).sum((3, 5))), **POOL2D | {"kernel_size": [2, 2], "norm_type": 2.0, "pooling_type": "lp"}),
    "max_pool": case(OPENVINO, "max_pool2d_with_index", [IMAGE], WINDOWS.max((3, 5)), kernel_size=[2, 2], **POOL),
    "channels_first": case(OPENVINO, "pool2d", [IMAGE.transpose(0, 2, 3, 1), [2, 2]], WINDOWS.mean((3, 5)).transpose(0, 2, 3, 1), **POOL2D | {"data_format": "NHWC"}),
    "padded_first": case(OPENVINO, "pool2d", [np.ones((1, 1, 4, 4), "float32"), [3, 3]], overhanging_average(), **POOL2D | {"paddings": [1, 1], "ceil_mode": True, "exclusive": False}),
    "window_by_window": case(ONNX, "pool2d", [IMAGE, [1, 4]], np.stack([IMAGE[..., a:b].mean((2, 3)) for a, b in ((0, 2), (1, 3), (3, 5), (4, 6))], -1)[:, :, None], **POOL2D | {"adaptive": True}),
    "undilated": case(OPENVINO, "conv2d", [IMAGE, FILTERS[..., :1, :1]], np.einsum("nchw,oc->nohw", IMAGE, FILTERS[..., 0, 0]), **CONVOLUTION | {"padding_algorithm": "SAME", "dilations": [2, 2]}),
    "cropped_afterwards": case(OPENVINO, "conv2d_transpose", [IMAGE, FILTERS, []], np.einsum("nchw,coij->nohiwj", IMAGE, FILTERS).reshape(2, 4, 8, 12)[..., 1:, 1:], **CONVOLUTION | {"strides": [2, 2], "paddings": [1, 1], "output_padding": [1, 1]}),
    "resampled": case(ONNX, "nearest_interp", [IMAGE, np.array([8, 12], "int32"), None, None], IMAGE.repeat(2, 2).repeat(2, 3), data_format="NCHW", out_d=-1, out_h=-1, out_w=-1, scale=[2.0, 2.0], interp_method="nearest", align_corners=False, align_mode=0),
    "resampled along a long axis": case(ONNX, "linear_interp", [np.arange(34, dtype="float32")[None, None], None, None, None], np.linspace(0, 33, 8, dtype="float32")[None, None], data_format="NCHW", out_d=-1, out_h=-1, out_w=8, scale=[], interp_method="linear", align_corners=True, align_mode=0),
    # Products and reductions.
    "add_n": case(OPENVINO, "add_n", [(X, Y, X)], X + Y + X),
    "addmm": case(OPENVINO, "addmm", [X[:, :3], X, Y.T], 0.5 * X[:, :3] + 2 * X @ Y.T, beta=0.5, alpha=2.0),
    "dot": case(OPENVINO, "dot", [X, Y], (X * Y).sum(1)),
    "matrix_times_vector": case(OPENVINO, "mv", [X, SCALE], X @ SCALE),
    "transposing_only_matrices": case(ONNX, "matmul", [X, SCALE], X @ SCALE, transpose_x=False, transpose_y=True),
    "extreme": case(OPENVINO, "amin", [X], X.min(1), axis=[1], keepdim=False),
    "mean_all": case(OPENVINO, "mean_all", [X], X.mean()),
    "logsumexp": case(OPENVINO, "logsumexp", [X * 40], np.logaddexp.reduce(X * 40, 1), axis=[1], keepdim=False, reduce_all=False),
    **{f"p_norm {order}": case(ONNX, "p_norm", [X], np.linalg.norm(X, order, 1), porder=order, axis=1, keepdim=False, asvector=False) for order in (0.0, 1.0, 3.0, math.inf, -math.inf)},
    "frobenius_norm": case(OPENVINO, "frobenius_norm", [X, [0, 1]], np.linalg.norm(X), keep_dim=False, reduce_all=False),
    "distance": case(OPENVINO, "dist", [X, Y], abs(X - Y).sum(), p=1.0),
    "argsort": case(OPENVINO, "argsort", [X], -np.sort(-X, 1), np.argsort(-X, 1), axis=-1, descending=True, stable=False),
    "naming_every_axis": case(ONNX, "mean", [X, []], X.mean(keepdims=True), keepdim=True),
    "without_axes": case(ONNX, "sum", [X, [0, 1]], X.sum(), keepdim=False),
    "unchanged": case(ONNX, "sum", [ONE, []], ONE, keepdim=False),
    "cast_first": case(ONNX, "sum", [X, [1]], X.astype("int64").sum(1), dtype=DataType.INT64, keepdim=False),
    "on_a_copy": case(OPENVINO, "cumsum", [X, Number(1, "int32")], X.cumsum(1), flatten=False, exclusive=False, reverse=False),
    # Arithmetic and logic.
    "as_arithmetic": case(ONNX, "scale", [INTEGERS, Number(2.5)], (INTEGERS + 3) * 2, bias=3.0, bias_after_scale=False),
    "between_its_bounds": case(ONNX, "clip", [X, -START, START], np.clip(X, -1, 1)),
    "by_comparison": case(ONNX, "minimum", [INTEGERS, DIVISORS], np.minimum(INTEGERS, DIVISORS)),
    "by_ordering": case(ONNX, "not_equal", [EDGES, abs(EDGES)], np.array([True, False, False, False, True])),
    "exactly_divided": case(ONNX, "floor_divide", [INTEGERS, DIVISORS], INTEGERS // DIVISORS),
    "less_the_quotient": case(OPENVINO, "remainder", [INTEGERS, DIVISORS], INTEGERS % DIVISORS),
    "floor_of_quotient": case(OPENVINO, "floor_divide", [X, Y], X // Y),
    "rounded_to_whole": case(PADDLE_2, "round", [X], X.round(1), decimals=1),
    "truncated_twice": case(OPENVINO, "round", [np.array([0.49999997, 0.5, -2.5, 2**24 - 1], "float32")], np.array([0, 1, -3, 2**24 - 1], "float32"), decimals=0),
    "copysign": case(OPENVINO, "copysign", [OTHERS[2:] + 1, EDGES[2:]], np.copysign(OTHERS[2:] + 1, EDGES[2:])),
    "extreme_ignoring_nan": case(OPENVINO, "fmax", [EDGES, OTHERS], np.fmax(EDGES, OTHERS)),
    "heaviside": case(OPENVINO, "heaviside", [EDGES[2:], OTHERS[2:]], np.heaviside(EDGES[2:], OTHERS[2:])),
    "increment": case(OPENVINO, "increment", [START], START + 2, value=2.0),
    "lerp": case(OPENVINO, "lerp", [X, Y, SCALE], X + SCALE * (Y - X)),
    "linspace": case(ONNX, "linspace", [START, START * 3, np.array([5], "int32")], np.linspace(1, 3, 5, dtype="float32"), dtype=DataType.FLOAT32),
    "bitwise of bools": case(OPENVINO, "bitwise_or", [MASK, Y > 0], MASK | (Y > 0)),
    "on_bools": case(OPENVINO, "logical_and", [INTEGERS, DIVISORS], INTEGERS != 0),
    "chosen_by_logic": case(ONNX, "where", [MASK, Y > 0, Y > 1], np.where(MASK, Y > 0, Y > 1)),
    "sequence_mask": case(OPENVINO, "sequence_mask", [np.array([1, 3]), Number(4, "int32")], np.arange(4) < [[1], [3]], out_dtype=DataType.BOOL),
    # Dtypes and 0-D tensors.
    "in_int32": case(OPENVINO, "multiply", [INTEGERS.astype("int8"), DIVISORS.astype("int8")], (INTEGERS * DIVISORS).astype("int8")),
    "in_float32": case(OPENVINO, "tanh", [X.astype("float64")], np.tanh(X.astype("float64"))),
    "listed_and_expanded": case(OPENVINO, "full", [], np.full((2, 3), 2**24 + 1), shape=[2, 3], value=2.0**24 + 1, dtype=DataType.INT64),
    "on_a_vector": case(OPENVINO, "pow", [ONE], ONE * ONE, y=2.0),
    "cast_to_its_own_dtype": case(ONNX, "assign", [ONE], ONE),
    "with_a_vector_for_the_scalar": case(PADDLE_2, "subtract", [ONE, X], ONE - X),
    "with_a_scalar_status": case(PADDLE_2, "lu", [TRIANGLE], TRIANGLE, np.array([1, 2, 3], "int32"), np.int32(0), pivot=False),
    # Axes, slices and indices.
    "axis_by_axis": case(ONNX, "unsqueeze", [X, [2, 0]], X[None, :, :, None]),
    "only_where_it_is_one": case(ONNX, "squeeze", [X[None], [0, 1]], X),
    "in_one_rank": case(ONNX, "tile", [X, [2]], np.tile(X, 2)),
    "in_one_rank with more counts": case(ONNX, "tile", [X, [2, 1, 3]], np.tile(X, (2, 1, 3))),
    "expand_as": case(ONNX, "expand_as", [SCALE, X], np.tile(SCALE, (3, 1)), target_shape=[3, 4]),
    "numel": case(OPENVINO, "numel", [Open(X)], np.int64(12)),
    "one_by_one": case(OPENVINO, "unstack", [X], list(X.T), axis=1, num=4),
    "roll": case(ONNX, "roll", [X, [1, -5]], np.roll(X, (1, -5), (0, 1)), axis=[0, 1]),
    "roll without an axis": case(ONNX, "roll", [X, [2]], np.roll(X, 2), axis=[]),
    "index_sample": case(OPENVINO, "index_sample", [X, np.array([[3], [0], [1]])], X[[0, 1, 2], [3, 0, 1]][:, None]),
    "masked_select": case(OPENVINO, "masked_select", [X, MASK], Open(X[MASK])),
    "reversed_by_index": case(ONNX, "flip", [Open(X)], Open(X[:, ::-1]), axis=[1]),
    "with_a_vector_of_indices": case(ONNX, "gather", [X, np.int64(2), Number(1, "int32")], X[:, 2]),
    "with_a_vector_of_indices for a column": case(OPENVINO, "gather", [X, np.array([[2], [0]]), Number(0, "int32")], X[[2, 0]]),
    "with_its_axis_made_positive": case(PADDLE_2, "gather", [X, [3, 0], np.array([-1], "int32")], X[:, [3, 0]]),
    "with_a_spare_index": built(OPENVINO, permuted_and_convolved, [IMAGE, FILTERS[..., :1, :1]], np.einsum("nchw,oc->nohw", IMAGE[:, [2, 0, 3, 1]], FILTERS[..., 0, 0])),
    "with_open_ends": case(OPENVINO, "slice", [X, np.array([-1]), np.array([0])], X[-1], decrease_axis=[0], **ROW),
    "with_copied_bounds": case(ONNX, "slice", [X, np.array([1]), [3]], Open(X[1:]), decrease_axis=[], **ROW),
    "with_joined_integers": case(ONNX, "reshape", [X, (np.int64(2), np.int64(6))], Open(X.reshape(2, 6))),
    # Branches, loops and outputs.
    "inlined": built(OPENVINO, layer_of_ones_own, [X], X * X),
    "with_copies_of_its_weights": built(OPENVINO, with_a_weight_inside, [X], X * Y, w=Y),
    "yielding_copies": built(ONNX, branch(lambda x: x, abs), [X], X),
    "yielding_new_values": built(OPENVINO, loop(lambda x, first, second: [second, first + second]), [START], START * 13, START * 21),
    "entering_copies": built(ONNX, loop(lambda x, first, second: [first + second, second + x]), [START], START * 10, START * 5),
    "fetching_a_copy": built(ONNX, lambda x: [y := abs(x), y], [X], abs(X), abs(X)),
}  # fmt: skip
