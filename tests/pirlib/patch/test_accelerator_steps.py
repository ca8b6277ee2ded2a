"""Steps on operators that no CPU runs. Programs are made from the signatures, and the verifier judges them."""

from itertools import pairwise

import pytest

import pirlib
from pirlib import Attribute, AttrKind, DataType, Place, VectorType
from pirlib.targets.releases import shipped_releases
from tests.support import F32, codes, op, program_of, source

DEFAULTS = {
    "dtype": DataType.FLOAT32,
    "place": Place(),
    "str": "",
    "bool": False,
    "intarray": (),
    "f32": 0.5,
    "f64": 0.5,
}
NEED_THEIR_FORWARD_OPERATOR = {"pd_op.instance_norm_grad", "pd_op.nanmedian_grad"}
CHANGED = [
    (name, older, newer)
    for older, newer in pairwise(shipped_releases())
    for name in older.signatures.differences(newer.signatures)
    if name in older.signatures and name in newer.signatures and name not in NEED_THEIR_FORWARD_OPERATOR
    if older.signatures[name].slots != newer.signatures[name].slots
]


def attribute(type):
    if type.endswith("[]"):
        return Attribute(AttrKind.ARRAY, (attribute(type[:-2]),) * 3 if type != "[]" else ())
    return (
        Attribute(AttrKind[type.upper()], DEFAULTS.get(type, 1)) if type != "scalar" else Attribute(AttrKind.F64, 1.0)
    )


def program_with(name, release):
    inputs, attributes, outputs = release.signatures[name].slots
    operands = [0 if slot.optional else 2 if slot.type.endswith("[]") else 1 for slot in inputs]
    made = op(name, operands, range(3, 3 + len(outputs)), **{slot.name: attribute(slot.type) for slot in attributes})
    return pirlib.dumps(program_of(source(1), source(2, VectorType((F32,))), made, version=release.file_version))


@pytest.mark.parametrize(("name", "older", "newer"), CHANGED, ids=str)
def test_each_changed_operator_goes_up_and_comes_back(name, older, newer):
    original = program_with(name, older)
    up = pirlib.convert(original, to=newer.name, runtime="executor")
    assert codes(up.diagnostics, "error") == []

    down = pirlib.convert(up.data, to=older.name, runtime="executor")

    if older.lacks_kernel(name):
        assert codes(down.diagnostics, "error") == ["no-kernel"]
    else:
        before, after = (pirlib.loads(data).block.ops[-1] for data in (original, down.data))
        assert dict(after.attributes) == dict(before.attributes)
        assert [operand.id for operand in after.operands] == [operand.id for operand in before.operands]
