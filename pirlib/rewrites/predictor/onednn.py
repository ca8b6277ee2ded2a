"""What the default predictor gives to oneDNN, and the patterns that it fuses on the way."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation
from pirlib.rewrites.predictor.dependence import varies
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.effects import out_of_place_name
from pirlib.rewriting.formulas import listed
from pirlib.rewriting.matching import Match, require
from pirlib.targets.release import Release


def _named(names: str) -> tuple[str, ...]:
    return tuple(f"pd_op.{name}" for name in names.split())


CONVOLUTIONS = _named("conv2d depthwise_conv2d")
ARITHMETIC = _named("add subtract multiply divide")
ACTIVATIONS = _named(
    "abs abs_ clip clip_ gelu hardsigmoid hardswish leaky_relu leaky_relu_ mish relu relu_ relu6 sigmoid sigmoid_ "
    "sqrt sqrt_ swish tanh tanh_"
)
"""Those that fuse into the operator before them."""

# The `onednn_op` dialect, which is the same in all releases. `full` is left out, since it is folded.
_OPERATORS = frozenset(CONVOLUTIONS + ACTIVATIONS).union(
    _named("add add_n batch_norm bilinear_interp cast concat conv2d_transpose conv3d divide elu exp expand flatten"),
    _named("gaussian layer_norm legacy_matmul log_softmax lrn matmul matmul_with_flatten max mean min multiply"),
    _named("nearest_interp pad pad3d pool2d prelu reshape round scale shuffle_channel slice softmax softplus split"),
    _named("shape split_with_num squeeze stack subtract sum transpose"),
)
MAKE_BLOCKS = CONVOLUTIONS + _named("conv2d_transpose conv3d")
_UNDO_BLOCKS = _named("flatten matmul reshape squeeze transpose")
_DTYPES = (DataType.FLOAT32, DataType.BFLOAT16, DataType.INT8, DataType.UINT8, None)
"""None stands for an operator without operands."""
_MAX_TILED_RANK = 6


def is_onednn_operator(name: str) -> bool:
    return out_of_place_name(name) in _OPERATORS


def runs_on_onednn(op: Operation, near: Match) -> bool:
    """Paddle goes by the operator's name and the dtype of its first operand."""
    return is_onednn_operator(op.name) and Match(op, near.editor, near.release).kernel_dtype() in _DTYPES


def may_stay_plain(name: str, release: Release) -> bool:
    """Some that oneDNN has get there only as part of a fusion, or not at all."""
    if name == "pd_op.divide":
        return not release.is_before("3.3.0")
    return name in ("pd_op.expand", "pd_op.hardsigmoid") or not is_onednn_operator(name)


def may_come_from_onednn(operand: Operand, near: Match) -> bool:
    """Control flow passes on whatever it is given."""
    producer = near.editor.graph.producer(operand)
    if producer and producer.name in ("builtin.split", "builtin.slice") and producer.operands:
        producer = near.editor.graph.producer(producer.operands[0])
    if producer is None or producer.name == "pd_op.while":
        return near.dtype(operand) is DataType.FLOAT32
    return runs_on_onednn(producer, near)


def plain_copy(x: Tensor) -> Tensor:
    """`fmax` has no oneDNN kernel and no in-place twin, so its result has a plain layout and memory of its own."""
    if x.dtype in x.builder.release.signatures["pd_op.fmax"].cpu:
        return x.then("fmax", x)
    return tiled_once(x)


def tiled_once(x: Tensor) -> Tensor:
    """A plain copy too, in any dtype. Its counts are an `assign_value`, so constant folding leaves it alone."""
    require(x.rank <= _MAX_TILED_RANK, "it has too many axes")
    has_kernel = x.dtype in x.builder.release.signatures["pd_op.tile"].cpu
    tiled = x if has_kernel else x.cast(DataType.FLOAT64)
    return tiled.then("tile", listed([1] * x.rank, DataType.INT64, x.builder)).cast(x.dtype)


