"""Shapes that no input or parameter can have.

Other results are spared: Paddle's shape inference computes with -1 like any number, so real files hold sizes such
as -8 after `instance_norm`. `paddle.static.data` refuses them.
"""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem
from pirlib.ir import dialects
from pirlib.ir.types import Shape, is_possible_shape

DECLARING = ("pd_op.data", "pd_op.feed", dialects.PARAMETER)
"""The operators whose shapes are declared, not inferred."""


def impossible_shape(shape: Shape) -> list[Problem]:
    return [] if is_possible_shape(shape) else [Problem(Code.MALFORMED, f"no tensor has the shape {list(shape)}")]
