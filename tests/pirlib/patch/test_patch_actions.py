"""Each action of the patch language, two regions deep: what it does, how it is undone, and when it refuses."""

import math

import pytest

import pirlib
from pirlib import Attribute, AttrKind, Code, DataType, PatchError, Place, TensorType, VectorType
from pirlib.ir.types import BasicType
from pirlib.patch.chain import PatchChain
from pirlib.rewriting.editor import Editor
from pirlib.rewriting.steps import apply_steps, inverted
from tests.support import F32, block, codes, find, nested, op, program_of, saved, source

I32, I64, F64, STR = AttrKind.I32, AttrKind.I64, AttrKind.F64, AttrKind.STR
INT_TENSOR = "type: pir::DenseTensorType, data: [pir::Int32Type, [1], NCHW, [], 0]"


def subject():
    made = op(
        "custom_op.a",
        [1, 2, 0],
        [3, 4],
        size=Attribute(I32, 7),
        sizes=Attribute.array(I32, [1, 2, 3]),
        rate=Attribute(AttrKind.F32, 0.1),
        limit=Attribute(AttrKind.F32, math.inf),
        big=Attribute(I64, 2**40),
    )
    made.output_attributes["stop_gradient"] = Attribute.array(AttrKind.BOOL, [False, False])
    return nested(source(1), source(2), made, op("custom_op.b", [3], [5]))


def on_operator(*actions, name="custom_op.a"):
    return f"op_patches: [{{op_name: {name}, actions: [{', '.join('{' + action + '}' for action in actions)}]}}]"


def on_pair(action, pair="custom_op.a, custom_op.b"):
    return f"op_pair_patches: [{{op_pair: [{pair}], actions: [{{{action}}}]}}]"


@pytest.fixture
def patched(tmp_path):
    def apply(text, program=None):
        (tmp_path / "2.yaml").write_text(text)
        program = program or subject()
        pirlib.apply_patches(program, tmp_path, to_version=2)
        return pirlib.loads(pirlib.dumps(program))

    return apply


def ids(values):
    return [value.id for value in values]


@pytest.mark.parametrize(
    ("action", "name", "expected"),
    [
        ("add_attr, object: new, type: pir::Int64Attribute, data: 5", "new", Attribute(I64, 5)),
        ("add_attr, object: size, type: pir::Int64Attribute, data: 5", "size", Attribute(I32, 7)),
        ("modify_attr, object: size, type: pir::StrAttribute, default: 5", "size", Attribute(STR, "5")),
        ("modify_attr, object: size, type: pir::Int64Attribute", "size", Attribute(I64, 7)),
        ("modify_attr, object: rate, type: pir::DoubleAttribute", "rate", Attribute(F64, 0.10000000149011612)),
        ("modify_attr, object: limit, type: pir::DoubleAttribute", "limit", Attribute(F64, math.inf)),
        ("modify_attr, object: limit, type: pir::DoubleAttribute, data: 2", "limit", Attribute(F64, 2.0)),
        ("modify_attr, object: absent, type: pir::Int64Attribute, data: 1", "absent", None),
        (
            "modify_attr, object: sizes, type: pir::ArrayAttribute, data: [type: pir::Int64Attribute]",
            "sizes",
            Attribute.array(I64, [1, 2, 3]),
        ),
        ("modify_attr, object: sizes, type: pir::ArrayAttribute", "sizes", Attribute.array(I32, [1, 2, 3])),
        ("delete_attr, object: size", "size", None),
        ("modify_attr_name, object: size, data: count", "count", Attribute(I32, 7)),
    ],
)
def test_attribute_actions(patched, action, name, expected):
    assert find(patched(on_operator(f"action: {action}")), "custom_op.a").attributes.get(name) == expected


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("add_output_attr, object: x, type: pir::BoolAttribute, data: yes", {"stop_gradient": [False] * 2, "x": True}),
        (
            "modify_output_attr, object: stop_gradient, type: pir::ArrayAttribute, data: [{type: pir::BoolAttribute, data: true}]",
            {"stop_gradient": [True]},
        ),
        ("modify_output_attr_name, object: stop_gradient, data: frozen", {"frozen": [False] * 2}),
        ("delete_output_attr, object: stop_gradient", {}),
        ("delete_attr, object: stop_gradient", {}),
    ],
)
def test_output_attribute_actions(patched, action, expected):
    outputs = find(patched(on_operator(f"action: {action}")), "custom_op.a").output_attributes
    assert {name: attribute.unwrap() for name, attribute in outputs.items()} == expected


