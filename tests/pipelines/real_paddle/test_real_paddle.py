"""The child process and its interpreters, with a stand-in for Paddle."""

import os
import subprocess
import sys
from pathlib import Path

import fastavro
import pytest

import pipelines
from pipelines.real_paddle import child as child_module
from pipelines.real_paddle.child import PADDLE, Child, PaddleError, PaddleHangError, UnavailableError
from pipelines.real_paddle.engines import paddle_engine
from pipelines.real_paddle.interpreters import Interpreters
from pipelines.version import VERSION
from pirlib import ConfigError
from tests.jobs import run, run_steps
from tests.support import place_model

# Its "programs" are Python, which it runs.
STAND_IN = """\
import os, types
__version__ = "3.3.1"
with open(os.path.join(os.path.dirname(__file__), "imports"), "a") as log:
    log.write("x")
pir = types.SimpleNamespace(Program=str)
base = types.SimpleNamespace(core=types.SimpleNamespace(deserialize_pir_program=lambda code, _: exec(code, {})))
"""


@pytest.fixture
def python(tmp_path, monkeypatch):
    (tmp_path / "paddle.py").write_text(STAND_IN)
    (tmp_path / "python").symlink_to(sys.executable)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    return str(tmp_path / "python")


@pytest.fixture(autouse=True)
def no_index(tmp_path, monkeypatch):
    """A test that installs by mistake gets nothing."""
    monkeypatch.setenv("PADDLE_ENVS", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")


def test_each_way_to_fail_costs_one_request_and_no_import(python, tmp_path, monkeypatch):
    monkeypatch.setattr(child_module, "memory_limit", lambda: 2**30)
    child = Child(python, PADDLE)
    for code, error, words in [
        ("import ctypes; ctypes.string_at(8)", PaddleError, r"crashed \(SIGSEGV\)"),
        ("import os; os._exit(7)", PaddleError, r"crashed \(exit status 7\)"),
        ("bytearray(2**31)", PaddleError, "says: MemoryError"),
        (
            "raise OSError('stack\\nValueError: (Bad) value (at /a.cc:1)\\n[Hint: (x) == 1]')",
            PaddleError,
            r"\(Bad\) value$",
        ),
        ("open('/dev/full', 'wb', 0).write(b'x')", OSError, "No space left"),
        ("while True: pass", PaddleHangError, "ran over its time limit"),
    ]:
        with pytest.raises(error, match=words):
            child.ask("text", 0.3 if error is PaddleHangError else 60, program=code)
        assert child.ask("text", program="print('noise')") == ""
    assert (tmp_path / "imports").read_text() == "x"


def test_a_child_that_was_killed_is_started_again(python, tmp_path):
    child = Child(python, PADDLE)
    with pytest.raises(PaddleError, match="SIGKILL"):
        child.ask("text", program="import os; os.kill(os.getppid(), 9); os._exit(0)")
    assert (child.ask("text", program=""), (tmp_path / "imports").read_text()) == ("", "xx")


def test_a_model_that_never_ends_does_not_outlive_a_killed_worker(python, tmp_path):
    os.mkfifo(fifo := tmp_path / "alive")
    endless = f"file = open({str(fifo)!r}, 'w')\nwhile True: pass"
    asking = f"from pipelines.real_paddle.child import child_in; child_in({python!r}).ask('text', program={endless!r})"
    worker = subprocess.Popen([sys.executable, "-c", asking], cwd=Path(pipelines.__file__).parents[1])
    with fifo.open() as held_by_the_model:
        worker.kill()
        worker.wait()
        assert held_by_the_model.read() == ""


@pytest.mark.parametrize(
    ("release", "name", "complaint"),
    [("3.0.0", "python", r"has paddle 3\.3\.1, not Paddle 3\.0\.0"), ("3.3.1", "absent", "cannot run"), ("openvino", "python", "has no openvino")],
)  # fmt: skip
def test_a_wrong_interpreter_is_refused_before_any_work(python, tmp_path, release, name, complaint):
    place_model(tmp_path / "in")
    with pytest.raises(ConfigError, match=complaint):
        run_steps(tmp_path, prove=True, paddle={release: tmp_path / name})
    assert not (tmp_path / "report").exists()


def test_remote_workers_install_nothing(tmp_path):
    place_model(tmp_path / "in")
    with pytest.raises(ConfigError, match=r"--paddle 3\.3\.1=PYTHON"):
        run(tmp_path, prove=True, beam=["--runner=PortableRunner", "--job_endpoint=127.0.0.1:1"])
    with pytest.raises(UnavailableError, match=r"--paddle 3\.0\.0=PYTHON"):
        Interpreters(may_install=False).child(paddle_engine("3.0.0"))
    assert not (tmp_path / "cache").exists()


def test_a_model_that_is_not_written_counts_as_not_proved(python, tmp_path):
    place_model(tmp_path / "in").write_bytes(b"")
    ran = run_steps(tmp_path, prove=True, paddle={"3.3.1": python})
    assert (ran.records["inference.json"].proof.result, ran.summary.proofs["same"]) == ("not_run", 0)


def test_without_a_proof_the_report_claims_none_and_each_file_names_the_version(tmp_path):
    place_model(tmp_path / "in")
    ran = run_steps(tmp_path)

    assert (ran.records["inference.json"].proof, ran.summary.proofs, ran.summary.pirfleet_version) == (None, None, VERSION)  # fmt: skip
    report = tmp_path / "report"
    assert all(f"pirfleet {VERSION}" in (report / name).read_text() for name in ("index.html", "summary.md", "junit.xml"))  # fmt: skip
    with (report / "records.avro").open("rb") as stream:
        assert fastavro.reader(stream).metadata["pirfleet.version"] == VERSION


@pytest.mark.parametrize(
    ("converted", "complaint"), [("absent", "does not exist"), ("two", "holds 2 programs"), ("empty", "cannot be run")]
)
def test_a_pair_that_names_no_model_is_a_config_error(tmp_path, converted, complaint):
    for stem in "ab":
        original = place_model(tmp_path / "two", stem=stem)
    place_model(tmp_path / "empty").write_bytes(b"")
    with pytest.raises(ConfigError, match=complaint):
        pipelines.prove(original, tmp_path / converted)
