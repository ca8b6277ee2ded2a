"""Releases and their patches, combined into the steps that lead from any release to any other."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

from pirlib.patch.actions.operators import Existence, kernel_gaps
from pirlib.patch.language import Context, compile_patch
from pirlib.patch.rewrites import REPLACEMENTS
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.site import Site
from pirlib.rewriting.steps import Step, inverted
from pirlib.targets.release import Release
from pirlib.targets.releases import SHIPPED, Releases, shipped_releases
from pirlib.yaml_source import load_yaml


class Catalog:
    """A folder laid out like `patches/`. Each release but the oldest has the patch that leads to it."""

    def __init__(self, folder: Path, releases: Releases | None = None) -> None:
        self.releases = releases or Releases(folder)
        self.patches: dict[Release, list[Step]] = {
            newer: compile_patch(load_yaml(patch_path(folder, newer)), Context(newer.name, newer, older))
            for older, newer in pairwise(self.releases)
        }
        self._plans: dict[tuple[Release, Release], list[Step]] = {}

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
            for steps in self.patches.values()
            for step in steps
            if step.native_since
            and not release < (since := self.releases.named(step.native_since))
            and file_version <= since.file_version
        ]

    @cached_property
    def versioned_operators(self) -> frozenset[str]:
        """The operators that releases declare differently, which are all that can date a program."""
        return frozenset(
            operator
            for older, newer in pairwise(self.releases)
            for operator in older.signatures.differences(newer.signatures)
            if operator not in older.signatures
            or operator not in newer.signatures
            or older.signatures[operator].slots != newer.signatures[operator].slots
        )

    @cached_property
    def replacements(self) -> dict[str, Callable[[Site], Sequence[Tensor | None]]]:
        """The formulas by which operators leave for a release that lacks them."""
        steps = [step for steps in self.patches.values() for step in steps]
        return {
            step.operator: REPLACEMENTS[step.action.rewrite]
            for step in steps
            if isinstance(step.action, Existence) and step.action.rewrite
        }

    def _build_plan(self, source: Release, target: Release) -> list[Step]:
        if source is target:
            return []
        end = self.releases[source.index + (1 if source < target else -1)]
        patch = self.patches[end] if source < target else inverted(self.patches[source])
        return kernel_gaps(source, end) + patch + self.plan(end, target)


def patch_path(folder: Path, release: Release) -> Path:
    return folder / f"{release}.yaml"


@cache
def shipped_catalog() -> Catalog:
    return Catalog(SHIPPED, shipped_releases())
