"""Fit remedies and cures to the page, which gives each model one real command in place of a pattern for one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from pipelines.report.records import Record
from pirlib import Code, Diagnostic, Status
from pirlib.hazards.rules import known_hazards
from pirlib.targets.releases import shipped_releases

_CONVERT = re.compile(r"Run `pirfleet convert INPUT OUTPUT[^`]*`[^.]*\.")
_CURE = "cure "
_NO_HAZARDS = frozenset(Code)


class Cure(NamedTuple):
    code: str
    operator: str
    targets: tuple[str, ...]
    """Those that need it. Empty means all."""


def remedy_of(diagnostic: Diagnostic, record: Record) -> str:
    if record.status is Status.CONVERTED and _CONVERT.match(diagnostic.remedy):
        return "The conversion took care of this."
    return _without_the_pattern(diagnostic.remedy)


@lru_cache(maxsize=1024)
def _without_the_pattern(remedy: str) -> str:
    return _CONVERT.sub("Converting takes care of this.", remedy)


def cures_of(record: Record) -> Iterator[Cure]:
    """Yield the cures that a conversion made, or that an audit found it would make."""
    for change in record.changes:
        if change.step.startswith(_CURE):
            yield Cure(change.step.removeprefix(_CURE), change.operator, ())
    for d in record.diagnostics:
        if d.code not in _NO_HAZARDS and _CONVERT.match(d.remedy):
            yield Cure(d.code, d.operator or "", tuple(d.releases))


@cache
def cause_of_hazard(code: str) -> str:
    """Empty for one that only a user's own catalog has."""
    return next((hazard.cause for hazard in known_hazards(shipped_releases()) if hazard.code == code), "")
