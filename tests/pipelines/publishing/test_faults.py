"""Machines die. Each fault is injected, and the same command is then run again."""

import errno
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.metrics import MetricsFilter

import pipelines
import pirlib
from pipelines import storage
from pipelines.storage.local import LocalStore
from pipelines.transforms import ConvertModels, FindModels, GroupByVersion, WriteReport
from pirlib import Code
from tests.jobs import run_steps, summary_in
from tests.support import PIRFLEET, codes, place_model, saved, tree

ARGUMENTS = ["convert", "in", "out", "--report", "report", "--workers", "2"]


@pytest.fixture
def home(tmp_path):
    for number in range(6):
        place_model(tmp_path / "in" / f"m{number}", ("3.0.0/model_cnn", "3.3.1/model_mlp")[number % 2])
    return tmp_path


@pytest.fixture
def uninterrupted(home):
    run_steps(home, output=home / "expected", report=home / "expected-report")
    return outcome_in(home / "expected", home / "expected-report")


def outcome_in(output, report):
    """All but how much of the work was already done."""
    files = tree(report)
    return tree(output), files["records.avro"], files["junit.xml"], summary_in(report) | {"already_done": 0}


def with_fault(home, fault, at):
    environment = os.environ | {"FAULT": fault, "FAULT_AT": at, "FAULT_MARK": str(home / "mark")}
    command = [sys.executable, Path(__file__).with_name("faulty.py"), *ARGUMENTS]
    # The pipes close only when the workers have ended too.
    return subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, timeout=120)


def assert_only_whole_models(out, expected):
    written = {path: data for path, data in tree(out).items() if data is not None and ".pirfleet-tmp" not in path}
    assert written.items() <= expected.items()
    assert all(path.replace(".json", ".pdiparams") in written for path in written)


def inodes(out):
    return {path: path.stat().st_ino for path in out.glob("m*/*")}


@pytest.mark.parametrize(
    ("fault", "at", "status"),
    [
        ("kill", "m2/inference.json", -signal.SIGKILL),
        ("interrupt", "m2/inference.json", 3),
        ("terminate", "m2/inference.pdiparams", 3),
        ("disk full", "records.avro", 3),
        ("worker dies", "m2/inference.json", 1),
    ],
)
def test_a_fault_leaves_nothing_partial_and_the_same_command_finishes_the_job(home, uninterrupted, fault, at, status):
    (home / "report").mkdir()
    (home / "report" / "summary.json").write_text('{"exit_status": 0}')

    failed = with_fault(home, fault, at)

    assert (failed.returncode, "Traceback" in failed.stderr) == (status, False), failed.stderr
    assert_only_whole_models(home / "out", uninterrupted[0])
    if status == 1:
        assert summary_in(home / "report")["statuses"]["error"] == summary_in(home / "report")["exit_status"] == 1
    else:
        assert not (home / "report" / "summary.json").exists()
    intact = inodes(home / "out")

    run_steps(home)

    assert outcome_in(home / "out", home / "report") == uninterrupted
    assert intact.items() <= inodes(home / "out").items()


def test_a_worker_that_dies_once_costs_nothing(home, uninterrupted):
    assert with_fault(home, "worker dies once", "m2/inference.json").returncode == 0
    assert outcome_in(home / "out", home / "report") == uninterrupted


def test_a_write_that_the_system_cuts_short_leaves_no_file(tmp_path):
    (place_model(tmp_path / "in").parent / "big.bin").write_bytes(bytes(2**20))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, 2**19))

    assert (
        subprocess.run([PIRFLEET, "convert", "in/inference.json", "out"], cwd=tmp_path, preexec_fn=limit).returncode
        == 1
    )
    assert tree(tmp_path / "out") == {}


