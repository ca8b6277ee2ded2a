"""What OpenVINO gets right in each operator alone, and wrong once its optimiser has fused them."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.activations import USUAL_THRESHOLD
from pirlib.rewrites.predictor.dependence import varies
from pirlib.rewrites.predictor.onednn import is_convolved, may_be_blocked
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import flattened, gathered, is_static, listed, reshaped, size_of, zeros
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, rewrite, wrapper
from pirlib.rewriting.site import Site


@condition
def swaps_as_many_heads_as_tokens(transpose: Match) -> bool:
    shape = transpose.input_shape(0)
    if len(shape) != 4 or not is_static(shape) or not shape[1] == shape[2] > 1:
        return False
    return [axis % 4 for axis in transpose["perm"]] == [0, 2, 1, 3] and bool(transpose.made_by(0, "pd_op.matmul"))


@rewrite
def swapped_by_gathering(site: Site) -> Tensor:
    x = site.input(0)
    size = x.shape[1]
    order = listed([head * size + token for token in range(size) for head in range(size)], DataType.INT64, site)
    return reshaped(gathered(flattened(x, 1, 2), 1, order), x.shape)


@condition
def may_spread_over_a_stack_of_weights(matmul: Match) -> bool:
    """As with the experts of a mixture."""
    x, stack = matmul.input_shape(0), matmul.input_shape(1)[:-2]
    is_spread = x[:-2] != stack and set(stack) - {1} and is_static(stack) and not is_static(x)
    return bool(is_spread) and not varies(matmul.op.operands[1], matmul.editor)


@wrapper
def with_a_factor_for_each(site: Site) -> Tensor:
    x, stack = site.inputs()
    return site.again(x * site.constant(1, x.dtype, (*stack.shape[:-2], 1, 1)))


@condition
def may_become_a_mish_beside_a_product(tanh: Match) -> bool:
    """After a convolution, it is fused into that."""
    softplus = tanh.made_by(0, "pd_op.softplus")
    if not softplus or (softplus["beta"], softplus["threshold"]) != (1, USUAL_THRESHOLD):
        return False
    return bool(tanh.editor.find("pd_op.matmul")) and not may_be_blocked(softplus, 0)


@rewrite
def as_a_ratio_of_exponentials(site: Site) -> Tensor:
    """The tanh of a softplus."""
    softplus = site.made_by(0, "pd_op.softplus")
    assert softplus
    power = site.tensor(softplus.op.operands[0], "the input").at_most(USUAL_THRESHOLD).then("exp")
    numerator = power * (power + 2)
    return numerator / (numerator + 2)


@condition
def spreads_one_image_beside_a_convolution(add: Match) -> bool:
    """A bias, or any other constant, is fused rightly."""
    x, y = add.input_shape(0), add.input_shape(1)
    if not len(x) == len(y) == 4 or {x[0], y[0]} != {1, DYNAMIC}:
        return False
    one = int(y[0] == 1)
    return is_convolved(add, one) or (is_convolved(add, 1 - one) and varies(add.op.operands[one], add.editor))


@wrapper
def with_an_image_for_each(site: Site) -> list[Tensor]:
    """OpenVINO would optimise a broadcast away."""
    one, batch = sorted(site.inputs(), key=lambda x: x.shape[0] != 1)
    copies = gathered(one, 0, zeros([size_of(batch, 0)], DataType.INT64, site))
    return site.emit_again([batch, copies], [site.output_type()])
