"""Reading and writing slices. Going backwards, the legacy end -1 means "through the first element"."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.legacy.from_pir.by_table import Draft
from pirlib.legacy.from_pir.formulas.constants import elements
from pirlib.legacy.from_pir.source import PirCall, translates
from pirlib.rewriting.matching import require

_KNOWN = 1
_COMPUTED = -1


def _infer_flags(op: PirCall, *bounds: str) -> list[int]:
    """`strided_slice` crashes without one for each axis."""
    is_known = all(op.numbers(bound) is not None for bound in bounds)
    return [_KNOWN if is_known else _COMPUTED] * len(op["axes"])


@translates("slice")
def slice_(op: PirCall) -> None:
    Draft(op).finish(infer_flags=_infer_flags(op, "starts", "ends"))


@translates("strided_slice")
def strided_slice(op: PirCall) -> None:
    """`targets/2.6.2.yaml` sees to it that it goes forwards."""
    Draft(op).finish(infer_flags=_infer_flags(op, "starts", "ends", "strides"))


@translates("set_value")
def set_to_numbers(op: PirCall) -> None:
    _set_value(op).finish(dtype=op.input("x").type.dtype, values=elements(op["values"], op))


@translates("set_value_with_tensor")
def set_to_tensor(op: PirCall) -> None:
    draft = _set_value(op).without("values")
    draft.inputs["ValueTensor"] = op.input("values")
    draft.finish(dtype=op.input("x").type.dtype)


def _set_value(op: PirCall) -> Draft:
    draft = Draft(op, "set_value", members_as=DataType.INT64)  # OpenVINO takes no other bounds here.
    steps = op.numbers("steps")
    if steps is not None and min(steps, default=1) > 0:
        return draft
    ends = op.numbers("ends")
    require(steps and ends and len(steps) == len(ends), "it may go backwards, and its steps or ends are computed")
    shape = op.input("x").type.shape
    bounds = zip(op["axes"], ends or [], steps or [], strict=True)
    return draft.integers(
        "ends", "ends", members=[_backward_end(end, shape[axis]) if step < 0 else end for axis, end, step in bounds]
    )


def _backward_end(end: int, size: int) -> int:
    require(end != -1, "it goes backwards to the last element, and so takes none")
    if end >= 0:
        return end
    if size < 0:
        require(end <= -(2**30), "it goes backwards to an end that may lie before the first element")
        return -1
    return max(end + size, -1)
