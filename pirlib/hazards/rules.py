"""The hazards of `hazards.yaml`: ways in which a sound program goes wrong in real Paddle."""

from __future__ import annotations

from functools import cache
from typing import Literal

from msgspec import Struct

from pirlib.diagnostics.codes import Severity
from pirlib.diagnostics.findings import unknown_name
from pirlib.hazards.conditions import MODEL_CONDITIONS, OPERATOR_CONDITIONS
from pirlib.ir.dtypes import DataType
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release
from pirlib.targets.releases import Releases
from pirlib.targets.target import Runtime, Target
from pirlib.yaml_source import load_yaml


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    operators: tuple[str, ...] = ()
    dtypes: frozenset[DataType] = frozenset()
    of: Literal["input", "result"] = "result"
    when: str | None = None
    across: str | None = None

    def __post_init__(self) -> None:
        conditions = OPERATOR_CONDITIONS if self.operators else MODEL_CONDITIONS
        if self.when and self.when not in conditions:
            raise ValueError(unknown_name("condition", self.when, conditions))

    def matches(self, match: Match) -> bool:
        if self.dtypes:
            tensor = match.editor.tensor_type(match.op.operands[0] if self.of == "input" else match.op.results[0])
            if tensor is None or tensor.dtype not in self.dtypes:
                return False
        return self.when is None or OPERATOR_CONDITIONS[self.when](match)


class Hazard(Struct, frozen=True, forbid_unknown_fields=True):
    code: str
    severity: Severity
    cause: str
    remedy: str
    rules: tuple[Rule, ...]
    symptoms: tuple[str, ...] = ()
    releases: tuple[str, str] | None = None
    runtimes: frozenset[Runtime] = frozenset()


@cache
def known_hazards(releases: Releases) -> list[Hazard]:
    return [entry.convert(Hazard) for entry in load_yaml(releases.folder / "hazards.yaml").items()]


@cache
def rules_for(releases: Releases, source: Release, target: Target) -> list[tuple[Hazard, Rule]]:
    """Return the rules that hold for a model from `source` in `target`."""

    def is_before(release: Release, name: str) -> bool:
        return release < releases.named(name)

    def holds(hazard: Hazard, rule: Rule) -> bool:
        if hazard.runtimes and target.runtime not in hazard.runtimes:
            return False
        if hazard.releases:
            first, last = map(releases.named, hazard.releases)
            if target.release < first or last < target.release:
                return False
        return rule.across is None or is_before(source, rule.across) != is_before(target.release, rule.across)

    return [(hazard, rule) for hazard in known_hazards(releases) for rule in hazard.rules if holds(hazard, rule)]
