"""What a program takes and gives."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pirlib import Code, DataType, Operation, Program, TensorType, Value, VectorType
from pirlib.diagnostics.findings import Problem
from pirlib.ir.use_def import UseDef
from pirlib.serde.weights import stored_name, stored_parameters
from pirlib.targets.releases import shipped_releases

_INPUTS = ("pd_op.data", "pd_op.feed")
_CUSTOM_DIALECT = "custom_op."
_COUNT_SLOTS = ("boxes_num", "rois_num")
"""Each follows the operand whose rows it counts."""
_RANKING = ("pd_op.argsort", "pd_op.argmax", "pd_op.argmin", "pd_op.max_pool2d_with_index", "pd_op.generate_proposals")
_ASSUMED_SIZE = 3
"""For a dynamic axis that is indexed."""


class Input(NamedTuple):
    name: str
    type: TensorType
    index_limit: int | None = None
    """For integers that may serve as indices: all below it are valid."""
    total: int | None = None
    """For integers that say how many boxes each image has: the number of boxes, or -1 if that is dynamic."""
    counts_nodes: bool = False
    """For the one integer that a graph network takes beside its edges."""


class Interface(NamedTuple):
    inputs: list[Input]
    outputs: list[str]
    weights: list[str]
    detects: bool = False
    """Whether it may suppress or rank boxes."""
    ranks: bool = False
    """Whether ties can change its outputs."""


def interface_of(program: Program) -> Interface:
    """Raise `UnprovedError` for a program that a plain Paddle cannot be made to run."""
    if custom := next((op.name for op in program.walk() if op.name.startswith(_CUSTOM_DIALECT)), None):
        raise UnprovedError(Code.UNPROVED_OPERATOR, f"{custom} is a custom operator, which Paddle alone lacks")
    graph = program.use_def()
    names = {op.name for op in program.walk()}
    is_a_graph = any(name.startswith(("pd_op.send_u", "pd_op.segment_pool")) for name in names)
    inputs = [
        _input(op, graph, is_a_graph) for op in program.block.ops if op.name in _INPUTS and stored_name(op) is None
    ]
    outputs = [_name(op) for op in program.block.ops if op.name == "pd_op.fetch"]
    weights = [parameter.name for parameter in stored_parameters(program.walk())]
    detects = any("nms" in name for name in names) or "pd_op.topk" in names
    return Interface(inputs, outputs, weights, detects, detects or not names.isdisjoint(_RANKING))


def _name(op: Operation) -> str:
    return str(op.attributes["name"].value)


def _input(op: Operation, graph: UseDef, is_a_graph: bool) -> Input:
    value = op.results[0]
    if not isinstance(value.type, TensorType):
        raise UnprovedError(Code.UNPROVED_OPERATOR, f"the input {_name(op)} is a {value.type}, not a dense tensor")
    if not value.type.dtype.is_integer:
        return Input(_name(op), value.type)
    limit = min(_index_limits(value, graph), default=None)
    counts_nodes = is_a_graph and set(value.type.shape) <= {1}
    return Input(_name(op), value.type, limit, next(_box_counts(value, graph), None), counts_nodes)


def _box_counts(counts: Value, graph: UseDef) -> Iterator[int]:
    """Paddle does not check such counts, and reads past the boxes if they add up to more."""
    signatures = shipped_releases().newest.signatures
    for op in graph.users(counts):
        slots = [slot.name for slot in signatures[op.name].inputs] if op.name in signatures else []
        values = [graph.value(operand) for operand in op.operands]
        for slot, value, boxes in zip(slots[1:], values[1:], values, strict=False):
            if slot in _COUNT_SLOTS and value is counts and boxes:
                yield from (type.shape[0] for type in _tensors(boxes) if type.shape)


def _index_limits(start: Value, graph: UseDef) -> Iterator[int]:
    """Follow integers to where they meet other data, which they may index along any axis."""
    pending = [start]
    seen = {start}
    while pending:
        for op in graph.users(pending.pop()):
            operands = [value for operand in op.operands if (value := graph.value(operand))]
            for data in (type for value in operands for type in _tensors(value) if not _can_index(type.dtype)):
                axes = data.shape[:1] if op.name == "pd_op.embedding" else data.shape
                yield from (size if size > 0 else _ASSUMED_SIZE for size in axes if size != 1)
            derived = [value for value in op.results if any(type.dtype.is_integer for type in _tensors(value))]
            pending += [value for value in derived if value not in seen]
            seen.update(derived)


def _can_index(dtype: DataType) -> bool:
    return dtype.is_integer or dtype is DataType.BOOL


def _tensors(value: Value) -> list[TensorType]:
    types = value.type.members if isinstance(value.type, VectorType) else (value.type,)
    return [type for type in types if isinstance(type, TensorType)]


class UnprovedError(Exception):
    def __init__(self, code: Code, reason: str) -> None:
        super().__init__(reason)
        self.problem = Problem(code, reason)
