"""Translate a whole program: its weights, its inputs, its operators and its outputs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir import compact, dialects
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block, Operation
from pirlib.ir.types import DYNAMIC, VectorType
from pirlib.legacy.from_pir import formulas  # noqa: F401 - It fills the registry.
from pirlib.legacy.from_pir.by_table import by_table, legacy_type
from pirlib.legacy.from_pir.emitter import Emitter
from pirlib.legacy.from_pir.source import TRANSLATIONS, Context, Formula, PirCall, variable_type
from pirlib.legacy.jit_load import CLOSING_COPY
from pirlib.legacy.table import Table, table_of
from pirlib.rewrites.in_place import outlives_the_block
from pirlib.rewrites.predictor.paddle2 import only_names_an_output
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.effects import out_of_place_name, overwritten
from pirlib.rewriting.matching import MISFITS, require
from pirlib.serde import weights
from pirlib.serde.legacy_program import LegacyProgram, Variable, VariableKind, VariableType
from pirlib.targets.releases import Releases
from pirlib.targets.target import LEGACY_RELEASE, Target

_STAMP = 2_006_002
_FEEDS = "feed"
_FETCHES = "fetch"
_SCALED = (DataType.FLOAT32, DataType.FLOAT64, DataType.INT32, DataType.INT64)
_INTERFACE = (*weights.HOLDERS, "pd_op.fetch", "cf.yield")
"""The operators that are not translated where they stand."""


def has_legacy_form(operator: str, releases: Releases) -> bool:
    return operator in _INTERFACE or _rule_for(operator, table_of(releases.folder)) is not None


def translate_back(editor: Editor, releases: Releases, target: Target) -> LegacyProgram:
    """The program must be sound, and each operator have a legacy form.

    Findings go to the editor. After an error among them, the result is of no use.
    """
    holders = [op for op in editor.program.walk() if op.name in weights.HOLDERS]
    outputs = _output_names(editor, holders)
    reserved = {*map(_name_of, holders), *outputs.values()}
    copied = {name for name in outputs.values() if name.startswith(CLOSING_COPY) and not target.is_consumer}
    # A value that is fetched twice is computed under the first of its names.
    names = {fetch.operands[0].id: name for fetch, name in reversed(outputs.items()) if name not in copied}
    emitter = Emitter(table_of(releases.folder), reserved, for_openvino=target.is_consumer)
    context = Context(editor, releases.oldest, emitter, {}, names, _translate_block)

    _declare_and_feed(holders, context)
    _translate_block(context, editor.program.block)
    _fetch(outputs, copied, context)
    return LegacyProgram(emitter.finish(), _STAMP)


def _name_of(op: Operation) -> str:
    return str(op.attributes[compact.NAME if op.name == dialects.PARAMETER else "name"].value)


def _output_names(editor: Editor, holders: list[Operation]) -> dict[Operation, str]:
    """Name each fetch, in the order of the outputs. A name is one variable, so a second use of it gets a suffix."""
    owners = {_FEEDS: 0, _FETCHES: 0} | {_name_of(holder): holder.results[0].id for holder in holders}
    names = {}
    for column, fetch in enumerate(sorted(editor.find("pd_op.fetch"), key=lambda op: op.attributes["col"].value)):
        name = _name_of(fetch)
        while owners.setdefault(name, fetch.operands[0].id) != fetch.operands[0].id:
            name = f"{name}.{column}"
        names[fetch] = name
    return names


def _declare_and_feed(holders: list[Operation], context: Context) -> None:
    """Weights that nothing reads are declared too: Paddle matches the records to them by position."""
    emitter = context.emitter
    feeds = emitter.declare(VariableType(VariableKind.FEEDS), _FEEDS, persistable=True)
    fed: dict[str, Variable] = {}
    for holder in holders:
        with _attempt(holder, context) as op:
            name = _name_of(holder)
            require(name not in (_FEEDS, _FETCHES, ""), f"the name {name!r} is not free for a variable")
            is_stored = weights.stored_name(holder) is not None
            variable = emitter.declare(variable_type(holder.results[0].type), name, persistable=is_stored)
            op.bind(holder.results[0], [variable])
            if not is_stored and holder.name != dialects.PARAMETER:
                fed.setdefault(name, variable)
    columns = list(enumerate(fed.values()))
    # Neither goes by the column: OpenVINO takes the first feed for the first input, and `jit.load` the last.
    for column, variable in columns if emitter.for_openvino else reversed(columns):
        emitter.emit("feed", {"X": feeds}, {"Out": variable}, col=column)


def _fetch(outputs: dict[Operation, str], copied: set[str], context: Context) -> None:
    emitter = context.emitter
    fetches = emitter.declare(VariableType(VariableKind.FETCHES), _FETCHES, persistable=True)
    for column, (fetch, name) in enumerate(outputs.items()):
        (variable,) = context.variables[fetch.operands[0].id]
        if variable.name != name:
            value, variable = variable, emitter.declare(variable.type, name)
            if name in copied:
                _copy_for_jit_load(PirCall(fetch, context), value, variable)
            else:
                emitter.assign(value, variable)
        emitter.emit("fetch", {"X": variable}, {"Out": fetches}, col=column)


def _copy_for_jit_load(fetch: PirCall, value: Variable, output: Variable) -> None:
    """Made just before its fetch, the copy gives the output its place in the order."""
    emitter = fetch.emitter
    if (scale := fetch.made_by(0, "pd_op.scale")) and only_names_an_output(scale):
        emitter.emit("scale", {"X": fetch.held_in(scale.op.operands[0])}, {"Out": output})
    elif value.type.dtype in _SCALED:  # The predictor would fuse it with what no rule has looked at.
        emitter.emit("scale", {"X": emitter.copy(value)}, {"Out": output})
    else:
        emitter.assign(value, output)


def _translate_block(context: Context, block: Block) -> list[Variable]:
    for op in block.ops:
        if op.name not in _INTERFACE:
            with _attempt(op, context) as source:
                _translate(source)
    yielded = block.ops[-1].operands if block.ops and block.ops[-1].name == "cf.yield" else ()
    return [context.variables[operand.id][0] for operand in yielded]


def _translate(op: PirCall) -> None:
    table = op.emitter.table
    rule = _rule_for(op.op.name, table)
    assert rule
    rule(op)
    if rule is by_table and legacy_type(op.name, table.by_operator) not in table.tested:
        op.warn(Code.LEGACY_UNTESTED, f"its translation was never run in Paddle {LEGACY_RELEASE}")
    # Its readers were given the result. The predictor's passes go wrong on a variable that is written twice.
    if (operand := overwritten(op.op)) and outlives_the_block(op, operand) and op.name != "share_data_":
        (destination,) = op.held_in(operand)
        (result,) = op.held_in(op.op.results[0])
        if result is not destination:
            op.emitter.assign(result, destination)
            op.bind(op.op.results[0], [destination])


def _rule_for(operator: str, table: Table) -> Formula | None:
    name = operator.removeprefix("pd_op.")
    for candidate in (name, out_of_place_name(name)):
        if candidate in TRANSLATIONS:
            return TRANSLATIONS[candidate]
        if candidate in table.by_operator:
            return by_table
    return None


@contextmanager
def _attempt(op: Operation, context: Context) -> Iterator[PirCall]:
    """Report a blocker, and go on with stand-ins for the results, so that the others are found too."""
    source = PirCall(op, context)
    try:
        yield source
    except (Refusal, *MISFITS) as error:
        reason = error if isinstance(error, Refusal) else "its attributes contradict its shapes"
        problem = Problem(Code.UNSUPPORTED_FORM, f"it has no legacy form: {reason}")
        context.editor.report(context.editor.original(op), problem)
        for result in op.results:
            count = len(result.type.members) if isinstance(result.type, VectorType) else 1
            shape = getattr(result.type, "shape", (DYNAMIC,))
            source.bind(result, [context.emitter.tensor(DataType.FLOAT32, shape) for _ in range(count)])