def test_a_changed_input_is_noticed_even_with_the_same_size_and_time(home):
    run_steps(home)
    weights = home / "in" / "m0" / "inference.pdiparams"
    before = weights.stat()
    weights.write_bytes(weights.read_bytes()[:-1] + b"\x01")
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    run_steps(home)
    assert (home / "out" / "m0" / "inference.pdiparams").read_bytes() == weights.read_bytes()


def test_a_changed_target_or_patch_is_not_taken_for_finished_work(home):
    program = home / "out" / "m0" / "inference.json"
    run_steps(home)
    run_steps(home, target="3.0.0")
    assert program.read_bytes() == saved("3.0.0/model_cnn")

    (home / "patches").mkdir()
    for value in ("first", "other"):
        action = f"{{action: add_attr, object: a, type: pir::StrAttribute, data: {value}}}"
        (home / "patches" / "4.yaml").write_text(f"op_patches: [{{op_name: pd_op.relu, actions: [{action}]}}]")
        run_steps(home, patches=home / "patches")
        assert value.encode() in program.read_bytes()


def test_an_interruption_in_the_middle_of_a_replacement_brings_the_earlier_model_back(home):
    run_steps(home)
    earlier = tree(home / "out")
    place_model(home / "in" / "m0", "3.0.0/model_mlp")
    assert with_fault(home, "terminate", "m0/inference.json").returncode == 3
    assert tree(home / "out") == earlier


def test_other_files_stay_and_a_stale_output_is_reported(home):
    run_steps(home)
    (home / "out" / "m0" / "notes.txt").write_text("mine")
    before = tree(home / "out")
    (home / "in" / "m0" / "inference.json").write_text("")
    assert codes(run_steps(home).records["m0/inference.json"].diagnostics) == [Code.EMPTY_FILE, Code.STALE_OUTPUT]
    assert tree(home / "out") == before


@pytest.mark.parametrize(("failures", "status"), [(2, "converted"), (99, "error")])
def test_passing_storage_errors_are_retried_and_lasting_ones_recorded(home, monkeypatch, failures, status):
    remaining, real_open = iter(range(failures)), LocalStore.open

    def flaky_open(store, path, *hints):
        if path.endswith("m0/inference.pdiparams") and next(remaining, None) is not None:
            raise OSError(errno.EIO, "Input/output error", path)
        return real_open(store, path)

    monkeypatch.setattr(LocalStore, "open", flaky_open)
    monkeypatch.setattr(storage, "_PAUSES", (0, 0, 0))
    statuses = run_steps(home, fail_on="never").statuses
    assert (statuses["m0/inference.json"], statuses["m2/inference.json"]) == (status, "converted")
    assert summary_in(home / "report")["exit_status"] == (status == "error")


def test_a_bug_on_one_model_costs_one_record(home, monkeypatch):
    real_convert = pirlib.convert
    monkeypatch.setattr(pirlib, "convert", lambda data, **kw: 1 / 0 if b"pool2d" in data else real_convert(data, **kw))
    ran = run_steps(home)
    assert ran.summary.statuses == {"error": 3, "unchanged": 3}
    assert codes(ran.records["m0/inference.json"].diagnostics) == [Code.INTERNAL_ERROR]


def test_repeated_bundles_duplicate_nothing_and_the_metrics_count_the_work(home, uninterrupted):
    pipeline = beam.Pipeline("FnApiRunner")
    groups = pipeline | FindModels(home / "in") | GroupByVersion() | beam.FlatMap(lambda group: [group, group])
    _ = groups | ConvertModels(home / "out") | WriteReport(home / "report")

    metrics = pipeline.run().metrics().query(MetricsFilter().with_namespace("pirfleet"))

    assert outcome_in(home / "out", home / "report") == uninterrupted
    assert len(list(pipelines.read_records(home / "report"))) == 6
    counters = {counter.key.metric.name: counter.committed for counter in metrics["counters"]}
    assert counters == {"models": 12, "converted": 6, "unchanged": 6, "file_version_1": 6, "file_version_4": 6}
