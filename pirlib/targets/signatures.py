"""Operator signatures, and the text files that hold them.

A file has one line per operator, and lists only what differs from the release before:

    pd_op.softplus (x: tensor) {beta: f64, threshold: f64} (out: tensor) cpu: f32 f64
    pd_op.rms_norm removed

The parts are inputs, attributes, outputs, and the dtypes that have a CPU kernel.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pirlib.diagnostics.findings import ConfigError
from pirlib.ir.dtypes import DataType

_REMOVED = "removed"
_DTYPES = {dtype.printed: dtype for dtype in DataType}
_PARTS = re.compile(r"\((.*)\) \{(.*)\} \((.*)\) cpu:(.*)")


class Slot(NamedTuple):
    """An input, attribute or output that an operator declares."""

    name: str
    type: str
    optional: bool = False

    def __str__(self) -> str:
        return f"{self.name}: {self.type}{'?' if self.optional else ''}"

    @staticmethod
    def parse(text: str) -> Slot:
        name, _, type = text.partition(": ")
        return Slot(name, type.removesuffix("?"), type.endswith("?"))


class Signature(NamedTuple):
    inputs: tuple[Slot, ...]
    attributes: tuple[Slot, ...]
    outputs: tuple[Slot, ...]
    cpu: frozenset[DataType] = frozenset()

    @property
    def slots(self) -> tuple[tuple[Slot, ...], ...]:
        return self.inputs, self.attributes, self.outputs

    @property
    def declaration(self) -> str:
        inputs, attributes, outputs = (", ".join(map(str, slots)) for slots in self.slots)
        return f"({inputs}) {{{attributes}}} ({outputs})"

    def __str__(self) -> str:
        return f"{self.declaration} cpu:" + "".join(f" {dtype.printed}" for dtype in DataType if dtype in self.cpu)


@lru_cache(maxsize=4096)
def parse_signature(text: str) -> Signature:
    match = _PARTS.fullmatch(text)
    if not match or not _DTYPES.keys() >= set(match[4].split()):
        raise ValueError(f"unreadable signature {text!r}")
    inputs, attributes, outputs = (tuple(map(Slot.parse, filter(None, match[i].split(", ")))) for i in (1, 2, 3))
    return Signature(inputs, attributes, outputs, frozenset(_DTYPES[name] for name in match[4].split()))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, msgspec.DecodeError) as error:
        remedy = "restore it, or make the catalog again in a new folder with `pirfleet patch signatures`"
        raise ConfigError(f"cannot read {path}: {error}; {remedy}") from error


class SignatureTable(Mapping[str, Signature]):
    """One release's signatures by operator name. Each is parsed when it is first needed."""

    def __init__(self, lines: Mapping[str, str]) -> None:
        self._lines = lines

    def __getitem__(self, operator: str) -> Signature:
        return parse_signature(self._lines[operator])

    def __contains__(self, operator: object) -> bool:
        return operator in self._lines

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)

    def differences(self, other: SignatureTable) -> list[str]:
        """Name the operators that only one table has, or that the two declare differently."""
        return sorted({operator for operator, _ in self._lines.items() ^ other._lines.items()})

    def updated(self, text: str) -> SignatureTable:
        """Return the next release's table, given its file."""
        changes = dict(line.partition(" ")[::2] for line in text.splitlines() if line and not line.startswith("#"))
        return SignatureTable({name: line for name, line in {**self._lines, **changes}.items() if line != _REMOVED})

    def updated_from(self, path: Path, *, check: bool) -> SignatureTable:
        """With `check`, a bad line raises `ConfigError` now, and not in the middle of a job."""
        with _reading(path):
            table = self.updated(path.read_text("utf-8-sig"))
            for operator in table.differences(self) if check else ():
                table.get(operator)
        return table

    def text_since(self, older: SignatureTable) -> str:
        """Return the file from which `older.updated` makes this table."""
        return "".join(f"{name} {self._lines.get(name, _REMOVED)}\n" for name in self.differences(older))


class Defaults:
    """The values that Paddle's builders give to attributes that are left out, from files like `defaults.json`.

    One table serves all releases: an attribute has the default of the first release that gave it one.
    """

    def __init__(self, *paths: Path) -> None:
        self._paths = paths

    @cached_property
    def _table(self) -> dict[str, dict[str, Any]]:
        table: dict[str, dict[str, Any]] = {}
        for path in self._paths:
            table |= _stored_defaults(path)
        return table

    def check(self) -> None:
        """Raise `ConfigError` now if the last file cannot be read."""
        _stored_defaults(self._paths[-1])

    def of(self, operator: str) -> Mapping[str, Any]:
        return self._table.get(operator, {})

    def extend(self, newer: Mapping[str, Mapping[str, Any]]) -> None:
        """Store those of a further release in the last file."""
        own = _stored_defaults(self._paths[-1])
        for operator, values in newer.items():
            if values.keys() - self.of(operator).keys():
                own[operator] = self._table[operator] = {**values, **self.of(operator)}
        lines = [f'"{name}": {json.dumps(values)}' for name, values in sorted(own.items())]
        self._paths[-1].write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def _stored_defaults(path: Path) -> dict[str, dict[str, Any]]:
    with _reading(path):
        return msgspec.convert(json.loads(path.read_bytes()), dict[str, dict[str, Any]]) if path.exists() else {}
