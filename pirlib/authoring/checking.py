"""Replay each patch on the signatures before it, and list every difference that it leaves unexplained."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pirlib.authoring.legacy_checking import check_legacy_table
from pirlib.authoring.passes import check_passes
from pirlib.authoring.rule_checking import check_targets, check_usage
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.patch.actions import attributes as attrs
from pirlib.patch.actions import values
from pirlib.patch.actions.operators import Existence, Meaning, RenameOperator
from pirlib.patch.catalog import Catalog
from pirlib.rewriting.steps import Action, Irreversible, Step
from pirlib.targets.release import Release
from pirlib.targets.signatures import Signature, Slot
from pirlib.verifier.signature_rules import has_type


class Coverage(NamedTuple):
    """How many operators the signatures show as changed, added and removed, over all releases."""

    changed: int
    added: int
    removed: int


class _MisfitError(Exception):
    """A step that does not fit the signature it is replayed on."""


def check_catalog(catalog: Catalog) -> list[str]:
    problems = [p for older, newer in catalog.hops() for p in check_patch(catalog.patches[newer], older, newer)]
    for check in (check_legacy_table, check_targets, check_passes):
        problems += check(catalog.releases)
    return [*problems, *check_usage(catalog)]


def coverage(catalog: Catalog) -> Coverage:
    changed = set()
    added = removed = 0
    for older, newer in ((older.signatures, newer.signatures) for older, newer in catalog.hops()):
        differing = older.differences(newer)
        changed |= {
            name for name in differing if name in older and name in newer and older[name].slots != newer[name].slots
        }
        added += sum(name not in older for name in differing)
        removed += sum(name not in newer for name in differing)
    return Coverage(len(changed), added, removed)


def check_patch(steps: Sequence[Step], older: Release, newer: Release) -> Iterator[str]:
    names = dict.fromkeys([*older.signatures.differences(newer.signatures), *(step.operator for step in steps)])
    table = {name: older.signatures[name] for name in names if name in older.signatures}
    for step in steps:
        try:
            _replay(step, table, newer)
        except _MisfitError as error:
            yield f"{step.written_at}: {step.operator}: '{step.action}' {error}"
    for name in sorted(names.keys() | table.keys()):
        replayed = table.get(name)
        real = newer.signatures.get(name)
        if replayed is None or real is None:
            if replayed is not real:
                yield f"{newer}: {name} is {'added' if real else 'removed'}, and no step says so"
        elif _as_files_show(replayed) != _as_files_show(real):
            found = f"the patch gives {replayed.declaration}, the wheel has {real.declaration}"
            yield f"{newer}: {name} is left unexplained: {found}"


def _as_files_show(signature: Signature) -> object:
    """A file holds operands and results by position, and attributes by name."""
    inputs, attributes, outputs = signature.slots
    return [slot[1:] for slot in inputs], set(attributes), [slot[1:] for slot in outputs]


def _replay(step: Step, table: dict[str, Signature], newer: Release) -> None:
    name = step.operator
    action = step.action
    if isinstance(action, Existence) and action.home is newer:
        if name in table or name not in newer.signatures:
            raise _MisfitError("adds an operator that is not new")
        table[name] = newer.signatures[name]
    elif name not in table:
        raise _MisfitError("selects an operator that does not exist at that point")
    elif isinstance(action, Existence):
        del table[name]
    elif isinstance(action, RenameOperator):
        if action.new_name in table:
            raise _MisfitError("takes a name that is in use")
        table[action.new_name] = table.pop(name)
    elif isinstance(action.inverse(), Irreversible):
        raise _MisfitError("cannot be undone; add `was:`")
    elif not isinstance(action, Meaning):
        table[name] = _redeclared(action, table[name], newer.signatures.get(name, table[name]))


def _redeclared(action: Action, signature: Signature, real: Signature) -> Signature:
    inputs, attributes, outputs = map(list, signature.slots)
    match action:
        case values.InsertOperand(index, origin):
            slot = _slot(real.inputs, index)
            inputs.insert(index, slot._replace(optional=slot.optional or origin == values.OMITTED))
        case values.DropOperand(index):
            inputs.remove(_slot(inputs, index))
        case values.SetOperandOptional(index, optional):
            inputs[index] = _slot(inputs, index)._replace(optional=optional)
        case values.AttributeToOperand(name, index, kind):
            _take(attributes, name, kind.label)
            inputs.insert(index, Slot(name, kind.label if kind is AttrKind.INTARRAY else "scalar"))
        case values.InsertResult(index):
            outputs.insert(index, _slot(real.outputs, index))
        case _:
            _redeclare_attributes(action, attributes, real)
    replayed = Signature(tuple(inputs), tuple(attributes), tuple(outputs))
    if replayed.slots == signature.slots:
        raise _MisfitError("changes nothing in the signature")
    return replayed


def _redeclare_attributes(action: Action, attributes: list[Slot], real: Signature) -> None:
    match action:
        case attrs.AddAttribute(name, value):
            declared = next((slot.type for slot in real.attributes if slot.name == name), None)
            if declared is None or any(slot.name == name for slot in attributes):
                raise _MisfitError("adds an attribute that is not new")
            if isinstance(value, Attribute) and not has_type(value, declared):
                raise _MisfitError(f"adds a {value.label}, where the release declares {declared}")
            attributes.append(Slot(name, declared))
        case attrs.DropAttribute(name):
            _take(attributes, name)
        case attrs.RenameAttribute(name, new_name):
            attributes.append(_take(attributes, name)._replace(name=new_name))
        case attrs.SetAttribute(name, value, Attribute() as was):
            _take(attributes, name, was.label)
            attributes.append(Slot(name, value.label))
        case attrs.RetypeAttribute(name, kind, AttrKind() as was, elements):
            brackets = "[]" if elements else ""
            _take(attributes, name, was.label + brackets)
            attributes.append(Slot(name, kind.label + brackets))


def _slot(slots: Sequence[Slot], index: int) -> Slot:
    if index >= len(slots):
        raise _MisfitError("has an index beyond the signature")
    return slots[index]


def _take(attributes: list[Slot], name: str, type: str | None = None) -> Slot:
    slot = next((slot for slot in attributes if slot.name == name and type in (None, slot.type)), None)
    if slot is None:
        raise _MisfitError(f"expects an attribute {name}{f' of type {type}' if type else ''}, which is not declared")
    attributes.remove(slot)
    return slot
