"""Anchors, boxes, regions and suppression."""

import numpy as np

from .arguments import BOTH, Input, N, below, between, case, either, given, int32, smooth, values


def _corners(random, shape, scale):
    """Whole and half pixels, so that overlaps tie and edges fall between cells."""
    starts, sizes = random.integers(0, 10, (2, *shape[:-1], 2)) / 2
    return np.concatenate([starts, starts + sizes + 1], -1) * scale


def boxes(*shape, scale=1):
    return Input((*shape, 4), lambda random, size: _corners(random, size, scale))


FEATURES = values(2, 8, 9, 10)
COUNTS = int32([4, 2])
SCORES = either(between(0, 1, 2, 3, N), Input((2, 3, N), lambda random, shape: random.integers(0, 5, shape) / 4))
VARIANCES = [0.1, 0.1, 0.2, 0.2]
ANCHORS = [10, 13, 16, 30]

CASES = [
    *case("anchor_generator", FEATURES, [32.0, 50.0], [0.5, 1.0, 2.0], VARIANCES, either([16.0, 16.0], [5.0, 9.0]), 0.5),
    *case("prior_box", values(1, 2, 3, 4), values(1, 3, 20, 30), [2.0, 4.0], [5.0, 9.0], [1.0, 2.0], VARIANCES, BOTH, BOTH, either(0.0, 4.0), 0.0, 0.5, BOTH),
    *case("box_coder", boxes(N), either(None, between(0.1, 1, N, 4)), boxes(2), "encode_center_size", BOTH, 0, []),
    *case("box_coder", boxes(3), None, smooth(3, 3, 4), "decode_center_size", BOTH, either(0, 1), either([], VARIANCES)),
    *case("bipartite_match", between(0, 1, 4, N), either("bipartite", "per_prediction"), 0.5),
    *case("nms", boxes(N), either(0.25, 0.5, 0.0)),
    *case("multiclass_nms3", boxes(2, N), SCORES, None, 0.25, either(-1, 5), either(-1, 4), 0.25, BOTH, 1.0, either(0, -1)),
    *case("matrix_nms", boxes(2, N), SCORES, 0.25, either(-1, 5), either(-1, 4), 0.25, BOTH, 2.0, 0, BOTH),
    *case("generate_proposals", between(0, 1, 2, 3, 4, 4), smooth(2, 12, 4, 4), given([[9, 8], [7, 9]]), boxes(4, 4, 3), between(0.1, 1, 4, 4, 3, 4), 30, 9, 0.5, either(0.1, 2.0), either(1.0, 0.5), BOTH),
    *case("distribute_fpn_proposals", boxes(6, scale=56), COUNTS, 2, 5, 4, 224, BOTH),
    *case("collect_fpn_proposals", [boxes(6), boxes(6)], [between(0, 1, 6, 1)] * 2, [COUNTS] * 2, either(5, 20)),
    *case("roi_align", FEATURES, boxes(6), COUNTS, 2, 3, either(1.0, 0.5, 2.0), either(-1, 2), BOTH),
    *case("roi_pool", FEATURES, boxes(6), COUNTS, 2, 3, either(1.0, 0.5, 2.0), results=1),
    *case("psroi_pool", FEATURES, boxes(6), COUNTS, 2, 2, 2, either(1.0, 0.5, 2.0)),
    *case("yolo_box", values(2, 14, 3, 3), int32([[96, 96], [64, 80]]), ANCHORS, 2, either(0.01, 0.5), 32, BOTH, either(1.0, 1.25), False, 0.5),
    *case("yolo_box", values(2, 16, 3, 4), int32([[96, 96], [64, 80]]), ANCHORS, 2, 0.25, 32, True, 1.0, True, 0.25),
    *case("yolo_loss", smooth(2, 14, 3, 3), between(0.1, 0.9, 2, 3, 4), below(2, 2, 3, dtype="int32"), either(None, between(0, 1, 2, 3)), ANCHORS, [0, 1], 2, 0.5, 32, BOTH, either(1.0, 1.25), results=1),
]  # fmt: skip
