"""Kernels that differ from the executor's, and the cure that steers an operator away from oneDNN."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.types import DYNAMIC, TensorType, Type, VectorType
from pirlib.rewrites.forms import lacks_an_operand, updates_its_statistics
from pirlib.rewrites.predictor.dependence import is_folded
from pirlib.rewrites.predictor.onednn import may_come_from_onednn, runs_on_onednn
from pirlib.rewrites.predictor.sizes import may_be_broadcast
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.constants import list_members
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import overwritten, writes_unseen
from pirlib.rewriting.formulas import clipped, filled_like, gathered, reduced
from pirlib.rewriting.marks import CureSite, cure_that_added, is_followed_by, is_given_by
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, cure, group
from pirlib.targets.release import Release

_MAX_CONVERTED_RANK = 6
_ONLY_REARRANGE = ("pd_op.reshape", "pd_op.transpose")
_LOGIT_RANGE = 64
_HARMLESS_THRESHOLD = 10
"""Beyond it, softplus and the identity agree within the tolerance."""


@cure
def in_float64(site: CureSite) -> None:
    """oneDNN has no float64 kernels, so Paddle runs this one operator as the executor does."""
    narrow = site.kernel_dtype()
    signature = site.release.signatures[site.op.name]
    require(narrow and DataType.FLOAT64 in signature.cpu, "it has no float64 kernel")
    require(not overwritten(site.op) or writes_unseen(site.op, site.editor), "it works in place")
    assert narrow

    def widened(type: Type) -> Type:
        if isinstance(type, VectorType):
            return VectorType(tuple(map(widened, type.members)))
        if isinstance(type, TensorType) and type.dtype is narrow:
            return TensorType.of(DataType.FLOAT64, type.shape)
        return type

    def cast(x: Tensor, dtype: DataType) -> Tensor:
        if isinstance(x.type, VectorType):
            return site.combine([member.cast(dtype) for member in site.split(x)])
        return x.cast(dtype)

    for index, (operand, slot) in enumerate(zip(site.op.operands, signature.inputs, strict=True)):
        value = site.editor.graph.value(operand)
        # A scale tensor is float32 whatever it scales.
        is_data = slot.type in ("tensor", "tensor[]") and slot.name != "scale_tensor"
        if value and is_data and widened(value.type) != value.type:
            site.wrap_operand(index, lambda x: cast(x, DataType.FLOAT64))
    states_its_dtype = "dtype" in site.op.attributes and site["dtype"] is not DataType.UNDEFINED
    for index, result in enumerate(site.op.results):
        if not states_its_dtype and widened(result.type) != result.type:
            site.wrap_result(index, widened(result.type), lambda y: cast(y, narrow))


@condition
def has_scale_or_bias_alone(norm: Match) -> bool:
    return norm.is_given(1) != norm.is_given(2)


@condition
def normalises_several_axes(norm: Match) -> bool:
    return bool(norm["begin_norm_axis"] != len(norm.input_shape(0)) - 1)


@condition
def lacks_fixed_statistics_or_weights(norm: Match) -> bool:
    """oneDNN's kernel and the fusions take the stored statistics, a scale and a bias for granted."""
    return updates_its_statistics(norm) or lacks_an_operand(norm)


@condition
def averages_over_uneven_padding(pool: Match) -> bool:
    """oneDNN divides by the whole window; the executor leaves out what lies beyond the first side's padding."""
    if pool["pooling_type"] != "avg" or pool["exclusive"] or pool["adaptive"] or pool["global_pooling"]:
        return False
    kernel = pool.numbers(1)
    sizes = pool.spatial(pool.input_shape(0))
    if pool["padding_algorithm"] == "SAME" or len(pool["paddings"]) != len(sizes):
        return True
    if not pool["ceil_mode"] or kernel is None:
        return bool(pool["ceil_mode"])
    axes = zip(sizes, kernel, pool["strides"], pool["paddings"], strict=False)
    return any(step > 1 and (size == DYNAMIC or (size + 2 * pad - window) % step) for size, window, step, pad in axes)


@condition
def may_crop(pad: Match) -> bool:
    if pad["mode"] != "constant":  # Only that mode is oneDNN's.
        return False
    widths = list_members(pad.op.operands[1], pad.editor)
    return widths is None or any(isinstance(width, Operand) or width < 0 for width in widths)


@condition
def may_slice_beyond_the_tensor(slice: Match) -> bool:
    """oneDNN does not clamp a start that lies outside the tensor. An index that does is an error anywhere."""
    shape = slice.input_shape(0)
    axes = slice["axes"]
    starts = list_members(slice.op.operands[1], slice.editor) or [None] * len(axes)
    for axis, start in zip(axes, starts, strict=False):
        if axis not in slice["decrease_axis"] and -len(shape) <= axis < len(shape):
            is_inside = isinstance(start, int) and abs(start) <= max(shape[axis], 1)
            if not is_inside:
                return True
    return 0 in slice.shape(slice.op.results[0])


@condition
def has_a_low_threshold(match: Match) -> bool:
    return bool(match["lambda" if match.op.name == "pd_op.mish" else "threshold"] < _HARMLESS_THRESHOLD)


