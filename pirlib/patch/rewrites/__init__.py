"""The named rewrites that patches refer to. Importing a module registers its own."""

from pirlib.patch.rewrites import algebra, dtypes, elementwise, gradients, interpolation, layers, reductions  # noqa: F401
from pirlib.patch.rewrites.registry import DERIVED_ATTRIBUTES, DERIVED_OPERANDS, MEANINGS, REPLACEMENTS

__all__ = ["DERIVED_ATTRIBUTES", "DERIVED_OPERANDS", "MEANINGS", "REPLACEMENTS"]
