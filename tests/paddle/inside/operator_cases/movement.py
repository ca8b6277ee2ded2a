"""Operators that reshape, index and copy."""

import paddle
from paddle import _C_ops

from .arguments import BOTH, CUBE, IMAGES, N, X, below, case, either, int32, int64, mask, values
from .legacy import legacy

AXIS = either(0, -1)
ROWS = either(int64([2, 0, 2]), int32([1]), int64([-1, 0]))
LAYOUT = either("NCHW", "NHWC")
REDUCTIONS = either("assign", "add", "mul", "mean", "amax", "amin")


def array_of(*tensors):
    return paddle.tensor.create_array(tensors[0].dtype, list(tensors))


def stacked(array):
    return _C_ops.array_to_tensor(array, 0, True)[0]


CASES = [
    *case("reshape", CUBE, either([-1], [0, -1], [2, 6, -1])),
    *case("legacy_reshape", CUBE, [0, -1], call=legacy("reshape", "X", attributes="shape"), dtypes="float32 int64"),
    *case("flatten", CUBE, either(0, 1), either(1, -1)),
    *case("squeeze", values(1, N, 1), either([], [0], [-1], [1])),
    *case("unsqueeze", X, either([0], [-1, 1])),
    *case("transpose trans_layout", CUBE, either([2, 0, 1], [0, 2, 1])),
    *case("flip reverse", CUBE, either([0], [-1, 1])),
    *case("roll", X, either([1], [-5]), either([], [0], [-1])),
    *case("tile", X, either([2], [2, 1, 3])),
    *case("expand", values(1, N), either([3, -1], [2, 2, -1])),
    *case("expand_as", values(1, N), X, call=paddle.expand_as),
    *case("broadcast_tensors", [values(1, N), values(4, 1)]),
    *case("meshgrid", [values(2), values(N)]),
    *case("concat stack", [X, X], AXIS),
    *case("split", X, either([1, 3], [-1, 1, 1]), 0),
    *case("split_with_num", X, 2, 0),
    *case("unbind", values(2, 3), AXIS),
    *case("unstack", values(3, 3), AXIS, 3),
    *case("partial_concat", [X, X], 1, either(-1, 2), call=legacy("partial_concat", "X", attributes="start_index length")),
    *case("partial_sum", [X, X], 1, either(-1, 2), call=legacy("partial_sum", "X", attributes="start_index length")),
    *case("slice", CUBE, [1], either([1], [-3], [-9]), either([-1], [99]), [1], []),
    *case("strided_slice", CUBE, [1], either([0], [-3]), either([-1], [99]), either([1], [2])),
    *case("strided_slice", CUBE, [1], either([3], [-1], [99]), either([0], [-4], [-5], [-99]), either([-1], [-2])),
    *case("crop", X, either([2, 2], [2, -1]), [1, 1]),
    *case("set_value", X, either([0], [-3]), either([-1], [9]), either([1], [2]), [0], [], [], [1], [1.7]),
    *case("set_value", X, either([3], [-1]), either([0], [-9]), either([-1], [-2]), [0], [], [], [1], [1.7]),
    *case("set_value_with_tensor", X, either(values(N), values(2, N), values()), [0], [4], [2], [0], [], []),
    *case("set_value_with_tensor", X, values(2, N), [3], either([0], [-9]), [-2], [0], [], []),
    *case("set", X, values(12), [2, 3], [3, 1], 0),
    *case("view_shape", values(2, 4), [2, 4]),
    *case("view_slice", values(8), 1, 5),
    *case("as_complex", values(N, 2)),
    *case("as_real", X),
    *case("gather index_select", X, ROWS, either(0, 1, -1)),
    *case("gather_nd", CUBE, either(below(3, 5, 2), below(3, 2, 2, 3), int64([[-1, -2]]))),
    *case("index_sample", X, below(3, 4, 5)),
    *case("take_along_axis", values(4, 5), either(below(3, 4, 3), int64([[-1, 0, -2]])), either(0, 1)),
    *case("put_along_axis", X, below(3, 4, 3), values(4, 3), either(0, 1), REDUCTIONS, BOTH),
    *case("scatter", X, either(int64([2, 0, 2]), int32([-1, 0, 1])), values(3, N), BOTH),
    *case("scatter_nd_add", X, either(below(4, 5, 1), int64([[-1]] * 5)), values(5, N)),
    *case("index_add", X, either(int64([2, 0, 2]), int32([-1, 0, 1])), values(3, N), either(0, -2)),
    *case("index_add", X, int64([2, 0, 2]), values(4, 3), 1),
    *case("index_put", X, [int64([2, 0, 2]), int64([-1, 1, -1])], either(values(3), values(1)), BOTH),
    *case("index_put", X, either([mask(4, N)], [mask(4)], [int64([1, 3])]), values(1), BOTH),
    *case("masked_select", X, either(mask(4, N), mask(N))),
    *case("multiplex", [X, X], below(2, 4, 1, dtype="int32")),
    *case("repeat_interleave", X, 2, AXIS, call=paddle.repeat_interleave),
    *case("repeat_interleave_with_tensor_index", X, int64([1, 0, 2, 3]), 0, call=paddle.repeat_interleave),
    *case("one_hot", below(4, N, dtype=None), 5),
    *case("sequence_mask", below(5, N, dtype=None), either(-1, 3), paddle.int64),
    *case("tril triu", either(X, CUBE), either(-1, 0, 2)),
    *case("diag", either(X, values(N)), either(-1, 0, 2), either(0.0, 1.7)),
    *case("diag_embed", X, either(-1, 0, 2), either(0, -2), either(-1, 1)),
    *case("diagonal trace", CUBE, either(-1, 0, 1), either(0, 2), 1),
    *case("fill_diagonal", either(X, values(7, 3), values(3, 3, 3)), 1.7, either(0, 1, -1), BOTH),
    *case("fill_diagonal_tensor", values(4, 4), values(3), either(1, -1), 0, 1),
    *case("fill_diagonal_tensor", values(3, 2, 3), values(2, 3), 0, either(0, 2), call=lambda x, y, offset, first: _C_ops.fill_diagonal_tensor(x, y, offset, first, 2 - first)),
    *case("pad", X, [1, 0, 2, 1], either(0.0, 1.7)),
    *case("pad3d", values(1, 3, 3, 4, 3), [1, 2, 0, 1, 1, 0], either("constant", "reflect", "replicate", "circular"), 1.5, either("NCDHW", "NDHWC")),
    *case("pixel_shuffle pixel_unshuffle channel_shuffle", values(2, 4, 6, 4), 2, LAYOUT),
    *case("shuffle_channel", IMAGES, 2),
    *case("temporal_shift", values(4, 8, 2, 8), 2, either(0.25, 0.3), LAYOUT),
    *case("unfold", IMAGES, [2, 3], either([1, 1], [2, 1]), either([0, 0, 0, 0], [1, 0, 2, 1]), either([1, 1], [2, 1])),
    *case("fold", values(2, 8, 12), [4, 5], [2, 2], [1, 1], [0, 0, 0, 0], [1, 1]),
    *case("frame", values(9, 9), 4, either(1, 3), AXIS),
    *case("overlap_add", values(4, 5), either(1, 3), AXIS),
    *case("gather_tree", below(9, 3, 2, 2, dtype=None), below(2, 3, 2, 2, dtype=None)),
    *case("array_to_tensor", X, X, AXIS, BOTH, call=lambda x, y, *how: _C_ops.array_to_tensor(array_of(x, y), *how), results=1),
    *case("array_read", X, X, int64([1]), call=lambda x, y, at: _C_ops.array_read(array_of(x, y), at)),
    *case("array_pop", X, X, AXIS, call=lambda x, y, at: _C_ops.array_pop(array_of(x, y), at)),
    *case("assign_array", X, X, call=lambda x, y: stacked(paddle.assign(array_of(x, y)))),
    *case("add_n_array", X, X, call=lambda x, y: stacked(_C_ops.add_n_array([array_of(x, y), array_of(y, y)]))),
    *case("create_array_like", X, X, call=lambda x, y: stacked(_C_ops.create_array_like(array_of(x, y), 1.0))),
    *case("slice_array", X, X, call=lambda x, y: stacked(_C_ops.slice_array(array_of(x, y, x), [1], [3]))),
    *case("slice_array_dense", X, X, call=lambda x, y: _C_ops.slice_array_dense(array_of(x, y), [1])),
]  # fmt: skip
