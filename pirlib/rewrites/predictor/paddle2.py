"""The default predictor of Paddle 2.6.2. Paddle 3's passes descend from its own, so most of their conditions serve."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.dtypes import through
from pirlib.rewrites.predictor.dependence import come_from_the_same_inputs, folded_ids
from pirlib.rewrites.predictor.onednn import (
    ACTIVATIONS,
    ARITHMETIC,
    CONVOLUTIONS,
    MAKE_BLOCKS,
    is_convolved,
    is_linear_layer,
    is_residual_convolution,
)
from pirlib.rewrites.predictor.sizes import may_be_broadcast
from pirlib.rewriting.builder import Input, Tensor
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.formulas import concatenated, filled_like, reshaped, sizes_of, squeezed, unsqueezed
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, rewrite, wrapper
from pirlib.rewriting.site import Site
from pirlib.targets.release import Release

_IN_A_CONVOLUTION = (*CONVOLUTIONS, *ACTIVATIONS, "pd_op.batch_norm", "pd_op.batch_norm_", "pd_op.add")


@wrapper
def behind_copies(site: Site) -> list[Tensor]:
    """No fusion reaches across an `assign`, and its result has the plain layout."""
    if site.op.name == "pd_op.stack":
        copies = [site.combine([member.then("assign") for member in site.members(0)])]
    else:
        count = 2 if site.op.name in (*ARITHMETIC, "pd_op.matmul") else 1
        copies = [site.input(index).then("assign") for index in range(count)]
    operands: list[Input] = [*copies, *site.op.operands[len(copies) :]]
    return site.emit_again(operands, [result.type for result in site.op.results])


@wrapper
def with_a_dividend_of_full_size(site: Site) -> list[Tensor]:
    x, y = site.inputs()
    return site.emit_again([x * filled_like(y, 1), y], [site.output_type()])


@condition
def takes_a_vector(matmul: Match) -> bool:
    return 1 in (len(matmul.input_shape(0)), len(matmul.input_shape(1)))


@condition
def multiplies_other_ranks(matmul: Match) -> bool:
    """Beside a weight matrix, which becomes a linear layer."""
    left, right = (len(matmul.input_shape(index)) for index in (0, 1))
    return left != right and (right != 2 or not matmul.made_by(1, "builtin.parameter"))


@rewrite
def as_matrices_of_one_rank(site: Site) -> Tensor:
    x, y = site.inputs()
    flags = {"transpose_x": site["transpose_x"] and x.rank > 1, "transpose_y": site["transpose_y"] and y.rank > 1}
    rank = max(x.rank, y.rank, 2)
    gone = [axis for axis, factor in ((rank - 2, x), (rank - 1, y)) if factor.rank == 1]
    y = unsqueezed(y, [1]) if y.rank == 1 else y
    factors = [unsqueezed(t, range(rank - t.rank)) if t.rank < rank else t for t in (x, y)]
    shape = list(site.output_type().shape)
    for axis in gone:
        shape.insert(axis, 1)
    result = site.emit("matmul", factors, x.dtype, tuple(shape), **flags)
    return squeezed(result, gone) if gone else result


@condition
def adds_axes_as_it_expands(expand: Match) -> bool:
    return len(expand.input_shape(0)) < len(expand.shape(expand.op.results[0]))


@rewrite
def with_its_axes_first(site: Site) -> Tensor:
    x = site.input(0)
    return site.again(unsqueezed(x, range(len(site.output_type().shape) - x.rank)))


@condition
def attends_to_parts_of_one_tensor(softmax: Match) -> bool:
    """The scale between is fused first."""
    scores = (softmax.fusable(0, "pd_op.scale") or softmax).fusable(0, "pd_op.matmul")
    keys = scores and (scores.fusable(1, "pd_op.transpose") or scores)
    return bool(keys and keys.made_by(int(keys is scores), "pd_op.slice"))


@condition
def rearranges_an_image_for_a_product(transpose: Match) -> bool:
    """The three are fused, and then read the image in whatever layout it has."""
    reshape = transpose.fusable(0, "pd_op.reshape")
    return bool(reshape and len(reshape.input_shape(0)) > 3 and transpose.only_user("pd_op.matmul"))


@condition
def scales_a_shared_product(scale: Match) -> bool:
    """The product is gone for its other readers, and a weight is scaled for its own."""
    if not (product := scale.made_by(0, "pd_op.matmul")):
        return False
    is_weight = product.made_by(1, "builtin.parameter")
    is_shared = is_weight and not scale.editor.graph.is_read_only_by(product.op.operands[1], product.op)
    return bool(is_shared or not scale.fusable(0, "pd_op.matmul"))


@condition
def may_be_fused_whatever_its_dtype(activation: Match) -> bool:
    """Where oneDNN has no kernel, the pass then fails, or the activation is dropped."""
    others = "pd_op.subtract", "pd_op.multiply", "pd_op.matmul", "pd_op.softplus"
    return activation.fusable(0, *_IN_A_CONVOLUTION, *others) is not None


@condition
def mixes_the_half_precisions(match: Match) -> bool:
    stored = {match.dtype(op.results[0]) for op in match.editor.find("builtin.parameter")}
    return {DataType.FLOAT16, DataType.BFLOAT16} <= stored


@condition
def adds_to_a_product(add: Match) -> bool:
    return add.fusable(0, "pd_op.matmul") is not None


@condition
def scales_a_linear_layer(scale: Match) -> bool:
    """The factor misses the bias."""
    return is_linear_layer(scale.fusable(0, *ACTIVATIONS) or scale, 0) and not only_names_an_output(scale)


@condition
def scales_a_scalar(scale: Match) -> bool:
    is_fused = scale.fusable(0, "pd_op.legacy_matmul") is not None
    return scale.input_shape(0) == () and (is_fused or not only_names_an_output(scale))


def only_names_an_output(scale: Match) -> bool:
    """An export ends each output so."""
    return scale.numbers("scale") == [1] and scale["bias"] == 0 and bool(scale.only_user("pd_op.fetch"))


@condition
def may_broadcast_a_product(add: Match) -> bool:
    def is_product(index: int) -> bool:
        scale = add.fusable(index, "pd_op.scale")
        return bool(scale.fusable(0, "pd_op.matmul") if scale else add.fusable(index, "pd_op.matmul"))

    return any(is_product(index) and may_be_broadcast(add, index) for index in (0, 1))


@condition
def may_broadcast_a_batch(matmul: Match) -> bool:
    """Open sizes are taken to be equal where both factors have them from the same inputs, as in self-attention."""
    left, right = (matmul.input_shape(index)[:-2] for index in (0, 1))
    if len(left) != len(right):
        return False
    if any(a != b for a, b in zip(left, right, strict=True) if 1 in (a, b)):
        return True
    if DYNAMIC not in left + right:
        return False
    editor, (x, y) = matmul.editor, matmul.op.operands
    return editor.analysis(_cuts_an_open_batch, matmul.release) or not come_from_the_same_inputs(x, y, editor)


def _cuts_an_open_batch(editor: Editor, release: Release) -> bool:
    for op in (op for name in ("slice", "strided_slice", "split") for op in editor.find(f"pd_op.{name}")):
        cut = Match(op, editor, release)
        shape, axes = cut.input_shape(0), cut["axes"] if "axes" in op.attributes else cut.numbers("axis") or []
        if any(shape[axis] == DYNAMIC and axis % len(shape) < len(shape) - 2 for axis in map(int, axes)):
            return True
    return False


@wrapper
def with_batches_of_one_size(site: Site) -> list[Tensor]:
    x, y = site.inputs()
    batch = range(x.rank - 2)
    sizes = sizes_of(x, batch).at_least(sizes_of(y, batch))
    shape = site.output_type().shape[:-2]
    factors = [
        site.emit(
            "expand",
            [t, concatenated([sizes, sizes_of(t, [t.rank - 2, t.rank - 1])])],
            t.dtype,
            (*shape, *t.shape[-2:]),
        )
        for t in (x, y)
    ]
    return site.emit_again(factors, [site.output_type()])


@rewrite
def beside_onednn(site: Site) -> list[Tensor]:
    """oneDNN has no kernel for float64."""
    return through(site, DataType.FLOAT64)


@condition
def rectifies_a_shared_norm(relu: Match) -> bool:
    """The two are fused, and the other readers of the norm find nothing."""
    norms = "pd_op.batch_norm", "pd_op.batch_norm_"
    return bool(relu.made_by(0, *norms) and not relu.fusable(0, *norms))


@condition
def normalises_by_a_shared_filter(norm: Match) -> bool:
    """As in a head that serves several levels. The norm is folded into the filter, for all its readers."""
    convolution = (norm.fusable(0, "pd_op.add") or norm).fusable(0, *MAKE_BLOCKS)
    return bool(convolution and not norm.editor.graph.is_read_only_by(convolution.op.operands[1], convolution.op))


@condition
def draws_from_constants(draw: Match) -> bool:
    return draw.op.operands[0].id in folded_ids(draw.editor)


@wrapper
def tied_to_an_input(site: Site) -> Tensor:
    """What depends on an input is not folded."""
    inputs = [op for op in site.editor.find("pd_op.data") if site.is_done_before(op)]
    require(inputs, "no input comes before it")
    sizes = sizes_of(reshaped(site.tensor(inputs[0].results[0], "the input"), (DYNAMIC,)), [0])
    return site.again(site.input(0) + (sizes * 0).cast(site.input(0).dtype))


@condition
def activates_a_convolution_again(activation: Match) -> bool:
    """Both are fused into the convolution, where the second replaces the first."""
    first = activation.fusable(0, *ACTIVATIONS)
    return first is not None and (is_convolved(first, 0) or is_residual_convolution(first, 0))


@condition
def activates_a_product_again(activation: Match) -> bool:
    """So it is with a product and what is added to it, whether or not they make a linear layer."""
    first = activation.fusable(0, *ACTIVATIONS)
    add = first and first.fusable(0, "pd_op.add")
    return bool(add and adds_to_a_product(add))


@condition
def may_broadcast_between_convolutions(add: Match) -> bool:
    """One writes over the result of the other, whatever their shapes."""
    return all(is_convolved(add, index) for index in (0, 1)) and any(may_be_broadcast(add, index) for index in (0, 1))


@condition
def follows_a_concat_of_convolutions(activation: Match) -> bool:
    """It moves into each of them, although one has an activation of its own, or another reader."""
    concat = (activation.fusable(0, *ACTIVATIONS) or activation).fusable(0, "pd_op.concat")
    if not (branches := concat and concat.made_by(0, "builtin.combine")):
        return False
    return all(
        _ends_a_convolution(branches.made_by(index, *_IN_A_CONVOLUTION)) for index in range(len(branches.op.operands))
    )


def _ends_a_convolution(last: Match | None) -> bool:
    pending = [last] if last else []
    for each in pending:
        if each.op.name in CONVOLUTIONS:
            return True
        pending += filter(None, (each.fusable(index, *_IN_A_CONVOLUTION) for index in range(len(each.op.operands))))
    return False


@condition
def projects_a_weight(matmul: Match) -> bool:
    """As with learnt queries. The search for chains of linear layers takes the operator before it for granted."""
    return bool(matmul.made_by(0, "builtin.parameter") and matmul.only_user("pd_op.add"))
