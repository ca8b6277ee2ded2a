"""What follows from an operator's type and attributes alone. Programs share few such forms, so each is read once."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from msgspec import Struct

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.legacy.table import Amendments, Definition, Table
from pirlib.legacy.to_pir.attribute_values import shown
from pirlib.memo import Memo
from pirlib.serde.legacy_program import LegacyAttributes
from pirlib.targets.release import Release
from pirlib.targets.target import LEGACY_RELEASE

_FORM_SIZE = 2000


class Form(Struct, frozen=True, eq=False):
    definition: Definition
    is_pointwise: bool
    problems_if_unread: dict[str, Problem]
    """By attribute, in the order of their names. An attribute that is known to change nothing has none."""
    readings: dict[Hashable, tuple[Any, set[str]]]
    """For `Call.once`: what was made of the attributes, and which of them that took."""


FormKey = tuple[str, LegacyAttributes, Table, Release]
"""The release is the one that is translated to, on whose signatures the readings depend."""


def _form(key: FormKey) -> Form:
    type, attributes, table, _ = key
    problems = _problems_if_unread(attributes, table[type], table.amendments)
    return Form(table[type], type in table.amendments.pointwise, problems, {})


def _problems_if_unread(
    attributes: LegacyAttributes, definition: Definition, amendments: Amendments
) -> dict[str, Problem]:
    problems = {}
    for name in sorted(attributes.keys() - amendments.hints - definition.ignored):
        value = attributes[name]
        idle = definition.defaults.get(name, amendments.retired.get(name))
        if idle == (list(value) if isinstance(value, tuple) else value):
            continue
        if idle is not None or name in definition.attributes:
            problems[name] = Problem(Code.LEGACY_FORM, f"attribute {name} is {shown(value)}, which has no translation")
        elif not name.endswith(amendments.hint_endings):
            message = f"attribute {name} is {shown(value)}; Paddle {LEGACY_RELEASE} does not know it"
            problems[name] = Problem(Code.LEGACY_UNKNOWN_ATTRIBUTE, message)
    return problems


forms: Memo[FormKey, Form] = Memo(_form, lambda key: _FORM_SIZE + key[1].size)
