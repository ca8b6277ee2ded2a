"""Patterns that the predictor fuses wrongly. A second reader of a value keeps its operators apart."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.predictor.dependence import varies
from pirlib.rewrites.predictor.onednn import (
    ACTIVATIONS,
    ARITHMETIC,
    CONVOLUTIONS,
    MAKE_BLOCKS,
    ends_a_linear_layer,
    is_convolved,
    is_fused_product,
    is_linear_layer,
    is_residual_convolution,
    surely_ends_a_linear_layer,
)
from pirlib.rewrites.predictor.sizes import may_be_broadcast
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, cure

_MAX_FUSED_BRANCHES = 6
_MAX_FUSED_RANK = 6
_MAX_LINEAR_RANK = 4
_NEGLECTED_BIAS = 1.001e-6
_COMPARE_TYPES = ("builtin.combine", "pd_op.while", "cf.yield")
_TAKE_A_NUMBER = ("pd_op.scale", "pd_op.clip", "pd_op.clip_")
_RESHAPES = ("pd_op.reshape", "pd_op.unsqueeze")
_INFER_SHAPES_AGAIN = (*ARITHMETIC, *MAKE_BLOCKS, "pd_op.matmul", "pd_op.batch_norm_", "pd_op.scale", "pd_op.softplus")


@cure
def unfused(site: CureSite) -> None:
    """No fusion takes in a value that has a second reader. This one is dead, so the predictor then drops it."""
    for x in site.inputs() if site.op.name == "pd_op.add" else [site.input(0)]:
        require(not x.dtype.is_half, "3.0.0 cannot take the shape of a half tensor")
        site.emit("shape64", [x], DataType.INT64, (x.rank,))


def _concatenated(activation: Match) -> list[tuple[Match, int]]:
    """Return the branches of a concat before the activation, if they are few enough to be fused."""
    concat = activation.fusable(0, "pd_op.concat")
    branches = concat and concat.made_by(0, "builtin.combine")
    if not branches or len(branches.op.operands) > _MAX_FUSED_BRANCHES:
        return []
    return [(branches, index) for index in range(len(branches.op.operands))]


@condition
def fuses_into_convolution(leaky: Match) -> bool:
    """After a convolution, with or without a residual, or after a concat of bare ones."""
    if not leaky["negative_slope"] > 0:
        return False
    if is_convolved(leaky, 0) or is_residual_convolution(leaky, 0):
        return True
    branches = _concatenated(leaky)
    return bool(branches) and all(user.fusable(index, *CONVOLUTIONS) for user, index in branches)


@condition
def fuses_into_matmul(leaky: Match) -> bool:
    """Into one that was fused before: with what is around it, or with an add, unless the two are a linear layer."""
    if not (add := leaky.fusable(0, "pd_op.add")):
        return is_fused_product(leaky, 0)
    if surely_ends_a_linear_layer(add):
        return False
    return any(add.fusable(index, "pd_op.matmul") or is_fused_product(add, index) for index in (0, 1))


@condition
def follows_a_concat_of_fused_convolutions(activation: Match) -> bool:
    def is_fused(user: Match, operand: int) -> bool:
        if user.fusable(operand, *CONVOLUTIONS):
            return False
        if inner := user.fusable(operand, *ACTIVATIONS):
            user, operand = inner, 0
        return is_convolved(user, operand) or is_residual_convolution(user, operand)

    if first := activation.fusable(0, *ACTIVATIONS):  # It has moved into the branches by now.
        branches = _concatenated(first)
        return bool(branches) and all(is_convolved(user, index) for user, index in branches)
    branches = _concatenated(activation)
    return bool(branches) and all(is_fused(user, index) for user, index in branches)


@condition
def scales_a_linear_layer_again(scale: Match) -> bool:
    """Both factors are fused into the layer, where the second replaces the first."""
    first = scale.fusable(0, "pd_op.scale")
    if not first or first["bias"] or scale["bias"]:
        return False
    return is_linear_layer(first.fusable(0, *ACTIVATIONS) or first, 0)


@condition
def activates_a_linear_layer_again(activation: Match) -> bool:
    """Both are fused into the layer, where the second replaces the first."""
    first = activation.fusable(0, *ACTIVATIONS)
    return first is not None and is_linear_layer(first, 0)


@condition
def follows_a_grouped_deconvolution(norm: Match) -> bool:
    deconvolution = norm.fusable(0, "pd_op.conv2d_transpose")
    return bool(deconvolution and deconvolution["groups"] != 1)


@condition
def adds_an_epsilon_to_a_product(scale: Match) -> bool:
    """The factor is folded into the weights, and so small a bias is taken for none."""
    if not scale.fusable(0, "pd_op.matmul", "pd_op.scale") or not 0 < abs(scale["bias"]) <= _NEGLECTED_BIAS:
        return False
    while earlier := scale.fusable(0, "pd_op.scale"):
        scale = earlier
    return bool(scale.fusable(0, "pd_op.matmul"))


@condition
def is_fused_before_it_is_truncated(full: Match) -> bool:
    """A fusion takes a factor or a bound from the attribute, which can have a fraction that the integer lacks."""
    if not full["value"] % 1:
        return False
    return any(user.name in _TAKE_A_NUMBER for user in full.editor.graph.users(full.op.results[0]))


@condition
def follows_its_quantiser(dequantiser: Match) -> bool:
    """The pair is dropped before all fusions, which so meet neighbours that no other rule sees."""
    return bool(dequantiser.fusable(0, "pd_op.quantize_linear"))


@condition
def adds_a_false_bias_to_a_convolution(add: Match) -> bool:
    """A constant of a lower rank runs along the last axes, and is taken for a bias of the channels."""
    if not add.made_by(0, *MAKE_BLOCKS, "pd_op.batch_norm_", "pd_op.add"):
        return False
    shape = add.input_shape(1)
    is_bias_like = len(shape) == 1 or (1 < len(shape) < len(add.input_shape(0)) and {shape[0], *shape[2:]} == {1})
    return is_bias_like and is_convolved(add, 0, MAKE_BLOCKS) and not varies(add.op.operands[1], add.editor)


@condition
def may_broadcast_a_residual(add: Match) -> bool:
    """The convolution writes over the residual, if the two are declared alike."""
    if not (is_convolved(add, 0) or is_convolved(add, 1)):
        return False
    return add.input_shape(0) == add.input_shape(1) and may_be_broadcast(add, 0)


@condition
def follows_a_product_between_reshapes(add: Match) -> bool:
    """All of it becomes one `fc`, without the last reshape."""
    reshapes = (add.fusable(index, "pd_op.reshape") for index in (0, 1))
    products = [reshape.fusable(0, "pd_op.matmul") for reshape in reshapes if reshape]
    return any(matmul and all(matmul.made_by(index, "pd_op.reshape") for index in (0, 1)) for matmul in products)


@condition
def is_taken_for_self_attention(softmax: Match) -> bool:
    """With AVX-512, any three slices of one tensor pass for queries, keys and values, and any axis for the last."""
    scores = softmax.fusable(0, "pd_op.matmul")
    keys = scores and scores.fusable(1, "pd_op.transpose")
    return bool(scores and keys and scores.made_by(0, "pd_op.slice") and keys.made_by(0, "pd_op.slice"))


@condition
def is_fused_into_another_shape(reshape: Match) -> bool:
    """The fused operator inserts axes in ascending order, from the front. It reshapes no vector, and to no scalar."""
    if not _is_fused_reshape(reshape):
        return is_linear_layer(_before_scale_and_activation(reshape), 0) and not reshape.shape(reshape.op.results[0])
    if len(reshape.input_shape(0)) < 2 or not 0 < len(reshape.shape(reshape.op.results[0])) <= _MAX_FUSED_RANK:
        return True
    axes = reshape.numbers(1) or []
    return reshape.op.name == "pd_op.unsqueeze" and len(axes) > 1 and (min(axes) < 0 or axes != sorted(set(axes)))


@condition
def ends_a_linear_layer_of_many_axes(add: Match) -> bool:
    is_large = add.made_by(0, "pd_op.matmul") and len(add.input_shape(0)) > _MAX_LINEAR_RANK
    return bool(is_large) and ends_a_linear_layer(add)


@condition
def rearranges_a_factor_of_another_rank(transpose: Match) -> bool:
    matmul = transpose.fusable(0, "pd_op.reshape") and transpose.only_user("pd_op.matmul")
    return bool(matmul and len(matmul.input_shape(0)) != len(matmul.input_shape(1)))


@condition
def gives_a_factor_odd_strides(transpose: Match) -> bool:
    """With AVX-512, oneDNN misreads the strides for some sizes, if the batch moves or the last axis has size 1."""
    if not (transpose.fusable(0, "pd_op.reshape") and transpose.only_user("pd_op.matmul")):
        return False
    shape = transpose.input_shape(0)
    batch = [axis % len(shape) for axis in transpose["perm"][:-2]]
    moves_the_batch = batch != sorted(batch) or (bool(batch) and 0 not in batch)
    return moves_the_batch or shape[-1] in (1, DYNAMIC)


@condition
def merges_heads_before_an_addition(reshape: Match) -> bool:
    """Matmul, transpose and reshape are fused, and then the addition too, which so comes before the transpose."""
    transpose = reshape.fusable(0, "pd_op.transpose")
    if not transpose or len(reshape.shape(reshape.op.results[0])) != 3:
        return False
    return bool(reshape.only_user("pd_op.add") and transpose.fusable(0, "pd_op.matmul"))


@condition
def ends_a_near_shuffle(reshape: Match) -> bool:
    """It is taken for a channel shuffle, which gives the shape that went in."""
    transpose = reshape.fusable(0, "pd_op.transpose")
    first = transpose and transpose.fusable(0, "pd_op.reshape")
    if not transpose or not first or len(perm := transpose["perm"]) != 5 or (perm[0], *perm[3:]) != (0, 3, 4):
        return False
    before, split, after = first.input_shape(0), transpose.input_shape(0), reshape.shape(reshape.op.results[0])
    is_a_shuffle = perm[1] == 2 and before == after == (split[0], split[1] * split[2], *split[3:])
    return len(before) == len(after) == 4 and not (is_a_shuffle and before.count(DYNAMIC) <= 1)


@condition
def misdeclares_a_squeezed_tensor(transpose: Match) -> bool:
    """The fused operator declares the rank from before the squeeze. Nearly all other fusions come after this one."""
    if not (squeeze := transpose.fusable(0, "pd_op.squeeze")):
        return False
    if len(squeeze.numbers(1) or ()) > len(squeeze.input_shape(0)) - len(transpose.input_shape(0)):
        return True  # It also insists that each axis has size 1.
    readers = transpose.editor.graph.users(transpose.op.results[0])
    return any(reader.name in _INFER_SHAPES_AGAIN for reader in readers) or _has_its_type_checked(transpose)


@condition
def misdeclares_a_reshaped_tensor(reshape: Match) -> bool:
    """The fused operator declares the shape from before the reshape or unsqueeze."""
    return _is_fused_reshape(reshape) and _has_its_type_checked(reshape)


def _before_scale_and_activation(reader: Match) -> Match:
    scaled = reader.fusable(0, "pd_op.scale") or reader
    return scaled.fusable(0, *ACTIVATIONS) or scaled


def _is_fused_reshape(reshape: Match) -> bool:
    before = reshape.fusable(0, "pd_op.transpose") or _before_scale_and_activation(reshape).fusable(0, "pd_op.multiply")
    if not before or not (sizes := reshape.made_by(1, "pd_op.full_int_array")):
        return False
    return reshape.op.name == "pd_op.unsqueeze" or (before.op.name == "pd_op.transpose" and 0 not in sizes["value"])


def _has_its_type_checked(match: Match) -> bool:
    """By an operator that holds a copy of the type, or by the fusion of a reader with a reshape, which comes last."""
    for reader in filter(None, map(match.at, match.editor.graph.users(match.op.results[0]))):
        if reader.op.name in _COMPARE_TYPES:
            return True
        last = _end_of_linear_layer(reader) or reader
        reshape = last.only_user(*_RESHAPES)
        if reshape and (last is not reader or _is_fused_reshape(reshape)):
            return True
    return False


def _end_of_linear_layer(matmul: Match) -> Match | None:
    add = matmul.only_user("pd_op.add")
    if not add or not ends_a_linear_layer(add):
        return None
    activated = add.only_user(*ACTIVATIONS) or add
    return activated.only_user("pd_op.scale") or activated
