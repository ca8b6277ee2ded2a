"""Hold an operation against its declared signature."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.attributes import COMPLEX_KINDS, FLOAT_KINDS, INTEGER_KINDS, Attribute, AttrKind
from pirlib.ir.types import Kind
from pirlib.targets.signatures import Signature, Slot

_TENSORS = {Kind.TENSOR, Kind.TENSOR_LIST, Kind.EMPTY_LIST}
_ACCEPTED_KINDS = {
    "tensor": {Kind.TENSOR},
    "scalar": {Kind.TENSOR},
    "tensor[]": _TENSORS,
    "intarray": _TENSORS,
    "selected_rows": {Kind.SELECTED_ROWS},
    "sparse_coo": {Kind.SPARSE_COO},
    "sparse_csr": {Kind.SPARSE_CSR},
    "tensor_array": {Kind.TENSOR_ARRAY},
    "tensor_array[]": {Kind.TENSOR_ARRAY, Kind.TENSOR_ARRAY_LIST, Kind.EMPTY_LIST},
}
_SCALAR_KINDS = INTEGER_KINDS | FLOAT_KINDS | COMPLEX_KINDS | {AttrKind.BOOL, AttrKind.STR, AttrKind.SCALAR}
_GRADIENT = re.compile(r"_grad(_|$)")


def check_signature(
    operator: str, signature: Signature, attributes: Mapping[str, Attribute], operands: str, results: str
) -> Iterator[Problem]:
    """Paddle skips gradient operators here and crashes on them later; we check them too."""
    inputs, declared, outputs = signature.slots
    # A gradient that nobody asked for is a result without a type, whatever the signature says.
    is_gradient = bool(_GRADIENT.search(operator))
    if len(operands) != len(inputs):
        yield _miscounted(Code.OPERAND_COUNT, len(operands), "operands", inputs)
    else:
        for slot, kind in zip(inputs, operands, strict=True):
            if kind == Kind.OMITTED:
                if not slot.optional:
                    yield Problem(Code.NULL_OPERAND, f"operand {slot.name} is left out", "requires it")
            elif not (kind == Kind.NULL and is_gradient and slot.optional):
                yield from _check_kind("operand", slot, kind)
    if len(results) != len(outputs):
        yield _miscounted(Code.RESULT_COUNT, len(results), "results", outputs)
    else:
        for slot, kind in zip(outputs, results, strict=True):
            if not (kind == Kind.NULL and (slot.optional or is_gradient)):
                yield from _check_kind("result", slot, kind)
    for name, type, _ in declared:
        if name not in attributes:
            yield Problem(Code.MISSING_ATTRIBUTE, f"attribute {name} is missing", "requires it")
        elif not has_type(attributes[name], type):
            found = f"attribute {name} is {attributes[name].label}"
            yield Problem(Code.WRONG_ATTRIBUTE_TYPE, found, f"expects {type}", is_novel=True)


def _miscounted(code: Code, count: int, what: str, slots: Sequence[Slot]) -> Problem:
    expected = f"expects {len(slots)} ({', '.join(slot.name for slot in slots)})"
    return Problem(code, f"it has {count} {what}", expected, is_novel=count > len(slots))


def _check_kind(what: str, slot: Slot, kind: str) -> Iterator[Problem]:
    if kind != Kind.UNKNOWN and kind not in _ACCEPTED_KINDS.get(slot.type, {kind}):
        found = Kind(kind).name.lower().replace("_", " ")
        yield Problem(Code.WRONG_TYPE, f"{what} {slot.name} is of kind {found}", f"expects {slot.type}")


def has_type(attribute: Attribute, type: str) -> bool:
    if type.endswith("[]"):
        element = type.removesuffix("[]")
        return attribute.kind is AttrKind.ARRAY and all(not element or has_type(e, element) for e in attribute.value)
    return attribute.kind in _SCALAR_KINDS if type == "scalar" else attribute.kind.label == type
