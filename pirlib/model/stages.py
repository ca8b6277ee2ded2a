"""The stages that a model goes through, in a conversion and in an audit alike.

    load:   read -> repair -> find the source
    adapt:  move -> find hazards

A conversion then writes the program, loads it again and verifies it. An audit rolls it back for the next target.
"""

from __future__ import annotations

from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, Problem
from pirlib.hazards.threats import Threat, find_threats
from pirlib.ir.nodes import Operation
from pirlib.model.provenance import Provenance, find_source
from pirlib.model.route import route
from pirlib.patch.catalog import Catalog
from pirlib.patch.chain import PatchChain
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.steps import apply_steps
from pirlib.serde import weights
from pirlib.serde.repairs import read_repaired
from pirlib.targets.release import Release
from pirlib.targets.target import Target


class Model(NamedTuple):
    """A program that is ready to be adapted to any target. Its editor can bring it back to this state."""

    catalog: Catalog
    editor: Editor
    file_name: str | None
    repairs: list[Problem]
    """Defects of the file that keep every release from running it. The program is free of them."""
    provenance: Provenance

    @property
    def notes(self) -> list[Finding]:
        """What there is to say about the source. After an error here, the model cannot be adapted."""
        return [note.finding() for note in self.provenance.notes]


class Adaptation(NamedTuple):
    findings: list[Finding]
    """The refusals and warnings of the steps."""
    threats: list[Threat]


def load(data: bytes, file_name: str | None, catalog: Catalog, claimed_source: Release | None) -> Model:
    """Raise `FormatError` if `data` is no program."""
    program, repairs = read_repaired(data)
    editor = Editor(program)
    provenance = find_source(editor, catalog, claimed_source)
    return Model(catalog, editor, file_name, repairs, provenance)


def adapt(model: Model, target: Target, own_patches: PatchChain | None = None) -> Adaptation:
    """Edit the program for the target, whether or not every step succeeds."""
    findings = move(model, target.release, own_patches)
    threats = find_threats(model.editor, model.catalog.releases, model.provenance.source, target, model.file_name)
    return Adaptation(findings, threats)


def move(model: Model, release: Release, own_patches: PatchChain | None = None) -> list[Finding]:
    editor = model.editor
    # The shipped patches never touch a parameter.
    records = _weight_records(editor) if own_patches else None
    for leg in route(model.catalog, model.provenance, release, own_patches):
        apply_steps(leg.steps, editor, leg.takes)
    findings = editor.findings + [doubt for doubt in model.provenance.doubts if doubt not in editor.findings]
    if own_patches and records != _weight_records(editor):
        message = "after the patches, the parameters no longer match the records of the weights file in name order"
        findings.append(Problem(Code.WEIGHTS_REORDERED, message).finding())
    return findings


def _weight_records(editor: Editor) -> dict[Operation, int]:
    """Map each stored parameter to the number of the record that Paddle will give it."""
    holders = [op for name in weights.HOLDERS for op in editor.find(name)]
    names = {op: name for op in holders if (name := weights.stored_name(op)) is not None}
    numbers = {name: number for number, name in enumerate(sorted(set(names.values())))}
    return {op: numbers[name] for op, name in names.items()}
