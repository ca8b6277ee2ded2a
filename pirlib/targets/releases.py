"""The releases and consumers that a catalog knows, and the names by which users pick one."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct, structs

from pirlib.diagnostics.findings import ConfigError, unknown_name
from pirlib.targets.release import FORK_MARK, Release, as_on_pypi, numbers_of
from pirlib.targets.signatures import Defaults, SignatureTable
from pirlib.targets.target import LEGACY_RELEASE, ONNX, ONNX_EXPORTER, Format, Runtime, Target
from pirlib.yaml_source import Located, load_yaml

SHIPPED = Path(__file__).parents[2] / "patches"
"""By its place, since `import patches` would find a package of the user's own first."""
LISTING = "releases.yaml"
DEFAULTS_FILE = "signatures/defaults.json"
_SECTIONS = ("prereleases", "releases", "consumers")


class _ReleaseEntry(Struct, forbid_unknown_fields=True):
    name: str
    file_version: int
    unreadable: frozenset[str] = frozenset()
    loads_nightly: bool = False
    is_learnt: bool = False


class _ConsumerEntry(Struct, forbid_unknown_fields=True):
    release: str
    format: Format = Format.JSON


class Releases:
    """The contents of `releases.yaml` and `signatures/`. A user's folder adds to the shipped one.

    Iterating gives the releases that are targets, oldest first.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        listings = [_sections(each) for each in dict.fromkeys([SHIPPED, folder])]
        self.sources = self._read_line(listings)
        """The pre-releases, then the targets."""
        self._line = [release for release in self.sources if not release.is_prerelease]
        self.oldest = self._line[0]
        self.newest = self._line[-1]
        # A series means its newest release, which comes last.
        self._names = {_series(release.name): release for release in self._line if not release.is_fork}
        self._names |= {release.name: release for release in self.sources}
        self.consumers: dict[str, Target] = {}
        for listing in listings:
            for name, entry in listing["consumers"].entries().items() if "consumers" in listing else ():
                self.consumers[name] = self._consumer(name, entry)

    def __iter__(self) -> Iterator[Release]:
        return iter(self._line)

    def path(self, name: str) -> Path:
        """Find a file of the catalog. One that neither folder has is missing from the user's."""
        own = self.folder / name
        return SHIPPED / name if not own.exists() and (SHIPPED / name).exists() else own

    def named(self, name: str) -> Release:
        """Resolve a release (`3.3.1`) or a series (`3.2`)."""
        if (release := self._names.get(as_on_pypi(str(name)))) is None:
            raise ConfigError(unknown_name("release", str(name), [release.name for release in self.sources]))
        return release

    def target(self, name: str, runtime: str = Runtime.PREDICTOR) -> Target:
        """Resolve a release, a series or a consumer. A consumer runs a model itself, so it has no runtime."""
        if runtime not in list(Runtime):
            raise ConfigError(unknown_name("runtime", str(runtime), Runtime))
        name = ONNX_EXPORTER if name == ONNX else name
        if name in self.consumers:
            return self.consumers[name]
        if name in (LEGACY_RELEASE, _series(LEGACY_RELEASE)):
            return Target(LEGACY_RELEASE, self.oldest, Format.PDMODEL, Runtime(runtime))
        if (release := self._names.get(as_on_pypi(str(name)))) is None:
            hint = "; for a fork, also give its --catalog" if FORK_MARK in str(name) else ""
            if self.is_later(str(name)):
                hint = f". To have it learnt from an interpreter that has it, give `--to {name} --paddle {name}=PYTHON`"
            raise ConfigError(unknown_name("release", str(name), [*self.target_names, ONNX]) + hint)
        if release.is_prerelease:
            raise ConfigError(f"betas and release candidates are no targets; install Paddle {self.oldest} or later")
        return Target(release.name, release, runtime=Runtime(runtime))

    def is_later(self, name: str) -> bool:
        """Say whether this names a release of Paddle after all that are known."""
        newest = max(release for release in self._line if not release.is_fork)
        is_a_release = re.fullmatch(r"\d+\.\d+(\.\d+((a|b|rc)\d+)?)?", name) and name not in self._names
        return bool(is_a_release) and numbers_of(name) > numbers_of(newest.name)

    @property
    def target_names(self) -> list[str]:
        return [LEGACY_RELEASE, *(release.name for release in self._line), *self.consumers]

    def targets(self, names: Iterable[str], runtime: str = Runtime.PREDICTOR) -> list[Target]:
        """Resolve names to distinct targets: releases, oldest first, then consumers. No names means all releases."""
        asked = [names] if isinstance(names, str) else list(names)
        targets = {self.target(name, runtime) for name in asked or [release.name for release in self._line]}
        return sorted(targets, key=lambda target: (target.is_consumer, target.is_paddle3, target.release, target.name))

    def _consumer(self, name: str, node: Located) -> Target:
        entry = node.convert(_ConsumerEntry) if node.is_mapping else _ConsumerEntry(node.text())
        with node.blamed():
            return Target(name, self.named(entry.release), entry.format)

    def _read_line(self, listings: list[dict[str, Located]]) -> list[Release]:
        prereleases = _entries(listings, "prereleases")
        nodes = prereleases | _entries(listings, "releases")
        shipped = prereleases | _entries(listings[:1], "releases")
        parents = _parents(nodes)
        tables = self._read_signatures(nodes, parents, list(prereleases))
        defaults = Defaults(*dict.fromkeys([SHIPPED / DEFAULTS_FILE, self.folder / DEFAULTS_FILE]))
        if self.folder != SHIPPED:
            defaults.check()
        line: list[Release] = []
        for index, (name, parent) in enumerate(parents.items()):
            release = Release(
                **structs.asdict(nodes[name].convert(_ReleaseEntry)),
                signatures=tables[name],
                defaults=defaults,
                index=index,
                line=line,
                parent=next((earlier for earlier in line if earlier.name == parent), None),
                is_prerelease=name in prereleases,
                is_shipped=name in shipped,
            )
            line.append(release)
        return line

    def _read_signatures(
        self, nodes: dict[str, Located], parents: dict[str, str | None], prereleases: list[str]
    ) -> dict[str, SignatureTable]:
        """The oldest target has a whole table. The others are read from there outwards."""
        oldest, *later = [name for name in parents if name not in prereleases]
        backwards = [oldest, *reversed(prereleases)]
        neighbours = {name: parents[name] for name in later} | dict(zip(backwards[1:], backwards, strict=False))
        tables: dict[str, SignatureTable] = {}
        for name in backwards + later:
            path = self.path(signatures_file(name))
            if not path.exists():
                raise nodes[name].error(f"{path} is missing; write it with `pirfleet patch signatures PYTHON`")
            neighbour = neighbours.get(name)
            before = tables[neighbour] if neighbour else SignatureTable({})
            tables[name] = before.updated_from(path, check=not path.is_relative_to(SHIPPED))
        return tables


