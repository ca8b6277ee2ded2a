"""Faults in what a file declares: its name, parameters, gradients and outputs. Curing one would change those."""

from __future__ import annotations

from pirlib.ir import dialects
from pirlib.ir.nodes import Operation
from pirlib.ir.types import DYNAMIC
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import out_of_place_name
from pirlib.rewriting.matching import Match
from pirlib.rewriting.registry import condition, group, model_condition
from pirlib.targets.release import Release


@model_condition
def has_no_parameters(editor: Editor, _file_name: str | None) -> bool:
    return dialects.PARAMETER not in editor.index


@model_condition
def has_gradients(editor: Editor, _file_name: str | None) -> bool:
    return any(name.startswith("pd_op.") and out_of_place_name(name).endswith("_grad") for name in editor.index)


@model_condition
def is_not_named_json(_editor: Editor, file_name: str | None) -> bool:
    return file_name is not None and not file_name.endswith(".json")


@group
def fetching_an_input(editor: Editor, _release: Release) -> list[Operation]:
    return _fetching(editor, "pd_op.data")


@group
def fetching_an_input_or_parameter(editor: Editor, _release: Release) -> list[Operation]:
    return _fetching(editor, "pd_op.data", dialects.PARAMETER) if "pd_op.scale" in editor.index else []


def _fetching(editor: Editor, *operators: str) -> list[Operation]:
    """Every model has a fetch, so this does without the graph."""
    ids = {result.id for operator in operators for op in editor.find(operator) for result in op.results}
    return [fetch for fetch in editor.find("pd_op.fetch") if fetch.operands and fetch.operands[0].id in ids]


@condition
def skips_an_addition(fetch: Match) -> bool:
    scales = [op for op in fetch.editor.graph.users(fetch.op.operands[0]) if op.name == "pd_op.scale"]
    additions = filter(None, map(fetch.at, scales))
    return any(scale["bias"] and not scale.is_used(0) and scale.number(1) == 1 for scale in additions)


@model_condition
def has_a_parameter_of_an_open_size(editor: Editor, _file_name: str | None) -> bool:
    return not set(editor.find(dialects.PARAMETER)).isdisjoint(editor.giving(lambda tensor: DYNAMIC in tensor.shape))
