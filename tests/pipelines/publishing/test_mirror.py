"""The output has every file of the input, or the summary says why not."""

import os
import shutil

import pytest

import pirlib
from pipelines.storage.local import LocalStore
from pirlib import Code
from tests.jobs import run, run_steps, write_files
from tests.support import ODD_FILES, codes, place_model, saved, stamped, tree

UPGRADED = pirlib.convert(saved("3.0.0/model_cnn"), to="3.3.1").data
TOO_NEW = stamped(saved("3.0.0/model_cnn"), 5)
AROUND = {
    "README.md": b"fleet",
    "docs/deep/notes.json": b"{}",
    "triton/cnn/config.pbtxt": b"name",
    "triton/ensemble/1": None,
    "nlp/env": b"KEY=1",
    "nlp/tokenizer/vocab.txt": b"a",
    "nlp/tokenizer/merges.json": b"",
    "nlp/cache": None,
    "flat/labels.txt": b"cat",
}


def registry(home):
    for folder, stem in (("triton/cnn/1", "model"), ("nlp", "inference"), ("flat", "det"), ("flat", "rec")):
        place_model(home / "in" / folder, stem=stem)
    write_files(home / "in", AROUND)
    files = tree(home / "in")
    return files | {path: UPGRADED for path, data in files.items() if data == saved("3.0.0/model_cnn")}


@pytest.fixture
def opened(monkeypatch):
    """The files and folders that were read."""
    paths = []
    for method in ("open", "entries"):
        real = getattr(LocalStore, method)
        monkeypatch.setattr(
            LocalStore, method, lambda store, path, *a, real=real: paths.append(path) or real(store, path, *a)
        )
    return paths


def test_every_file_is_mirrored_with_its_mode_with_beam_and_without(tmp_path):
    expected = registry(tmp_path)
    modes = {".": 0o750, "nlp": 0o700, "nlp/tokenizer": 0o710, "triton": 0o770, "triton/ensemble/1": 0o700}
    modes |= {"README.md": 0o755, "nlp/inference.json": 0o600, "nlp/inference.pdiparams": 0o640}
    for path, mode in modes.items():
        (tmp_path / "in" / path).chmod(mode)

    ran = run(tmp_path)
    run_steps(tmp_path, output=tmp_path / "again", report=tmp_path / "again-report")

    assert (tree(tmp_path / "out"), ran.left_behind, ran.summary.models) == (expected, {}, 4)
    assert {path: (tmp_path / "out" / path).stat().st_mode & 0o777 for path in modes} == modes
    assert (tree(tmp_path / "again"), tree(tmp_path / "again-report")) == (expected, tree(tmp_path / "report"))


def test_a_second_run_corrects_modes_and_copies_nothing(tmp_path):
    registry(tmp_path)
    run_steps(tmp_path)
    inodes = {path: path.stat().st_ino for path in (tmp_path / "out").glob("[!.]*/**/*")}
    changed = ("README.md", "nlp/inference.pdiparams", "nlp/inference.json")
    for path in changed:
        (tmp_path / "in" / path).chmod(0o700)
    run_steps(tmp_path)
    assert [(tmp_path / "out" / path).stat().st_mode & 0o777 for path in changed] == [0o700] * 3
    assert {path: path.stat().st_ino for path in (tmp_path / "out").glob("[!.]*/**/*")} == inodes


def test_what_stays_behind_is_accounted_for_and_what_is_excluded_is_not_opened(tmp_path, opened):
    expected = registry(tmp_path)
    (tmp_path / "in/nlp/inference.json").write_bytes(TOO_NEW)
    write_files(tmp_path / "in", {".git/HEAD": b"main"})
    (tmp_path / "in/flat/latest.json").symlink_to("nowhere")
    os.mkfifo(tmp_path / "in/pipe")

    ran = run_steps(tmp_path, exclude=["docs/**", "**/env", "flat/rec.json"])

    assert ran.left_behind == {
        "hidden": [".git"],
        "excluded": ["docs", "flat/rec.json", "flat/rec.pdiparams", "nlp/env"],
        "refused": [
            "nlp/cache",
            "nlp/inference.json",
            "nlp/inference.pdiparams",
            "nlp/tokenizer/merges.json",
            "nlp/tokenizer/vocab.txt",
        ],
        "stray": ["flat/latest.json", "pipe"],
    }
    gone = tuple(path for paths in ran.left_behind.values() for path in paths)
    assert tree(tmp_path / "out") == {path: data for path, data in expected.items() if not path.startswith(gone)}
    assert [path for path in opened if any(name in path for name in ("/docs", "/env", "/rec."))] == []
    assert len([note for note in ran.summary.notes() if note.startswith("Left behind")]) == 3


def test_an_included_program_brings_what_it_needs_and_no_other_program(tmp_path):
    registry(tmp_path)
    run_steps(tmp_path, include=["flat/det.json", "nlp/*.json"])
    assert {path.partition("/")[0] for path in tree(tmp_path / "out")} == {"flat", "nlp"}
    assert sorted(tree(tmp_path / "out/flat")) == ["det.json", "det.pdiparams", "labels.txt"]
    assert "tokenizer/vocab.txt" in tree(tmp_path / "out/nlp")


