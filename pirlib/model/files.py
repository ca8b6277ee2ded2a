"""The files around a program, and whether its weights fit it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from itertools import islice
from typing import IO, NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, Problem
from pirlib.ir.types import TensorType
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
    """If they are not in one `.pdiparams` file: the files that hold them, in order."""


def check_weights_file(survey: Survey, files: ModelFiles | None) -> CheckedWeights:
    """Hold the weights against a verified program. Without `files` there is nothing to check."""
    if files is None:
        return CheckedWeights([], [])
    holders = survey.ops(*weights.HOLDERS)
    if files.open_weights is None and files.open_parameter is None:  # One parameter shows that weights are missing.
        holders = list(islice((op for op in holders if weights.stored_name(op) is not None), 1))
    return check_parameters(weights.stored_parameters(holders), files)


def stored_types(parameters: list[weights.Parameter], files: ModelFiles | None) -> dict[str, TensorType]:
    """Return what the weights hold for each parameter, or nothing if they are missing or do not fit."""
    checked = check_parameters(parameters, files)
    if files is None or checked.findings:
        return {}
    opened = map(files.open_parameter, checked.to_join) if files.open_parameter else ()
    types: list[TensorType] = []
    for file in [files.open_weights()] if files.open_weights else filter(None, opened):
        with file as stream:
            types += weights.stored_types(stream)
    return {parameter.name: type for parameter, type in zip(parameters, types, strict=True)}


def check_parameters(parameters: list[weights.Parameter], files: ModelFiles | None) -> CheckedWeights:
    if files is None or not parameters:
        return CheckedWeights([], [])
    to_join: list[str] = []
    if files.open_weights is not None:
        with files.open_weights() as stream:
            problem = weights.check_weights(stream, parameters)
    elif files.open_parameter is None:
        problem = Problem(Code.WEIGHTS_MISSING, "the weights are missing: there is no .pdiparams file")
    elif files.neighbours:
        from pirlib.legacy import find_weight_files  # Most runs need none of that package.

        to_join, problem = find_weight_files(parameters, files.neighbours, files.open_parameter)
    else:
        to_join = [parameter.name for parameter in parameters]
        problem = weights.check_separate_weights(files.open_parameter, parameters)
    return CheckedWeights([problem.finding()], []) if problem else CheckedWeights([], to_join)
