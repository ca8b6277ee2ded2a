"""Translate the protobuf programs of Paddle 1.x and 2.x to the oldest release of PIR. `from_pir` goes back."""

from pirlib.legacy.checking import faults_of, undeclared_name
from pirlib.legacy.jit_load import trips_jit_load
from pirlib.legacy.table import table_of
from pirlib.legacy.to_pir.translation import Translation, read_export, translate
from pirlib.legacy.weight_files import WeightFiles, find_weight_files

__all__ = [
    "Translation",
    "WeightFiles",
    "faults_of",
    "find_weight_files",
    "read_export",
    "table_of",
    "translate",
    "trips_jit_load",
    "undeclared_name",
]
