import pytest

import pirlib
from pirlib import Attribute, AttrKind, Code, ConfigError, Diagnostic, Operand, Status
from pirlib.model.outcome import without_dead_ends
from tests.pirlib.rewrites.models import call, normal
from tests.support import (
    CASES,
    DATA,
    ODD_FILES,
    RELEASES,
    codes,
    edited,
    find,
    operator_names,
    rewritten,
    saved,
    stamped,
    with_attribute,
)


def converted(case, to, **options):
    outcome = pirlib.convert(saved(case), to=to, **options)
    assert outcome.data, outcome.diagnostics
    return pirlib.loads(outcome.data)


def refusal(data, to, **options):
    outcome = pirlib.convert(data, to=to, **options)
    assert outcome.data is None
    return outcome.status, codes(outcome.diagnostics, "error")


def test_an_upgrade_gives_the_bytes_that_the_newer_release_saves():
    assert pirlib.convert(saved("3.0.0/max_pool3d"), to="3.3.1").data == saved("3.3.1/max_pool3d")


@pytest.mark.parametrize(
    "case", ["model_cnn", "kthvalue", "repeat_interleave", "pad3d_minus_inf", "grad_instance_norm", "cond_nested"]
)
def test_a_downgrade_gives_the_bytes_that_the_older_release_saves(case):
    assert pirlib.convert(saved(f"3.3.1/{case}"), to="3.0.0", runtime="executor").data == saved(f"3.0.0/{case}")


def test_the_changes_name_patch_operator_step_and_count():
    outcome = pirlib.convert(saved("3.0.0/model_cnn"), to="3.2")
    assert outcome.changes == [
        pirlib.Change("3.1.0", "pd_op.pool2d", "retype strides to i64[]", 2),
        pirlib.Change("3.1.0", "pd_op.pool2d", "retype paddings to i64[]", 2),
        pirlib.Change("3.2.2", "*", "stamp file version 3"),
    ]
    assert (outcome.file_version, outcome.source_releases, outcome.target_release) == (1, ["3.0.0"], "3.2.2")


def test_a_file_that_is_already_right_keeps_its_bytes_however_it_is_laid_out():
    outcome = pirlib.convert(saved("3.3.1/format_readable"), to="3.3.1", runtime="executor")
    assert (outcome.status, outcome.data, outcome.changes) == ("unchanged", saved("3.3.1/format_readable"), [])


def test_utf16_is_converted_even_for_its_own_release():
    outcome = pirlib.convert(saved("3.0.0/model_mlp").decode().encode("utf-16"), to="3.0.0")
    assert (outcome.status, outcome.data) == ("converted", saved("3.0.0/model_mlp"))


def test_nan_is_respelled_and_parameter_flags_are_restored():
    assert b'"VD":"NAN"' in pirlib.convert(saved("3.3.1/const_nan"), to="3.3.1").data
    program = converted("3.3.1/format_not_trainable", "3.3.1")
    assert program.trainable
    assert find(program, "builtin.parameter").output_attributes["persistable"].unwrap() == [True]


@pytest.mark.parametrize(
    ("case", "to", "kind"), [("3.1.0/kthvalue", "3.1.1", "i64"), ("3.1.1/kthvalue", "3.1.0", "i32")]
)
def test_releases_that_share_a_file_version_are_told_apart(case, to, kind):
    assert find(converted(case, to), "pd_op.kthvalue").attributes["k"].label == kind


def test_a_consumer_is_a_target():
    outcome = pirlib.convert(saved("3.3.1/leaky_relu"), to="paddle2onnx-2.1")
    assert (outcome.target, outcome.target_release, outcome.runtime) == ("paddle2onnx-2.1", "3.2.2", None)
    assert outcome.data == saved("3.2.2/leaky_relu")


def test_findings_speak_of_the_consumer_and_not_of_paddles_predictor():
    (refusal,) = pirlib.convert(saved("3.3.1/dtype_where_complex64"), to="3.0").diagnostics
    assert refusal.message.startswith("Paddle 3.0.0 has no CPU kernel")
    misread = (DATA / "hazards/interp-onednn-values/fails-bilinear-align-corners/inference.json").read_bytes()
    assert pirlib.convert(misread, to="paddle2onnx-2.1").diagnostics == []


def test_the_two_operators_called_rms_norm_are_kept_apart():
    original = (ODD_FILES / "rms_norm-3.2.2.json").read_bytes()
    up = pirlib.convert(original, to="3.3.1").data
    assert "pd_op.fused_rms_norm_quant" in operator_names(up)
    assert pirlib.convert(up, to="3.2.2").data == original


