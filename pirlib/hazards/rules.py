"""The hazards of `hazards.yaml`: ways in which a sound program goes wrong in real Paddle."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Literal

from msgspec import Struct

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import unknown_name
from pirlib.hazards import faults  # noqa: F401 - fills the registry
from pirlib.hazards.registry import CONDITIONS, CURES, GROUPS, MODEL_CONDITIONS
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.ir.shortcuts import reading
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release
from pirlib.targets.releases import Releases
from pirlib.targets.target import Runtime, Target
from pirlib.yaml_source import load_yaml


class Rule(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    operators: tuple[str, ...] = ()
    among: str | None = None
    after: tuple[str, ...] = ()
    dtypes: frozenset[DataType] = frozenset()
    of: Literal["input", "result"] = "result"
    when: str | None = None
    across: str | None = None
    mended_in: str | None = None
    cure: str | None = None

    def __post_init__(self) -> None:
        conditions = MODEL_CONDITIONS if self.is_about_the_model else CONDITIONS
        named = ("group", self.among, GROUPS), ("condition", self.when, conditions), ("cure", self.cure, CURES)
        for what, name, known in named:
            if name and name not in known:
                raise ValueError(unknown_name(what, name, known))

    @property
    def is_about_the_model(self) -> bool:
        return not self.operators and not self.among

    def candidates(self, editor: Editor, release: Release) -> Iterable[Operation]:
        if self.among:
            group = GROUPS[self.among](editor, release)
            return [op for op in group if op.name in self.operators] if self.operators else group
        ops = [op for operator in self.operators for op in editor.index.get(operator, ())]
        if self.after and ops:
            return reading(ops, [op for name in self.after for op in editor.find(name)])
        return ops

    def takes_dtype_of(self, match: Match) -> bool:
        values = match.op.operands if self.of == "input" else match.op.results
        return not self.dtypes or (bool(values) and match.dtype(values[0]) in self.dtypes)


class Hazard(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    code: str
    severity: Severity
    cause: str
    remedy: str
    rules: tuple[Rule, ...]
    symptoms: tuple[str, ...] = ()
    releases: tuple[str, str] | None = None
    runtimes: frozenset[Runtime] = frozenset()
    silent: bool = False
    in_the_original: bool = False

    @property
    def is_a_risk(self) -> bool:
        """Whether the target fails on the model, or gives other outputs than its original."""
        return self.severity is Severity.WARNING and not self.in_the_original

    @property
    def cure_or_remedy(self) -> str:
        """The advice for a model that has not been converted."""
        if not any(rule.cure for rule in self.rules):
            return self.remedy
        return f"Run `pirfleet convert`, which cures the file. Without that: {self.remedy}"


@cache
def known_hazards(releases: Releases) -> list[Hazard]:
    return [entry.convert(Hazard) for entry in load_yaml(releases.path("hazards.yaml")).items()]


@cache
def rules_for(
    releases: Releases, source: Release, target: Target, earliest: Release | None = None
) -> list[tuple[Hazard, Rule]]:
    """Return the rules that hold in `target` for a model from `source`, which may be as old as `earliest`."""

    def is_before(release: Release, name: str) -> bool:
        return release < releases.named(name)

    def holds(hazard: Hazard, rule: Rule) -> bool:
        # A consumer has kernels of its own, but they follow the release that it reads.
        if target.is_consumer and (hazard.runtimes or not rule.across):
            return False
        if hazard.runtimes and (target.is_legacy or target.runtime not in hazard.runtimes):
            return False
        if hazard.releases:
            first, last = map(releases.named, hazard.releases)
            # A fork, or a release that was never measured, is taken to have the faults of its base.
            if all(release < first or last < release for release in (target.release, target.release.stock)):
                return False
        if rule.mended_in:
            return is_before(target.release, rule.mended_in) and not is_before(source, rule.mended_in)
        ends = earliest or source, source, target.release
        return rule.across is None or len({is_before(release, rule.across) for release in ends}) > 1

    return [(hazard, rule) for hazard in known_hazards(releases) for rule in hazard.rules if holds(hazard, rule)]


def known_codes(releases: Releases) -> list[str]:
    return [*Code, *(hazard.code for hazard in known_hazards(releases))]
