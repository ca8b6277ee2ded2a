"""Find the weights of a `__model__` folder: one combined file of any name, or one file for each variable."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from typing import IO, NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.serde.weights import Parameter, check_separate_weights, check_weights

Opener = Callable[[str], AbstractContextManager[IO[bytes]] | None]
"""Gives None if there is no such file."""

_USUAL_NAME = re.compile(r"__params__|params|__weights__|weights|[^/]*\.(pdiparams|params)")


class WeightFiles(NamedTuple):
    names: list[str]
    """Joined in this order, the files are the `.pdiparams` file. With a problem, those that were found."""
    problem: Problem | None


def find_weight_files(parameters: Sequence[Parameter], names: Collection[str], open_file: Opener) -> WeightFiles:
    """Pick the weights among `names`, the folder's files by their relative paths, and check them.

    Only these files are opened, so a variable's name cannot lead outside the folder.
    """
    if not parameters:
        return WeightFiles([], None)
    listed = frozenset(names)
    separate = _one_for_each(parameters, listed, open_file)
    if separate.problem is None:
        return separate
    # The usual names first: a folder may also hold the weights of an earlier epoch.
    candidates = sorted((name for name in listed if "/" not in name), key=lambda n: (not _USUAL_NAME.fullmatch(n), n))
    combined = [_combined(parameters, name, open_file) for name in candidates]
    fitting = [files for files in combined if files.problem is None]
    usual = [files for files in combined if _USUAL_NAME.fullmatch(files.names[0])]
    if len(fitting) > 1 and sum(files in usual for files in fitting) != 1:
        message = f"{fitting[0].names[0]} and {fitting[1].names[0]} both fit the program; nothing says which is meant"
        return WeightFiles([], Problem(Code.WEIGHTS_MISSING, message))
    if fitting:
        return fitting[0]
    if separate.names:
        return separate
    missing = Problem(Code.WEIGHTS_MISSING, "the weights are missing: no file of the folder holds them")
    return usual[0] if usual else WeightFiles([], missing)


def _one_for_each(parameters: Sequence[Parameter], listed: frozenset[str], open_file: Opener) -> WeightFiles:
    problem = check_separate_weights(lambda name: open_file(name) if name in listed else None, parameters)
    return WeightFiles([parameter.name for parameter in parameters if parameter.name in listed], problem)


def _combined(parameters: Sequence[Parameter], name: str, open_file: Opener) -> WeightFiles:
    file = open_file(name)
    assert file, "only listed files are opened"
    with file as stream:
        return WeightFiles([name], check_weights(stream, parameters))
