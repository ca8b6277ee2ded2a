"""Put a model where Paddle can load it: in a local folder, under the names that Paddle expects."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from pipelines.discovery.companions import model_files
from pipelines.discovery.found import FoundModel
from pipelines.proving.interface import UnprovedError
from pipelines.storage import Storage
from pipelines.storage.store import File
from pirlib import Code, Program
from pirlib.model.files import check_weights_file
from pirlib.model.reading import is_legacy
from pirlib.serde.weights import stored_parameters
from pirlib.verifier.survey import Survey

_CHUNK = 8 << 20


def weight_files(storage: Storage, model: FoundModel, program: Program) -> list[File]:
    """Return the files that, joined, are the program's `.pdiparams`. Raise `UnprovedError` if they are not sound."""
    parameters = stored_parameters(program.walk())
    if not parameters:
        return []
    checked = check_weights_file(Survey(program), model_files(storage, model)[0])
    if checked.findings:
        raise UnprovedError(Code.UNPROVED_NO_WEIGHTS, checked.findings[0].message)
    names = [model.weights] if model.weights else checked.to_join or [parameter.name for parameter in parameters]
    entries = {entry.name: entry for entry in model.companions}
    return [model.file(entries[name]) for name in names]


def fetched(storage: Storage, files: Sequence[File], copy: Path) -> Path | None:
    """Return a local file that holds `files`, one after the other. One that is local already is not copied."""
    if not files:
        return None
    if len(files) == 1 and storage.is_local(files[0].path):
        return Path(files[0].path)
    with copy.open("wb") as joined:
        for file in files:
            with storage.open(file.path, file.entry.size, _CHUNK) as stream:
                shutil.copyfileobj(stream, joined, _CHUNK)
    return copy


def staged(program: bytes, weights: Path | None, stem: Path, suffix: str = "") -> Path:
    """Write the program, by default with the suffix of its format, link its weights beside it, and return its path."""
    path = stem.with_suffix(suffix or (".pdmodel" if is_legacy(program, None) else ".json"))
    path.write_bytes(program)
    if weights:
        stem.with_suffix(".pdiparams").symlink_to(weights)
    return path
