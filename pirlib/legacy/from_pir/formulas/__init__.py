"""The PIR operators that the table alone does not translate, by family."""

from pirlib.rewriting.registry import import_all

import_all(__name__, __path__)
