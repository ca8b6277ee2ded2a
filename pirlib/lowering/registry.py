"""The decompositions, and the conditions and rewrites that the files in `targets/` name."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.matching import Match
from pirlib.rewriting.site import Site

Formula = Callable[[Site], Tensor | Sequence[Tensor | None]]
"""Gives the results of an operation in other words, or raises `Refusal`. What it emits is lowered in turn."""
Condition = Callable[[Match], bool]

DECOMPOSITIONS: dict[str, Formula] = {}
REWRITES: dict[str, Formula] = {}
WRAPPERS: set[Formula] = set()
CONDITIONS: dict[str, Condition] = {}


def decomposes(*operators: str) -> Callable[[Formula], Formula]:
    """The formula serves every target that lacks one of these operators."""

    def register(formula: Formula) -> Formula:
        DECOMPOSITIONS.update({f"pd_op.{operator}": formula for operator in operators})
        return rewrite(formula)

    return register


def rewrite(formula: Formula) -> Formula:
    """A limit can name the formula, to get around a form that its target gets wrong."""
    return REWRITES.setdefault(formula.__name__, formula)


def wrapper(formula: Formula) -> Formula:
    """A rewrite that keeps the operator, and mends its results. The limit no longer counts for what it emits."""
    WRAPPERS.add(formula)
    return rewrite(formula)


def condition(function: Condition) -> Condition:
    """A limit can name the function, which says whether an operation has the form in question."""
    return CONDITIONS.setdefault(function.__name__, function)
