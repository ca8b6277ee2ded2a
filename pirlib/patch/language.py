"""Compile a patch file to steps. Every mistake in the file is found here, before any model is touched."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from pirlib.ir.attributes import INTEGER_KINDS, Attribute, AttrKind
from pirlib.ir.types import NULL_TYPE, Type
from pirlib.patch import payloads
from pirlib.patch.actions import attributes as attrs
from pirlib.patch.actions import operators, values
from pirlib.patch.actions.tags import SwapAttributeKind, SwapType
from pirlib.patch.payloads import PAYLOAD_KEYS, attribute_kind, element_kind, read_attribute, read_type, typed
from pirlib.rewriting import registry
from pirlib.rewriting.editor import EVERY_OPERATOR
from pirlib.rewriting.steps import Action, Step
from pirlib.targets.release import Release
from pirlib.yaml_source import Located

_OPERATOR_NAME = re.compile(r"[\w-]+\.[\w.-]+")
_VALUE = ("type", *PAYLOAD_KEYS)


class Context(NamedTuple):
    """Which patch is being compiled."""

    name: str
    newer: Release
    """The release that the patch leads to; for a user's patch, the newest."""
    older: Release | None = None
    """Only a release's own patch lies between two releases."""


class _Spec:
    """One action as written."""

    def __init__(self, node: Located, operator: str, context: Context, keys: Collection[str]) -> None:
        self.node = node
        self.operator = operator
        self.context = context
        self.fields = node.mapping(required=("action",), optional=keys)
        self.action = self.fields["action"].text()
        self.payload = payloads.payload_of(self.fields)

    def __getitem__(self, key: str) -> Located:
        if key not in self.fields:
            raise self.node.error(f"{self.action} needs the key {key!r}")
        return self.fields[key]

    def required_payload(self) -> Located:
        return self.payload or self["data"]

    def flag(self, key: str) -> bool:
        return key in self.fields and self[key].boolean()

    def rewrite(self, known: Collection[str]) -> str | None:
        return self["rewrite"].choice("rewrite", known) if "rewrite" in self.fields else None

    def type(self) -> Type:
        return NULL_TYPE if self["type"].text() == values.OMITTED else read_type(self["type"], self.payload)

    def former_type(self) -> Type | None:
        return read_type(*typed(self["was"])) if "was" in self.fields else None

    def former_value(self) -> Attribute | None:
        return read_attribute(*typed(self["was"])) if "was" in self.fields else None

    def releases(self) -> tuple[Release, Release]:
        if not self.context.older:
            raise self.node.error(f"{self.action} is only for the patches of Paddle releases, not for an N.yaml")
        return self.context.older, self.context.newer


def _index(node: Located) -> int:
    if node.integer() < 0:
        raise node.error("an index cannot be negative")
    return node.integer()


def _operator_name(node: Located) -> str:
    if not _OPERATOR_NAME.fullmatch(node.text()):
        raise node.error(f"{node.text()!r} is not a full operator name, such as pd_op.relu")
    return node.text()


def _add_attr(spec: _Spec) -> Action:
    value = spec.rewrite(registry.DERIVED_ATTRIBUTES) or read_attribute(spec["type"], spec.payload)
    return attrs.AddAttribute(spec["object"].text(), value, "output" in spec.action, spec.flag("any_value"))


def _delete_attr(spec: _Spec) -> Action:
    value = spec.rewrite(registry.DERIVED_ATTRIBUTES) or spec.former_value()
    return attrs.DropAttribute(spec["object"].text(), value, "output" in spec.action, spec.flag("any_value"))


def _modify_attr(spec: _Spec) -> Action:
    name = spec["object"].text()
    elements = element_kind(spec["type"], spec.payload)
    if spec.payload and not elements:
        return attrs.SetAttribute(name, read_attribute(spec["type"], spec.payload), spec.former_value())
    # In an array, `was` names the type that the elements had.
    was = attribute_kind(spec["was"]) if "was" in spec.fields else None
    kind = elements or attribute_kind(spec["type"])
    return attrs.RetypeAttribute(name, kind, was, bool(elements), spec.flag("rounding_judged"))


def _operand_origin(spec: _Spec, key: str) -> str | None:
    origins = [values.OMITTED, *registry.DERIVED_OPERANDS]
    return spec[key].choice("operand origin", origins) if key in spec.fields else None


def _attr_to_input(spec: _Spec) -> Action:
    name, index = spec["object"].items(2)
    if (kind := attribute_kind(spec["was"])) not in {*INTEGER_KINDS, AttrKind.INTARRAY, AttrKind.SCALAR}:
        raise spec["was"].error("attr_to_input takes an attribute of one or more integers")
    return values.AttributeToOperand(name.text(), _index(index), kind, spec.context.newer)


def _existence(spec: _Spec) -> Action:
    older, newer = spec.releases()
    rewrite = spec.rewrite(registry.REWRITES)
    reason = None if rewrite else " ".join(spec["reason"].text().split())
    return operators.Existence(older, newer, newer if spec.action == "add_op" else older, rewrite, reason)


def _undecided(spec: _Spec) -> Action:
    raise spec.node.error(f"this drafted step needs a decision: {spec['reason'].text()}")


