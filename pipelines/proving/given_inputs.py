"""Read the inputs that a user saved for a model."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipelines.proving.arrays import as_stored
from pipelines.proving.interface import Input, UnprovedError
from pipelines.real_paddle.serving import Array, Feed
from pirlib import Code, DataType

_MAX_BYTES = 2**30
_OUTPUT = re.compile(r"out_\d+")
"""An `io.npz` holds the outputs too."""


class Given(NamedTuple):
    feeds: list[Feed]
    unused: list[str]
    """Each as `file:array`."""


def read_inputs(files: Sequence[Path], inputs: Sequence[Input]) -> Given:
    """Raise `UnprovedError` if an `.npz` file does not fit. Nothing in it is unpickled."""
    given = Given([], [])
    size = 0
    for file in files:
        try:
            with zipfile.ZipFile(file) as archive:
                members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
                wanted = [members.pop(key) for key in _keys(members, inputs)]
                if (size := size + sum(member.file_size for member in wanted)) > _MAX_BYTES:
                    raise ValueError(f"with it, the inputs have more than {_MAX_BYTES:,} bytes")
                arrays = [np.lib.format.read_array(archive.open(member), allow_pickle=False) for member in wanted]
            given.feeds.append({one.name: _fitted(array, one) for one, array in zip(inputs, arrays, strict=True)})
        except Exception as error:  # Neither zipfile nor NumPy has one error for a damaged file.
            raise UnprovedError(Code.UNPROVED_BAD_INPUTS, f"{file.name} cannot be used: {error}") from error
        given.unused.extend(f"{file.name}:{key}" for key in members if not _OUTPUT.fullmatch(key))
    return given


def _keys(present: Collection[str], inputs: Sequence[Input]) -> list[str]:
    """Arrays have the inputs' names, with or without `in_`, or were saved without names, in the inputs' order."""
    names = [input.name for input in inputs]
    for keys in ([f"in_{name}" for name in names], names, [f"arr_{index}" for index in range(len(names))]):
        if all(key in present for key in keys):
            return keys
    raise ValueError(f"the model takes {', '.join(names)}, but it holds {', '.join(present) or 'nothing'}")


def _fitted(array: Array, input: Input) -> Array:
    """Python's numbers become float64 and int64 when they are saved, so any dtype of the right kind will do."""
    declared = input.type
    is_exact_kind = declared.dtype.is_integer or declared.dtype is DataType.BOOL
    kinds = "biufc" if declared.dtype.is_complex else "biuf"
    if array.ndim == len(declared.shape) and array.dtype.kind in kinds:  # The original says which sizes it takes.
        with np.errstate(all="ignore"):
            stored = as_stored(array, declared.dtype)
        if not is_exact_kind or np.array_equal(stored, array):
            return stored
    found = f"{array.dtype.name}{list(array.shape)}"
    raise ValueError(f"{input.name} must be {declared.dtype.short_name}{list(declared.shape)}, but is {found}")
