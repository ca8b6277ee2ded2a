"""Operators that move or convert elements, or tell of a tensor's shape."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC
from pirlib.legacy.from_pir.by_table import Draft
from pirlib.legacy.from_pir.source import PirCall, translates
from pirlib.rewriting.matching import code_for_ties


@translates("cast")
def cast(op: PirCall) -> None:
    x = op.input("x")
    if x.type.dtype is op["dtype"]:
        op.emitter.assign(x, op.output())
    else:
        Draft(op).finish(in_dtype=x.type.dtype)


@translates("shape64")
def shape64(op: PirCall) -> None:
    inputs = {"X": op.emitter.shape_of(op.input("input"))}
    op.emitter.emit("cast", inputs, {"Out": op.output()}, in_dtype=DataType.INT32, out_dtype=DataType.INT64)


@translates("split_with_num")
def split_evenly(op: PirCall) -> None:
    Draft(op, "split").finish()


@translates("tril", "triu")
def triangle(op: PirCall) -> None:
    Draft(op, "tril_triu").finish(lower=op.name.startswith("tril"))


@translates("repeat_interleave_with_tensor_index")
def repeat_by_tensor(op: PirCall) -> None:
    draft = Draft(op, "repeat_interleave").without("repeats")
    draft.inputs["RepeatsTensor"] = op.input("repeats")
    draft.finish()


@translates("argsort")
def argsort(op: PirCall) -> None:
    """On a CPU, the legacy kernel leaves the order of equal elements open."""
    if op["stable"] and op.is_used(1):
        message = "the legacy operator has no stable sort, so equal elements may swap their indices"
        op.warn(code_for_ties(op.input("x").type.dtype), message)
    Draft(op).without("stable").finish()


@translates("reshape")
def reshape(op: PirCall) -> None:
    """The predictor takes the rank of the result from the attribute, even where a tensor holds the sizes."""
    rank = len(op.shape(op.op.results[0]))
    Draft(op).finish(**({} if op.members("shape") is not None else {"shape": [DYNAMIC] * rank}))


@translates("transpose")
def transpose(op: PirCall) -> None:
    """The predictor crashes on an axis that is counted from the back."""
    Draft(op).finish(axis=[axis % len(op["perm"]) for axis in op["perm"]])
