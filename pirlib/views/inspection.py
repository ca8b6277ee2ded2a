"""A program at a glance."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from pirlib.ir.nodes import Program
from pirlib.ir.types import Type
from pirlib.model.provenance import Provenance, find_source
from pirlib.patch.catalog import shipped_catalog
from pirlib.rewriting.editor import Editor
from pirlib.serde.weights import Parameter, stored_parameters


class Overview(NamedTuple):
    provenance: Provenance
    inputs: list[tuple[str, Type]]
    outputs: list[tuple[str, Type]]
    operators: Counter[str]
    parameters: list[Parameter]


def overview(program: Program) -> Overview:
    editor = Editor(program)

    def named(*operators: str) -> list[tuple[str, Type]]:
        ops = [op for op in program.block.ops if op.name in operators and op.results and "name" in op.attributes]
        return [(str(op.attributes["name"].value), op.results[0].type) for op in ops]

    counts = Counter({name: len(ops) for name, ops in editor.index.items()})
    provenance = find_source(editor, shipped_catalog(), None)
    return Overview(
        provenance, named("pd_op.data", "pd_op.feed"), named("pd_op.fetch"), counts, stored_parameters(program.walk())
    )
