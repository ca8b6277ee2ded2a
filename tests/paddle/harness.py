"""Run things in real Paddle releases, each in its own interpreter."""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent


@cache
def paddle_python(release, *name_and_packages):
    return subprocess.check_output([HERE / "environment.sh", release, *name_and_packages], text=True).strip()


def in_paddle(release, check, paths):
    """Return `{path: verdict}` for one of the checks of inside/judge.py. A sound model's verdict is "ok"."""
    with tempfile.TemporaryDirectory() as scratch:
        answers = Path(scratch, "answers.json")
        command = [paddle_python(release), HERE / "inside" / "judge.py", check, answers]
        done = subprocess.run(command, input="\n".join(map(str, paths)), capture_output=True, text=True)
        assert answers.exists(), done.stderr[-2000:]
        return dict(zip(paths, json.loads(answers.read_text()), strict=True))
