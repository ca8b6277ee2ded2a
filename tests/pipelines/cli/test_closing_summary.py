"""What the terminal says at the end of a run."""

import shlex
import shutil

import pytest

from pipelines import Job
from pipelines.cli import main
from pipelines.cli.terminal import show_summary
from pipelines.jobs.running import run_here
from tests.jobs import write_files
from tests.support import DATA, LFS_POINTER, place_model, saved


@pytest.fixture
def printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(mode, **fields):
        job = Job(mode=mode, input="in", **({"output": "out"} if mode == "convert" else {}), **fields)
        show_summary(run_here(job), job)
        return capsys.readouterr().out.splitlines()

    return run


def test_an_audit_ends_with_the_command_that_converts_and_no_placeholder(printed, tmp_path):
    place_model(tmp_path / "in/a", "3.3.1/model_cnn")
    lines = printed("audit", target="3.0.0")
    assert {"INPUT", "OUTPUT", "RELEASE"}.isdisjoint(" ".join(lines).split())
    title, _, command = lines[-2].partition(": pirfleet ")
    assert title == "To make 1 more model ready for Paddle 3.0.0"
    assert main([*shlex.split(command), "--workers", "1"]) == 0
    assert (tmp_path / "in-3.0.0/a/inference.json").exists()


def test_a_warning_on_several_operators_is_printed_once(printed, tmp_path):
    place_model(tmp_path / "in/bilinear", "3.0.0/interp_bilinear_long")
    shutil.copytree(DATA / "hazards/interp-onednn-error/fails-nearest", tmp_path / "in/nearest")
    lines = printed("audit", target="3.3.1")
    (head,) = [line for line in lines if "[predictor-interpolation-fails]" in line]
    assert head.endswith("bilinear/inference.json and 1 more")
    assert lines[lines.index(head) + 1].startswith("  pd_op.bilinear_interp, pd_op.nearest_interp: ")


def test_and_more_stands_only_for_models_with_the_same_message(printed, tmp_path):
    program = saved("3.0.0/model_mlp")
    write_files(
        tmp_path / "in",
        {f"{name}/inference.json": program[:size] for name, size in zip("abc", (500, 700, 700), strict=True)},
    )
    lines = printed("audit", target="3.3.1")
    start = lines.index("error[cut-short] b/inference.json and 1 more")
    assert lines[start + 1 : start + 4] == [
        "  the file is cut short at byte 700",
        "error[cut-short] a/inference.json",
        "  the file is cut short at byte 500",
    ]
    assert len([line for line in lines if "Restore the file" in line]) == 1


def test_every_code_that_fails_the_run_is_named_even_a_remark(printed, tmp_path):
    shutil.copytree(DATA / "hazards/overwritten-operand/fails-rms-norm", tmp_path / "in/moves")
    assert not [line for line in printed("convert") if line.startswith("info[")]
    assert "info[predictor-outputs-move] moves/inference.json" in printed("convert", fail_on="info")

    damaged = [b"", LFS_POINTER, b"<!doctype html>", saved("3.0.0/model_mlp")[:500], saved("3.0.0/model_mlp")]
    write_files(tmp_path / "in", {f"{number}/inference.json": data for number, data in enumerate(damaged)})
    assert "Also failing the run: predictor-outputs-move (1)." in printed("convert", fail_on="info")


def test_what_version_control_keeps_is_left_out_in_silence(printed, tmp_path):
    place_model(tmp_path / "in/a")
    write_files(tmp_path / "in", {".git/HEAD": b"main", ".gitattributes": b"", "a/.gitignore": b""})
    assert [line for line in printed("convert") if "hidden" in line] == []

    write_files(tmp_path / "in", {".cache/x": b"", "a/.env": b""})
    assert [line.rpartition(": ")[2] for line in printed("convert") if "hidden" in line] == [".cache.", "a/.env."]


def test_a_message_is_printed_once_for_the_model_that_it_fails_and_those_that_a_baseline_excuses(printed, tmp_path):
    write_files(tmp_path / "in", {"excused/inference.json": b""})
    printed("audit", report="before")
    write_files(tmp_path / "in", {"new/inference.json": b""})
    lines = printed("audit", baseline="before")
    assert [line for line in lines if line.startswith("error[")] == ["error[empty-file] new/inference.json and 1 more"]


def test_a_model_is_named_once_above_its_messages_of_one_code(printed, tmp_path):
    place_model(tmp_path / "in", "3.0.0/interp_bilinear_scale_inexact")
    lines = printed("audit", target="3.3.1")
    start = lines.index("warning[size-may-differ] inference.json")
    assert [line.split()[-1] for line in lines[start + 1 : start + 3]] == ["0.7", "1.3"]
