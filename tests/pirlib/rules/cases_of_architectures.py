"""As `cases.py`, for the larger operators of language models, graph networks, detectors and quantised models."""

import numpy as np

from pirlib import DataType, TensorType
from pirlib.rewriting.formulas import (
    concatenated,
    equals,
    flattened,
    listed,
    product,
    reshaped,
    sliced,
    transposed,
    unsqueezed,
)
from tests.pirlib.rules.cases import (
    BIAS,
    CONVOLUTION,
    FILTERS,
    IMAGE,
    INTEGERS,
    MASK,
    ONNX,
    OPENVINO,
    PADDLE_2,
    POOL2D,
    SCALE,
    START,
    X,
    Y,
    branch,
    built,
    by_channel,
    case,
    standardised,
)
from tests.pirlib.rules.programs import Number, Open, drawn

VOLUME, CUBES = drawn(2, 3, 4, 2, 2), drawn(5, 3, 2, 1, 1)
STACK = drawn(2, 3, 4) / 3
HEADS = drawn(2, 3, 3, 2) / 3
ROWS, ALL_ROWS = np.array([2, 0, 2]), np.array([0, 1, 2])
TIMES = np.array([1798892342, 5]), np.array([1798892350, 3])
IDS = np.array([0, 1, 2**32, 2**32 + 1])
BITS = np.array([[12, -7, 2**40 + 5, -9], [10, 6, 2**40 + 3, -3]], "int64") % 2**20 - [[0, 2**20, 0, 2**20]]
MATRICES = drawn(2, 3, 3) / 3 + np.eye(3, dtype="float32")[::-1] * 2
BOXES = (np.arange(8, dtype="float32").reshape(2, 4, 1) * 10 + [0, 0, 5, 5]).astype("float32")
SCORES = np.array([[[0.9, 0.8, 0.7, 0], [0.2, 0, 0.85, 0]], [[0, 0, 0, 0.3], [0, 0.6, 0, 0]]], "float32")
NMS = {"score_threshold": 0.1, "nms_top_k": 2, "keep_top_k": 3, "background_label": -1}
KEPT = [(0, 0, 0), (0, 0, 1), (0, 1, 2), (1, 0, 3), (1, 1, 1)]
FOUND = np.array([[label, SCORES[image, label, box], *BOXES[image, box]] for image, label, box in KEPT], "float32")
PIXELS = np.array([[1, 2, 2, 3], [0, 0, 1, 1], [3, 1, 4, 2]], "float32")
ALIGN = {"pooled_height": 1, "pooled_width": 1, "spatial_scale": 1.0, "sampling_ratio": 1, "aligned": True}
DEFORM = {"strides": [1, 1], "paddings": [0, 0], "dilations": [1, 1], "groups": 1, "im2col_step": 1}
RESIZE = {"data_format": "NCHW", "out_d": -1, "out_h": -1, "out_w": -1, "scale": [], "interp_method": "bilinear", "align_corners": False, "align_mode": 0}  # fmt: skip
QUANTISER = {"quant_axis": -1, "bit_length": 8, "qmin": -128, "qmax": 127, "round_type": 0, "is_test": True, "only_observer": False}  # fmt: skip


def written(x, places, values, *, adding=False):
    result = x.copy()
    np.add.at(result, places, values) if adding else result.__setitem__(places, values)
    return result


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def recurrent(mode, gates):
    """Both directions, over sequences of the lengths 3 and 2."""
    x, lengths, size = drawn(3, 2, 4), np.array([3, 2], "int32"), 2
    matrices = [drawn(gates * size, width) / 3 + shift for shift in (0, 0.1) for width in (4, size)]
    biases = [drawn(gates * size) / 3 + shift for shift in (0, 0.1, 0.2, 0.3)]
    outputs = np.zeros((3, 2, 2, size), "float32")
    for back, row in np.ndindex(2, 2):
        state = memory = np.zeros(size, "float32")
        for time in range(lengths[row])[:: -1 if back else 1]:
            new, old = (np.split(matrices[2 * back + i] @ v + biases[2 * back + i], gates) for i, v in enumerate((x[time, row], state)))  # fmt: skip
            both = np.add(new, old)
            if mode == "GRU":
                state = sigmoid(both[1]) * state + (1 - sigmoid(both[1])) * np.tanh(new[2] + sigmoid(both[0]) * old[2])
            else:
                memory = sigmoid(both[1]) * memory + sigmoid(both[0]) * np.tanh(both[2])
                state = sigmoid(both[3]) * np.tanh(memory)
            outputs[time, row, back] = state
    states = (np.zeros((2, 2, size), "float32"),) * (gates - 2)
    operands = [x, states, (*matrices, *biases), lengths, np.zeros(1, "uint8")]
    options = {"input_size": 4, "hidden_size": size, "num_layers": 1, "is_bidirec": True, "is_test": True}
    return case(ONNX, "rnn", operands, outputs.reshape(3, 2, 4), mode=mode, **options)


