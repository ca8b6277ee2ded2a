"""The commands that the page offers, copied from it and run."""

import os
import shlex
import shutil
import subprocess
from datetime import date
from pathlib import Path

import pytest
from msgspec import structs
from playwright.sync_api import expect

import pipelines
from pipelines.cli import main
from pipelines.discovery.patterns import Selection
from pipelines.report.proof import Proof, ProofResult
from pipelines.report.render.commands import Invocation
from tests.browser.fleet import BLOCKED, WITHOUT_PARAMETERS
from tests.browser.reading import open_model, search, write_report
from tests.jobs import run, run_steps
from tests.support import place_model, saved, tree


def copied(box):
    """Return the arguments that a shell makes of what the button copies."""
    box.get_by_role("button", name="Copy").click()
    expect(box.get_by_role("button")).to_have_text("Copied")
    command = box.page.evaluate("navigator.clipboard.readText()")
    assert command == box.locator(".command > div > code").text_content()
    printed = subprocess.run(["sh", "-c", f"printf '%s\\0' {command}"], capture_output=True, check=True).stdout
    program, *arguments = os.fsdecode(printed).split("\0")[:-1]
    assert program == "pirfleet"
    return arguments


def test_a_model_has_one_command_with_this_jobs_paths_and_the_chosen_target(opened, audit):
    page, models = opened(audit[0], "search=3.3.1/model_unet"), audit[0].with_name("in")
    detail = open_model(page, "model_unet")
    for target in ("3.0.0", "3.2.2"):
        page.select_option("#target", target)
        assert copied(detail)[:5] == ["convert", str(models), f"{models}-{target}", "--to", target]
    expect(detail.locator(".command")).to_have_count(1)
    assert "INPUT" not in page.content()


def test_after_converting_the_command_is_a_proof_that_writes_nothing(opened, conversion):
    page, home = opened(conversion[0]), conversion[0].parent
    words = copied(open_model(page, "ocr/detector"))
    assert words[:7] == ["convert", str(home / "in"), str(home / "out"), "--to", "3.3.1", "--prove", "--dry-run"]
    assert words[-2:] == ["--include", "ocr/detector/inference.json"]
    expect(open_model(page, "ocr/empty")).to_contain_text("After the remedy above, convert it for Paddle 3.3.1")
    assert "INPUT" not in page.content()


def test_a_command_takes_just_its_model_and_methods_whatever_their_names(opened, tmp_path):
    models, name = tmp_path / "Jo's $HOME", "-a  '[b]*' `id`;\n\udce9 模型"
    for folder, stem in [(name, "m"), (name, "m.encode"), (name, "other"), ("-a  'b' `id`;x 模型", "m")]:
        place_model(models / folder, "3.3.1/model_cnn", stem)
    run_steps(tmp_path, "audit", input=models, target="3.0.0", runtime="executor")
    before = tree(tmp_path / "report")

    words = copied(open_model(opened(tmp_path / "report"), "xe9 模型/m.json"))

    assert main([*words, "--workers", "1"]) == 0
    written = [path for path in tree(tmp_path / "Jo's $HOME-3.0.0") if path.endswith(".json")]
    assert sorted(written) == [f"{name}/m.encode.json", f"{name}/m.json"]
    records = pipelines.read_records(tmp_path / "Jo's $HOME-3.0.0-model-report")
    assert {(r.status, r.target, r.runtime) for r in records} == {("converted", "3.0.0", "executor")}
    assert tree(tmp_path / "report") == before


def test_the_command_of_a_dry_run_writes_the_fleet_that_it_took(opened, tmp_path):
    for name in ("a/taken", "a/excluded", "b"):
        place_model(tmp_path / "in" / name)
    run(tmp_path, dry_run=True, include="a/*", exclude="*/excluded", target="3.2")
    page = opened(tmp_path / "report")
    expect(page.locator("body")).to_contain_text("This was a dry run")

    assert main([*copied(page.locator("#next")), "--workers", "1"]) == 0
    assert [path for path in tree(tmp_path / "out") if path.endswith(".json")] == ["a/taken/inference.json"]


def test_one_file_is_converted_beside_its_folder(opened, tmp_path):
    program = place_model(tmp_path / "in", "3.3.1/model_cnn")
    run_steps(tmp_path, "audit", input=program, target="openvino")
    detail = open_model(opened(tmp_path / "report"), "inference.json")

    assert main(shlex.split(detail.locator(".command > div > code").text_content())[1:]) == 0
    assert (tmp_path / "in-openvino" / "inference.pdmodel").exists()


def results_of(words):
    """Run a command, and return its exit status and what its report says."""
    status = main([*words, "--workers", "1"])
    return status, {record.path: record.result for record in pipelines.read_records(words[words.index("--report") + 1])}


@pytest.mark.parametrize("mode", ["audit", "convert"])
def test_a_fault_that_converting_keeps_gets_the_runtime_that_lacks_it(opened, tmp_path, mode):
    place_model(tmp_path / "in/a", WITHOUT_PARAMETERS)
    run_steps(tmp_path, mode, target="3.0.0", runtime="predictor-no-onednn")
    detail = open_model(opened(tmp_path / "report"), "a/")
    expect(detail).to_contain_text("Converting keeps its fault. If you can serve it with the runtime executor")
    assert results_of(copied(detail)) == (0, {"a/inference.json": "ready"})


@pytest.mark.parametrize("report", ["audit", "conversion"])
def test_no_proof_is_offered_for_a_model_that_cannot_run(opened, request, report):
    page = opened(request.getfixturevalue(report)[0], "rows=999")
    for name, title in {
        "weights/missing": "Give it its weights",
        "weights/lfs": "Give it its weights",
        "ocr/empty": "After the remedy above",
        "ocr/shouting": "Converting keeps its fault",
    }.items():
        detail = open_model(page, name)
        expect(detail.locator(".command")).to_contain_text(title)
        assert "--prove" not in copied(detail)