@pytest.mark.parametrize(
    ("type", "payload", "expected"),
    [
        ("pir::BoolAttribute", '"false"', Attribute(AttrKind.BOOL, False)),
        ("pir::IndexAttribute", "010", Attribute(AttrKind.INDEX, 8)),
        ("pir::Int32Attribute", '"-3"', Attribute(I32, -3)),
        ("pir::FloatAttribute", "1e-5", Attribute(AttrKind.F32, 9.999999747378752e-06)),
        ("pir::DoubleAttribute", "-.inf", Attribute(F64, -math.inf)),
        ("pir::StrAttribute", "3.10", Attribute(STR, "3.10")),
        ("pir::StrAttribute", '""', Attribute(STR, "")),
        ("pir::TensorNameAttribute", "w", Attribute(AttrKind.TENSORNAME, "w")),
        ("pir::Complex128Attribute", "[1, -2]", Attribute(AttrKind.C128, 1 - 2j)),
        ("pir::ArrayAttribute", "[]", Attribute.array(I32, [])),
        ("pir::ArrayAttribute", "[{type: pir::Int32Attribute, default: 4}]", Attribute.array(I32, [4])),
        ("pir::TypeAttribute", "pir::IndexType", Attribute(AttrKind.TYPE, BasicType("0.t_index"))),
        (
            "pir::TypeAttribute",
            "{type: pir::VectorType, data: [{type: pir::DenseTensorType, data: [pir::Float32Type, [2, 3], NCHW, [], 0]}]}",
            Attribute(AttrKind.TYPE, VectorType((F32,))),
        ),
        ("paddle::dialect::IntArrayAttribute", "[2, -1]", Attribute(AttrKind.INTARRAY, (2, -1))),
        ("paddle::dialect::DataTypeAttribute", "phi::DataType::FLOAT64", Attribute(AttrKind.DTYPE, DataType.FLOAT64)),
        ("paddle::dialect::DataTypeAttribute", "float32", Attribute(AttrKind.DTYPE, DataType.FLOAT32)),
        ("paddle::dialect::PlaceAttribute", '[2, 1, ""]', Attribute(AttrKind.PLACE, Place(2, 1))),
        ("paddle::dialect::PlaceAttribute", '[1, 0, ""]', Attribute(AttrKind.PLACE, Place(1, 0))),
        (
            "paddle::dialect::ScalarAttribute",
            "[{type: phi::DataType::FLOAT32, data: 1.5}]",
            Attribute(AttrKind.F32, 1.5),
        ),
        ("paddle::dialect::ScalarAttribute", "[int64, 3]", Attribute(I64, 3)),
        ("paddle::dialect::DataLayoutAttribute", "phi::DataLayout::kNHWC", Attribute(AttrKind.LAYOUT, "NHWC")),
    ],
)
def test_payloads(patched, type, payload, expected):
    program = patched(on_operator(f"action: add_attr, object: new, type: {type}, data: {payload}"))
    assert find(program, "custom_op.a").attributes["new"] == expected


def test_each_index_refers_to_the_operands_as_they_then_are(patched):
    program = patched(on_operator("action: delete_input, object: 0", "action: delete_input, object: 1"))
    assert ids(find(program, "custom_op.a").operands) == [2]


def test_a_new_result_gets_a_fresh_id_and_rewires_nobody(patched):
    program = patched(on_operator(f"action: add_output, object: 1, {INT_TENSOR}"))
    changed = find(program, "custom_op.a")
    assert (ids(changed.results), ids(find(program, "custom_op.b").operands)) == ([3, 901, 4], [3])
    assert changed.output_attributes["stop_gradient"].unwrap() == [False, True, False]


def test_a_result_is_retyped(patched):
    program = patched(on_operator(f"action: modify_output_type, object: 1, {INT_TENSOR}"))
    assert [result.type for result in find(program, "custom_op.a").results] == [
        F32,
        TensorType.of(DataType.INT32, (1,)),
    ]


def test_the_actions_after_a_rename_stay_with_the_selected_operators(patched):
    program = patched(on_operator("action: modify_name, data: test1.c", "action: delete_attr, object: size"))
    assert "size" not in find(program, "test1.c").attributes


