"""Convolutions, pools, normalisations, resizing and losses."""

import paddle
import paddle.nn.functional as F  # noqa: N812 - Paddle's own habit

from .arguments import BOTH, CUBE, IMAGES, N, X, below, between, case, either, int32, int64, positive, smooth, values
from .legacy import legacy

SQUARE = smooth(2, 4, 7, 4)
VOLUME = smooth(1, 2, 5, 6, 2)
LAYOUT = either("NCHW", "NHWC")
LAYOUT_3D = either("NCDHW", "NDHWC")
PADDING = either("EXPLICIT", "SAME", "VALID")
POOL = either("max", "avg")
UNIT = between(0.01, 0.99, 4, N)
LABELS = below(2, 4, N, dtype=None)
REDUCTION = either("none", "mean", "sum")
CHANNELS = smooth(4)


def resized(method, x, layout, depth, height, width):
    options = (layout, depth, height, width, [], method, BOTH, either(0, 1))
    return case(f"{method}_interp", x, None, None, None, *options)


CASES = [
    *case("conv2d", SQUARE, smooth(6, 2, 3, 2), either([1, 1], [2, 1]), [1, 0], PADDING, either([1, 1], [2, 1]), 2, LAYOUT),
    *case("depthwise_conv2d", SQUARE, smooth(8, 1, 3, 3), [2, 1], [1, 1], PADDING, 4, [1, 1], LAYOUT),
    *case("conv3d", VOLUME, smooth(3, 2, 2, 3, 1), [1, 2, 1], [1, 0, 0], PADDING, 1, [2, 1, 1], LAYOUT_3D),
    *case("conv2d_transpose", SQUARE, smooth(4, 3, 3, 2), [2, 2], [1, 0], either([], [1, 0]), [], PADDING, 2, [1, 1], LAYOUT),
    *case("depthwise_conv2d_transpose", SQUARE, smooth(4, 1, 3, 2), [2, 1], [1, 0], [], [], PADDING, 4, [1, 1], LAYOUT),
    *case("conv3d_transpose", VOLUME, smooth(2, 3, 2, 3, 1), [1, 2, 1], [0, 1, 0], [], [], PADDING, 1, [1, 1, 1], LAYOUT_3D),
    *case("deformable_conv", SQUARE, values(2, 8, 6, 3), smooth(3, 4, 2, 2), either(None, smooth(2, 4, 6, 3)), [1, 1], [0, 0], [1, 1], 1, 1, 1),
    *case("pool2d", IMAGES, [3, 2], [2, 2], either([0, 0], [1, 1]), BOTH, BOTH, LAYOUT, POOL, False, False, "EXPLICIT"),
    *case("pool2d", IMAGES, [3, 2], [2, 2], [0, 0], BOTH, BOTH, "NCHW", POOL, False, False, either("SAME", "VALID")),
    *case("pool2d", IMAGES, either([3, 4], [9, 2]), [1, 1], [0, 0], False, BOTH, LAYOUT, POOL, False, True, "EXPLICIT"),
    *case("pool3d", values(1, 2, 5, 6, 3), [2, 3, 2], [2, 2, 1], either([0, 0, 0], [1, 1, 0]), BOTH, BOTH, "NCDHW", POOL, False, BOTH, "EXPLICIT"),
    *case("lp_pool2d", either(IMAGES, positive(1, 2, 7, 6)), [3, 2], [2, 2], either([0, 0], [1, 1]), BOTH, True, "NCHW", "lp", False, False, "EXPLICIT", either(2.0, 3.0)),
    *case("max_pool2d_with_index", IMAGES, [3, 2], [2, 2], either([0, 0], [1, 1]), False, BOTH, BOTH),
    *case("max_pool3d_with_index", values(1, 2, 5, 6, 3), [2, 3, 2], [2, 2, 1], either([0, 0, 0], [1, 1, 0]), False, BOTH, BOTH),
    *case("fractional_max_pool2d", IMAGES, [3, 4], either([0, 0], [2, 2]), either(0.3, 0.5), True),
    *case("fractional_max_pool3d", values(1, 2, 5, 6, 4), [2, 4, 2], either([0, 0, 0], [2, 2, 2]), either(0.3, 0.5), True),
    *case("unpool", values(1, 2, 4, 6), call=lambda x: F.max_unpool2d(*F.max_pool2d(x, 2, return_mask=True), 2)),
    *case("unpool3d", values(1, 2, 4, 6, 2), call=lambda x: F.max_unpool3d(*F.max_pool3d(x, 2, return_mask=True), 2)),
    *case("maxout", IMAGES, 2, either(1, -1)),
    *case("batch_norm", SQUARE, CHANNELS, positive(4), either(CHANNELS, None), CHANNELS, BOTH, 0.9, 1e-3, LAYOUT, BOTH, False, results=3),
    *case("instance_norm", SQUARE, either(CHANNELS, None), either(CHANNELS, None), 1e-3, results=1),
    *case("group_norm", SQUARE, either(CHANNELS, None), CHANNELS, 2**-10, either(1, 2), LAYOUT, results=1),
    *case("layer_norm", X, either(values(N), None), either(values(N), None), 1e-3, 1, results=1),
    *case("fused_bias_residual_layernorm", values(4, 16), None, either(None, values(4, 16)), values(16), values(16), 1e-3, 1.0, 1, -1.0, 0, 0.0, 0.0, results=1),
    *case("lrn", SQUARE, 3, 0.5, LAYOUT, call=legacy("lrn", "X", "Out MidOut", "n alpha data_format")),
    *case("affine_channel", SQUARE, CHANNELS, CHANNELS, LAYOUT),
    *case("add_position_encoding", values(2, N, 6), 0.5, 2.0),
    *case("softmax log_softmax", CUBE, either(0, 1, -1)),
    *case("fused_softmax_mask", values(1, 2, 8, 32), values(1, 1, 8, 32)),
    *case("prelu", values(2, 4, 3, 4), CHANNELS, LAYOUT, "channel"),
    *case("prelu", IMAGES, smooth(1), "NCHW", "all"),
    *case("rrelu", X, 0.125, 0.5, True, results=1),
    *case("dropout", X, None, 0.25, True, either("upscale_in_train", "downgrade_in_infer"), 0, False, results=1),
    *case("embedding", below(4, 2, 5), X, either(-1, 2), False),
    *case("embedding_with_scaled_gradient", below(4, 2, 5), X, either(-1, 2)),
    *case("soft_relu", X, either(2.0, 40.0), call=legacy("soft_relu", "X", "Out", "threshold")),
    *case("affine_grid", values(2, 2, 3), either([2, 1, 3, 4], [2, 1, 1, 4]), BOTH),
    *case("affine_grid", values(1, 3, 4), [1, 1, 2, 3, 4], BOTH),
    *case("grid_sample", IMAGES, between(-1.4, 1.4, 2, 3, N, 2), either("bilinear", "nearest"), either("zeros", "border", "reflection"), BOTH),
    *case("grid_sample", VOLUME, between(-1.4, 1.4, 1, 2, 3, N, 3), either("bilinear", "nearest"), either("zeros", "border", "reflection"), BOTH),
    *resized("linear", CUBE, LAYOUT, -1, -1, either(2, 9)),
    *resized("nearest", IMAGES, LAYOUT, -1, either(3, 12), 9),
    *resized("bilinear", IMAGES, LAYOUT, -1, either(3, 12), 9),
    *resized("bicubic", IMAGES, LAYOUT, -1, either(1, 3, 12), 9),
    *resized("nearest", values(1, 2, 3, 4, 5), LAYOUT_3D, 5, 3, 7),
    *resized("trilinear", values(1, 2, 3, 4, 5), LAYOUT_3D, 5, 3, 7),
    *case("bce_loss", UNIT, either(UNIT, LABELS)),
    *case("log_loss", between(0.01, 0.99, N, 1), below(2, N, 1, dtype=None), 1e-4),
    *case("hinge_loss", values(N, 1), below(2, N, 1, dtype=None)),
    *case("huber_loss", X, X, either(0.5, 1.0), results=1),
    *case("kldiv_loss", X, either(UNIT, X), either(*REDUCTION.options, "batchmean"), BOTH),
    *case("nll_loss", X, below(3, 4), either(None, positive(N)), either(-100, 1), REDUCTION, results=1),
    *case("sigmoid_cross_entropy_with_logits", X, LABELS, either(None, positive(4, N)), BOTH, either(-100, 1)),
    *case("cross_entropy_with_softmax", X, below(3, 4, 1), False, True, BOTH, either(-100, 1), -1),
    *case("cross_entropy_with_softmax", UNIT, UNIT, True, BOTH, True, -100, either(0, -1)),
    *case("label_smooth", UNIT, either(None, positive(1, N)), 0.125),
    *case("hsigmoid_loss", smooth(4, N), below(5, 4, 1), smooth(4, N), either(None, smooth(4, 1)), None, None, 5, False, results=1),
    *case("warpctc", values(6, 2, 4), int32([[1, 2, 2], [3, 1, 0]]), int64([6, 5]), int64([3, 2]), 0, BOTH, results=1),
    *case("warprnnt", smooth(2, 4, 3, 5), int32([[1, 2], [3, 0]]), int32([4, 3]), int32([2, 1]), 0, either(0.0, 0.25), results=1),
    *case("cvm", positive(N, 5), positive(N, 2), BOTH),
    *case("tdm_child", int32([[1], [2], [0]]), int32([[0, 0, 0, 0, 0], [0, 1, 0, 2, 3], [5, 2, 1, 0, 0], [6, 2, 1, 0, 0]]), 2, paddle.int32),
    *case("fused_elemwise_activation", X, X, ["relu", "elementwise_add"], call=legacy("fused_elemwise_activation", "X Y", "Out IntermediateOut", "functor_list"), results=1),
]  # fmt: skip
