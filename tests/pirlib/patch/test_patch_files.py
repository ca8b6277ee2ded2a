"""Folders of N.yaml: which files apply, in which order, and how mistakes in them are reported."""

import pickle

import pytest

import pirlib
from pirlib import Code, ConfigError
from pirlib.patch.chain import PatchChain
from tests.support import codes, edited, find, op, operator_names, program_of, saved, stamped


def entry(name, action):
    return f"  - op_name: {name}\n    actions:\n      - {{{action}}}\n"


def folder_of(tmp_path, **files):
    for name, entries in files.items():
        (tmp_path / f"{name[1:]}.yaml").write_text("op_patches:\n" + "".join(entries))
    return tmp_path


def adds(name):
    return f"action: add_attr, object: {name}, type: pir::BoolAttribute, data: true"


@pytest.mark.parametrize(
    ("version", "to_version", "applied", "stamp"),
    [(2, 2, "", 2), (1, 3, "123", 3), (2, 4, "234", 4), (4, 2, "", 4), (3, 0, "340", 0), (0, 2, "012", 2)],
)
def test_files_are_selected_as_paddle_selects_them(tmp_path, version, to_version, applied, stamp):
    folder = folder_of(tmp_path, **{f"v{n}": [entry("test.a", adds(n))] for n in range(5)})
    program = program_of(op("test.a"), version=version)
    pirlib.apply_patches(program, folder, to_version=to_version)
    assert ("".join(find(program, "test.a").attributes), program.version) == (applied, stamp)


