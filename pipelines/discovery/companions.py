"""The files that go with a program: its weights, for pirlib, and the inputs that a user left for a proof."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import IO, NamedTuple

from pipelines.discovery.contents import INPUTS_FILE, INPUTS_FOLDER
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


class InputFiles(NamedTuple):
    name: str
    files: list[File]
    """One for each run."""


def inputs_beside(storage: Storage, model: FoundModel, selections: Sequence[Selection] = ()) -> InputFiles | None:
    """The folder is asked, since an `io.npz` that several models share is the companion of none."""

    def is_wanted(name: str) -> bool:
        return not any(selection.excludes(paths.join(model.folder, name)) for selection in selections)

    here, stem = paths.join(model.root, model.folder), paths.stem(model.name)
    many = inputs_in(storage, paths.join(here, stem + INPUTS_FOLDER))
    files = [file for file in many if is_wanted(paths.join(stem + INPUTS_FOLDER, file.entry.name))]
    names = list(filter(is_wanted, [stem + INPUTS_FILE] if files else [stem + INPUTS_FILE, "io.npz"]))
    present = storage.look_up(here, names)
    one = [model.file(present[name]) for name in names if name in present and present[name].kind is Kind.FILE][:1]
    if files:
        return InputFiles(f"{stem}{INPUTS_FOLDER}/", one + files)
    return InputFiles(one[0].entry.name, one) if one else None


def inputs_in(storage: Storage, folder: str) -> list[File]:
    entries = (e for e in storage.entries_if_any(folder) if e.kind is Kind.FILE and not e.name.startswith("."))
    files = [File(paths.join(folder, entry.name), entry) for entry in entries if entry.name.lower().endswith(".npz")]
    return sorted(files, key=lambda file: file.path)
