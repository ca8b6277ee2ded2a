"""The predictor's passes of `passes.yaml`, each with the rules that cover it or the reason why it needs none."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from pirlib.rules.hazards import known_hazards
from pirlib.targets.releases import Releases
from pirlib.targets.target import Runtime
from pirlib.yaml_source import load_yaml


class Verdict(Struct, frozen=True, forbid_unknown_fields=True):
    rules: tuple[str, ...] = ()
    sound: str = ""


class Passes(Struct, frozen=True, forbid_unknown_fields=True):
    pipelines: dict[Runtime, list[str]]
    verdicts: dict[str, Verdict]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for pipeline in self.pipelines.values() for name in pipeline))


def known_passes(releases: Releases) -> Passes:
    return load_yaml(releases.path("passes.yaml")).convert(Passes)


def check_passes(releases: Releases) -> Iterator[str]:
    passes = known_passes(releases)
    hazards = known_hazards(releases)
    rules = {*hazards, *(rule.when for hazard in hazards.values() for rule in hazard.rules)}
    for name in passes.names:
        verdict = passes.verdicts.get(name, Verdict())
        if not verdict.rules and not verdict.sound:
            yield f"passes.yaml: {name} has no verdict"
        yield from (
            f"passes.yaml: {name} names {rule}, which is no rule" for rule in verdict.rules if rule not in rules
        )
    yield from (f"passes.yaml: no pipeline has {name}" for name in passes.verdicts if name not in passes.names)
