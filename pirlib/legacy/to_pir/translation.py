"""Translate a whole program: its weights, its inputs, its operators and its outputs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, FormatError, Problem, errors, folded
from pirlib.ir.nodes import Program
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.legacy.jit_load import reorders_outputs
from pirlib.legacy.table import table_of
from pirlib.legacy.to_pir.scope import declared_type
from pirlib.legacy.to_pir.translator import Translator, blocker_of
from pirlib.rewriting.builder import Builder
from pirlib.rewriting.editor import Refusal
from pirlib.rewriting.matching import require
from pirlib.serde.legacy_program import LegacyOp, LegacyProgram
from pirlib.serde.weights import Parameter
from pirlib.targets.releases import Releases
from pirlib.targets.target import LEGACY_RELEASE

_AFTER_3_0 = 3_001_000


class Translation(NamedTuple):
    program: Program | None
    """A program of the oldest release, which takes the same weights file. None if there are blockers."""
    version: int | None
    """The legacy stamp: 2004002 for Paddle 2.4.2, 0 for a build from source."""
    findings: list[Finding]
    blockers: list[Finding]


StoredTypes = Callable[[list[Parameter]], Mapping[str, TensorType]]
"""Says what the weights hold for each parameter, as far as they can be read."""


def translate(data: bytes, releases: Releases, stored_types: StoredTypes = lambda _: {}) -> Translation:
    """Raise `FormatError` if `data` is not a sound legacy program for inference."""
    legacy = read_export(data)
    top = legacy.blocks[0]
    translator = Translator(legacy, table_of(releases.folder), Builder(releases.oldest))
    if (legacy.version or 0) >= _AFTER_3_0:
        message = f"Paddle 3.1 or later saved it with PIR off, but its operators are read as in {releases.oldest}"
        translator.report(Problem(Code.RESULTS_DIFFER, message).finding())
    _declare_weights(translator, _actual_types(translator, stored_types))
    for index in top.in_column_order("feed"):
        translator.attempt(top, index, partial(_feed, translator))
    translator.translate_block(top)
    fetched: set[str] = set()
    for column, index in enumerate(top.in_column_order("fetch")):
        translator.attempt(top, index, partial(_fetch, translator, column=column, fetched=fetched))
    if reorders_outputs(top):
        message = "in Paddle 2, `jit.load` returns its outputs in another order than the predictor does"
        translator.report(Problem(Code.OUTPUTS_MOVE, message, "will return them in the predictor's order").finding())

    findings = folded(translator.findings)
    if blockers := errors(findings):
        return Translation(None, legacy.version, [], blockers)
    program = Program.of(translator.builder.ops, version=releases.oldest.file_version)
    return Translation(program, legacy.version, findings, [])


def read_export(data: bytes) -> LegacyProgram:
    # Importing protobuf takes longer than converting most models.
    from pirlib.serde.legacy_reader import read_legacy

    program = read_legacy(data)
    if not any(op.type == "fetch" for op in program.blocks[0].ops):
        raise FormatError("the program fetches nothing: it is for training, not an export", Code.TRAINING_PROGRAM)
    return program


def _actual_types(translator: Translator, stored_types: StoredTypes) -> dict[str, TensorType]:
    """Paddle 2 goes by what the weights hold, and Paddle 3 by the declaration. So ask them where that may differ."""
    variables = translator.scope.stored.values()
    open_sized = [variable.name for variable in variables if DYNAMIC in variable.type.shape]
    if not open_sized and not any(op.type == "dequantize_linear" for b in translator.program.blocks for op in b.ops):
        return {}
    parameters = translator.program.parameters()
    quantised = [parameter.name for parameter in parameters if parameter.may_be_int8]
    stored = stored_types(parameters)
    if quantised and not stored:
        message = f"only the weights can tell whether {quantised[0]} is stored as int8; it is taken as declared"
        translator.report(Problem(Code.RESULTS_DIFFER, message).finding())
    return {name: stored[name] for name in (*open_sized, *quantised) if name in stored}


def _declare_weights(translator: Translator, actual: Mapping[str, TensorType]) -> None:
    """Also those that nothing reads: Paddle matches the records of the weights file to them by position."""
    for variable in translator.scope.stored.values():
        try:
            type = actual.get(variable.name) or declared_type(variable)
            translator.scope.values[variable] = translator.builder.parameter(variable.name, type)
        except Refusal as refusal:
            translator.report(blocker_of(refusal))


def _only_name(slots: dict[str, list[str]], slot: str) -> str:
    require(len(slots.get(slot, ())) == 1, f"{slot} does not hold one variable")
    return slots[slot][0]


def _feed(translator: Translator, op: LegacyOp) -> None:
    variable = translator.scope.variable(_only_name(op.outputs, "Out"))
    type = declared_type(variable)
    if not isinstance(type, TensorType) or variable.persistable:
        raise Refusal(f"input {variable.name} is a tensor array or a weight")
    if variable.type.lod_level > 1:
        raise Refusal(f"input {variable.name} holds sequences of sequences", Code.LEGACY_LOD)
    if variable not in translator.scope.values:  # Some exports feed a variable twice.
        attributes = {"name": variable.name, "shape": type.shape, "dtype": type.dtype}
        (translator.scope.values[variable],) = translator.builder.emit_many("data", [], [type], **attributes)
    if variable.type.lod_level:
        translator.sequences.begin_at(variable.name)


def _fetch(translator: Translator, op: LegacyOp, column: int, fetched: set[str]) -> None:
    variable = translator.scope.variable(_only_name(op.inputs, "X"))
    value = translator.scope.read(variable.name)
    require(isinstance(value.type, TensorType), f"output {variable.name} is a tensor array")
    if value.shape == () and variable.type.shape == (1,):
        message = f"output {variable.name} is 0-D, as in Paddle {LEGACY_RELEASE}; before 2.5 it had the shape [1]"
        translator.report(Problem(Code.RESULTS_DIFFER, message).finding())
    if variable.type.lod_level and translator.sequences.has_lod(variable.name):
        value = translator.sequences.with_its_lod(variable.name)
    elif variable.type.lod_level:
        translator.report(Problem(Code.LEGACY_LOD_DROPPED, f"output {variable.name} loses its LoD").finding())
    if variable.name in fetched:
        # PIR finds an output by its name, and hands it out only once.
        translator.builder.fetch(value.then("assign"), f"{variable.name}.{column}", column)
    else:
        translator.builder.fetch(value, variable.name, column)
    fetched.add(variable.name)
