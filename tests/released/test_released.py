"""What release 0.1.0 wrote, read and offered keeps working. The files in this folder are never written again."""

import inspect
import json
import shutil
from pathlib import Path

import fastavro
import msgspec
import pytest

import pipelines
import pirlib
from pipelines import transforms, yaml_provider
from pipelines.jobs.running import run_here
from tests.released.fleet import write_fleet

HERE = Path(__file__).parent
SIGNATURES = {
    pipelines.Job: "*, mode, input, output=None, target=(), source=None, report='pirfleet-report', include=(), exclude=(), include_hidden=False, exact=False, dry_run=False, patches=None, verify_with=None, baseline=None, fail_on='error', waivers=(), max_program_mb=512, workers=None, beam=(), today=...",
    pipelines.Waiver: "*, code, path='*', reason, expires",
    pipelines.Record: "path, status, exact=True, file_version=None, source_releases=..., target_release=None, input_sha256=None, output_sha256=None, changes=..., diagnostics=..., matrix=..., waived=...",
    pipelines.Summary: "*, format_version=1, mode, dry_run=False, exit_status=0, models=0, failing=0, inexact=0, statuses=..., file_versions=..., releases=..., findings=..., baseline=None, hidden_folders=..., expired_waivers=...",
    pipelines.load_job: "path, beam=()",
    pipelines.read_records: "report, storage=None",
    pipelines.run: "job",
    transforms.FindModels: "input, *, include=(), exclude=(), include_hidden=False",
    transforms.GroupByVersion: "label=None",
    transforms.ConvertModels: "output, *, to=None, source=None, exact=False, dry_run=False, patches=None, verify_with=None, max_program_mb=512, workers=1",
    transforms.AuditModels: "*, to=(), source=None, max_program_mb=512, workers=1",
    transforms.WriteReport: "report, *, baseline=None, fail_on='error', waivers=(), today=None",
    yaml_provider.read_and_convert: "input, output, report=None, include=(), exclude=(), **options",
    yaml_provider.read_and_audit: "input, report=None, include=(), exclude=(), **options",
    yaml_provider.ModelRow: "path, status, exact, file_version, codes",
}


@pytest.mark.parametrize("function", SIGNATURES, ids=lambda function: function.__name__)
def test_every_call_that_worked_still_means_the_same(function):
    released = inspect.signature(eval(f"lambda {SIGNATURES[function]}: None")).parameters
    today = inspect.signature(function).parameters

    def positional(parameters):
        return [name for name, p in parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]

    assert positional(today)[: len(positional(released))] == positional(released)
    for name, old in released.items():
        assert today[name].kind is old.kind
        if old.default is ...:  # Made afresh for each call.
            assert today[name].default is not old.empty
        elif old.default is not old.empty:
            assert today[name].default == old.default
    assert [name for name, p in today.items() if name not in released and p.default is p.empty] == []


def test_the_transforms_keep_their_names():
    assert transforms.__all__ == ["AuditModels", "ConvertModels", "FindModels", "GroupByVersion", "WriteReport"]


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(holds_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


@pytest.mark.parametrize("mode", ["audit", "convert"])
def test_a_report_opens_whole(mode):
    report = HERE / f"{mode}-report"
    with (report / "records.avro").open("rb") as stream:
        rows = list(fastavro.reader(stream))
    records = list(pipelines.read_records(report))
    text = (report / "summary.json").read_bytes()
    summary = msgspec.json.decode(text, type=pipelines.Summary)

    assert len(rows) == 7
    assert holds_all_of(msgspec.to_builtins(records), rows)
    assert holds_all_of(msgspec.to_builtins(summary), json.loads(text))
    assert {(r.target == r.target_release, r.runtime, r.at_risk) for r in records} == {(True, None, False)}
    assert all(cell.target == cell.release for record in records for cell in record.matrix)
    assert summary.answer().startswith("On Paddle 3.3.1")


@pytest.fixture
def home(tmp_path):
    shutil.copytree(HERE, tmp_path, dirs_exist_ok=True)
    write_fleet(tmp_path / "models")
    return tmp_path


@pytest.mark.parametrize("mode", ["audit", "convert"])
def test_a_job_file_runs_and_its_baseline_finds_nothing_new(home, mode):
    summary = pipelines.run(pipelines.load_job(home / f"{mode}.yaml"))

    assert (summary.models, summary.exit_status, summary.hidden_folders) == (7, 0, [".cache"])
    assert summary.baseline == {"newly_broken": [], "fixed": [], "added": [], "gone": []}
    before, after = (
        json.loads((home / path / "summary.json").read_text()) for path in (f"{mode}-report", f"reports/{mode}")
    )
    assert before.keys() <= after.keys()
    assert {name: totals.keys() for name, totals in after["releases"].items()} == {
        name: totals.keys() for name, totals in before["releases"].items()
    }


def test_a_baseline_still_shows_what_really_broke(home):
    (home / "models" / "mlp" / "inference.json").write_text("")
    summary = run_here(pipelines.load_job(home / "audit.yaml"))
    assert (summary.baseline["newly_broken"], summary.failing) == (["mlp/inference.json"], 1)


def test_a_patch_gives_the_bytes_that_it_gave(home):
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