def test_entries_and_files_apply_in_sequence(tmp_path):
    folder = folder_of(
        tmp_path,
        v2=[
            entry("test.a", adds("x")),
            entry("test.a", adds("y")),
            entry("test.a", "action: modify_name, data: test.b"),
        ],
        v10=[entry("test.b", adds("z"))],
    )
    (folder / "3.yaml").write_text("# Nothing changed.\n")
    program = program_of(op("test.a"))
    pirlib.apply_patches(program, folder, to_version=10)
    assert list(find(program, "test.b").attributes) == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("text", "line", "complaint"),
    [
        ("dialect_patches: []", 1, "unknown key 'dialect_patches'"),
        ("op_patches:\n" + entry("test.a", "action: add_input, object: 0"), 4, "unknown action 'add_input'"),
        ("op_patches:\n" + entry("test.a", "action: delete_attr, objekt: x"), 4, "unknown key 'objekt'"),
        ("op_patches:\n" + entry("test.a", "action: modify_attr, object: x"), 4, "needs the key 'type'"),
        (
            "op_patches:\n" + entry("test.a", "action: add_attr, object: x, type: pir::Int64"),
            4,
            "unknown attribute type",
        ),
        ("op_patches:\n" + entry("test.a", "action: add_attr, object: x, type: pir::StrAttribute"), 4, "needs a value"),
        ("op_patches:\n" + entry("test.a", adds("x").replace("true", "1")), 4, "expected true or false"),
        (
            "op_patches:\n"
            + entry("test.a", "action: add_attr, object: x, type: pir::Int32Attribute, data: 3000000000"),
            4,
            "does not fit i32",
        ),
        (
            "op_patches:\n"
            + entry("test.a", "action: add_attr, object: x, type: paddle::dialect::DataTypeAttribute, data: fp32"),
            4,
            "unknown dtype 'fp32'",
        ),
        ("op_patches:\n" + entry("test.a", "action: add_output, object: 0, type: pir::Tensor"), 4, "unknown type"),
        ("op_patches:\n" + entry("test.a", "action: delete_input, object: -1"), 4, "cannot be negative"),
        ("op_patches:\n" + entry("test.a", "action: add_op, reason: x"), 4, "only for the patches of Paddle releases"),
        ("op_patches:\n" + entry("relu", adds("x")), 2, "not a full operator name"),
        ("op_patches: []\nop_patches: []", 2, "is repeated"),
        ("op_patches:\n  - op_name: [test.a\n", 3, "not valid YAML"),
        ("op_patches: !!python/object/apply:os.getcwd []\ntype_patches: 1", 2, "expected a list"),
        ("op_patches: &a [*a]", 1, "use fewer aliases"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            16,
            "use fewer aliases",
        ),
        ("[" * 99 + "]" * 99, 1, "64 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_mistake_is_reported_with_file_and_line_even_in_a_file_that_would_not_apply(tmp_path, text, line, complaint):
    (tmp_path / "9.yaml").write_text(text)
    with pytest.raises(ConfigError, match=rf"9\.yaml:{line}: .*{complaint}"):
        pirlib.apply_patches(program_of(), tmp_path, to_version=2)


def test_a_patch_with_another_name_is_not_silently_skipped(tmp_path):
    (tmp_path / "v2.yaml").write_text("")
    with pytest.raises(ConfigError, match=r"name a patch N\.yaml"):
        PatchChain.read(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_patch_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "2.YAML").write_bytes(
        ("op_patches:\n" + entry("test.a", adds("x"))).replace("\n", "\r\n").encode(encoding)
    )
    assert [str(step.action) for step in PatchChain.read(tmp_path).upgrade(1, 2)] == ["add attribute x"]


def test_own_patches_go_on_top_of_the_shipped_ones_both_ways_and_travel_as_text(tmp_path):
    folder = folder_of(tmp_path, v3=[entry("custom_op.old", "action: modify_name, data: custom_op.new")])
    chain = pickle.loads(pickle.dumps(PatchChain.read(folder)))
    (folder / "3.yaml").unlink()
    original = edited("3.0.0/model_cnn", "pd_op.relu", lambda relu: setattr(relu, "name", "custom_op.old"))

    up = pirlib.convert(original, to="3.3.1", patches=chain)

    assert "custom_op.new" in operator_names(up.data)
    assert {change.release for change in up.changes} == {"3.1.0", "3.3.0", "3.3.1", "3.yaml"}
    assert pirlib.convert(up.data, to="3.0.0", patches=chain).data == original


def test_a_patch_that_would_hand_weights_to_other_parameters_is_refused(tmp_path):
    action = "action: modify_attr, object: parameter_name, type: pir::StrAttribute, data: w"
    outcome = pirlib.convert(
        saved("3.0.0/model_mlp"), to="3.3.1", patches=folder_of(tmp_path, v2=[entry("builtin.parameter", action)])
    )
    assert (outcome.status, codes(outcome.diagnostics)) == ("blocked", [Code.WEIGHTS_REORDERED])


def test_a_patch_that_breaks_a_sound_model_blocks_it(tmp_path):
    folder = folder_of(tmp_path, v2=[entry("pd_op.matmul", "action: delete_attr, object: transpose_x")])
    outcome = pirlib.convert(saved("3.0.0/model_mlp"), to="3.3.1", patches=folder)
    assert (outcome.status, set(codes(outcome.diagnostics))) == ("blocked", {Code.MISSING_ATTRIBUTE})
    assert "Your patch 2.yaml" in outcome.diagnostics[0].remedy


def test_a_later_shipped_patch_sees_what_an_own_patch_renamed(tmp_path):
    folder = folder_of(tmp_path, v2=[entry("custom_op.old", "action: modify_name, data: pd_op.leaky_relu")])
    original = edited("3.0.0/leaky_relu", "pd_op.leaky_relu", lambda leaky: setattr(leaky, "name", "custom_op.old"))
    up = pirlib.convert(original, to="3.3.1", patches=folder).data
    assert up == pirlib.convert(saved("3.0.0/leaky_relu"), to="3.3.1").data
    assert pirlib.convert(up, to="3.0.0", patches=folder).data == original


@pytest.mark.parametrize(("source", "to"), [("3.0.0", "3.3.1"), ("3.3.1", "3.0.0")])
def test_a_copy_of_paddles_own_steps_changes_nothing(tmp_path, source, to):
    action = "action: modify_attr, object: scale, type: pir::ArrayAttribute, data: [type: pir::DoubleAttribute]"
    absent = "action: modify_attr, object: absent, type: pir::DoubleAttribute"
    folder = folder_of(tmp_path, v4=[entry("pd_op.nearest_interp", action), entry("pd_op.nearest_interp", absent)])
    original = saved(f"{source}/interp_nearest_scale_inexact_static")
    assert pirlib.convert(original, to=to, patches=folder) == pirlib.convert(original, to=to)


@pytest.mark.parametrize(("stamp", "source", "applied"), [(4, None, "13"), (0, None, "013"), (0, "3.0.0", "13")])
def test_own_patches_are_selected_by_where_the_model_is_placed(tmp_path, stamp, source, applied):
    folder = folder_of(tmp_path, **{f"v{n}": [entry("pd_op.pool2d", adds(n))] for n in (0, 1, 3)})
    outcome = pirlib.convert(stamped(saved("3.0.0/max_pool2d"), stamp), to="3.3.1", source=source, patches=folder)
    assert "".join(filter(str.isdigit, find(pirlib.loads(outcome.data), "pd_op.pool2d").attributes)) == applied


def test_undoing_an_attribute_patch_says_when_it_rounds(tmp_path):
    action = "{action: modify_name, type: pir::DoubleAttribute}"
    (tmp_path / "4.yaml").write_text(f"attr_patches: [{{attr_name: pir::FloatAttribute, actions: [{action}]}}]")
    custom = edited("3.3.1/leaky_relu_f64", "pd_op.leaky_relu", lambda leaky: setattr(leaky, "name", "custom_op.a"))
    assert codes(pirlib.convert(custom, to="3.2", patches=tmp_path).diagnostics, "warning") == [Code.PRECISION_LOST]
