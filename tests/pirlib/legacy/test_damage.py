"""Whatever the bytes, `translate` gives a sound program, blockers or a `FormatError`."""

import random

import pytest

import pirlib
from pirlib.diagnostics.findings import errors
from pirlib.serde import legacy_reader
from pirlib.serde.legacy_schema import MESSAGES
from tests.pirlib.legacy.samples import case_file, cases
from tests.pirlib.legacy.writing import BOOL, attribute, block, op, program, translated, variable

SOUND = case_file("flow_while_nested")
FLAG = [variable("x", 1, dtype=BOOL)]
ODD_VALUES = [0, -1, -7, 9, 2**31 - 1, -(2**31), 1e30, float("nan"), "", "a->", True, [], [-9], [2**31 - 1] * 12]


def run_block(index):
    return op("conditional_block", "Cond=x", "", sub_block=index, is_scalar_condition=True)


def nested(depth):
    bodies = [block([], [run_block(index + 2)]) for index in range(depth - 1)]
    return program(FLAG, [run_block(1)], *bodies, block(), fetch="x")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty-file"),
        (b"\xde" * 500, "not-a-program"),
        (b"version https://git-lfs.github.com/spec/v1", "lfs-pointer"),
        (b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X", "macos-metadata"),
        (SOUND.decode(errors="replace").encode(), "mangled-as-text"),
        (SOUND.decode("latin-1").encode(), "mangled-as-text"),
        (SOUND[:-200], "legacy-damaged"),
        (program(FLAG, [op("sgd")], fetch=None), "training-program"),
        (program(FLAG, [op("relu", "X=undeclared", "Out=x")], fetch="x"), "legacy-damaged"),
        (program(FLAG, [run_block(0)], fetch="x"), "legacy-damaged"),
        (program(FLAG, [run_block(7)], fetch="x"), "legacy-damaged"),
        (program(FLAG, [run_block(1)], block([], [run_block(1)]), fetch="x"), "legacy-damaged"),
        (program(FLAG, [run_block(1), run_block(1)], block(), fetch="x"), "legacy-damaged"),
        (nested(2000), "too-deep"),
        (program(FLAG, [], fetch="x") + b"\x0a\x00" * legacy_reader.MAX_ENTRIES, "too-many-entries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_named_for_what_it_is(data, code):
    with pytest.raises(pirlib.FormatError) as raised:
        translated(data)
    assert raised.value.problem.code == code


def test_blocks_may_nest_as_deep_as_regions():
    assert faults_of(nested(64)) == []
    assert translated(nested(64)).program


def faults_of(data):
    try:
        translation = translated(data)
    except pirlib.FormatError:
        return []
    if translation.program is None:
        return [] if translation.blockers else ["neither a program nor a blocker"]
    return errors(pirlib.verify(pirlib.loads(pirlib.dumps(translation.program)), release="3.0.0"))


def with_bytes_changed(data, rng):
    changed = bytearray(data)
    for _ in range(rng.choice([1, 1, 3])):
        changed[rng.randrange(len(changed))] = rng.choice([0, 1, 7, 13, 0x7F, 0xFF, rng.randrange(256)])
    return bytes(changed)


def with_a_part_changed(data, rng):
    """Keep the protobuf valid, so that the damage reaches the rules."""
    whole = MESSAGES["Program"].FromString(data)
    top = MESSAGES["Block"].FromString(whole.blocks[0])
    names = [MESSAGES["Variable"].FromString(entry).name for entry in top.variables]
    index = rng.randrange(len(top.ops))
    victim = MESSAGES["Op"].FromString(top.ops[index])
    slots = [*victim.inputs, *victim.outputs]
    match rng.choice(["attribute", "attribute", "slot", "variable"]):
        case "attribute" if victim.attributes:
            name = MESSAGES["Attribute"].FromString(rng.choice(victim.attributes)).name
            victim.attributes.append(attribute(name, rng.choice(ODD_VALUES)))
        case "slot" if slots:
            rng.choice(slots).variables[:] = rng.choices(names, k=rng.choice([0, 1, 1, 2]))
        case _:
            shape = rng.choices([-1, 0, 1, 2**40], k=rng.choice([0, 1, 2, 3, 9, 12]))
            top.variables.append(variable(rng.choice(names), *shape, dtype=rng.choice([0, 3, 5, 5, 19])))
    top.ops[index] = victim.SerializeToString()
    whole.blocks[0] = b"\x08\x00" + top.SerializeToString()
    return whole.SerializeToString()


@pytest.mark.parametrize("damage", [with_bytes_changed, with_a_part_changed])
def test_damage_never_gives_a_traceback_or_an_unsound_program(damage):
    rng = random.Random(0)
    for case in cases():
        assert faults_of(damage(case_file(case), rng)) == [], case
