"""Operators in terms of simpler ones, for every target that lacks them. Importing the package lists them."""

from pirlib.lowering.decompositions import activations, functions, layers, logic, movement, reductions

__all__ = ["activations", "functions", "layers", "logic", "movement", "reductions"]
