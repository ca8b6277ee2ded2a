"""The conditions that `hazards.yaml` names. Each was narrowed against real Paddle, and takes a verified program."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from pirlib.ir import dialects
from pirlib.ir.nodes import Operand, Operation, Value
from pirlib.ir.types import Shape, TensorType
from pirlib.ir.use_def import UseDef
from pirlib.verifier.survey import Survey

_CONVOLUTIONS = ("pd_op.conv2d", "pd_op.depthwise_conv2d")
_MAX_FUSED_BRANCHES = 6
_WRITTEN_OPERAND = {"pd_op.increment_": 0, "pd_op.scale_": 0, "pd_op.add_": 0, "pd_op.assign_out_": 1}


class Scene:
    """What a condition may look at."""

    def __init__(self, survey: Survey, file_name: str | None) -> None:
        self.survey, self.file_name = survey, file_name

    @cached_property
    def graph(self) -> UseDef:
        return self.survey.program.use_def()

    # Every model has a fetch, so the conditions on it use these two, which cost less than `graph`.
    @cached_property
    def input_ids(self) -> set[int]:
        return {op.results[0].id for op in self.survey.ops("pd_op.data")}

    @cached_property
    def parameter_ids(self) -> set[int]:
        return {op.raw_results.id for op in self.survey.parameters if isinstance(op.raw_results, Value)}

    def tensor(self, use: Value | Operand) -> TensorType | None:
        type = self.survey.type_of(use.id)
        return type if isinstance(type, TensorType) else None

    def shape(self, use: Value | Operand) -> Shape:
        return tensor.shape if (tensor := self.tensor(use)) else ()

    def made_by(self, use: Operand, *names: str) -> Operation | None:
        producer = self.graph.producer(use)
        return producer if producer and producer.name in names else None

    def fusable(self, user: Operation, operand: int, *names: str) -> Operation | None:
        """Return the operand's producer if it has one of these names, the same block, and no other user."""
        producer = self.made_by(user.operands[operand], *names)
        if producer and self.graph.users(user.operands[operand]) == [user]:
            return producer if self.graph.block(producer) is self.graph.block(user) else None
        return None


def _value(op: Operation, attribute: str) -> Any:
    return op.attributes[attribute].unwrap()


def fuses_into_convolution(op: Operation, scene: Scene) -> bool:
    """A convolution with an optional bias, batch norm and residual, in that order; or a concat of bare ones."""

    def is_parameter(use: Operand) -> bool:
        reshape = scene.made_by(use, "pd_op.reshape")
        return bool(scene.made_by(reshape.operands[0] if reshape else use, dialects.PARAMETER))

    def convolved(user: Operation, operand: int) -> bool:
        if norm := scene.fusable(user, operand, "pd_op.batch_norm_"):
            user, operand = norm, 0
        if (bias := scene.fusable(user, operand, "pd_op.add")) and is_parameter(bias.operands[1]):
            user, operand = bias, 0
        return bool(scene.fusable(user, operand, *_CONVOLUTIONS))

    if not _value(op, "negative_slope") > 0:
        return False
    if convolved(op, 0):
        return True
    if residual := scene.fusable(op, 0, "pd_op.add"):
        return len(set(map(scene.shape, residual.operands))) == 1 and (convolved(residual, 0) or convolved(residual, 1))
    concat = scene.fusable(op, 0, "pd_op.concat")
    branches = concat and scene.made_by(concat.operands[0], "builtin.combine")
    if not branches or len(branches.operands) > _MAX_FUSED_BRANCHES:
        return False
    return all(scene.fusable(branches, index, *_CONVOLUTIONS) for index in range(len(branches.operands)))


def fuses_into_matmul(op: Operation, scene: Scene) -> bool:
    """A matmul and an add, unless they are a plain linear layer, which another pass takes first."""
    if not (add := scene.fusable(op, 0, "pd_op.add")):
        return False
    if matmul := scene.fusable(add, 0, "pd_op.matmul"):
        transposes = _value(matmul, "transpose_x") or _value(matmul, "transpose_y")
        bias = scene.shape(add.operands[1])
        if transposes or len(scene.shape(matmul.operands[1])) != 2 or not (len(bias) == 1 or bias[:-1] == (1,)):
            return True
    return bool(scene.fusable(add, 1, "pd_op.matmul"))


def _resizing(op: Operation, scene: Scene) -> tuple[list[tuple[int, int]], list[float]]:
    """Return each spatial axis's size before and after, and the scales if they are what decides."""
    spatial = slice(2, None) if _value(op, "data_format") == "NCHW" else slice(1, -1)
    sizes = zip(scene.shape(op.operands[0])[spatial], scene.shape(op.results[0])[spatial], strict=False)
    return list(sizes), [] if any(operand.id for operand in op.operands[1:]) else _value(op, "scale")


def resizes_by_a_fraction(op: Operation, scene: Scene) -> bool:
    sizes, scales = _resizing(op, scene)
    uneven = any(before > 1 and after > 0 and after % before for before, after in sizes)
    return not _value(op, "align_corners") and (uneven or not all(scale.is_integer() for scale in scales))


def samples_off_pixel_centres(op: Operation, scene: Scene) -> bool:
    sizes, scales = _resizing(op, scene)
    if _value(op, "align_corners") or _value(op, "align_mode") == 1:
        return not all(before > 0 and before in (1, after) for before, after in sizes)
    products = [before * scale for (before, _), scale in zip(sizes, scales, strict=False) if before > 1]
    return any(before > 1 and after == 1 for before, after in sizes) or any(1e-4 < p % 1 < 1 - 1e-4 for p in products)


def counts_in_place(loop: Operation, scene: Scene) -> bool:
    inside = set(loop.as_while_op().body().walk())
    for op in inside:
        if op.name in _WRITTEN_OPERAND:
            counter = op.operands[_WRITTEN_OPERAND[op.name]]
            start = scene.made_by(counter, "pd_op.full")
            tested = any(user in inside and user.name == "pd_op.less_than" for user in scene.graph.users(counter))
            if start and start not in inside and tested:
                return True
    return False


def fetches_an_input(fetch: Operation, scene: Scene) -> bool:
    return fetch.operands[0].id in scene.input_ids


def skips_an_addition(fetch: Operation, scene: Scene) -> bool:
    if not fetches_an_input(fetch, scene) and fetch.operands[0].id not in scene.parameter_ids:
        return False
    for op in scene.graph.users(fetch.operands[0]):
        if op.name == "pd_op.scale" and _value(op, "bias") and not scene.graph.users(op.results[0]):
            factor = scene.made_by(op.operands[1], "pd_op.full")
            if factor and _value(factor, "value") == 1:
                return True
    return False


def takes_an_empty_tensor(op: Operation, scene: Scene) -> bool:
    return 0 in scene.shape(op.operands[0])


OPERATOR_CONDITIONS: dict[str, Callable[[Operation, Scene], bool]] = {
    condition.__name__: condition
    for condition in (
        fuses_into_convolution,
        fuses_into_matmul,
        resizes_by_a_fraction,
        samples_off_pixel_centres,
        counts_in_place,
        fetches_an_input,
        skips_an_addition,
        takes_an_empty_tensor,
    )
}
MODEL_CONDITIONS: dict[str, Callable[[Scene], bool]] = {
    "has_no_parameters": lambda scene: not scene.survey.ops(dialects.PARAMETER),
    "is_not_named_json": lambda scene: scene.file_name is not None and not scene.file_name.endswith(".json"),
}