_Compiler = tuple[Callable[[_Spec], Action], tuple[str, ...]]
_ATTRIBUTE_ACTIONS: dict[str, _Compiler] = {
    "add_attr": (_add_attr, ("object", *_VALUE, "rewrite", "any_value")),
    "delete_attr": (_delete_attr, ("object", "was", "rewrite", "any_value")),
    "modify_attr": (_modify_attr, ("object", *_VALUE, "was", "rounding_judged")),
    "modify_attr_name": (
        lambda s: attrs.RenameAttribute(s["object"].text(), s.required_payload().text()),
        ("object", *_VALUE),
    ),
}
OPERATOR_ACTIONS: dict[str, _Compiler] = {
    **_ATTRIBUTE_ACTIONS,
    **{name.replace("_attr", "_output_attr"): compiler for name, compiler in _ATTRIBUTE_ACTIONS.items()},
    "delete_input": (lambda s: values.DropOperand(_index(s["object"]), _operand_origin(s, "was")), ("object", "was")),
    "add_output": (lambda s: values.InsertResult(_index(s["object"]), s.type()), ("object", *_VALUE)),
    "modify_output_type": (
        lambda s: values.RetypeResult(_index(s["object"]), s.type(), s.former_type()),
        ("object", *_VALUE, "was"),
    ),
    "modify_name": (
        lambda s: operators.RenameOperator(s.operator, _operator_name(s.required_payload())),
        ("object", *_VALUE),
    ),
    # The rest are ours. Paddle ignores an `add_input`, so that name stays an error here.
    "insert_input": (
        lambda s: values.InsertOperand(_index(s["object"]), _operand_origin(s, "from") or values.OMITTED),
        ("object", "from"),
    ),
    "make_input_optional": (lambda s: values.SetOperandOptional(_index(s["object"])), ("object",)),
    "attr_to_input": (_attr_to_input, ("object", "was")),
    "add_op": (_existence, ("rewrite", "reason")),
    "remove_op": (_existence, ("rewrite", "reason")),
    "modify_meaning": (
        lambda s: operators.Meaning(*s.releases(), s["rewrite"].choice("rewrite", registry.MEANINGS)),
        ("rewrite",),
    ),
    "refuse": (lambda s: operators.Unsettled(*s.releases(), s["reason"].text()), ("reason",)),
    "undecided": (_undecided, ("reason",)),
}


def _action_name(node: Located, known: Collection[str]) -> str:
    if "action" not in (fields := node.entries()):
        raise node.error("the key 'action' is missing")
    return fields["action"].choice("action", known)


def _operator_steps(entry: Located, context: Context) -> Iterator[Step]:
    fields = entry.mapping(required=("op_name", "actions"), optional=("native",))
    native = fields["native"].text() if "native" in fields else None
    for operator in map(_operator_name, fields["op_name"].one_or_more()):
        steps = []
        for node in fields["actions"].items():
            compiler, keys = OPERATOR_ACTIONS[_action_name(node, OPERATOR_ACTIONS)]
            action = compiler(_Spec(node, operator, context, keys))
            steps.append(Step(operator, action, context.name, node.place, context.name if native == "true" else native))
        # An entry's actions all concern the operators that it selected, so they are renamed last.
        yield from sorted(steps, key=lambda step: isinstance(step.action, operators.RenameOperator))


def _pair_steps(entry: Located, context: Context) -> Iterator[Step]:
    fields = entry.mapping(required=("op_pair", "actions"))
    producer, consumer = map(_operator_name, fields["op_pair"].items(2))
    for node in fields["actions"].items():
        adds = _action_name(node, ("add_value", "delete_value")) == "add_value"
        spec = _Spec(node, producer, context, ("object", *_VALUE, "was"))
        result, operand = map(_index, spec["object"].items(2))
        if adds:
            yield Step(producer, values.InsertResult(result, spec.type()), context.name, node.place)
            yield Step(consumer, values.ConnectPair(producer, result, operand), context.name, node.place)
        else:
            yield Step(consumer, values.DisconnectPair(producer, result, operand), context.name, node.place)
            yield Step(producer, values.DropResult(result, spec.former_type()), context.name, node.place)


def _replacements(entry: Located, selector: str, deletion: str) -> Iterator[tuple[Located, Located | None]]:
    """Yield the old and the new name of each action of a type or attribute patch; no new name deletes."""
    fields = entry.mapping(required=(selector, "actions"))
    for node in fields["actions"].items():
        deletes = _action_name(node, ("modify_name", deletion)) == deletion
        yield fields[selector], node.mapping(required=("action",) if deletes else ("action", "type")).get("type")


def _type_steps(entry: Located, context: Context) -> Iterator[Step]:
    def tag(name: Located) -> str:
        return payloads.BASIC_TYPES[name.choice("type", payloads.BASIC_TYPES)]

    for old, new in _replacements(entry, "type_name", "delete_type"):
        yield Step(EVERY_OPERATOR, SwapType(tag(old), tag(new) if new else None), context.name, old.place)


def _attribute_kind_steps(entry: Located, context: Context) -> Iterator[Step]:
    for old, new in _replacements(entry, "attr_name", "delete_attr"):
        kind: AttrKind | None = attribute_kind(new) if new else None
        yield Step(EVERY_OPERATOR, SwapAttributeKind(attribute_kind(old), kind), context.name, old.place)


# In the order in which they apply: as in Paddle, the global sections see the outcome of the others.
_SECTIONS = {
    "op_patches": _operator_steps,
    "op_pair_patches": _pair_steps,
    "type_patches": _type_steps,
    "attr_patches": _attribute_kind_steps,
}


def compile_patch(document: Located, context: Context) -> list[Step]:
    sections = document.mapping(optional=_SECTIONS)
    return [
        step
        for name, steps_of in _SECTIONS.items()
        if name in sections
        for entry in sections[name].items()
        for step in steps_of(entry, context)
    ]
