"""One model as `convert` and `audit` both see it: read, repaired, placed, and ready to be moved to any release."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import IO, NamedTuple

from msgspec import Raw

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Diagnostic, Problem
from pirlib.ir import compact, dialects
from pirlib.ir.nodes import Operation
from pirlib.model.outcome import Outcome, Status
from pirlib.model.provenance import place
from pirlib.patch.actions.attributes import AddAttribute, RetagAttribute
from pirlib.patch.catalog import shipped_catalog
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.steps import run
from pirlib.serde import codec, weights
from pirlib.targets.releases import Release, span
from pirlib.verifier.forms import Form, problems_in
from pirlib.verifier.loading import NAN_AS_READ, NAN_AS_WRITTEN
from pirlib.verifier.survey import Survey

# These keep a sound program out of a release; any other error means that the program is damaged.
_OUT_OF_REACH = (Code.MISSING_OPERATOR, Code.UNKNOWN_OPERATOR, Code.NO_KERNEL, Code.ATTRIBUTE_TOO_NEW)
_OF_ANOTHER_KIND = (Code.LEGACY_MODEL, Code.ARCHIVED_MODEL)

_Forms = dict[Form, list[Operation]]


class ModelFiles(NamedTuple):
    """What lies around a program. `open_weights` gives a seekable stream, and is None if there is no such file."""

    program_name: str
    open_weights: Callable[[], AbstractContextManager[IO[bytes]]] | None


class Trial(NamedTuple):
    """What converting to one release would meet."""

    errors: list[Diagnostic]
    warnings: list[Diagnostic]
    """Each says that the outputs may differ."""
    mended: list[str]
    """The operators that the release would accept as they are, but get wrong."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """A program is a tree of many small objects. Searching it for cycles costs a third of a conversion."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def unusable(problem: Problem) -> Outcome:
    """The outcome for a file that holds no program to work on."""
    status = Status.SKIPPED if problem.code in _OF_ANOTHER_KIND else Status.INVALID
    return Outcome(status=status, diagnostics=[problem.diagnostic()])


