"""What the catalog knows of legacy operators: the three files of its folder `legacy/`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from pirlib.serde.legacy_program import AttributeType
from pirlib.targets.releases import SHIPPED


class Definition(Struct, frozen=True, forbid_unknown_fields=True):
    """A legacy operator, and how its parts are called in PIR. `amendments.yaml` explains the last six fields."""

    inputs: dict[str, str] = {}
    """The type of each slot, as signatures write it: `tensor`, `tensor[]?`."""
    outputs: dict[str, str] = {}
    attributes: dict[str, AttributeType] = {}
    takes_variables: frozenset[str] = frozenset()
    """The attributes that may name variables in place of a value."""
    defaults: dict[str, Any] = {}
    """Also those of the attributes that only some kernels read, which are not among `attributes`."""
    operator: str | None = None
    names: dict[str, str] = {}
    """The legacy slot or attribute for each PIR operand, attribute and result that has another name."""
    tensor_slots: dict[str, list[str]] = {}
    """For a PIR operand, the legacy slots that may stand in for the attribute."""

    added: dict[str, Any] = {}
    ignored: frozenset[str] = frozenset()
    unwritten: frozenset[str] = frozenset()
    dtypes: dict[str, str] = {}
    counted_by: str | None = None
    spelled_out: frozenset[str] = frozenset()

    @property
    def names_its_dtype(self) -> bool:
        return "dtype" in self.attributes or "out_dtype" in self.attributes

    def legacy_name(self, name: str) -> str:
        return self.names.get(name, name)

    def slots_for(self, operand: str) -> list[str]:
        """Name the inputs that can hold an `intarray` or `scalar` operand of PIR."""
        candidates = [*self.tensor_slots.get(operand, ()), self.legacy_name(operand)]
        return [slot for slot in candidates if slot in self.inputs]


class Amendments(Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of `amendments.yaml`."""

    hints: frozenset[str]
    hint_endings: tuple[str, ...]
    retired: dict[str, Any]
    keeping_sequences: frozenset[str]
    making_sequences: frozenset[str]
    on_sequences: frozenset[str]
    not_for_inference: frozenset[str]
    pointwise: frozenset[str]
    rank_sensitive: frozenset[str]
    superseded: frozenset[str]
    without_kernel: frozenset[str]
    operators: dict[str, dict[str, Any]]


class Table(Mapping[str, Definition]):
    """The amended definitions by legacy operator. Each is parsed when it is first needed."""

    __hash__ = object.__hash__

    def __init__(self, folder: Path) -> None:
        path = definitions_path(folder)
        self._entries = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
        self._definitions: dict[str, Definition] = {}
        self.amendments = msgspec.yaml.decode(path.with_name("amendments.yaml").read_bytes(), type=Amendments)
        lines = path.with_name("tested.txt").read_text("utf-8").splitlines()
        self.tested = frozenset(line for line in lines if not line.startswith("#"))

    @cached_property
    def by_operator(self) -> dict[str, str]:
        """The table read backwards: the legacy operator that is written for each of PIR."""
        amendments = self.amendments
        unwanted = amendments.superseded | amendments.not_for_inference | amendments.on_sequences
        return {entry.operator: type for type, entry in self.items() if entry.operator and type not in unwanted}

    def __getitem__(self, type: str) -> Definition:
        if type not in self._definitions:
            fields = msgspec.json.decode(self._entries[type])
            for field, value in self.amendments.operators.get(type, {}).items():
                fields[field] = {**fields.get(field, {}), **value} if isinstance(value, dict) else value
            self._definitions[type] = msgspec.convert(fields, Definition)
        return self._definitions[type]

    def __contains__(self, type: object) -> bool:
        return type in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def definitions_path(folder: Path) -> Path:
    return folder / "legacy" / "operators.json"


@lru_cache(maxsize=8)
def table_of(folder: Path) -> Table:
    """Return a catalog's table. A catalog that has none of its own shares the shipped one."""
    return Table(folder if definitions_path(folder).exists() else SHIPPED)