def einsum(equation, *arrays, target=OPENVINO):
    return case(target, "einsum", [arrays], np.einsum(equation, *arrays), equation=equation)


def asserting(x):
    x.builder.emit_many("assert", [x.builder.constant(1, DataType.BOOL), x.builder.combine([])], [], summarize=1)
    return abs(x)


def prior_boxes():
    centres = np.stack(np.meshgrid([2, 6], [4]), -1)[:, :, None]
    halves = np.array([[1, 1], [2, 0.5], [2, 2]])
    return (np.concatenate([centres - halves, centres + halves], -1) / 8).astype("float32")


def attention(x):
    queries, keys = sliced(x, 0, 0, 1), sliced(x, 0, 1, 2)
    return product(queries, transposed(keys, [0, 2, 1])).then("softmax", axis=-1)


def scaled(x, factor=2):
    return x.then("scale", x.builder.constant(factor, x.dtype, (1,)), bias=0.0, bias_after_scale=True)


def weight(x, name, array):
    return x.builder.parameter(name, TensorType.of(x.dtype, array.shape))


def normalised(x, *statistics, epsilon=0.5):
    options = {"is_test": True, "momentum": 0.9, "epsilon": epsilon, "data_format": "NCHW", "use_global_stats": True, "trainable_statistics": False}  # fmt: skip
    return x.builder.emit_many("batch_norm", [x, *statistics], [x.type] * 6, **options)[0]


def shared_norm(x, *statistics):
    norm = normalised(x, *statistics)
    return norm.then("relu") + norm


def shared_filter(x, *statistics):
    filters = weight(x, "w", IDENTITY)
    first, second = (x.then("conv2d", filters, **CONVOLUTION) for _ in range(2))
    return normalised(first, *statistics, epsilon=0.0) - second * 3


def convolved(x, name):
    return x.then("conv2d", weight(x, name, IDENTITY), **CONVOLUTION)


def branches_on_each_other(x):
    near = convolved(x, "w")
    return concatenated([near, convolved(near, "v")], 1).then("relu")


def by_the_batch(target, *, is_test):
    options = {"is_test": is_test, "momentum": 0.9, "epsilon": 0.125, "data_format": "NCHW", "use_global_stats": False, "trainable_statistics": True}  # fmt: skip
    expected = standardised(IMAGE, (0, 2, 3)) * by_channel(SCALE) + by_channel(BIAS)
    return case(target, "batch_norm", [IMAGE, HALVES, HALVES, SCALE, BIAS], expected, **options)


