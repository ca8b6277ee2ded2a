"""The limits that no rewrite gets around: each form gets its finding."""

import numpy as np
import pytest

import pirlib
from pirlib import DataType, TensorType
from pirlib.rewriting.builder import typed
from pirlib.rewriting.formulas import gathered, product, squeezed, transposed, unsqueezed, where
from tests.pirlib.rules.cases import (
    CONVOLUTION,
    FILTERS,
    IMAGE,
    MASK,
    ONNX,
    OPENVINO,
    PADDLE_2,
    POOL2D,
    START,
    X,
    branch,
)
from tests.pirlib.rules.programs import Number, Open, drawn, lowered, one_call, program_for

BOXES = drawn(5, 4)
NMS = {"score_threshold": 0.1, "nms_top_k": 9, "keep_top_k": 9}
UNIQUE = {"return_index": True, "return_inverse": False, "return_counts": False, "dtype": DataType.INT64}


def call(*arguments, **attributes):
    return one_call(*arguments, **attributes)[0]


def growing(x):
    open = TensorType.of(x.dtype, (-1,))

    def body(carried):
        return [x.builder.constant(0, DataType.BOOL, (1,)), x.builder.emit("tile", [carried, x.builder.integers([2])], x.dtype, (-1,))]  # fmt: skip

    regions = [[x.builder.block(body, [open])]]
    return x.builder.add("pd_op.while", [x.builder.constant(1, DataType.BOOL, (1,)), x], [open], regions=regions)


FORMS = {
    "truncates to bfloat16": (PADDLE_2, program_for(lambda x: x.cast(DataType.BFLOAT16).cast(x.dtype), X)),
    "fails if the end lies before": (PADDLE_2, call("slice", [X, [2], [1]], X[:0], axes=[0], infer_flags=[1], decrease_axis=[])),
    "takes no window that is larger": (ONNX, call("conv2d", [IMAGE[:, :, :1], FILTERS], IMAGE[:, :, :0], **CONVOLUTION)),
    "drops a window": (ONNX, call("pool2d", [IMAGE, [1, 1]], IMAGE, **POOL2D | {"ceil_mode": True})),
    "the average of nothing": (OPENVINO, call("pool2d", [IMAGE, [1, 1]], IMAGE, **POOL2D | {"paddings": [1, 1]})),
    "has one rank for an output": (ONNX, program_for(lambda x: abs(squeezed(x, [0])), X, dynamic=(0,))),
    "which Paddle squeezes too": (OPENVINO, call("squeeze", [Open(X[None], (1,)), []], Open(X, (0,)))),
    "declared with their coordinates": (OPENVINO, call("multiclass_nms3", [Open(drawn(1, 4, 4)), X[None], None], Open(X), **NMS)),
    "takes its powers in float32": (PADDLE_2, call("lp_pool2d", [IMAGE.astype("float64")], IMAGE.astype("float64"), kernel_size=[1, 1], norm_type=3.0, **POOL2D)),
    "holds a loop to the sizes": (ONNX, program_for(growing, START)),
    "gives another shape to such a result": (OPENVINO, program_for(growing, MASK[0])),
    "needs a static rank": (OPENVINO, call("full_with_tensor", [START, Open(np.array([3, 4]))], Open(X), dtype=DataType.FLOAT32)),
    "needs an index for every row": (OPENVINO, call("take_along_axis", [X, np.zeros((2, 1), "int64")], X[:2, :1], axis=1)),
    "distinct rows along an axis": (OPENVINO, call("unique", [X], Open(X), axis=[0], **UNIQUE)),
    "computes int64 in 32 bits": (OPENVINO, call("full", [], np.array([1]), shape=[1], value=2.0**40, dtype=DataType.INT64)),
    "computes half precision in float32": (OPENVINO, program_for(lambda x: x.cast(DataType.FLOAT32), X.astype("float16"))),
    "keeps the fraction of the exponent": (ONNX, call("pow", [np.array([4])], np.array([1]), y=0.5)),
    "lacks the operator": (ONNX, call("matrix_nms", [BOXES[None], X[None]], Open(X), post_threshold=0.1, **NMS)),
    "inside a branch or a loop": (ONNX, program_for(branch(*[lambda n: n.builder.emit("gaussian", [n], DataType.FLOAT32, (1,), mean=0.0, std=1.0, seed=0, dtype=DataType.FLOAT32).cast(n.dtype)] * 2), np.array([1]))),
    "four coordinates": (ONNX, call("multiclass_nms3", [drawn(1, 4, 8), X[None], None], Open(X), **NMS)),
    "this input is no index": (OPENVINO, program_for(lambda ids: ids.then("remainder", ids.builder.constant(1000, ids.dtype)), np.array([5]))),
    "so it may be larger": (OPENVINO, call("bitwise_and", [np.array([5]), np.array([6])], np.array([4]))),
    "reduces integers in float32": (OPENVINO, call("max", [np.array([5, 6], "int32"), [0]], np.int32(6), keepdim=False)),
    "multiplies integers in float32": (ONNX, call("prod", [Open(np.array([5, 6])), [0]], np.int64(30), keepdim=False, reduce_all=False)),
    "orders equal integers": (OPENVINO, call("topk", [np.array([5, 5], "int32"), Number(1, "int32")], np.array([5], "int32"), np.array([0]), axis=0)),
    "kernel of `quantize_linear`": (PADDLE_2, call("dequantize_linear", [X, START, START, None, None], X, only_observer=False)),
    "counted by image": (OPENVINO, call("multiclass_nms3", [BOXES[None], X[None], np.array([5], "int32")], Open(X), **NMS)),
}  # fmt: skip


