"""The difference between two programs, operator by operator."""

from __future__ import annotations

from collections.abc import Iterator

from pirlib.ir import dialects
from pirlib.ir.attribute_list import LAYER
from pirlib.ir.attributes import COMPLEX_KINDS, FLOAT_KINDS, Attribute, AttrKind
from pirlib.ir.nodes import Operation, Program
from pirlib.serde.weights import stored_name
from pirlib.views.alignment import matches

_Pair = tuple[Operation | None, Operation | None]
"""An operation of each program; None where one was added or removed."""

_NUMERIC_KINDS = FLOAT_KINDS | COMPLEX_KINDS | {AttrKind.ARRAY}


def differences(old: Program, new: Program, *, across_formats: bool = False) -> Iterator[str]:
    """Yield lines that say, operator by operator, how `new` differs from `old`. Value ids do not count.

    With `across_formats`, nor does what a legacy file has no place for: the stamp, the layers and the flags of results.
    """
    for field in () if across_formats else ("version", "trainable"):
        if getattr(old, field) != getattr(new, field):
            yield f"~ file {field}: {getattr(old, field)} -> {getattr(new, field)}"
    before = list(old.walk())
    after = list(new.walk())
    pairs = list(_aligned(before, after, across_formats))
    # A value of `new` is the same as one of `old` if aligned operators or their blocks define both.
    same = {0: 0} | {b.id: a.id for a, b in zip(old.block.args, new.block.args, strict=False)}
    for one, other in pairs:
        if one and other:
            same.update(zip(_defined(other), _defined(one), strict=False))
    kept = set(same.values())
    positions = {op: index for ops in (before, after) for index, op in enumerate(ops)}

    def title(op: Operation) -> str:
        return f"{op.name} #{positions[op]}{f' in {op.layer}' if op.layer else ''}"

    for one, other in pairs:
        if one and other:
            if details := [*_compare(one, other, across_formats), *_rewired(one, other, same, kept)]:
                yield f"~ {title(other)}"
                yield from (f"    {detail}" for detail in details)
        elif one:
            yield f"- {title(one)}"
        elif other:
            yield f"+ {title(other)}"


def _aligned(before: list[Operation], after: list[Operation], across_formats: bool) -> Iterator[_Pair]:
    """Parameters are paired by name, wherever they stand, and the rest in order."""
    old, new = ({name: op for op in ops if (name := _parameter_name(op)) is not None} for ops in (before, after))
    namesakes = [(op, new[name]) for name, op in old.items() if name in new]
    paired = {op for pair in namesakes for op in pair}
    yield from namesakes
    before, after = ([op for op in ops if op not in paired] for ops in (before, after))
    yield from _in_order(before, after, across_formats)


def _parameter_name(op: Operation) -> str | None:
    return stored_name(op) if op.name == dialects.PARAMETER else None


def _in_order(before: list[Operation], after: list[Operation], across_formats: bool) -> Iterator[_Pair]:
    old_keys, new_keys = ([(op.name, None if across_formats else op.layer) for op in ops] for ops in (before, after))
    next_old = next_new = 0
    for i, j in matches(old_keys, new_keys):
        yield from _unmatched(before[next_old:i], after[next_new:j])
        yield before[i], after[j]
        next_old = i + 1
        next_new = j + 1
    yield from _unmatched(before[next_old:], after[next_new:])


def _unmatched(removed: list[Operation], added: list[Operation]) -> Iterator[_Pair]:
    yield from ((op, None) for op in removed)
    yield from ((None, op) for op in added)


def _defined(op: Operation) -> list[int]:
    return [value.id for value in (*op.results, *(argument for block in op.blocks() for argument in block.args))]


def _compare(one: Operation, other: Operation, across_formats: bool) -> Iterator[str]:
    old, new = ({**op.output_attributes, **op.attributes} for op in (one, other))
    ignored = {LAYER, *one.output_attributes, *other.output_attributes} if across_formats else set()
    for name in sorted((old.keys() | new.keys()) - ignored):
        before, after = (_typed(attributes.get(name)) for attributes in (old, new))
        if before != after:
            yield f"{name}: {before} -> {after}"
    old_types, new_types = ([result.type for result in op.results] for op in (one, other))
    if old_types != new_types:
        before, after = (", ".join(map(str, types)) for types in (old_types, new_types))
        if before == after:  # The text hides layouts.
            before, after = (b", ".join(type.encode() for type in types).decode() for types in (old_types, new_types))
        yield f"results: ({before}) -> ({after})"
    old_counts, new_counts = ([len(block.args) for block in op.blocks()] for op in (one, other))
    if old_counts != new_counts:
        yield f"arguments per block: {old_counts} -> {new_counts}"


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
    return f"{attribute.label} {attribute.unwrap() if attribute.kind in _NUMERIC_KINDS else attribute}"
