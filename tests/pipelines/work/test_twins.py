"""One stem is one model, whichever formats it comes in."""

import pytest

import pirlib
from pirlib import Code
from tests.jobs import run, run_steps, write_files
from tests.pirlib.legacy.samples import case_file
from tests.pirlib.legacy.writing import op, program, variable
from tests.support import codes, place_model, saved, tree

LEGACY, WEIGHTS = case_file("conv2d"), case_file("conv2d", "inference.pdiparams")
AS_2X = {"inference.pdmodel": LEGACY, "inference.pdiparams": WEIGHTS}
AS_1X = {"__model__": LEGACY, "__params__": WEIGHTS}
AS_PIR = {"inference.json": saved("3.3.1/model_mlp")}


def with_translation(home, files, target):
    """Leave in `home`/in what a conversion of these files wrote."""
    if files is AS_PIR:
        place_model(home / "first", "3.3.1/model_mlp")
    write_files(home / "first", files)
    assert run_steps(home, input=home / "first", output=home / "in", target=target).summary.exit_status == 0


@pytest.mark.parametrize("target", ["3.3.1", "3.0.0", "2.6.2", "openvino", "paddle2onnx-2.1"])
@pytest.mark.parametrize("files", [AS_1X, AS_2X, AS_PIR], ids=["1.x", "2.x", "pir"])
def test_our_own_output_is_one_model_that_passes_the_audit_and_converts_to_itself(tmp_path, files, target):
    with_translation(tmp_path, files, target)
    audited = run_steps(tmp_path, "audit", target=target).summary
    assert (audited.exit_status, audited.results) == (0, {"ready": 1})
    assert list(run_steps(tmp_path, target=target).statuses.values()) == ["unchanged"]
    assert tree(tmp_path / "out") == tree(tmp_path / "in")


def test_each_target_of_an_audit_is_asked_about_the_file_that_it_reads(tmp_path):
    with_translation(tmp_path, AS_2X, "3.3.1")
    (record,) = run(tmp_path, "audit", target=["2.6.2", "3.3.1"]).records.values()
    assert [cell.result for cell in record.matrix] == ["ready", "ready"]


def test_a_stale_translation_is_made_again_from_its_origin(tmp_path):
    with_translation(tmp_path, AS_PIR, "2.6.2")
    exported_again = place_model(tmp_path / "in", "3.3.1/model_cnn").read_bytes()

    assert run_steps(tmp_path, "audit", target="2.6.2").summary.exit_status == 1
    (record,) = run_steps(tmp_path, target="2.6.2").records.values()

    assert (record.path, codes(record.diagnostics)) == ("inference.json", [Code.STALE_TRANSLATION])
    assert (tmp_path / "out/inference.pdmodel").read_bytes() == pirlib.convert(exported_again, to="2.6.2").data


def test_a_stale_translation_that_the_target_does_not_read_stays_behind(tmp_path):
    with_translation(tmp_path, AS_PIR, "2.6.2")
    place_model(tmp_path / "in", "3.3.1/model_cnn")
    assert run_steps(tmp_path).left_behind == {"stale": ["inference.pdmodel"]}
    assert sorted(tree(tmp_path / "out")) == ["inference.json", "inference.pdiparams"]


def test_the_joined_weights_of_a_1x_model_go_stale_on_their_own(tmp_path):
    with_translation(tmp_path, AS_1X, "3.3.1")
    trained_again = WEIGHTS[:-4] + bytes(4)
    write_files(tmp_path / "in", {"__params__": trained_again})
    run_steps(tmp_path)
    assert (tmp_path / "out/inference.pdiparams").read_bytes() == trained_again


@pytest.mark.parametrize("given", [{"input": "in/inference.pdmodel"}, {"exclude": ["*.json"]}])
def test_a_file_that_is_named_is_the_source(tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path / "in", AS_2X | AS_PIR)
    assert run_steps(tmp_path, **given).statuses == {"inference.pdmodel": "converted"}
    assert (tmp_path / "out/inference.json").read_bytes() == pirlib.convert(LEGACY, to="3.3.1").data


def test_a_damaged_twin_costs_the_source_nothing(tmp_path):
    place_model(tmp_path / "in").with_suffix(".pdmodel").write_bytes(LEGACY[:-9])
    assert run_steps(tmp_path).summary.results == {"ready": 1}
    assert run_steps(tmp_path, target="2.6").errors == {"inference.pdmodel": [Code.LEGACY_DAMAGED]}


def test_a_backup_is_not_taken_for_damaged_weights(tmp_path):
    write_files(tmp_path / "in", AS_1X | {"__params__": WEIGHTS[:100], "__params__.bak": WEIGHTS})
    ran = run_steps(tmp_path)
    assert (ran.summary.exit_status, ran.statuses, any(tree(tmp_path / "out").values())) == (1, {"__model__": "invalid"}, False)  # fmt: skip


@pytest.mark.parametrize("allow", [[], [Code.LEGACY_OPERATOR]])
def test_a_new_export_that_cannot_be_translated_leaves_the_served_one_alone(tmp_path, allow):
    write_files(tmp_path / "in", AS_2X)
    run_steps(tmp_path)
    served = tree(tmp_path / "out")
    write_files(tmp_path / "in", {"inference.pdmodel": case_file("iou_similarity"), "inference.pdiparams": b"new"})
    assert (run_steps(tmp_path, allow=allow).summary.exit_status, tree(tmp_path / "out")) == (1, served)


@pytest.mark.parametrize("mode", ["audit", "convert"])
def test_a_legacy_program_that_reads_what_it_does_not_declare_is_damaged_for_paddle_2_too(tmp_path, mode):
    write_files(tmp_path / "in", AS_2X | {"inference.pdmodel": LEGACY.replace(b".tmp_0", b".tnp_0", 1)})
    assert run_steps(tmp_path, mode, target="2.6").errors == {"inference.pdmodel": [Code.LEGACY_DAMAGED]}


def test_a_translated_ocr_model_says_what_paddleocr_3_needs(tmp_path):
    variables = [variable(name, -1, 3, -1, -1) for name in "xy"]
    write_files(tmp_path / "in", {"inference.pdmodel": program(variables, [op("relu", "X=x", "Out=y")])})
    (finding,) = run_steps(tmp_path).records["inference.pdmodel"].diagnostics
    assert (finding.code, "PaddleOCR 3" in finding.remedy) == (Code.CONFIG_MISSING, True)
