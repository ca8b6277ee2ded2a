"""Follow what a model selects, which may be nothing, to the operations that would then get an empty tensor."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import proxy

from pirlib.diagnostics.findings import FormatError
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block, Operand, Operation, Value
from pirlib.ir.types import DYNAMIC, Shape
from pirlib.rewriting.constants import known_numbers
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.effects import out_of_place_name, overwritten
from pirlib.rewriting.marks import cure_that_added


def _named(names: str) -> frozenset[str]:
    return frozenset(f"pd_op.{name}" for name in names.split())


_SELECTIONS = _named("multiclass_nms3 matrix_nms nms masked_select nonzero")
_MAY_BE_DECLARED_EMPTY = _named("full empty assign_value data slice")
"""Elsewhere a declared 0 can be Paddle's mistake, as after a `conv2d_transpose` of an open size."""
_SHAPED_AS_THE_FIRST_OPERAND = _named(
    "scatter scatter_nd_add index_put index_add put_along_axis set_value set_value_with_tensor masked_fill"
)
_MEASURE = _named("shape shape64 numel")
_BRANCH_WITH_ELEMENTS = {"pd_op.greater_than": 0, "pd_op.not_equal": 0, "pd_op.equal": 1}
"""By the way in which an `if` compares a count with zero."""


def readers_of_empty_tensors(editor: Editor) -> list[Operation]:
    return list(editor.analysis(_flow_of).readers)


def values_that_may_be_empty(editor: Editor) -> set[int]:
    """Return the ids of those that some operation reads."""
    return editor.analysis(_flow_of).read


def _flow_of(editor: Editor) -> _Flow:
    sources = {op for name in _SELECTIONS for op in editor.find(name)}
    sources |= {op for op in editor.giving(lambda tensor: 0 in tensor.shape) if op.name in _MAY_BE_DECLARED_EMPTY}
    flow = _Flow(editor, sources)
    reached: set[int] = set()
    count = -1
    while sources and count < len(reached):  # A loop carries its values back to its start.
        count = len(reached)
        flow.follow(editor.program.block, reached)
        if not editor.find("pd_op.while"):
            break
    return flow


def _declared_shape(op: Operation, editor: Editor) -> Shape:
    try:
        tensor = editor.tensor_type(op.results[0]) if op.results else None
    except FormatError:  # The verifier reports it.
        return ()
    return tensor.shape if tensor else ()


class _Flow:
    """A value is reached if it may be empty, or is an integer that may count the elements of such a one."""

    def __init__(self, editor: Editor, sources: set[Operation]) -> None:
        self.readers: dict[Operation, None] = {}
        self.read: set[int] = set()
        self._editor = proxy(editor)  # The editor holds this, and is freed sooner without a cycle.
        self._sources = sources
        # Paddle 2 declares the most rows that a suppression could give, and hands that number on.
        rows = [size for op in sources if op.name in _SELECTIONS for size in _declared_shape(op, editor)[:1]]
        self._open_sizes = {DYNAMIC, 0, *rows} - {1}

    def follow(self, block: Block, reached: set[int]) -> None:
        for op in block.ops:
            if op.regions:
                self._follow_regions(op, reached)
                continue
            is_concerned = op in self._sources or not reached.isdisjoint([operand.id for operand in op.operands])
            if not is_concerned and op.name != "pd_op.strided_slice":
                continue
            if cure_that_added(op) == "with_a_spare_row":  # There are rows between its two ends.
                reached.update(result.id for result in op.results if op.name == "pd_op.strided_slice")
                continue
            is_reached = self._is_reached(op, reached)
            if is_reached and (empty := [use.id for use in op.operands if use.id in reached and self._is_open(use)]):
                self.readers[op] = None
                self.read.update(empty)
            if out_of_place_name(op.name) in _SHAPED_AS_THE_FIRST_OPERAND:
                is_reached = is_reached and op.operands[0].id in reached
            if is_reached or op in self._sources:
                reached.update(result.id for result in op.results if self._passes_it_on(result))
                if written := overwritten(op):  # A tensor array is read by its old name.
                    reached.add(written.id)

    def _follow_regions(self, op: Operation, reached: set[int]) -> None:
        guarded = self._guarded_branch(op, reached)
        for index, block in enumerate(op.blocks()):
            inside = set() if index == guarded else reached
            inside.update(_reached_by(op.operands[1:], block.args, inside))
            self.follow(block, inside)
            # A loop yields its condition first.
            yielded = block.ops[-1].operands[-len(op.results) :] if block.ops else ()
            reached.update(_reached_by(yielded, op.results, inside), _reached_by(yielded, block.args, inside))
            reached.update(_reached_by(op.operands[1:], op.results, inside))

    def _guarded_branch(self, op: Operation, reached: set[int]) -> int | None:
        """Return the branch that runs only if something was selected, as the mask head of an R-CNN does."""
        test = self._editor.graph.producer(op.operands[0]) if op.name == "pd_op.if" and op.operands else None
        if not test or len(test.operands) != 2 or test.operands[0].id not in reached:
            return None
        return _BRANCH_WITH_ELEMENTS.get(test.name) if known_numbers(test.operands[1], self._editor) == [0] else None

    def _is_reached(self, op: Operation, reached: set[int]) -> bool:
        if reached.isdisjoint(operand.id for operand in op.operands):
            return False
        if op.name in _MEASURE and (tensor := self._editor.tensor_type(op.operands[0])) and 0 in tensor.shape:
            return False  # It stands in for an input that the model lacks, which then asks for its size.
        members = self._editor.graph.producer(op.operands[0]) if op.name == "pd_op.concat" else None
        if members and members.name == "builtin.combine":
            # Along an axis that is not the empty one, the others are as empty, and so were sized by it.
            return all(member.id in reached for member in members.operands)
        return True

    def _is_open(self, value: Value | Operand) -> bool:
        tensor = self._editor.tensor_type(value)
        return tensor is None or not self._open_sizes.isdisjoint(tensor.shape)

    def _passes_it_on(self, value: Value) -> bool:
        tensor = self._editor.tensor_type(value)
        is_count = tensor is not None and tensor.dtype in (DataType.INT32, DataType.INT64)
        return bool(value.id) and (is_count or self._is_open(value))


def _reached_by(given: Sequence[Operand], taken: Sequence[Value], reached: set[int]) -> list[int]:
    return [new.id for old, new in zip(given, taken, strict=False) if old.id in reached]
