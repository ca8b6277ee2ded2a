"""A legacy program takes the same road as any other: `convert` and `audit` translate it first."""

import io

import pytest

import pirlib
from pirlib import Code, ModelFiles
from tests.pirlib.legacy.samples import case_file
from tests.pirlib.legacy.writing import op, program, variable
from tests.support import RELEASES, codes, find, saved

POOLING = case_file("avg_pool2d")


def named(name, weights=None):
    return ModelFiles(name, weights and (lambda: io.BytesIO(weights)))


@pytest.mark.parametrize(("release", "kind"), [("3.0.0", "i32[]"), ("3.3.1", "i64[]")])
def test_a_translation_goes_on_through_the_patches(release, kind):
    outcome = pirlib.convert(POOLING, to=release, source="3.2", files=named("inference.pdmodel"), runtime="executor")
    converted = pirlib.loads(outcome.data)
    assert (outcome.status, outcome.exact, outcome.diagnostics) == ("converted", True, [])
    assert (outcome.file_version, outcome.legacy_version, outcome.source_releases) == (None, 2006002, ["2.6.2"])
    assert find(converted, "pd_op.pool2d").attributes["strides"].label == kind
    assert pirlib.verify(converted, release=release) == []


def test_a_translation_is_cured():
    changes = pirlib.convert(case_file("conv2d_nhwc"), to="3.3.1").changes
    assert {"translate the legacy program", "cure predictor-channels-last"} <= {change.step for change in changes}


def test_an_audit_finds_it_convertible_for_every_release():
    outcome = pirlib.audit(case_file("conv2d"))
    assert [(cell.verdict, cell.codes) for cell in outcome.matrix] == [("convertible", ("legacy-model",))] * len(
        RELEASES
    )
    assert (outcome.status, outcome.legacy_version) == ("audited", 2006002)


def test_its_weights_are_checked():
    weights = case_file("conv2d", "inference.pdiparams")
    whole, short = (
        pirlib.convert(case_file("conv2d"), to="3.3.1", files=named("m.pdmodel", w)) for w in (weights, weights[:-1])
    )
    assert (whole.status, short.status, codes(short.diagnostics)) == ("converted", "invalid", [Code.WEIGHTS_CUT_SHORT])


def test_the_weights_of_a_1x_folder_are_found_under_any_name():
    folder = {"labels.txt": b"cat", "epoch_9": case_file("conv2d", "inference.pdiparams")}
    files = ModelFiles("__model__", None, lambda name: io.BytesIO(folder[name]), list(folder))
    outcome = pirlib.convert(case_file("conv2d"), to="3.3.1", files=files)
    assert (outcome.weight_files, outcome.diagnostics) == (["epoch_9"], [])


def test_what_cannot_be_translated_is_blocked_with_an_error_for_each_blocker():
    variables = [variable(name, 2) for name in "xhy"]
    data = program(variables, [op("mine", "X=x", "Out=h"), op("yours", "X=h", "Out=y")], version=2004002)
    for outcome in (pirlib.convert(data, to="3.3.1"), pirlib.audit(data)):
        assert (outcome.status, outcome.source_releases, outcome.data) == ("blocked", ["2.4.2"], None)
        assert [(d.severity, d.operator) for d in outcome.diagnostics] == [("error", "mine"), ("error", "yours")]
    assert pirlib.convert(data, to="3.3.1", allow=[Code.LEGACY_OPERATOR]).status == "skipped"


def test_a_translation_that_is_not_exact_is_blocked_like_any_other():
    outcome = pirlib.convert(case_file("cast_float16"), to="3.3.1")
    assert (outcome.status, codes(outcome.diagnostics, "error")) == ("blocked", [Code.NOT_EXACT])
    assert pirlib.convert(case_file("cast_float16"), to="3.3.1", allow=[Code.NOT_EXACT]).status == "converted"


@pytest.mark.parametrize(
    ("data", "status", "code"),
    [
        (POOLING[:-9], "invalid", Code.LEGACY_DAMAGED),
        (POOLING.decode(errors="replace").encode(), "invalid", Code.MANGLED_AS_TEXT),
        (b"\x00\x05\x16\x07" + bytes(40), "blocked", Code.MACOS_METADATA),
        (program([variable("x", 2)], [], fetch=""), "blocked", Code.TRAINING_PROGRAM),
        (saved("3.0.0/model_mlp"), "converted", "predictor-wrong-extension"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pdmodel_file_is_named_for_what_it_is(data, status, code):
    outcome = pirlib.convert(data, to="3.3.1", files=named("inference.pdmodel"))
    assert (outcome.status, code in codes(outcome.diagnostics)) == (status, True)


def verdict_in_paddle_2(data, runtime="predictor"):
    (cell,) = pirlib.audit(data, to=["2.6"], runtime=runtime).matrix
    return cell.verdict, cell.at_risk


@pytest.mark.parametrize(("case", "runtime"), [("conv2d", "predictor"), ("round_halves", "executor")])
def test_a_legacy_program_that_paddle_2_gets_right_keeps_its_bytes(case, runtime):
    outcome = pirlib.convert(case_file(case), to="2.6", runtime=runtime)
    assert (outcome.status, outcome.data, outcome.diagnostics) == ("unchanged", case_file(case), [])


@pytest.mark.parametrize(("case", "found"), [("round_halves", [Code.OUTPUTS_MOVE]), ("pad_all_axes", [])])
def test_a_legacy_program_is_cured_once_for_the_predictor_of_paddle_2(case, found):
    outcome = pirlib.convert(case_file(case), to="2.6")
    assert (outcome.status, outcome.exact, codes(outcome.diagnostics)) == ("converted", True, found)
    assert verdict_in_paddle_2(case_file(case)) == ("convertible", False)
    assert verdict_in_paddle_2(outcome.data) == ("as_is", False)
    assert pirlib.convert(outcome.data, to="2.6").data == outcome.data


def test_what_was_written_for_the_executor_of_paddle_2_is_not_ready_for_its_predictor():
    pir = pirlib.convert(case_file("pad_all_axes"), to="3.0.0", runtime="executor").data
    data = pirlib.convert(pir, to="2.6", runtime="executor").data
    assert [verdict_in_paddle_2(data, runtime)[0] for runtime in ("executor", "predictor")] == ["as_is", "convertible"]


def test_a_legacy_program_that_has_no_exact_cure_keeps_its_bytes_and_is_at_risk():
    data = case_file("before_0d_output")
    outcome = pirlib.convert(data, to="2.6")
    assert (outcome.data, outcome.at_risk, verdict_in_paddle_2(data)) == (data, True, ("as_is", True))
