"""Read a program, and mend the three defects that keep a sound one from running in any release."""

from __future__ import annotations

from msgspec import Raw

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir import compact
from pirlib.ir.nodes import Program
from pirlib.serde import codec

NAN_AS_WRITTEN = b'"VD":"NaN"'
_NAN_AS_READ = b'"VD":"NAN"'
_PERSISTABLE_AND_TRAINABLE = Raw(b"[1,0,1]")


def read_repaired(data: bytes) -> tuple[Program, list[Problem]]:
    """Return the program and the defects that it no longer has. Raise `FormatError` if `data` is no program."""
    defects = []
    text = codec.compacted(data)
    if not codec.is_utf8(data):
        defects.append(Problem(Code.NOT_UTF8, "the file is not in UTF-8"))
    if b"V" in text and NAN_AS_WRITTEN in text:  # One rare byte is found far faster than a phrase.
        text = text.replace(NAN_AS_WRITTEN, _NAN_AS_READ)
        defects.append(Problem(Code.NAN_SPELLING, "a NaN is spelled in a way that Paddle cannot read"))
    program = codec.loads_compact(text)
    if _lacks_parameter_flags(program):
        _restore_flags(program)
        defects.append(Problem(Code.NOT_TRAINABLE, "the parameters lack their flags, so no weights are loaded"))
    return program, defects


def _lacks_parameter_flags(program: Program) -> bool:
    flagless = [op for block in program.blocks() for op in block.ops if not op.raw_output_attributes]
    return any(op.raw_name == compact.TAG for op in flagless)


def _restore_flags(program: Program) -> None:
    program.raw_header.trainable = True
    for op in program.walk():
        if not op.raw_output_attributes:
            op.raw_output_attributes = _PERSISTABLE_AND_TRAINABLE if op.raw_name == compact.TAG else Raw(b"[]")
