"""One walk over a program that checks all that holds for any release, and groups the operations by form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container

import msgspec

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, FormatError, Problem
from pirlib.ir import compact, dialects
from pirlib.ir.attribute_list import outline, read_entries
from pirlib.ir.locations import Locator
from pirlib.ir.nodes import Block, Operation, Program, Value
from pirlib.ir.types import NULL_TYPE, Kind, TensorType, Type, parsed_types
from pirlib.memo import Memo
from pirlib.targets.release import Release
from pirlib.verifier.forms import Form, problems_in
from pirlib.verifier.loading import DECLARING, impossible_shape, unreadable_in_type
from pirlib.verifier.structure import RULES

_OMITTED = b""
"""Stands for the type of operand 0."""
_decode_heads = msgspec.json.Decoder(list[compact.Head]).decode


def _kind(raw: bytes) -> str:
    try:
        return (parsed_types[raw].kind if raw else Kind.OMITTED).value
    except FormatError:
        return Kind.UNKNOWN.value


def _type_problem(raw: bytes) -> Problem | None:
    try:
        unreadable = unreadable_in_type(parsed_types[raw]) if raw else None
    except FormatError as error:
        return error.problem
    return unreadable.problem("a value has") if unreadable else None


def _shape_problems(raw: bytes) -> list[Problem]:
    type = parsed_types[raw] if _kinds[raw] == Kind.TENSOR else None
    return impossible_shape(type.shape) if isinstance(type, TensorType) else []


_kinds: Memo[bytes, str] = Memo(_kind)
_type_problems: Memo[bytes, Problem | None] = Memo(_type_problem)
_problems_if_declared: Memo[bytes, list[Problem]] = Memo(_shape_problems)


class Survey:
    """What one walk found. It describes the program as it was then, and can be held against many releases."""

    def __init__(self, program: Program, locator: Locator | None = None) -> None:
        self.program = program
        self.locator = locator or Locator(program)
        self.forms: dict[Form, list[Operation]] = defaultdict(list)
        self.parameters: list[Operation] = []
        """Those in the compact form, which has no `Form`."""
        self._found: list[Finding] = []
        self._visible: dict[int, bytes] = {0: _OMITTED}
        self._closed: dict[int, bytes] = {}
        self._walk(program.block, None)
        self._types = self._closed | self._visible if self._closed else self._visible
        self._by_name = {dialects.PARAMETER: [self.parameters]}
        for form, ops in self.forms.items():
            self._by_name.setdefault(dialects.names_by_tag[form[0]], []).append(ops)
        distinct_types = set(self._types.values())
        if any(_type_problems[raw] for raw in distinct_types):
            self._report_faulty_types()
        if any(_problems_if_declared[raw] for raw in distinct_types):
            self._report_impossible_shapes()
        self._check_parameters()
        self._check_structure()

    def findings(self, release: Release) -> list[Finding]:
        problems = problems_in(release)
        return self._found + [
            self.locator.at(op, problem) for form, ops in self.forms.items() for problem in problems[form] for op in ops
        ]

    @property
    def in_any_release(self) -> list[Finding]:
        return self._found

    def forms_except(self, operators: Container[str]) -> dict[Form, list[Operation]]:
        return {form: ops for form, ops in self.forms.items() if dialects.names_by_tag[form[0]] not in operators}

    def ops(self, *names: str) -> list[Operation]:
        """Return the operations with one of these names, without another walk."""
        found: list[Operation] = []
        for name in names:
            for ops in self._by_name.get(name, ()):
                found += ops
        return found

    def type_of(self, id: int) -> Type:
        return parsed_types[self._types[id]] if id else NULL_TYPE

    def _report(self, op: Operation | None, problem: Problem) -> None:
        self._found.append(self.locator.at(op, problem) if op else problem.finding())

    def _walk(self, block: Block, parent: Operation | None) -> None:
        """The hot loop of every conversion: it handles the sound case inline and leaves the rest to helpers."""
        visible = self._visible
        closed = self._closed
        forms = self.forms
        parameters = self.parameters
        kinds = _kinds
        parameter_tag = compact.TAG
        for argument in (*block.args, *block.kwargs):
            self._define(parent, argument)
        for op in block.ops:
            tag = op.raw_name
            operands = op.raw_operands
            results = op.raw_results
            if tag == parameter_tag and type(results) is Value:
                parameters.append(op)
                if results.id in visible or closed:
                    self._define(op, results)
                visible[results.id] = b"" + results.raw_type
            elif tag != parameter_tag and type(results) is list and type(operands) is list:
                operand_kinds = result_kinds = ""
                for operand in operands:
                    try:
                        operand_kinds += kinds[visible[operand.id]]
                    except KeyError:
                        operand_kinds += self._report_unseen(op, operand.id)
                if op.raw_regions:
                    self._walk_regions(op)
                for result in results:
                    if result.id in visible or closed:
                        self._define(op, result)
                    visible[result.id] = raw_type = b"" + result.raw_type
                    result_kinds += kinds[raw_type]
                # A plain tuple equals the Form that it spells, and is several times cheaper to make.
                attributes = outline(op.raw_attributes)
                outputs = b"" + op.raw_output_attributes
                forms[tag, attributes, outputs, operand_kinds, result_kinds].append(op)  # type: ignore[index]
            else:
                self._skip_malformed(op)

    def _walk_regions(self, op: Operation) -> None:
        for block in op.blocks():
            outer = len(self._visible)
            self._walk(block, op)
            self._closed.update(self._visible.popitem() for _ in range(len(self._visible) - outer))

    def _define(self, op: Operation | None, value: Value) -> None:
        if value.id in self._visible or value.id in self._closed:
            self._report(op, Problem(Code.REDEFINED_VALUE, f"the id {value.id} is already taken"))
        self._visible[value.id] = bytes(value.raw_type)

    def _report_unseen(self, op: Operation, id: int) -> str:
        if id in self._closed:
            self._report(op, Problem(Code.OUT_OF_SCOPE, f"value {id} is defined in a region that has ended"))
        else:
            self._report(op, Problem(Code.UNDEFINED_VALUE, f"value {id} is not defined before this use"))
        return Kind.UNKNOWN.value

    def _skip_malformed(self, op: Operation) -> None:
        needs = 'one result under "O"' if op.raw_name == compact.TAG else 'the lists "I" and "O"'
        self._report(op, Problem(Code.MALFORMED, f"the operator needs {needs}"))
        self._walk_regions(op)
        for result in op.results:
            self._define(op, result)

    def _report_impossible_shapes(self) -> None:
        for op in self.ops(*DECLARING):
            for result in op.results:
                for problem in _problems_if_declared[bytes(result.raw_type)]:
                    self._report(op, problem)

    def _report_faulty_types(self) -> None:
        owners: list[tuple[Operation | None, Value]] = [(None, argument) for argument in self.program.block.args]
        for op in self.program.walk():
            owners += [(op, value) for value in op.results]
            owners += [(op, value) for block in op.blocks() for value in (*block.args, *block.kwargs)]
        for owner, value in owners:
            if problem := _type_problems[bytes(value.raw_type)]:
                self._report(owner, problem)

    def _check_parameters(self) -> None:
        """Parameters are most of a real program, so they are checked together, and singly only to place a fault."""
        problem = _parameter_problem(self.parameters)
        if problem and problem.code is Code.NOT_TRAINABLE:
            self._report(None, problem)
        elif problem:
            for op in self.parameters:
                if (own := _parameter_problem([op])) and own.code is not Code.NOT_TRAINABLE:
                    self._report(op, own)

    def _check_structure(self) -> None:
        for form, ops in self.forms.items():
            if rule := RULES.get(dialects.names_by_tag[form[0]]):
                for op in ops:
                    try:
                        operands = [self.type_of(operand.id) for operand in op.operands]
                        problems = list(rule(op, operands, [result.type for result in op.results]))
                    except (KeyError, FormatError):
                        continue  # The undefined operand or the damage has its own diagnostic.
                    for problem in problems:
                        self._report(op, problem)


def _parameter_problem(parameters: list[Operation]) -> Problem | None:
    flags = {b"" + op.raw_output_attributes for op in parameters}
    try:
        if len(_decode_heads(msgspec.json.encode([op.raw_attributes for op in parameters]))) != len(parameters):
            raise msgspec.DecodeError("they are missing")
        for distinct in flags:
            compact.read_output_flags(distinct)
        lists = {b"" + op.raw_distributed for op in parameters} | {b"" + op.raw_layer for op in parameters}
        for entries in set(map(outline, lists)):
            read_entries(entries)
    except msgspec.DecodeError as error:
        return Problem(Code.MALFORMED, f"a parameter needs three flags and a name: {error}")
    except FormatError as error:
        return error.problem
    return Problem(Code.NOT_TRAINABLE, "the parameters lack flags, so no weights are loaded") if b"" in flags else None
