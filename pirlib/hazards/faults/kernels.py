"""Kernels that differ from the executor's, and the cure that steers an operator away from oneDNN."""

from __future__ import annotations

from pirlib.hazards.marks import CureSite
from pirlib.hazards.registry import condition, cure, local_condition
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.matching import Match

_HARMLESS_THRESHOLD = 10
"""Beyond it, softplus and the identity agree within the tolerance."""


@cure
def in_float64(site: CureSite) -> None:
    """oneDNN has no float64 kernels, so Paddle runs this one operator as the executor does."""
    narrow = site.input(0).dtype
    for index, slot in enumerate(site.release.signatures[site.op.name].inputs):
        # A scale tensor is float32 whatever it scales.
        if slot.type == "tensor" and slot.name != "scale_tensor" and site.dtype(site.op.operands[index]) is narrow:
            site.wrap_operand(index, lambda x: x.cast(DataType.FLOAT64))
    for index, result in enumerate(site.op.results):
        if site.dtype(result) is narrow:
            site.wrap_result(index, TensorType.of(DataType.FLOAT64, site.shape(result)), lambda y: y.cast(narrow))


@local_condition
def has_scale_or_bias_alone(norm: Match) -> bool:
    return bool(norm.op.operands[1].id) != bool(norm.op.operands[2].id)


@condition
def normalises_several_axes(norm: Match) -> bool:
    return bool(norm["begin_norm_axis"] != len(norm.input_shape(0)) - 1)


@local_condition
def lacks_fixed_statistics_or_weights(norm: Match) -> bool:
    """oneDNN's kernel and the fusions take the stored statistics, a scale and a bias for granted."""
    uses_stored = norm["use_global_stats"] or (norm["is_test"] and not norm["trainable_statistics"])
    return not uses_stored or not all(operand.id for operand in norm.op.operands)


@condition
def averages_over_uneven_padding(pool: Match) -> bool:
    """oneDNN divides by the whole window; the executor leaves out what lies beyond the first side's padding."""
    if pool["pooling_type"] != "avg" or pool["exclusive"] or pool["adaptive"] or pool["global_pooling"]:
        return False
    kernel = pool.integers_behind(1)
    sizes = pool.spatial(pool.input_shape(0))
    if pool["padding_algorithm"] == "SAME" or len(pool["paddings"]) != len(sizes):
        return True
    if not pool["ceil_mode"] or kernel is None:
        return bool(pool["ceil_mode"])
    axes = zip(sizes, kernel, pool["strides"], pool["paddings"], strict=False)
    return any(step > 1 and (size == DYNAMIC or (size + 2 * pad - window) % step) for size, window, step, pad in axes)


@condition
def may_start_a_window_outside(pool: Match) -> bool:
    if not pool["ceil_mode"] or pool["adaptive"]:
        return False
    return any(step > window for window, step in zip(pool.integers_behind(1) or (), pool["strides"], strict=False))


@condition
def crops(pad: Match) -> bool:
    return any(width < 0 for width in pad.integers_behind(1) or ())


@condition
def takes_a_scalar(match: Match) -> bool:
    return match.input_shape(0) == ()


@condition
def may_slice_beyond_the_tensor(slice: Match) -> bool:
    """oneDNN does not clamp a start before the first element, and has no empty tensors."""
    shape = slice.input_shape(0)
    sizes = [shape[axis] for axis in slice["axes"] if -len(shape) <= axis < len(shape)]
    starts = zip(slice.integers_behind(1) or (), sizes, strict=False)
    return 0 in slice.shape(slice.op.results[0]) or any(-start > max(size, 1) for start, size in starts)


@local_condition
def rounds_to_integers(round: Match) -> bool:
    return bool(round["decimals"] == 0)


@local_condition
def rounds_to_decimals(round: Match) -> bool:
    """Multiplying by the power of ten makes other ties in float64, so `in_float64` is no cure for it."""
    return not rounds_to_integers(round)


@local_condition
def has_a_low_threshold(softplus: Match) -> bool:
    return bool(softplus["threshold"] < _HARMLESS_THRESHOLD)


@condition
def changes_the_dtype(reduction: Match) -> bool:
    return reduction.dtype(reduction.op.results[0]) is not DataType.FLOAT32


@condition
def gives_a_scalar(match: Match) -> bool:
    return match.shape(match.op.results[0]) == ()


@condition
def infers_an_inner_section(split: Match) -> bool:
    sections = split.integers_behind(1)
    return sections is not None and -1 in sections[:-1] and split.constant_behind(2) is not None


@condition
def infers_a_section_before_a_computed_one(split: Match) -> bool:
    stack = split.made_by(1, "pd_op.stack")
    sections = stack.made_by(0, "builtin.combine") if stack else split.made_by(1, "builtin.combine")
    return sections is not None and any(sections.constant_behind(i) == -1 for i in range(len(sections.op.operands) - 1))


@cure
def spelled_out_sections(site: CureSite) -> None:
    """Add to the -1 what the other sections leave."""
    x = site.input(0)
    sections = site.integers_behind(1) or []
    axis = int(site.constant_behind(2)) % max(x.rank, 1)

    def spelled_out(given: Tensor) -> Tensor:
        if x.shape[axis] == DYNAMIC:
            shape = site.emit("shape64", [x], DataType.INT64, (x.rank,))
            length = site.emit("gather", [shape, site.integers([axis]), site.integers([0])], DataType.INT64, (1,))
        else:
            length = site.integers([x.shape[axis]])
        return given + site.integers([int(section == -1) for section in sections]) * (length - sum(sections))

    site.wrap_operand(1, spelled_out)


@local_condition
def names_a_short_layout(prelu: Match) -> bool:
    """With one slope for all, the exporter keeps the layout as the user spelled it."""
    return prelu["data_format"] in ("NC", "NCL", "NLC")


@condition
def transposes_a_vector(matmul: Match) -> bool:
    """The executor ignores the flag."""
    return any(matmul[f"transpose_{name}"] and len(matmul.input_shape(index)) == 1 for index, name in enumerate("xy"))
