"""Write a patch from the difference between two releases' signatures, marking what needs a decision."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator

from pirlib.patch.payloads import ATTRIBUTE_KINDS
from pirlib.targets.release import Release
from pirlib.targets.signatures import Signature, Slot

_TYPE_NAMES = {kind.label: name for name, kind in ATTRIBUTE_KINDS.items()}
_RETYPABLE = ({"i32", "i64"}, {"f32", "f64"}, {"i32[]", "i64[]"}, {"f32[]", "f64[]"}, {"bool", "i32"}, {"bool", "i64"})


def draft_patch(older: Release, newer: Release) -> str:
    """Steps that follow from the signatures are written out. The others are `undecided`, which never compiles."""
    heading = [
        f"# From {older} to {newer}. Drafted from the signatures: settle each `undecided` step, add `native: true`",
        "# where Paddle's own loader applies an entry, and add any change of meaning, which no signature shows.",
    ]
    return _patch(heading, _drafted(older, newer))


def learnt_patch(older: Release, newer: Release) -> str:
    """The draft, but it compiles: a model with an operator that needs a decision is refused."""

    def settled(operator: str, actions: list[str]) -> list[str]:
        if operator not in older.signatures or operator not in newer.signatures:
            return [
                f"action: {'add_op' if operator in newer.signatures else 'remove_op'}, reason: nobody has written one"
            ]
        return [action.replace("undecided", "refuse", 1) for action in actions if "undecided" in action] or actions

    return _patch([], {name: settled(name, actions) for name, actions in _drafted(older, newer).items()})


def _drafted(older: Release, newer: Release) -> dict[str, list[str]]:
    old, new = older.signatures, newer.signatures
    differing = old.differences(new)
    added = [name for name in differing if name not in old]
    drafted = {}
    for name in differing:
        if name not in old:
            actions = [_undecided("a new operator: use add_op with a rewrite, or with the reason why there is none")]
        elif name not in new:
            twins = [other for other in added if new[other].slots == old[name].slots]
            rename = f"; {' and '.join(twins)} has its signature, so this may be a modify_name" if twins else ""
            actions = [_undecided(f"a removed operator: use remove_op with a rewrite or a reason{rename}")]
        else:
            actions = list(_actions(old[name], new[name]))
        if actions:
            drafted[name] = actions
    return drafted


def _patch(heading: list[str], actions_by_operator: dict[str, list[str]]) -> str:
    operators_by_actions = defaultdict(list)
    for name, actions in actions_by_operator.items():
        operators_by_actions[tuple(actions)].append(name)
    lines = [*heading, "op_patches:" if operators_by_actions else "op_patches: []"]
    for grouped, names in operators_by_actions.items():
        lines += [
            f"  - op_name: [{', '.join(names)}]",
            "    actions:",
            *(f"      - {{{action}}}" for action in grouped),
        ]
    return "\n".join(lines) + "\n"


def _undecided(reason: str) -> str:
    return f"action: undecided, reason: {json.dumps(reason)}"


def _actions(old: Signature, new: Signature) -> Iterator[str]:
    before, after = ({slot.name: slot.type for slot in signature.attributes} for signature in (old, new))
    for name in dict.fromkeys([*before, *after]):
        if name not in before:
            yield _undecided(f"add_attr {name} ({after[name]}): which value keeps the old behaviour?")
        elif name not in after:
            yield _undecided(
                f"delete_attr {name} ({before[name]}): which value, under `was`, does the new kernel assume?"
            )
        elif {before[name], after[name]} in _RETYPABLE:
            yield _retype(name, before[name], after[name])
        elif before[name] != after[name]:
            yield _undecided(f"attribute {name} goes from {before[name]} to {after[name]}")
    yield from _input_actions(old.inputs, new.inputs)
    if [slot[1:] for slot in old.outputs] != [slot[1:] for slot in new.outputs]:
        yield _undecided(f"the results go from ({_listed(old.outputs)}) to ({_listed(new.outputs)})")


def _retype(name: str, old: str, new: str) -> str:
    was, element = (_TYPE_NAMES[type.removesuffix("[]")] for type in (old, new))
    type = f"pir::ArrayAttribute, data: [type: {element}]" if new.endswith("[]") else element
    return f"action: modify_attr, object: {name}, type: {type}, was: {was}"


def _input_actions(old: tuple[Slot, ...], new: tuple[Slot, ...]) -> Iterator[str]:
    if [slot[1:] for slot in old] == [slot[1:] for slot in new]:
        return
    earlier = {slot.name: slot for slot in old}
    kept = [slot for slot in new if slot.name in earlier]
    if [slot[:2] for slot in kept] != [slot[:2] for slot in old] or any(
        earlier[s.name].optional > s.optional for s in kept
    ):
        yield _undecided(f"the inputs go from ({_listed(old)}) to ({_listed(new)})")
        return
    for index, slot in enumerate(new):
        if slot.name not in earlier:
            # instance_norm_grad's bias is optional too, and yet has to come from the forward operator.
            choice = (
                "may it be left out, or must it come `from` somewhere?"
                if slot.optional
                else "where does it come `from`?"
            )
            yield _undecided(f"insert_input {index} ({slot}): {choice}")
        elif slot.optional > earlier[slot.name].optional:
            yield f"action: make_input_optional, object: {index}"


def _listed(slots: tuple[Slot, ...]) -> str:
    return ", ".join(map(str, slots))