@condition
def takes_any_logits(log_softmax: Match) -> bool:
    """The executor raises each logit to 64 below the largest, and oneDNN does not."""
    return bool(log_softmax.input_shape(0)) and not is_followed_by(log_softmax, with_clamped_logits.__name__)


@cure
def with_clamped_logits(site: CureSite) -> None:
    """oneDNN's `max` and `clip` are fast, but drop a NaN. Such a row is all NaN, so its first element tells."""
    axis = site["axis"] % len(site.input_shape(0))

    def clamped(y: Tensor) -> Tensor:
        largest = reduced("max", y, [axis], keepdim=True).at_least(gathered(y, axis, site.integers([0])))
        return clipped(y - largest, -_LOGIT_RANGE, 0) + largest

    site.wrap_result(0, site.output_type(), clamped)


@condition
def is_the_models_own(match: Match) -> bool:
    return cure_that_added(match.op) is None


@condition
def may_broadcast_the_dividend(divide: Match) -> bool:
    """oneDNN broadcasts only its second operand, so Paddle swaps the two, and forgets that it did."""
    return may_be_broadcast(divide, 0) and not (
        cure_that_added(divide.op) and is_given_by(divide, with_a_spread_dividend.__name__)
    )


@cure
def with_a_spread_dividend(site: CureSite) -> None:
    x, y = site.inputs()
    site.bypass(lambda: (x * filled_like(y, 1)) / y)


@condition
def counts_an_axis_from_the_end(transpose: Match) -> bool:
    return min(transpose["perm"], default=0) < 0 and runs_on_onednn(transpose.op, transpose)


@cure
def with_axes_from_the_front(site: CureSite) -> None:
    """Only an added operator can bear the mark, so it adds one that nothing reads."""
    site.set_attribute("perm", site.typed(perm=[axis % len(site["perm"]) for axis in site["perm"]])["perm"])
    site.integers([0])


@condition
def changes_the_dtype(reduction: Match) -> bool:
    return reduction.dtype(reduction.op.results[0]) is not DataType.FLOAT32


@condition
def infers_an_inner_section(split: Match) -> bool:
    sections = split.numbers(1)
    return sections is not None and -1 in sections[:-1] and split.number(2) is not None


@condition
def may_infer_a_computed_section(split: Match) -> bool:
    """The other sections, or the axis, are known only at run time."""
    sections = list_members(split.op.operands[1], split.editor)
    return (sections is None or -1 in sections[:-1]) and not infers_an_inner_section(split)


@cure
def spelled_out_sections(site: CureSite) -> None:
    """Add to the -1 what the other sections leave."""
    x = site.input(0)
    sections = site.numbers(1) or []
    axis = int(site.number(2)) % max(x.rank, 1)

    def spelled_out(given: Tensor) -> Tensor:
        if x.shape[axis] == DYNAMIC:
            shape = site.emit("shape64", [x], DataType.INT64, (x.rank,))
            length = site.emit("gather", [shape, site.integers([axis]), site.integers([0])], DataType.INT64, (1,))
        else:
            length = site.integers([x.shape[axis]])
        return given + site.integers([int(section == -1) for section in sections]) * (length - sum(sections))

    site.wrap_operand(1, spelled_out)


@group
def with_more_than_six_axes(editor: Editor, _release: Release) -> list[Operation]:
    """Those that give such a tensor, and those that read one, alone or in a list."""
    ops = editor.giving(lambda tensor: len(tensor.shape) > _MAX_CONVERTED_RANK)
    return list(dict.fromkeys([*ops, *(reader for op in ops for reader in _readers(op, editor))]))


def _readers(op: Operation, editor: Editor) -> list[Operation]:
    users = [user for result in op.results for user in editor.graph.users(result)]
    return [each for user in users for each in (_readers(user, editor) if user.name == "builtin.combine" else [user])]


@condition
def has_its_layout_converted(match: Match) -> bool:
    """Paddle can neither hand such a tensor to oneDNN nor take one back. Between two reshapes it need not.

    But each operator that is folded runs alone.
    """
    if not runs_on_onednn(match.op, match) or match.op.name in ("pd_op.cast", "pd_op.full"):
        return False
    if match.op.name not in _ONLY_REARRANGE or is_folded(match.op, match.editor):
        return True
    result = match.op.results[0]
    wide = [use for use in match.op.operands if len(match.shape(use)) > _MAX_CONVERTED_RANK]
    if not all(may_come_from_onednn(use, match) for use in wide):
        return True
    readers = _readers(match.op, match.editor) if len(match.shape(result)) > _MAX_CONVERTED_RANK else []
    return any(reader.name == "pd_op.cast" or not runs_on_onednn(reader, match) for reader in readers)


@cure
def filled_in_float64(site: CureSite) -> None:
    """The predictor folds the cast with the constant, so no float64 is left when it serves."""
    narrow = site.output_type()
    site.set_attribute("dtype", site.typed(dtype=DataType.FLOAT64)["dtype"])
    site.wrap_result(0, TensorType.of(DataType.FLOAT64, narrow.shape), lambda wide: wide.cast(narrow.dtype))