def test_an_attribute_becomes_an_operand(patched):
    program = patched(on_operator("action: attr_to_input, object: [size, 3], was: pir::Int32Attribute"))
    changed = find(program, "custom_op.a")
    assert (
        program.use_def().producer(changed.operands[3]).attributes["value"].value,
        "size" in changed.attributes,
    ) == (7, False)


def test_each_consumer_gets_the_value_of_the_producer_that_feeds_it(patched):
    first, second = op("custom_op.a", results=[1]), op("custom_op.a", results=[2])
    inner = op("pd_op.if", [900], regions=[[block(op("custom_op.b", [2]))], []])
    program = nested(first, second, op("pd_op.relu", [1], [3]), op("custom_op.b", [3]), inner)

    program = patched(on_pair(f"action: add_value, object: [1, 1], {INT_TENSOR}"), program)

    assert [ids(o.results) for o in program.walk() if o.name == "custom_op.a"] == [[1, 901], [2, 902]]
    assert [ids(o.operands) for o in program.walk() if o.name == "custom_op.b"] == [[3, 901], [2, 902]]


def test_a_consumer_with_no_producer_in_scope_gets_no_null_operand(patched):
    program = program_of(op("custom_op.b"), op("custom_op.a", results=[1]))
    program = patched(on_pair(f"action: add_value, object: [1, 0], {INT_TENSOR}"), program)
    assert find(program, "custom_op.b").operands == ()


def test_an_unconnected_consumer_among_several_producers_is_refused(patched):
    program = nested(op("custom_op.a", results=[1]), op("custom_op.a", results=[2]), op("custom_op.b"))
    with pytest.raises(PatchError, match="its pair is unclear"):
        patched(on_pair(f"action: add_value, object: [1, 0], {INT_TENSOR}"), program)


def test_deleting_a_pair_value_spares_consumers_that_are_fed_from_elsewhere(patched):
    program = nested(source(1), op("custom_op.a", results=[2]), op("custom_op.b", [2]), op("custom_op.b", [1]))
    program = patched(on_pair("action: delete_value, object: [0, 0]"), program)
    assert [ids(o.operands) for o in program.walk() if o.name == "custom_op.b"] == [[], [1]]
    assert find(program, "custom_op.a").results == ()


def test_a_type_patch_reaches_elements_members_arguments_and_attributes(patched):
    holder = op(
        "custom_op.a", results=[(1, VectorType((F32,)))], regions=[[block(args=[-1])]], of=Attribute(AttrKind.TYPE, F32)
    )
    text = "type_patches: [{type_name: pir::Float32Type, actions: [{action: modify_name, type: pir::Float64Type}]}]"
    data = pirlib.dumps(patched(text, nested(holder)))
    assert (data.count(b"t_f32"), data.count(b"t_f64")) == (0, 3)


def test_an_attribute_patch_reaches_array_elements(patched):
    text = (
        "attr_patches: [{attr_name: pir::Int32Attribute, actions: [{action: modify_name, type: pir::Int64Attribute}]}]"
    )
    attributes = find(patched(text), "custom_op.a").attributes
    assert (attributes["size"], attributes["sizes"]) == (Attribute(I64, 7), Attribute.array(I64, [1, 2, 3]))


def test_deleting_a_type_that_nothing_uses_changes_nothing(patched):
    text = "type_patches: [{type_name: pir::Int8Type, actions: [{action: delete_type}]}]"
    assert str(patched(text)) == str(subject())


@pytest.mark.parametrize(
    ("action", "name", "expected", "stays_compact"),
    [
        ("modify_attr, object: need_clip, type: pir::BoolAttribute, data: false", "need_clip", [False], True),
        ("modify_output_attr, object: trainable, type: pir::BoolAttribute, data: false", "trainable", [False], True),
        ("add_attr, object: origin, type: pir::StrAttribute, data: fork", "origin", "fork", False),
        ("add_output_attr, object: pinned, type: pir::BoolAttribute, data: true", "pinned", True, False),
        ("modify_attr_name, object: need_clip, data: clipped", "clipped", [True], False),
        ("delete_attr, object: need_clip", "need_clip", None, False),
    ],
)
def test_actions_on_parameters(patched, action, name, expected, stays_compact):
    program = patched(
        on_operator(f"action: {action}", name="builtin.parameter"), pirlib.loads(saved("3.0.0/model_mlp"))
    )
    parameter = find(program, "builtin.parameter")
    attribute = {**parameter.attributes, **parameter.output_attributes}.get(name)
    assert (attribute and attribute.unwrap()) == expected
    assert (b'"#":"p"' in pirlib.dumps(program)) == stays_compact
    assert pirlib.verify(program, release="3.1.0") == []