@pytest.mark.parametrize("fault", FORMS)
def test_a_form_that_a_target_gets_wrong_is_never_ready(fault):
    target, data = FORMS[fault]
    outcome = pirlib.convert(data, to=target)
    assert (outcome.result != "ready", any(fault in d.message for d in outcome.diagnostics)) == (True, True)


def test_the_predictor_sums_in_another_dtype_only_with_a_cure():
    outcome = pirlib.convert(call("sum", [X, [1]], np.zeros(3), dtype=DataType.FLOAT64, keepdim=False), to="3.3.1")
    assert [change.hazard for change in outcome.changes if change.hazard] == ["predictor-kernel-fails"]


def test_the_predictor_loads_no_parameter_of_an_open_size():
    data = program_for(lambda x: x + x.builder.parameter("w", TensorType.of(x.dtype, (-1,))), X)
    assert [d.code for d in pirlib.audit(data, to=["3.3.1"]).diagnostics if d.result == "at_risk"] == ["predictor-open-parameter"]  # fmt: skip


@pytest.mark.parametrize(
    "formula",
    [
        lambda ids: ids.builder.emit("embedding", [ids + 2, ids.builder.constant(1, DataType.FLOAT32, (9, 4))], DataType.FLOAT32, (2, 4)),
        lambda ids: [gathered(ids.builder.constant(1, DataType.FLOAT32, (9,)), 0, ids), ids * 2],
        lambda mask: unsqueezed(mask, [0]).cast(DataType.FLOAT32),
        lambda mask: mask.then("bitwise_and", mask.builder.parameter("causal", mask.type)).cast(DataType.FLOAT32),
        lambda mask: where(mask.cast(DataType.BOOL), *(mask.builder.constant(n, DataType.FLOAT64, (2,)) for n in (0, -1e4))).cast(DataType.FLOAT32),
    ],
)  # fmt: skip
def test_wide_numbers_that_fit_leave_a_model_exact_in_openvino(formula):
    assert pirlib.convert(program_for(formula, np.array([0, 1])), to=OPENVINO).result == "ready"


def test_a_type_that_paddle_misdeclares_is_corrected_with_all_that_follows():
    def formula(ids, image, filters):
        builder, floats = ids.builder, TensorType.of(DataType.FLOAT32, (-1,))
        flags = {"return_index": False, "return_inverse": True, "return_counts": False}
        distinct, _, places, _ = builder.emit_many(
            "unique", [ids], [floats] * 4, axis=[], dtype=DataType.INT64, **flags
        )
        options = CONVOLUTION | {"strides": [2, 2], "output_padding": [1, 1]}
        wider = builder.emit("conv2d_transpose", [image, filters, builder.integers([])], image.dtype, (2, 4, 0, 13), **options)  # fmt: skip
        return [gathered(distinct, 0, places), transposed(abs(wider), [0, 3, 2, 1])]

    program, _ = lowered(program_for(formula, np.array([5, 5]), IMAGE, FILTERS, dynamic=(2,)), PADDLE_2)
    types = [str(op.results[0].type) for op in program.walk() if op.name == "pd_op.fetch"]
    assert types == ["tensor<-1xi64>", "tensor<2x13x-1x4xf32>"]


def test_paddle2onnx_gets_loops_where_the_states_of_several_layers_are_read():
    states, weights = (drawn(2, 3, 4),), (*[drawn(12, 4)] * 4, *[drawn(12)] * 4)
    operands = [drawn(5, 3, 4), states, weights, None, np.zeros(1, "uint8")]
    options = {"input_size": 4, "hidden_size": 4, "num_layers": 2, "mode": "GRU", "is_test": True}
    data, _ = one_call("rnn", operands, drawn(5, 3, 4), X, list(states), **options)
    program = pirlib.loads(data)
    del program.block.ops[-2]  # The state of dropout is not fetched.
    program.block.ops[-1].attributes["col"] = typed(1, "i32")
    outcome = pirlib.convert(pirlib.dumps(program), to=ONNX)
    assert (outcome.result, "rewrite step_by_step" in [change.step for change in outcome.changes]) == ("ready", True)


def test_the_inverse_of_a_float64_constant_is_exact_for_paddle2onnx():
    def formula(x):
        room = x.builder.constant(0, DataType.FLOAT64, (2, 2))
        matrix = room.then("assign_value_", shape=[2, 2], dtype=DataType.FLOAT64, values=[2.0, 1.0, 1.0, 3.0])
        return product(matrix.then("inverse").cast(x.dtype), x)

    assert pirlib.convert(program_for(formula, X[:2]), to=ONNX).result == "ready"


@pytest.mark.parametrize(
    ("formula", "shape"),
    [
        (lambda x: x.builder.emit("pixel_shuffle", [x], x.dtype, (-1, 1, -2, 12), upscale_factor=2, data_format="NCHW"), (-1, 1, -1, 12)),
        (lambda x: x.builder.emit("matmul", [x, x.builder.constant(1, x.dtype, (1, 1, 1, 6, 2))], x.dtype, (1, 1, 1, -1, 2), transpose_x=False, transpose_y=False), (1, -1, -1, -1, 2)),
    ],
)  # fmt: skip
def test_a_size_that_paddle_miscomputes_is_not_believed(formula, shape):
    program, _ = lowered(program_for(formula, drawn(2, 4, 3, 6), dynamic=(0, 2)), ONNX)
    (fetch,) = [op for op in program.walk() if op.name == "pd_op.fetch"]
    assert fetch.results[0].type.shape == shape
