"""Find where rules hold in one program.

Most operations fail a guard by what they show alone: their attributes, and the names of their producers.
So each guard is tried once on each distinct form, with nothing around it, and only the others are looked at in place.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, NoReturn, cast

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import FormatError
from pirlib.ir.nodes import Operation
from pirlib.ir.shortcuts import Likeness, alike, reading
from pirlib.memo import BoundedDict
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.marks import is_bypassed
from pirlib.rewriting.matching import MISFITS, Match, is_damaged
from pirlib.rewriting.registry import GROUPS, MODEL_CONDITIONS
from pirlib.rules.rule import Rule
from pirlib.targets.release import Release
from pirlib.verifier.forms import op_fits

_MISFIT = Rule(fault="cannot run it, because its attributes contradict its shapes", otherwise=Code.UNSUPPORTED_FORM)

_tried_forms: BoundedDict[tuple[Rule, Likeness], frozenset[str] | None] = BoundedDict(lambda key: len(key[1][1]))


class Hit(NamedTuple):
    """A rule that holds at one operation, or for the whole model."""

    rule: Rule
    op: Operation | None = None


class Matcher:
    """What is damaged in the program is left to the verifier."""

    def __init__(self, editor: Editor, file_name: str | None) -> None:
        self.editor = editor
        self._file_name = file_name
        self._as_loaded = editor.index
        self._known: dict[Rule, list[Hit]] = {}
        """An audit asks for each target, and most moves only retype attributes. So hits in that program are kept."""

    def search(self, rules: Iterable[Rule], release: Release) -> list[Hit]:
        """The program must be one for `release`. The hits are in the order of the rules."""
        editor = self.editor
        known = self._known if editor.index is self._as_loaded else {}
        present = editor.index.keys()
        hits = []
        for rule in rules:
            if rule.operators and present.isdisjoint(rule.operators):
                continue
            if rule.dtypes and not (rule.operators or rule.among) and rule.dtypes.isdisjoint(editor.dtypes):
                continue
            if rule.when and rule.when in MODEL_CONDITIONS:
                hits += [Hit(rule)] * MODEL_CONDITIONS[rule.when](editor, self._file_name)
            elif rule.among:  # A group can have other members in another release.
                members = (op for op in GROUPS[rule.among](editor, release) if op.name not in rule.spared)
                hits += self._among([op for op in members if op.name in (rule.operators or [op.name])], rule, release)
            else:
                if rule not in known:
                    names = rule.operators or [name for name in present if name not in rule.spared]
                    suspects = [op for name in names if name in present for op in self._suspects(rule, name)]
                    known[rule] = self._among(suspects, rule, release)
                hits += known[rule]
        return hits

    def _suspects(self, rule: Rule, operator: str) -> list[Operation]:
        editor = self.editor
        ops = editor.index[operator]
        if producers := _tried_without_an_operation(rule):
            return self._fed_by(producers, ops)
        suspects: list[Operation] = []
        for likeness, group in editor.analysis(_by_likeness, operator).items():
            try:
                producers = _tried_forms[rule, likeness]
            except KeyError:
                producers = _tried_forms.remember((rule, likeness), _tried_alone(rule, group[0]))
            suspects += group if producers is None else self._fed_by(producers, group)
        return list(filter(set(suspects).__contains__, ops)) if suspects else []

    def _fed_by(self, producers: frozenset[str], ops: list[Operation]) -> list[Operation]:
        ids = () if producers.isdisjoint(self.editor.index) else self.editor.analysis(_results_of, producers)
        return reading(ops, ids) if ids else []

    def _among(self, ops: list[Operation], rule: Rule, release: Release) -> list[Hit]:
        guards = list(rule.guards()) if ops else []
        hits = []
        for op in ops:
            match = Match(op, self.editor, release)
            try:
                for guard in guards:
                    if not guard(match):
                        break
                else:
                    hits += [Hit(rule, op)] * (op_fits(op, release) and not is_bypassed(op))
            except FormatError:
                continue
            except Exception as error:
                if self.editor.analysis(is_damaged, release):
                    continue
                if not isinstance(error, MISFITS):
                    raise
                hits += [Hit(_MISFIT, op)] * (not rule.dtypes or match.main_dtype() in rule.dtypes)
        return hits


def _by_likeness(editor: Editor, operator: str) -> dict[Likeness, list[Operation]]:
    return alike(editor.index[operator])


def _results_of(editor: Editor, operators: frozenset[str]) -> set[int]:
    return {result.id for name in operators for op in editor.find(name) for result in op.results}


class _Unknown:
    """Whatever is asked of it, the guard cannot be settled without the program."""

    def __getattr__(self, name: str) -> NoReturn:
        raise LookupError(name)


class _Alone(_Unknown, Match):
    """An operation without its program. It notes the producers that it is asked for, and has none."""

    def __init__(self, op: Operation | None) -> None:
        self.asked_for: set[str] = set()
        if op:
            self.op = cast(Operation, _Bare(op))

    def __getitem__(self, attribute: str) -> Any:
        return self.op.attributes[attribute].unwrap()

    def made_by(self, operand: int, *names: str) -> None:
        self.asked_for.update(names)


class _Bare(_Unknown):
    """What all operations of one likeness have in common."""

    def __init__(self, op: Operation) -> None:
        self.name, self.attributes, self.operands = op.name, op.attributes, op.operands


def _tried_alone(rule: Rule, op: Operation | None) -> frozenset[str] | None:
    """Return the operators of which the rule needs one to give an operand, or None if it may hold without."""
    for guard in rule.guards():
        alone = _Alone(op)
        with suppress(Exception):  # It looks further, or the operation is damaged.
            if not guard(alone):
                return frozenset(alone.asked_for)
    return None


@cache
def _tried_without_an_operation(rule: Rule) -> frozenset[str] | None:
    return _tried_alone(rule, None)
