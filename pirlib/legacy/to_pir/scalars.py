"""Before 2.5 there were no 0-D tensors, so an older file declares [1] where an operator leaves no axis."""

from __future__ import annotations

from collections.abc import Iterable

from pirlib.serde.legacy_program import LegacyOp

_ALL = None
# How many axes each takes away, or the attribute that lists them. The `reduce_*` and `slice` have formulas that know.
_DROPPED: dict[str, int | str | None] = {
    **dict.fromkeys(("arg_max", "arg_min", "p_norm", "kthvalue", "mode", "dot", "matmul_v2", "unbind", "unstack"), 1),
    **dict.fromkeys(("size", "dist", "allclose", "equal_all"), _ALL),
    "trace": 2,
    "logsumexp": "axis",
    "frobenius_norm": "dim",
    "squeeze2": "axes",
}
_KEEPING = ("keepdim", "keepdims", "keep_dim")
_OVER_ALL_AXES = ("flatten", "asvector", "reduce_all")


def leaves_no_axis(op: LegacyOp, ranks: Iterable[int]) -> bool:
    """`ranks` are those of its inputs."""
    if op.type not in _DROPPED or any(map(op.attributes.get, _KEEPING)):
        return False
    dropped = _DROPPED[op.type]
    if isinstance(dropped, str):
        axes = op.attributes.get(dropped)
        dropped = len(axes) if isinstance(axes, tuple) and axes else _ALL
    return dropped is _ALL or dropped >= max(ranks, default=0) or any(map(op.attributes.get, _OVER_ALL_AXES))