def test_a_flat_folder_costs_the_same_for_each_program(tmp_path, opened):
    counts = []
    for size in (3, 30):
        for number in range(size):
            place_model(tmp_path / f"{size}/in", stem=f"m{number}").with_name(f"m{number}_infer.yml").touch()
        opened.clear()
        assert run_steps(tmp_path / str(size)).summary.statuses == {"converted": size}
        counts.append(len(opened))
    assert counts[1] <= 10 * counts[0]


@pytest.mark.parametrize("mode", ["audit", "convert"])
def test_strays_and_odd_names_that_are_no_programs_fail_nothing(tmp_path, mode):
    place_model(tmp_path / "in/m")
    write_files(
        tmp_path / "in",
        {"logs/.lock.json": b"", "logs/._a.pdmodel": b"\0\5\x16\7", "logs/a\nb.txt": b"", "x.json/y": b""},
    )
    links = (
        "m/.#inference.json",
        "m/config.json",
        "m/inference.tar",
        "logs/latest.tar",
        "logs/run.json",
        "logs/.#a.pdmodel",
    )
    for link in links:
        (tmp_path / "in" / link).symlink_to("user@host.123")
    (tmp_path / "in/loop.json").symlink_to("loop.json")

    ran = run_steps(tmp_path, mode)

    assert (list(ran.records), ran.summary.exit_status) == (["m/inference.json"], 0)
    assert ran.left_behind == {
        "stray": sorted([*links, "loop.json"]),
        "hidden": ["logs/._a.pdmodel", "logs/.lock.json"],
    }


@pytest.mark.parametrize(("input", "output"), [("in", "out"), ("in/__model__.json", "out/__model__.json")])
def test_a_model_with_a_file_for_each_parameter_is_whole_and_checked(tmp_path, input, output):
    shutil.copytree(ODD_FILES / "separate-parameters", tmp_path / "in")
    places = {"input": tmp_path / input, "output": tmp_path / output, "runtime": "executor", "fail_on": "warning"}
    assert run_steps(tmp_path, **places).summary.exit_status == 0
    before = tree(tmp_path / "out")
    assert before.keys() == tree(tmp_path / "in").keys()

    (tmp_path / "in/linear_0.w_0").write_bytes(before["linear_0.w_0"][:-4])
    assert run_steps(tmp_path, **places).errors == {"__model__.json": [Code.WEIGHTS_CUT_SHORT]}
    assert tree(tmp_path / "out") == before


def test_the_methods_of_an_export_go_together_or_not_at_all(tmp_path):
    program = place_model(tmp_path / "in", stem="model")
    method = place_model(tmp_path / "in", stem="model.encode")
    place_model(tmp_path / "in", stem="other")

    run_steps(tmp_path, input=program, output=tmp_path / "one/next.json")
    assert sorted(tree(tmp_path / "one")) == [
        "next.encode.json",
        "next.encode.pdiparams",
        "next.json",
        "next.pdiparams",
    ]
    assert (tmp_path / "one/next.encode.json").read_bytes() == UPGRADED

    method.write_bytes(TOO_NEW)
    assert run_steps(tmp_path).errors == {"model.encode.json": [Code.TOO_NEW], "model.json": [Code.EXPORT_INCOMPLETE]}
    assert sorted(tree(tmp_path / "out")) == ["other.json", "other.pdiparams"]


def test_models_that_are_gone_from_the_input_are_reported_and_stay(tmp_path):
    registry(tmp_path)
    run_steps(tmp_path)
    before = tree(tmp_path / "out")
    shutil.rmtree(tmp_path / "in/triton")
    shutil.rmtree(tmp_path / "in/docs")
    for file in (tmp_path / "in/flat").glob("rec.*"):
        file.unlink()

    summary = run(tmp_path, exclude="nlp").summary

    assert summary.stale_outputs == ["flat/rec.json", "triton/cnn/1/model.json"]
    assert [f.models for f in summary.findings if f.code == Code.STALE_OUTPUT] == [2]
    assert (tree(tmp_path / "out"), summary.exit_status) == (before, 0)


def test_a_report_inside_the_input_is_not_mirrored(tmp_path):
    place_model(tmp_path / "in/m")
    run_steps(tmp_path, "audit", report=tmp_path / "in/report")
    run(tmp_path, report=tmp_path / "in/report")
    assert sorted(tree(tmp_path / "out")) == ["m/inference.json", "m/inference.pdiparams"]


def test_only_needed_copies_what_runs_as_it_is(tmp_path):
    place_model(tmp_path / "in/runs", "3.0.0/model_mlp")
    place_model(tmp_path / "in/fails", "3.3.1/model_cnn")

    ran = run_steps(tmp_path, target="3.1.1", runtime="executor", only_needed=True)

    assert ran.statuses == {"fails/inference.json": "converted", "runs/inference.json": "unchanged"}
    assert tree(tmp_path / "out/runs") == tree(tmp_path / "in/runs")
    record = ran.records["runs/inference.json"]
    assert (record.output_sha256, record.changes, codes(record.diagnostics)) == (record.input_sha256, [], [])


def test_only_needed_still_applies_own_patches(tmp_path):
    place_model(tmp_path / "in", "3.0.0/model_mlp")
    patch = b"op_patches: [{op_name: pd_op.tanh, actions: [{action: add_attr, object: a, type: pir::StrAttribute, data: mine}]}]"
    write_files(tmp_path, {"patches/4.yaml": patch})
    run_steps(tmp_path, only_needed=True, patches=tmp_path / "patches")
    assert b'"mine"' in (tmp_path / "out/inference.json").read_bytes()
