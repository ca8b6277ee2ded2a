"""The promise, judged by real Paddle: what we write runs with the same outputs, or its record says why not."""

import shutil
import subprocess

import pytest

import pipelines
import pirlib
from tests.jobs import run_steps
from tests.paddle import gpu_operators
from tests.paddle.harness import HERE, in_paddle, paddle_python
from tests.support import CORPUS, DATA, ODD_FILES, PIRFLEET, codes, place_model

TARGETS = ("3.0.0", "3.3.1")


def convert_and_run(models, target, tmp_path):
    job = pipelines.Job(
        mode="convert", input=models, output=tmp_path / "out", report=tmp_path / "report", target=target, exact=False
    )
    pipelines.run(job)
    records = {record.path: record for record in pipelines.read_records(job.report)}
    written = [path for path in records if (tmp_path / "out" / path).exists()]
    verdicts = in_paddle(target, "run", [tmp_path / "out" / path for path in written])
    return records, dict(zip(written, verdicts.values(), strict=True))


@pytest.mark.parametrize("target", TARGETS)
def test_every_written_model_gives_the_same_outputs_or_says_so(target, tmp_path):
    records, verdicts = convert_and_run(CORPUS, target, tmp_path)

    declared = {path for path, verdict in verdicts.items() if verdict.startswith("differs") and not records[path].exact}
    assert {path: verdict for path, verdict in verdicts.items() if verdict != "ok" and path not in declared} == {}
    assert all(codes(records[path].diagnostics, "warning") for path in declared)
    assert all(codes(record.diagnostics, "error") for path, record in records.items() if path not in verdicts)
    assert len(verdicts) - len(declared) >= 0.9 * len(records)


@pytest.mark.parametrize(("source", "target"), [TARGETS, TARGETS[::-1]])
def test_an_axis_that_shrinks_to_one_is_sampled_where_it_was(source, target, tmp_path):
    script = HERE / "inside" / "save_forms.py"
    subprocess.run([paddle_python(source), script, tmp_path / "in", "0", "24", "float32", "shrunk_to_one"], check=True)

    records, verdicts = convert_and_run(tmp_path / "in", target, tmp_path)

    assert len(records) >= 16
    assert verdicts == dict.fromkeys(records, "ok")
    assert all(record.exact for record in records.values())


def test_models_of_prereleases_and_of_a_newer_paddle_run_in_the_newest(tmp_path):
    shutil.copytree(DATA / "prereleases", tmp_path / "in", ignore=shutil.ignore_patterns("max_with_nan"))
    for case in ("rc1-mean", "beta2-reversed-channels", "beta2-histogram", "newer-layer-norm"):
        shutil.copytree(DATA / "reported" / case, tmp_path / "in" / case)

    records, verdicts = convert_and_run(tmp_path / "in", "3.3.1", tmp_path)

    assert verdicts == dict.fromkeys(records, "ok")


def test_rewrites_of_new_operators_give_their_reference_outputs(tmp_path):
    script = HERE / "inside" / "save_new_operators.py"
    subprocess.run([paddle_python("3.3.1"), script, tmp_path / "in"], check=True)

    records, verdicts = convert_and_run(tmp_path / "in", "3.0.0", tmp_path)

    assert verdicts == dict.fromkeys(records, "ok")
    assert all(any(change.step.startswith("rewrite") for change in record.changes) for record in records.values())


def test_rewrites_of_gpu_operators_give_their_reference_outputs(tmp_path):
    originals = gpu_operators.save_all(tmp_path / "in")
    assert set(in_paddle("3.3.1", "verify", originals).values()) == {"ok"}

    records, verdicts = convert_and_run(tmp_path / "in", "3.0.0", tmp_path)

    assert verdicts == dict.fromkeys(records, "ok")


def test_the_renamed_rms_norm_passes_the_newer_verifier(tmp_path):
    outcome = pirlib.convert((ODD_FILES / "rms_norm-3.2.2.json").read_bytes(), to="3.3.1")
    (tmp_path / "m.json").write_bytes(outcome.data)
    assert list(in_paddle("3.3.1", "verify", [tmp_path / "m.json"]).values()) == ["ok"]


@pytest.mark.parametrize(
    ("target", "judge", "status", "found"),
    [
        ("3.3.1", "3.3.1", "converted", []),
        ("3.3.1", "3.0.0", "blocked", ["paddle-rejected", "other-paddle-asked"]),
        ("2.6.2", "2.6.2", "converted", []),
    ],
)
def test_verify_with_takes_the_word_of_a_real_paddle(target, judge, status, found, tmp_path):
    place_model(tmp_path / "in")
    (record,) = run_steps(tmp_path, target=target, verify_with=paddle_python(judge)).records.values()
    assert (record.status, record.verified_with, codes(record.diagnostics)) == (status, judge, found)
    assert (tmp_path / "out" / "inference.json").exists() == (status == "converted")


@pytest.mark.parametrize("release", TARGETS)
def test_the_stored_signatures_are_those_of_the_wheel(release):
    done = subprocess.run([PIRFLEET, "patch", "signatures", paddle_python(release)], capture_output=True, text=True)
    assert (done.returncode, "0 are not as stored" in done.stdout) == (0, True)


@pytest.mark.parametrize("case", ["leaky-for-onnx", "resize-for-onnx"])
def test_paddle2onnx_exports_what_we_convert_for_it(case, tmp_path):
    ran = run_steps(tmp_path, input=ODD_FILES / case, target="paddle2onnx-2.1", prove=True)
    assert ran.summary.proofs["same"] == 1
