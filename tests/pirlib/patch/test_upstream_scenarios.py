"""The scenarios of Paddle's own compatibility test: saved at version 1, loaded with 1.yaml and then 0.yaml."""

import pirlib
from pirlib import Attribute, AttrKind, DataType, Place
from pirlib.ir.types import BasicType
from pirlib.patch.chain import PatchChain
from tests.support import DATA, op, program_of, saved

PATCHES = DATA / "upstream_scenarios"
SCALAR = BasicType("0.t_f32")


def loaded(*ops):
    program = program_of(*ops)
    pirlib.apply_patches(program, PATCHES, to_version=0)
    return pirlib.loads(pirlib.dumps(program)).block.ops


def values(attributes):
    return {name: attribute.unwrap() for name, attribute in attributes.items()}


def types(operation):
    return [str(result.type) for result in operation.results]


def test_both_files_build():
    assert len(PatchChain.read(PATCHES)) == 2


def test_builtin_operators():
    parameter = pirlib.loads(saved("3.0.0/model_mlp")).block.ops[0]
    parameter.results[0].type = SCALAR
    parameter.output_attributes["stop_gradient"] = Attribute.array(AttrKind.BOOL, [True])

    parameter, constant = loaded(
        parameter, op("builtin.constant", results=[(2, SCALAR)], value=Attribute(AttrKind.F32, 2.0))
    )

    assert parameter.attributes["parameter_name"].value == "fc_0"
    assert parameter.output_attributes["stop_gradient"].unwrap() == [False]
    assert constant.attributes["value"] == Attribute(AttrKind.F64, 1.0)
    assert types(parameter) == types(constant) == ["f64"]


def test_attributes_results_and_names():
    text = Attribute(AttrKind.STR, "old")
    first, second = loaded(
        op("test.operation1", results=[(1, SCALAR)], op1_attr1=text, op1_attr2=text), op("test.operation2")
    )

    assert (first.name, values(first.attributes)) == ("test1.operation1", {"op1_attr1": "first", "op1_attr3": "third"})
    assert types(first)[0] == "f64"
    assert (len(second.results), values(second.output_attributes)) == (1, {"op2_attr1": True})


def test_deleting_an_input_and_a_pair_value():
    producer, consumer = loaded(
        op("test1.operation4", results=[(1, SCALAR), (2, SCALAR)]), op("test1.operation3", [1, 2])
    )
    assert (len(producer.results), consumer.operands) == (1, ())


def test_adding_a_pair_value_between_unconnected_operators():
    producer, consumer = loaded(
        op("test1.operation1", results=[(1, SCALAR)]), op("test1.operation2", results=[(2, SCALAR)])
    )
    assert types(producer) == ["f64", "tensor<1xi32>"]
    assert [operand.id for operand in consumer.operands] == [producer.results[1].id]


def test_array_elements_and_paddles_own_attribute_types():
    (changed,) = loaded(op("test1.operation4", results=[(1, SCALAR)], op4_attr1=Attribute.array(AttrKind.I32, [1, 2])))
    assert changed.attributes["op4_attr1"] == Attribute.array(AttrKind.I64, [1, 2])
    assert values(changed.attributes) == {
        "op4_attr1": [1, 2],
        "dtype": DataType.UNDEFINED,
        "place": Place(),
        "sizes": [2, 2, 2],
    }
