"""One model's folder needs no pipeline, and comes out as it would from one."""

import subprocess
import sys

import pytest

import pipelines
from tests.jobs import run, write_files
from tests.support import place_model, tree, without_job_paths


def imports_beam(folder):
    script = "import sys, pipelines.cli as cli; cli.main(); print('apache_beam' in sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script, "convert", "in", "out"], cwd=folder)
    return output.endswith(b"True\n")


@pytest.mark.parametrize(("others", "is_a_fleet"), [([], False), (["b"], True)])
def test_only_a_fleet_imports_beam(tmp_path, others, is_a_fleet):
    for name in ("a", *others):
        place_model(tmp_path / "in" / name)
    write_files(tmp_path / "in", {"a/tokenizer.json": b"{}", "README.md": b"Ours"})
    assert imports_beam(tmp_path) is is_a_fleet


def test_the_output_and_the_report_are_those_of_the_pipeline(tmp_path):
    def outcome(home, runner):
        place_model(home / "in" / "1")
        place_model(home / "out" / "deleted")
        write_files(home / "in", {"config.pbtxt": b"name: 'a'", ".env": b"secret"})
        for _ in range(2):  # The second run finds the first one's report inside its input.
            runner(home)
        return tree(home / "out"), without_job_paths(tree(home / "in" / "report"))

    def plainly(home):
        job = pipelines.Job(mode="convert", input=home / "in", output=home / "out", report=home / "in" / "report")
        assert pipelines.run(job).stale_outputs == ["deleted/inference.json"]

    assert outcome(tmp_path / "a", plainly) == outcome(
        tmp_path / "b", lambda home: run(home, report=home / "in/report")
    )
