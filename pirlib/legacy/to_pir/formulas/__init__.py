"""The legacy operators that need more than the table, in a module for each family."""

from pirlib.rewriting.registry import import_all

import_all(__name__, __path__)
