"""The files around a program, and whether its weights fit it."""

from __future__ import annotations

import io
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from typing import IO, NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, Problem
from pirlib.serde import weights
from pirlib.verifier.survey import Survey


class ModelFiles(NamedTuple):
    """What lies around a program. `open_weights` gives a seekable stream, and is None if there is no such file."""

    program_name: str
    open_weights: Callable[[], AbstractContextManager[IO[bytes]]] | None
    open_parameter: Callable[[str], AbstractContextManager[IO[bytes]] | None] | None = None
    """For an export with a file for each parameter, and no `open_weights`: opens one by name, or gives None."""
    neighbours: Collection[str] = ()
    """For a 1.x folder, whose weights can have any name: its other files, which `open_parameter` opens."""


class CheckedWeights(NamedTuple):
    findings: list[Finding]
    to_join: list[str]
    """The files of a 1.x folder that hold them, in order."""


def check_weights_file(survey: Survey, files: ModelFiles | None) -> CheckedWeights:
    """Hold the weights against a verified program. Without `files` there is nothing to check."""
    holders = survey.ops(*weights.HOLDERS)
    if files is None or not any(map(weights.stored_name, holders)):
        return CheckedWeights([], [])
    to_join: list[str] = []
    if files.open_weights is not None:
        with files.open_weights() as stream:
            problem = weights.check_weights(stream, weights.stored_parameters(holders))
    elif files.open_parameter is None:
        problem = Problem(Code.WEIGHTS_MISSING, "the weights are missing: there is no .pdiparams file")
    elif files.neighbours:
        to_join, problem = _find_among_neighbours(weights.stored_parameters(holders), files)
    else:
        problem = weights.check_separate_weights(files.open_parameter, weights.stored_parameters(holders))
    return CheckedWeights([problem.finding()] if problem else [], to_join)


def _find_among_neighbours(parameters: list[weights.Parameter], files: ModelFiles) -> tuple[list[str], Problem | None]:
    from pirlib.legacy import find_weight_files  # Most runs need none of that package.

    def open_neighbour(name: str) -> AbstractContextManager[IO[bytes]]:
        opened = files.open_parameter(name) if files.open_parameter else None
        return opened or io.BytesIO()

    names, problem = find_weight_files(parameters, files.neighbours, open_neighbour)
    return [] if problem else names, problem
