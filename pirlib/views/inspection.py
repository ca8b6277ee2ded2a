"""A program at a glance, and the difference between two."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.nodes import Operation, Program
from pirlib.ir.types import Type
from pirlib.model.provenance import Placement, place
from pirlib.rewriting.editor import Editor
from pirlib.serde.weights import Parameter, stored_parameters


class Overview(NamedTuple):
    placement: Placement
    inputs: list[tuple[str, Type]]
    outputs: list[tuple[str, Type]]
    operators: Counter[str]
    parameters: list[Parameter]


def overview(program: Program) -> Overview:
    editor = Editor(program)

    def named(*operators: str) -> list[tuple[str, Type]]:
        ops = [op for op in program.block.ops if op.name in operators and op.results and "name" in op.attributes]
        return [(str(op.attributes["name"].value), op.results[0].type) for op in ops]

    counts = Counter({name: len(ops) for name, ops in editor.index.items()})
    placement = place(program.version, editor.index, None)
    return Overview(
        placement, named("pd_op.data", "pd_op.feed"), named("pd_op.fetch"), counts, stored_parameters(program.walk())
    )


def differences(old: Program, new: Program) -> Iterator[str]:
    """Yield lines that say, operator by operator, how `new` differs from `old`. Value ids do not count."""
    for field in ("version", "trainable"):
        if getattr(old, field) != getattr(new, field):
            yield f"~ file {field}: {getattr(old, field)} -> {getattr(new, field)}"
    before, after = list(old.walk()), list(new.walk())
    pairs = _aligned(before, after)
    # A value of `new` is the same as one of `old` if aligned operators or their blocks define both.
    same = {0: 0} | {b.id: a.id for a, b in zip(old.block.args, new.block.args, strict=False)}
    for one, other in pairs:
        if one and other:
            same |= {b: a for a, b in zip(_defined(one), _defined(other), strict=False)}
    kept = set(same.values())
    positions = {op: index for ops in (before, after) for index, op in enumerate(ops)}

    def title(op: Operation) -> str:
        return f"{op.name} #{positions[op]}{f' in {op.layer}' if op.layer else ''}"

    for one, other in pairs:
        if one and other:
            if details := [*_compare(one, other), *_rewired(one, other, same, kept)]:
                yield from (f"~ {title(other)}", *(f"    {detail}" for detail in details))
        elif op := one or other:
            yield f"{'-' if one else '+'} {title(op)}"


def _aligned(before: list[Operation], after: list[Operation]) -> list[tuple[Operation | None, Operation | None]]:
    old_keys, new_keys = ([(op.name, op.layer) for op in ops] for ops in (before, after))
    pairs: list[tuple[Operation | None, Operation | None]] = []
    for tag, i, i_end, j, j_end in difflib.SequenceMatcher(
        None, old_keys, new_keys, autojunk=len(after) > 5000
    ).get_opcodes():
        if tag == "equal":
            pairs += zip(before[i:i_end], after[j:j_end], strict=True)
        else:
            pairs += [(op, None) for op in before[i:i_end]] + [(None, op) for op in after[j:j_end]]
    return pairs


def _defined(op: Operation) -> list[int]:
    return [value.id for value in (*op.results, *(argument for block in op.blocks() for argument in block.args))]


def _compare(one: Operation, other: Operation) -> Iterator[str]:
    old, new = ({**op.output_attributes, **op.attributes} for op in (one, other))
    for name in sorted(old.keys() | new.keys()):
        if (before := _typed(old.get(name))) != (after := _typed(new.get(name))):
            yield f"{name}: {before} -> {after}"
    old_types, new_types = ([result.type for result in op.results] for op in (one, other))
    if old_types != new_types:
        before, after = (", ".join(map(str, types)) for types in (old_types, new_types))
        if before == after:  # The text hides layouts.
            before, after = (b", ".join(type.encode() for type in types).decode() for types in (old_types, new_types))
        yield f"results: ({before}) -> ({after})"
    if (blocks := [[len(b.args) for b in op.blocks()] for op in (one, other)])[0] != blocks[1]:
        yield f"arguments per block: {blocks[0]} -> {blocks[1]}"


def _rewired(one: Operation, other: Operation, same: dict[int, int], kept: set[int]) -> Iterator[str]:
    if len(one.operands) != len(other.operands):
        yield f"operands: {len(one.operands)} -> {len(other.operands)}"
        return
    for index, (old, new) in enumerate(zip(one.operands, other.operands, strict=True)):
        # Where an added operator replaces a removed one, their own lines tell the story.
        if same.get(new.id) != old.id and (new.id in same or old.id in kept):
            yield f"operand {index} comes from elsewhere"


def _typed(attribute: Attribute | None) -> str:
    """Unlike Paddle's text, this shows the width and every digit."""
    if attribute is None:
        return "(none)"
    is_numeric = attribute.kind in (AttrKind.ARRAY, AttrKind.F32, AttrKind.F64, AttrKind.C64, AttrKind.C128)
    return f"{attribute.label} {attribute.unwrap() if is_numeric else attribute}"
