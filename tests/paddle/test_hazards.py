"""Each hazard happens in real Paddle, its near misses do not, and its cure and its workaround help."""

import re
import shutil
import subprocess

import pytest

import pirlib
from pirlib.authoring.passes import known_passes
from pirlib.targets.releases import shipped_releases
from tests.hazard_cases import HAZARD_CASES, programs_of
from tests.paddle.harness import HERE, in_paddle, paddle_python
from tests.support import CORPUS, DATA, codes

INCURABLE = {
    "fetch-of-input",
    "no-parameters",
    "wrong-extension",
    "dropped-addition",
    "complex-input",
    "complex-output",
    "gradient",
}
# They depend on the CPU's layouts, or on memory that was never written, so one machine may get them right.
CAN_PASS_BY_LUCK = {
    "fails-pad", "fails-prelu-after-squeeze", "fails-one-pixel", "fails-conv-relu", "fails-reshape-transpose",
    "fails-frame-over-volume", "fails-cast", "fails-row", "fails-slice", "fails-split-between-blocks", "fails-split-inside-a-block", "fails-stack",
    "fails-attention-keys-first", "fails-factor-of-one-column", "fails-reordered-batch", "fails-prelu-after-vector-product",
}  # fmt: skip
RELEASES = sorted({release for _, release in HAZARD_CASES.values()})


def cases(release):
    return {folder: programs_of(folder) for folder, (_, own) in HAZARD_CASES.items() if own == release}


def convert_in_place(programs, release):
    """Return those that were written without a warning."""
    outcomes = {path: pirlib.convert(path.read_bytes(), to=release) for path in programs}
    for path, outcome in outcomes.items():
        path.write_bytes(outcome.data)
    return [path for path, outcome in outcomes.items() if not codes(outcome.diagnostics, "warning")]


@pytest.mark.parametrize("release", RELEASES)
def test_the_rules_match_what_fails(release):
    programs = {path: fails for folder in cases(release).values() for path, fails in folder.items()}
    judged = [path for path in programs if path.parent.name not in CAN_PASS_BY_LUCK]

    verdicts = in_paddle(release, "predict", judged)

    assert {path: verdict for path, verdict in verdicts.items() if (verdict != "ok") != programs[path]} == {}


@pytest.mark.parametrize("release", RELEASES)
def test_the_workarounds_help(release):
    helpless = INCURABLE | {"lost-result", "repeated-output", "drawn-once"}  # No setting of the predictor mends these.
    programs = [path for folder, paths in cases(release).items() if folder not in helpless for path in paths]
    assert set(in_paddle(release, "predict-with-workarounds", programs).values()) == {"ok"}


@pytest.mark.parametrize("check", ["predict", "predict-with-workarounds", "run"])
@pytest.mark.parametrize("release", RELEASES)
def test_a_cured_model_is_right_in_every_runtime(release, check, tmp_path):
    for folder in HAZARD_CASES.keys() - INCURABLE:
        shutil.copytree(DATA / "hazards" / folder, tmp_path / folder)
    programs = sorted(tmp_path.glob("*/fails-*/inference.json"))

    unwarned = convert_in_place(programs, release)

    assert len(unwarned) >= 0.9 * len(programs)
    assert {path: verdict for path, verdict in in_paddle(release, check, unwarned).items() if verdict != "ok"} == {}


@pytest.mark.parametrize("release", ["3.0.0", "3.2.2", "3.3.1"])
@pytest.mark.parametrize("runtime", ["predictor", "predictor-no-onednn"])
def test_the_listed_passes_are_those_that_paddle_runs(release, runtime):
    command = [paddle_python(release), HERE / "inside" / "list_passes.py", CORPUS / "3.0.0/model_mlp/inference.json", runtime]  # fmt: skip
    printed = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True).stdout

    reported = re.findall(r"IRPrinting on builtin.module after (\w+)", printed)

    listed = known_passes(shipped_releases()).pipelines[runtime]
    assert reported in (listed, [name for name in listed if name != "self_attention_fuse_pass"])  # It needs AVX-512.


@pytest.mark.parametrize(
    ("script", "release", "first_seed"),
    [("save_networks.py", "3.0.0", 5000), ("save_networks.py", "3.3.1", 5100), ("save_near_misses.py", "3.0.0", 5000), ("save_near_misses.py", "3.3.1", 5100)],
)  # fmt: skip
def test_random_networks_are_right_in_the_predictor(release, first_seed, script, tmp_path):
    subprocess.run([paddle_python("3.0.0"), HERE / "inside" / script, tmp_path, str(first_seed), "80"], check=True)
    programs = sorted(tmp_path.glob("*/inference.json"))

    unwarned = convert_in_place(programs, release)

    assert len(unwarned) >= 60
    assert {path: verdict for path, verdict in in_paddle(release, "predict", unwarned).items() if verdict != "ok"} == {}
