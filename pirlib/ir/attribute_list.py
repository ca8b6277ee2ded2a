"""An operator's named attributes: a mapping over the raw bytes that hold them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Raw

from pirlib.diagnostics.findings import FormatError
from pirlib.ir import wire
from pirlib.ir.abridging import LONG, abridged
from pirlib.ir.attributes import Attribute, attribute_from_tree
from pirlib.memo import Memo

LAYER = "struct_name"
BOOKKEEPING = ("op_dist_attr", "op_role", LAYER)
"""Attributes that Paddle writes on any operator, after the declared ones."""


class Entry(NamedTuple):
    """One named attribute, with the bytes it was read from so that they can be written back untouched."""

    name: str
    outline: Attribute | None
    """The attribute, with its arrays abridged if it is long. None if the entry has no value."""
    raw: bytes | Raw

    @property
    def attribute(self) -> Attribute | None:
        """A long one is parsed only now, so that a constant costs nothing until somebody wants its numbers."""
        return self.outline if len(self.raw) <= LONG else _entries[bytes(self.raw)].outline

    @staticmethod
    def of(name: str, attribute: Attribute) -> Entry:
        return _entries[msgspec.json.encode({"AT": attribute.tree(), "N": name})]


def _parse_entry(raw: bytes) -> Entry:
    tree = wire.decode(raw, "attribute")
    if not isinstance(tree, dict) or not isinstance(name := tree.get("N"), str):
        raise FormatError(f"the attribute {wire.excerpt(tree)} has no name")
    try:
        return Entry(name, attribute_from_tree(tree["AT"]) if "AT" in tree else None, raw)
    except FormatError as error:
        problem = error.problem
        raise FormatError(f"attribute {name}: {error}", problem.code, is_novel=problem.is_novel) from error


_entries: Memo[bytes, Entry] = Memo(_parse_entry)
_split = msgspec.json.Decoder(list[Raw]).decode


def _read_entry(raw: Raw) -> Entry:
    return _entries[bytes(raw)] if len(raw) <= LONG else _entries[abridged(raw)]._replace(raw=raw)


def _parse_list(raw: bytes | Raw) -> tuple[Entry, ...]:
    is_open = bytes(memoryview(raw)[-1:]) in (b",", b"[")
    closed = bytes(raw).removesuffix(b",") + b"]" if is_open else raw
    try:
        return tuple(map(_read_entry, _split(closed or b"[]")))
    except msgspec.DecodeError as error:
        raise FormatError(f"the attributes are not a list: {error}") from error


_lists: Memo[bytes, tuple[Entry, ...]] = Memo(_parse_list)


def read_entries(raw: bytes | Raw) -> list[Entry]:
    """A long list is not copied to be a key: its long entries are views of it."""
    return list(_lists[b"" + raw] if len(raw) <= LONG else _parse_list(raw))


def write_entries(entries: Iterable[Entry]) -> Raw:
    return Raw(b"[%b]" % b",".join([entry.raw for entry in entries]))


def entries_of(attributes: Mapping[str, Attribute]) -> list[Entry]:
    return [Entry.of(name, attribute) for name, attribute in attributes.items()]


def by_name(entries: Sequence[Entry]) -> dict[str, Attribute]:
    """Read the entries as Paddle does: the first of a name wins, and one without a value is skipped."""
    found: dict[str, Attribute] = {}
    for entry in entries:
        if (attribute := entry.attribute) is not None:
            found.setdefault(entry.name, attribute)
    return found


_STRING_ENTRY = b'{"AT":{"#":"0.a_str","D":"'
_AFTER_LAYER = b'},"N":"struct_name"}]'


def without_layer(raw: bytes | Raw) -> bytes:
    """Cut the list before a closing `struct_name`, which alone keeps equal operators from having equal bytes.

    The cut is left open, because this runs for every operator; `read_entries` takes it as it is.
    """
    whole = b"" + raw
    head, found, last = whole.rpartition(_STRING_ENTRY)
    return head if found and last.partition(b'"')[2] == _AFTER_LAYER else whole


def outline(raw: bytes | Raw) -> bytes:
    """Return as much of a list as it takes to judge it: no layer, and no more of a long array than its kinds."""
    return without_layer(raw if len(raw) <= LONG else abridged(raw))


class Attributes(MutableMapping[str, Attribute]):
    """A live view: each access reads the operator, and each change is written to it at once."""

    def __init__(self, read: Callable[[], list[Entry]], write: Callable[[list[Entry]], None]) -> None:
        self._read = read
        self._write = write

    def __getitem__(self, name: str) -> Attribute:
        for entry in self._read():
            if entry.name == name and (attribute := entry.attribute) is not None:
                return attribute
        raise KeyError(name)

    def __setitem__(self, name: str, attribute: Attribute) -> None:
        entries = self._read()
        names = [entry.name for entry in entries]
        if name in names:
            entries[names.index(name)] = Entry.of(name, attribute)
        else:
            end = next((i for i, other in enumerate(names) if other in BOOKKEEPING), len(names))
            entries.insert(end, Entry.of(name, attribute))
        self._write(entries)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self._write([entry for entry in self._read() if entry.name != name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __repr__(self) -> str:
        return repr(by_name(self._read()))

    def rename(self, old: str, new: str) -> None:
        """Give an attribute another name, in the same position."""
        renamed = Entry.of(new, self[old])
        self._write([renamed if entry.name == old else entry for entry in self._read()])

    def copy_from(self, other: Attributes) -> None:
        """Hold exactly what `other` holds, as it is spelled there. Nothing is parsed, so a constant costs little."""
        self._write(other._read())

    def _names(self) -> dict[str, None]:
        return dict.fromkeys([entry.name for entry in self._read() if entry.outline is not None])
