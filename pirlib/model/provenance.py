"""Work out which releases could have saved a program. The stamp narrows it down, and the operators decide."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, Problem, inexact
from pirlib.ir.nodes import Operation
from pirlib.memo import Memo
from pirlib.patch.actions.operators import Meaning
from pirlib.patch.catalog import Catalog
from pirlib.rewrites.backward_slices import BETA, Sign, signs_in
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.steps import Step, apply_steps
from pirlib.targets.release import Release, span
from pirlib.targets.releases import Releases
from pirlib.verifier.forms import Form, fits, weigh

NIGHTLY = 0


class Witness(NamedTuple):
    """Operations of one form that releases declare differently, and the releases that would write it so."""

    form: Form
    ops: list[Operation]
    savers: list[Release]


class Provenance(NamedTuple):
    file_version: int
    candidates: list[Release]
    """Oldest first. Empty only if the stamp is too new."""
    witnesses: list[Witness]
    notes: list[Problem]
    is_claimed: bool
    """Whether the user named a source."""
    doubts: tuple[Finding, ...] = ()
    """Warnings that hold for any target, because the candidates disagree."""
    earliest: Release | None = None
    """The oldest release that nothing rules out. A pre-release is a candidate only if the file shows one."""
    open_changes: frozenset[tuple[str, str]] = frozenset()
    """The patch and operator of each change of meaning that the file may lie on either side of."""

    def leaves_open(self, step: Step) -> bool:
        return isinstance(step.action, Meaning) and (step.patch, step.operator) in self.open_changes

    @property
    def source(self) -> Release:
        """The newest candidate: a downgrade from it passes every kernel that the program might rely on."""
        return self.candidates[-1]

    def foreign_ops(self, source: Release) -> dict[Operation, Release | None]:
        """Map each operation that `source` cannot have saved to the nearest release that can, if any."""
        return {
            op: min(savers, key=lambda release: abs(release.index - source.index), default=None)
            for _, ops, savers in self.witnesses
            if source not in savers
            for op in ops
        }


def find_source(editor: Editor, catalog: Catalog, claimed: Release | None) -> Provenance:
    """`claimed` is the user's word. It counts wherever the stamp and the operators leave room for doubt."""
    version = editor.program.version
    releases = catalog.releases
    may_be_early = version <= releases.oldest.file_version
    possible = releases.sources if may_be_early else list(releases)
    witnesses = _witnesses(editor, catalog, possible)
    # An operation that fits no release is damaged, and says nothing about the program's age.
    votes = [witness.savers for witness in witnesses if witness.savers]
    signs = list(signs_in(editor, releases.oldest)) if may_be_early else []
    beta = releases.named(BETA)
    votes += _votes_of_slices({sign for sign, _ in signs}, beta, possible, is_beta_shown=[beta] in votes)
    candidates, notes = _candidates(version, votes, possible, claimed)
    provenance = Provenance(version, candidates, witnesses, notes, is_claimed=claimed is not None)
    if beta in candidates and len(candidates) > 1:
        provenance = _with_open_slices(provenance, beta, signs, editor)
    earliest = min(provenance.candidates, default=None)
    provenance = provenance._replace(candidates=_preferred(provenance.candidates), earliest=earliest)
    return _with_doubts(provenance, editor, catalog) if len(provenance.candidates) > 1 else provenance


def translated(editor: Editor, catalog: Catalog) -> Provenance:
    """A legacy program joins the line at the oldest target."""
    oldest = catalog.releases.oldest
    witnesses = _witnesses(editor, catalog, list(catalog.releases))
    return Provenance(oldest.file_version, [oldest], witnesses, [], is_claimed=False)


def _votes_of_slices(
    signs: set[Sign], beta: Release, possible: list[Release], *, is_beta_shown: bool
) -> list[list[Release]]:
    if Sign.BETA in signs:
        return [[beta]]
    if Sign.LATER in signs or (Sign.LIKELY_LATER in signs and Sign.LIKELY_BETA not in signs and not is_beta_shown):
        return [[release for release in possible if release is not beta]]
    return []


def _with_open_slices(
    provenance: Provenance, beta: Release, signs: list[tuple[Sign, Operation]], editor: Editor
) -> Provenance:
    """Read the slices as the likelier release means them, and say so."""
    later = _preferred(provenance.candidates)[0]
    if ops := [op for sign, op in signs if sign is Sign.LIKELY_BETA]:
        is_mixed = any(sign is Sign.LIKELY_LATER for sign, _ in signs)
        reader = later if is_mixed else beta
        message = f"it slices backwards to -1, which is read as {reader} means it; only {beta} takes anything there"
        problem = Problem(Code.RESULTS_DIFFER, message)
        provenance = provenance if is_mixed else provenance._replace(candidates=[beta])
    else:
        ops = [op for _, op in signs]
        problem = Problem(Code.BETA_SLICE, f"it may slice backwards past the first element, and is read as in {later}")
    remedy = f"Name the release that saved it with `--from {beta}` or `--from {later}`."
    doubt = structs.replace(problem.finding(), remedy=remedy)
    return provenance._replace(doubts=tuple(editor.locator.at(op, doubt) for op in dict.fromkeys(ops)))


