"""Spell a program with the operators and forms that a target gets right, where it has less than its release."""

from pirlib.lowering.lowering import lower
from pirlib.lowering.repertoire import repertoire_of

__all__ = ["lower", "repertoire_of"]
