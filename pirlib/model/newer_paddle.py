"""Take in a file from a Paddle that is newer than any known, but has the stamp of the newest, or of a nightly.

An attribute that has only grown wider is narrowed. Anything else that is new is unknown, and no damage.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Finding, FormatError, Problem
from pirlib.ir.attributes import Attribute, AttrKind
from pirlib.ir.nodes import Operation
from pirlib.memo import Memo
from pirlib.model.provenance import NIGHTLY
from pirlib.patch.actions.attributes import RetypeAttribute
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.steps import Step, apply_steps
from pirlib.targets.releases import Releases
from pirlib.verifier.forms import Form, by_attributes, weigh
from pirlib.verifier.signature_rules import has_type

UNKNOWN_SAVER = (
    "No Paddle that pirfleet knows writes this. If a newer Paddle or a fork saved the model, describe it with "
    "`pirfleet patch signatures` and give `--catalog DIR`, or export the model again with a release that "
    "`pirfleet releases` lists. If not, restore the file."
)
_NARROWER = {AttrKind.F64: AttrKind.F32, AttrKind.I64: AttrKind.I32}
_NEVER_DECLARED = {"backward_function_id"}


class Novelties(NamedTuple):
    """What a file holds that no known release writes."""

    may_be_newer: bool = False
    narrowing: list[Finding] = []
    """What there is to say of the attributes that were narrowed. Empty if none was too wide."""
    unknown_attributes: list[tuple[Operation, str]] = []

    def findings(self, editor: Editor) -> list[Finding]:
        """Ask after the move, since a user's patch may deal with an attribute."""
        # Alone, such an attribute may be a note that somebody's tool added.
        severity = Severity.ERROR if self.narrowing else Severity.WARNING
        problems = [
            (op, Problem(Code.UNKNOWN_ATTRIBUTE, f"no known release has the attribute {name}", "would ignore it"))
            for op, name in self.unknown_attributes
            if name in op.attributes
        ]
        return self.narrowing + [structs.replace(editor.locator.at(*each), severity=severity) for each in problems]

    def places(self, faults: list[Finding], editor: Editor) -> set[str | None]:
        """Return the pointers of the operations whose faults a newer Paddle can explain."""
        if not self.may_be_newer:
            return set()
        explained = [fault for fault in faults if fault.is_novel] + self.findings(editor)
        return {finding.pointer for finding in explained if finding.code != Code.NEWER_PADDLE}


class _Novel(NamedTuple):
    too_wide: tuple[RetypeAttribute, ...] = ()
    unknown: tuple[str, ...] = ()


def take_in(editor: Editor, releases: Releases) -> Novelties:
    """Narrow in place what is too wide."""
    newest = max(release for release in releases if not release.is_fork)
    if NIGHTLY < editor.program.version < newest.file_version:
        return Novelties()
    narrowing = []
    unknown = []
    for form, ops in by_attributes(editor.program).items():
        novel = _novelties_among(releases)[form]
        unknown += [(op, name) for name in novel.unknown for op in ops]
        for action in novel.too_wide:
            message = (
                f"attribute {action.name} is wider than in any release: a Paddle newer than {newest} saved the file"
            )
            narrowing += [editor.locator.at(op, Problem(Code.NEWER_PADDLE, message)) for op in ops]
            apply_steps([Step(form.name, action, newest.name)], editor, set(ops).__contains__)
    narrowing += editor.findings
    editor.findings = []
    editor.changed.clear()
    return Novelties(True, narrowing, unknown)


@cache
def _novelties_among(releases: Releases) -> Memo[Form, _Novel]:
    def novelties(form: Form) -> _Novel:
        having = releases.newest.having(form.name)
        slots = [slot for release in having for slot in release.signatures[form.name].attributes]
        try:
            attributes = form.attributes()
        except FormatError:  # The verifier reports it.
            return _Novel()
        names = sorted(form.own_attribute_names() - _NEVER_DECLARED) if having else []
        declared = {name: {slot.type for slot in slots if slot.name == name} for name in names}
        narrowings = (_narrowing(name, attributes[name], types) for name, types in declared.items())
        return _Novel(tuple(filter(None, narrowings)), tuple(name for name in names if not declared[name]))

    return Memo(novelties, weigh)


def _narrowing(name: str, attribute: Attribute, declared: set[str]) -> RetypeAttribute | None:
    if any(has_type(attribute, type) for type in declared):
        return None
    for wide, narrow in _NARROWER.items():
        for brackets in ("", "[]"):
            if has_type(attribute, wide.label + brackets) and narrow.label + brackets in declared:
                return RetypeAttribute(name, narrow, wide, elements=bool(brackets))
    return None
