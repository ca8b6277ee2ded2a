"""How the transforms of one job find each other.

Users chain them, with steps of their own in between, so only models and records flow along the chain. All else (the
files between the models, what was left behind, the options) is noted on a transform's result, and found upstream.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

from pipelines.work.preflight import Input, Work

T = TypeVar("T")
_NOTE = "pirfleet_note"


class Searched(NamedTuple):
    """What `FindModels` knows beside its models."""

    source: Input
    loose_files: Any
    left_behind: Any


class Worked(NamedTuple):
    """What `ConvertModels` and `AuditModels` know beside their records."""

    work: Work
    remarks: list[Any]
    """PCollections of `LeftBehind` and `StaleModel`, packed by path."""


def noted(pcollection: Any, note: Searched | Worked) -> Any:
    setattr(pcollection, _NOTE, note)
    return pcollection


def nearest(kind: type[T], pcollection: Any) -> list[T]:
    """Return the first note of this kind on each way upstream."""
    notes = []
    seen = set()
    pending = [pcollection]
    while pending:
        current = pending.pop()
        if id(current) in seen:
            continue
        seen.add(id(current))
        if isinstance(note := getattr(current, _NOTE, None), kind):
            notes.append(note)
        elif producer := getattr(current, "producer", None):
            pending += producer.inputs
    return notes