def blocks_of(image):
    """By `SLIDING`."""
    framed = np.pad(image, [(0, 0), (0, 0), (1, 0), (0, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(framed, (2, 3), (2, 3))[:, :, ::2, :, :, ::2]
    return windows.transpose(0, 1, 4, 5, 2, 3).reshape(len(image), image.shape[1] * 4, -1)


def added_up(blocks):
    places = blocks_of(np.arange(1, IMAGE.size + 1).reshape(IMAGE.shape))
    return np.bincount(places.ravel(), blocks.ravel(), IMAGE.size + 1)[1:].reshape(IMAGE.shape).astype("float32")


SLIDING = {"kernel_sizes": [2, 2], "strides": [2, 1], "paddings": [1, 0, 0, 1], "dilations": [1, 2]}
SOFTMAX = np.exp(STACK[0] @ STACK[1].T)[None] / np.exp(STACK[0] @ STACK[1].T).sum(1, keepdims=True)
IDENTITY = np.eye(4, dtype="float32").reshape(4, 4, 1, 1)
HALVES = np.full(4, 0.5, "float32")

CASES = {
    # Language and sequences.
    "swiglu": case(ONNX, "swiglu", [X, Y], X * sigmoid(X) * Y),
    "swiglu of two halves": case(PADDLE_2, "swiglu", [X, None], X[:, :2] * sigmoid(X[:, :2]) * X[:, 2:]),
    "einsum outer": einsum("i,j->ji", SCALE, BIAS[:3]),
    "einsum batched": einsum("bid,bjd->bji", STACK, STACK[:, :2]),
    "einsum of three, without a result": einsum("ij,kj,kl", X, Y, X),
    "einsum with an ellipsis": einsum("...ij,hj->...h", STACK, X),
    "einsum that broadcasts": einsum("ij,ij->i", X, X[:1], target=PADDLE_2),
    "step_by_step for the states of two layers": case(ONNX, "rnn", [X[None], (np.zeros((2, 3, 4), "float32"),), (*[np.eye(4, dtype="float32")] * 4, *[SCALE * 0] * 4), None, np.zeros(1, "uint8")], np.tanh(np.tanh(X))[None], input_size=4, hidden_size=4, num_layers=2, is_test=True, mode="RNN_TANH"),
    "step_by_step GRU": recurrent("GRU", 3),
    "step_by_step LSTM": recurrent("LSTM", 4),
    **{f"bitwise {name}": case(OPENVINO, f"bitwise_{name}", list(BITS), getattr(np, f"bitwise_{name}")(*BITS)) for name in ("and", "or", "xor")},
    "bitwise and of masks": case(OPENVINO, "bitwise_and", [BITS[0] % 2, abs(BITS[1]) + 1], BITS[0] % 2 & (abs(BITS[1]) + 1)),
    "sequence_mask of the longest": case(OPENVINO, "sequence_mask", [np.array([1, 3]), Number(-1, "int32")], Open(np.arange(3) < [[1], [3]]), out_dtype=DataType.BOOL),
    "raced": case(ONNX, "multinomial", [np.array([[0, 1e-9, 0, 1]], "float32"), Number(2, "int32")], np.array([[3, 1]]), replacement=False),
    "from_logarithms": case(ONNX, "multinomial", [np.eye(4, dtype="float32")[ROWS], Number(1, "int32")], ROWS[:, None], replacement=False),
    "drawn_integers": case(ONNX, "randint", [[9]], (np.random.default_rng(0).random(9, "float32") * 3).astype("int64") + 2, low=2, high=5, dtype=DataType.INT64),
    "from_a_normal_draw": case(ONNX, "uniform", [np.array([3]), Number(2), Number(4)], Open(np.array([2.3173105, 3, 3.6826895], "float32")), dtype=DataType.FLOAT32, seed=0),
    "with_its_logits_cut_off": case(ONNX, "cross_entropy_with_softmax", [np.array([[0, 100]], "float32"), np.array([[0]])], np.array([[0, 1]], "float32"), np.array([[64]], "float32"), soft_label=False, use_softmax=True, numeric_stable_mode=True, ignore_index=-100, axis=-1),
    "linspace of integers": case(ONNX, "linspace", [START * 3.7, START * -9.2, np.array([6], "int32")], np.array([3, 0, -1, -4, -6, -9]), dtype=DataType.INT64),
    "logsigmoid far below zero": case(ONNX, "logsigmoid", [START * -200], START * -200),
    "log_softmax of distant logits": case(ONNX, "log_softmax", [np.array([0, 100], "float32")], np.array([-64, 0], "float32"), axis=-1),
    "counted_from_the_front in a transpose": case(ONNX, "transpose", [STACK], STACK.swapaxes(1, 2), perm=[0, -1, -2]),
    # Images.
    "batch_norm by the batch": by_the_batch(OPENVINO, is_test=True),
    "batch_norm by the batch in a predictor": by_the_batch(PADDLE_2, is_test=False),
    "affine_grid": case(ONNX, "affine_grid", [np.array([[[2, 0, 1], [0, 1, 0]]], "float32"), [1, 3, 2, 2]], np.array([[[[0, -0.5], [2, -0.5]], [[0, 0.5], [2, 0.5]]]], "float32"), align_corners=False),
    "affine_grid to the corners": case(OPENVINO, "affine_grid", [np.array([[[0, 1, 0], [1, 0, 0]]], "float32"), [1, 3, 2, 2]], np.array([[[[-1, -1], [-1, 1]], [[1, -1], [1, 1]]]], "float32"), align_corners=True),
    "spectral_norm": case(ONNX, "spectral_norm", [np.outer([3, 4], [1, 2, 2]).astype("float32"), SCALE[:3], BIAS[:2]], (np.outer([3, 4], [1, 2, 2]) / 15).astype("float32"), dim=1, power_iters=2, eps=1e-12),
    "unfold": case(OPENVINO, "unfold", [IMAGE], blocks_of(IMAGE), **SLIDING),
    "unfold of any size": case(OPENVINO, "unfold", [Open(IMAGE)], Open(blocks_of(IMAGE)), **SLIDING),
    "fold": case(ONNX, "fold", [blocks_of(IMAGE) + 1], added_up(blocks_of(IMAGE) + 1), output_sizes=list(IMAGE.shape[2:]), **SLIDING),
    # Writing to places.
    "scatter": case(OPENVINO, "scatter", [Open(X), ROWS, Y], Open(written(X, ROWS, Y)), overwrite=True),
    "scatter that adds": case(OPENVINO, "scatter", [Open(X), ROWS, Y], Open(written(written(X, ROWS, 0), ROWS, Y, adding=True)), overwrite=False),
    "index_put": case(ONNX, "index_put", [X, (ROWS, np.array([-1, 0, 3])), SCALE[:3]], written(X, (ROWS, [3, 0, 3]), SCALE[:3]), accumulate=False),
    "index_put by a mask": case(ONNX, "index_put", [X, (MASK,), START], X + MASK, accumulate=True),
    "index_add": case(ONNX, "index_add", [X, ROWS, Y[:, :3]], written(X.T, ROWS, Y.T[:3], adding=True).T, axis=1),
    "put_along_axis": case(OPENVINO, "put_along_axis", [X, ROWS[:, None], Y[:, :1]], written(X, (ALL_ROWS, ROWS), Y[:, 0]), axis=1, reduce="assign", include_self=True),
    "scattered into nothing": case(ONNX, "set_value", [X, [0], [-4], [1]], X, axes=[1], decrease_axes=[], none_axes=[], shape=[1], values=[1.0]),
    "scattered into nothing of any size": case(ONNX, "set_value", [Open(X), [2], [1], [1]], Open(X), axes=[1], decrease_axes=[], none_axes=[], shape=[1], values=[1.0]),
    "unchanged by a slice that ends before it starts": case(PADDLE_2, "set_value", [Open(X), [-1], [-3], [1]], Open(X), axes=[1], decrease_axes=[], none_axes=[], shape=[1], values=[1.0]),
    "padded_with_the_lowest_float": case(ONNX, "pool2d", [IMAGE, [1, 1]], np.pad(IMAGE, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=np.finfo("float32").min), **POOL2D | {"pooling_type": "max", "strides": [1, 1], "paddings": [1, 1]}),
    "segment_pool": case(ONNX, "segment_pool", [X, np.array([0, 0, 2])], Open(np.stack([X[:2].max(0), X[0] * 0, X[2]])), pooltype="MAX"),
    "along_the_edges": case(ONNX, "send_uv", [X, Y, ROWS, ALL_ROWS], X[ROWS] * Y, message_op="MUL"),
    "received": case(ONNX, "send_ue_recv", [X, Y, ALL_ROWS, ROWS, [0]], np.stack([(X + Y)[1], X[0] * 0, (X + Y)[::2].mean(0)]), message_op="ADD", reduce_op="MEAN"),
    # Moving.
    "broadcast_together": case(ONNX, "broadcast_tensors", [(X[:, :1], SCALE)], [np.tile(X[:, :1], 4), np.tile(SCALE, (3, 1))]),
    "temporal_shift": case(ONNX, "temporal_shift", [IMAGE], np.concatenate([np.stack([IMAGE[0, :1] * 0, IMAGE[0, :1]]), np.stack([IMAGE[1, 1:2], IMAGE[1, :1] * 0]), IMAGE[:, 2:]], 1), seg_num=2, shift_ratio=0.25, data_format="NCHW"),
    "framed": case(ONNX, "frame", [X], np.stack([X[:, :2], X[:, 1:3], X[:, 2:]], -1), frame_length=2, hop_length=1, axis=-1),
    "zeros_for_nothing": case(ONNX, "empty", [[2, 3]], np.zeros((2, 3), "float32"), dtype=DataType.FLOAT32),
    "full_for_the_batch": case(ONNX, "full_batch_size_like", [Open(X)], Open(np.full((3, 2), 5, "float32")), shape=[-1, 2], dtype=DataType.FLOAT32, value=5.0, input_dim_idx=0, output_dim_idx=0),
    "diagonal": case(ONNX, "diag", [SCALE], np.diag(SCALE, -1), offset=-1, padding_value=0.0),
    "diagonal of a matrix": case(ONNX, "diag", [X], np.diag(X, 2), offset=2, padding_value=0.0),
    "unchanged by no axis": case(ONNX, "unsqueeze", [X, []], X),
    "unchecked": built(ONNX, asserting, [X], abs(X)),
    "eliminated": case(ONNX, "inverse", [MATRICES], np.linalg.inv(MATRICES)),
    # Images and detectors.
    "with_depth_as_channels": case(OPENVINO, "conv3d", [VOLUME, CUBES], np.einsum("ncdkhw,ock->nodhw", VOLUME.reshape(2, 3, 2, 2, 2, 2), CUBES[..., 0, 0]), **CONVOLUTION | {"strides": [2, 1, 1], "paddings": [0] * 3, "dilations": [1] * 3, "data_format": "NCDHW"}),
    "pixel_by_pixel": case(OPENVINO, "conv2d", [IMAGE, Open(FILTERS[..., :1, :1], (0,))], np.einsum("nchw,oc->nohw", IMAGE, FILTERS[..., 0, 0]), **CONVOLUTION),
    "strided_afterwards": case(OPENVINO, "conv2d", [IMAGE, IDENTITY], np.pad(IMAGE, [(0, 0), (0, 0), (1, 1), (1, 1)])[..., ::2, ::2], **CONVOLUTION | {"strides": [2, 2], "paddings": [1, 1]}),
    "cropped_afterwards to a computed size": case(OPENVINO, "conv2d_transpose", [IMAGE, FILTERS, np.array([7, 11])], Open(np.einsum("nchw,coij->nohiwj", IMAGE, FILTERS).reshape(2, 4, 8, 12)[..., 1:, 1:]), **CONVOLUTION | {"strides": [2, 2], "paddings": [1, 1], "output_padding": []}),
    "from_the_first_line": case(ONNX, "bilinear_interp", [IMAGE, np.array([1, 1], "int32"), None, None], Open(IMAGE[..., :1, :1]), **RESIZE),
    "suppressed_image_by_image": case(ONNX, "multiclass_nms3", [BOXES, SCORES, None], Open(FOUND), Open(np.array([[0], [1], [2], [7], [5]], "int32")), Open(np.array([3, 2], "int32")), **NMS),
    "among_the_best_candidates of any number": case(ONNX, "multiclass_nms3", [BOXES[:1], Open(SCORES[:1]), None], Open(FOUND[:2]), Open(np.array([[0], [1]], "int32")), Open(np.array([2], "int32")), **NMS | {"background_label": 1}),
    "aligned_image_by_image": case(ONNX, "roi_align", [IMAGE, PIXELS, np.array([1, 2], "int32")], IMAGE[[0, 1, 1], :, [2, 0, 1], [1, 0, 3]][..., None, None], **ALIGN),
    "deformed_group_by_group": case(ONNX, "deformable_conv", [IMAGE, IMAGE * 0, FILTERS[..., :1, :1], IMAGE[:, :2]], np.einsum("nchw,oc->nohw", IMAGE * IMAGE[:, [0, 0, 1, 1]], FILTERS[..., 0, 0]), deformable_groups=2, **DEFORM),
    "prior_boxes": case(OPENVINO, "prior_box", [drawn(1, 1, 1, 2), drawn(1, 1, 8, 8)], prior_boxes(), np.full((1, 2, 3, 4), 0.5, "float32"), min_sizes=[2.0], max_sizes=[8.0], aspect_ratios=[4.0], variances=[0.5] * 4, flip=False, clip=False),
    "inside_a_loop": built(OPENVINO, branch(abs, lambda x: -x), [X], abs(X), dynamic=(0,)),
    # Quantisers and wide integers.
    "rounded_to_levels": case(ONNX, "fake_quantize_dequantize_moving_average_abs_max", [X, START * 2, None, None], np.round(X.clip(-2, 2) / 2 * 7) * 2 / 7, bit_length=4, is_test=True, round_type=1),
    "rounded_to_levels by channel": case(ONNX, "fake_channel_wise_quantize_dequantize_abs_max", [X], np.round(X / abs(X).max(0) * 7) * abs(X).max(0) / 7, bit_length=4, round_type=0, quant_axis=1),
    "quantised": case(ONNX, "quantize_linear", [X, START * 2, START * 0, None, None], np.round(X / 2 * 127).clip(-128, 127), **QUANTISER),
    "dequantised": case(ONNX, "dequantize_linear", [X, SCALE, SCALE * 0, None, None], X * SCALE / 127, **QUANTISER | {"quant_axis": 1}),
    "narrowed_at_once": built(OPENVINO, lambda x: x + listed([0.3], DataType.FLOAT64, x.builder).cast(x.dtype), [X], X + 0.3),
    "by_their_difference": case(ONNX, "less_than", list(TIMES), np.less(*TIMES)),
    "by_a_zero_difference": case(ONNX, "equal", [np.array([2**32 + 5, 5]), np.array([5, 5])], np.array([False, True])),
    "tested_in_float32": built(OPENVINO, lambda x: [equals(x, 1), x.cast(DataType.BOOL)], [IDS], IDS == 1, IDS != 0),
    "factor_by_factor": case(ONNX, "prod", [INTEGERS[:4], [0]], INTEGERS[:4].prod(), keepdim=False, reduce_all=False),
    "cast_before_it_is_moved": built(OPENVINO, lambda x: unsqueezed(x, [0]).cast(DataType.FLOAT32), [TIMES[0] * 1000], (TIMES[0] * 1000).astype("float32")[None]),
    # The predictor of Paddle 2.6.
    "as_matrices_of_one_rank": case(PADDLE_2, "matmul", [STACK, SCALE], STACK @ SCALE, transpose_x=False, transpose_y=True),
    "as_matrices_of_one_rank for a stack": case(PADDLE_2, "matmul", [X, STACK], X @ STACK.swapaxes(1, 2), transpose_x=False, transpose_y=True),
    "with_batches_of_one_size": case(PADDLE_2, "matmul", [STACK[:1], STACK], STACK[:1] @ STACK.swapaxes(1, 2), transpose_x=False, transpose_y=True),
    "with_its_axes_first": case(PADDLE_2, "expand", [SCALE, [2, 4]], np.tile(SCALE, (2, 1))),
    "with_a_dividend_of_full_size": case(PADDLE_2, "divide", [SCALE, X], SCALE / X),
    "tied_to_an_input": built(PADDLE_2, lambda x: x + x.builder.emit("gaussian", [x.builder.integers([4])], x.dtype, (4,), mean=0.0, std=1.0, seed=0, dtype=x.dtype), [X], X + np.linspace(-1, 1, 4, dtype="float32")),
    "beside_onednn": case(PADDLE_2, "abs", [X.reshape(3, 4, 1, 1, 1, 1, 1)], abs(X).reshape(3, 4, 1, 1, 1, 1, 1)),
    "behind_copies in attention": built(PADDLE_2, attention, [STACK], SOFTMAX),
    "behind_copies of an image": built(PADDLE_2, lambda x, y: product(transposed(reshaped(x, (2, 4, 24)), [0, 2, 1]), y), [IMAGE, STACK.swapaxes(1, 2)], IMAGE.reshape(2, 4, 24).swapaxes(1, 2) @ STACK.swapaxes(1, 2)),
    "behind_copies of a shared product": built(PADDLE_2, lambda x: scaled(y := product(x, x, transposed=True)) + y, [X], X @ X.T * 3),
    "behind_copies of a linear layer": built(PADDLE_2, lambda x: scaled(product(x, weight(x, "w", Y.T)) + weight(x, "b", BIAS[:3])), [X], (X @ Y.T + BIAS[:3]) * 2, w=Y.T, b=BIAS[:3]),
    "behind_copies of a smaller product": built(PADDLE_2, lambda x, y: product(x, x, transposed=True) + y, [X[:1], X], X[:1] @ X[:1].T + X),
    "behind_copies of an activation": built(PADDLE_2, lambda x: abs(convolved(x, "w")).then("tanh"), [IMAGE], np.tanh(abs(IMAGE)), w=IDENTITY),
    "behind_copies of branches on each other": built(PADDLE_2, branches_on_each_other, [IMAGE], np.maximum(np.tile(IMAGE, (1, 2, 1, 1)), 0), w=IDENTITY, v=IDENTITY),
    "behind_copies of learnt queries": built(PADDLE_2, lambda x: product(weight(x, "w", Y), x, transposed=True) + weight(x, "b", BIAS[:3]), [X], Y @ X.T + BIAS[:3], w=Y, b=BIAS[:3]),
    "behind_copies of a transposed linear layer": built(PADDLE_2, lambda x: abs(product(x, weight(x, "w", Y), transposed=True) + weight(x, "b", BIAS[:3])).then("tanh"), [X], np.tanh(abs(X @ Y.T + BIAS[:3])), w=Y, b=BIAS[:3]),
    "behind_copies of a smaller convolution": built(PADDLE_2, lambda x: convolved(x, "w") + convolved(sliced(x, 3, 0, 1), "v"), [IMAGE], IMAGE + IMAGE[..., :1], w=IDENTITY, v=IDENTITY),
    "behind_copies of a row": built(PADDLE_2, lambda x: convolved(x, "w") * sliced(x, 2, 0, 1), [IMAGE], IMAGE * IMAGE[:, :, :1], w=IDENTITY),
    "with_an_image_for_each": built(OPENVINO, lambda x: convolved(weight(x, "p", IMAGE[:1]), "w") + x, [IMAGE], IMAGE[:1] + IMAGE, dynamic=[0], w=IDENTITY, p=IMAGE[:1]),
    "swapped_by_gathering": built(OPENVINO, lambda x: transposed(product(x, x, transposed=True), [0, 2, 1, 3]), [HEADS], (HEADS @ HEADS.swapaxes(2, 3)).swapaxes(1, 2)),
    "as_a_ratio_of_exponentials": built(OPENVINO, lambda x: product(x, x, transposed=True).then("softplus", beta=1.0, threshold=20.0).then("tanh"), [X], np.tanh(np.logaddexp(X @ X.T, 0))),
    "as_matrices_of_one_rank for a factor": case(OPENVINO, "matmul", [STACK, SCALE], STACK @ SCALE, transpose_x=False, transpose_y=False),
    "with_a_factor_for_each": built(OPENVINO, lambda x: x.builder.emit("matmul", [x, weight(x, "w", STACK)], x.dtype, (2, -1, 3), transpose_x=False, transpose_y=True), [X], X @ STACK.swapaxes(1, 2), dynamic=[0], w=STACK),
    "flattened_to_its_sizes": built(ONNX, lambda x: flattened(unsqueezed(x.builder.emit("nonzero", [x], DataType.INT64, (-1, 2)), [1]), 1, 2), [X * 0], np.zeros((0, 2), "int64")),
    "mish with a low threshold": case(ONNX, "mish", [X], X * np.tanh(np.where(X > 1, X, np.logaddexp(X, 0))), **{"lambda": 1.0}),
    "as_a_reshape with an axis more": case(PADDLE_2, "unsqueeze", [Open(INTEGERS.reshape(-1, 1, 1, 1, 1, 1)), [-1, 0]], INTEGERS.reshape(1, -1, 1, 1, 1, 1, 1, 1)),
    "as_a_reshape with an axis less": case(PADDLE_2, "squeeze", [INTEGERS.reshape(1, -1, 1, 1, 1, 1, 1), [0, 1]], INTEGERS.reshape(-1, 1, 1, 1, 1, 1)),
    "behind_copies with computed bounds": case(PADDLE_2, "clip", [X, -START, START], np.clip(X, -1, 1)),
    "behind_copies of a shared filter": built(PADDLE_2, shared_filter, [IMAGE, HALVES * 0, HALVES * 2, HALVES * 2, HALVES * 0], IMAGE * -2, w=IDENTITY),
    "behind_copies of a shared norm": built(PADDLE_2, shared_norm, [IMAGE, HALVES * 0, HALVES, HALVES * 2, HALVES * 0], IMAGE + np.maximum(IMAGE, 0)),
}  # fmt: skip
