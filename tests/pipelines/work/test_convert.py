import hashlib
import os
import sys

import pytest

import pirlib
from pirlib import Code, ConfigError
from tests.jobs import run, run_steps
from tests.support import CASES, CORPUS, codes, edited, place_model, saved, tree

UPGRADED = pirlib.convert(saved("3.0.0/model_cnn"), to="3.3.1").data
FAKE_PADDLE = """\
import os, signal, types
__version__ = "0.0"
with open(os.environ["IMPORTS"], "a") as log:
    log.write("x")
def load(path, program):
    text = open(path).read()
    if "softplus" in text:
        os.kill(os.getpid(), signal.SIGSEGV)
    if "kthvalue" in text:
        raise ValueError("Type of attribute: k is not right.")
    print("noise on standard output")
passes = lambda: types.SimpleNamespace(run=lambda program: None)
pir = types.SimpleNamespace(Program=object, PassManager=passes)
base = types.SimpleNamespace(core=types.SimpleNamespace(deserialize_pir_program=load))
"""


def test_a_fleet_on_two_processes_gives_what_the_library_gives(tmp_path):
    ran = run(tmp_path, input=CORPUS, target="3.1.1", workers=2)

    expected = {"verdicts.tsv": (CORPUS / "verdicts.tsv").read_bytes()}
    for case in CASES:
        outcome, record = pirlib.convert(saved(case), to="3.1.1"), ran.records[f"{case}/inference.json"]
        assert (record.status, record.exact, record.changes) == (outcome.status, outcome.exact, outcome.changes)
        assert record.input_sha256 == hashlib.sha256(saved(case)).hexdigest()
        assert record.output_sha256 == (outcome.data and hashlib.sha256(outcome.data).hexdigest())
        if outcome.data:
            expected |= {f"{case}/{name}": data for name, data in tree(CORPUS / case).items()}
            expected[f"{case}/inference.json"] = outcome.data
    assert tree(tmp_path / "out") == expected
    assert (ran.summary.models, ran.summary.exit_status) == (len(CASES), 1)
    assert sorted(tree(tmp_path / "report")) == [
        "index.html",
        "junit.xml",
        "records.avro",
        "summary.json",
        "summary.md",
    ]


def test_one_file_gives_the_same_as_its_folder(tmp_path):
    program = place_model(tmp_path / "in")
    run(tmp_path)
    run(tmp_path, input=program, output=tmp_path / "single", report=tmp_path / "single-report")
    assert (tree(tmp_path / "single"), tree(tmp_path / "single-report")) == (
        tree(tmp_path / "out"),
        tree(tmp_path / "report"),
    )


def test_one_file_may_get_a_name_of_its_own_and_its_weights_follow(tmp_path):
    program = place_model(tmp_path / "in")
    run_steps(tmp_path, input=program, output=tmp_path / "in" / "next.json")
    assert sorted(tree(tmp_path / "in")) == ["inference.json", "inference.pdiparams", "next.json", "next.pdiparams"]
    assert (tmp_path / "in" / "next.json").read_bytes() == UPGRADED


def test_a_dry_run_writes_the_report_alone(tmp_path):
    place_model(tmp_path / "in")
    ran = run_steps(tmp_path, dry_run=True)
    assert (ran.statuses, ran.summary.dry_run, (tmp_path / "out").exists()) == (
        {"inference.json": "converted"},
        True,
        False,
    )


def test_own_patches_reach_the_worker_processes(tmp_path):
    program = place_model(tmp_path / "in")
    program.write_bytes(edited("3.0.0/model_cnn", "pd_op.relu", lambda op: setattr(op, "name", "custom_op.old")))
    (tmp_path / "patches").mkdir()
    (tmp_path / "patches" / "2.yaml").write_text(
        "op_patches: [{op_name: custom_op.old, actions: [{action: modify_name, data: custom_op.new}]}]"
    )
    run(tmp_path, patches=tmp_path / "patches", workers=2)
    assert b'"3.new"' in (tmp_path / "out" / "inference.json").read_bytes()


