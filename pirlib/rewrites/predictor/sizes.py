"""Whether two open sizes are equal for every request. Both say -1 in the file, and one of them may turn out to be 1."""

from __future__ import annotations

from typing import NamedTuple

from pirlib.ir.nodes import Operand
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.predictor.onednn import ACTIVATIONS, ARITHMETIC, CONVOLUTIONS
from pirlib.rewriting.matching import Match

_ALIKE = "assign batch_norm batch_norm_ cast dropout elu exp layer_norm pow prelu rsqrt scale silu softmax square"
_KEEP_THE_SHAPE = {*ACTIVATIONS, *(f"pd_op.{name}" for name in _ALIKE.split())}
_REDUCTIONS = ("pd_op.mean", "pd_op.sum", "pd_op.max", "pd_op.p_norm")
_MAX_STEPS = 64
_MAX_NESTING = 4


class _Size(NamedTuple):
    """`(n + offset) // stride`, where n is the size of a value along an axis, counted from the last."""

    value: int
    axis: int
    offset: int = 0
    stride: int = 1

    def after_window(self, window: int, padding: int, stride: int) -> _Size:
        return self._replace(offset=padding - window + stride * (1 + self.offset), stride=stride * self.stride)


def may_be_broadcast(binary: Match, operand: int) -> bool:
    """Say whether some request can make the operand smaller than the result."""
    own, other = binary.op.operands[operand], binary.op.operands[1 - operand]
    shape, other_shape = binary.shape(own), binary.shape(other)
    open_axes = (axis for axis in range(-min(len(shape), len(other_shape)), 0) if shape[axis] == DYNAMIC)
    return binary.is_broadcast(operand) or not all(
        other_shape[axis] == 1 or _are_equal(_Size(own.id, axis), _Size(other.id, axis), binary, 0)
        for axis in open_axes
    )


def shapes_an_output(match: Match) -> bool:
    """Say whether the result is fetched, at most after operators that take any shape."""
    reached = [match.op]
    for op in reached:
        users = match.editor.graph.users(op.results[0])
        if any(user.name == "pd_op.fetch" for user in users):
            return True
        reached += [user for user in users if user.name in (*_KEEP_THE_SHAPE, *ARITHMETIC) and user not in reached]
    return False


def _are_equal(one: _Size, other: _Size, near: Match, nesting: int) -> bool:
    """Trace back whichever was computed later, until the two meet."""
    graph = near.editor.graph
    for _ in range(_MAX_STEPS):
        if one.value == other.value:
            return one == other
        first, second = graph.producer(Operand(one.value)), graph.producer(Operand(other.value))
        if not first or not second or graph.block(first) is not graph.block(second):
            return False
        if graph.position(first) < graph.position(second):
            one, other, first = other, one, second
        producer = near.at(first)
        if not producer or first.results[0].id != one.value or not (earlier := _before(producer, one, nesting)):
            return False
        one = earlier
    return False


def _before(producer: Match, size: _Size, nesting: int) -> _Size | None:
    """Express a size of the result by one of an operand."""
    op, axis = producer.op, size.axis
    if op.name in ARITHMETIC:
        shapes = {use.id: producer.shape(use) for use in op.operands}
        deciding = [_Size(id, axis) for id, shape in shapes.items() if len(shape) >= -axis and shape[axis] != 1]
        if not deciding or nesting > _MAX_NESTING or not _are_equal(deciding[0], deciding[-1], producer, nesting + 1):
            return None
        return size._replace(value=deciding[0].value)
    if not op.operands or len(shape := producer.input_shape(0)) != len(producer.shape(op.results[0])):
        return None
    size = size._replace(value=op.operands[0].id)
    if op.name in _KEEP_THE_SHAPE or op.name in _REDUCTIONS:  # An axis that was reduced is not open.
        return size
    if op.name == "pd_op.matmul":
        keeps_rows = axis < -1 and not producer["transpose_x"] and len(producer.input_shape(1)) == 2
        return size if keeps_rows else None
    if op.name not in (*CONVOLUTIONS, "pd_op.pool2d"):
        return None
    if axis == -len(shape):
        return size
    if op.name == "pd_op.pool2d" or axis < -2 or producer["data_format"] == "NHWC":
        return None
    return _before_a_convolution(producer, size)


def _before_a_convolution(convolution: Match, size: _Size) -> _Size | None:
    axis = size.axis
    paddings, stride = convolution["paddings"], convolution["strides"][axis]
    if convolution["padding_algorithm"] == "SAME":
        return size.after_window(1, 0, stride)
    window = (convolution.input_shape(1)[axis] - 1) * convolution["dilations"][axis] + 1
    padding = 2 * paddings[axis] if len(paddings) == 2 else paddings[2 * axis] + paddings[2 * axis + 1]
    if window < 1:
        return None
    return size.after_window(window, 0 if convolution["padding_algorithm"] == "VALID" else padding, stride)
