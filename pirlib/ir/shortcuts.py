"""Questions and edits that are answered on an operation's bytes, without parsing them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from contextlib import suppress

from msgspec import Raw

from pirlib.diagnostics.findings import FormatError
from pirlib.ir import compact, dialects
from pirlib.ir.abridging import LONG
from pirlib.ir.attribute_list import LAYER, by_name, read_entries, without_layer
from pirlib.ir.attributes import Attribute
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation, Program, Value
from pirlib.ir.types import TensorType, parsed_types
from pirlib.memo import BoundedDict, Memo

Likeness = tuple[str, bytes, str]

_attributes: Memo[bytes, dict[str, Attribute]] = Memo(lambda raw: by_name(read_entries(raw)))
_edited_lists: BoundedDict[tuple[Hashable, bytes], bytes] = BoundedDict(lambda key: len(key[1]))


def attribute_of(op: Operation, name: str) -> Attribute:
    """Like `op.attributes[name]`. Equal operators differ in their layer alone, so they share one parsed list."""
    if len(op.raw_attributes) > LONG or op.raw_name == compact.TAG or name == LAYER:
        return op.attributes[name]
    return _attributes[without_layer(op.raw_attributes)][name]


def operations_by_name(program: Program) -> dict[str, list[Operation]]:
    by_tag = defaultdict(list)
    blocks = [program.block]
    for block in blocks:
        for op in block.ops:
            by_tag[op.raw_name].append(op)
            if op.raw_regions:
                blocks += op.blocks()
    named: dict[str, list[Operation]] = {}
    for tag, ops in by_tag.items():
        named.setdefault(dialects.names_by_tag[tag], []).extend(ops)
    return named


def tensor_dtypes(program: Program) -> set[DataType]:
    values = [result for op in program.walk() for result in op.results]
    values += [argument for block in program.blocks() for argument in (*block.args, *block.kwargs)]
    dtypes = set()
    for raw in {bytes(value.raw_type) for value in values}:
        with suppress(FormatError):  # The verifier reports it.
            if isinstance(type := parsed_types[raw], TensorType):
                dtypes.add(type.dtype)
    return dtypes


def with_attribute_named(program: Program, prefix: str) -> list[Operation]:
    """Return the operations that have an attribute whose name begins so, block by block."""
    spelled = f'"N":"{prefix}'.encode()
    ops = [op for block in program.blocks() for op in block.ops]
    if spelled not in b"".join([op.raw_attributes for op in ops]):  # One search costs far less than one for each.
        return []
    return [op for op in ops if spelled in b"" + op.raw_attributes]


def operations_by_result_type(program: Program) -> Iterator[tuple[TensorType, list[Operation]]]:
    """Group the operations whose first result is a tensor."""
    groups = defaultdict(list)
    for block in program.blocks():
        for op in block.ops:
            if results := op.raw_results:
                groups[b"" + (results[0] if type(results) is list else results).raw_type].append(op)  # type: ignore[union-attr]
    for raw, ops in groups.items():
        with suppress(FormatError):  # The verifier reports it.
            if isinstance(tensor := parsed_types[raw], TensorType):
                yield tensor, ops


def reading(ops: Iterable[Operation], ids: Container[int]) -> list[Operation]:
    """Return the operations that have one of these values as an operand."""
    return list({op: None for op in ops for operand in op.raw_operands or () if operand.id in ids})


def computed_only_from(ids: set[int], program: Program, *, but_for: Container[Operation]) -> set[int]:
    """Add the ids of all that operations without regions compute from these values alone."""
    for block in program.blocks():
        for op in block.ops:
            for operand in op.raw_operands or ():
                if operand.id not in ids:
                    break
            else:
                if type(results := op.raw_results) is Value:
                    ids.add(results.id)
                elif not op.raw_regions and op not in but_for:
                    ids.update([result.id for result in op.results])
    return ids


def alike(ops: Iterable[Operation]) -> dict[Likeness, list[Operation]]:
    """Group operations that have the same name and attributes, and leave out the same operands."""
    groups = defaultdict(list)
    for op in ops:
        given = ""
        for operand in op.raw_operands or ():
            given += "1" if operand.id else "0"
        groups[op.raw_name, without_layer(op.raw_attributes), given].append(op)
    return groups


def is_compact_parameter(op: Operation) -> bool:
    return op.raw_name == compact.TAG


def copy_output_attributes(source: Operation, op: Operation) -> None:
    op.raw_output_attributes = source.raw_output_attributes


def edit_alike(op: Operation, name: Hashable, edit: Callable[[], bool]) -> bool:
    """Run an edit that depends on `op`'s attributes alone, or repeat what it did to an equal list.

    Most upgrades are one such edit on a few distinct lists. `edit` says whether it changed anything.
    """
    if is_compact_parameter(op):
        return edit()
    before = without_layer(op.raw_attributes)
    if after := _edited_lists.get((name, before)):
        op.raw_attributes = Raw(after + bytes(op.raw_attributes)[len(before) :])
        return True
    changed = edit()
    after = without_layer(op.raw_attributes)
    if after != before and after[-1:] == before[-1:]:
        _edited_lists.remember((name, before), after)
    return changed


def mentions_type(node: Operation | Value, tag: str) -> bool:
    return any(_spelled(tag) in bytes(getattr(node, field)) for field in _fields_with_types(node))


def replace_type(node: Operation | Value, old: str, new: str) -> None:
    """Replace a type by its tag, also inside tensors, vecs and attributes."""
    for field in _fields_with_types(node):
        if _spelled(old) in (raw := bytes(getattr(node, field))):
            setattr(node, field, Raw(raw.replace(_spelled(old), _spelled(new))))


def _fields_with_types(node: Operation | Value) -> tuple[str, ...]:
    return ("raw_type",) if isinstance(node, Value) else ("raw_attributes", "raw_output_attributes")


def _spelled(tag: str) -> bytes:
    # Quotes inside a JSON string are escaped, so this text can only be a tag.
    return f'"#":"{tag}"'.encode()