REFUSED = {
    on_operator("action: modify_attr, object: big, type: pir::Int32Attribute"): Code.VALUE_OUT_OF_RANGE,
    on_operator("action: modify_attr, object: rate, type: pir::Int32Attribute"): Code.VALUE_OUT_OF_RANGE,
    on_operator("action: modify_attr, object: size, type: pir::StrAttribute"): Code.PATCH_MISMATCH,
    on_operator("action: modify_attr_name, object: size, data: rate"): Code.NAME_TAKEN,
    on_operator("action: delete_attr, object: size, was: {type: pir::Int32Attribute, data: 1}"): Code.VALUE_MATTERS,
    on_operator("action: delete_input, object: 0, was: omitted"): Code.VALUE_MATTERS,
    on_operator("action: delete_input, object: 3"): Code.PATCH_MISMATCH,
    on_operator(f"action: add_output, object: 3, {INT_TENSOR}"): Code.PATCH_MISMATCH,
    on_pair("action: delete_value, object: [0, 0]", "custom_op.a, custom_op.other"): Code.STILL_USED,
    "type_patches: [{type_name: pir::Float32Type, actions: [{action: delete_type}]}]": Code.PATCH_MISMATCH,
    "attr_patches: [{attr_name: pir::Int64Attribute, actions: [{action: delete_attr}]}]": Code.PATCH_MISMATCH,
}


@pytest.mark.parametrize(("text", "code"), REFUSED.items())
def test_a_refusal_leaves_the_program_as_it_was(patched, tmp_path, text, code):
    (tmp_path / "1.yaml").write_text(on_operator("action: modify_name, data: test.b", name="custom_op.b"))
    program = subject()
    with pytest.raises(PatchError) as raised:
        patched(text, program)
    assert set(codes(raised.value.diagnostics)) == {code}
    assert pirlib.dumps(program) == pirlib.dumps(subject())


def up_then_down(text):
    program, chain = subject(), PatchChain({"2.yaml": text.encode()})
    editor = Editor(program)
    apply_steps(chain.upgrade(1, 2), editor)
    assert pirlib.dumps(program) != pirlib.dumps(subject())
    apply_steps(inverted(chain.upgrade(1, 2)), editor)
    return program, editor.findings


@pytest.mark.parametrize(
    "text",
    [
        on_operator("action: add_attr, object: new, type: pir::Int64Attribute, data: 5"),
        on_operator("action: delete_attr, object: big, was: {type: pir::Int64Attribute, data: 1099511627776}"),
        on_operator("action: modify_attr, object: rate, type: pir::DoubleAttribute, was: pir::FloatAttribute"),
        on_operator(
            "action: modify_attr, object: size, type: pir::StrAttribute, data: x, was: {type: pir::Int32Attribute, data: 7}"
        ),
        on_operator("action: modify_attr_name, object: size, data: count", "action: modify_name, data: test.c"),
        on_operator("action: insert_input, object: 1"),
        on_operator("action: delete_input, object: 2, was: omitted"),
        on_operator(f"action: add_output, object: 0, {INT_TENSOR}"),
        on_pair(f"action: add_value, object: [2, 0], {INT_TENSOR}"),
        "type_patches: [{type_name: pir::Float32Type, actions: [{action: modify_name, type: pir::Float64Type}]}]",
        "attr_patches: [{attr_name: pir::FloatAttribute, actions: [{action: modify_name, type: pir::DoubleAttribute}]}]",
    ],
)
def test_the_inverse_restores_the_bytes(text):
    program, diagnostics = up_then_down(text)
    assert (diagnostics, pirlib.dumps(program)) == ([], pirlib.dumps(subject()))


@pytest.mark.parametrize(
    "action",
    ["delete_attr, object: size", "delete_input, object: 0", "modify_attr, object: size, type: pir::Int64Attribute"],
)
def test_an_action_without_was_cannot_be_undone(action):
    assert codes(up_then_down(on_operator(f"action: {action}"))[1]) == [Code.IRREVERSIBLE]