@pytest.mark.parametrize(
    ("case", "operator", "name", "attribute", "to", "code"),
    [
        (
            "max_pool2d",
            "pool2d",
            "strides",
            Attribute.array(AttrKind.I64, [2**40, 1]),
            "3.0.0",
            Code.VALUE_OUT_OF_RANGE,
        ),
        ("leaky_relu", "leaky_relu", "negative_slope", Attribute(AttrKind.F64, 1e300), "3.2", Code.VALUE_OUT_OF_RANGE),
        ("pad3d_int64", "pad3d", "pad_value", Attribute(AttrKind.F64, 16777217), "3.2", Code.VALUE_OUT_OF_RANGE),
        (
            "new_index_elementwise_get",
            "index_elementwise_get",
            "is_combined",
            Attribute(AttrKind.BOOL, True),
            "3.1.1",
            Code.VALUE_MATTERS,
        ),
    ],
)
def test_a_downgrade_never_clamps_or_drops_a_value_that_matters(case, operator, name, attribute, to, code):
    assert refusal(with_attribute(f"3.3.1/{case}", f"pd_op.{operator}", name, attribute), to) == ("blocked", [code])


@pytest.mark.parametrize(
    ("case", "to", "code"),
    [
        ("new_interp_antialias", "3.3.0", Code.NO_KERNEL),
        ("new_interp_antialias", "3.2.2", Code.MISSING_OPERATOR),
        ("new_index_elementwise_get", "3.1.0", Code.NO_KERNEL),
        ("dtype_where_complex64", "3.0.0", Code.NO_KERNEL),
        ("grad_gather_axis_tensor", "3.0.0", Code.NO_REWRITE),
        ("grad_new_masked_fill_value", "3.0.0", Code.NO_REWRITE),
        ("new_slogdet_v2_complex", "3.2.2", Code.NO_REWRITE),
    ],
)
def test_what_the_target_lacks_is_refused(case, to, code):
    assert refusal(saved(f"3.3.1/{case}"), to) == ("blocked", [code])


def test_an_in_place_operator_whose_input_is_read_afterwards_is_refused():
    assert refusal((ODD_FILES / "silu_-read-afterwards.json").read_bytes(), "3.1.1") == ("blocked", [Code.NO_REWRITE])


def test_a_refusal_lists_every_blocker_with_its_layer_and_names_the_oldest_reachable_release():
    program = pirlib.loads(saved("3.3.1/model_cnn"))
    for pool in (op for op in program.walk() if op.name == "pd_op.pool2d"):
        pool.attributes["strides"] = Attribute.array(AttrKind.I64, [2**31, 1])
    blockers = pirlib.convert(pirlib.dumps(program), to="3.0.0").diagnostics
    assert [(d.layer, d.pointer[-7:]) for d in blockers] == [
        ("/MaxPool2D/", "/ops/18"),
        ("/AdaptiveAvgPool2D/", "/ops/25"),
    ]
    assert all(
        "oldest release that it can reach is 3.1.0; it also reaches 3.1.1 to 3.3.1. " in d.remedy for d in blockers
    )


@pytest.mark.parametrize(
    ("case", "to", "code", "operator"),
    [
        ("3.3.1/leaky_relu_f64", "3.2.2", Code.PRECISION_LOST, "pd_op.leaky_relu"),
        ("3.0.0/cast_float16", "3.2.0", Code.RESULTS_DIFFER, "pd_op.cast"),
        ("3.0.0/grad_gather", "3.1.0", Code.RESULTS_DIFFER, "pd_op.gather_grad"),
        ("3.3.1/grid_sample_nearest", "3.1.1", Code.RESULTS_DIFFER, "pd_op.grid_sample"),
        ("3.0.0/interp_linear_long", "3.3.0", Code.RESULTS_DIFFER, "pd_op.linear_interp"),
        ("3.0.0/interp_bilinear_scale_inexact", "3.3.1", Code.SIZE_MAY_DIFFER, "pd_op.bilinear_interp"),
        ("3.3.1/interp_scale_tensor", "3.2.2", Code.SIZE_MAY_DIFFER, None),
    ],
)
def test_what_cannot_be_kept_is_declared_and_exact_blocks_it(case, to, code, operator):
    outcome = pirlib.convert(saved(case), to=to, exact=False)
    warning = next(d for d in outcome.diagnostics if d.code == code)
    assert (outcome.status, outcome.exact, warning.severity) == ("converted", False, "warning")
    assert warning.operator == operator or (operator is None and warning.operator.endswith("_interp"))
    assert refusal(saved(case), to) == ("blocked", [Code.NOT_EXACT])
    assert pirlib.convert(saved(case), to=to, allow=codes(outcome.diagnostics)).data == outcome.data


