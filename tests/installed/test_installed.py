"""pirfleet installed outside the checkout. `make` builds the environment, which has the wheel and nothing else."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.jobs import run
from tests.support import CORPUS, ROOT, tree

ENVIRONMENT = ROOT / ".cache" / "wheel-venv"
NO_NETWORK = """\
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        open({log!r}, "a").write(f"{{event}} {{arguments}}")
        raise OSError("no network")
sys.addaudithook(refuse)
"""


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    home = tmp_path_factory.mktemp("checkout")
    run(home, input=CORPUS)
    return tree(home / "out"), tree(home / "report")


def converted_by(command, home, *import_paths):
    (home / "hooks").mkdir()
    (home / "hooks" / "sitecustomize.py").write_text(NO_NETWORK.format(log=str(home / "network")))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (home / "hooks", *import_paths)))}
    arguments = [*command, "convert", CORPUS, "out", "--report", "report"]
    done = subprocess.run(arguments, cwd=home, env=environment, capture_output=True, text=True)
    assert (done.returncode, (home / "network").exists()) == (1, False), done.stderr
    assert "bigquery" not in done.stderr
    return tree(home / "out"), tree(home / "report")


def installed(requirement, folder):
    """Install into a folder that then goes before the environment's own copy."""
    subprocess.run(
        [ENVIRONMENT / "bin" / "pip", "install", "-q", "--no-deps", "--target", folder, requirement], check=True
    )
    return folder


def test_from_the_built_wheel_without_paddle_or_network(tmp_path, expected):
    probe = "import importlib.util as u, pirlib; print(pirlib.__file__, u.find_spec('paddle'))"
    where, paddle = subprocess.check_output(
        [ENVIRONMENT / "bin" / "python", "-c", probe], cwd=tmp_path, text=True
    ).split()
    assert (Path(where).is_relative_to(ENVIRONMENT), paddle) == (True, "None")
    assert converted_by([ENVIRONMENT / "bin" / "pirfleet"], tmp_path) == expected


def test_from_a_git_url(tmp_path, expected):
    site = installed(f"git+{ROOT.as_uri()}", tmp_path / "site")
    assert converted_by([site / "bin" / "pirfleet"], tmp_path, site) == expected


@pytest.mark.parametrize("python", [sys.executable, ENVIRONMENT / "bin" / "python"], ids=["checkout", "installed"])
def test_from_the_wheel_that_is_staged_for_remote_workers(tmp_path, expected, python):
    pack = "from pipelines.jobs.wheel import build_wheel; print(build_wheel('.'))"
    wheel = subprocess.check_output([python, "-c", pack], cwd=tmp_path, text=True).strip()
    site = installed(tmp_path / wheel, tmp_path / "site")
    assert converted_by([ENVIRONMENT / "bin" / "python", "-m", "pipelines"], tmp_path, site) == expected
