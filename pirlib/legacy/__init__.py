"""Translate the protobuf programs of Paddle 1.x and 2.x (`.pdmodel`, `__model__`) to the oldest release of PIR."""

from pirlib.legacy.translation import Translation, translate
from pirlib.legacy.weight_files import WeightFiles, find_weight_files

__all__ = ["Translation", "WeightFiles", "find_weight_files", "translate"]
