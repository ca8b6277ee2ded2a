"""Take back the last conversion in place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from pipelines.jobs.errors import RunError
from pipelines.publishing.claims import claimed, tidy
from pipelines.publishing.originals import Originals, Outcome
from pipelines.storage import Storage, describe, paths, with_retries
from pipelines.work.preflight import blaming_the_job, check_input
from pirlib import ConfigError


class Undone(NamedTuple):
    files: dict[Outcome, list[str]]
    originals: str
    """The folder that has those of the files that were left."""
    has_earlier: bool


def undo(folder: str, beam: Sequence[str] = ()) -> Undone:
    storage = Storage()
    if beam:
        from pipelines.jobs.launching import storage_for  # Imports Beam, which takes longer than most undoing does.

        storage = storage_for(beam)
    root = paths.normalised(folder)
    check_input(storage, root)
    files = defaultdict(list)
    with ExitStack() as stack:
        with blaming_the_job():
            root = paths.folder_of(root) if storage.is_file(root) else root
            if not (originals := with_retries(lambda: Originals.latest(storage, root))):
                raise ConfigError(f"{root} has no conversion to undo; name the folder that was converted in place")
            stack.enter_context(claimed(storage, root))
        try:
            for path, outcome in originals.undo():
                files[outcome].append(path)
            tidy(storage, root)
            latest = Originals.latest(storage, root)
        except OSError as error:
            raise RunError(describe(error)) from error
    return Undone(dict(files), originals.folder, latest not in (None, originals))
