"""Releases and their patches, combined into the steps that lead from any release to any other."""

from __future__ import annotations

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path

from pirlib.diagnostics.findings import ConfigError
from pirlib.patch.actions.operators import Existence, Meaning, kernel_gaps
from pirlib.patch.language import Context, compile_patch
from pirlib.rewriting.steps import Step, inverted
from pirlib.targets.release import Release
from pirlib.targets.releases import SHIPPED, Releases, shipped_releases
from pirlib.yaml_source import load_yaml, read_file

_Files = tuple[tuple[str, bytes], ...]
_FILE_PATTERNS = ("*.yaml", "signatures/*.txt", "signatures/*.json", "targets/*.yaml", "legacy/*.*")


class Catalog:
    """A folder laid out like `patches/`. Each release but the first has the patch that leads to it.

    It pickles as the text of a user's files, so it reaches workers that lack the folder.
    """

    def __init__(self, folder: Path, releases: Releases | None = None) -> None:
        self.releases = releases or Releases(folder)
        self.patches = {newer: self._compile(older, newer) for older, newer in self.hops()}
        self._plans: dict[tuple[Release, Release], list[Step]] = {}

    def __reduce__(self) -> tuple[Callable[..., Catalog], tuple[object, ...]]:
        folder = self.releases.folder
        return (shipped_catalog, ()) if folder == SHIPPED else (_unpacked, (_own_files(folder),))

    def hops(self) -> Iterator[tuple[Release, Release]]:
        """Yield the two ends of each patch."""
        return ((release.parent, release) for release in self.releases.sources if release.parent)

    def plan(self, source: Release, target: Release) -> list[Step]:
        """Return the steps from `source` to `target`, in order. Going down, they are the inverses."""
        if (source, target) not in self._plans:
            self._plans[source, target] = self._build_plan(source, target)
        return self._plans[source, target]

    def native_steps(self, file_version: int, release: Release) -> list[Step]:
        """Return what Paddle's own loader applies in `release` to a file with this stamp."""
        if not 0 <= file_version < release.file_version:
            return []
        return [
            step
            for ancestor in release.ancestry[1:]
            for step in self.patches[ancestor]
            if step.native_since
            and not release < (since := self.releases.named(step.native_since))
            and file_version <= since.file_version
        ]

    @cached_property
    def versioned_operators(self) -> frozenset[str]:
        """The operators that releases declare differently, which are all that can date a program."""
        return frozenset(
            operator
            for older, newer in self.hops()
            for operator in older.signatures.differences(newer.signatures)
            if operator not in older.signatures
            or operator not in newer.signatures
            or older.signatures[operator].slots != newer.signatures[operator].slots
        )

    @cached_property
    def replacements(self) -> dict[str, str]:
        """The rewrites by which operators leave for a release that lacks them."""
        return {
            step.operator: step.action.rewrite
            for step in self.steps()
            if isinstance(step.action, Existence) and step.action.rewrite
        }

    def steps(self) -> list[Step]:
        return [step for steps in self.patches.values() for step in steps]

    def _compile(self, older: Release, newer: Release) -> list[Step]:
        path = self.releases.path(patch_file(newer))
        if not path.exists():
            draft = f"pirfleet patch draft {older} {newer} --catalog {self.releases.folder} > {path}"
            raise ConfigError(f"{newer} has no patch; write one with `{draft}`")
        return compile_patch(load_yaml(path), Context(newer.name, newer, older))

    def _build_plan(self, source: Release, target: Release) -> list[Step]:
        """The later of the two is never on the other's way, so its own patch is part of the plan."""
        if source < target and (before := target.parent):
            return self.plan(source, before) + kernel_gaps(before, target) + self.patches[target]
        if target < source and (after := source.parent):
            return kernel_gaps(source, after) + inverted(self.patches[source]) + self.plan(after, target)
        return []


CatalogLike = Catalog | str | os.PathLike[str] | None


def patch_file(release: Release) -> str:
    return f"{release}.yaml"


def _meanings_in(catalog: Catalog) -> set[tuple[str, str]]:
    return {(step.action.rewrite, step.operator) for step in catalog.steps() if isinstance(step.action, Meaning)}


@cache
def shipped_catalog() -> Catalog:
    return Catalog(SHIPPED, shipped_releases())


_by_content: dict[_Files, Catalog] = {}
_scratch: list[tempfile.TemporaryDirectory[str]] = []
_loading = threading.Lock()
"""Releases compare by identity, so two threads must not each load their own."""


def catalog_from(given: CatalogLike) -> Catalog:
    """Resolve an argument. A folder is compiled once for each content; a mistake in it raises `ConfigError`."""
    if given is None or isinstance(given, Catalog):
        return given or shipped_catalog()
    folder = Path(given).absolute()
    with _loading:
        files = _own_files(folder)
        if files not in _by_content or _by_content[files].releases.folder != folder:
            _by_content[files] = _unless_outdated(Catalog(folder))
        return _by_content[files]


def _unless_outdated(catalog: Catalog) -> Catalog:
    if lost := _meanings_in(shipped_catalog()) - _meanings_in(catalog):
        raise ConfigError(
            f"{catalog.releases.folder} holds outdated copies of pirfleet's patches, which miss a change of "
            f"{min(lost)[1]}; delete the files of Paddle's own releases from it, and keep only yours"
        )
    return catalog


def _own_files(folder: Path) -> _Files:
    paths = sorted(path for pattern in _FILE_PATTERNS for path in folder.glob(pattern) if path.is_file())
    return tuple((path.relative_to(folder).as_posix(), read_file(path)) for path in paths)


def _unpacked(files: _Files) -> Catalog:
    with _loading:
        if files not in _by_content:
            _scratch.append(tempfile.TemporaryDirectory(prefix="pirfleet-"))
            folder = Path(_scratch[-1].name)
            for name, text in files:
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(text)
            _by_content[files] = Catalog(folder)
        return _by_content[files]
