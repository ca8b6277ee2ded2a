"""YAML as people write it: every value keeps its file and line, and stays text until its type is known.

Nothing is constructed from tags, so loading is safe, and an unquoted 3.10 does not become 3.1.
"""

from __future__ import annotations

import datetime
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from pirlib.diagnostics.findings import ConfigError, unknown_name

T = TypeVar("T")

MAX_NODES = 200_000
"""How many values a file may hold once its aliases are expanded."""
MAX_DEPTH = 64

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"
_BOOLEANS = {"true": True, "yes": True, "on": True, "y": True, "false": False, "no": False, "off": False, "n": False}


class Located:
    """A YAML value. Each reader raises a `ConfigError` that names the file and line."""

    def __init__(self, node: yaml.Node, file: str) -> None:
        self._node = node
        self._file = file

    @property
    def place(self) -> str:
        return f"{self._file}:{self._node.start_mark.line + 1 if self._node.start_mark else 1}"

    def error(self, message: str) -> ConfigError:
        return ConfigError(f"{self.place}: {message}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this value's place to any `ConfigError` of the block that has none yet."""
        try:
            yield
        except ConfigError as error:
            if str(error).startswith(f"{self._file}:"):
                raise
            raise self.error(str(error)) from None

    @property
    def is_null(self) -> bool:
        return self._node.tag == _NULL

    @property
    def is_list(self) -> bool:
        return isinstance(self._node, yaml.SequenceNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self._node, yaml.MappingNode)

    def text(self) -> str:
        if not isinstance(self._node, yaml.ScalarNode):
            raise self.error(f"expected a single value, found a {'list' if self.is_list else 'mapping'}")
        return str(self._node.value)

    def choice(self, what: str, choices: Collection[str]) -> str:
        if self.text() not in choices:
            raise self.error(unknown_name(what, self.text(), choices))
        return self.text()

    def boolean(self) -> bool:
        if self.text().lower() not in _BOOLEANS:
            raise self.error(f"expected true or false, found {self.text()!r}")
        return _BOOLEANS[self.text().lower()]

    def integer(self) -> int:
        """Read an integer as yaml-cpp, and so Paddle, does: a leading 0 is octal."""
        text = self.text()
        try:
            return int(text, 8 if text.lstrip("+-").startswith("0") and text.lstrip("+-").isdigit() else 0)
        except ValueError:
            raise self.error(f"expected an integer, found {text!r}") from None

    def number(self) -> float:
        try:
            return float(self.text().lower().replace(".inf", "inf").replace(".nan", "nan"))
        except ValueError:
            raise self.error(f"expected a number, found {self.text()!r}") from None

    def date(self) -> datetime.date:
        try:
            return datetime.date.fromisoformat(self.text())
        except ValueError:
            raise self.error(f"expected a date such as 2027-01-31, found {self.text()!r}") from None

    def items(self, length: int | None = None) -> list[Located]:
        """Read a list; an empty value counts as an empty one."""
        if not self.is_list and not self.is_null:
            raise self.error("expected a list")
        items = [Located(node, self._file) for node in self._node.value] if self.is_list else []
        if length is not None and len(items) != length:
            raise self.error(f"expected a list of {length}, found {len(items)}")
        return items

    def one_or_more(self) -> list[Located]:
        return self.items() if self.is_list else [self]

    def entries(self) -> dict[str, Located]:
        """Read a mapping with any keys; an empty value counts as an empty one."""
        return {name: value for name, (_, value) in self._pairs().items()}

    def mapping(self, *, required: Iterable[str] = (), optional: Iterable[str] = ()) -> dict[str, Located]:
        known = [*required, *optional]
        pairs = self._pairs()
        for key, _ in pairs.values():
            key.choice("key", known)
        for name in required:
            if name not in pairs:
                raise self.error(f"the key {name!r} is missing")
        return {name: value for name, (_, value) in pairs.items()}

    def convert(self, type: type[T]) -> T:
        try:
            return msgspec.convert(self._plain(), type, strict=False)
        except msgspec.ValidationError as error:
            raise self.error(str(error)) from None

    def _pairs(self) -> dict[str, tuple[Located, Located]]:
        if not self.is_mapping and not self.is_null:
            raise self.error("expected a mapping of keys to values")
        pairs: dict[str, tuple[Located, Located]] = {}
        inherited: dict[str, tuple[Located, Located]] = {}
        for key_node, value_node in self._node.value if self.is_mapping else ():
            key = Located(key_node, self._file)
            value = Located(value_node, self._file)
            if key_node.tag == _MERGE:
                for base in value.one_or_more():
                    inherited = base._pairs() | inherited
            elif key.text() in pairs:
                raise key.error(f"the key {key.text()!r} is repeated; keep one")
            else:
                pairs[key.text()] = key, value
        return inherited | pairs

    def _plain(self) -> Any:
        if self.is_list:
            return [item._plain() for item in self.items()]
        if self.is_mapping:
            return {name: value._plain() for name, value in self.entries().items()}
        return None if self.is_null else self.text()


def load_yaml(path: Path) -> Located:
    return parse_yaml(read_file(path), str(path))


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from error


def parse_yaml(data: bytes, file: str) -> Located:
    try:
        _check_size(yaml.parse(data, _Loader), file)
        node = yaml.compose(data, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ConfigError(f"{file}:{line}: not valid YAML: {error.problem}; check quotes, tabs and indents") from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise ConfigError(f"{file}:1: not YAML text ({' '.join(str(error).split())}); save it as UTF-8") from error
    return Located(node or yaml.ScalarNode(_NULL, ""), file)


def _check_size(events: Iterable[yaml.Event], file: str) -> None:
    """Measure the expanded document before building it: libyaml's composer overflows the stack on deep input."""
    total = 0
    anchored: dict[str | None, tuple[int, int]] = {}  # size and height
    open_collections: list[tuple[str | None, int]] = []
    heights = [0]
    for event in events:
        size = height = 0
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, total))
            heights.append(0)
            anchored[event.anchor] = (MAX_NODES, 0)  # An alias of an open collection never ends.
            size = 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            height = heights.pop() + 1
            anchored[anchor] = total - start, height
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchored.get(event.anchor, (1, 0))
        elif isinstance(event, yaml.ScalarEvent):
            size = 1
        total += size
        heights[-1] = max(heights[-1], height)
        if total > MAX_NODES or len(open_collections) + height > MAX_DEPTH:
            line = event.start_mark.line + 1 if event.start_mark else 1
            limits = f"{MAX_NODES:,} values or {MAX_DEPTH} levels"
            raise ConfigError(f"{file}:{line}: the file expands to more than {limits}; use fewer aliases")
