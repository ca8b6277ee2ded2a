"""Formulas, and the conditions under which rules ask for them, by operator family. Importing a module lists its own."""

from pirlib.rewriting.registry import import_all

import_all(__name__, __path__)
