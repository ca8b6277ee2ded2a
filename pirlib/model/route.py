"""The steps that take one program from where it was saved to a release, with a user's patches between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from pirlib.ir.nodes import Operation
from pirlib.model.provenance import NIGHTLY, Provenance
from pirlib.patch.actions.attributes import AddAttribute, RetypeAttribute
from pirlib.patch.catalog import Catalog
from pirlib.patch.chain import PatchChain
from pirlib.rewriting.steps import Step, inverted
from pirlib.targets.release import Release


class Leg(NamedTuple):
    steps: list[Step]
    takes: Callable[[Operation], bool] | None = None
    """Which operations of the file go this way; by default all."""


def route(catalog: Catalog, provenance: Provenance, end: Release, own_patches: PatchChain | None = None) -> list[Leg]:
    if own_patches:
        # A user's patch expects a program of one piece, so foreign operations join the rest first.
        through_patches = Leg(list(_interleaved(catalog, provenance, end, own_patches)))
        legs = [*_direct(catalog, provenance, provenance.source), through_patches]
    else:
        legs = _direct(catalog, provenance, end)
    if not provenance.open_changes:
        return legs
    return [Leg([step for step in steps if not provenance.leaves_open(step)], takes) for steps, takes in legs]


def _direct(catalog: Catalog, provenance: Provenance, end: Release) -> list[Leg]:
    """Each operation starts from the release that it fits."""
    source = provenance.source
    foreign = provenance.foreign_ops(source)
    if not foreign:
        return [Leg(catalog.plan(source, end))]

    def leg_from(start: Release | None) -> Leg:
        steps = catalog.plan(start, end) if start else _by_content(catalog, end)
        return Leg(steps, lambda op: foreign.get(op, source) is start)

    return [leg_from(start) for start in dict.fromkeys([*foreign.values(), source])]


def _by_content(catalog: Catalog, end: Release) -> list[Step]:
    """An operation that fits no release may be patched in part: try the steps that go by what it holds."""
    steps = catalog.plan(catalog.releases.oldest, end) + catalog.plan(catalog.releases.newest, end)
    return [step for step in steps if isinstance(step.action, RetypeAttribute | AddAttribute)]


def _interleaved(catalog: Catalog, provenance: Provenance, end: Release, chain: PatchChain) -> Iterator[Step]:
    """Each `N.yaml` comes after the shipped steps that lead to version N, and is undone before them."""
    source = reached = provenance.source
    is_nightly = provenance.file_version == NIGHTLY and not provenance.is_claimed
    start = NIGHTLY if is_nightly else source.file_version
    upwards = start <= end.file_version
    for version in (chain.versions_up if upwards else chain.versions_down)(start, end.file_version):
        on_the_way = [release for release in catalog.releases if not release.is_fork or release in (source, end)]
        last = max((r for r in on_the_way if r.file_version <= version), default=catalog.releases.oldest)
        stop = min(max(last, source), end) if upwards else min(last, source)
        own = _own_steps(catalog, chain, version)
        yield from catalog.plan(reached, stop)
        yield from own if upwards else inverted(own)
        reached = stop
    yield from catalog.plan(reached, end)


def entries_of(catalog: Catalog, chain: PatchChain) -> list[str]:
    steps = [step for version in sorted(chain.steps) for step in _own_steps(catalog, chain, version)]
    return list(dict.fromkeys(step.entry for step in steps))


def _own_steps(catalog: Catalog, chain: PatchChain, version: int) -> list[Step]:
    """Return the steps of one of a user's patches that are not left to a shipped one."""
    return [step for step in chain.steps[version] if _identity(step) not in _identities(catalog)]


def _identity(step: Step) -> object:
    match step.action:
        case RetypeAttribute(name, kind, _, elements):
            return step.operator, name, kind, elements
        case AddAttribute(name, value):
            return step.operator, name, str(value)
        case _:
            return None


@cache
def _identities(catalog: Catalog) -> set[object]:
    """A fork's folder repeats Paddle's own steps. Ours know their inverses and their releases, so they stand."""
    return set(map(_identity, catalog.steps())) - {None}
