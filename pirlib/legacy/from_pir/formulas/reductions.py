"""Reductions. For PIR no axes means all of them; the legacy operators say so with `reduce_all`."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.legacy.from_pir.by_table import Draft
from pirlib.legacy.from_pir.source import PirCall, translates


def _reduce(draft: Draft, axes: list[int] | None, *, everything: bool = False) -> None:
    """`axes` is None if they are computed."""
    if everything or axes == []:
        rank = len(draft.op.input("x").type.shape)
        draft.without("axis").finish(**{draft.definition.legacy_name("axis"): list(range(rank))}, reduce_all=True)
    else:
        draft.finish(reduce_all=False)


@translates("mean", "max", "min")
def over_given_axes(op: PirCall) -> None:
    _reduce(Draft(op), op.numbers("axis"))


@translates("prod", "frobenius_norm")
def over_given_axes_or_all(op: PirCall) -> None:
    _reduce(Draft(op), op.numbers("axis"), everything=op["reduce_all"])


@translates("all", "any", "amax", "amin")
def over_fixed_axes(op: PirCall) -> None:
    _reduce(Draft(op), op["axis"])


@translates("logsumexp")
def logsumexp(op: PirCall) -> None:
    _reduce(Draft(op), op["axis"], everything=op["reduce_all"])


@translates("sum")
def total(op: PirCall) -> None:
    """The input is cast to the dtype of the sum, because OpenVINO neither widens nor reads `out_dtype`."""
    draft = Draft(op).without("dtype")
    x = op.input("x")
    widened = DataType.INT64 if x.type.dtype in (DataType.BOOL, DataType.INT32) else x.type.dtype
    dtype = widened if op["dtype"] is DataType.UNDEFINED else op["dtype"]
    draft.inputs["X"] = op.emitter.cast(x, dtype)
    if dtype in (DataType.BOOL, DataType.INT32):
        draft.attributes |= {"in_dtype": dtype, "out_dtype": dtype}
    _reduce(draft, op.numbers("axis"))


@translates("argmax", "argmin")
def index_of_extreme(op: PirCall) -> None:
    """OpenVINO does not know that no dtype means int64."""
    Draft(op).finish(dtype=DataType.INT64 if op["dtype"] is DataType.UNDEFINED else op["dtype"])
