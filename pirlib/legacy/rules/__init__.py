"""The legacy operators that need more than the table, in a module for each family."""

from pirlib.legacy.rules import (  # noqa: F401
    arrays,
    constants,
    control_flow,
    detection,
    elementwise,
    interpolation,
    layers,
    quantisation,
    reductions,
    shapes,
    slicing,
)
from pirlib.legacy.rules.registry import RULES, Rule

__all__ = ["RULES", "Rule"]
