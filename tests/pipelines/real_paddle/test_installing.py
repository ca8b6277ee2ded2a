import sys
from importlib import metadata

import pytest

from pipelines.real_paddle import installing
from pipelines.real_paddle.child import UnavailableError
from pipelines.real_paddle.engines import paddle_engine
from pipelines.real_paddle.interpreters import Interpreters
from tests.jobs import write_files
from tests.support import tree


@pytest.fixture(autouse=True)
def envs(tmp_path, monkeypatch):
    monkeypatch.setenv("PADDLE_ENVS", str(tmp_path / "envs"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    return tmp_path / "envs"


def test_a_folder_that_pirfleet_did_not_make_is_kept(envs):
    write_files(envs, {"3.3.1/notes/mine.txt": b"precious"})
    with pytest.raises(UnavailableError, match=r"did not put there.*--paddle 3\.3\.1=PYTHON"):
        Interpreters().python(paddle_engine("3.3.1"))
    assert tree(envs / "3.3.1") == {"notes/mine.txt": b"precious"}


def test_the_running_interpreter_serves_for_its_own_release(envs, monkeypatch):
    write_files(envs, {"3.0.0/ready": b""})
    monkeypatch.setattr(metadata, "version", lambda _: "3.3.1")
    pythons = [Interpreters().python(paddle_engine(release)) for release in ("3.3.1", "3.0.0")]
    assert pythons == [sys.executable, str(envs / "3.0.0/bin/python")]


def test_a_python_without_a_wheel_gives_way_to_one_on_the_path(tmp_path, monkeypatch):
    write_files(tmp_path, {"bin/python3.12": b"#!/bin/sh\nexit 127", "bin/python3.11": b"#!/bin/sh\n"})
    for python in (tmp_path / "bin").iterdir():
        python.chmod(0o755)
    used = []
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(installing.sys, "version_info", (3, 13, 0))
    monkeypatch.setattr(installing, "_install", lambda engine, python, *_: used.append(python))

    for release in ("2.6.2", "3.3.1"):
        Interpreters().python(paddle_engine(release))

    assert used == [str(tmp_path / "bin/python3.11"), sys.executable]


def test_without_such_a_python_the_cause_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(installing.sys, "version_info", (3, 14, 0))
    with pytest.raises(UnavailableError, match=r"wheels up to Python 3\.13.*--paddle 3\.3\.1=PYTHON"):
        Interpreters().python(paddle_engine("3.3.1"))
