"""Find where the hazards of a target strike in one program."""

from __future__ import annotations

from typing import NamedTuple

from pirlib.diagnostics.codes import Severity
from pirlib.diagnostics.findings import Finding, FormatError
from pirlib.hazards.conditions import MODEL_CONDITIONS
from pirlib.hazards.rules import Hazard, Rule, rules_for
from pirlib.ir.locations import Locator
from pirlib.ir.nodes import Operation
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release
from pirlib.targets.releases import Releases
from pirlib.targets.target import Target
from pirlib.verifier.forms import Form, fits


class Threat(NamedTuple):
    """A hazard at one operation, or in the whole model."""

    hazard: Hazard
    rule: Rule
    op: Operation | None = None

    @property
    def is_a_risk(self) -> bool:
        """Whether the target's runtime fails on the model, or gets ordinary values wrong."""
        return bool(self.hazard.runtimes) and self.hazard.severity is Severity.WARNING

    def finding(self, locator: Locator) -> Finding:
        finding = Finding(self.hazard.code, self.hazard.severity, self.hazard.cause, self.hazard.remedy)
        return locator.at(self.op, finding) if self.op else finding


def find_threats(
    editor: Editor, releases: Releases, source: Release, target: Target, file_name: str | None
) -> list[Threat]:
    """The program must be one for the target's release. What is damaged in it is left to the verifier."""
    threats = []
    for hazard, rule in rules_for(releases, source, target):
        if not rule.operators and rule.when and MODEL_CONDITIONS[rule.when](editor, file_name):
            threats.append(Threat(hazard, rule))
        for operator in filter(editor.index.__contains__, rule.operators):
            threats += [Threat(hazard, rule, op) for op in editor.index[operator] if _strikes(rule, op, editor, target)]
    return threats


def _strikes(rule: Rule, op: Operation, editor: Editor, target: Target) -> bool:
    try:
        return fits(Form.untyped(op), target.release) and rule.matches(Match(op, editor, target.release))
    except FormatError:
        return False
