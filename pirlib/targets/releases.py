"""The releases and consumers that a catalog knows, and the names by which users pick one."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct, structs

import patches
from pirlib.diagnostics.findings import ConfigError, unknown_name
from pirlib.targets.release import Release
from pirlib.targets.signatures import Defaults, SignatureTable
from pirlib.targets.target import LEGACY_RELEASE, Format, Runtime, Target
from pirlib.yaml_source import Located, load_yaml

SHIPPED = Path(patches.__file__).parent


class _ReleaseEntry(Struct, forbid_unknown_fields=True):
    name: str
    file_version: int
    unreadable: frozenset[str] = frozenset()
    loads_nightly: bool = False


class _ConsumerEntry(Struct, forbid_unknown_fields=True):
    release: str
    format: Format = Format.JSON


class Releases:
    """The contents of `releases.yaml` and `signatures/`, oldest first."""

    def __init__(self, folder: Path) -> None:
        root = load_yaml(folder / "releases.yaml").mapping(required=("releases",), optional=("consumers",))
        self.folder = folder
        self._line = _read_line(folder, root["releases"])
        self.oldest = self._line[0]
        self.newest = self._line[-1]
        # A series means its newest release, which comes last.
        self._names = {_series(release.name): release for release in self._line}
        self._names |= {release.name: release for release in self._line}
        self.consumers: dict[str, Target] = {}
        for name, entry in root["consumers"].entries().items() if "consumers" in root else ():
            self.consumers[name] = self._consumer(name, entry)

    def __iter__(self) -> Iterator[Release]:
        return iter(self._line)

    def __getitem__(self, index: int) -> Release:
        return self._line[index]

    def named(self, name: str) -> Release:
        """Resolve a release (`3.3.1`), a series (`3.2`), or a consumer to the release that it reads."""
        if name in self.consumers:
            return self.consumers[name].release
        if name not in self._names:
            raise ConfigError(unknown_name("release", str(name), [release.name for release in self._line]))
        return self._names[name]

    def target(self, name: str, runtime: str = Runtime.PREDICTOR) -> Target:
        """Resolve a release, a series or a consumer. A consumer runs a model itself, so it has no runtime."""
        if runtime not in list(Runtime):
            raise ConfigError(unknown_name("runtime", str(runtime), Runtime))
        if name in self.consumers:
            return self.consumers[name]
        if name in (LEGACY_RELEASE, _series(LEGACY_RELEASE)):
            return Target(LEGACY_RELEASE, self.oldest, Format.PDMODEL, Runtime(runtime))
        if name not in self._names:
            raise ConfigError(unknown_name("release", str(name), self.target_names))
        return Target(self._names[name].name, self._names[name], runtime=Runtime(runtime))

    @property
    def target_names(self) -> list[str]:
        return [LEGACY_RELEASE, *(release.name for release in self._line), *self.consumers]

    def targets(self, names: Iterable[str], runtime: str = Runtime.PREDICTOR) -> list[Target]:
        """Resolve names to distinct targets: releases, oldest first, then consumers. No names means all releases."""
        asked = [names] if isinstance(names, str) else list(names)
        targets = {self.target(name, runtime) for name in asked or [release.name for release in self._line]}
        return sorted(
            targets, key=lambda target: (target.is_consumer, target.is_on_the_line, target.release, target.name)
        )

    def stamping(self, file_version: int) -> list[Release]:
        return [release for release in self._line if release.file_version == file_version]

    def _consumer(self, name: str, node: Located) -> Target:
        entry = node.convert(_ConsumerEntry) if node.is_mapping else _ConsumerEntry(node.text())
        with node.blamed():
            return Target(name, self.named(entry.release), entry.format)


def _series(release: str) -> str:
    return release.rpartition(".")[0]


def _read_line(folder: Path, listing: Located) -> list[Release]:
    line: list[Release] = []
    signatures = SignatureTable({})
    defaults = Defaults(defaults_path(folder))
    for index, node in enumerate(listing.items()):
        entry = node.convert(_ReleaseEntry)
        path = signatures_path(folder, entry.name)
        if not path.exists():
            raise node.error(f"{path} is missing; write it with `pirfleet patch signatures PYTHON`")
        signatures = signatures.updated(path.read_text("utf-8"))
        line.append(Release(**structs.asdict(entry), signatures=signatures, defaults=defaults, index=index, line=line))
    return line


def signatures_path(folder: Path, release: str) -> Path:
    return folder / "signatures" / f"{release}.txt"


def defaults_path(folder: Path) -> Path:
    return folder / "signatures" / "defaults.json"


_loading = threading.Lock()
_load_once = cache(Releases)


def shipped_releases() -> Releases:
    # Releases compare by identity, so two threads must not each load their own.
    with _loading:
        return _load_once(SHIPPED)
