"""The groups, conditions and cures that `hazards.yaml` names. A decorator lists a function under its own name."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from pirlib.hazards.marks import CureSite
from pirlib.ir.nodes import Operation
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.matching import Match
from pirlib.targets.release import Release

Condition = Callable[[Match], bool]
ModelCondition = Callable[[Editor, str | None], bool]
Group = Callable[[Editor, Release], Iterable[Operation]]
Cure = Callable[[CureSite], None]

CONDITIONS: dict[str, Condition] = {}
LOCAL_CONDITIONS: set[str] = set()
MODEL_CONDITIONS: dict[str, ModelCondition] = {}
GROUPS: dict[str, Group] = {}
CURES: dict[str, Cure] = {}


def condition(function: Condition) -> Condition:
    """The function says whether the fault strikes at an operation. Each was narrowed against real Paddle."""
    return CONDITIONS.setdefault(function.__name__, function)


def local_condition(function: Condition) -> Condition:
    """A condition on the attributes, and on which operands are given. It is asked once for all that are alike."""
    LOCAL_CONDITIONS.add(function.__name__)
    return condition(function)


def model_condition(function: ModelCondition) -> ModelCondition:
    """The function says whether the fault strikes a program, given the name of its file if that is known."""
    return MODEL_CONDITIONS.setdefault(function.__name__, function)


def group(function: Group) -> Group:
    """The function finds the operations that a rule is about, where no list of names would."""
    return GROUPS.setdefault(function.__name__, function)


def cure(function: Cure) -> Cure:
    """The function wraps an operation's operands or results, so that its rule no longer matches."""
    return CURES.setdefault(function.__name__, function)
