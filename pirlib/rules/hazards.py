"""The hazards of `hazards.yaml`: ways in which a sound program goes wrong in real Paddle."""

from __future__ import annotations

from functools import cache

from msgspec import Struct, structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Finding
from pirlib.rules.rule import Rule
from pirlib.targets.release import Release
from pirlib.targets.releases import Releases
from pirlib.targets.target import Runtime, Target
from pirlib.yaml_source import load_yaml


class Hazard(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    code: str
    severity: Severity
    cause: str
    remedy: str
    rules: tuple[Rule, ...]
    symptoms: tuple[str, ...] = ()
    releases: tuple[str, str | None] | None = None
    runtimes: frozenset[Runtime] = frozenset()
    silent: bool = False
    in_the_original: bool = False

    def __post_init__(self) -> None:
        structs.force_setattr(self, "rules", tuple(structs.replace(rule, otherwise=self.code) for rule in self.rules))

    @property
    def is_a_risk(self) -> bool:
        """Whether the target fails on the model, or gives other outputs than its original."""
        return self.severity is Severity.WARNING and not self.in_the_original

    @property
    def cure_or_remedy(self) -> str:
        """The advice for a model that has not been converted."""
        if not any(rule.rewrite for rule in self.rules):
            return self.remedy
        return f"Run `pirfleet convert`, which cures the file. Without that: {self.remedy}"


@cache
def known_hazards(releases: Releases) -> dict[str, Hazard]:
    hazards = (entry.convert(Hazard) for entry in load_yaml(releases.path("hazards.yaml")).items())
    return {hazard.code: hazard for hazard in hazards}


@cache
def rules_for(releases: Releases, source: Release, target: Target, earliest: Release | None = None) -> list[Rule]:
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
            first, last = (releases.named(name) if name else releases.newest for name in hazard.releases)
            # A fork, or a release that was never measured, is taken to have the faults of its base.
            if all(release < first or last < release for release in (target.release, target.release.stock)):
                return False
        if rule.mended_in:
            return is_before(target.release, rule.mended_in) and not is_before(source, rule.mended_in)
        ends = earliest or source, source, target.release
        return rule.across is None or len({is_before(release, rule.across) for release in ends}) > 1

    return [rule for hazard in known_hazards(releases).values() for rule in hazard.rules if holds(hazard, rule)]


def known_codes(releases: Releases) -> list[str]:
    return [*Code, *known_hazards(releases)]


def finding_of(rule: Rule, releases: Releases, context: str = "") -> Finding:
    """What is reported where the rule holds, and stays. Without a `fault` of its own, it gives its hazard's cause."""
    if hazard := known_hazards(releases).get(rule.otherwise):
        message = context if rule.fault else hazard.cause
        return Finding(hazard.code, hazard.severity, message, hazard.remedy, rule.fault, is_a_risk=hazard.is_a_risk)
    code = next(code for code in Code if code == rule.otherwise)
    return Finding(code, code.severity, context, code.remedy, rule.fault)
