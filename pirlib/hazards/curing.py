"""Cure a program of its threats. Their rules are the guards, and finding none afterwards is the check."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from pirlib.diagnostics.findings import FormatError
from pirlib.hazards.marks import CureSite, seal
from pirlib.hazards.registry import CURES
from pirlib.hazards.rules import Hazard, Rule
from pirlib.hazards.threats import Lookout, Threat
from pirlib.ir.nodes import Operation
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.steps import Step, apply_step
from pirlib.targets.release import Release


class Treatment(NamedTuple):
    cured: list[Threat]
    remaining: list[Threat]


def cure_all(lookout: Lookout, release: Release, rules: list[tuple[Hazard, Rule]], from_stock: list[Step]) -> Treatment:
    """Go on until no cure applies: one can uncover another threat, and an operation takes one cure a round.

    Cures are written for Paddle's own releases. For a fork, `from_stock` brings what they add into its form.
    """
    editor = lookout.editor
    editor.restart_ids()  # The same program gets the same cures, however it was arrived at.
    cured: list[Threat] = []
    tried: set[tuple[Operation, str]] = set()
    while True:
        threats = lookout.threats(release, rules)
        wrapped = set()
        added: set[Operation] = set()
        for threat in threats:
            op = threat.op
            name = threat.rule.cure
            if op and name and op not in wrapped and (op, name) not in tried:
                tried.add((op, name))
                with suppress(Refusal, FormatError):  # The threat then remains, and is reported.
                    site = CureSite(op, editor, release.stock, name)
                    CURES[name](site)
                    site.finish()
                    wrapped.add(op)
                    added |= set(site.ops) - {op}
                    cured.append(threat)
        if not wrapped:
            return Treatment(cured, threats)
        editor.end_step()
        _patch(added, from_stock, editor)
        for op in added:
            seal(op)


def _patch(ops: set[Operation], steps: list[Step], editor: Editor) -> None:
    for step in steps:
        apply_step(step, editor, [op for op in editor.find(step.operator) if op in ops])
