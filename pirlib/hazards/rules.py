"""Known hazards: ways in which a sound program goes wrong in real Paddle. They never change `exact`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal

from msgspec import Struct

from pirlib.diagnostics.codes import Severity
from pirlib.diagnostics.findings import Diagnostic
from pirlib.hazards.conditions import MODEL_CONDITIONS, OPERATOR_CONDITIONS, Scene
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.targets.releases import SHIPPED, Release
from pirlib.verifier.survey import Survey
from pirlib.yaml_source import load_yaml


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    operators: tuple[str, ...] = ()
    dtypes: frozenset[DataType] = frozenset()
    of: Literal["input", "result"] = "result"
    when: str | None = None
    across: str | None = None

    def matches(self, op: Operation, scene: Scene) -> bool:
        if self.dtypes:
            tensor = scene.tensor(op.operands[0] if self.of == "input" else op.results[0])
            if tensor is None or tensor.dtype not in self.dtypes:
                return False
        return self.when is None or OPERATOR_CONDITIONS[self.when](op, scene)


class Hazard(Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    severity: Severity
    cause: str
    remedy: str
    rules: tuple[Rule, ...]
    symptoms: tuple[str, ...] = ()
    releases: tuple[str, str] | None = None

    def threatens(self, rule: Rule, source: Release, target: Release) -> bool:
        named = target.family.named
        if self.releases and (target < named(self.releases[0]) or named(self.releases[1]) < target):
            return False
        return rule.across is None or (source < named(rule.across)) != (target < named(rule.across))


@cache
def known_hazards() -> list[Hazard]:
    return [entry.convert(Hazard) for entry in load_yaml(SHIPPED / "hazards.yaml").items()]


@cache
def _threats(source: Release, targets: tuple[Release, ...]) -> list[tuple[Diagnostic, Rule, list[Release]]]:
    return [
        (Diagnostic(hazard.code, hazard.severity, hazard.cause, hazard.remedy), rule, threatened)
        for hazard in known_hazards()
        for rule in hazard.rules
        if (threatened := [target for target in targets if hazard.threatens(rule, source, target)])
    ]


def find_hazards(
    survey: Survey, source: Release, targets: Sequence[Release], file_name: str | None
) -> Iterator[tuple[Diagnostic, list[Release]]]:
    """Yield each hazard of a verified program, with the targets in which it holds."""
    scene = Scene(survey, file_name)
    for diagnostic, rule, threatened in _threats(source, tuple(targets)):
        if not rule.operators and rule.when and MODEL_CONDITIONS[rule.when](scene):
            yield diagnostic, threatened
        for op in survey.ops(*rule.operators):
            if rule.matches(op, scene):
                yield survey.locator.at(op, diagnostic), threatened
