"""A rule is listed under the legacy operators that it translates."""

from __future__ import annotations

from collections.abc import Callable

from pirlib.legacy.call import Call

Rule = Callable[[Call], None]
"""Reads the operator's inputs and attributes, emits PIR, and writes its outputs; or raises `Blocker`."""

RULES: dict[str, Rule] = {}


def rule(*types: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(types, function))
        return function

    return register
