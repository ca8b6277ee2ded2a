"""Operators on sparse tensors. Feeds and results are dense, so each case converts on both sides.

Only the COO format: Paddle crashes on an export that makes a CSR tensor.
"""

import paddle
from paddle import _C_ops

from .arguments import BOTH, DTYPE, Input, N, between, case, either, int64, ordinary, positive, values

FLOATS = "float32 float64"


def holed(*shape, draw=ordinary):
    return Input(shape, lambda random, size: draw(random, size) * (random.random(size) < 0.6))


def coo(x):
    return _C_ops.sparse_to_sparse_coo(x, x.ndim)


def dense(x):
    return x if x.is_dense_tensor_type() else _C_ops.sparse_to_dense(x)


def sparse_case(names, *arguments, at=(0,), dtypes=FLOATS):
    """The arguments at the positions `at` become sparse."""

    def calling(name):
        def call(*given):
            operands = [coo(operand) if index in at else operand for index, operand in enumerate(given)]
            return dense(getattr(_C_ops, f"sparse_{name}")(*operands))

        return call

    return [
        one for name in names.split() for one in case(f"sparse_{name}", *arguments, call=calling(name), dtypes=dtypes)
    ]


def coalesced(indices, numbers):
    return dense(_C_ops.sparse_coalesce(_C_ops.sparse_sparse_coo_tensor(numbers, indices, [3, 3])))


MATRIX = holed(4, N)
NUMBERS = f"{FLOATS} int32 int64"

CASES = [
    *sparse_case("abs asinh atan expm1 isnan relu relu6 sin sinh square tan tanh values to_dense", MATRIX),
    *sparse_case("asin atanh log1p sqrt", holed(4, N, draw=between(0, 0.9).draw)),
    *sparse_case("indices", MATRIX),
    *sparse_case("leaky_relu pow divide_scalar", MATRIX, 2.0),
    *sparse_case("scale", MATRIX, 2.0, 0.5, BOTH),
    *sparse_case("cast", MATRIX, paddle.int32, paddle.float64),
    *sparse_case("full_like", MATRIX, 1.5, DTYPE),
    *sparse_case("softmax", MATRIX, -1),
    *sparse_case("sum", MATRIX, either([], [-1]), DTYPE, BOTH, dtypes=NUMBERS),
    *sparse_case("reshape", MATRIX, [2, -1]),
    *sparse_case("transpose", MATRIX, [1, 0]),
    *sparse_case("slice", MATRIX, [0], either([1], [-3]), [3]),
    *sparse_case("add subtract multiply", MATRIX, MATRIX, at=(0, 1), dtypes=NUMBERS),
    *sparse_case("divide", MATRIX, positive(4, N), at=(0, 1)),
    *sparse_case("mask_as", values(4, N), MATRIX, at=(1,)),
    *case("sparse_coalesce", int64([[2, 0, 2], [1, 1, 1]]), values(3), call=coalesced, dtypes=NUMBERS),
]  # fmt: skip
