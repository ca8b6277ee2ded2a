"""The builder makes whole programs, with no operator to replace."""

import pytest

import pirlib
from pirlib import DataType, TensorType
from pirlib.rewriting.builder import Builder
from pirlib.targets.releases import shipped_releases
from tests.support import find, program_of

FLOATS = TensorType.of(DataType.FLOAT32, (2,))


def builder(release="3.3.1"):
    return Builder(shipped_releases().named(release))


@pytest.mark.parametrize(("release", "kind"), [("3.0.0", "f32"), ("3.3.1", "f64")])
def test_an_attribute_that_is_left_out_gets_its_default_in_the_releases_kind(release, kind):
    b = builder(release)
    b.constant(1, DataType.FLOAT32).then("softplus", beta=2)
    assert {name: (a.label, a.value) for name, a in b.ops[-1].attributes.items()} == {
        "beta": (kind, 2),
        "threshold": (kind, 20),
    }


@pytest.mark.parametrize(
    ("operator", "attributes", "complaint"),
    [("cast", {}, "needs its attribute dtype"), ("softplus", {"betta": 1}, "has no attribute betta")],
)
def test_a_missing_or_misspelled_attribute_is_named(operator, attributes, complaint):
    with pytest.raises(TypeError, match=complaint):
        builder().constant(1, DataType.FLOAT32).then(operator, **attributes)


def test_regions_nest_and_see_the_values_around_them():
    b = builder()
    start = b.constant(1, DataType.FLOAT32, (2,))
    go_on = b.constant(1, DataType.BOOL)

    def body(x):
        branches = [[b.block(lambda: [x + start])], [b.block(lambda: [x])]]
        return [go_on, *b.add("pd_op.if", [go_on], [FLOATS], regions=branches)]

    b.add("pd_op.while", [go_on, start], [FLOATS], regions=[[b.block(body, [FLOATS])]])

    program = program_of(*b.ops, version=4)
    assert pirlib.verify(program, release="3.3.1") == []
    (x,) = find(program, "pd_op.while").as_while_op().body().args
    added = find(program, "pd_op.if").as_if_op().true_block().ops[0]
    assert [operand.id for operand in added.operands] == [x.id, start.id]


def test_a_list_goes_into_a_vec_and_comes_out_again():
    b = builder()
    members = [b.constant(1, DataType.FLOAT32, (2,)), b.constant(1, DataType.INT64)]
    assert [part.type for part in b.split(b.combine(members))] == [member.type for member in members]
    assert pirlib.verify(program_of(*b.ops), release="3.3.1") == []


def test_operators_that_are_built_alike_stay_apart():
    builder = Builder(shipped_releases().oldest)
    for value in (0.0, -0.0, 0.0):
        builder.constant(value, DataType.FLOAT32)
    del builder.ops[0].attributes["place"]

    assert [str(op.attributes["value"]) for op in builder.ops] == ["0", "-0", "0"]
    assert ["place" in op.attributes for op in builder.ops] == [False, True, True]
