"""Change several files of the output as one: a reader, and the next run, finds the old model or the new.

New files wait in the staging folder until all are there. To replace a model, a journal is written, the old files
step aside with the programs first, and the new ones move in with the programs last. `recover` undoes a swap that
broke off, whether by an error here or by the death of its process.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

import msgspec

from pipelines.storage import STAGING, Source, Storage, paths
from pipelines.storage.local import sync
from pipelines.storage.store import Access, Link

JOURNAL_SUFFIX = ".pirfleet-journal"


class Write(NamedTuple):
    path: str
    """Relative to the output."""
    content: Source | Link
    access: Access
    is_program: bool
    replaces: bool


class _Step(NamedTuple):
    """A line of a journal."""

    path: str
    is_program: bool
    backup: str | None
    """The name, in the staging folder, of the file that was there before."""


def commit(
    storage: Storage, root: str, writes: Sequence[Write], removals: Sequence[str], confirm: Callable[[], None]
) -> None:
    """Make all the changes or none. `confirm` is called once every source is read, and may still raise."""
    writes = sorted(writes, key=lambda write: write.is_program)
    if paths.scheme(root) and writes and not removals and _needs_no_staging(writes):
        _upload(storage, root, writes, confirm)
        return
    with ExitStack() as on_failure:
        staged = []
        for write in writes:
            staged.append(storage.stage(write.content, paths.join(root, write.path), root, write.access))
            on_failure.callback(storage.discard, staged[-1])
        confirm()
        if removals or (len(writes) > 1 and any(write.replaces for write in writes)):
            swap(storage, root, writes, staged, removals)
        else:
            for write, source in zip(writes, staged, strict=True):
                storage.move(source, paths.join(root, write.path))
                if not write.replaces:
                    on_failure.callback(storage.discard, paths.join(root, write.path))
        on_failure.pop_all()


def _needs_no_staging(writes: Sequence[Write]) -> bool:
    """An upload is atomic, and a new model does not exist before its program does."""
    if not any(write.replaces for write in writes):
        return writes[-1].is_program or len(writes) == 1
    return len(writes) == 1 and isinstance(writes[0].content, bytes)


def _upload(storage: Storage, root: str, writes: Sequence[Write], confirm: Callable[[], None]) -> None:
    first_program = next((write for write in writes if write.is_program), writes[0])
    with ExitStack() as on_failure:
        for write in writes:
            if write is first_program:
                confirm()
            storage.put(write.content, paths.join(root, write.path), root, write.access)
            if not write.replaces:
                on_failure.callback(storage.discard, paths.join(root, write.path))
        on_failure.pop_all()


def swap(storage: Storage, root: str, writes: Sequence[Write], staged: Sequence[str], removals: Sequence[str]) -> None:
    steps = [_Step(path, False, paths.unique_name()) for path in removals]
    steps += [_Step(write.path, write.is_program, paths.unique_name() if write.replaces else None) for write in writes]
    # What is removed is a program too: it leaves before the weights, and would come back after them.
    steps.sort(key=lambda step: (step.is_program, step.path in removals))
    journal = paths.join(root, STAGING, paths.unique_name() + JOURNAL_SUFFIX)
    storage.put(json.dumps(steps).encode(), journal, root)
    sync(journal)
    sync(paths.folder_of(journal))
    try:
        for step in reversed(steps):
            if step.backup:
                storage.move(paths.join(root, step.path), paths.join(root, STAGING, step.backup))
        for write, source in zip(writes, staged, strict=True):
            storage.move(source, paths.join(root, write.path))
        for folder in {paths.folder_of(write.path) for write in writes}:  # Or a power cut might keep half the moves.
            sync(paths.join(root, folder))
    except BaseException:
        with suppress(OSError):  # The journal then stays, for the end of the run or the next one.
            recover(storage, root, journal)
        raise
    _forget(storage, root, journal, steps)


def recover(storage: Storage, root: str, journal: str) -> None:
    """Bring back the old model, unless the swap never began or came to its end. Safe to repeat."""
    try:
        steps = msgspec.convert(json.loads(storage.read(journal)), list[_Step])
    except ValueError:  # A power cut came before it was synced, and so before any file moved.
        steps = []
    present = storage.look_up(root, [step.path for step in steps])
    if any(step.is_program and step.path not in present for step in steps):
        backups = {entry.name for entry in storage.entries(paths.join(root, STAGING))}  # Some may be links.
        for step in reversed(steps):
            if step.path in present and (step.backup is None or step.backup in backups):
                storage.remove(paths.join(root, step.path))
        for step in steps:
            if step.backup and step.backup in backups:
                storage.move(paths.join(root, STAGING, step.backup), paths.join(root, step.path))
    _forget(storage, root, journal, steps)


def _forget(storage: Storage, root: str, journal: str, steps: Sequence[_Step]) -> None:
    storage.discard(journal)
    for step in steps:
        if step.backup:
            storage.discard(paths.join(root, STAGING, step.backup))
