"""Hold the table of legacy operators against the signatures of the release that it translates to."""

from __future__ import annotations

from collections.abc import Iterator

from pirlib.legacy.table import Definition, table_of
from pirlib.legacy.to_pir.by_table import by_table
from pirlib.legacy.to_pir.call import TRANSLATIONS
from pirlib.legacy.to_pir.translator import rule_for
from pirlib.rewriting.editor import Refusal
from pirlib.targets.releases import Releases
from pirlib.targets.signatures import Signature


def check_legacy_table(releases: Releases) -> Iterator[str]:
    """Name each operator that the table claims to translate, but whose PIR signature it cannot fill."""
    table = table_of(releases.folder)
    amendments = table.amendments
    named = {*TRANSLATIONS, *table.tested, *amendments.operators, *amendments.pointwise, *amendments.rank_sensitive}
    named |= amendments.superseded | amendments.without_kernel
    for type in sorted((named | amendments.on_sequences | amendments.not_for_inference) - set(table)):
        yield f"legacy: {type} is named, but is not in operators.json"
    for type, definition in table.items():
        try:
            if rule_for(type, table) is not by_table:
                continue
        except Refusal:
            continue
        signature = releases.oldest.signatures.get(f"pd_op.{definition.operator}")
        if signature is None:
            yield f"legacy: {type} becomes {definition.operator}, which {releases.oldest} lacks"
        elif missing := list(_unresolved(definition, signature)):
            yield f"legacy: {type} has nothing for {', '.join(missing)} of {definition.operator}"


def _unresolved(definition: Definition, signature: Signature) -> Iterator[str]:
    for slot in signature.inputs:
        name = definition.legacy_name(slot.name)
        from_attribute = slot.type in ("scalar", "intarray") and name in definition.attributes
        if not (slot.optional or from_attribute or name in definition.inputs):
            yield slot.name
    for slot in signature.attributes:
        name = definition.legacy_name(slot.name)
        known = name in definition.attributes or name in definition.defaults
        if not (known or slot.type == "place" or slot.name in definition.added):
            yield slot.name
    for slot in signature.outputs:
        if not (slot.optional or definition.legacy_name(slot.name) in definition.outputs):
            yield slot.name
