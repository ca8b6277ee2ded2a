"""The one loop: rewrite where rules hold, round by round, until nothing more can be helped."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from pirlib.diagnostics.findings import FormatError
from pirlib.ir.nodes import Operation
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.marks import CureSite
from pirlib.rewriting.matching import MISFITS, is_damaged
from pirlib.rewriting.registry import CURES, REWRITES, WRAPPERS
from pirlib.rewriting.site import Site
from pirlib.rules.matcher import Hit
from pirlib.targets.release import Release


class Applied(NamedTuple):
    rewritten: list[Hit]
    remaining: dict[Hit, str]
    """Each with the reason why its rewrite did not apply, if it gave one."""


def apply_rules(
    editor: Editor, release: Release, search: Callable[[], list[Hit]], tidy: Callable[[list[Operation]], None]
) -> Applied:
    """An operation takes one rewrite a round, and what that emits is searched in turn. `tidy` gets each round's own."""
    rewritten: list[Hit] = []
    refusals: dict[Hit, str] = {}
    # The rewrites by which an operation came to be. None is used twice on one operator, so the rounds end.
    lineages: dict[Operation, frozenset[tuple[str, str]]] = {}
    while True:
        remaining = {}
        built: dict[Operation, list[Operation]] = {}
        for hit in search():
            op, name = hit.op, hit.rule.rewrite
            if op is None or name is None or hit in refusals:
                remaining[hit] = refusals.get(hit, "")
            elif (op.name, name) in (lineage := lineages.get(op, frozenset())):
                remaining |= {} if name in WRAPPERS else {hit: ""}
            elif op not in built and not _must_wait(op, name, built):
                try:
                    built[op] = _rewritten(op, name, editor, release)
                except (Refusal, FormatError) as refusal:
                    remaining[hit] = refusals[hit] = refusal.problem.message
                except Exception as error:
                    if not isinstance(error, MISFITS) and not is_damaged(editor, release):
                        raise
                    remaining[hit] = refusals[hit] = "its attributes contradict its shapes"
                else:
                    lineages.update(dict.fromkeys(built[op], lineage | {(op.name, name)}))
                    rewritten.append(hit)
        if not built:
            return Applied(rewritten, remaining)
        editor.end_step()
        tidy([new for old, ops in built.items() for new in ops if new is not old])


def _must_wait(op: Operation, name: str, built: dict[Operation, list[Operation]]) -> bool:
    """The formula for a branch or a loop edits its blocks, so what is in them has to be settled."""
    return bool(op.regions) and name in REWRITES and not all(other.regions for other in built)


def _rewritten(op: Operation, name: str, editor: Editor, release: Release) -> list[Operation]:
    if name in CURES:
        around = CureSite(op, editor, release, name)
        CURES[name](around)
        around.finish()
        return around.ops
    site = Site(op, editor, release, release)
    site.replace(REWRITES[name](site))
    return site.ops + site.nested
