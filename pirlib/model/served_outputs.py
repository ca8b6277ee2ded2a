"""Say when a conversion changes what is served: the source's own predictor had the model wrong."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, Problem
from pirlib.hazards.rules import Hazard, Rule, rules_for
from pirlib.hazards.threats import Threat
from pirlib.rewriting.editor import Editor
from pirlib.targets.release import Release
from pirlib.targets.releases import Releases
from pirlib.targets.target import Target


def silent_rules(releases: Releases, source: Release, target: Target) -> list[tuple[Hazard, Rule]]:
    """Return the rules by which the source release, run in the target's way, gives wrong values without a word."""
    rules = rules_for(releases, source, target._replace(name=source.name, release=source))
    return [(hazard, rule) for hazard, rule in rules if hazard.silent]


def outputs_move(threats: list[Threat], source: Release, editor: Editor) -> list[Finding]:
    """Note each threat that was in the file. One that a rewrite brought in was never served."""
    findings = []
    for hazard, _, op in threats:
        if op and editor.original(op) is op:
            message = f"the predictor of Paddle {source} can get this wrong ({hazard.code})"
            problem = Problem(Code.OUTPUTS_MOVE, message, "will serve the right outputs, which may be other ones")
            findings.append(editor.locator.at(op, problem))
    return findings
