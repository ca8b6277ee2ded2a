"""The PIR operators that the table alone does not translate, by family."""

from pirlib.legacy.from_pir.rules import arrays, constants, control_flow, layers, reductions, shapes, slicing
from pirlib.legacy.from_pir.rules.registry import RULES, Rule

__all__ = ["RULES", "Rule", "arrays", "constants", "control_flow", "layers", "reductions", "shapes", "slicing"]
