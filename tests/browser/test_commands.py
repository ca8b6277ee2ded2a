"""The commands that the page offers, copied from it and run."""

import os
import shlex
import shutil
import subprocess

from playwright.sync_api import expect

import pipelines
from pipelines.cli import main
from tests.browser.reading import open_model
from tests.jobs import run, run_steps
from tests.support import place_model, tree


def copied(box):
    """Return the arguments that a shell makes of what the button copies."""
    box.get_by_role("button", name="Copy").click()
    expect(box.get_by_role("button")).to_have_text("Copied")
    command = box.page.evaluate("navigator.clipboard.readText()")
    assert command == box.locator(".command code").text_content()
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
    page.select_option("#target", "")
    expect(detail.locator(".command")).to_have_count(1)
    assert "INPUT" not in page.content()


def test_after_converting_the_command_is_a_proof_that_writes_nothing(opened, conversion):
    page, home = opened(conversion[0]), conversion[0].parent
    words = copied(open_model(page, "ocr/detector"))
    assert words[:7] == ["convert", str(home / "in"), str(home / "out"), "--to", "3.3.1", "--prove", "--dry-run"]
    assert words[-2:] == ["--include", "ocr/detector/inference.json"]
    expect(open_model(page, "ocr/empty")).to_contain_text("Once it is mended, convert it for Paddle 3.3.1")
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

    assert main(shlex.split(detail.locator(".command code").text_content())[1:]) == 0
    assert (tmp_path / "in-openvino" / "inference.pdmodel").exists()


def test_an_archive_gets_its_remedy_and_no_command(opened, tmp_path):
    place_model(tmp_path / "in" / "plain")
    shutil.make_archive(tmp_path / "in" / "packed", "tar", tmp_path / "in" / "plain")
    run_steps(tmp_path, "audit")
    detail = open_model(opened(tmp_path / "report"), "packed.tar")
    expect(detail).to_contain_text("Unpack")
    expect(detail.locator(".command")).to_have_count(0)
