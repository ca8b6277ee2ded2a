"""Ways around the forms of an operator that a target refuses or gets wrong. Importing the package lists them."""

from pirlib.lowering.rewrites import (
    axes,
    dtypes,
    elementwise,
    indices,
    interpolation,
    positions,
    regions,
    slices,
    windows,
)

__all__ = ["axes", "dtypes", "elementwise", "indices", "interpolation", "positions", "regions", "slices", "windows"]
