"""The files that go with a program: its weights, for pirlib, and the inputs that a user left for a proof."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import IO

from pipelines.discovery.found import FoundModel
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import has_unnamed_weights
from pipelines.storage import Storage, paths
from pipelines.storage.store import File, Kind
from pirlib import ModelFiles
from pirlib.model.reading import LEGACY_FOLDER_PROGRAM


def model_files(storage: Storage, model: FoundModel) -> tuple[ModelFiles, set[str]]:
    """The set fills with the names of the files that pirlib asks for."""
    files = {entry.name: entry for entry in model.companions if entry.kind is Kind.FILE}
    asked_for: set[str] = set()

    def open_present(name: str) -> IO[bytes]:
        asked_for.add(name)
        return storage.open(model.file(files[name]).path, files[name].size)

    def open_parameter(name: str) -> IO[bytes] | None:
        asked_for.add(name)
        return open_present(name) if name in files else None

    open_weights = partial(open_present, model.weights) if model.weights else None
    if not has_unnamed_weights(model):
        return ModelFiles(model.name, open_weights), asked_for
    neighbours = list(files) if model.name == LEGACY_FOLDER_PROGRAM else []
    return ModelFiles(model.name, None, open_parameter, neighbours), asked_for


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
