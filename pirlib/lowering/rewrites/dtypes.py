"""Computing in another dtype than the program's."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.ir import dialects
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.types import TensorType, VectorType
from pirlib.lowering.registry import condition, rewrite
from pirlib.patch.rewrites.dtypes import computed_in
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import listed
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.site import Site

_STEERED_BY_THE_FIRST = ("pd_op.where", "pd_op.embedding", "pd_op.full_like", "pd_op.full_with_tensor")
_BOUND_TO_THEIR_DTYPE = ("pd_op.data", "pd_op.fetch", "pd_op.cast")
_TAKING_BOUNDS = ("builtin.combine", "pd_op.slice", "pd_op.strided_slice", "pd_op.set_value", "pd_op.set_value_")


def main_dtype(match: Match) -> DataType | None:
    """The dtype that picks the kernel."""
    op = match.op
    signature = match.release.signatures.get(op.name)
    takes_data_first = signature and signature.inputs and signature.inputs[0].type == "tensor"
    if takes_data_first and op.name not in _STEERED_BY_THE_FIRST:
        return match.dtype(op.operands[0]) if op.operands else None
    type = op.results[0].type if op.results else None
    first = type.members[0] if isinstance(type, VectorType) and type.members else type
    return first.dtype if isinstance(first, TensorType) else None


def lacks_a_half_precision_kernel(match: Match) -> bool:
    """A formula takes no care of that, so what it emits for Paddle is checked."""
    dtype = main_dtype(match)
    signature = match.release.signatures.get(match.op.name)
    return bool(dtype and dtype.is_half and signature and signature.cpu and dtype not in signature.cpu)


def _through(site: Site, other: DataType) -> list[Tensor]:
    dtype = main_dtype(site)
    require(site.op.name not in _BOUND_TO_THEIR_DTYPE and not site.op.regions, "no cast can change its dtype")
    signature = site.end.signatures[site.op.name]
    given = [slot for slot, operand in zip(signature.inputs, site.op.operands, strict=True) if operand.id]
    require(all(slot.type != "tensor[]" for slot in (*given[:1], *signature.outputs)), "it works on a list")
    assert dtype
    return computed_in(site, dtype, other)


@rewrite
def in_int32(site: Site) -> list[Tensor]:
    return _through(site, DataType.INT32)


@rewrite
def in_int64(site: Site) -> list[Tensor]:
    return _through(site, DataType.INT64)


@rewrite
def in_float32(site: Site) -> list[Tensor]:
    results = _through(site, DataType.FLOAT32)
    dtype = main_dtype(site)
    if dtype and dtype.itemsize > 2:
        site.warn(Code.PRECISION_LOST, f"it is computed in float32, which does not hold every {dtype.short_name}")
    return results


@condition
def does_more_than_widen_a_weight(match: Match) -> bool:
    is_widening = match.op.name == "pd_op.cast" and match["dtype"] in (DataType.FLOAT32, DataType.FLOAT64)
    producer = match.editor.graph.producer(match.op.operands[0]) if is_widening else None
    return producer is None or producer.name != dialects.PARAMETER


def _integers_held(match: Match) -> list[float]:
    if match.dtype(match.op.results[0]) not in (DataType.INT32, DataType.INT64):
        return []
    numbers = match["values" if "values" in match.op.attributes else "value"]
    return numbers if isinstance(numbers, list) else [numbers]


def _is_only_a_bound(match: Match) -> bool:
    """The bound of a slice may be cut or rounded, and still means "to the end"."""
    return all(user.name in _TAKING_BOUNDS for user in match.editor.graph.users(match.op.results[0]))


@condition
def holds_more_than_int32(match: Match) -> bool:
    return not all(-(2**31) <= number < 2**31 for number in _integers_held(match)) and not _is_only_a_bound(match)


@condition
def holds_more_than_float32(match: Match) -> bool:
    return any(to_float32(number) != number for number in _integers_held(match)) and not _is_only_a_bound(match)


@rewrite
def listed_and_expanded(site: Site) -> Tensor:
    """A constant whose number stands in a list of its own dtype."""
    dtype, shape = site["dtype"], tuple(site["shape"])
    number = listed([site["value"]], dtype, site, (1,) * len(shape))
    return number if number.shape == shape else site.emit("expand", [number, site.integers(shape)], dtype, shape)


@condition
def takes_numbers(match: Match) -> bool:
    return any(match.dtype(operand) is not DataType.BOOL for operand in match.op.operands)


@rewrite
def on_bools(site: Site) -> list[Tensor]:
    """Paddle's logical operators take numbers too."""
    return site.emit_again([x.cast(DataType.BOOL) for x in site.inputs()], [site.output_type()])


@condition
def sums_in_another_dtype(match: Match) -> bool:
    return match["dtype"] not in (DataType.UNDEFINED, main_dtype(match))


@rewrite
def cast_first(site: Site) -> Tensor:
    return site.again(site.input(0).cast(site["dtype"]))
