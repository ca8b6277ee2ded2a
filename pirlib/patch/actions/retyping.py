"""Give an attribute another kind and keep its value. Never clamp, never wrap."""

from __future__ import annotations

import math

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.attributes import COMPLEX_KINDS, FLOAT_KINDS, INTEGER_KINDS, Attribute, AttrKind
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.nodes import Operation
from pirlib.rewriting.editor import Editor, Refusal

_NUMBERS = INTEGER_KINDS | FLOAT_KINDS
_TEXTS = {AttrKind.STR, AttrKind.TENSORNAME}


def retyped(attribute: Attribute, kind: AttrKind, name: str) -> Attribute:
    """Only rounding to float32 may lose anything; `judge_rounding` says whether that matters."""
    value = attribute.value
    both = {attribute.kind, kind}
    if len(both) == 1 or both <= _TEXTS or both <= COMPLEX_KINDS:
        return Attribute(kind, value)
    if AttrKind.BOOL in both and both & INTEGER_KINDS:
        if value not in (0, 1):
            raise Refusal(f"attribute {name} holds {value}, which does not fit {kind.label}", Code.VALUE_OUT_OF_RANGE)
        return Attribute(kind, bool(value) if kind is AttrKind.BOOL else int(value))
    if not both <= _NUMBERS:
        raise Refusal(f"attribute {name} is {attribute.label}, which cannot become {kind.label}", Code.PATCH_MISMATCH)
    if kind in INTEGER_KINDS:
        if not fits_integer(value, kind):
            raise Refusal(f"attribute {name} holds {value}, which does not fit {kind.label}", Code.VALUE_OUT_OF_RANGE)
        return Attribute(kind, int(value))
    narrowed = to_float32(value) if kind is AttrKind.F32 else float(value)
    if (math.isinf(narrowed) and math.isfinite(value)) or (attribute.kind in INTEGER_KINDS and narrowed != value):
        raise Refusal(f"attribute {name} holds {value}, which does not fit {kind.label}", Code.VALUE_OUT_OF_RANGE)
    return Attribute(kind, narrowed)


def judge_rounding(op: Operation, editor: Editor, name: str, before: Attribute, after: Attribute) -> None:
    """A kernel casts an attribute to its tensor's dtype, so float32 tensors never saw more than a float32."""
    if after.kind is not AttrKind.F32 or after.value == before.value or math.isnan(after.value):
        return
    dtypes = {type.dtype for result in op.results if (type := editor.tensor_type(result))}
    what = f"attribute {name} goes from {before.value!r} to {after.value!r}"
    if dtypes & {DataType.FLOAT64, DataType.COMPLEX128}:
        editor.report(op, Problem(Code.PRECISION_LOST, f"{what} on a float64 tensor"))
    elif any(dtype.is_integer for dtype in dtypes) and int(before.value) != int(after.value):
        raise Refusal(f"{what} on an integer tensor", Code.VALUE_OUT_OF_RANGE)


def fits_integer(value: float, kind: AttrKind) -> bool:
    limit = 2**31 if kind is AttrKind.I32 else 2**63
    return -limit <= value < limit and value == int(value)
