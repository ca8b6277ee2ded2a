"""Work out which releases could have saved a program. The stamp narrows it down, and the operators decide."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.attribute_list import BOOKKEEPING, by_name, read_entries
from pirlib.ir.nodes import Operation
from pirlib.memo import Memo
from pirlib.patch.catalog import shipped_catalog
from pirlib.targets.releases import Release, shipped_releases, span
from pirlib.verifier.forms import Form, fits, weigh

NIGHTLY = 0


class Placement(NamedTuple):
    candidates: list[Release]
    """Oldest first. Empty only if the stamp is too new."""
    forms: dict[Form, list[Operation]]
    """The operations that releases declare differently, as they are in the file."""
    notes: list[Problem]

    @property
    def source(self) -> Release:
        """The newest candidate: a downgrade from it passes every kernel that the program might rely on."""
        return self.candidates[-1]

    def strays(self, source: Release) -> dict[Operation, Release | None]:
        """Map each operation that `source` cannot have saved to the nearest release that can, if any."""
        return {
            op: _nearest(_savers[form], source) if _savers[form] else None
            for form, ops in self.forms.items()
            if source not in _savers[form]
            for op in ops
        }


def _nearest(releases: list[Release], to: Release) -> Release:
    return min(releases, key=lambda release: abs(release.index - to.index))


def _who_saves(form: Form) -> list[Release]:
    """A release accepts attributes that it does not declare, but never writes them."""
    accepting = [release for release in shipped_releases() if fits(form, release)]
    if not accepting:
        return []
    held = by_name(read_entries(form.raw_attributes)).keys() - set(BOOKKEEPING)
    extras = {r: len(held - {slot.name for slot in r.signatures[form.name].attributes}) for r in accepting}
    return [release for release in accepting if extras[release] == min(extras.values())]


_savers: Memo[Form, list[Release]] = Memo(_who_saves, weigh)


def place(version: int, index: Mapping[str, list[Operation]], claimed: Release | None) -> Placement:
    """`claimed` is the user's word. It counts wherever the stamp and the operators leave room for doubt."""
    releases = shipped_releases()
    forms: dict[Form, list[Operation]] = defaultdict(list)
    for name, ops in index.items():
        if name in shipped_catalog().versioned_operators:
            for op in ops:
                forms[Form.untyped(op)].append(op)
    # An operation that fits no release is damaged, and says nothing about the program's age.
    witnesses = [savers for form in forms if (savers := _savers[form])]
    fitting = [release for release in releases if all(release in savers for savers in witnesses)]
    stamped = releases.stamping(version)

    if agreed := [release for release in stamped if release in fitting]:
        if claimed is None or claimed in agreed:
            return Placement([claimed] if claimed else agreed, forms, [])
        note = Problem(Code.SOURCE_NOT_USED, f"the stamp and the operators say {span(agreed)}, not {claimed}")
        return Placement(agreed, forms, [note])
    if version > releases.newest.file_version and claimed is None:
        known = f"Paddle {releases.newest} writes {releases.newest.file_version}"
        return Placement([], forms, [Problem(Code.TOO_NEW, f"file version {version} is newer than any known: {known}")])

    evidence = f"the operators fit {span(fitting)}" if fitting else "the operators come from several releases"
    if version == NIGHTLY:
        note = Problem(Code.NIGHTLY_BUILD, f"a nightly build saved the file, so its release is inferred: {evidence}")
    else:
        note = Problem(
            Code.STAMP_CONTRADICTED, f"the stamp, file version {version}, contradicts the operators: {evidence}"
        )
    if claimed:
        return Placement([claimed], forms, [note])
    # Half-patched, as Paddle's own load-then-save leaves a file: the stamp speaks for most of it.
    best = max(stamped or releases, key=lambda release: sum(release in savers for savers in witnesses))
    return Placement(fitting or [best], forms, [note])
