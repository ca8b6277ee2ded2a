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


def check_weights_file(survey: Survey, files: ModelFiles | None) -> list[Finding]:
    """Hold the weights against a verified program. Without `files` there is nothing to check."""
    holders = survey.ops(*weights.HOLDERS)
    if files is None or not any(map(weights.stored_name, holders)):
        return []
    if files.open_weights is None:
        return [Problem(Code.WEIGHTS_MISSING, "the weights are missing: there is no .pdiparams file").finding()]
    with files.open_weights() as stream:
        problem = weights.check_weights(stream, weights.stored_parameters(holders))
    return [problem.finding()] if problem else []