def _witnesses(editor: Editor, catalog: Catalog, possible: list[Release]) -> list[Witness]:
    forms: dict[Form, list[Operation]] = defaultdict(list)
    for name in filter(catalog.versioned_operators.__contains__, editor.index):
        for op in editor.index[name]:
            forms[Form.untyped(op)].append(op)
    savers = _savers_among(catalog.releases)
    return [Witness(form, ops, [r for r in savers[form] if r in possible]) for form, ops in forms.items()]


@cache
def _savers_among(releases: Releases) -> Memo[Form, list[Release]]:
    def savers(form: Form) -> list[Release]:
        """A release accepts attributes that it does not declare, but never writes them."""
        undeclared = {
            release: len(form.own_attribute_names() - {slot.name for slot in release.signatures[form.name].attributes})
            for release in releases.sources
            if fits(form, release)
        }
        return [release for release, count in undeclared.items() if count == min(undeclared.values())]

    return Memo(savers, weigh)


def _candidates(
    version: int, votes: list[list[Release]], possible: list[Release], claimed: Release | None
) -> tuple[list[Release], list[Problem]]:
    fitting = [release for release in possible if all(release in savers for savers in votes)]
    stamped = [release for release in possible if release.file_version == version]

    if agreed := [release for release in stamped if release in fitting]:
        if claimed is None or claimed in agreed:
            return [claimed] if claimed else agreed, []
        return agreed, [
            Problem(Code.SOURCE_NOT_USED, f"the stamp and the operators say {_span(agreed)}, not {claimed}")
        ]
    newest = max(possible, key=lambda release: (release.file_version, release))
    if version > newest.file_version and claimed is None:
        known = f"Paddle {newest} writes {newest.file_version}"
        return [], [Problem(Code.TOO_NEW, f"file version {version} is newer than any known: {known}")]

    evidence = f"the operators fit {_span(fitting)}" if fitting else "the operators come from several releases"
    if version == NIGHTLY:
        note = Problem(Code.NIGHTLY_BUILD, f"a nightly build saved the file, so its release is inferred: {evidence}")
    else:
        note = Problem(
            Code.STAMP_CONTRADICTED, f"the stamp, file version {version}, contradicts the operators: {evidence}"
        )
    if claimed:
        return [claimed], [note]
    # Half-patched, as Paddle's own load-then-save leaves a file: the stamp speaks for most of it.
    best = max(_preferred(stamped or possible), key=lambda release: sum(release in savers for savers in votes))
    return fitting or [best], [note]


def _preferred(releases: list[Release]) -> list[Release]:
    return [release for release in releases if not release.is_prerelease] or releases


def _span(releases: list[Release]) -> str:
    return span(_preferred(releases))


def _with_doubts(provenance: Provenance, editor: Editor, catalog: Catalog) -> Provenance:
    """Several candidates are harmless unless an operator of this program means different things in them."""
    candidates = provenance.candidates
    foreign = provenance.foreign_ops(candidates[0])
    # A user's step that changes what both ends of its patch accept can only be about a meaning.
    own = {release.name for release in candidates if not release.is_shipped}
    plan = catalog.plan(candidates[0], candidates[-1])
    steps = [step for step in plan if step.action.changes_meaning or step.patch in own]
    apply_steps(steps, editor, lambda op: op not in foreign)
    changes = [(change.release, change.operator) for change in editor.changes()]
    provenance = provenance._replace(doubts=(*provenance.doubts, *inexact(editor.findings)))
    editor.rollback()
    if not changes:
        return provenance
    operators = dict.fromkeys(operator for _, operator in changes)
    disagreement = f"{span(candidates)} could have saved the file, and they differ on"
    if own or any(release.file_version != provenance.file_version for release in candidates):
        refusal = Problem(Code.AMBIGUOUS_SOURCE, f"{disagreement} {', '.join(operators)}")
        return provenance._replace(notes=[*provenance.notes, refusal])
    # Nothing is amiss with a file that a release saved and stamped, so it is not refused.
    problem = Problem(Code.RESULTS_DIFFER, f"{disagreement} this operator, which is left as it is")
    doubt = structs.replace(problem.finding(), remedy=Code.AMBIGUOUS_SOURCE.remedy)
    doubts = [editor.locator.at(op, doubt) for operator in operators for op in editor.find(operator)]
    return provenance._replace(doubts=(*provenance.doubts, *doubts), open_changes=frozenset(changes))
