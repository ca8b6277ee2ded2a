"""Find the weights of a `__model__` folder: one combined file of any name, or one file for each variable."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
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
    names = sorted(name for name in listed.difference(separate.names) if "/" not in name)
    usual = [_combined(parameters, name, open_file) for name in names if _USUAL_NAME.fullmatch(name)]
    whole = [files for files in (separate, *usual) if files.problem is None]
    if not whole:  # A folder may also hold the weights of an earlier epoch, so other names come second.
        others = list(_readable(parameters, [name for name in names if not _USUAL_NAME.fullmatch(name)], open_file))
        whole = [files for files in others if files.problem is None]
        # What is sound may be the backup of what is not.
        whole += [files for files in usual if whole]
        whole += [files for files in others if files.problem and whole and whole[0].names[0].startswith(files.names[0])]
    if len(whole) > 1:
        one, other = whole[:2]
        state = f", where {other.problem.message}" if other.problem else ""
        message = f"the weights could be {one.names[0]} or {other.names[0]}{state}"
        return WeightFiles([], Problem(Code.WEIGHTS_AMBIGUOUS, message))
    missing = Problem(Code.WEIGHTS_MISSING, "the weights are missing: no file of the folder holds them")
    return next((files for files in (*whole, separate, *usual) if files.names), WeightFiles([], missing))


def _one_for_each(parameters: Sequence[Parameter], listed: frozenset[str], open_file: Opener) -> WeightFiles:
    problem = check_separate_weights(lambda name: open_file(name) if name in listed else None, parameters)
    return WeightFiles([parameter.name for parameter in parameters if parameter.name in listed], problem)


def _readable(parameters: Sequence[Parameter], names: Iterable[str], open_file: Opener) -> Iterator[WeightFiles]:
    """What is kept from us, such as a key, is no weights file that anybody serves."""
    for name in names:
        with suppress(PermissionError):
            yield _combined(parameters, name, open_file)


def _combined(parameters: Sequence[Parameter], name: str, open_file: Opener) -> WeightFiles:
    file = open_file(name)
    assert file, "only listed files are opened"
    with file as stream:
        return WeightFiles([name], check_weights(stream, parameters))
