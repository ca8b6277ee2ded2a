"""Networks of the building blocks of real architectures are right in the default predictor, and no cure harms one."""

import shutil
import subprocess
from collections import Counter
from functools import partial

import pytest

import pirlib
from pirlib.rewriting.registry import CURES
from tests.paddle.harness import HERE, in_paddle, paddle_python
from tests.paddle.overdose import PLACES, harms
from tests.support import DATA, ODD_FILES, codes

RELEASES = ["3.0.0", "3.2.2", "3.3.1"]


def save(script, release, folder, first_seed, count):
    command = [paddle_python(release), HERE / "inside" / script, folder, str(first_seed), str(count)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return sorted(folder.iterdir())


@pytest.mark.parametrize("release", RELEASES)
def test_blocks_are_right_after_conversion(release, tmp_path):
    programs = [case / "inference.json" for case in save("save_blocks.py", "3.3.1", tmp_path, 0, 60)]
    outcomes = {path: pirlib.convert(path.read_bytes(), to=release) for path in programs}
    for path, outcome in outcomes.items():
        path.write_bytes(outcome.data)
    # Before 3.1.1, the executor's own convolution takes no empty batch.
    judged = [path for path in programs if "empty-input-fails" not in codes(outcomes[path].diagnostics)]

    verdicts = in_paddle(release, "predict-deep", judged)

    assert len(judged) >= 52 and not any(outcomes[path].at_risk for path in judged)
    assert {path: verdict for path, verdict in verdicts.items() if verdict != "ok"} == {}


@pytest.mark.parametrize(("release", "seed"), list(zip(RELEASES, (100, 200, 300), strict=True)))
def test_a_cure_is_harmless_wherever_it_is_put(release, seed, tmp_path):
    cases = save("save_blocks.py", "3.3.1", tmp_path / "blocks", seed, 15)
    cases += save("save_networks.py", "3.0.0", tmp_path / "networks", seed, 12)
    cases += [DATA / "hazards" / name for name in ("kernel-differs/fails-inner-section", "channels-last/fails-pad", "misread-layout/fails-conv-relu", "blocks/fails-split-between-blocks", "lost-layout/fails-branch", "lost-result/fails-branch", "kernel-differs/fails-distant-logits", "fusion-differs/fails-open-mask")]  # fmt: skip
    counts = Counter()

    assert list(harms(cases, release, CURES, tmp_path / "scratch", counts)) == []
    assert counts.keys() == PLACES.keys() == CURES.keys()


@pytest.mark.parametrize("check", ["predict", "run"])
@pytest.mark.parametrize("case", ["int8-weights-declared-float", "buffer-of-an-open-size"])
def test_a_translation_loads_weights_that_were_declared_otherwise(case, check, tmp_path):
    folder = shutil.copytree(ODD_FILES / case, tmp_path / case)
    files = pirlib.ModelFiles("inference.pdmodel", partial(open, folder / "inference.pdiparams", "rb"))
    program = folder / "inference.json"
    program.write_bytes(pirlib.convert((folder / "inference.pdmodel").read_bytes(), to="3.3.1", files=files).data)
    assert in_paddle("3.3.1", check, [program]) == {program: "ok"}
