"""Find the inputs that a user left beside a model."""

from __future__ import annotations

from collections.abc import Sequence

from pipelines.fleet.found import FoundModel
from pipelines.fleet.patterns import Selection
from pipelines.storage import Storage, paths
from pipelines.storage.store import File, Kind


def inputs_beside(storage: Storage, model: FoundModel, selections: Sequence[Selection] = ()) -> File | None:
    """The folder is asked, since an `io.npz` that several models share is the companion of none."""
    names = [
        name
        for name in (f"{paths.stem(model.name)}.inputs.npz", "io.npz")
        if not any(selection.excludes(paths.join(model.folder, name)) for selection in selections)
    ]
    present = storage.look_up(paths.join(model.root, model.folder), names)
    entries = [present[name] for name in names if name in present and present[name].kind is Kind.FILE]
    return model.file(entries[0]) if entries else None
