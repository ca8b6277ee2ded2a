"""Find out what converting a model would meet, without writing it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, errors
from pirlib.model.stages import Adaptation, Model, adapt, move
from pirlib.targets.release import Release
from pirlib.targets.target import Target
from pirlib.verifier.forms import Form, problems_in
from pirlib.verifier.survey import Survey

# These keep a sound program out of a release; any other error means that the program is damaged.
_OUT_OF_REACH = (Code.MISSING_OPERATOR, Code.UNKNOWN_OPERATOR, Code.NO_KERNEL, Code.ATTRIBUTE_TOO_NEW)


class Trial(NamedTuple):
    adaptation: Adaptation
    errors: list[Finding]
    """The refusals of the steps, and what the verifier would have against their result."""
    meaning_changed: list[str]
    """The operators that the target would accept as they are, but get wrong."""


def survey_at_source(model: Model) -> Survey:
    """Survey the program as its source release would have it."""
    move(model, model.provenance.source)
    survey = Survey(model.editor.program, model.editor.locator)
    model.editor.rollback()
    return survey


def damage(model: Model, at_source: Survey) -> list[Finding]:
    return [error for error in errors(at_source.findings(model.provenance.source)) if error.code not in _OUT_OF_REACH]


def try_target(model: Model, at_source: Survey, target: Target) -> Trial:
    """Adapt the program, and leave it as it was."""
    adaptation = adapt(model, target)
    refusals = errors(adaptation.findings)
    refused = {refusal.pointer for refusal in refusals}
    rejections = [e for e in errors(_unfit(model, at_source, target.release)) if e.pointer not in refused]
    trial = Trial(adaptation, refusals + rejections, model.editor.meaning_changed)
    model.editor.rollback()
    return trial


def _unfit(model: Model, at_source: Survey, release: Release) -> Iterator[Finding]:
    """Verify what can differ between releases, without another walk. Steps redeclare only versioned operators."""
    editor = model.editor
    problems = problems_in(release)
    versioned = model.catalog.versioned_operators
    for form, ops in at_source.forms_except(versioned).items():
        for problem in problems[form]:
            yield from (editor.locator.at(op, problem) for op in ops)
    for name in filter(versioned.__contains__, editor.index):
        for op in editor.index[name]:
            yield from (editor.locator.at(op, problem) for problem in problems[Form.untyped(op)])
