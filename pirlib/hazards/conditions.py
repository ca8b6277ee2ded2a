"""The conditions that `hazards.yaml` names. Each was narrowed against real Paddle."""

from __future__ import annotations

from collections.abc import Callable

from pirlib.ir import dialects
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match

_CONVOLUTIONS = ("pd_op.conv2d", "pd_op.depthwise_conv2d")
_MAX_FUSED_BRANCHES = 6
_WRITTEN_OPERAND = {"pd_op.increment_": 0, "pd_op.scale_": 0, "pd_op.add_": 0, "pd_op.assign_out_": 1}

OPERATOR_CONDITIONS: dict[str, Callable[[Match], bool]] = {}
MODEL_CONDITIONS: dict[str, Callable[[Editor, str | None], bool]] = {
    "has_no_parameters": lambda editor, _: dialects.PARAMETER not in editor.index,
    "is_not_named_json": lambda _, file_name: file_name is not None and not file_name.endswith(".json"),
}


def condition(function: Callable[[Match], bool]) -> Callable[[Match], bool]:
    return OPERATOR_CONDITIONS.setdefault(function.__name__, function)


def _is_parameter(user: Match, operand: int) -> bool:
    reshape = user.made_by(operand, "pd_op.reshape")
    producer = user.editor.graph.producer(reshape.op.operands[0] if reshape else user.op.operands[operand])
    return producer is not None and producer.name == dialects.PARAMETER


def _is_convolved(user: Match, operand: int) -> bool:
    if norm := user.fusable(operand, "pd_op.batch_norm_"):
        user, operand = norm, 0
    if (bias := user.fusable(operand, "pd_op.add")) and _is_parameter(bias, 1):
        user, operand = bias, 0
    return bool(user.fusable(operand, *_CONVOLUTIONS))


@condition
def fuses_into_convolution(leaky: Match) -> bool:
    """A convolution with an optional bias, batch norm and residual, in that order; or a concat of bare ones."""
    if not leaky["negative_slope"] > 0:
        return False
    if _is_convolved(leaky, 0):
        return True
    if residual := leaky.fusable(0, "pd_op.add"):
        left, right = map(residual.shape, residual.op.operands)
        return left == right and (_is_convolved(residual, 0) or _is_convolved(residual, 1))
    concat = leaky.fusable(0, "pd_op.concat")
    branches = concat and concat.made_by(0, "builtin.combine")
    if not branches or len(branches.op.operands) > _MAX_FUSED_BRANCHES:
        return False
    return all(branches.fusable(index, *_CONVOLUTIONS) for index in range(len(branches.op.operands)))


@condition
def fuses_into_matmul(leaky: Match) -> bool:
    """A matmul and an add, unless they are a plain linear layer, which another pass takes first."""
    if not (add := leaky.fusable(0, "pd_op.add")):
        return False
    if matmul := add.fusable(0, "pd_op.matmul"):
        transposes = matmul["transpose_x"] or matmul["transpose_y"]
        bias = add.shape(add.op.operands[1])
        if transposes or len(add.shape(matmul.op.operands[1])) != 2 or not (len(bias) == 1 or bias[:-1] == (1,)):
            return True
    return bool(add.fusable(1, "pd_op.matmul"))


def _resizing(resize: Match) -> tuple[list[tuple[int, int]], list[float]]:
    """Return each spatial axis's size before and after, and the scales if they are what decides."""
    op = resize.op
    sizes = zip(resize.spatial(resize.shape(op.operands[0])), resize.spatial(resize.shape(op.results[0])), strict=False)
    return list(sizes), [] if any(operand.id for operand in op.operands[1:]) else resize["scale"]


@condition
def resizes_by_a_fraction(resize: Match) -> bool:
    sizes, scales = _resizing(resize)
    uneven = any(before > 1 and after > 0 and after % before for before, after in sizes)
    return not resize["align_corners"] and (uneven or not all(scale.is_integer() for scale in scales))


@condition
def samples_off_pixel_centres(resize: Match) -> bool:
    sizes, scales = _resizing(resize)
    if resize["align_corners"] or resize["align_mode"] == 1:
        return not all(before > 0 and before in (1, after) for before, after in sizes)
    products = [before * scale for (before, _), scale in zip(sizes, scales, strict=False) if before > 1]
    return any(before > 1 and after == 1 for before, after in sizes) or any(1e-4 < p % 1 < 1 - 1e-4 for p in products)


@condition
def counts_in_place(loop: Match) -> bool:
    inside = set(loop.op.as_while_op().body().walk())
    for op in inside:
        if op.name in _WRITTEN_OPERAND and (step := loop.at(op)):
            counter = _WRITTEN_OPERAND[op.name]
            start = step.made_by(counter, "pd_op.full")
            users = loop.editor.graph.users(op.operands[counter])
            if start and start.op not in inside and any(u in inside and u.name == "pd_op.less_than" for u in users):
                return True
    return False


def _fetches_result_of(fetch: Match, operator: str) -> bool:
    """Every model has a fetch, so this does without the graph."""
    fetched = fetch.op.operands[0].id
    return any(result.id == fetched for op in fetch.editor.find(operator) for result in op.results)


@condition
def fetches_an_input(fetch: Match) -> bool:
    return _fetches_result_of(fetch, "pd_op.data")


@condition
def skips_an_addition(fetch: Match) -> bool:
    fetched = fetch.op.operands[0].id
    scales = [op for op in fetch.editor.find("pd_op.scale") if op.operands and op.operands[0].id == fetched]
    if not scales or not (fetches_an_input(fetch) or _fetches_result_of(fetch, dialects.PARAMETER)):
        return False
    additions = filter(None, map(fetch.at, scales))
    return any(scale["bias"] and not scale.is_used(0) and scale.constant_behind(1) == 1 for scale in additions)


@condition
def takes_an_empty_tensor(reduction: Match) -> bool:
    return 0 in reduction.shape(reduction.op.operands[0])
