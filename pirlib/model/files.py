"""The files around a program, and whether its weights fit it."""

from __future__ import annotations

from collections.abc import Callable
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


def check_weights_file(survey: Survey, files: ModelFiles | None) -> list[Finding]:
    """Hold the weights against a verified program. Without `files` there is nothing to check."""
    holders = survey.ops(*weights.HOLDERS)
    if files is None or not any(map(weights.stored_name, holders)):
        return []
    if files.open_weights is not None:
        with files.open_weights() as stream:
            problem = weights.check_weights(stream, weights.stored_parameters(holders))
    elif files.open_parameter is not None:
        problem = weights.check_separate_weights(files.open_parameter, weights.stored_parameters(holders))
    else:
        problem = Problem(Code.WEIGHTS_MISSING, "the weights are missing: there is no .pdiparams file")
    return [problem.finding()] if problem else []
