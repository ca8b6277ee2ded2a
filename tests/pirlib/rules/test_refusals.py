"""The limits that no rewrite gets around: each form gets its finding."""

import numpy as np
import pytest

import pirlib
from pirlib import DataType, TensorType
from tests.pirlib.rules.cases import CONVOLUTION, FILTERS, IMAGE, MASK, ONNX, OPENVINO, PADDLE_2, POOL2D, START, X
from tests.pirlib.rules.programs import Open, drawn, one_call, program_for

BOXES = drawn(5, 4)
ROI_ALIGN = {"pooled_height": 1, "pooled_width": 1, "spatial_scale": 1.0, "sampling_ratio": 1, "aligned": True}
NMS = {"score_threshold": 0.1, "nms_top_k": 9, "keep_top_k": 9}
UNIQUE = {"return_index": True, "return_inverse": False, "return_counts": False, "dtype": DataType.INT64}


def call(*arguments, **attributes):
    return one_call(*arguments, **attributes)[0]


def lstm(lengths, layers):
    operands = [drawn(2, 3, 4), (X, X), (X, X), lengths, np.zeros(1, "uint8")]
    return call("rnn", operands, X, X, [X, X], input_size=4, hidden_size=4, num_layers=layers, mode="LSTM")


def growing(x):
    open = TensorType.of(x.dtype, (-1,))

    def body(carried):
        return [x.builder.constant(0, DataType.BOOL, (1,)), x.builder.emit("tile", [carried, x.builder.integers([2])], x.dtype, (-1,))]  # fmt: skip

    regions = [[x.builder.block(body, [open])]]
    return x.builder.add("pd_op.while", [x.builder.constant(1, DataType.BOOL, (1,)), x], [open], regions=regions)


FORMS = {
    "broadcasts only the axes": (PADDLE_2, call("einsum", [(X, X[:1])], X, equation="ij,ij->ij")),
    "truncates to bfloat16": (PADDLE_2, program_for(lambda x: x.cast(DataType.BFLOAT16).cast(x.dtype), X)),
    "fails if the end lies before": (PADDLE_2, call("slice", [X, [2], [1]], X[:0], axes=[0], infer_flags=[1], decrease_axis=[])),
    "takes no window that is larger": (ONNX, call("conv2d", [IMAGE[:, :, :1], FILTERS], IMAGE[:, :, :0], **CONVOLUTION)),
    "drops a window": (ONNX, call("pool2d", [IMAGE, [1, 1]], IMAGE, **POOL2D | {"ceil_mode": True})),
    "needs a mask": (ONNX, call("deformable_conv", [IMAGE, IMAGE, FILTERS, None], IMAGE, strides=[1, 1], paddings=[0, 0], dilations=[1, 1], deformable_groups=1, groups=1, im2col_step=1)),
    "holds a loop to the sizes": (ONNX, program_for(growing, START)),
    "gives another shape to such a result": (OPENVINO, program_for(growing, MASK[0])),
    "needs a static rank": (OPENVINO, call("full_with_tensor", [START, Open(np.array([3, 4]))], Open(X), dtype=DataType.FLOAT32)),
    "needs static shapes": (OPENVINO, call("scatter", [Open(X), [0], X[:1]], Open(X), overwrite=True)),
    "needs an index for every row": (OPENVINO, call("take_along_axis", [X, np.zeros((2, 1), "int64")], X[:2, :1], axis=1)),
    "distinct rows along an axis": (OPENVINO, call("unique", [X], Open(X), axis=[0], **UNIQUE)),
    "indices in the dtype of the values": (ONNX, call("unique", [X], Open(X[0]), Open(np.array([0])), axis=[], **UNIQUE)),
    "computes int64 in 32 bits": (OPENVINO, call("full", [], np.array([1]), shape=[1], value=2.0**40, dtype=DataType.INT64)),
    "computes half precision in float32": (OPENVINO, program_for(lambda x: x.cast(DataType.FLOAT32), X.astype("float16"))),
    "keeps the fraction of the exponent": (ONNX, call("pow", [np.array([4])], np.array([1]), y=0.5)),
    "quantises only in pairs": (ONNX, call("quantize_linear", [X, START, START, None, None], X)),
    "takes only a batch of one": (OPENVINO, call("roi_align", [IMAGE, BOXES, None], IMAGE, **ROI_ALIGN)),
    "right only for a batch of one": (OPENVINO, call("roi_align", [Open(IMAGE), BOXES, None], IMAGE, **ROI_ALIGN)),
    "counted by image": (OPENVINO, call("multiclass_nms3", [BOXES[None], X[None], np.array([5], "int32")], Open(X), **NMS)),
    "needs limits on the number": (ONNX, call("multiclass_nms3", [BOXES[None], X[None], None], Open(X), **NMS | {"keep_top_k": -1})),
    "ignores the lengths": (ONNX, lstm(np.array([2, 1, 1], "int32"), 1)),
    "only the state of the last layer": (ONNX, lstm(None, 2)),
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
