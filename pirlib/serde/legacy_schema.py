"""The protobuf messages of a legacy program, as far as we read and write them.

A `bytes` field holds a message that the reader parses itself: once for all its equal copies, or not at all.
"""

from __future__ import annotations

from typing import Any, Literal

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_SCHEMA = {
    "Program": {1: "bytes[] blocks", 4: "Version version"},
    "Version": {1: "int64 number"},
    "Block": {1: "int32 index", 2: "int32 parent", 3: "bytes[] variables", 4: "bytes[] ops"},
    "ParsedBlock": {3: "Variable[] variables", 4: "Op[] ops"},
    "Variable": {1: "string name", 2: "bytes type", 3: "bool persistable", 4: "bool is_fed", 6: "bool frozen"},
    "VariableType": {1: "int32 kind", 3: "LodTensor tensor", 4: "LodTensor tensor_array"},
    "LodTensor": {1: "Tensor tensor", 2: "int32 lod_level"},
    "Tensor": {1: "int32 dtype", 2: "int64[] shape"},
    "Op": {1: "Slot[] inputs", 2: "Slot[] outputs", 3: "string type", 4: "bytes[] attributes"},
    "Slot": {1: "string name", 2: "string[] variables"},
    "Attribute": {
        1: "string name",
        2: "int32 type",
        3: "int32 int",
        4: "float float",
        5: "string string",
        6: "int32[] ints",
        7: "float[] floats",
        8: "string[] strings",
        10: "bool boolean",
        11: "bool[] booleans",
        12: "int32 block",
        13: "int64 long",
        14: "int32[] blocks",
        15: "int64[] longs",
        16: "double[] float64s",
        17: "string var",
        18: "string[] vars",
        19: "double float64",
        20: "Scalar scalar",
        21: "Scalar[] scalars",
    },
    "Scalar": {1: "int32 type", 2: "bool boolean", 3: "int64 long", 4: "double float64", 5: "Complex complex"},
    "Complex": {1: "double real", 2: "double imag"},
}
_Field = descriptor_pb2.FieldDescriptorProto


def _declare_field(message: descriptor_pb2.DescriptorProto, number: int, declaration: str) -> None:
    type, name = declaration.split()
    element = type.removesuffix("[]")
    field = message.field.add(name=name, number=number)
    if element in _SCHEMA:
        field.type = _Field.TYPE_MESSAGE
        field.type_name = f".{element}"
    else:
        field.type = _Field.Type.Value(f"TYPE_{element.upper()}")
    field.label = _Field.LABEL_REPEATED if type.endswith("[]") else _Field.LABEL_OPTIONAL


def message_classes(syntax: Literal["proto2", "proto3"]) -> dict[str, Any]:
    """Return the class of each message, by its name. The two syntaxes read the same bytes."""
    file = descriptor_pb2.FileDescriptorProto(name="legacy.proto", syntax=syntax)
    for name, fields in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for number, declaration in fields.items():
            _declare_field(message, number, declaration)
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


MESSAGES = message_classes("proto3")
"""For reading: unlike Paddle's own proto2, it refuses names that are not UTF-8."""
