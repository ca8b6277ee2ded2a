"""What a release stored opens whole. Each folder has the name of that release's commit, and is never written again."""

import json
import shutil
from pathlib import Path

import apache_beam as beam
import fastavro
import msgspec
import pytest

import pipelines
import pirlib
from pipelines.cli import main
from pipelines.graph.runner import Runner
from pipelines.jobs.running import run_here
from pipelines.transforms import ConvertModels, FindModels
from tests.jobs import run_steps
from tests.released.fleet import write_fleet
from tests.support import DATA, place_model, saved, tree

FIRST, SECOND = (Path(__file__).with_name(commit) for commit in ("c88d605", "1168b5c"))
each_release = pytest.mark.parametrize("stored", [FIRST, SECOND], ids=lambda folder: folder.name)
each_mode = pytest.mark.parametrize("mode", ["audit", "convert"])


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(holds_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


@each_release
@each_mode
def test_a_report_opens_whole(stored, mode):
    report = stored / f"{mode}-report"
    with (report / "records.avro").open("rb") as stream:
        rows = list(fastavro.reader(stream))
    records = list(pipelines.read_records(report))
    text = (report / "summary.json").read_bytes()
    summary = msgspec.json.decode(text, type=pipelines.Summary)

    assert len(rows) == summary.models >= 7
    assert holds_all_of(msgspec.to_builtins(records), rows)
    assert holds_all_of(msgspec.to_builtins(summary), json.loads(text))
    assert all(cell.target for record in records for cell in record.cells())


def test_a_stored_record_gets_the_result_that_it_would_get_today():
    assert {record.path.partition("/")[0]: record.result for record in pipelines.read_records(SECOND / "convert-report")} == {
        **dict.fromkeys(["antialias", "cnn", "legacy", "mlp", "new-cnn", "resize"], "ready"),
        "custom": "blocked", "cut": "needs_weights", "float16": "not_exact", "risky": "at_risk",
    }  # fmt: skip


def set_up(home, stored):
    shutil.copytree(stored, home, dirs_exist_ok=True)
    write_fleet(home / "models", has_later_models=stored is not FIRST)
    return home


@each_release
@each_mode
def test_a_job_file_runs_and_its_summary_has_all_the_keys_that_it_had(tmp_path, stored, mode):
    summary = pipelines.run(pipelines.load_job(set_up(tmp_path, stored) / f"{mode}.yaml"))

    assert (summary.baseline["added"], summary.baseline["gone"], summary.hidden_folders) == ([], [], [".cache"])
    before, after = (
        json.loads((tmp_path / path / "summary.json").read_text()) for path in (f"{mode}-report", f"reports/{mode}")
    )
    assert before.keys() <= after.keys()
    assert {name: totals.keys() for name, totals in after["releases"].items()} == {
        name: totals.keys() for name, totals in before["releases"].items()
    }


def test_a_baseline_shows_what_really_broke_and_nothing_else(tmp_path):
    job = pipelines.load_job(set_up(tmp_path, SECOND) / "audit.yaml")
    assert run_here(job).exit_status == 0
    (tmp_path / "models/mlp/inference.json").write_text("")
    summary = run_here(job)
    assert (summary.baseline["newly_broken"], summary.failing) == (["mlp/inference.json"], 1)


@pytest.mark.parametrize("cured", sorted(SECOND.glob("cured/*/*.json")), ids=lambda path: path.stem)
def test_a_cure_comes_off(cured):
    original = (DATA / "hazards" / cured.parent.name / cured.stem / "inference.json").read_bytes()
    assert b"pirfleet_cure" in cured.read_bytes()
    bare, expected = (pirlib.convert(data, to="3.3.1", runtime="executor") for data in (cured.read_bytes(), original))
    assert bare.data == expected.data


def test_a_catalog_leads_to_its_fork_and_back():
    options = {"catalog": SECOND / "catalog", "runtime": "executor"}
    assert main(["patch", "check", "--catalog", str(options["catalog"])]) == 0
    there = pirlib.convert(saved("3.3.1/model_cnn"), to="3.3.1+acme", **options)
    assert (there.status, pirlib.convert(there.data, to="3.3.1", **options).data) == ("converted", saved("3.3.1/model_cnn"))  # fmt: skip


def test_a_journal_brings_back_the_model_that_was_being_replaced(tmp_path):
    shutil.copytree(SECOND / "broken-off", tmp_path / "out")
    place_model(tmp_path / "in/another")
    run_steps(tmp_path)
    assert tree(tmp_path / "out/m") == {"inference.json": b"old program\n", "inference.pdiparams": b"old weights\n"}


def test_a_patch_gives_the_bytes_that_it_gave(tmp_path):
    home = set_up(tmp_path, FIRST)
    (record,) = (r for r in pipelines.read_records(home / "convert-report") if r.path == "mlp/inference.json")
    job = pipelines.Job(
        mode="convert",
        input=home / "models/mlp/inference.json",
        output=home / "out",
        report=home / "r",
        patches=home / "patches",
        runtime="executor",
    )
    pipelines.run(job)

    (again,) = pipelines.read_records(home / "r")
    assert (again.output_sha256, again.changes) == (record.output_sha256, record.changes)
    assert "reviewed_by" in str(pirlib.loads((home / "out" / "inference.json").read_bytes()))


def test_a_template_recovers_a_journal_when_it_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(Runner, "makes_template", True)
    place_model(tmp_path / "in/another")
    with beam.Pipeline("FnApiRunner") as pipeline:
        _ = pipeline | FindModels(tmp_path / "in") | ConvertModels(tmp_path / "out")
        shutil.copytree(SECOND / "broken-off", tmp_path / "out", dirs_exist_ok=True)
    assert tree(tmp_path / "out/m") == {"inference.json": b"old program\n", "inference.pdiparams": b"old weights\n"}
