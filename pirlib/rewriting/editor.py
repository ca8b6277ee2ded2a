"""The editor through which steps change a program. It remembers enough to undo everything."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import count
from typing import Any

from msgspec import Struct, structs

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Diagnostic, FormatError, PirError, Problem
from pirlib.ir import dialects
from pirlib.ir.dtypes import DataType
from pirlib.ir.locations import Locator
from pirlib.ir.nodes import Block, Node, Operand, Operation, Program, Value
from pirlib.ir.types import TensorType, parsed_types
from pirlib.ir.use_def import UseDef
from pirlib.targets.releases import Release

EVERY_OPERATOR = "*"


class Refusal(PirError):  # noqa: N818 - the design's word for it
    """A step cannot be applied to this operation."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(code, message)


class Change(Struct, frozen=True, gc=False):
    """One step, and how many operators it changed. `release` names the patch that holds the step."""

    release: str
    operator: str
    step: str
    count: int = 1


class Editor:
    """Steps call `touch` on a node before they assign to its fields, and never change a list in place."""

    def __init__(self, program: Program) -> None:
        self.program, self.locator = program, Locator(program)
        self.diagnostics: list[Diagnostic] = []
        self.changed: Counter[tuple[str, str, str]] = Counter()
        self.mended: list[str] = []
        """The operators that were changed because the target would accept them, but get them wrong."""
        self.origins: dict[Operation, Release | None] = {}
        """The operations that do not come from the program's source release; None if they fit no release."""
        self._undo: dict[Node, Any] = {}
        self._splices: dict[Operation, list[Operation]] = {}
        self._graph: UseDef | None = None
        self._ids: count[int] | None = None
        self._dtypes: set[DataType] | None = None
        self.index = self._indexed()
        """The operations by name, as they were when the current step began."""
        self._original_index = self.index

    def find(self, operator: str) -> list[Operation]:
        if operator == EVERY_OPERATOR:
            return list(self.program.walk())
        return self.index.get(operator, [])

    @property
    def graph(self) -> UseDef:
        """Use-def relations as they were when the current step began."""
        self._graph = self._graph or UseDef(self.program)
        return self._graph

    @property
    def dtypes(self) -> set[DataType]:
        """The dtypes of the tensors that the program computes; cheaper than looking at operands."""
        if self._dtypes is None:
            self._dtypes = set()
            for raw in {bytes(result.raw_type) for op in self.program.walk() for result in op.results}:
                try:
                    self._dtypes.add(getattr(parsed_types[raw], "dtype", DataType.UNDEFINED))
                except FormatError:
                    continue  # The verifier reports it.
        return self._dtypes

    def tensor_type(self, use: Value | Operand) -> TensorType | None:
        value = use if isinstance(use, Value) else self.graph.value(use)
        return value.type if value and isinstance(value.type, TensorType) else None

    def fresh_id(self) -> int:
        self._ids = self._ids or count(self.graph.fresh_id())
        return next(self._ids)

    def touch(self, node: Node) -> None:
        if node not in self._undo:
            self._undo[node] = structs.replace(node)

    def rewire(self, op: Operation) -> None:
        """Like `touch`, for a change to an operation's name, operands or results."""
        self.replace(op, [op])

    def replace(self, op: Operation, ops: list[Operation]) -> None:
        """Put `ops`, which may include `op`, in its place when the step ends."""
        self.touch(op)
        self._splices[op] = ops
        for new in ops:
            self.locator.inherit(new, op)
            if op in self.origins:
                self.origins[new] = self.origins[op]

    def report(self, op: Operation, problem: Problem) -> None:
        self.diagnostics.append(self.locator.at(op, problem))

    def end_step(self) -> None:
        if not self._splices:
            return
        splices, self._splices = self._splices, {}
        for block in list(self.program.blocks()):
            self._splice(block, splices)
        self.index, self._graph = self._indexed(), None

    def changes(self) -> list[Change]:
        return [Change(*step, count) for step, count in self.changed.items()]

    def rollback(self) -> None:
        """Put the program back as it was, and forget all findings."""
        for node, original in self._undo.items():
            for field in node.__struct_fields__:
                setattr(node, field, getattr(original, field))
        self.index, self._undo, self._graph = self._original_index, {}, None
        self.diagnostics, self.changed, self.mended = [], Counter(), []

    def _splice(self, block: Block, splices: dict[Operation, list[Operation]]) -> None:
        if not splices.keys().isdisjoint(block.ops):
            self.touch(block)
            block.ops = [new for op in block.ops for new in splices.get(op, (op,))]

    def _indexed(self) -> dict[str, list[Operation]]:
        by_tag, blocks = defaultdict(list), [self.program.block]
        for block in blocks:
            for op in block.ops:
                by_tag[op.raw_name].append(op)
                if op.raw_regions:
                    blocks += op.blocks()
        index: dict[str, list[Operation]] = {}
        for tag, ops in by_tag.items():
            index.setdefault(dialects.names_by_tag[tag], []).extend(ops)
        return index
