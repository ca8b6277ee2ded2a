"""Find where hazards strike in one program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from pirlib.diagnostics.findings import Finding, FormatError
from pirlib.hazards.registry import CONDITIONS, LOCAL_CONDITIONS, MODEL_CONDITIONS, Condition
from pirlib.hazards.rules import Hazard, Rule
from pirlib.ir.locations import Locator
from pirlib.ir.nodes import Operation
from pirlib.ir.shortcuts import alike
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release
from pirlib.verifier.forms import op_fits


class Threat(NamedTuple):
    """A hazard at one operation, or in the whole model."""

    hazard: Hazard
    rule: Rule
    op: Operation | None = None

    def finding(self, locator: Locator, *, is_curable: bool = False) -> Finding:
        hazard = self.hazard
        if is_curable:
            finding = Finding(hazard.code, hazard.severity, hazard.cause, hazard.cure_or_remedy, cure=self.rule.cure)
        else:
            finding = Finding(hazard.code, hazard.severity, hazard.cause, hazard.remedy, is_a_risk=hazard.is_a_risk)
        return locator.at(self.op, finding) if self.op else finding


class Lookout:
    """Finds the threats in one program. What is damaged in it is left to the verifier.

    An audit asks once for each target, and most moves only retype attributes. So what a rule found
    in the program as it was loaded is kept, for as long as no operator is added, removed or rewired.
    """

    def __init__(self, editor: Editor, file_name: str | None) -> None:
        self.editor = editor
        self._file_name = file_name
        self._as_loaded = editor.index
        self._known: dict[object, list[Operation]] = {}

    def threats(self, release: Release, rules: Iterable[tuple[Hazard, Rule]]) -> list[Threat]:
        """The program must be one for `release`."""
        found = []
        operators = self.editor.index.keys()
        for hazard, rule in rules:
            if rule.among or not operators.isdisjoint(rule.operators):
                found += [Threat(hazard, rule, op) for op in self._struck(rule, release)]
            elif rule.is_about_the_model and rule.when and MODEL_CONDITIONS[rule.when](self.editor, self._file_name):
                found.append(Threat(hazard, rule))
        return found

    def _struck(self, rule: Rule, release: Release) -> list[Operation]:
        if self.editor.index is not self._as_loaded:
            return self._search(rule, release, rule.candidates(self.editor, release))
        # A group can have other members in another release.
        members = tuple(rule.candidates(self.editor, release)) if rule.among else ()
        if (rule, members) not in self._known:
            ops = members if rule.among else rule.candidates(self.editor, release)
            self._known[rule, members] = self._search(rule, release, ops)
        return self._known[rule, members]

    def _search(self, rule: Rule, release: Release, ops: Iterable[Operation]) -> list[Operation]:
        def holds(test: Condition, op: Operation) -> bool:
            try:
                return op_fits(op, release) and test(Match(op, self.editor, release))
            except FormatError:
                return False

        if rule.when in LOCAL_CONDITIONS:
            ops = [op for group in alike(ops) if holds(CONDITIONS[rule.when], group[0]) for op in group]
        elif rule.when:
            ops = [op for op in ops if holds(CONDITIONS[rule.when], op)]
        return [op for op in ops if holds(rule.takes_dtype_of, op)]
