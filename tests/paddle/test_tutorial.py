"""Run the tutorial as it stands: each command with the exit status, and each excerpt of output, that the page gives."""

import os
import re
import subprocess
from pathlib import Path

from pipelines import read_records
from tests.support import PIRFLEET, ROOT, TESTS


def test_the_tutorial_takes_a_fleet_there_and_back(tmp_path):
    (tmp_path / "tests").symlink_to(TESTS)
    environment = os.environ | {"PATH": f"{Path(PIRFLEET).parent}{os.pathsep}{os.environ['PATH']}"}
    folder = tmp_path
    printed = ""
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs" / "tutorial.md").read_text()):
        if language == "text":
            assert [line for line in block.splitlines() if line not in printed] == [], printed
            continue
        printed = ""
        for line in block.splitlines():
            if line.startswith("cd "):
                folder /= line.removeprefix("cd ")
                continue
            done = subprocess.run(["bash", "-c", line], cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == line.endswith("# exit status 1"), (line, done.stdout, done.stderr)
            printed += done.stdout

    assert [record.proof.result for record in read_records(folder / "reports" / "v2")] == ["same"] * 5
    assert (folder / "serving").resolve() == (folder / "v1").resolve()
    assert (folder / "serving" / "detector" / "inference.pdiparams").exists()
