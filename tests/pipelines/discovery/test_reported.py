"""Models like those in public bug reports, each with the outcome that its owner needs."""

import pytest

import pirlib
from pipelines.cli import main
from pirlib import AttrKind
from tests.jobs import run_steps, write_files
from tests.support import DATA, codes, find, operator_names, place_model

REPORTED = DATA / "reported"


@pytest.fixture
def convert(tmp_path):
    def converted(case, to="3.3.1"):
        (record,) = run_steps(tmp_path, input=REPORTED / case, target=to).records.values()
        return record

    return converted


@pytest.fixture
def written(tmp_path):
    return lambda: pirlib.loads((tmp_path / "out/inference.json").read_bytes())


def constant_for(program, operator, operand):
    return program.use_def().producer(find(program, operator).operands[operand])


def test_the_mean_of_a_release_candidate_gets_its_axis_as_an_operand(convert, written):
    record = convert("rc1-mean")
    assert (record.status, record.exact, record.source_releases[-1]) == ("converted", True, "3.0.0rc1")
    assert constant_for(written(), "pd_op.mean", 1).name == "pd_op.full_int_array"


def test_the_reversed_slice_of_the_beta_keeps_its_meaning(convert, written):
    assert convert("beta2-reversed-channels").status == "converted"
    assert constant_for(written(), "pd_op.strided_slice", 2).attributes["value"].unwrap() == [-(2**31)]
    audit = pirlib.audit((REPORTED / "beta2-reversed-channels/inference.json").read_bytes())
    assert {cell.verdict for cell in audit.matrix} == {"convertible"}


def test_the_histogram_of_the_beta_gets_float_bounds(convert, written):
    assert convert("beta2-histogram").status == "converted"
    attributes = find(written(), "pd_op.histogram").attributes
    assert {attributes["min"].kind, attributes["max"].kind} == {AttrKind.F32}


def test_a_release_candidate_is_no_target(tmp_path, capsys):
    assert main(["convert", str(REPORTED / "mean-for-rc1"), str(tmp_path / "out"), "--to", "3.0.0rc1"]) == 2
    assert "are no targets; install Paddle 3.0.0 or later" in capsys.readouterr().err


def test_the_layer_norm_of_a_newer_paddle_is_narrowed(convert, written):
    record = convert("newer-layer-norm")
    (warning,) = record.diagnostics
    assert (record.status, warning.severity) == ("converted", "warning")
    assert "a Paddle newer than 3.3.1" in warning.message
    assert find(written(), "pd_op.layer_norm").attributes["epsilon"].kind is AttrKind.F32


def test_masked_fill_is_rewritten_for_paddle2onnx(convert, tmp_path):
    assert convert("masked-fill-for-onnx", "paddle2onnx-2.1").status == "converted"
    assert "pd_op.masked_fill" not in operator_names((tmp_path / "out/inference.json").read_bytes())


@pytest.mark.parametrize(("case", "to"), [("legacy-for-paddle-3", "3.3.1"), ("json-for-paddle-2", "2.6.2")])
def test_a_translation_is_written_beside_its_original(convert, tmp_path, case, to):
    assert convert(case, to).status == "converted"
    assert {"inference.json", "inference.pdmodel"} <= {path.name for path in (tmp_path / "out").iterdir()}


def test_a_pdmodel_named_json_is_to_be_renamed_back(convert):
    record = convert("pdmodel-named-json")
    assert (record.status, codes(record.diagnostics, "error")) == ("blocked", ["path-clash"])
    assert "Rename it back to inference.pdmodel" in record.diagnostics[0].remedy


def test_a_renamed_checkpoint_is_called_one(convert):
    record = convert("checkpoint-as-weights")
    assert record.status == "invalid"
    assert "training checkpoint (.pdparams) that was renamed" in record.diagnostics[0].message


def test_a_checkpoint_beside_a_program_is_no_weights_file(convert):
    (warning,) = convert("pdparams-only").diagnostics
    assert (warning.code, warning.severity) == ("weights-missing", "warning")
    assert "inference.pdparams is a training checkpoint, and renaming it will not do" in warning.message


def test_a_config_without_a_model_name_gets_a_note(convert):
    record = convert("config-without-model-name")
    assert (record.status, codes(record.diagnostics, "info")) == ("converted", ["config-without-model-name"])


@pytest.mark.parametrize(
    ("config", "to", "is_noted"),
    [
        (b"\xef\xbb\xbfGlobal:\r\n  model_name: PP-LCNet\r\n", "3.3.1", False),
        (b"Global:\nHpi: {model_name: x}", "3.3.1", True),
        (b"PreProcess: {}", "openvino", False),
        (b"\x00 no YAML", "3.3.1", False),
    ],
)
def test_only_a_config_that_paddleocr_3_would_read_in_vain_is_noted(tmp_path, config, to, is_noted):
    place_model(tmp_path / "in")
    write_files(tmp_path, {"in/inference.yml": config})
    (record,) = run_steps(tmp_path, "audit", target=to).records.values()
    assert ("config-without-model-name" in codes(record.diagnostics)) == is_noted
