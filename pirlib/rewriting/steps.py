"""A step is one action on one kind of operator. Every action has an inverse."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import ClassVar

from msgspec import Struct

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import FormatError
from pirlib.ir.nodes import Operation
from pirlib.rewriting.editor import EVERY_OPERATOR, Editor, Refusal


class Action(Struct, frozen=True):
    """What a step does. `str` names it for the report."""

    changes_meaning: ClassVar[bool] = False
    """Whether it concerns what an operator computes, not how it is declared."""

    def apply(self, op: Operation, editor: Editor) -> bool:
        """Edit `op` if what it holds calls for it, and say whether it did. May raise `Refusal`."""
        raise NotImplementedError

    def inverse(self) -> Action:
        return Irreversible(self)

    def may_have_changed(self, op: Operation) -> bool:
        """Say whether `op` could be a result of this action."""
        return True

    def is_about(self, op: Operation) -> bool:
        """Say whether `op` has what this action names, whether or not that needs a change."""
        return self.may_have_changed(op)

    def selector(self, operator: str) -> str:
        """Name the operators that this action takes, given those of the action that it undoes."""
        return operator


class Irreversible(Action, frozen=True):
    action: Action

    def apply(self, op: Operation, editor: Editor) -> bool:
        if not self.may_have_changed(op):
            return False
        raise Refusal(f"cannot undo '{self.action}': the patch does not say what was there", Code.IRREVERSIBLE)

    def inverse(self) -> Action:
        return self.action

    def may_have_changed(self, op: Operation) -> bool:
        return self.action.may_have_changed(op)

    def __str__(self) -> str:
        return f"undo {self.action}"


class Step(Struct, frozen=True):
    operator: str
    action: Action
    patch: str
    """The release whose patch holds the step, or the file name of a user's patch."""
    written_at: str = ""
    """The file and line."""
    native_since: str | None = None
    """The first release whose own loader applies the step to older files."""
    entry: str = ""
    """How the report names a step of a user's patch."""

    def inverse(self) -> Step:
        action = self.action.inverse()
        return Step(action.selector(self.operator), action, self.patch, self.written_at, entry=self.entry)


def inverted(steps: Sequence[Step]) -> list[Step]:
    return [step.inverse() for step in reversed(steps)]


def apply_steps(steps: Iterable[Step], editor: Editor, takes: Callable[[Operation], bool] | None = None) -> None:
    """Apply the steps in order. A refusal is recorded, and the rest go on.

    `takes` picks the operations of the file that the steps are for; what has replaced one counts as it.
    """
    for step in steps:
        if step.operator not in editor.index and step.operator != EVERY_OPERATOR:
            continue
        ops = editor.find(step.operator)
        changed = apply_step(step, editor, [op for op in ops if takes(editor.original(op))] if takes else ops)
        if step.entry and (changed or _selects(step, editor)):
            editor.matched_entries.add(step.entry)
        if changed:
            editor.changed[step.patch, step.operator, str(step.action)] += changed
            if step.action.changes_meaning:
                editor.meaning_changed.append(step.operator)


def apply_step(step: Step, editor: Editor, ops: Iterable[Operation]) -> int:
    """Return how many of the operations the step changed."""
    changed = 0
    for op in ops:
        try:
            changed += step.action.apply(op, editor)
        except (Refusal, FormatError) as error:
            editor.report(op, error.problem)
    editor.end_step()
    return changed


def _selects(step: Step, editor: Editor) -> bool:
    """A step matches an operation that has what it is about, even if that needs no change."""
    with suppress(FormatError):
        return step.operator != EVERY_OPERATOR and any(map(step.action.is_about, editor.find(step.operator)))
    return True
