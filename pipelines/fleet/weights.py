"""Let pirlib at the weights that were found with a program, and at no other file."""

from __future__ import annotations

from functools import partial
from typing import IO

from pipelines.fleet.found import FoundModel
from pipelines.fleet.programs import has_unnamed_weights
from pipelines.storage import Storage
from pipelines.storage.store import Kind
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