def test_a_bad_patch_stops_the_job_before_anything_is_written(tmp_path):
    place_model(tmp_path / "in")
    (tmp_path / "patches").mkdir()
    (tmp_path / "patches" / "2.yaml").write_text("op_patchez: []")
    with pytest.raises(ConfigError, match=r"2\.yaml:1"):
        run_steps(tmp_path, patches=tmp_path / "patches")
    assert sorted(os.listdir(tmp_path)) == ["in", "patches"]


@pytest.mark.parametrize("output", ["in", "in/next", ".", "link", "link/next"])
def test_an_output_that_overlaps_the_input_is_refused(tmp_path, output):
    place_model(tmp_path / "in")
    (tmp_path / "link").symlink_to("in")
    with pytest.raises(ConfigError, match="overlaps the input"):
        run_steps(tmp_path, output=tmp_path / output)


def test_a_link_in_the_output_cannot_lead_a_write_into_the_input(tmp_path):
    place_model(tmp_path / "in" / "a")
    place_model(tmp_path / "in" / "b", "3.0.0/model_mlp")
    before = tree(tmp_path / "in")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "a").symlink_to(tmp_path / "in" / "a")
    (tmp_path / "out" / "b").symlink_to(tmp_path / "in" / "a")
    assert set(run_steps(tmp_path).statuses.values()) == {"error"}
    assert tree(tmp_path / "in") == before


def test_a_program_over_the_size_limit_is_refused_unread(tmp_path):
    with place_model(tmp_path / "in").open("r+b") as program:
        program.truncate(2**40)  # Sparse: reading it would take a terabyte.
    (record,) = run_steps(tmp_path).records.values()
    assert (record.status, codes(record.diagnostics), record.input_sha256) == ("invalid", [Code.TOO_LARGE], None)


def test_verify_with_imports_paddle_once_and_a_segfault_costs_one_record(tmp_path, monkeypatch):
    (tmp_path / "paddle.py").write_text(FAKE_PADDLE)
    (python := tmp_path / "python").symlink_to(sys.executable)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("IMPORTS", str(tmp_path / "imports"))
    cases = ("model_cnn", "softplus", "model_mlp", "kthvalue", "max_pool2d", "expand_as")
    for case in cases:
        place_model(tmp_path / "in" / case, f"3.0.0/{case}")

    ran = run_steps(tmp_path, verify_with=str(python))

    refused = {path[:-15]: record.diagnostics[0] for path, record in ran.records.items() if record.status == "blocked"}
    assert {case: d.code for case, d in refused.items()} == dict.fromkeys(
        ("softplus", "kthvalue"), Code.PADDLE_REJECTED
    )
    assert "SIGSEGV" in refused["softplus"].message and "k is not right" in refused["kthvalue"].message
    assert {path.partition("/")[0] for path in tree(tmp_path / "out")} == set(cases) - refused.keys()
    assert (tmp_path / "imports").read_text() == "x"
    assert {record.verified_with for record in ran.records.values()} == {"0.0"}
    assert all(Code.OTHER_PADDLE_ASKED in codes(record.diagnostics, "warning") for record in ran.records.values())


def test_an_interpreter_without_paddle_is_refused_at_once(tmp_path):
    place_model(tmp_path / "in")
    with pytest.raises(ConfigError, match="has no Paddle"):
        run_steps(tmp_path, verify_with=sys.executable)


def test_a_renamed_program_brings_no_other_files_and_replaces_no_other_input(tmp_path):
    program, other = place_model(tmp_path / "in"), place_model(tmp_path / "in", stem="other")
    (tmp_path / "in" / "README.md").write_text("theirs")
    run_steps(tmp_path, input=program, output=tmp_path / "out" / "next.json")
    assert sorted(tree(tmp_path / "out")) == ["next.json", "next.pdiparams"]
    with pytest.raises(ConfigError, match="may be another model"):
        run_steps(tmp_path, input=program, output=other)


def test_copies_keep_their_permissions_and_earlier_weights_are_reported(tmp_path):
    weights = place_model(tmp_path / "in").with_suffix(".pdiparams")
    weights.chmod(0o500)
    run_steps(tmp_path)
    assert (tmp_path / "out" / weights.name).stat().st_mode & 0o777 == 0o700
    weights.unlink()
    assert codes(run_steps(tmp_path).records["inference.json"].diagnostics)[-1] == Code.STALE_OUTPUT
