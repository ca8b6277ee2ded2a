"""The four kinds of rewrite. A decorator lists a function under its own name, by which patches call it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from pirlib.ir.attributes import Attribute
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operand, Operation
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.site import Site

_Function = TypeVar("_Function", bound=Callable[..., object])
_KeepMeaning = Callable[[Site], bool]


class MeaningRewrite(NamedTuple):
    function: _KeepMeaning
    operators: tuple[str, ...]
    only_for: DataType | None


MEANINGS: dict[str, MeaningRewrite] = {}
REPLACEMENTS: dict[str, Callable[[Site], Sequence[Tensor | None]]] = {}
DERIVED_OPERANDS: dict[str, Callable[[Operation, Editor], Operand]] = {}
DERIVED_ATTRIBUTES: dict[str, Callable[[Operation, Editor], Attribute]] = {}


def meaning(*operators: str, only_for: DataType | None = None) -> Callable[[_KeepMeaning], _KeepMeaning]:
    """The function keeps the start release's results, or warns, and says whether it changed anything.

    No signature shows a change of meaning, so `pirfleet patch check` holds the patches against `operators`.
    `only_for` spares common operators a closer look, unless their result has this dtype.
    """

    def register(function: _KeepMeaning) -> _KeepMeaning:
        MEANINGS[function.__name__] = MeaningRewrite(function, tuple(f"pd_op.{o}" for o in operators), only_for)
        return function

    return register


def _listed_in(table: dict[str, _Function]) -> Callable[[_Function], _Function]:
    return lambda function: table.setdefault(function.__name__, function)


replacement = _listed_in(REPLACEMENTS)
"""The function gives the results of an operator in terms of the operators of the end release."""
derived_operand = _listed_in(DERIVED_OPERANDS)
"""The function finds the value for an operand that an operator has gained."""
derived_attribute = _listed_in(DERIVED_ATTRIBUTES)
"""The function says what an operator without the attribute behaves as if it held."""
