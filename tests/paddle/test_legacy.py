"""Translations of legacy programs give the outputs that Paddle 2.6.2 gave, or say why not."""

import shutil
import subprocess

import pytest

import pirlib
from pipelines.cli import main
from pirlib.targets.releases import SHIPPED
from tests.jobs import run_steps, write_files
from tests.paddle.harness import HERE, in_paddle, paddle_python
from tests.pirlib.legacy.samples import DIFFERENT, REFUSED, case_file, cases, files_in


@pytest.mark.parametrize(("target", "changed_later"), [("3.0.0", set()), ("3.3.1", {"cast_float16"})])
def test_translations_give_the_outputs_of_paddle_2(target, changed_later, tmp_path):
    paths = []
    for case in sorted(set(cases()) - REFUSED):
        folder = tmp_path / case
        folder.mkdir()
        paths.append(folder / "inference.json")
        paths[-1].write_bytes(pirlib.convert(case_file(case), to=target, runtime="executor", exact=False).data)
        for name in ("inference.pdiparams", "io.npz"):
            if content := case_file(case, name):
                (folder / name).write_bytes(content)

    verdicts = in_paddle(target, "run", paths)

    wrong = {path.parent.name: verdict.partition(":")[0] for path, verdict in verdicts.items() if verdict != "ok"}
    assert wrong == dict.fromkeys(DIFFERENT | changed_later, "differs")


def test_the_shipped_table_is_what_the_wheels_say(tmp_path):
    catalog = shutil.copytree(SHIPPED, tmp_path / "catalog")
    pythons = paddle_python("2.6.2"), paddle_python("3.0.0")
    assert main(["patch", "legacy-tables", *pythons, "--catalog", str(catalog)]) == 0


@pytest.mark.parametrize("release", ["3.0.0", "3.3.1"])
def test_models_on_sequences_keep_their_outputs_and_their_lod_in_every_runtime(tmp_path, release):
    write_files(tmp_path / "in", files_in("sequences"))
    assert set(run_steps(tmp_path, target=release).statuses.values()) == {"converted"}
    folders = sorted((tmp_path / "out").glob("[!.]*"))
    assert len(folders) == 4
    subprocess.run([paddle_python(release), HERE / "inside/run_sequences.py", *folders], check=True)