def test_a_model_that_is_not_exact_is_offered_a_measurement(opened, conversion):
    words = copied(open_model(opened(conversion[0]), "cast_float16"))
    assert {"--no-exact", "--prove", "--dry-run"} <= set(words)


@pytest.mark.parametrize(("result", "commands"), [(ProofResult.NOT_RUN, 1), (ProofResult.SAME, 0)])
def test_a_measurement_is_offered_until_a_proof_has_run(opened, conversion, tmp_path, result, commands):
    record = structs.replace(conversion[1].records["3.0.0/cast_float16/inference.json"], proof=Proof(result))
    job = pipelines.Job(mode="convert", input="/in", output="/out", prove=True)
    report = write_report(tmp_path, [record], invocation=Invocation.of(job.input, Selection(), job, job.report))
    expect(open_model(opened(report), "cast_float16").locator(".command")).to_have_count(commands)


def test_a_blocked_model_gets_no_other_targets_command_and_its_own_runs_once_it_is_mended(opened, tmp_path):
    place_model(tmp_path / "in/a", BLOCKED)
    run_steps(tmp_path, "audit")
    words = copied(open_model(opened(tmp_path / "report", "target=3.1.0"), "a/"))
    assert words[:4] == ["audit", str(tmp_path / "in"), "--to", "3.1.0"]
    place_model(tmp_path / "in/a", "3.0.0/model_mlp")
    assert results_of(words) == (0, {"a/inference.json": "ready"})


def test_the_fleets_command_makes_as_many_ready_as_it_says(opened, tmp_path):
    for name, case in {"a": "3.3.1/model_cnn", "b": "3.0.0/model_mlp", "c": BLOCKED}.items():
        place_model(tmp_path / "in" / name, case)
    run_steps(tmp_path, "audit")
    box = opened(tmp_path / "report", "target=3.0.0").locator("#next")
    expect(box).to_contain_text("To make 1 more model ready for Paddle 3.0.0")
    assert list(results_of(copied(box))[1].values()) == ["ready", "ready", "blocked"]


def test_a_command_allows_what_the_job_files_waivers_did(opened, tmp_path):
    place_model(tmp_path / "in/a", WITHOUT_PARAMETERS)
    waiver = pipelines.Waiver(code="predictor-no-parameters", reason="known", expires=date.max)
    run_steps(tmp_path, target="3.0.0", waivers=[waiver])
    words = copied(open_model(opened(tmp_path / "report"), "a/"))
    assert words[words.index("--allow") + 1] == waiver.code


def test_after_converting_in_place_the_commands_mend_in_place_and_undo(opened, tmp_path):
    for name in ("converted", "empty"):
        program = place_model(tmp_path / "in" / name, "3.3.1/model_cnn")
    program.write_bytes(b"")
    run_steps(tmp_path, target="3.0.0", in_place=True, output=None)
    page = opened(tmp_path / "report")
    expect(open_model(page, "converted/").locator(".command")).to_have_count(0)  # Its original is gone.

    place_model(tmp_path / "in/empty", "3.3.1/model_cnn")
    assert results_of(copied(open_model(page, "empty/"))) == (0, {"empty/inference.json": "ready"})
    assert program.read_bytes() != saved("3.3.1/model_cnn")
    assert main(copied(page.locator("#next"))) == 0
    assert program.read_bytes() == saved("3.3.1/model_cnn")


@pytest.mark.parametrize("input", ["in", "in/packed.tar"])
def test_a_model_in_an_archive_is_converted_with_its_archive(opened, tmp_path, input):
    place_model(tmp_path / "in/plain", "3.3.1/model_cnn")
    shutil.make_archive(tmp_path / "in/packed", "tar", tmp_path / "in", "plain")
    run_steps(tmp_path, "audit", input=tmp_path / input, target="3.0.0")
    words = copied(open_model(opened(tmp_path / "report"), "packed.tar"))
    assert results_of(words) == (0, {"packed.tar/plain/inference.json": "ready"})
    assert list(tree(tmp_path / "in-3.0.0")) == ["packed.tar"]


def test_a_damaged_archive_gets_its_remedy_and_no_command(opened, tmp_path):
    place_model(tmp_path / "in" / "plain")
    packed = Path(shutil.make_archive(tmp_path / "in" / "packed", "gztar", tmp_path / "in" / "plain"))
    packed.write_bytes(packed.read_bytes()[:-200])
    run_steps(tmp_path, "audit")
    detail = open_model(opened(tmp_path / "report"), "packed.tar")
    expect(detail).to_contain_text("unpack it")
    expect(detail.locator(".command")).to_have_count(0)


@pytest.mark.parametrize("bucket", ["gs://fleet", "s3://fleet"])
def test_the_commands_for_a_bucket_stay_in_it(opened, audit, tmp_path, bucket):
    job = pipelines.Job(mode="audit", input=f"{bucket}/team a/models/", report=f"{bucket}/reports/today")
    invocation = Invocation.of(job.input, Selection(), job, job.report)
    page = opened(write_report(tmp_path, audit[1].records.values(), invocation=invocation))
    models = f"{bucket}/team a/models"
    convert = ["convert", models, f"{models}-3.3.1", "--to", "3.3.1", "--report"]
    path = "ocr/detector/inference.json"

    assert copied(page.locator("#next")) == [*convert, f"{models}-3.3.1-report"]
    assert search(page, f"{models}/{path}") == [path]
    assert copied(open_model(page, path)) == [*convert, f"{models}-3.3.1-model-report", "--include", path]
