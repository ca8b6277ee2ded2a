"""Hold what `targets/` says of Paddle 2.6 and of each consumer against the signatures of the release that it reads."""

from __future__ import annotations

from collections.abc import Iterator

from pirlib.legacy.from_pir import has_legacy_form
from pirlib.lowering import repertoire_of
from pirlib.lowering.repertoire import Limit
from pirlib.targets.releases import Releases
from pirlib.targets.target import Target
from pirlib.verifier.structure import STRUCTURAL_OPERATORS


def check_targets(releases: Releases) -> Iterator[str]:
    for target in map(releases.target, releases.target_names):
        if not target.is_on_the_line:
            yield from (f"targets/{target.name}.yaml: {fault}" for fault in _faults(releases, target))


def _faults(releases: Releases, target: Target) -> Iterator[str]:
    repertoire = repertoire_of(releases, target)
    for operator in sorted(repertoire.operators or ()):
        if operator not in target.release.signatures and operator not in STRUCTURAL_OPERATORS:
            yield f"Paddle {target.release} has no {operator}"
        elif target.is_legacy and not has_legacy_form(operator, releases):
            yield f"{operator} has no legacy form"
    for limit in repertoire.limits:
        if limit.otherwise not in repertoire.kinds:
            yield f"there is no code {limit.otherwise}"
        for name in (*limit.operators, *sorted(limit.spared)):
            if repertoire.has(f"pd_op.{name}"):
                yield from _missing_parts(limit, f"pd_op.{name}", target)
            else:
                yield f"a limit names {name}, which the target lacks"


def _missing_parts(limit: Limit, operator: str, target: Target) -> Iterator[str]:
    signature = target.release.signatures.get(operator)
    attributes, operands = (signature.attributes, signature.inputs) if signature else ((), ())
    missing = (limit.unless.keys() - {slot.name for slot in attributes}).union(
        set(limit.computed) - {slot.name for slot in operands}
    )
    yield from (f"{operator} has no {part}" for part in sorted(missing))
