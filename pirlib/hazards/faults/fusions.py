"""Patterns that the predictor fuses wrongly. Anything between their operators keeps them apart."""

from __future__ import annotations

from pirlib.hazards.marks import CureSite
from pirlib.hazards.onednn import (
    ACTIVATIONS,
    ARITHMETIC,
    CONVOLUTIONS,
    MAKE_BLOCKS,
    ends_a_linear_layer,
    is_convolved,
    is_linear_layer,
    is_parameter,
    is_residual_convolution,
)
from pirlib.hazards.registry import condition, cure
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, Shape
from pirlib.rewriting.matching import Match

_MAX_FUSED_BRANCHES = 6
_CHECK_SHAPES = (*ARITHMETIC, "builtin.combine", "pd_op.while", "cf.yield")
_INFER_SHAPES_AGAIN = (*ACTIVATIONS, "pd_op.matmul", "pd_op.scale")


@cure
def unfused(site: CureSite) -> None:
    """`scale` by 1 stays on oneDNN, so it costs no change of layout."""
    no_bias = Attribute(AttrKind.F32, 0.0)  # The fusions read it as a float32, and crash on a wider one.
    site.wrap_operand(0, lambda x: x.then("scale", site.constant(1, DataType.FLOAT32, (1,), on_cpu=True), bias=no_bias))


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
    """A matmul and an add, unless they are a linear layer, which another pass takes first."""
    if not (add := leaky.fusable(0, "pd_op.add")):
        return False
    return bool(add.fusable(1, "pd_op.matmul") or (add.fusable(0, "pd_op.matmul") and not is_linear_layer(leaky, 0)))


@condition
def follows_a_concat_of_fused_convolutions(activation: Match) -> bool:
    def is_fused(user: Match, operand: int) -> bool:
        if user.fusable(operand, *CONVOLUTIONS):
            return False
        if inner := user.fusable(operand, *ACTIVATIONS):
            user, operand = inner, 0
        return is_convolved(user, operand) or is_residual_convolution(user, operand)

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
def adds_a_vector_to_a_convolution(add: Match) -> bool:
    """The vector runs along the last axis, and is taken for a bias of the channels."""
    return len(add.input_shape(1)) == 1 and is_parameter(add, 1) and bool(add.fusable(0, *MAKE_BLOCKS))


@condition
def reshapes_a_product(add: Match) -> bool:
    """The fused operator keeps the shape that oneDNN gives the product, in which a vector is a matrix."""
    for index in (0, 1):
        matmul = add.fusable(index, "pd_op.matmul")
        if matmul and (add.is_broadcast(index) or _takes_a_vector(matmul)):
            return True
    return False


def _takes_a_vector(matmul: Match) -> bool:
    return 1 in (len(matmul.input_shape(0)), len(matmul.input_shape(1)))


@condition
def broadcasts_the_dividend(divide: Match) -> bool:
    """oneDNN broadcasts only its second operand, so Paddle swaps the two, and forgets that it did."""
    return divide.is_broadcast(0)


@condition
def merges_heads_before_an_addition(reshape: Match) -> bool:
    """Matmul, transpose and reshape are fused, and then the addition too, which so comes before the transpose."""
    if [user.name for user in reshape.editor.graph.users(reshape.op.results[0])] != ["pd_op.add"]:
        return False
    transpose = reshape.fusable(0, "pd_op.transpose")
    return bool(transpose and transpose.fusable(0, "pd_op.matmul") and len(reshape.shape(reshape.op.results[0])) == 3)


@condition
def ends_a_near_shuffle(reshape: Match) -> bool:
    """It is taken for a channel shuffle, which gives the shape that went in."""
    transpose = reshape.fusable(0, "pd_op.transpose")
    first = transpose and transpose["perm"] == [0, 2, 1, 3, 4] and transpose.fusable(0, "pd_op.reshape")
    if not first:
        return False
    before = first.input_shape(0)
    after = reshape.shape(reshape.op.results[0])
    return len(before) == len(after) == 4 and _conflict(before, after)


def _conflict(one: Shape, other: Shape) -> bool:
    return any(a != b and DYNAMIC not in (a, b) for a, b in zip(one, other, strict=True))


@condition
def misdeclares_a_squeezed_tensor(transpose: Match) -> bool:
    """The fused operator declares the rank from before the squeeze, which fails where a later pass checks it."""
    if not (squeeze := transpose.fusable(0, "pd_op.squeeze")):
        return False
    if len(squeeze.integers_behind(1) or ()) > len(squeeze.input_shape(0)) - len(transpose.input_shape(0)):
        return True  # It also insists that each axis has size 1.
    pending = [transpose.op]
    for op in pending:
        for user in transpose.editor.graph.users(op.results[0]):
            match = transpose.at(user)
            is_bias = bool(match and user.name == "pd_op.add" and ends_a_linear_layer(match))
            if user.name in _CHECK_SHAPES and not is_bias:
                return True
            if match and user not in pending and (is_bias or user.name in _INFER_SHAPES_AGAIN):
                pending.append(user)
    return False
