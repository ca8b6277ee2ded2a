"""The named rewrites that patches refer to. Importing a module registers its own."""

from pirlib.patch.rewrites import (  # noqa: F401
    algebra,
    backward_slices,
    dtypes,
    elementwise,
    gradients,
    halves,
    interpolation,
    layers,
    reductions,
)
from pirlib.patch.rewrites.registry import DERIVED_ATTRIBUTES, DERIVED_OPERANDS, MEANINGS, REPLACEMENTS

__all__ = ["DERIVED_ATTRIBUTES", "DERIVED_OPERANDS", "MEANINGS", "REPLACEMENTS"]
