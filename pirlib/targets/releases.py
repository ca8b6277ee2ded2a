"""The Paddle releases that pirlib knows, and the names by which users pick one."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct

import patches
from pirlib.diagnostics.findings import ConfigError, unknown_name
from pirlib.targets.signatures import SignatureTable
from pirlib.yaml_source import load_yaml

SHIPPED = Path(patches.__file__).parent


class _Facts(Struct, forbid_unknown_fields=True):
    name: str
    file_version: int
    unreadable: frozenset[str] = frozenset()
    loads_nightly: bool = False


class Release:
    """One release. Releases order by age."""

    def __init__(self, facts: _Facts, index: int, signatures: SignatureTable, family: Releases) -> None:
        self.name, self.file_version, self.loads_nightly = facts.name, facts.file_version, facts.loads_nightly
        self.unreadable, self.index, self.signatures, self.family = facts.unreadable, index, signatures, family

    def lacks_kernel(self, operator: str) -> bool:
        """Say whether the operator is declared here but only a later release can run it on a CPU."""
        later = [release for release in self.family.having(operator) if self < release]
        return not self.signatures[operator].cpu and any(release.signatures[operator].cpu for release in later)

    def __lt__(self, other: Release) -> bool:
        return self.index < other.index

    def __str__(self) -> str:
        return self.name

    __repr__ = __str__


class Releases:
    """The contents of `releases.yaml` and `signatures/`, oldest first."""

    def __init__(self, folder: Path) -> None:
        root = load_yaml(folder / "releases.yaml").mapping(required=("releases",), optional=("consumers",))
        self._all: list[Release] = []
        signatures = SignatureTable({})
        for index, entry in enumerate(root["releases"].items()):
            facts = entry.convert(_Facts)
            path = signatures_path(folder, facts.name)
            if not path.exists():
                raise entry.error(f"{path} is missing; write it with `pirfleet patch signatures PYTHON`")
            signatures = signatures.updated(path.read_text("utf-8"))
            self._all.append(Release(facts, index, signatures, self))
        self.oldest, self.newest = self._all[0], self._all[-1]
        # A series means its newest release, which comes last.
        self._names = {release.name.rpartition(".")[0]: release for release in self._all}
        self._names |= {release.name: release for release in self._all}
        consumers = root["consumers"].entries() if "consumers" in root else {}
        self.consumers = {name: self._names[of.choice("release", self._names)] for name, of in consumers.items()}
        self._names |= self.consumers

    def __iter__(self) -> Iterator[Release]:
        return iter(self._all)

    def __getitem__(self, index: int) -> Release:
        return self._all[index]

    def named(self, name: str) -> Release:
        """Resolve a release (`3.3.1`), a series (`3.2`) or a consumer (`paddle2onnx-2.1`)."""
        if name not in self._names:
            choices = [release.name for release in self._all] + list(self.consumers)
            raise ConfigError(unknown_name("release", str(name), choices))
        return self._names[name]

    def selected(self, names: Iterable[str]) -> list[Release]:
        """Resolve names to distinct releases, oldest first; no names means all."""
        return sorted(set(map(self.named, [names] if isinstance(names, str) else names))) or list(self._all)

    def stamping(self, file_version: int) -> list[Release]:
        return [release for release in self._all if release.file_version == file_version]

    def having(self, operator: str) -> list[Release]:
        return [release for release in self._all if operator in release.signatures]


def signatures_path(folder: Path, release: str) -> Path:
    return folder / "signatures" / f"{release}.txt"


_loading = threading.Lock()
_load_once = cache(Releases)


def shipped_releases() -> Releases:
    # Releases compare by identity, so two threads must not each load their own.
    with _loading:
        return _load_once(SHIPPED)


def span(releases: list[Release]) -> str:
    """Name releases briefly: `3.0.0, 3.2.0 to 3.3.1`."""
    runs: list[list[Release]] = []
    for release in sorted(releases):
        if runs and runs[-1][-1].index + 1 == release.index:
            runs[-1].append(release)
        else:
            runs.append([release])
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
