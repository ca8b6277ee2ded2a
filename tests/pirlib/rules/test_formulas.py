"""What a decomposition or a rewrite emits computes the operator's definition. Real consumers are in tests/paddle."""

import math

import numpy as np
import pytest

import pirlib
from pirlib import DataType, TensorType, VectorType
from tests.pirlib.rewrites.evaluator import evaluate
from tests.pirlib.rules import cases, cases_of_architectures
from tests.pirlib.rules.programs import drawn, lowered, program_for, results_for

CASES = cases.CASES | cases_of_architectures.CASES
SMALL = np.array([1e-9, 1e-6, 1e-3, 0.0199, 0.0201, 0.3, 0.9])
UNIT = np.concatenate([-SMALL, [0], SMALL]).astype("float32")
WIDE = np.concatenate([UNIT, [-30, -7.5, -2, 1, 2.5, 3.9, 30]]).astype("float32")
POSITIVE = np.abs(WIDE) + np.float32(0.01)
EDGES = np.array([np.nan, np.inf, -np.inf, 0, -2, 3], "float32")
IMAGE = drawn(2, 8, 4, 6)


def softplus(x):
    return np.logaddexp(x, 0)


FUNCTIONS = {
    "acos": (UNIT, {}, np.arccos),
    "acosh": (POSITIVE + 1, {}, np.arccosh),
    "asin": (UNIT, {}, np.arcsin),
    "asinh": (WIDE, {}, np.arcsinh),
    "atan": (WIDE, {}, np.arctan),
    "atanh": (UNIT, {}, np.arctanh),
    "celu": (WIDE, {"alpha": 0.5}, lambda x: np.where(x > 0, x, 0.5 * np.expm1(x / 0.5))),
    "cosh": (WIDE, {}, np.cosh),
    "erf": (WIDE, {}, np.vectorize(math.erf)),
    "expm1": (WIDE, {}, np.expm1),
    "hardshrink": (WIDE, {"threshold": 0.5}, lambda x: x * (np.abs(x) > 0.5)),
    "hardtanh": (WIDE, {"t_min": -0.5, "t_max": 2.0}, lambda x: np.clip(x, -0.5, 2)),
    "log10": (POSITIVE, {}, np.log10),
    "log1p": (UNIT, {}, np.log1p),
    "log2": (POSITIVE, {}, np.log2),
    "log_softmax": (WIDE, {"axis": -1}, lambda x: x - np.log(np.exp(x).sum())),
    "logit": (np.abs(UNIT), {"eps": 0.125}, lambda x: -np.log(1 / np.clip(x, 0.125, 0.875) - 1)),
    "logsigmoid": (WIDE, {}, lambda x: -softplus(-x)),
    "mish": (WIDE, {"lambda": 2.0}, lambda x: x * np.tanh(np.where(x > 2, x, softplus(x)))),
    "reciprocal": (POSITIVE, {}, np.reciprocal),
    "selu": (WIDE, {"scale": 1.5, "alpha": 2.0}, lambda x: 1.5 * np.where(x > 0, x, 2 * np.expm1(x))),
    "sign": (WIDE, {}, np.sign),
    "sinh": (WIDE, {}, np.sinh),
    "softplus": (WIDE, {"beta": 2.0, "threshold": 3.0}, lambda x: np.where(2 * x > 3, x, softplus(2 * x) / 2)),
    "softsign": (WIDE, {}, lambda x: x / (1 + np.abs(x))),
    "square": (WIDE, {}, np.square),
    "stanh": (WIDE, {"scale_a": 0.5, "scale_b": 3.0}, lambda x: 3 * np.tanh(x / 2)),
    "tan": (UNIT, {}, np.tan),
    "thresholded_relu": (WIDE, {"threshold": 1.0, "value": 0.25}, lambda x: np.where(x > 1, x, 0.25)),
    "trunc": (WIDE, {}, np.trunc),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_keeps_its_relative_precision(name):
    x, attributes, definition = FUNCTIONS[name]
    (y,) = results_for("openvino", lambda x: x.then(name, **attributes), x)
    np.testing.assert_allclose(y, definition(x.astype("float64")), rtol=5e-6, atol=1e-9 if name == "log_softmax" else 0)


@pytest.mark.parametrize("name", ["isnan", "isinf", "isfinite"])
def test_the_tests_for_edge_values(name):
    (y,) = results_for("openvino", lambda x: x.builder.emit(name, [x], DataType.BOOL, x.shape), EDGES)
    assert y.tolist() == getattr(np, name)(EDGES).tolist()


@pytest.mark.parametrize("target", ["2.6.2", "openvino"])
def test_a_nan_reaches_the_result_of_max(target):
    def formula(x):
        return x.builder.emit("max", [x, x.builder.integers([1])], x.dtype, (3,), keepdim=False)

    np.testing.assert_array_equal(*results_for(target, formula, EDGES.reshape(3, 2)), [np.nan, 0, 3])


def one(name, shape, *constants, **attributes):
    """The formula of one operator, with lists of integers for its further operands."""

    def formula(x, *others):
        operands = [x, *others, *(c if c is None else x.builder.integers(c) for c in constants)]
        declared = [-1 if axis < x.rank and x.shape[axis] == -1 else size for axis, size in enumerate(shape)]
        return x.builder.emit(name, operands, x.dtype, tuple(declared), **attributes)

    return formula


MOVES = {
    "pixel_shuffle": (one("pixel_shuffle", (2, 2, 8, 12), upscale_factor=2, data_format="NCHW"), IMAGE.reshape(2, 2, 2, 2, 4, 6).transpose(0, 1, 4, 2, 5, 3).reshape(2, 2, 8, 12)),
    "pixel_unshuffle": (one("pixel_unshuffle", (2, 32, 2, 3), downscale_factor=2, data_format="NCHW"), IMAGE.reshape(2, 8, 2, 2, 3, 2).transpose(0, 1, 3, 5, 2, 4).reshape(2, 32, 2, 3)),
    "channel_shuffle": (one("channel_shuffle", IMAGE.shape, groups=2, data_format="NCHW"), IMAGE[:, [0, 4, 1, 5, 2, 6, 3, 7]]),
    "repeat_interleave": (one("repeat_interleave", (2, 8, 8, 6), repeats=2, axis=2), IMAGE.repeat(2, 2)),
    "maxout": (one("maxout", (2, 4, 4, 6), groups=2, axis=1), IMAGE.reshape(2, 4, 2, 4, 6).max(2)),
    "tril": (one("tril", IMAGE.shape, diagonal=1), np.tril(IMAGE, 1)),
    "triu": (one("triu", IMAGE.shape, diagonal=-1), np.triu(IMAGE, -1)),
    "backward slice": (one("strided_slice", (2, 8, 2, 3), [-1, 4], [-(2**31), 1], [-2, -1], axes=[2, 3]), IMAGE[:, :, ::-2, 4:1:-1]),
    "uneven nearest": (one("nearest_interp", (2, 8, 3, 8), None, None, None, out_d=-1, out_h=3, out_w=8, scale=[], interp_method="nearest", align_corners=False, align_mode=0), IMAGE[:, :, [0, 1, 2]][..., [0, 0, 1, 2, 3, 3, 4, 5]]),
    "bilinear to one row": (one("bilinear_interp", (2, 8, 1, 3), None, None, None, out_d=-1, out_h=1, out_w=3, scale=[], interp_method="bilinear", align_corners=False, align_mode=0), IMAGE[:, :, :1].reshape(2, 8, 1, 3, 2).mean(4)),
    "adaptive pool": (one("pool2d", (2, 8, 1, 4), [1, 4], strides=[1, 1], paddings=[0, 0], ceil_mode=False, exclusive=True, data_format="NCHW", pooling_type="max", global_pooling=False, adaptive=True, padding_algorithm="EXPLICIT"), np.stack([IMAGE[..., a:b].max((2, 3)) for a, b in ((0, 2), (1, 3), (3, 5), (4, 6))], -1)[:, :, None]),
}  # fmt: skip


@pytest.mark.parametrize("dynamic", [(), (0, 2, 3)])
@pytest.mark.parametrize("name", MOVES)
def test_elements_go_where_the_operator_puts_them(name, dynamic):
    formula, expected = MOVES[name]
    np.testing.assert_allclose(*results_for("openvino", formula, IMAGE, dynamic=dynamic), expected, rtol=1e-6)


@pytest.mark.parametrize("dynamic", [(), (0, 1)])
def test_pad_works_on_any_axes(dynamic):
    def formula(x):
        value = x.builder.constant(1.5, DataType.FLOAT32, (1,))
        return x.builder.emit("pad", [x, value], x.dtype, (-1, -1), paddings=[1, 0, 2, 3])

    x = drawn(2, 3)
    np.testing.assert_array_equal(
        *results_for("openvino", formula, x, dynamic=dynamic), np.pad(x, [(1, 0), (2, 3)], constant_values=1.5)
    )


@pytest.mark.parametrize(
    ("mode", "in_numpy"),
    [("constant", "constant"), ("reflect", "reflect"), ("replicate", "edge"), ("circular", "wrap")],
)
def test_computed_paddings_in_each_mode(mode, in_numpy):
    x = drawn(1, 2, 3, 4, 5)
    formula = one("pad3d", (1, 2, -1, -1, -1), mode=mode, pad_value=0.0, data_format="NCDHW")
    (y,) = results_for("openvino", formula, x, np.array([1, 2, 0, 3, 2, 0], "int32"))
    np.testing.assert_array_equal(y, np.pad(x, [(0, 0), (0, 0), (2, 0), (0, 3), (1, 2)], in_numpy))


@pytest.mark.parametrize(("mode", "shape"), [("all", (1,)), ("channel", (8, 1, 1)), ("element", (1, 8, 4, 6))])
def test_prelu_in_each_mode(mode, shape):
    slopes = drawn(*shape)
    formula = one("prelu", IMAGE.shape, data_format="NCHW", mode=mode)
    (y,) = results_for("openvino", formula, IMAGE, slopes.reshape(-1) if mode == "channel" else slopes)
    np.testing.assert_array_equal(y, np.where(IMAGE > 0, IMAGE, IMAGE * slopes))


@pytest.mark.parametrize("target", ["openvino", "paddle2onnx-2.1"])
def test_hardshrink_treats_its_threshold_and_a_nan_as_the_source_did(target):
    x = np.array([0.5, 0.50000006, np.nan], "float32")
    (result,) = results_for(target, lambda x: x.then("hardshrink", threshold=0.5), x)
    np.testing.assert_array_equal(result, [0, *x[1:]])


@pytest.mark.parametrize("dynamic", [(), (1,)])
def test_paddle_2_gets_no_negative_index_or_axis(dynamic):
    def gathered(x, indices):
        axis = x.builder.constant(-1, DataType.INT32, (1,), on_cpu=True)
        picked = x.builder.emit("gather", [x, indices, axis], x.dtype, (2, 3))
        return [picked, indices + 0]

    x, indices = drawn(2, 5), np.array([-1, 0, -5])
    data = program_for(gathered, x, indices, dynamic=dynamic)
    program, findings = lowered(data, "2.6.2")
    gather = [op for op in program.walk() if op.name == "pd_op.gather"][-1]
    fetch = [op for op in program.walk() if op.name == "pd_op.fetch"][-1]
    fetch.operands = [gather.operands[1]]
    picked, given = evaluate(program, {"x0": x, "x1": indices}, "3.0.0")

    assert (findings, given.tolist()) == ([], [4, 0, 0])
    assert program.use_def().producer(gather.operands[2]).attributes["value"].value == 1
    np.testing.assert_array_equal(picked, x[:, indices])


def test_instance_norm():
    def formula(x, scale, bias):
        statistics = TensorType.of(x.dtype, (16,))
        return x.builder.emit_many("instance_norm", [x, scale, bias], [x.type, statistics, statistics], epsilon=0.125)[
            0
        ]

    scale, bias = drawn(2, 8, 1, 1)
    (y,) = results_for("openvino", formula, IMAGE, scale.ravel(), bias.ravel())
    standardised = (IMAGE - IMAGE.mean((2, 3), keepdims=True)) / np.sqrt(IMAGE.var((2, 3), keepdims=True) + 0.125)
    np.testing.assert_allclose(y, standardised * scale + bias, atol=1e-5)


@pytest.mark.parametrize("dynamic", [(), (0,)])
def test_what_is_written_in_place_is_seen_under_the_old_name(dynamic):
    def formula(x, row):
        x = x * 2
        bounds = map(x.builder.integers, ([-1, 4], [2**31 - 1, 0], [1, -2]))
        x.then("set_value_with_tensor_", row, *bounds, axes=[0, 1], decrease_axes=[0], none_axes=[])
        return x

    x, row = drawn(3, 6), np.array([7, 8], "float32")
    expected = x * 2
    expected[-1, 4:0:-2] = row
    np.testing.assert_array_equal(*results_for("openvino", formula, x, row, dynamic=dynamic), expected)


def test_an_open_section_of_a_split():
    def formula(x):
        operands = [x, x.builder.integers([1, -1, 2]), x.builder.constant(1, DataType.INT32, (1,))]
        members = tuple(TensorType.of(x.dtype, (2, size)) for size in (1, 3, 2))
        return x.builder.split(*x.builder.emit_many("split", operands, [VectorType(members)]))

    x = drawn(2, 6)
    assert [part.tolist() for part in results_for("2.6.2", formula, x)] == [p.tolist() for p in np.split(x, [1, 4], 1)]


def test_argmax_of_integers_is_the_first_of_equals():
    def formula(x):
        return x.builder.emit(
            "argmax",
            [x, x.builder.constant(-1, DataType.INT64, (1,))],
            DataType.INT64,
            (2,),
            keepdims=False,
            flatten=False,
            dtype=DataType.INT64,
        )

    assert results_for("openvino", formula, np.array([[0, 5, 5, 1], [-2, -2, -3, -2]], "int32"))[0].tolist() == [1, 0]


def test_openvino_divides_integers_without_their_signs():
    x, y = np.array([[7, -7, 7, -7, 0], [2, 2, -2, -2, 3]], "int32")
    assert results_for("openvino", lambda x, y: x / y, x, y)[0].tolist() == [3, -3, -3, 3, 0]


def test_openvino_gets_whole_bounds_for_integers():
    def formula(x):
        bounds = [x.builder.constant(bound, DataType.FLOAT32, (1,), on_cpu=True) for bound in (-1.5, 2.5)]
        return x.builder.emit("clip", [x, *bounds], x.dtype, x.shape)

    program, findings = lowered(program_for(formula, np.array([-4, 0, 4], "int32")), "openvino")
    bounds = [op.attributes["value"].value for op in program.walk() if op.name == "pd_op.full"]
    assert (bounds, findings) == ([-1, 2], [])


@pytest.mark.parametrize("sections", [None, [1, -1, 2]])
def test_paddle2onnx_gets_slices_for_the_parts_of_a_dynamic_axis(sections):
    def formula(x):
        builder = x.builder
        axis, parts = builder.constant(0, DataType.INT32, (1,), on_cpu=True), [VectorType((x.type,) * 3)]
        if sections:
            return builder.split(*builder.emit_many("split", [x, builder.integers(sections), axis], parts))
        return builder.split(*builder.emit_many("split_with_num", [x, axis], parts, num=3))

    x = drawn(6, 2)
    parts = results_for("paddle2onnx-2.1", formula, x, dynamic=(0,))
    assert [part.tolist() for part in parts] == [part.tolist() for part in np.split(x, [1, 4] if sections else 3)]


@pytest.mark.parametrize("name", CASES)
def test_a_rewrite_gives_the_results_of_its_operator(name):
    target, (data, feed), expected = CASES[name]
    assert f"rewrite {name.partition(' ')[0]}" in [change.step for change in pirlib.convert(data, to=target, exact=False).changes]  # fmt: skip
    for result, wanted in zip(evaluate(lowered(data, target)[0], feed, "3.0.0"), expected, strict=True):
        np.testing.assert_allclose(result, np.asarray(wanted), rtol=2e-5, atol=2e-6, strict=True)
