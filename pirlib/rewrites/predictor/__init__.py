"""How the predictor of Paddle 3 goes wrong: the conditions of its hazards, and their cures."""

from pirlib.rewriting.registry import import_all

import_all(__name__, __path__)
