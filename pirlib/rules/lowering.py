"""Spell a program with the operators and forms that a target gets right, where it has less than its release."""

from __future__ import annotations

from functools import cache

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, Problem, errors
from pirlib.ir.nodes import Operation
from pirlib.patch.catalog import Catalog
from pirlib.rewrites.declarations import correct_declarations
from pirlib.rewrites.in_place import drop_unneeded, read_what_was_written, without_overwriting
from pirlib.rewriting.effects import writes_in_place
from pirlib.rewriting.registry import DECOMPOSITIONS
from pirlib.rules.applying import apply_rules
from pirlib.rules.hazards import finding_of
from pirlib.rules.limits import limits_of
from pirlib.rules.matcher import Hit, Matcher
from pirlib.rules.rule import Rule
from pirlib.targets.target import Target


def lower(matcher: Matcher, catalog: Catalog, target: Target) -> list[Finding]:
    """Edit a program that is sound in the target's release, and report to the editor what remains wrong.

    Return what was wrong with the file, and no longer is. A program that needs no rewrite is left as it is.
    """
    editor = matcher.editor
    limits = limits_of(catalog.releases, target)

    def search() -> list[Hit]:
        lacking = [_lacking(name, catalog) for name in editor.index if not limits.has(name)]
        hits = matcher.search(lacking, target.release)
        hits += [hit for hit in matcher.search(limits.rules, target.release) if hit.op and limits.has(hit.op.name)]
        places: dict[Operation | None, tuple[bool, int]]
        places = {op: (bool(op.regions), place) for place, op in enumerate(editor.program.walk())} if hits else {}
        return sorted(hits, key=lambda hit: places[hit.op])

    def tidy(_built: list[Operation]) -> None:
        drop_unneeded(editor, target.name)

    correct_declarations(editor, target)
    as_it_came = search()
    findings = [finding_of(hit.rule, catalog.releases) for hit in as_it_came]
    if target.is_legacy or errors(findings) or any(hit.rule.rewrite for hit in as_it_came):
        read_what_was_written(editor, target.name)
        tidy([])
    rewritten, remaining = apply_rules(editor, target.release, search, tidy)
    for rule, op in rewritten:
        editor.changed[target.name, op.name if op else "", f"rewrite {rule.rewrite}"] += 1
    for (rule, op), why_not in remaining.items():
        assert op
        original = editor.original(op)
        context = [f"it can only be spelled with {op.name}" if original.name != op.name else "", why_not]
        editor.report(original, finding_of(rule, catalog.releases, ", and ".join(filter(None, context))))
    kept = set(editor.program.walk())
    faults = {op: rule.fault for rule, op in reversed(as_it_came) if op and op not in kept}
    return [
        editor.locator.at(editor.original(op), Problem(Code.NEEDS_CONVERSION, "", fault))
        for op, fault in reversed(faults.items())
    ]


def predictor_faults(matcher: Matcher, catalog: Catalog, target: Target) -> list[Hit]:
    """Return what the target's runtime may get wrong, though its executor does not."""
    return matcher.search([rule for rule in limits_of(catalog.releases, target).rules if rule.runtimes], target.release)


@cache
def _lacking(operator: str, catalog: Catalog) -> Rule:
    formula = without_overwriting if writes_in_place(operator) else DECOMPOSITIONS.get(operator.removeprefix("pd_op."))
    rewrite = formula.__name__ if formula else catalog.replacements.get(operator)
    return Rule((operator,), fault="lacks the operator", rewrite=rewrite, otherwise=Code.UNSUPPORTED_OPERATOR)