@pytest.mark.parametrize(
    ("case", "to", "scales"),
    [
        ("3.0.0/interp_nearest_scale_inexact_static", "3.3.1", [0.7, 1.3]),
        ("3.0.0/interp_nearest_scale_058", "3.3.1", [0.5800000000000001, 1.0]),
        ("3.3.1/interp_nearest_scale_058", "3.0.0", [0.5799999237060547, 1.0]),
        ("3.0.0/interp_nearest_scale", "3.3.1", [1.5, 2.0]),
    ],
)
def test_a_static_interpolation_keeps_its_output_size(case, to, scales):
    assert find(converted(case, to, exact=True), "pd_op.nearest_interp").attributes["scale"].unwrap() == scales


def test_a_gradient_gets_its_new_operand_from_the_forward_operator():
    program = converted("3.0.0/grad_instance_norm", "3.1.1")
    assert (
        find(program, "pd_op.instance_norm_grad").operands[2].id == find(program, "pd_op.instance_norm").operands[2].id
    )


def test_a_rewrite_keeps_names_weight_order_and_the_layer():
    layer = Attribute(AttrKind.STR, "/Head/")
    original = pirlib.loads(with_attribute("3.3.1/cuda_linear_v2", "pd_op.linear_v2", "struct_name", layer))
    program = pirlib.loads(pirlib.convert(pirlib.dumps(original), to="3.0.0").data)

    def others(of):
        return [(op.name, dict(op.attributes)) for op in of.walk() if op.layer is None]

    assert [op.name for op in program.walk() if op.layer == "/Head/"] == ["pd_op.matmul", "pd_op.add"]
    assert others(program) == others(original)


def test_every_model_converts_to_every_release_or_is_refused_for_a_reason_of_its_own():
    refused = {case for case in CASES for to in RELEASES if not pirlib.convert(saved(case), to=to, exact=False).data}
    assert {case[6:] for case in refused} == {
        *("cast_float8_e5m2", "dtype_where_complex64", "grad_gather_axis_tensor", "grad_new_masked_fill_value"),
        *("new_index_elementwise_get", "new_interp_antialias", "new_slogdet_v2_complex", "pad3d_int64"),
    }


def test_damage_is_invalid_and_an_unknown_operator_is_blocked():
    damaged = edited("3.3.1/cuda_linear_v2", "pd_op.linear_v2", lambda op: setattr(op, "operands", [Operand(1)]))
    unknown = edited("3.0.0/model_mlp", "pd_op.tanh", lambda op: setattr(op, "name", "pd_op.imagined"))
    assert refusal(damaged, "3.0.0") == ("invalid", [Code.OPERAND_COUNT])
    assert refusal(saved("3.3.1/cast_float8_e5m2"), "3.3.1") == ("invalid", [Code.UNREADABLE])
    assert refusal(unknown, "3.3.1") == ("blocked", [Code.UNKNOWN_OPERATOR])


def test_a_pretty_file_converts_to_the_same_bytes_as_a_compact_one():
    original = saved("3.0.0/const_nan")
    assert pirlib.convert(rewritten(original, indent=4), to="3.3.1").data == pirlib.convert(original, to="3.3.1").data


def test_a_stamp_that_is_too_new_is_blocked_unless_the_source_is_named():
    future = stamped(saved("3.3.1/model_cnn"), 5)
    assert refusal(future, "3.3.1") == ("blocked", [Code.TOO_NEW])
    assert pirlib.convert(future, to="3.3.1", source="3.3.1", runtime="executor").data == saved("3.3.1/model_cnn")


@pytest.mark.parametrize(
    ("version", "code", "severity"), [(0, Code.NIGHTLY_BUILD, "info"), (4, Code.STAMP_CONTRADICTED, "warning")]
)
def test_a_wrong_stamp_is_overruled_by_the_operators(version, code, severity):
    outcome = pirlib.convert(stamped(saved("3.0.0/max_pool3d"), version), to="3.3.1")
    assert (outcome.data, outcome.source_releases) == (saved("3.3.1/max_pool3d"), ["3.0.0"])
    assert [(d.code, d.severity) for d in outcome.diagnostics] == [(code, severity)]


@pytest.mark.parametrize("to", ["3.0.0", "3.3.1"])
def test_a_file_that_paddle_patched_in_part_is_completed(to):
    program = pirlib.loads(stamped(saved("3.0.0/grad_avg_pool2d"), 4))
    find(program, "pd_op.pool2d").attributes.update(
        find(pirlib.loads(saved("3.3.1/grad_avg_pool2d")), "pd_op.pool2d").attributes
    )
    assert (
        pirlib.convert(pirlib.dumps(program), to=to).data == pirlib.convert(saved("3.0.0/grad_avg_pool2d"), to=to).data
    )


