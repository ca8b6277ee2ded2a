"""Products, decompositions and Fourier transforms."""

import numpy as np
import paddle
from paddle import _C_ops

from .arguments import BOTH, Input, N, X, case, either, given, ordinary, smooth, values


def _regular(random, shape):
    return random.uniform(-1, 1, shape) + np.diag(np.arange(shape[-1]) + 3.0)[::-1]


def _definite(random, shape):
    root = _regular(random, shape)
    return root @ root.swapaxes(-1, -2) / 4


REGULAR = either(Input((4, 4), _regular), Input((2, 4, 4), _regular))
DEFINITE = Input((2, 4, 4), _definite)
DEFICIENT = Input((4, 4), lambda random, _: np.outer(*[ordinary(random, 4).round()] * 2))
OBLONG = either(smooth(5, 3), smooth(2, 3, 5))
NORMS = either("backward", "ortho", "forward")
REAL = "float32 float64"

CASES = [
    *case("matmul", values(2, 4, 4), either(values(4, 4), values(3, 1, 4, 4)), BOTH, BOTH),
    *case("matmul", X, either(values(N, 5), values(N)), False, False),
    *case("matmul_with_flatten", values(2, 3, 4), values(12, N), 1, 1),
    *case("fc", X, values(N, 5), either(None, values(5)), 1, either("", "relu"), False),
    *case("linear_v2", X, values(N, 5), values(5), False),
    *case("bmm", values(2, 3, N), values(2, N, 4)),
    *case("mv", X, values(N)),
    *case("dot", X, X),
    *case("kron", X, either(values(2, 2), values(2))),
    *case("cross", values(3, 3), values(3, 3), either(0, -1, 9)),
    *case("addmm", either(values(4, 2), values(2), values(4, 1)), X, values(N, 2), either(1.0, 0.0, -0.5), 2.0),
    *case("baddbmm", either(values(2, 3, 4), values(3, 4)), values(2, 3, N), values(2, N, 4), either(1.0, -0.5), 2.0),
    *case("multi_dot", [X, values(N, 2), values(2, 5)]),
    *case("einsum", either("ij,jk->ik", "ij,ij->", "ii,ij->j", "...j,kj", "ij,kl->lijk"), values(3, 3), values(3, 3), call=paddle.einsum),
    *case("bilinear", X, values(4, 2), values(3, N, 2), either(None, values(1, 3))),
    *case("det inverse slogdet slogdet_v2", REGULAR),
    *case("matrix_power", REGULAR, either(0, 3, -2)),
    *case("solve", REGULAR, either(values(4, N), values(4))),
    *case("triangular_solve", DEFINITE, values(4, N), BOTH, BOTH, BOTH),
    *case("cholesky", DEFINITE, BOTH),
    *case("cholesky_solve", values(4, N), DEFINITE, BOTH),
    *case("lu", either(*REGULAR.options, *OBLONG.options), True),
    *case("lu_unpack", OBLONG, call=lambda x: _C_ops.lu_unpack(*_C_ops.lu(x, True)[:2], True, True)),
    *case("lu_solve", values(4, 2), REGULAR.options[0], either("N", "T"), call=lambda b, x, how: _C_ops.lu_solve(b, *_C_ops.lu(x, True)[:2], how)),
    *case("qr", OBLONG, either("reduced", "complete")),
    *case("svd", OBLONG, BOTH),
    *case("svdvals", OBLONG),
    *case("eig eigvals", REGULAR),
    *case("eigh", DEFINITE, either("L", "U"), dtypes=REAL),
    *case("eigvalsh", DEFINITE, either("L", "U"), BOTH, results=1),
    *case("lstsq", OBLONG.options[0], values(5, 2), 1e-6, either("gels", "gelsd", "gelss", "gelsy"), results=1),
    *case("matrix_rank", either(DEFICIENT, DEFINITE), 3.0, BOTH, BOTH),
    *case("matrix_rank_tol", either(DEFICIENT, DEFINITE), given([3.0]), False, BOTH),
    *case("matrix_rank_atol_rtol", either(DEFICIENT, DEFINITE), given([3.0]), either(None, given([0.5])), BOTH),
    *case("spectral_norm", smooth(4, 4), smooth(4), smooth(4), either(0, 1), either(1, 3), 1e-12),
    *case("fft_c2c", smooth(4, N), either([1], [0, 1]), NORMS, BOTH),
    *case("fft_r2c", smooth(4, N), either([1], [0, 1]), NORMS, BOTH, BOTH),
    *case("fft_c2r", smooth(4, 5), either([1], [0, 1]), NORMS, BOTH, either(8, 9)),
    *case("stft", smooth(2, 24), smooth(8), 8, either(2, 3), BOTH, BOTH),
]  # fmt: skip
