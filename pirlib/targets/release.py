"""One Paddle release: a point on the line of patches, or a fork that branches off it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pirlib.targets.signatures import Defaults, SignatureTable

FORK_MARK = "+"
"""`3.3.1+acme` is a fork of 3.3.1."""


@dataclass(frozen=True, eq=False, repr=False)
class Release:
    """Releases compare by identity, and order by age."""

    name: str
    file_version: int
    unreadable: frozenset[str]
    loads_nightly: bool
    signatures: SignatureTable
    defaults: Defaults
    index: int
    line: Sequence[Release]
    """All releases of its catalog, oldest first. A fork comes right after its base."""
    parent: Release | None
    """The release from which its patch leads to it."""
    is_prerelease: bool = False
    """Such a one is a source, and never a target."""
    is_shipped: bool = True
    """Whether pirfleet knows it without a user's catalog."""
    is_learnt: bool = False
    """Whether nobody has looked at its patch, which follows from its signatures."""

    @property
    def is_fork(self) -> bool:
        return FORK_MARK in self.name

    @property
    def ancestry(self) -> list[Release]:
        """The releases whose patches lead to this one, and itself; oldest first."""
        return [*self.parent.ancestry, self] if self.parent else [self]

    @property
    def stock(self) -> Release:
        """The nearest release whose faults were measured."""
        return self if self.is_shipped or not self.parent else self.parent.stock

    def having(self, operator: str) -> list[Release]:
        """Return the releases that declare the operator; pre-releases only if no others do."""
        having = [release for release in self.line if operator in release.signatures]
        return [release for release in having if not release.is_prerelease] or having

    def lacks_kernel(self, operator: str) -> bool:
        """Say whether the operator is declared here but only a later release can run it on a CPU."""
        later = [release for release in self.having(operator) if self < release]
        return not self.signatures[operator].cpu and any(release.signatures[operator].cpu for release in later)

    def is_before(self, name: str) -> bool:
        return any(release.name == name for release in self.line[self.index + 1 :])

    def __lt__(self, other: Release) -> bool:
        return self.index < other.index

    def __repr__(self) -> str:
        return self.name


def as_on_pypi(version: str) -> str:
    """Paddle calls itself `3.0.0-beta2` where pip says `3.0.0b2`."""
    return version.replace("-beta", "b").replace("-rc", "rc")


def span(releases: Iterable[Release]) -> str:
    """Name releases briefly: `3.0.0, 3.2.0 to 3.3.1`."""
    runs: list[list[Release]] = []
    for release in sorted(releases):
        if runs and runs[-1][-1].index + 1 == release.index:
            runs[-1].append(release)
        else:
            runs.append([release])
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)


def numbers_of(release: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", release)))
