"""Find where hazards strike in one program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from pirlib.diagnostics.codes import Severity
from pirlib.diagnostics.findings import Finding, FormatError
from pirlib.hazards.registry import MODEL_CONDITIONS
from pirlib.hazards.rules import Hazard, Rule
from pirlib.ir.locations import Locator
from pirlib.ir.nodes import Operation
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release
from pirlib.verifier.forms import Form, fits


class Threat(NamedTuple):
    """A hazard at one operation, or in the whole model."""

    hazard: Hazard
    rule: Rule
    op: Operation | None = None

    @property
    def is_a_risk(self) -> bool:
        """Whether the runtime fails on the model, or gets it wrong."""
        return bool(self.hazard.runtimes) and self.hazard.severity is Severity.WARNING

    def finding(self, locator: Locator, *, is_curable: bool = False) -> Finding:
        hazard = self.hazard
        remedy = hazard.cure_or_remedy if is_curable else hazard.remedy
        finding = Finding(hazard.code, hazard.severity, hazard.cause, remedy)
        return locator.at(self.op, finding) if self.op else finding


def find_threats(
    editor: Editor, release: Release, rules: Iterable[tuple[Hazard, Rule]], file_name: str | None
) -> list[Threat]:
    """The program must be one for `release`. What is damaged in it is left to the verifier."""
    threats = []
    for hazard, rule in rules:
        if rule.is_about_the_model and rule.when and MODEL_CONDITIONS[rule.when](editor, file_name):
            threats.append(Threat(hazard, rule))
        candidates = rule.candidates(editor, release)
        threats += [Threat(hazard, rule, op) for op in candidates if _strikes(rule, Match(op, editor, release))]
    return threats


def _strikes(rule: Rule, match: Match) -> bool:
    try:
        return fits(Form.untyped(match.op), match.release) and rule.matches(match)
    except FormatError:
        return False
