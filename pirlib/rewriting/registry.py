"""The functions that patches and rules name. A decorator lists each, and a name that is taken is an error."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, TypeVar

from pirlib.ir.attributes import Attribute
from pirlib.ir.nodes import Operand, Operation
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import Match
from pirlib.rewriting.site import Site
from pirlib.targets.release import Release

_Function = TypeVar("_Function", bound=Callable[..., Any])
Formula = Callable[[Site], Tensor | Sequence[Tensor | None]]


class Registry(dict[str, _Function]):
    _names: ClassVar[set[str]] = set()

    def add(self, function: _Function) -> _Function:
        """List it under its own name, which no function of any kind may have yet."""
        if function.__name__ in self._names:
            raise ValueError(f"there are two functions named {function.__name__}")
        self._names.add(function.__name__)
        self[function.__name__] = function
        return function

    def under(self, *operators: str) -> Callable[[_Function], _Function]:
        def register(function: _Function) -> _Function:
            if taken := self.keys() & operators:
                raise ValueError(f"there are two functions for {min(taken)}")
            self.update(dict.fromkeys(operators, function))
            return function

        return register


CONDITIONS: Registry[Callable[[Match], bool]] = Registry()
MODEL_CONDITIONS: Registry[Callable[[Editor, str | None], bool]] = Registry()
GROUPS: Registry[Callable[[Editor, Release], Iterable[Operation]]] = Registry()
REWRITES: Registry[Formula] = Registry()
DECOMPOSITIONS: Registry[Formula] = Registry()
WRAPPERS: set[str] = set()
CURES: Registry[Callable[[CureSite], None]] = Registry()
MEANINGS: Registry[Callable[[Site], bool]] = Registry()
DERIVED_OPERANDS: Registry[Callable[[Operation, Editor], Operand]] = Registry()
DERIVED_ATTRIBUTES: Registry[Callable[[Operation, Editor], Attribute]] = Registry()

condition = CONDITIONS.add
"""Says whether a rule holds at an operation."""
model_condition = MODEL_CONDITIONS.add
"""Says whether a rule holds for a program, given the name of its file if that is known."""
group = GROUPS.add
"""Finds the operations that a rule is about, where no list of names would."""
rewrite = REWRITES.add
"""Gives the results of an operation in other words, or raises `Refusal`."""
cure = CURES.add
"""Wraps an operation's operands or results in marked operators, so that its rule no longer holds."""
meaning = MEANINGS.add
"""Keeps the results that an operation had in the start release, or warns. Says whether it changed anything."""
derived_operand = DERIVED_OPERANDS.add
"""Finds the value for an operand that an operator has gained."""
derived_attribute = DERIVED_ATTRIBUTES.add
"""Says what an operator without the attribute behaves as if it held."""


def decomposes(*operators: str) -> Callable[[Formula], Formula]:
    """A rewrite that serves every target which lacks one of these operators."""
    return lambda formula: DECOMPOSITIONS.under(*operators)(rewrite(formula))


def wrapper(formula: Formula) -> Formula:
    """A rewrite that keeps the operator, and mends what is around it. Its rule does not count for what it emits."""
    WRAPPERS.add(formula.__name__)
    return rewrite(formula)


def import_all(package: str, path: Iterable[str]) -> None:
    """Run the decorators of every module in a package."""
    for module in pkgutil.iter_modules(path):
        importlib.import_module(f"{package}.{module.name}")