class Model:
    def __init__(self, data: bytes, claimed_source: Release | None) -> None:
        """Raise `FormatError` if `data` is no program."""
        self.repairs: list[Problem] = []
        """Defects of the file that keep every release from running it. `program` is free of them."""
        text = codec.compacted(data)
        if not codec.is_utf8(data):
            self.repairs.append(Problem(Code.NOT_UTF8, "the file is not in UTF-8"))
        if b"V" in text and NAN_AS_WRITTEN in text:  # One rare byte is found far faster than a phrase.
            text = text.replace(NAN_AS_WRITTEN, NAN_AS_READ)
            self.repairs.append(Problem(Code.NAN_SPELLING, "a NaN is spelled in a way that Paddle cannot read"))
        self.program = codec.loads_compact(text)
        self.file_version = self.program.version
        self.editor = Editor(self.program)
        self._restore_parameter_flags()
        self.placement = place(self.file_version, self.editor.index, claimed_source)
        self.notes = [note.diagnostic() for note in self.placement.notes]
        self._doubts: list[Diagnostic] = []
        """Warnings that hold for any target, because the candidates for the source disagree."""
        self._compare_candidates()

    def move_to(self, target: Release) -> None:
        """Apply the steps that lead to `target`. The editor holds what they found, and can undo them."""
        catalog, editor = shipped_catalog(), self.editor
        source = self.placement.source
        editor.origins = self.placement.strays(source)
        for origin in dict.fromkeys(editor.origins.values()):
            if origin:
                run(catalog.plan(origin, target), editor, origin)
            else:  # Patched in part, if not damaged: try the steps that go by what an attribute holds.
                steps = catalog.plan(catalog.releases.oldest, target) + catalog.plan(catalog.releases.newest, target)
                run([step for step in steps if isinstance(step.action, RetagAttribute | AddAttribute)], editor, None)
        run(catalog.plan(source, target), editor)

    @cached_property
    def survey(self) -> Survey:
        """The program as its source release would have it."""
        self.move_to(self.placement.source)
        survey = Survey(self.program, self.editor.locator)
        self.editor.rollback()
        return survey

    def damage(self) -> list[Diagnostic]:
        found = self.survey.diagnostics(self.placement.source)
        return [d for d in found if d.severity is Severity.ERROR and d.code not in _OUT_OF_REACH]

    def trials(self, targets: Sequence[Release]) -> dict[Release, Trial]:
        """Try each target, and leave the program as it was. Each trial goes on from the one before."""
        editor, trials = self.editor, {}
        versioned = shipped_catalog().versioned_operators
        steady = {f: ops for f, ops in self.survey.forms.items() if dialects.names_by_tag[f[0]] not in versioned}
        pivot = self.placement.source
        in_one_piece = not self.placement.strays(pivot)
        for outward in (
            sorted(t for t in targets if not t < pivot),
            sorted((t for t in targets if t < pivot), reverse=True),
        ):
            reached = None
            for target in outward:
                if reached and in_one_piece:
                    run(shipped_catalog().plan(reached, target), editor)
                else:
                    editor.rollback()
                    self.move_to(target)
                trials[target], reached = self._trial(target, steady), target
            editor.rollback()
        return {target: trials[target] for target in targets}

    def findings(self) -> list[Diagnostic]:
        """Return the refusals and warnings of the steps applied so far."""
        found = self.editor.diagnostics
        return found + [doubt for doubt in self._doubts if doubt not in found]

    def _trial(self, target: Release, steady: _Forms) -> Trial:
        found = self.findings()
        refused = {d.pointer for d in found if d.severity is Severity.ERROR}
        found = found + [d for d in self._lacking(target, steady) if d.pointer not in refused]
        errors = [d for d in found if d.severity is Severity.ERROR]
        return Trial(errors, [d for d in found if d.severity is Severity.WARNING], list(self.editor.mended))

    def _lacking(self, target: Release, steady: _Forms) -> Iterator[Diagnostic]:
        """Verify what can differ between releases, without another walk. No step redeclares the `steady` forms."""
        problems, versioned = problems_in(target), shipped_catalog().versioned_operators
        for form, ops in steady.items():
            for problem in problems[form]:
                yield from (self.editor.locator.at(op, problem) for op in ops)
        for name in filter(versioned.__contains__, self.editor.index):
            for op in self.editor.index[name]:
                yield from (self.editor.locator.at(op, problem) for problem in problems[Form.untyped(op)])

    def _restore_parameter_flags(self) -> None:
        parameters = self.editor.index.get(dialects.PARAMETER, ())
        if not [op for op in parameters if not op.raw_output_attributes and op.raw_name == compact.TAG]:
            return
        self.program.raw_header.trainable = True
        for op in self.program.walk():
            if not op.raw_output_attributes:
                op.raw_output_attributes = Raw(b"[1,0,1]" if op.raw_name == compact.TAG else b"[]")
        self.repairs.append(Problem(Code.NOT_TRAINABLE, "the parameters lack their flags, so no weights are loaded"))

    def _compare_candidates(self) -> None:
        """Several candidates are harmless unless an operator of this program means different things in them."""
        candidates, editor = self.placement.candidates, self.editor
        if len(candidates) < 2:
            return
        editor.origins = self.placement.strays(candidates[0])
        run([step for step in shipped_catalog().plan(candidates[0], candidates[-1]) if step.action.mends], editor)
        if editor.mended:
            message = f"{span(candidates)} could have saved the file, and they differ on {', '.join(editor.mended)}"
            self.notes.append(Problem(Code.AMBIGUOUS_SOURCE, message).diagnostic())
        self._doubts = [d for d in editor.diagnostics if d.severity is Severity.WARNING]
        editor.rollback()


def check_weights(survey: Survey, files: ModelFiles | None) -> list[Diagnostic]:
    """Hold the weights against a verified program. Without `files` there is nothing to check."""
    if files is None or not any(map(weights.stored_name, holders := survey.ops(*weights.HOLDERS))):
        return []
    if files.open_weights is None:
        return [Problem(Code.WEIGHTS_MISSING, "the weights are missing: there is no .pdiparams file").diagnostic()]
    with files.open_weights() as stream:
        problem = weights.check_weights(stream, weights.stored_parameters(holders))
    return [problem.diagnostic()] if problem else []
