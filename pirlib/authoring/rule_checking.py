"""Hold the rules against the signatures of the release that each target reads, and against the registry."""

from __future__ import annotations

from collections.abc import Iterator

from pirlib.legacy.from_pir import has_legacy_form
from pirlib.patch.catalog import Catalog
from pirlib.rewrites.in_place import without_overwriting
from pirlib.rewriting import registry
from pirlib.rules.hazards import known_codes, known_hazards
from pirlib.rules.limits import limits_of
from pirlib.rules.rule import Rule
from pirlib.targets.releases import Releases
from pirlib.targets.target import Target
from pirlib.verifier.structure import STRUCTURAL_OPERATORS


def check_targets(releases: Releases) -> Iterator[str]:
    for target in map(releases.target, releases.target_names):
        if not target.is_paddle3:
            yield from (f"targets/{target.name}.yaml: {fault}" for fault in _faults(releases, target))


def check_usage(catalog: Catalog) -> Iterator[str]:
    """Name the functions that no rule and no patch asks for."""
    releases = catalog.releases
    rules = [rule for hazard in known_hazards(releases).values() for rule in hazard.rules]
    rules += [rule for name in releases.target_names for rule in limits_of(releases, releases.target(name)).rules]
    used = {name for rule in rules for name in (rule.among, rule.when, rule.rewrite)}
    used |= {getattr(step.action, "rewrite", None) for step in catalog.steps()}
    used |= {formula.__name__ for formula in (*registry.DECOMPOSITIONS.values(), without_overwriting)}
    named = (registry.GROUPS, registry.CONDITIONS, registry.REWRITES, registry.CURES, registry.MEANINGS)
    yield from (f"nothing uses the function {name}" for table in named for name in table if name not in used)


def _faults(releases: Releases, target: Target) -> Iterator[str]:
    limits = limits_of(releases, target)
    for operator in sorted(limits.operators or ()):
        if operator not in target.release.signatures and operator not in STRUCTURAL_OPERATORS:
            yield f"Paddle {target.release} has no {operator}"
        elif target.is_legacy and not has_legacy_form(operator, releases):
            yield f"{operator} has no legacy form"
    for rule in limits.rules:
        if rule.otherwise not in known_codes(releases):
            yield f"there is no code {rule.otherwise}"
        takers = [limits_of(releases, releases.target(name)) for name in rule.targets] or [limits]
        for operator in (*rule.operators, *rule.spared):
            if not any(taker.has(operator) for taker in takers):
                yield f"a limit names {operator.removeprefix('pd_op.')}, which the target lacks"
            elif limits.has(operator):
                yield from _missing_parts(rule, operator, target)


def _missing_parts(rule: Rule, operator: str, target: Target) -> Iterator[str]:
    signature = target.release.signatures.get(operator)
    declared = {slot.name for slot in (*signature.attributes, *signature.inputs)} if signature else set()
    missing = {*rule.attributes, *rule.unless, *rule.computed} - declared
    yield from (f"{operator} has no {part}" for part in sorted(missing))
