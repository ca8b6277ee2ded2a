"""A release that the catalog lacks is learnt from its interpreter. 3.3.1 stands in for one, in a copy without it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import pipelines
import pirlib
from pirlib import Attribute, AttrKind
from tests.jobs import write_files
from tests.paddle.harness import paddle_python
from tests.support import CORPUS, DATA, TESTS, codes, find, op, place_model, program_of, source

CASES = ("model_cnn", "model_unet", "model_mlp", "group_norm", "softplus", "interp_nearest_scale")


@pytest.fixture(scope="module")
def unaware(tmp_path_factory):
    """Run the command of a pirfleet that has never heard of 3.3.1."""
    home = tmp_path_factory.mktemp("unaware")
    for package in ("patches", "pirlib", "pipelines"):
        shutil.copytree(TESTS.parent / package, home / package)
    listing = home / "patches/releases.yaml"
    listing.write_text(listing.read_text().partition('  - name: "3.3.1"')[0])
    (home / "patches/3.3.1.yaml").unlink()
    (home / "patches/signatures/3.3.1.txt").unlink()

    def command(*words):
        environment = os.environ | {"PYTHONPATH": str(home)}
        words = [sys.executable, "-m", "pipelines", *map(str, words)]
        return subprocess.run(words, cwd=home, env=environment, capture_output=True, text=True, check=False)

    return command


@pytest.fixture(scope="module")
def learnt():
    return "--to", "3.3.1", "--paddle", f"3.3.1={paddle_python('3.3.1')}"


def records_in(report):
    return {record.path.partition("/")[0]: record for record in pipelines.read_records(report)}


def test_without_an_interpreter_the_message_gives_the_command(unaware, tmp_path):
    done = unaware("convert", CORPUS / "3.0.0/model_cnn", tmp_path, "--to", "3.3.1")
    assert (done.returncode, "--to 3.3.1 --paddle 3.3.1=PYTHON" in done.stderr) == (2, True)


def test_a_conversion_follows_the_signatures_keeps_the_cures_and_proves(unaware, learnt, tmp_path):
    for case in CASES:
        shutil.copytree(CORPUS / "3.0.0" / case, tmp_path / "in" / case)
    shutil.copytree(DATA / "hazards/conv-leaky-relu/fails-conv", tmp_path / "in/leaky")

    done = unaware("convert", tmp_path / "in", tmp_path / "out", *learnt, "--report", tmp_path / "report")

    records = records_in(tmp_path / "report")
    assert (done.returncode, "A target was learnt" in done.stdout) == (0, True), done.stdout + done.stderr
    assert {name: record.proof.result for name, record in records.items()} == dict.fromkeys([*CASES, "leaky"], "same")
    assert all("learnt-target" in codes(record.diagnostics) for record in records.values())
    widened = pirlib.loads((tmp_path / "out/group_norm/inference.json").read_bytes())
    assert find(widened, "pd_op.group_norm").attributes["epsilon"].kind is AttrKind.F64


def with_a_new_attribute_ahead():
    """3.3.1 gives this operator `using_weighted_combine`, and no signature says which value is the old behaviour."""
    counts = {name: Attribute(AttrKind.I32, 2) for name in ("total_zipped_tokens_num", "num_experts")}
    mixed = Attribute(AttrKind.BOOL, False)
    gathering = op("pd_op.moe_unpermute", [1] * 4, [2, 3], use_mix_precision=mixed, **counts)
    return pirlib.dumps(program_of(source(1), gathering, version=4))


def test_only_a_model_with_an_undecided_operator_is_blocked_in_an_audit(unaware, learnt, tmp_path):
    place_model(tmp_path / "in/plain")
    write_files(tmp_path, {"in/undecided/inference.json": with_a_new_attribute_ahead()})
    job = {"mode": "audit", "input": "in", "target": "3.3.1", "report": "report", "paddle": [learnt[-1]]}
    write_files(tmp_path, {"job.yaml": json.dumps(job).encode()})

    done = unaware("run", tmp_path / "job.yaml")

    cells = {name: record.matrix[0] for name, record in records_in(tmp_path / "report").items()}
    assert done.returncode == 1, done.stderr
    assert {name: "undecided-change" in cell.codes for name, cell in cells.items()} == {
        "plain": False,
        "undecided": True,
    }
