"""The compact form in which Paddle saves `builtin.parameter`: flags by position, not by name."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec
from msgspec import Raw

from pirlib.diagnostics.findings import FormatError
from pirlib.ir.attribute_list import LAYER, Entry, by_name, read_entries, write_entries
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.wire import Int32

TAG = "p"
LONG_TAG = "0.parameter"
NAME = "parameter_name"
FLAGS = ("is_distributed", "is_parameter", "need_clip")
OUTPUT_FLAGS = ("persistable", "stop_gradient", "trainable")
_DISTRIBUTED = ("op_dist_attr", "op_role")

Head = tuple[Int32, Int32, Int32, str]
OutputFlags = tuple[Int32, Int32, Int32]
_decode_head = msgspec.json.Decoder(Head).decode
_decode_output_flags = msgspec.json.Decoder(OutputFlags).decode


def read_head(raw: Raw) -> Head:
    try:
        return _decode_head(raw)
    except msgspec.DecodeError as error:
        raise FormatError(f"a parameter needs three flags and a name: {error}") from error


def unpack(head: Raw, distributed: Raw, layer: Raw) -> list[Entry]:
    *flags, name = read_head(head)
    named = Entry.of(NAME, Attribute(AttrKind.STR, name))
    return [*_flag_entries(FLAGS, flags), named, *read_entries(distributed), *read_entries(layer)]


def read_output_flags(flags: bytes | Raw) -> OutputFlags | None:
    try:
        return _decode_output_flags(flags) if flags else None
    except msgspec.DecodeError as error:
        raise FormatError(f"a parameter needs three output flags: {error}") from error


def unpack_outputs(raw: bytes | Raw) -> list[Entry]:
    return _flag_entries(OUTPUT_FLAGS, flags) if (flags := read_output_flags(raw)) else []


def pack(entries: Sequence[Entry], output_entries: Sequence[Entry]) -> tuple[Raw, Raw, Raw, Raw] | None:
    """Return the head, distributed, output and layer fields; None if the compact form cannot hold these."""
    attributes = by_name(entries)
    outputs = by_name(output_entries)
    name = attributes.get(NAME)
    flags = [_flag(attributes.get(flag)) for flag in FLAGS]
    output_flags = [_flag(outputs.get(flag)) for flag in OUTPUT_FLAGS] if outputs else []
    extra = attributes.keys() - {*FLAGS, NAME, *_DISTRIBUTED, LAYER} or outputs.keys() - set(OUTPUT_FLAGS)
    if extra or name is None or name.kind is not AttrKind.STR or None in flags + output_flags:
        return None
    return (
        Raw(msgspec.json.encode([*flags, name.value])),
        write_entries(entry for entry in entries if entry.name in _DISTRIBUTED),
        Raw(msgspec.json.encode(output_flags) if outputs else b""),
        write_entries(entry for entry in entries if entry.name == LAYER),
    )


def _flag_entries(names: Sequence[str], flags: Sequence[object]) -> list[Entry]:
    return [Entry.of(n, Attribute.array(AttrKind.BOOL, [bool(f)])) for n, f in zip(names, flags, strict=True)]


def _flag(attribute: Attribute | None) -> int | None:
    if attribute is not None and attribute.label == "bool[]" and len(attribute.value) == 1:
        return int(attribute.value[0].value)
    return None
