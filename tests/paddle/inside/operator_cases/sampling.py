"""Operators that draw random numbers. Every run starts from the same seed."""

import paddle

from .arguments import BOTH, CPU, DTYPE, N, X, below, between, case, either, given, int64, positive
from .legacy import legacy

SEED = either(0, 7)
CHANCES = between(0.05, 0.95, 4, N)
GRAPH = (int64([3, 1, 2, 0, 3, 1, 0, 2]), int64([0, 3, 5, 6, 8]))
NODES = int64([0, 3])

CASES = [
    *case("uniform", [3, 40], DTYPE, -1.0, 2.0, SEED, CPU),
    *case("gaussian", [3, 40], 1.0, 2.0, SEED, DTYPE, CPU),
    *case("truncated_gaussian_random", [3, 40], 0.5, 2.0, SEED, -1.0, 2.0, DTYPE, CPU),
    *case("randint", -3, 9, [3, 40], DTYPE, CPU),
    *case("randperm", 40, DTYPE, CPU),
    *case("random", X, 0, 9),
    *case("uniform_inplace", X, -1.0, 2.0, SEED, 0, 0, 1.0),
    *case("gaussian_inplace", X, 1.0, 2.0, SEED),
    *case("uniform_random_batch_size_like", X, [-1, 5], 0, 0, -1.0, 2.0, SEED, 0, 0, 1.0, DTYPE),
    *case("exponential_", X, 2.0),
    *case("bernoulli", CHANCES),
    *case("dirichlet poisson standard_gamma", positive(4, N)),
    *case("binomial", below(20, 4, N, dtype=None), CHANCES),
    *case("multinomial", CHANCES, 2, BOTH),
    *case("gumbel_softmax", X, 0.5, BOTH, either(0, -1)),
    *case("dropout", X, None, 0.25, False, either("upscale_in_train", "downgrade_in_infer"), 7, BOTH, results=1),
    *case("rrelu", X, 0.125, 0.5, False, results=1),
    *case("seed", 7, call=legacy("seed", "", attributes="seed")),
    *case("shuffle_batch", X, int64([7]), call=lambda x, seed: paddle._C_ops.shuffle_batch(x, seed, 7)[0].sort(0)),
    *case("class_center_sample", below(20, 6, dtype=None), 20, 9, 0, 0, 1, True, 7),
    *case("graph_sample_neighbors", *GRAPH, NODES, None, None, 9, False, False, results=2, dtypes="int64"),
    *case("graph_khop_sampler", *GRAPH, NODES, None, [9, 9], False, results=4, dtypes="int64"),
    *case("weighted_sample_neighbors", *GRAPH, between(1, 2, 8, dtype="float32"), NODES, None, 9, False, results=2, dtypes="int64"),
    *case("reindex_graph", given([0, 3]), given([3, 1, 2, 0, 2]), given([3, 2], "int32"), None, None),
    *case("tdm_sampler", given([[0], [1]], "int32"), given([[1, 3], [2, 5]], "int32"), given([[1], [2], [3], [4], [5], [6]], "int32"), True, [0, 0], [0, 2, 6], 7, 2, dtypes="int32"),
    *case("nce", X, below(5, 4, 1), between(-1, 1, 5, N), 5, 2, 7, call=legacy("nce", "Input Label Weight", "Cost SampleLogits SampleLabels", "num_total_classes num_neg_samples seed"), results=1),
    *case("empty", call=lambda: paddle.shape(paddle.empty([2, 3])), dtypes="float32"),
]  # fmt: skip
