"""Read a program, and mend the defects with which Paddle saves a sound one, and then cannot serve it."""

from __future__ import annotations

from msgspec import Raw

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir import compact
from pirlib.ir.nodes import Operand, Operation, Program
from pirlib.ir.shortcuts import reading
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
    if repeated := _repeated_parameters(program):
        _merge(program, repeated)
        defects.append(Problem(Code.PARAMETER_REPEATED, "a parameter is declared twice, so the predictor loads none"))
    return program, defects


def _repeated_parameters(program: Program) -> dict[Operation, Operation]:
    """Map each to its first declaration. Paddle gives the dropout states of all recurrent layers one name."""
    parameters = [op for op in program.block.ops if op.raw_name == compact.TAG]
    if len({b"" + op.raw_attributes for op in parameters}) == len(parameters):
        return {}
    firsts: dict[tuple[bytes, ...], Operation] = {}
    sound = (op for op in parameters if len(op.results) == 1)
    pairs = {op: firsts.setdefault((bytes(op.raw_attributes), bytes(op.results[0].raw_type)), op) for op in sound}
    return {op: first for op, first in pairs.items() if op is not first}


def _merge(program: Program, repeated: dict[Operation, Operation]) -> None:
    ids = {op.results[0].id: first.results[0].id for op, first in repeated.items()}
    program.block.ops = [op for op in program.block.ops if op not in repeated]
    for op in reading(program.walk(), ids):
        op.operands = [Operand(ids.get(operand.id, operand.id)) for operand in op.operands]


def _lacks_parameter_flags(program: Program) -> bool:
    flagless = [op for block in program.blocks() for op in block.ops if not op.raw_output_attributes]
    return any(op.raw_name == compact.TAG for op in flagless)


def _restore_flags(program: Program) -> None:
    program.raw_header.trainable = True
    for op in program.walk():
        if not op.raw_output_attributes:
            op.raw_output_attributes = _PERSISTABLE_AND_TRAINABLE if op.raw_name == compact.TAG else Raw(b"[]")
