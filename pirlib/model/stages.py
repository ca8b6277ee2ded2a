"""The stages that a model goes through, in a conversion and in an audit alike.

    load:   read and repair, or translate -> undo cures -> narrow what is too wide -> find the source
    adapt:  move -> cure, or for a target with less than its release: move -> lower -> translate back

A conversion then writes the program, loads it again and verifies it. An audit rolls it back for the next target.
"""

from __future__ import annotations

from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, Problem, errors
from pirlib.ir.locations import Locator
from pirlib.ir.nodes import Operation
from pirlib.model.files import ModelFiles
from pirlib.model.newer_paddle import Novelties, take_in
from pirlib.model.outcome import Origin
from pirlib.model.provenance import Provenance, find_source, translated
from pirlib.model.reading import Legacy, read
from pirlib.model.route import route
from pirlib.patch.catalog import Catalog
from pirlib.patch.chain import PatchChain
from pirlib.rewrites.predictor.kernels import in_float64
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.marks import Cured, seal, undo_cures
from pirlib.rewriting.steps import apply_step, apply_steps
from pirlib.rules.applying import Applied, apply_rules
from pirlib.rules.hazards import finding_of, known_hazards, rules_for
from pirlib.rules.matcher import Hit, Matcher
from pirlib.rules.rule import Rule
from pirlib.serde import weights
from pirlib.serde.legacy_program import LegacyProgram
from pirlib.targets.release import Release
from pirlib.targets.target import Target
from pirlib.verifier.survey import Survey


class Model(NamedTuple):
    """A program that is ready to be adapted to any target. Its editor can bring it back to this state."""

    catalog: Catalog
    editor: Editor
    matcher: Matcher
    repairs: list[Problem]
    """Defects of the file that keep every release from running it. The program is free of them."""
    had_cures: Cured
    """The cures that the file holds. The program is free of them too."""
    provenance: Provenance
    legacy: Legacy | None
    novelties: Novelties

    @property
    def origin(self) -> Origin:
        if self.legacy:
            return Origin(None, self.legacy.releases, self.legacy.version)
        return Origin(self.provenance.file_version, [release.name for release in self.provenance.candidates], None)

    @property
    def notes(self) -> list[Finding]:
        """What there is to say about the source. After an error here, the model cannot be adapted."""
        return [note.finding() for note in self.provenance.notes]

    def finding_at(self, hit: Hit, locator: Locator) -> Finding:
        finding = finding_of(hit.rule, self.catalog.releases)
        return locator.at(hit.op, finding) if hit.op else finding


class Adaptation(NamedTuple):
    findings: list[Finding]
    """The refusals and warnings of the steps, and notes on outputs that will move."""
    new_cures: list[Hit]
    """The hazards that were cured, and against which the file held no cure."""
    spent_cures: Cured
    """The cures that the file held, and that the target does not need."""
    hazards: list[Hit]
    """Those that remain."""
    lowered: list[Finding] = []
    """What the target lacked or got wrong in the file, and now has in other words."""
    translation: LegacyProgram | None = None
    """For a target that reads the legacy format."""


def load(data: bytes, files: ModelFiles | None, catalog: Catalog, claimed_source: Release | None) -> Model:
    """Raise `FormatError` if `data` is no program, and `UntranslatableError` if it cannot become one."""
    program, defects, legacy = read(data, files, catalog.releases)
    editor = Editor(program)
    had_cures = undo_cures(editor)
    novelties = take_in(editor, catalog.releases)
    if novelties.narrowing:
        defects = [*defects, Problem(Code.NEWER_PADDLE, "an attribute is wider than any known release reads")]
    editor.commit()
    # A translation has a known source, and is written under a name of its own.
    provenance = translated(editor, catalog) if legacy else find_source(editor, catalog, claimed_source)
    matcher = Matcher(editor, files.program_name if files and not legacy else None)
    return Model(catalog, editor, matcher, defects, had_cures, provenance, legacy, novelties)


def adapt(model: Model, target: Target, own_patches: PatchChain | None = None) -> Adaptation:
    """Edit the program for the target. A refusal does not stop the move, but leaves nothing worth curing."""
    if not target.is_paddle3:
        return _adapt_to_less(model, target, own_patches)
    editor = model.editor
    source = model.provenance.source
    rules = rules_for(model.catalog.releases, source, target, model.provenance.earliest)
    silent = _silent_at_source(model, target)
    only_at_source = model.matcher.search([rule for rule in silent if rule not in rules], source)

    findings = model.legacy.findings.copy() if model.legacy else []
    findings += move(model, target.release, own_patches)
    if errors(findings):
        return Adaptation(findings, [], frozenset(), [])
    cured, remaining = cure(model, target.release, rules)

    def cure_of(hit: Hit) -> tuple[Operation | None, str | None]:
        return hit.op and editor.original(hit.op), hit.rule.rewrite

    new_cures = [hit for hit in cured if cure_of(hit) not in model.had_cures]
    for hit in only_at_source + new_cures:
        # What a rewrite brought in was never served.
        if hit.rule in silent and hit.op and editor.original(hit.op) is hit.op and cure_of(hit) not in model.had_cures:
            findings.append(editor.locator.at(hit.op, _outputs_move(hit.rule, source.name)))
    widened = {op.name: op for rule, op in reversed(cured) if op and rule.rewrite == in_float64.__name__}
    note = Problem(Code.CURED_IN_FLOAT64, "its cure casts to float64")
    findings += [editor.locator.at(op, note) for op in widened.values()]
    return Adaptation(findings, new_cures, model.had_cures - set(map(cure_of, cured)), list(remaining))


