"""One rule. docs/development.md describes its fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct, structs

import pirlib.rewrites  # noqa: F401 - It fills the registry.
from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import unknown_name
from pirlib.ir.dtypes import DataType
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import CONDITIONS, CURES, GROUPS, MODEL_CONDITIONS, REWRITES
from pirlib.targets.target import Runtime

_Values = dict[str, str | tuple[str, ...]]
"""For each attribute a value, or several to choose from, as the text form spells them."""


class Rule(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    # Where to look.
    operators: tuple[str, ...] = ()
    spared: tuple[str, ...] = ()
    among: str | None = None
    # The guard.
    attributes: _Values = {}
    unless: _Values = {}
    when: str | None = None
    dtypes: frozenset[DataType] = frozenset()
    rank: frozenset[int] = frozenset()
    computed: tuple[str, ...] = ()
    # In which conversions.
    targets: tuple[str, ...] = ()
    runtimes: frozenset[Runtime] = frozenset()
    across: str | None = None
    mended_in: str | None = None
    # What follows.
    fault: str = ""
    rewrite: str | None = None
    otherwise: str = Code.UNSUPPORTED_FORM

    def __post_init__(self) -> None:
        for what, name, known in (
            ("group", self.among, GROUPS),
            ("condition", self.when, CONDITIONS.keys() | MODEL_CONDITIONS),
            ("rewrite", self.rewrite, REWRITES.keys() | CURES),
        ):
            if name and name not in known:
                raise ValueError(unknown_name(what, name, sorted(known)))
        structs.force_setattr(self, "operators", tuple(map(full_name, self.operators)))
        structs.force_setattr(self, "spared", tuple(map(full_name, self.spared)))

    def guards(self) -> Iterator[Callable[[Match], bool]]:
        """All must hold."""
        if self.attributes:
            yield lambda match: _has(match, self.attributes)
        if self.unless:
            yield lambda match: not _has(match, self.unless)
        if self.when:
            yield CONDITIONS[self.when]
        if self.dtypes:
            yield lambda match: match.main_dtype() in self.dtypes
        if self.rank:
            yield lambda match: len(match.input_shape(0)) in self.rank
        if self.computed:
            yield lambda match: any(map(match.is_computed, self.computed))


def full_name(operator: str) -> str:
    return operator if "." in operator else f"pd_op.{operator}"


def _has(match: Match, values: Mapping[str, str | tuple[str, ...]]) -> bool:
    return all(
        str(match.op.attributes[name]).strip('"') in ((value,) if isinstance(value, str) else value)
        for name, value in values.items()
    )
