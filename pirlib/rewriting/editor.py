"""The editor through which steps change a program. It remembers enough to undo everything."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, PirError, Problem
from pirlib.ir.dtypes import DataType
from pirlib.ir.locations import Locator
from pirlib.ir.nodes import Block, Node, Operand, Operation, Program, Value
from pirlib.ir.shortcuts import operations_by_name, operations_by_result_type, tensor_dtypes
from pirlib.ir.types import TensorType
from pirlib.ir.use_def import UseDef

EVERY_OPERATOR = "*"
_T = TypeVar("_T")


class Refusal(PirError):  # noqa: N818 - the design's word for it
    """A step, a rewrite or a translation cannot be applied to this operation."""

    def __init__(self, reason: str = "", code: Code = Code.NO_REWRITE, of_target: str = "") -> None:
        super().__init__(reason or of_target)
        message = f"the rewrite does not apply: {reason}" if code is Code.NO_REWRITE else reason
        self.problem = Problem(code, message, of_target)


class Change(Struct, frozen=True, gc=False):
    """One step, and how many operators it changed. `release` names the patch that holds the step."""

    release: str
    operator: str
    step: str
    count: int = 1
    hazard: str | None = None
    """For a cure, the code of what it keeps away."""


class Editor:
    """Steps call `touch` on a node before they assign to its fields, and never change a list in place."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.locator = Locator(program)
        self.findings: list[Finding] = []
        self.changed: Counter[tuple[str, str, str]] = Counter()
        self.meaning_changed: list[str] = []
        """The operators that were changed because the target would accept them, but get them wrong."""
        self.matched_entries: set[str] = set()
        """Those of a user's patches. A rollback keeps them."""
        self.index = operations_by_name(program)
        """The operations by name, as they were when the current step began."""
        self._original_index = self.index
        self._originals: dict[Operation, Operation] = {}
        self._undo: dict[Node, Any] = {}
        self._splices: dict[Operation, list[Operation]] = {}
        self._graph: UseDef | None = None
        self._analyses: dict[Hashable, Any] = {}
        self._ids: count[int] | None = None

    def find(self, operator: str) -> list[Operation]:
        if operator == EVERY_OPERATOR:
            return list(self.program.walk())
        return self.index.get(operator, [])

    def original(self, op: Operation) -> Operation:
        """Return the operation of the file that `op` is, or was built to replace."""
        return self._originals.get(op, op)

    @property
    def graph(self) -> UseDef:
        """Use-def relations as they were when the current step began."""
        self._graph = self._graph or UseDef(self.program)
        return self._graph

    def analysis(self, compute: Callable[..., _T], *arguments: Hashable) -> _T:
        """Return `compute(editor, *arguments)`, which is kept until an operation is added, removed or rewired."""
        key = compute, arguments
        if key not in self._analyses:
            self._analyses[key] = compute(self, *arguments)
        return self._analyses[key]  # type: ignore[no-any-return]

    def giving(self, test: Callable[[TensorType], bool]) -> list[Operation]:
        """Return the operations whose first result is such a tensor. The test is asked once for each type."""
        return [op for type, ops in self.analysis(_by_result_type) if test(type) for op in ops]

    @property
    def dtypes(self) -> set[DataType]:
        """The dtypes of the tensors that the program takes or computes; cheaper than looking at operands."""
        return self.analysis(_dtypes)

    def tensor_type(self, use: Value | Operand) -> TensorType | None:
        value = (self._graph or self.graph).value(use) if type(use) is Operand else cast(Value, use)
        return tensor if value and type(tensor := value.type) is TensorType else None

    def fresh_id(self) -> int:
        self._ids = self._ids or count(self.graph.fresh_id())
        return next(self._ids)

    def restart_ids(self) -> None:
        """Go on from the highest id in use, and not from the highest that was ever drawn."""
        self._ids = None

    def touch(self, node: Node) -> None:
        if node not in self._undo:
            self._undo[node] = structs.replace(node)

    def rewire(self, op: Operation) -> None:
        """Like `touch`, for a change to an operation's name, operands or results."""
        self.touch(op)
        if op not in self._splices:
            self.replace(op, [op])

    def replace(self, op: Operation, ops: list[Operation], nested: Iterable[Operation] = ()) -> None:
        """Put `ops`, which may include `op`, in its place when the step ends. `nested` are new in their blocks."""
        self.touch(op)
        self.locator.freeze()
        self._splices[op] = ops
        for new in (*ops, *nested):
            self.locator.inherit(new, op)
            self._originals[new] = self.original(op)

    def report(self, op: Operation, problem: Problem | Finding) -> None:
        self.findings.append(self.locator.at(op, problem))

    def end_step(self) -> None:
        if not self._splices:
            return
        for block in list(self.program.blocks()):
            self._splice(block)
        self._splices = {}
        self.index = operations_by_name(self.program)
        self.forget_analyses()

    def forget_analyses(self) -> None:
        """They are computed again on demand, and take as much memory as the file."""
        self._graph = None
        self._analyses = {}

    def changes(self) -> list[Change]:
        return [Change(*step, count) for step, count in self.changed.items()]

    def commit(self) -> None:
        """Make the program as it is now the one that `rollback` returns to."""
        self._original_index = self.index
        self._undo = {}

    def rollback(self) -> None:
        """Put the program back as it was, and forget all findings."""
        for node, original in self._undo.items():
            for field in node.__struct_fields__:
                setattr(node, field, getattr(original, field))
        if self.index is not self._original_index:
            self.index = self._original_index
            self.forget_analyses()
        self._undo = {}
        self._ids = None
        self.findings = []
        self.changed = Counter()
        self.meaning_changed = []

    def _splice(self, block: Block) -> None:
        if not self._splices.keys().isdisjoint(block.ops):
            self.touch(block)
            block.ops = [new for op in block.ops for new in self._splices.get(op, (op,))]


def _dtypes(editor: Editor) -> set[DataType]:
    return tensor_dtypes(editor.program)


def _by_result_type(editor: Editor) -> list[tuple[TensorType, list[Operation]]]:
    return list(operations_by_result_type(editor.program))
