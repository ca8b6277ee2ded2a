"""Store the table of legacy operators that was read from two wheels."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import msgspec

from pirlib.legacy.table import definitions_path
from pirlib.serde.legacy_program import BOOKKEEPING, AttributeType
from pirlib.targets.release import Release
from pirlib.targets.releases import Releases


class _Declaration(msgspec.Struct):
    """A slot is its name, whether it takes a list, and whether it is optional."""

    inputs: list[tuple[str, bool, bool]]
    outputs: list[tuple[str, bool, bool]]
    attributes: list[tuple[str, int, bool]]
    defaults: dict[str, Any]
    extras: dict[str, Any]


class _Names(msgspec.Struct):
    operators: dict[str, str]
    arguments: dict[str, dict[str, str]]
    tensor_slots: dict[str, dict[str, list[str]]]


def store_legacy_tables(definitions: object, translator_names: object, folder: Path) -> list[str]:
    """Write the table into the catalog `folder`, and name the operators whose entries differ from the stored ones.

    The arguments are the answers of Paddle 2.6.2 and of the catalog's oldest release.
    """
    release = Releases(folder).oldest
    declarations = msgspec.convert(definitions, dict[str, _Declaration])
    names = msgspec.convert(translator_names, _Names)
    table = {type: _entry(type, declarations[type], names, release) for type in sorted(declarations)}

    path = definitions_path(folder)
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    lines = [f'"{type}": {json.dumps(entry, allow_nan=False)}' for type, entry in table.items()]
    path.parent.mkdir(exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    return sorted(type for type in table.keys() | stored.keys() if table.get(type) != stored.get(type))


def _entry(type: str, declared: _Declaration, names: _Names, release: Release) -> dict[str, Any]:
    """Return the fields of a `Definition`, without the empty ones."""
    types = list(AttributeType)
    attributes = [attribute for attribute in declared.attributes if attribute[0] not in BOOKKEEPING]
    defaults = {**declared.extras, **declared.defaults}
    operator = names.operators.get(type, type)
    entry = {
        "inputs": _slots(declared.inputs),
        "outputs": _slots(declared.outputs),
        "attributes": {name: types[code] for name, code, _ in attributes},
        "takes_variables": [name for name, _, takes_variables in attributes if takes_variables],
        "defaults": {name: defaults[name] for name in sorted(defaults) if name not in BOOKKEEPING},
        "operator": operator if f"pd_op.{operator}" in release.signatures else None,
        "names": _forward(names.arguments.get(type, {})),
        "tensor_slots": _forward(names.tensor_slots.get(type, {})),
    }
    return {field: value for field, value in entry.items() if value}


def _slots(slots: list[tuple[str, bool, bool]]) -> dict[str, str]:
    return {
        name: f"{'tensor[]' if is_list else 'tensor'}{'?' if optional else ''}" for name, is_list, optional in slots
    }


def _forward(arguments: dict[str, Any]) -> dict[str, Any]:
    """Leave out the names of gradients, and those that stay the same."""
    return {name: old for name, old in sorted(arguments.items()) if old and old != name and not name.endswith("_grad")}
