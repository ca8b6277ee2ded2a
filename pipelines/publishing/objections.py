"""Why files are not put into a mirror: they would spoil a model that is there, or cost somebody a file."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from pipelines.discovery.programs import PROGRAM_SUFFIXES, WEIGHTS_SUFFIX
from pipelines.publishing.destination import Destination
from pipelines.publishing.holdings import Holdings, Role, Wanted
from pipelines.publishing.publisher import PublishPlan
from pipelines.storage import Storage, paths
from pipelines.storage.store import File
from pirlib import Code
from pirlib.diagnostics.findings import Problem
from pirlib.serde.sniff import LFS_PREFIX

_MAX_LFS_POINTER = 1024


def readers_of(path: str) -> list[str]:
    """Name the programs that would take this file for their weights."""
    return [paths.stem(path) + suffix for suffix in PROGRAM_SUFFIXES] if path.endswith(WEIGHTS_SUFFIX) else []


def spoilt_weights(
    storage: Storage, changed: Sequence[Wanted], renewed: Collection[str], holdings: Holdings
) -> Iterator[Problem]:
    def is_pointer(file: File) -> bool:
        return file.entry.size < _MAX_LFS_POINTER and storage.head(file, len(LFS_PREFIX)) == LFS_PREFIX

    for path, content, *_ in changed:
        may_replace = path in holdings.present and isinstance(content, File) and is_pointer(content)
        if may_replace and not is_pointer(holdings.file(path)):
            message = f"{path} is a Git LFS pointer in the input, and would replace the real file in the output"
            yield Problem(Code.WEIGHTS_KEPT, message)
        for reader in readers_of(path):
            if reader in holdings.present and reader not in renewed:
                message = f"{path} has changed, but the output's {reader}, which reads it, is not being replaced"
                yield Problem(Code.WEIGHTS_KEPT, message)


def lost_weights(
    plans: Sequence[PublishPlan], changed: Sequence[Wanted], destination: Destination, present: Collection[str]
) -> Iterator[Problem]:
    """A new program, or a new part of its weights, would lie beside the weights of the old one."""
    new = {wanted.path for wanted in changed}
    for model, programs, needs, *_ in plans:
        if new.isdisjoint(destination.path(model, name) for name in (model.name, *programs, *needs)):
            continue
        for name in sorted(set(needs).difference(entry.name for entry in model.companions)):
            if (path := destination.path(model, name)) in present:
                message = f"the input has no {name}, and the output's {path} may be that of another export"
                yield Problem(Code.WEIGHTS_KEPT, message)


def overwritten(changed: Sequence[Wanted], removals: Sequence[str], holdings: Holdings) -> Iterator[Problem]:
    for wanted in (wanted for wanted in changed if wanted.path in holdings.present):
        noted = holdings.ours(wanted.path)
        if noted is None and not holdings.holds(wanted.path, wanted):
            yield not_ours(wanted.path)
        is_a_copy = wanted.role in (Role.COMPANION, Role.ORIGINAL)
        if noted and noted.is_conversion and is_a_copy and not holdings.holds(wanted.path, wanted):
            message = f"the output's {wanted.path} is a conversion, and the copy of the original would replace it"
            yield Problem(Code.WOULD_OVERWRITE, message)
    yield from (not_ours(path) for path in removals if not holdings.ours(path))


def not_ours(path: str) -> Problem:
    return Problem(
        Code.WOULD_OVERWRITE, f"another {path} is there, which pirfleet did not write or which has changed since"
    )
