"""Encode a legacy program. Importing this module imports protobuf."""

from __future__ import annotations

from typing import Any

from pirlib.serde.legacy_program import (
    AttributeType,
    LegacyBlock,
    LegacyOp,
    LegacyProgram,
    Reference,
    Variable,
    VariableType,
)
from pirlib.serde.legacy_schema import message_classes

# Paddle requires many fields that proto3 would leave out at 0.
_MESSAGES = message_classes("proto2")
_TYPE_CODES = {type: code for code, type in enumerate(AttributeType)}
_NO_PARENT = -1


def write_legacy(program: LegacyProgram) -> bytes:
    frozen = len(program.blocks) > 1  # `jit.load` builds the gradients, and can crash on those of a branch or a loop.
    parents = {op.body: block.index for block in program.blocks for op in block.ops}
    blocks = [_block(block, parents.get(block.index, _NO_PARENT), frozen=frozen) for block in program.blocks]
    return _encoded("Program", blocks=blocks, version={"number": program.version})


def _encoded(message: str, /, **fields: Any) -> bytes:
    return bytes(_MESSAGES[message](**fields).SerializeToString())


def _block(block: LegacyBlock, parent: int, *, frozen: bool) -> bytes:
    fed = {name for op in block.ops if op.type == "feed" for name in op.outputs["Out"]}
    variables = [_variable(variable, is_fed=name in fed, frozen=frozen) for name, variable in block.variables.items()]
    return _encoded("Block", index=block.index, parent=parent, variables=variables, ops=map(_op, block.ops))


def _variable(variable: Variable, *, is_fed: bool, frozen: bool) -> bytes:
    """As in 1.x, none `is_parameter`: Paddle would then refuse weights that hold a scale in another shape."""
    type = _variable_type(variable.type)
    flags = {"persistable": variable.persistable, "is_fed": is_fed, "frozen": frozen or None}
    return _encoded("Variable", name=variable.name, type=type, **flags)


def _variable_type(type: VariableType) -> bytes:
    if type.dtype is None:
        return _encoded("VariableType", kind=type.kind)
    content = {"tensor": {"dtype": type.dtype.weights_code, "shape": type.shape}, "lod_level": type.lod_level}
    return _encoded("VariableType", kind=type.kind, **{"tensor_array" if type.is_array else "tensor": content})


def _op(op: LegacyOp) -> bytes:
    attributes = [_attribute(name, op.attributes.types[name], value) for name, value in op.attributes.items()]
    return _encoded("Op", type=op.type, inputs=_slots(op.inputs), outputs=_slots(op.outputs), attributes=attributes)


def _slots(slots: dict[str, list[str]]) -> list[dict[str, Any]]:
    return [{"name": name, "variables": variables} for name, variables in slots.items()]


def _attribute(name: str, type: AttributeType, value: Any) -> bytes:
    if isinstance(value, Reference):
        value = value.variables if value.is_list else value.variables[0]
    elif type is AttributeType.SCALAR:
        value = _scalar(value)
    elif type is AttributeType.SCALARS:
        value = map(_scalar, value)
    return _encoded("Attribute", name=name, type=_TYPE_CODES[type], **{type: value})


def _scalar(number: complex) -> dict[str, Any]:
    match number:
        case bool():
            return {"type": 1, "boolean": number}
        case int():
            return {"type": 2, "long": number}
        case float():
            return {"type": 3, "float64": number}
        case _:
            return {"type": 4, "complex": {"real": number.real, "imag": number.imag}}