def test_an_operator_with_attributes_of_two_releases_is_completed():
    mixed = with_attribute("3.0.0/max_pool2d", "pd_op.pool2d", "strides", Attribute.array(AttrKind.I64, [2, 1]))
    assert pirlib.convert(mixed, to="3.3.1").data == saved("3.3.1/max_pool2d")


def test_real_ambiguity_is_not_guessed_and_the_source_settles_it():
    nightly = stamped(saved("3.0.0/round_halves"), 0)
    assert refusal(nightly, "3.3.1") == ("blocked", [Code.AMBIGUOUS_SOURCE])
    assert "pd_op.where" in operator_names(pirlib.convert(nightly, to="3.3.1", source="3.0.0").data)
    assert "pd_op.where" not in operator_names(pirlib.convert(nightly, to="3.3.1", source="3.1.0").data)


@pytest.mark.parametrize("to", ["3.0.0", "3.1.0", "3.1.1", "3.3.1"])
def test_a_well_stamped_file_whose_releases_disagree_is_left_as_it_is_and_not_exact(to):
    x = normal(3)
    data = call("hardshrink", [x], [x], threshold=Attribute(AttrKind.F32, 0.5)).between("3.1.0", to).data
    outcome = pirlib.convert(data, to=to, runtime="executor", exact=False)
    (doubt,) = outcome.diagnostics
    assert (outcome.exact, doubt.code, "--from" in doubt.remedy) == (False, Code.RESULTS_DIFFER, True)
    assert stamped(outcome.data, 2) == data
    (cell,) = pirlib.audit(data, to=[to], runtime="executor").matrix
    assert (cell.verdict, cell.exact) == ("as_is", False)

    settled = [pirlib.convert(data, to=to, source=source, runtime="executor") for source in ("3.1.0", "3.1.1")]
    assert all(outcome.exact for outcome in settled)
    assert settled[0].data != settled[1].data


def test_a_source_meant_for_other_files_does_not_spoil_a_well_stamped_one():
    outcome = pirlib.convert(saved("3.3.1/round_halves"), to="3.3.1", source="3.0.0")
    assert (outcome.status, codes(outcome.diagnostics)) == ("unchanged", [Code.SOURCE_NOT_USED])


def test_a_bad_argument_raises():
    with pytest.raises(ConfigError, match=r"use one of: 2\.6\.2, 3\.0\.0.*paddle2onnx-2\.1"):
        pirlib.convert(b"", to="latest")


@pytest.mark.parametrize("to", ["3.0.0", "3.3.1", "2.6.2", "openvino"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda op: op.attributes.pop("epsilon"),
        lambda op: op.attributes.update(epsilon=Attribute(AttrKind.STR, "small")),
        lambda op: setattr(op, "operands", op.operands[:1]),
        lambda op: setattr(op, "results", op.results[:1]),
    ],
)
def test_a_failed_conversion_never_advises_converting(damage, to):
    data = edited("3.0.0/group_norm", "pd_op.group_norm", damage)
    for outcome in (pirlib.convert(data, to=to), pirlib.convert(stamped(data, 0), to=to), pirlib.audit(data, to=[to])):
        assert outcome.status == "invalid" or (outcome.status, outcome.file_version) == ("blocked", 0)
        assert outcome.diagnostics
        assert not any("pirfleet convert" in diagnostic.remedy for diagnostic in outcome.diagnostics)


@pytest.mark.parametrize("status", [Status.BLOCKED, Status.INVALID, Status.SKIPPED, Status.ERROR])
def test_no_code_advises_converting_in_a_conversion_that_failed(status):
    failed = pirlib.Outcome(status=status, diagnostics=[Diagnostic(c, c.severity, "", c.remedy) for c in Code])
    assert [d.code for d in without_dead_ends(failed).diagnostics if "pirfleet convert" in d.remedy] == []
    assert any("pirfleet convert" in diagnostic.remedy for diagnostic in failed.diagnostics)


def test_a_parameter_that_is_declared_twice_is_declared_once():
    data = (ODD_FILES / "two-recurrent-layers/inference.json").read_bytes()

    outcome = pirlib.convert(data, to="3.0.0")

    first, second = (op.operands[-1].id for op in pirlib.loads(outcome.data).walk() if op.name == "pd_op.rnn")
    assert (data.count(b"dropout_state"), outcome.data.count(b"dropout_state"), first) == (2, 1, second)
    assert (outcome.result, pirlib.audit(data, to="3.0.0").matrix[0].result) == ("ready", "needs_conversion")