def is_convolved(user: Match, operand: int, names: tuple[str, ...] = CONVOLUTIONS) -> bool:
    """A convolution with an optional bias and batch norm, in that order."""
    if norm := user.fusable(operand, "pd_op.batch_norm_"):
        user, operand = norm, 0
    bias = user.fusable(operand, "pd_op.add")
    if bias:
        return bool(bias.fusable(0, *names)) and not varies(bias.op.operands[1], bias.editor)
    return bool(user.fusable(operand, *names))


def is_residual_convolution(user: Match, operand: int) -> bool:
    add = user.fusable(operand, "pd_op.add")
    if not add or add.input_shape(0) != add.input_shape(1):
        return False
    return is_convolved(add, 0) or is_convolved(add, 1)


def is_linear_layer(user: Match, operand: int) -> bool:
    """A matmul by a matrix, without transposes, and a bias. It becomes one `fc`."""
    add = user.fusable(operand, "pd_op.add")
    return add is not None and ends_a_linear_layer(add)


def ends_a_linear_layer(add: Match) -> bool:
    matmul = add.fusable(0, "pd_op.matmul")
    if not matmul or matmul["transpose_x"] or matmul["transpose_y"] or _keeps_a_factor(matmul):
        return False
    x = matmul.input_shape(0)
    weight = matmul.input_shape(1)
    return len(x) >= 2 and weight[:-1] == x[-1:] and add.input_shape(1) in (weight[1:], (1, *weight[1:]))


def surely_ends_a_linear_layer(add: Match | None) -> bool:
    """For rules that spare one."""
    return add is not None and ends_a_linear_layer(add) and not is_fused_product(add, 0)


def is_fused_product(user: Match, operand: int) -> bool:
    """A matmul that is fused with the operators around it, before linear layers are looked for."""
    if matmul := user.fusable(operand, "pd_op.matmul"):
        return _takes_in_a_factor(matmul)
    if scale := user.fusable(operand, "pd_op.scale"):
        return bool(scale.fusable(0, "pd_op.matmul"))
    reshape = user.fusable(operand, "pd_op.reshape")
    transpose = reshape and reshape.fusable(0, "pd_op.transpose")
    return bool(transpose and transpose.fusable(0, "pd_op.matmul"))


def _keeps_a_factor(matmul: Match) -> bool:
    """Scales between two products may go into the first one's weights instead."""
    earlier = matmul
    while scale := earlier.fusable(0, "pd_op.scale"):
        earlier = scale
    return _takes_in_a_factor(matmul) and (earlier is matmul or not earlier.fusable(0, "pd_op.matmul"))


def _takes_in_a_factor(matmul: Match) -> bool:
    """It takes in a positive scale, or a reshape and a transpose."""
    for index in (0, 1):
        scale = matmul.fusable(index, "pd_op.scale")
        if scale and not scale["bias"] and (scale.number(1) or 0) > 0:
            return True
        transpose = matmul.fusable(index, "pd_op.transpose")
        reshape = transpose and transpose.fusable(0, "pd_op.reshape")
        if reshape and reshape.made_by(1, "pd_op.full_int_array"):
            return True
    return False


def may_be_blocked(user: Match, operand: int) -> bool:
    """A convolution lays out its result in blocks of channels that suit the CPU, and most operators keep them."""
    graph = user.editor.graph
    pending = [user.op.operands[operand]]
    seen = set()
    for value in pending:
        producer = graph.producer(value)
        if not producer or producer in seen or (user.dtype(value) and len(user.shape(value)) < 4):
            continue
        seen.add(producer)
        if producer.name in MAKE_BLOCKS:
            return True
        if producer.name.startswith("builtin.") or producer.name == "pd_op.while" or _keeps_blocks(producer, user):
            pending += producer.operands
    return False


def _keeps_blocks(op: Operation, near: Match) -> bool:
    return runs_on_onednn(op, near) and out_of_place_name(op.name) not in _UNDO_BLOCKS
