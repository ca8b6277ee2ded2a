"""Walk a legacy program, give each operator to its rule, and collect what there is to say."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from msgspec import structs

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, Problem
from pirlib.ir.types import TensorType
from pirlib.legacy.table import Table
from pirlib.legacy.to_pir import formulas  # noqa: F401 - It fills the registry.
from pirlib.legacy.to_pir.by_table import by_table
from pirlib.legacy.to_pir.call import TRANSLATIONS, Call, Formula
from pirlib.legacy.to_pir.forms import forms
from pirlib.legacy.to_pir.scope import Scope, declared_type
from pirlib.legacy.to_pir.sequences import Sequences
from pirlib.rewriting.builder import Builder, Tensor
from pirlib.rewriting.editor import Refusal
from pirlib.serde.legacy_program import LegacyBlock, LegacyOp, LegacyProgram
from pirlib.targets.target import LEGACY_RELEASE

INTERFACE = ("feed", "fetch")
"""The operators that are translated together, in the order of their `col`, not where they stand."""


class Translator:
    """Emits into `builder`. After a blocker it goes on with stand-ins, so that it finds the others too."""

    def __init__(self, program: LegacyProgram, table: Table, builder: Builder) -> None:
        self.program = program
        self.table = table
        self.builder = builder
        self.scope = Scope(program)
        self.sequences = Sequences(self.scope, table.amendments, builder)
        self.findings: list[Finding] = []
        self._place: tuple[LegacyBlock, int] | None = None

    def write(self, name: str, value: Tensor) -> None:
        variable = self.scope.find(name)
        if variable is None:
            return
        if variable.type.is_tensor != isinstance(value.type, TensorType):
            raise Refusal(f"{name} is not the kind of variable that the operator writes")
        if variable.persistable and name in self.scope.names_read and self.builder.is_parameter(self.scope.read(name)):
            message = f"it updates the weight {name}; the translation starts every run from the saved value"
            self.report(Problem(Code.RESULTS_DIFFER, message).finding())
        self.scope.values[variable] = value

    def report(self, finding: Finding) -> None:
        if self._place:
            block, index = self._place
            pointer = f"/blocks/{block.index}/ops/{index}"
            finding = structs.replace(finding, operator=block.ops[index].type, pointer=pointer)
        self.findings.append(finding)

    def attempt(self, block: LegacyBlock, index: int, translate: Callable[[LegacyOp], None]) -> None:
        """Translate one operator. Findings, and a blocker that ends the work, are reported at its place."""
        outer = self._place
        self._place = block, index
        try:
            translate(block.ops[index])
        except Refusal as refusal:
            self.report(blocker_of(refusal))
            self._stand_in_for(block.ops[index])
        finally:
            self._place = outer

    def translate_block(self, block: LegacyBlock) -> None:
        for variable in block.variables.values():
            if variable.type.is_array:
                with suppress(Refusal):  # It is reported where the array is used.
                    types = [declared_type(variable)]
                    (array,) = self.builder.emit_many("create_array", [], types, dtype=variable.type.dtype)
                    self.scope.values[variable] = array
        for index, op in enumerate(block.ops):
            if block.index != 0 or op.type not in INTERFACE:
                self.attempt(block, index, self._translate)

    def _translate(self, op: LegacyOp) -> None:
        rule = rule_for(op.type, self.table)
        form = forms[op.type, op.attributes, self.table, self.builder.release]
        definition = form.definition
        if definition.counted_by and definition.counted_by not in op.inputs:
            raise Refusal(f"without {definition.counted_by}, it reads the LoD of its input", Code.LEGACY_LOD)
        call = Call(op, form, self)
        with self.sequences.around(op):
            rule(call)
        for problem in call.overlooked():
            self.report(problem.finding())
        if op.type not in self.table.tested:
            call.warn(f"its translation was never compared with Paddle {LEGACY_RELEASE}", Code.LEGACY_UNTESTED)

    def _stand_in_for(self, op: LegacyOp) -> None:
        names = [name for slot in op.outputs.values() for name in slot]
        for variable in filter(None, map(self.scope.find, names)):
            with suppress(Refusal):
                self.scope.values[variable] = Tensor(self.builder, 0, declared_type(variable))


@lru_cache(maxsize=2048)
def rule_for(type: str, table: Table) -> Formula:
    """Raise `Refusal` if the operator has no translation at all."""
    if type.endswith("_grad") or type in table.amendments.not_for_inference:
        raise Refusal("the operator belongs to training, or works on files or other processes", Code.LEGACY_OPERATOR)
    if type not in table:
        raise Refusal(
            f"Paddle {LEGACY_RELEASE} has no such operator: it is custom, or was removed", Code.LEGACY_OPERATOR
        )
    if type in table.amendments.on_sequences:
        raise Refusal("the operator works on LoD sequences", Code.LEGACY_LOD)
    if type in TRANSLATIONS:
        return TRANSLATIONS[type]
    if table[type].operator is None:
        raise Refusal("PIR has no operator that does the same", Code.LEGACY_OPERATOR)
    return by_table


def blocker_of(refusal: Refusal) -> Finding:
    code = refusal.problem.code
    return Problem(Code.LEGACY_FORM if code is Code.NO_REWRITE else code, str(refusal)).finding()
