"""The job on Beam's Flink runner, with workers that have only the built wheel. Run it with `make test-flink`."""

import os
import shutil
import socket
import subprocess

import pytest

from tests.jobs import summary_in, write_files
from tests.servers import free_port, serving
from tests.support import CORPUS, LFS_POINTER, PIRFLEET, ROOT, place_model, tree

JARS, WORKERS = ROOT / ".cache" / "flink", ROOT / ".cache" / "wheel-venv" / "bin"
FLINK_SETTINGS = """\
jobmanager.rpc.address: localhost
jobmanager.bind-host: 127.0.0.1
taskmanager.host: localhost
taskmanager.bind-host: 127.0.0.1
rest.address: localhost
rest.bind-address: 127.0.0.1
"""
# Has each worker process note the programs that it opens.
WITNESS = """\
import os, sys
def note(event, arguments):
    if event == "open" and str(arguments[0]).endswith("/inference.json"):
        with open({log!r}, "a") as log:
            print(os.getpid(), file=log)
sys.addaudithook(note)
"""


@pytest.fixture(scope="module")
def flink(tmp_path_factory):
    # Beam's job server and worker pool listen on all interfaces, whatever they are told.
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this in a network namespace: make test-flink"
    home, job_port, pool_port = tmp_path_factory.mktemp("flink"), free_port(), free_port()
    (home / "flink-conf.yaml").write_text(FLINK_SETTINGS)
    (home / "sitecustomize.py").write_text(WITNESS.format(log=str(home / "pids")))
    server = [
        *("java", "-Xmx1g", "-XX:TieredStopAtLevel=1", f"-Djava.io.tmpdir={home}", "-cp", f"{JARS}/*"),
        *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "util", "nio")),
        "org.apache.beam.runners.flink.FlinkJobServerDriver",
        *(f"--job-port={job_port}", f"--artifact-port={free_port()}", "--expansion-port=0"),
        *(f"--artifacts-dir={home}/artifacts", "--flink-master=[local]", f"--flink-conf-dir={home}"),
    ]
    pool = [WORKERS / "python", "-m", "apache_beam.runners.worker.worker_pool_main", "--service_port", pool_port]
    # The pool starts its workers as plain `python`.
    environment = os.environ | {"PATH": f"{WORKERS}:{os.environ['PATH']}", "PYTHONPATH": str(home)}
    with (
        serving(server, job_port, home / "server.log", cwd=home),
        serving(pool, pool_port, home / "pool.log", cwd=home, env=environment),
    ):
        yield (
            [
                *("--runner=PortableRunner", f"--job_endpoint=localhost:{job_port}", "--job_server_timeout=3600"),
                *("--environment_type=EXTERNAL", f"--environment_config=localhost:{pool_port}"),
                *("--parallelism=2", "--sdk_worker_parallelism=2", "--execution_mode_for_batch=BATCH_FORCED"),
                *("--environment_cache_millis=60000", "--sdk_location=container"),
                "--experiments=disable_logging_submission_environment",
            ],
            home / "pids",
        )


@pytest.mark.parametrize("mode", ["convert", "audit"])
def test_flink_gives_the_embedded_runners_bytes(flink, tmp_path, mode):
    options, witness = flink
    patches = ROOT / "tests" / "flink" / "patches"
    job = ["convert", CORPUS, "out", "--to", "3.2", "--patches", patches] if mode == "convert" else ["audit", CORPUS]

    for name, beam in (("embedded", []), ("flink", options)):
        (tmp_path / name).mkdir()
        assert subprocess.run([PIRFLEET, *job, "--", *beam], cwd=tmp_path / name, timeout=400).returncode == 1

    assert tree(tmp_path / "flink") == tree(tmp_path / "embedded")
    assert mode == "audit" or b"from a patch" in tree(tmp_path / "flink")["out/3.0.0/model_cnn/inference.json"]
    assert len(set(witness.read_text().split())) > 1


def test_a_rerun_after_a_failed_report_still_shows_the_regression_and_keeps_the_model(flink, tmp_path):
    def convert(*beam):
        command = [PIRFLEET, "convert", "in", "out", "--report", "report", "--baseline", "report", "--", *beam]
        return subprocess.run(command, cwd=tmp_path, timeout=400).returncode

    for name in ("breaks", "leaves"):
        place_model(tmp_path / "in" / name)
    assert convert() == 0
    earlier = tree(tmp_path / "out")
    shutil.rmtree(tmp_path / "in/leaves")
    (tmp_path / "report/index.html").unlink()
    write_files(
        tmp_path, {"in/breaks/inference.pdiparams": LFS_POINTER, "in/config.pbtxt": b"x", "report/index.html": None}
    )
    assert convert(*flink[0]) == 3
    (tmp_path / "report/index.html").rmdir()

    assert convert(*flink[0]) == 1

    summary = summary_in(tmp_path / "report")
    assert (summary["baseline"]["newly_broken"], summary["stale_outputs"]) == (
        ["breaks/inference.json"],
        ["leaves/inference.json"],
    )
    assert tree(tmp_path / "out") == earlier | {"config.pbtxt": b"x"}
