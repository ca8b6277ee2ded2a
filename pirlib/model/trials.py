"""Find out what converting a model would meet, without writing it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, errors
from pirlib.model.newer_paddle import UNKNOWN_SAVER
from pirlib.model.stages import Adaptation, Model, adapt, move
from pirlib.patch.chain import PatchChain
from pirlib.rewriting.editor import Change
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
    patched: list[Change]
    """What a user's patches changed."""


def survey_at_source(model: Model) -> Survey:
    """Survey the program as its source release would have it."""
    move(model, model.provenance.source)
    survey = Survey(model.editor.program, model.editor.locator)
    model.editor.rollback()
    return survey


def damage(model: Model, at_source: Survey) -> list[Finding]:
    faults = errors(at_source.findings(model.provenance.source))
    novel = model.novelties.places(faults, model.editor)
    return [fault for fault in faults if fault.code not in _OUT_OF_REACH and fault.pointer not in novel]


def blaming_a_newer_paddle(rejections: list[Finding], model: Model, at_source: Survey) -> list[Finding]:
    """Mark those, and only those, that are about something which no known release writes."""
    if not rejections:
        return []
    novel = model.novelties.places(errors(at_source.findings(model.provenance.source)), model.editor)
    return [
        structs.replace(f, remedy=UNKNOWN_SAVER, is_novel=True)
        if f.pointer in novel
        else structs.replace(f, is_novel=False)
        for f in rejections
    ]


def try_target(model: Model, at_source: Survey, target: Target, own_patches: PatchChain | None = None) -> Trial:
    """Adapt the program, and leave it as it was."""
    editor = model.editor
    adaptation = adapt(model, target, own_patches)
    refusals = errors(adaptation.findings)
    refused = {refusal.pointer for refusal in refusals}
    patched = [change for change in editor.changes() if own_patches and change.release in own_patches.names]
    # A user's patch can change any operation, and mend any fault.
    survey = Survey(editor.program, editor.locator) if own_patches else None
    unfit = survey.findings(target.release) if survey else _unfit(model, at_source, target.release)
    rejections = [error for error in errors(unfit) if error.pointer not in refused]
    meaning_changed = editor.meaning_changed
    editor.rollback()
    return Trial(adaptation, blaming_a_newer_paddle(refusals + rejections, model, at_source), meaning_changed, patched)


def _unfit(model: Model, at_source: Survey, release: Release) -> Iterator[Finding]:
    """Verify what can differ between releases, without another walk. Steps redeclare only versioned operators."""
    editor = model.editor
    problems = problems_in(release)
    versioned = model.catalog.versioned_operators
    yield from (fault for fault in at_source.in_any_release if fault.is_novel)
    for form, ops in at_source.forms_except(versioned).items():
        for problem in problems[form]:
            yield from (editor.locator.at(op, problem) for op in ops)
    for name in filter(versioned.__contains__, editor.index):
        for op in editor.index[name]:
            yield from (editor.locator.at(op, problem) for problem in problems[Form.untyped(op)])
