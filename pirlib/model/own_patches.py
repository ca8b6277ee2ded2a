"""Move a model with a user's patches between the shipped ones, file version by file version."""

from __future__ import annotations

from functools import cache

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir.nodes import Operation
from pirlib.model.loaded import Model
from pirlib.model.provenance import NIGHTLY
from pirlib.patch.actions.attributes import AddAttribute, RetagAttribute
from pirlib.patch.catalog import shipped_catalog
from pirlib.patch.chain import PatchChain
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.steps import Step, inverted, run
from pirlib.serde import weights
from pirlib.targets.releases import Release


def move_with(chain: PatchChain, model: Model, target: Release, *, source_is_known: bool) -> None:
    """Each `N.yaml` comes after the shipped steps that lead to version N, and is undone before them."""
    catalog, editor, source = shipped_catalog(), model.editor, model.placement.source
    start = NIGHTLY if model.file_version == NIGHTLY and not source_is_known else source.file_version
    upwards = start <= target.file_version
    records = _records(editor)
    model.move_to(source)
    editor.origins, reached = {}, source
    for version in (chain.versions_up if upwards else chain.versions_down)(start, target.file_version):
        last = max((r for r in catalog.releases if r.file_version <= version), default=catalog.releases.oldest)
        stop = min(max(last, source), target) if upwards else min(last, source)
        steps = [step for step in chain.steps[version] if _identity(step) not in _shipped()]
        run(catalog.plan(reached, stop) + (steps if upwards else inverted(steps)), editor)
        reached = stop
    run(catalog.plan(reached, target), editor)
    if records != _records(editor):
        message = "after the patches, the parameters no longer match the records of the weights file in name order"
        editor.diagnostics.append(Problem(Code.WEIGHTS_REORDERED, message).diagnostic())


def _identity(step: Step) -> object:
    match step.action:
        case RetagAttribute(name, kind, _, elements):
            return step.operator, name, kind, elements
        case AddAttribute(name, value):
            return step.operator, name, str(value)
        case _:
            return None


@cache
def _shipped() -> set[object]:
    """A fork's folder repeats Paddle's own steps. Ours know their inverses and their releases, so they stand."""
    return {_identity(step) for steps in shipped_catalog().patches.values() for step in steps} - {None}


def _records(editor: Editor) -> dict[Operation, int]:
    """Map each stored parameter to the number of the record that Paddle will give it."""
    holders = [op for name in weights.HOLDERS for op in editor.find(name)]
    names = {op: name for op in holders if (name := weights.stored_name(op)) is not None}
    numbers = {name: number for number, name in enumerate(sorted(set(names.values())))}
    return {op: numbers[name] for op, name in names.items()}
