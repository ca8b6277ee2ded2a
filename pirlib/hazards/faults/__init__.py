"""The conditions and cures, by the part of Paddle that is at fault. Importing a module registers its own."""

from pirlib.hazards.faults import empty, files, folding, fusions, interpolation, kernels, layouts, memory, other_dtypes

__all__ = ["empty", "files", "folding", "fusions", "interpolation", "kernels", "layouts", "memory", "other_dtypes"]
