"""Replace what a target lacks or gets wrong, round by round, until all that is left fits or cannot be helped."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Finding, Problem
from pirlib.hazards.rules import Hazard
from pirlib.ir.nodes import Operation
from pirlib.lowering.registry import DECOMPOSITIONS, REWRITES, WRAPPERS, Formula
from pirlib.lowering.repertoire import Repertoire, repertoire_of
from pirlib.lowering.rewrites.dtypes import in_float32, lacks_a_half_precision_kernel
from pirlib.lowering.structure import drop_unneeded, out_of_place, read_what_was_written
from pirlib.patch.catalog import Catalog
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.effects import overwritten
from pirlib.rewriting.matching import MISFITS, Match
from pirlib.rewriting.site import Site
from pirlib.targets.target import Target

_LACKS = "lacks the operator"


class Gap(NamedTuple):
    """One reason why an operation does not suit the target."""

    op: Operation
    fault: str
    """What the target does, as the end of a sentence that begins with its name."""
    formula: Formula | None
    kind: Code | Hazard
    """Of the finding, if the formula does not help."""


def lower(editor: Editor, catalog: Catalog, target: Target) -> list[Finding]:
    """Edit a program that is sound in the target's release, and report to the editor what remains wrong.

    Return the gaps that the file had, and that were closed. A program without any is left as it is.
    """
    lowering = _Lowering(editor, catalog, target, repertoire_of(catalog.releases, target))
    ops = list(editor.program.walk())
    as_it_came = [gap for op in ops for gap in lowering.gaps_at(op)]
    if target.is_legacy or any(gap.formula or gap.kind.severity is Severity.ERROR for gap in as_it_came):
        read_what_was_written(editor, target.name)
        drop_unneeded(editor, target.name)
        while lowering.treat_new_operations():
            editor.end_step()
            drop_unneeded(editor, target.name)
    else:
        lowering.treat_new_operations()
    remaining = set(editor.program.walk())
    for op, finding in lowering.findings:
        if op in remaining:
            editor.report(editor.original(op), finding)
    closed = {gap.op: gap.fault for gap in reversed(as_it_came) if gap.op not in remaining}
    return [
        editor.locator.at(editor.original(op), Problem(Code.NEEDS_CONVERSION, "", closed[op]))
        for op in ops
        if op in closed
    ]


class _Lowering:
    def __init__(self, editor: Editor, catalog: Catalog, target: Target, repertoire: Repertoire) -> None:
        self._editor = editor
        self._catalog = catalog
        self._target = target
        self._repertoire = repertoire
        self._seen: set[Operation] = set()
        self._history: dict[Operation, frozenset[tuple[str, Formula]]] = {}
        """The formulas by which an operation came to be. None is used twice on one operator, so the rounds end."""
        self.findings: list[tuple[Operation, Finding]] = []

    def gaps_at(self, op: Operation) -> Iterator[Gap]:
        if not self._repertoire.has(op.name):
            yield Gap(op, _LACKS, self._decomposition(op), Code.UNSUPPORTED_OPERATOR)
            return
        match = Match(op, self._editor, self._target.release)
        if op in self._history and not self._target.is_consumer and lacks_a_half_precision_kernel(match):
            yield Gap(op, "has no CPU kernel for the dtype", in_float32, Code.UNSUPPORTED_FORM)
        try:
            limits = self._repertoire.limits_at(match)
        except MISFITS:
            yield Gap(op, "cannot run it, because its attributes contradict its shapes", None, Code.UNSUPPORTED_FORM)
            return
        for limit in limits:
            formula = REWRITES[limit.rewrite] if limit.rewrite else None
            yield Gap(op, limit.fault, formula, self._repertoire.kinds[limit.otherwise])

    def treat_new_operations(self) -> bool:
        """Say whether any was replaced."""
        new = [op for op in self._editor.program.walk() if op not in self._seen]
        # The formula for a branch or a loop edits its blocks, so what is in them has to be settled.
        return self._treat([op for op in new if not op.regions]) or self._treat([op for op in new if op.regions])

    def _treat(self, ops: list[Operation]) -> bool:
        self._seen.update(ops)
        replaced = [op for op in ops if any(map(self._close, self.gaps_at(op)))]
        return bool(replaced)

    def _decomposition(self, op: Operation) -> Formula | None:
        if overwritten(op):
            return out_of_place
        return DECOMPOSITIONS.get(op.name) or self._catalog.replacements.get(op.name)

    def _close(self, gap: Gap) -> bool:
        op = gap.op
        history = self._history.get(op, frozenset())
        if gap.formula in WRAPPERS and (op.name, gap.formula) in history:
            return False
        why_not = ""
        if gap.formula and (op.name, gap.formula) not in history:
            site = Site(op, self._editor, self._target.release, self._target.release)
            try:
                results = gap.formula(site)
                site.replace(
                    [results] if isinstance(results, Tensor) else results, is_unseen=gap.formula is out_of_place
                )
            except Refusal as refusal:
                why_not = refusal.problem.message
            except MISFITS:
                why_not = "its attributes contradict its shapes"
            else:
                self._history.update(dict.fromkeys(site.ops, history | {(op.name, gap.formula)}))
                self._editor.changed[self._target.name, op.name, f"rewrite {gap.formula.__name__}"] += 1
                return True
        self.findings.append((op, self._finding(gap, why_not)))
        return False

    def _finding(self, gap: Gap, why_not: str) -> Finding:
        is_derived = self._editor.original(gap.op).name != gap.op.name
        context = [f"it can only be spelled with {gap.op.name}" if is_derived else "", why_not]
        kind = gap.kind
        message = ", and ".join(filter(None, context))
        if isinstance(kind, Code):
            return Problem(kind, message, gap.fault).finding()
        return Finding(kind.code, kind.severity, message, kind.remedy, gap.fault, is_a_risk=kind.is_a_risk)
