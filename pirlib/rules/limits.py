"""What Paddle 2.6 or a consumer gets right: its file in the catalog's folder `targets/`."""

from __future__ import annotations

from functools import cache

from msgspec import Struct, structs

from pirlib.legacy.from_pir import has_legacy_form
from pirlib.rewriting.constants import CONSTANTS
from pirlib.rules.rule import Rule, full_name
from pirlib.targets.releases import Releases
from pirlib.targets.target import Target
from pirlib.yaml_source import load_yaml

SHARED = "shared"
_STRUCTURE = ("builtin.parameter", "builtin.combine", "builtin.split", "builtin.slice", "cf.yield")


class _File(Struct, forbid_unknown_fields=True):
    operators: frozenset[str] | None = None
    limits: tuple[Rule, ...] = ()


class Limits:
    def __init__(self, releases: Releases, target: Target) -> None:
        self._releases = releases
        self._target = target
        own = _read(releases, target.name)
        self.operators = own.operators and frozenset(map(full_name, own.operators))
        """None if it has all that its format can hold."""
        shared = [rule for rule in _read(releases, SHARED).limits if target.name in rule.targets]
        rules = [rule for rule in (*shared, *own.limits) if not rule.runtimes or target.runtime in rule.runtimes]
        # Many constants are only the settings of an operator.
        general = [structs.replace(r, spared=(*r.spared, *_STRUCTURE, *CONSTANTS)) for r in rules if not r.operators]
        self.rules = [rule for rule in rules if rule.operators] + general

    def has(self, operator: str) -> bool:
        if self._target.is_legacy and not has_legacy_form(operator, self._releases):
            return False
        return self.operators is None or operator in self.operators or operator in _STRUCTURE


@cache
def _read(releases: Releases, name: str) -> _File:
    path = releases.path(f"targets/{name}.yaml")
    return load_yaml(path).convert(_File) if path.exists() else _File()


limits_of = cache(Limits)
