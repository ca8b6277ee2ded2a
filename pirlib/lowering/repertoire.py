"""What a target gets right: its file in the catalog's folder `targets/`."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from msgspec import Struct

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import unknown_name
from pirlib.hazards.rules import Hazard, known_hazards
from pirlib.ir.dtypes import DataType
from pirlib.legacy.from_pir import has_legacy_form
from pirlib.lowering import conditions, decompositions, rewrites, structure  # noqa: F401 - they fill the registry
from pirlib.lowering.registry import CONDITIONS, REWRITES
from pirlib.lowering.rewrites.dtypes import main_dtype
from pirlib.rewriting.constants import CONSTANTS
from pirlib.rewriting.matching import Match
from pirlib.targets.releases import Releases
from pirlib.targets.target import Runtime, Target
from pirlib.yaml_source import load_yaml

_STRUCTURE = frozenset({"builtin.parameter", "builtin.combine", "builtin.split", "builtin.slice", "cf.yield"})


class Limit(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """A form that the target refuses or gets wrong. docs/consumers.md describes the fields."""

    fault: str
    operators: tuple[str, ...] = ()
    spared: frozenset[str] = frozenset()
    dtypes: frozenset[DataType] = frozenset()
    unless: dict[str, str] = {}
    computed: tuple[str, ...] = ()
    when: str | None = None
    runtimes: frozenset[Runtime] = frozenset()
    rewrite: str | None = None
    otherwise: str = Code.UNSUPPORTED_FORM

    def __post_init__(self) -> None:
        for what, name, known in (("condition", self.when, CONDITIONS), ("rewrite", self.rewrite, REWRITES)):
            if name and name not in known:
                raise ValueError(unknown_name(what, name, known))

    def strikes(self, match: Match) -> bool:
        if match.op.name.removeprefix("pd_op.") in self.spared:
            return False
        if self.dtypes and main_dtype(match) not in self.dtypes:
            return False
        if self.unless and all(
            str(match.op.attributes[name]).strip('"') == value for name, value in self.unless.items()
        ):
            return False
        if self.computed and not any(match.is_computed(operand) for operand in self.computed):
            return False
        return self.when is None or CONDITIONS[self.when](match)


class _Contents(Struct, forbid_unknown_fields=True):
    operators: frozenset[str] | None = None
    limits: tuple[Limit, ...] = ()


class Repertoire:
    def __init__(self, releases: Releases, target: Target) -> None:
        path = releases.path(f"targets/{target.name}.yaml")
        contents = load_yaml(path).convert(_Contents) if path.exists() else _Contents()
        self._releases = releases
        self._target = target
        self.operators = contents.operators and frozenset(f"pd_op.{name}" for name in contents.operators)
        """None if it has all that its format can hold."""
        self.limits = [limit for limit in contents.limits if not limit.runtimes or target.runtime in limit.runtimes]
        self.kinds: dict[str, Code | Hazard] = {hazard.code: hazard for hazard in known_hazards(releases)}
        """What a limit's `otherwise` can name."""
        self.kinds.update((code, code) for code in Code)
        self._general = [limit for limit in self.limits if not limit.operators]
        self._by_operator: dict[str, list[Limit]] = defaultdict(list)
        for limit in self.limits:
            for operator in limit.operators:
                self._by_operator[f"pd_op.{operator}"].append(limit)

    def has(self, operator: str) -> bool:
        if self._target.is_legacy and not has_legacy_form(operator, self._releases):
            return False
        return self.operators is None or operator in self.operators or operator in _STRUCTURE

    def limits_at(self, match: Match) -> list[Limit]:
        candidates = self._by_operator.get(match.op.name, [])
        # Many constants are only the settings of an operator.
        if match.op.name not in _STRUCTURE and match.op.name not in CONSTANTS:
            candidates = candidates + self._general
        return [limit for limit in candidates if limit.strikes(match)]


repertoire_of = cache(Repertoire)
