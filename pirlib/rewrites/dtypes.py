"""Computing in another dtype than the program's."""

from __future__ import annotations

from collections.abc import Collection

from pirlib.diagnostics.codes import Code
from pirlib.ir import dialects
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.nodes import Operand, Operation
from pirlib.ir.types import TensorType
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.effects import out_of_place_name
from pirlib.rewriting.formulas import listed
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, derived_attribute, meaning, rewrite
from pirlib.rewriting.site import Site

_SMALL_INTEGERS = (DataType.BOOL, DataType.INT8, DataType.UINT8, DataType.INT16)
# The dtypes that hold every value of the key, narrowest first.
_WIDER = {
    **dict.fromkeys(_SMALL_INTEGERS, (DataType.INT32, DataType.FLOAT32)),
    **dict.fromkeys((DataType.FLOAT16, DataType.BFLOAT16), (DataType.FLOAT32,)),
    DataType.INT32: (DataType.INT64, DataType.FLOAT64),
}
_IDENTITY_ON_INTEGERS = frozenset(f"pd_op.{name}" for name in ("floor", "ceil", "round"))
_BOUND_TO_THEIR_DTYPE = ("pd_op.data", "pd_op.fetch", "pd_op.cast")
_TAKING_BOUNDS = ("builtin.combine", "pd_op.slice", "pd_op.strided_slice", "pd_op.set_value", "pd_op.set_value_")


@condition
def lacks_a_half_precision_kernel(match: Match) -> bool:
    """A formula takes no care of that, so what it emits for Paddle is checked."""
    signature = match.release.signatures.get(match.op.name)
    is_derived = match.editor.original(match.op) is not match.op
    return bool(is_derived and signature and signature.cpu and match.main_dtype() not in signature.cpu)


def through(site: Site, other: DataType) -> list[Tensor]:
    dtype = site.main_dtype()
    require(site.op.name not in _BOUND_TO_THEIR_DTYPE and not site.op.regions, "no cast can change its dtype")
    signature = site.end.signatures[site.op.name]
    given = [slot for slot, operand in zip(signature.inputs, site.op.operands, strict=True) if operand.id]
    require(all(slot.type != "tensor[]" for slot in (*given[:1], *signature.outputs)), "it works on a list")
    assert dtype
    return computed_in(site, dtype, other)


@rewrite
def in_int32(site: Site) -> list[Tensor]:
    return through(site, DataType.INT32)


@rewrite
def in_float32(site: Site) -> list[Tensor]:
    results = through(site, DataType.FLOAT32)
    dtype = site.main_dtype()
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
    return match["dtype"] not in (DataType.UNDEFINED, match.main_dtype())


@rewrite
def cast_first(site: Site) -> Tensor:
    return site.again(site.input(0).cast(site["dtype"]))


def _dtype_with_kernels(site: Site, dtype: DataType, operators: Collection[str]) -> DataType:
    for candidate in (dtype, *_WIDER.get(dtype, ())):
        if all(candidate in site.end.signatures[operator].cpu for operator in operators):
            return candidate
    raise Refusal(code=Code.NO_KERNEL, of_target=f"has no CPU kernel of {', '.join(operators)} for {dtype.short_name}")


def widened_for(site: Site, x: Tensor, *operators: str) -> Tensor:
    """Cast `x`, without loss, so that these operators run on a CPU if the one that they replace did."""
    if x.dtype not in site.start.signatures[site.op.name].cpu:
        return x
    return x.cast(_dtype_with_kernels(site, x.dtype, [f"pd_op.{operator}" for operator in operators]))


def through_wider_dtype(site: Site, lost: Collection[DataType]) -> bool:
    """Run an operator whose kernel is gone in a dtype that has one, with casts around it."""
    op = site.op
    types = [*map(site.editor.tensor_type, op.operands), *map(site.editor.tensor_type, op.results)]
    dtype = next((type.dtype for type in types if type and type.dtype in lost), None)
    declared = op.attributes.get("dtype")
    if dtype is None or (
        declared and declared.value not in (dtype, DataType.UNDEFINED) and op.name == "pd_op.full_like"
    ):
        return False
    if dtype.is_integer and out_of_place_name(op.name) in _IDENTITY_ON_INTEGERS:
        site.replace([site.input(0)])
        return True
    if op.name == "pd_op.cumsum" and site["exclusive"]:
        require(site["reverse"], "Paddle would run it in place on the cast, where an exclusive sum comes out as zeros")
    site.replace(computed_in(site, dtype, _dtype_with_kernels(site, dtype, [op.name])))
    return True


def computed_in(site: Site, dtype: DataType, other: DataType) -> list[Tensor]:
    """Build the operation again with `other` in place of `dtype`, and cast its results back."""
    op = site.op
    declared = op.attributes.get("dtype")

    def recast(index: int) -> Operand:
        type = site.editor.tensor_type(op.operands[index])
        return site.input(index).cast(other).operand if type and type.dtype is dtype else op.operands[index]

    affected = [isinstance(r.type, TensorType) and r.type.dtype is dtype for r in op.results]
    results = site.emit_again(
        [recast(index) for index in range(len(op.operands))],
        [TensorType.of(other, site.output_type(i).shape) if affected[i] else r.type for i, r in enumerate(op.results)],
        changes={"dtype": Attribute(AttrKind.DTYPE, other)} if declared and declared.value is dtype else {},
    )
    return [result.cast(dtype) if affected[i] else result for i, result in enumerate(results)]


@meaning
def rank_dtype(site: Site) -> bool:
    """`matrix_rank` returns int32 in 3.0.0 and int64 later, and declares its input's dtype in both.

    The executor picks a kernel by the declared dtype, so the cast works only once that is true.
    """
    wanted = DataType.INT32 if site.upgrading else DataType.INT64
    returned = DataType.INT64 if site.upgrading else DataType.INT32
    (rank,) = site.emit_again(site.op.operands, [TensorType.of(returned, site.output_type().shape)])
    site.replace([rank.cast(wanted)])
    return True


@derived_attribute
def dtype_of_scale(op: Operation, editor: Editor) -> Attribute:
    """Without `out_dtype`, `weight_dequantize` returns the dtype of its scale."""
    scale = editor.tensor_type(op.operands[1]) if len(op.operands) == 2 else None
    if scale is None:
        raise Refusal("it has no scale, whose dtype is that of its result")
    return Attribute(AttrKind.DTYPE, scale.dtype)
