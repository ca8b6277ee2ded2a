"""A rule is listed under the PIR operators that it translates."""

from __future__ import annotations

from collections.abc import Callable

from pirlib.legacy.from_pir.source import Source

Rule = Callable[[Source], None]
"""Emits legacy operators, and gives each result its variables; or raises `Blocker`."""

RULES: dict[str, Rule] = {}


def rule(*operators: str) -> Callable[[Rule], Rule]:
    """Names go without `pd_op.`. A rule serves an operator's in-place twin too."""

    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(operators, function))
        return function

    return register