def _outputs_move(rule: Rule, release: str) -> Problem:
    message = f"the predictor of Paddle {release} can get this wrong ({rule.otherwise})"
    return Problem(Code.OUTPUTS_MOVE, message, "will serve the right outputs, which may be other ones")


def _silent_at_source(model: Model, target: Target) -> list[Rule]:
    """Return the rules by which the source release, run in the target's way, gives wrong values without a word."""
    if model.legacy:  # They were measured in Paddle 3.
        return []
    releases, source = model.catalog.releases, model.provenance.source
    hazards = known_hazards(releases)
    rules = rules_for(releases, source, target._replace(name=source.name, release=source))
    return [rule for rule in rules if hazards[rule.otherwise].silent]


def cure(model: Model, release: Release, rules: list[Rule]) -> Applied:
    """Cures are written for Paddle's own releases. For a fork, its patch then brings what they add into its form."""
    editor = model.editor

    def tidy(built: list[Operation]) -> None:
        for step in model.catalog.plan(release.stock, release):
            apply_step(step, editor, [op for op in built if op.name == step.operator])
        for op in built:
            seal(op)

    editor.restart_ids()  # The same program gets the same cures, however it was arrived at.
    return apply_rules(editor, release.stock, lambda: model.matcher.search(rules, release), tidy)


def _adapt_to_less(model: Model, target: Target, own_patches: PatchChain | None) -> Adaptation:
    """The cures are for Paddle 3's predictor, so such a target gets none."""
    from pirlib.legacy.from_pir import translate_back  # Most runs need neither package.
    from pirlib.rules.lowering import lower, predictor_faults

    editor = model.editor
    releases = model.catalog.releases
    findings = model.legacy.findings.copy() if model.legacy else []
    findings += move(model, target.release, own_patches)
    # Both stages rely on a sound program. What is wrong with this one is for the verifier to say.
    if errors(findings + Survey(editor.program, editor.locator).findings(target.release)):
        return Adaptation(findings, [], frozenset(), [])
    rules = rules_for(releases, model.provenance.source, target, model.provenance.earliest)
    hazards = model.matcher.search(rules, target.release)
    for rule, op in predictor_faults(model.matcher, model.catalog, target) if model.legacy else ():
        if op and rule.rewrite and known_hazards(releases)[rule.otherwise].silent:
            findings.append(editor.locator.at(op, _outputs_move(rule, target.release_name)))
    editor.findings = []
    lowered = lower(model.matcher, model.catalog, target)
    translation = translate_back(editor, releases, target) if target.is_legacy and not errors(editor.findings) else None
    return Adaptation(findings + editor.findings, [], model.had_cures, hazards, lowered, translation)


def move(model: Model, release: Release, own_patches: PatchChain | None = None) -> list[Finding]:
    editor = model.editor
    # The shipped patches never touch a parameter.
    records = _weight_records(editor) if own_patches else None
    for leg in route(model.catalog, model.provenance, release, own_patches):
        apply_steps(leg.steps, editor, leg.takes)
    found = set(editor.findings)
    findings = editor.findings + [doubt for doubt in model.provenance.doubts if doubt not in found]
    findings += model.novelties.findings(editor)
    if release.is_learnt:
        findings.append(Problem(Code.LEARNT_TARGET, "", "was learnt from an interpreter").finding())
    if own_patches and records != _weight_records(editor):
        message = "after the patches, the parameters no longer match the records of the weights file in name order"
        findings.append(Problem(Code.WEIGHTS_REORDERED, message).finding())
    return findings


def _weight_records(editor: Editor) -> dict[Operation, int]:
    """Map each stored parameter to the number of the record that Paddle will give it."""
    holders = [op for name in weights.HOLDERS for op in editor.find(name)]
    names = {op: name for op in holders if (name := weights.stored_name(op)) is not None}
    numbers = {name: number for number, name in enumerate(sorted(set(names.values())))}
    return {op: numbers[name] for op, name in names.items()}
