"""Reductions, scans, sorting and counting."""

import paddle
from paddle import _C_ops

from .arguments import BOTH, CUBE, DTYPE, Input, N, X, below, case, either, given, int64, ordinary, positive, values

AXES = either([], [1], [-1], [0, 2])
AXIS = either(0, -1)
RUNS = given([1, 1, 2, 2, 2, 0, 3, 3, 1, 1])
RISING = Input((4, N), lambda random, shape: abs(ordinary(random, shape)).round().cumsum(-1))
SOURCES = int64([0, 1, 2, 0, 3])
TARGETS = int64([1, 2, 1, 0, 1])
POOLS = either("SUM", "MEAN", "MAX", "MIN")

CASES = [
    *case("all any amax amin max min mean variance", CUBE, AXES, BOTH),
    *case("sum nansum", CUBE, AXES, either(DTYPE, paddle.float64, paddle.int64, paddle.float16), False),
    *case("sum", CUBE, either(None, 1), call=paddle.sum),
    *case("prod", values(3, 2, 2), AXES, BOTH, False),
    *case("logsumexp frobenius_norm", CUBE, either([1], [0, 2], [-2, -1]), BOTH, BOTH),
    *case("var std", CUBE, AXES, False, True, 1.0),
    *case("mean_all l1_norm squared_l2_norm", CUBE),
    *case("p_norm", X, either(2.0, 1.0, 0.0, 0.5, 3.0, -1.0, float("inf"), float("-inf")), AXIS, 1e-12, False, BOTH),
    *case("dist", X, either(X, values(N)), either(2.0, 1.0, 0.0, 3.0, float("inf"), float("-inf"))),
    *case("norm", X, AXIS, 1e-10, False),
    *case("renorm", CUBE, either(1.0, 2.0), either(0, 1, -1), either(2.0, 9.0)),
    *case("clip_by_norm", X, either(1.0, 99.0)),
    *case("reduce_as", CUBE, either(values(4, 1), values(N))),
    *case("identity_loss", X, either(0, 1, 2)),
    *case("argmax", X, either(None, 0, -1), BOTH, call=paddle.argmax),
    *case("argmin", X, either(None, 0, -1), BOTH, call=paddle.argmin),
    *case("argsort", X, AXIS, BOTH, BOTH),
    *case("topk", X, either(1, 3), AXIS, BOTH, True),
    *case("topk", values(2, 300), either(2, 40), -1, BOTH, BOTH),
    *case("kthvalue", X, 2, AXIS, BOTH),
    *case("mode", X, AXIS, BOTH),
    *case("median nanmedian", X, either([], [0], [1]), False, either("avg", "min"), results=1),
    *case("cummax cummin", X, AXIS, either(paddle.int64, paddle.int32)),
    *case("cumsum logcumsumexp", X, AXIS, False, BOTH, BOTH),
    *case("cumsum logcumsumexp", X, -1, True, False, False),
    *case("cumprod", values(4, 3), AXIS, BOTH, BOTH),
    *case("searchsorted", RISING, positive(4, 5), BOTH, BOTH),
    *case("unique", either(X, below(2, 9, 2, dtype=None)), either(None, 0), call=lambda x, axis: paddle.unique(x, True, True, True, axis)),
    *case("unique_consecutive", RUNS, True, True, either([], [0]), paddle.int64),
    *case("unique_consecutive", below(2, 9, 2, dtype=None), True, True, [0], paddle.int32),
    *case("bincount", below(6, N, dtype=None), either(None, values(N, dtype="float32"), values(N, dtype="int64")), either(0, 9)),
    *case("histogram", X, None, either(4, 7), either(0.0, -3.0), either(0.0, 3.0), BOTH),
    *case("histogram", X, positive(4, N), 4, -2.0, 2.0, BOTH),
    *case("nonzero", CUBE),
    *case("segment_pool", X, int64([0, 0, 2, 2]), POOLS, results=1),
    *case("send_u_recv", X, SOURCES, TARGETS, POOLS, either([0], [6]), results=1),
    *case("send_ue_recv", X, values(5, N), SOURCES, TARGETS, either("ADD", "MUL"), POOLS, [0], results=1),
    *case("send_uv", X, either(X, values(4, 1)), SOURCES, TARGETS, either("ADD", "MUL")),
    *case("accuracy", values(N, 2), below(4, N, 2), below(4, N, 1)),
    *case("auc", given([[0.2, 0.8], [0.5, 0.5], [0.9, 0.1], [0.4, 0.6]]), int64([[1], [0], [0], [1]]), int64([[0] * 11]), int64([[0] * 11]), None, either("ROC", "PR"), 10, 0),
    *case("shard_index", below(20, N, 1, dtype=None), 20, 3, either(0, 2), -1),
    *case("hash", below(99, 5, 2, dtype=None), call=lambda x: _C_ops.hash(x, 2, 1000, True)),
]  # fmt: skip