def _sections(folder: Path) -> dict[str, Located]:
    if not (folder / LISTING).is_file():
        raise ConfigError(f"{folder} has no {LISTING}; make a catalog with `pirfleet patch signatures --catalog DIR`")
    return load_yaml(folder / LISTING).mapping(optional=_SECTIONS)


def _entries(listings: list[dict[str, Located]], section: str) -> dict[str, Located]:
    nodes = [node for listing in listings if section in listing for node in listing[section].items()]
    return {node.convert(_ReleaseEntry).name: node for node in nodes}


def _parents(nodes: dict[str, Located]) -> dict[str, str | None]:
    """Map each release to the one that its patch starts from, in the order of the line."""
    forks = {name: name.partition(FORK_MARK)[0] for name in nodes if FORK_MARK in name}
    parents: dict[str, str | None] = {}
    previous = None
    for name in nodes:
        if name not in forks:
            parents[name] = previous
            parents |= {fork: base for fork, base in forks.items() if base == name}
            previous = name
    if orphans := [fork for fork in forks if fork not in parents]:
        raise nodes[orphans[0]].error(f"there is no release {forks[orphans[0]]}; name a fork after its base")
    return parents


def _series(release: str) -> str:
    return release.rpartition(".")[0]


def signatures_file(release: str) -> str:
    return f"signatures/{release}.txt"


_loading = threading.Lock()
_load_once = cache(Releases)


def shipped_releases() -> Releases:
    # Releases compare by identity, so two threads must not each load their own.
    with _loading:
        return _load_once(SHIPPED)
