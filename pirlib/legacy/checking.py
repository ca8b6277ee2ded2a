"""Hold a legacy program against the definitions of Paddle 2.6.2, as strictly as any reader of it does."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping

from pirlib.legacy.table import Definition, Table
from pirlib.serde.legacy_program import AttributeType, LegacyBlock, LegacyOp, LegacyProgram

_REFERENCES = (AttributeType.VAR, AttributeType.VARS)
_MAY_BE_EMPTY = {("while", "X"), ("while", "Out"), ("conditional_block", "Input"), ("conditional_block", "Out")}


def faults_of(program: LegacyProgram, table: Table) -> Iterator[str]:
    """Say what is wrong, each time with the operator's place."""
    top = program.blocks[0]
    stored = {name for name, variable in top.variables.items() if variable.persistable}
    yield from _block_faults(program, top, table, declared=set(), written=stored)


def undeclared_name(program: LegacyProgram) -> str | None:
    """Return a variable that some operator reads and no block declares, which no Paddle gets past."""
    declared = {name for block in program.blocks for name in block.variables}
    read = (name for block in program.blocks for op in block.ops if op.type != "feed" for name in op.names_read)
    return next((name for name in read if name not in declared), None)


def _block_faults(
    program: LegacyProgram, block: LegacyBlock, table: Table, declared: set[str], written: set[str]
) -> Iterator[str]:
    declared = declared | block.variables.keys()
    written.update(name for name, variable in block.variables.items() if variable.type.is_array)
    for index, op in enumerate(block.ops):
        faults = [*_variable_faults(op, declared, written)]
        faults += _definition_faults(op, table[op.type]) if op.type in table else ["there is no such operator"]
        yield from (f"{op.type} at /blocks/{block.index}/ops/{index}: {fault}" for fault in faults)
        if op.body is not None:
            yield from _block_faults(program, program.blocks[op.body], table, declared, written)
        written.update(op.names_written)


def _variable_faults(op: LegacyOp, declared: Container[str], written: Container[str]) -> Iterator[str]:
    for name in op.names_read + op.names_written:
        if name not in declared:
            yield f"no block declares {name}"
    if op.body is None:
        yield from (f"nothing has written {name}" for name in op.names_read if name not in written)


def _definition_faults(op: LegacyOp, definition: Definition) -> Iterator[str]:
    yield from _slot_faults(op.type, op.inputs, definition.inputs)
    yield from _slot_faults(op.type, op.outputs, definition.outputs)
    types = op.attributes.types
    for name in sorted(types.keys() - definition.attributes.keys() - definition.defaults.keys()):
        yield f"there is no attribute {name}"
    for name, type in definition.attributes.items():
        if name not in types:
            yield f"attribute {name} is missing"
        elif types[name] is not type and not (types[name] in _REFERENCES and name in definition.takes_variables):
            yield f"attribute {name} is {types[name]}, not {type}"


def _slot_faults(type: str, given: Mapping[str, list[str]], declared: Mapping[str, str]) -> Iterator[str]:
    for slot in sorted(given.keys() - declared.keys()):
        yield f"there is no slot {slot}"
    for slot, kind in declared.items():
        count = len(given.get(slot, ()))
        if count == 0 and not kind.endswith("?") and (type, slot) not in _MAY_BE_EMPTY:
            yield f"slot {slot} is empty"
        elif count > 1 and not kind.startswith("tensor[]"):
            yield f"slot {slot} holds {count} variables, not one"
