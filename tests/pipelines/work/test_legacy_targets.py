"""For Paddle 2.6 and OpenVINO, a `.pdmodel` is written beside its original."""

import pytest

import pirlib
from pipelines.cli import main
from tests.jobs import run, run_steps, summary_in, write_files
from tests.pirlib.legacy.samples import case_file
from tests.support import CORPUS, codes, saved, tree

PIR = {
    "inference.json": saved("3.3.1/model_mlp"),
    "inference.pdiparams": (CORPUS / "3.3.1/model_mlp/inference.pdiparams").read_bytes(),
}
OLD, OLD_WEIGHTS = case_file("conv2d"), case_file("conv2d", "inference.pdiparams")


def converted(data, target):
    return pirlib.convert(data, to=target).data


@pytest.mark.parametrize("target", ["2.6", "openvino"])
def test_a_translation_lies_beside_its_original_and_is_not_stale(tmp_path, target):
    write_files(tmp_path / "in/m", PIR | {"labels.txt": b"cat"})
    run_steps(tmp_path, target=target)

    ran = run(tmp_path, target=target, only_needed=True)

    assert tree(tmp_path / "out/m") == PIR | {
        "labels.txt": b"cat",
        "inference.pdmodel": converted(PIR["inference.json"], target),
    }
    record = ran.records["m/inference.json"]
    assert (record.status, record.target_release, record.diagnostics, ran.summary.stale_outputs) == (
        "converted",
        "2.6.2",
        [],
        [],
    )


@pytest.mark.parametrize(
    ("files", "target", "status", "added"),
    [
        ({"m.pdmodel": OLD, "m.pdiparams": OLD_WEIGHTS}, "2.6.2", "unchanged", {}),
        ({"__model__": OLD, "__params__": OLD_WEIGHTS}, "2.6.2", "unchanged", {}),
        (
            {"m.pdmodel": OLD, "m.pdiparams": OLD_WEIGHTS},
            "openvino",
            "converted",
            {"m.pdmodel": converted(OLD, "openvino")},
        ),
        (
            {"__model__": OLD, "__params__": OLD_WEIGHTS},
            "openvino",
            "converted",
            {"inference.pdmodel": converted(OLD, "openvino"), "inference.pdiparams": OLD_WEIGHTS},
        ),
    ],
)
def test_a_legacy_model_keeps_its_name_and_a_folder_of_1x_gets_one(tmp_path, files, target, status, added):
    write_files(tmp_path / "in", files)
    ran = run_steps(tmp_path, target=target)
    assert (list(ran.statuses.values()), tree(tmp_path / "out")) == ([status], files | added)


def test_where_a_stem_has_both_formats_neither_takes_the_place_of_the_other(tmp_path):
    files = PIR | {"inference.pdmodel": converted(PIR["inference.json"], "2.6.2") + b"\x32\x00"}
    write_files(tmp_path / "in", files)
    ran = run_steps(tmp_path, target="2.6.2")
    assert (ran.statuses, tree(tmp_path / "out")) == (
        {"inference.pdmodel": "unchanged"},
        files,
    )


def test_a_json_program_under_a_legacy_name_becomes_what_the_name_says(tmp_path):
    write_files(tmp_path / "in", {"m.pdmodel": PIR["inference.json"], "m.pdiparams": PIR["inference.pdiparams"]})
    ran = run_steps(tmp_path, target="openvino")
    assert ran.statuses == {"m.pdmodel": "converted"}
    assert tree(tmp_path / "out")["m.pdmodel"] == converted(PIR["inference.json"], "openvino")


def test_a_refused_model_is_not_written_and_its_earlier_translation_is_pointed_out(tmp_path):
    write_files(tmp_path / "in", PIR)
    run_steps(tmp_path, target="openvino")
    earlier = tree(tmp_path / "out")
    write_files(tmp_path / "in", {"inference.json": saved("3.3.1/median_min")})
    (record,) = run_steps(tmp_path, target="openvino").records.values()
    assert (record.status, codes(record.diagnostics), tree(tmp_path / "out")) == (
        "blocked",
        ["unsupported-operator", "stale-output"],
        earlier,
    )


def test_one_program_can_be_given_a_name_in_the_format_of_the_target(tmp_path, capsys):
    write_files(tmp_path / "in", PIR)

    def convert(name):
        return main(
            [
                "convert",
                str(tmp_path / "in/inference.json"),
                str(tmp_path / "out" / name),
                "--to",
                "openvino",
                "--report",
                str(tmp_path / "report"),
            ]
        )

    assert (convert("m.json"), "name the output m.pdmodel" in " ".join(capsys.readouterr().err.split())) == (2, True)
    assert convert("m.pdmodel") == 0
    assert tree(tmp_path / "out") == {
        "m.pdmodel": converted(PIR["inference.json"], "openvino"),
        "m.pdiparams": PIR["inference.pdiparams"],
    }


def test_a_job_file_asks_for_a_column_for_each(tmp_path):
    write_files(
        tmp_path,
        {"job.yaml": b"mode: audit\ninput: in\nreport: report\nfail_on: never\ntarget: [openvino, 2.6, 3.3]\n"},
    )
    write_files(tmp_path / "in", PIR)
    assert main(["run", str(tmp_path / "job.yaml")]) == 0
    totals = summary_in(tmp_path / "report")["targets"]
    assert [(name, counts["as_is"], counts["convertible"]) for name, counts in totals.items()] == [
        ("2.6.2", 0, 1),
        ("3.3.1", 1, 0),
        ("openvino", 0, 1),
    ]


def test_the_closing_lines_say_how_openvino_computes_in_float32(tmp_path, capsys):
    write_files(tmp_path / "m", PIR)
    assert main(["convert", f"{tmp_path}/m/inference.json", f"{tmp_path}/out", "--to", "openvino", "--no-report"]) == 0
    assert '{"INFERENCE_PRECISION_HINT": "f32"}' in capsys.readouterr().out


@pytest.mark.parametrize(("input", "target"), [("m/inference.json", "paddle2onnx-2.1"), ("m", "onnx")])
def test_an_output_named_as_an_onnx_file_never_becomes_a_folder(tmp_path, capsys, input, target):
    write_files(tmp_path / "m", PIR)
    assert main(["convert", f"{tmp_path}/{input}", f"{tmp_path}/det.onnx", "--to", target, "--no-report"]) == 2
    assert ("give `--to onnx`" in capsys.readouterr().err, (tmp_path / "det.onnx").exists()) == (True, False)
