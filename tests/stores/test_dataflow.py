"""Dataflow without an account: validation, staging and submission against a mock on loopback."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from apache_beam.internal.gcp import auth

from pipelines.cli import main
from pipelines.storage import Storage
from tests.stores.test_buckets import download
from tests.support import ROOT

JOB = str(ROOT / "examples" / "dataflow.yaml")
OFFLINE = ["--no_auth", "--experiments=disable_logging_submission_environment"]


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    # Beam's stager ignores --no_auth.
    monkeypatch.setattr(auth, "get_service_credentials", lambda _options: None)


@pytest.fixture
def service():
    """Takes a job and says that it is done."""
    jobs = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            jobs.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.do_GET()

        def do_GET(self):
            job = {key: jobs[0][key] for key in ("name", "clientRequestId")} | {
                "id": "1",
                "currentState": "JOB_STATE_DONE",
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({} if "/messages" in self.path else job).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}", jobs
        server.shutdown()


def test_the_documented_job_passes_beams_validation(capsys):
    assert main(["run", JOB, "--", *OFFLINE, "--dry_run=true"]) == 0
    assert "did not run it" in capsys.readouterr().out


def test_a_missing_option_is_named(capsys):
    arguments = [
        "audit",
        "gs://fleet/in",
        "--report",
        "gs://fleet/r",
        "--",
        "--runner=DataflowRunner",
        "--region=us-central1",
    ]
    assert main([*arguments, "--temp_location=gs://fleet/tmp", *OFFLINE, "--dry_run=true"]) == 2
    assert "project" in capsys.readouterr().err


def test_submission_stages_our_code_patches_and_signatures(service, capsys):
    endpoint, jobs = service
    status = main(
        ["run", JOB, "--", *OFFLINE, f"--dataflow_endpoint={endpoint}", "--staging_location=gs://fleet/stage"]
    )

    (job,) = jobs
    staged = {path.rpartition("/")[2]: data for path, data in download("gs://fleet/stage").items()}
    (wheel,) = (name for name in staged if name.endswith(".whl"))
    assert wheel in [package["name"] for package in job["environment"]["workerPools"][0]["packages"]]
    assert {
        "pirlib/model/conversion.py",
        "patches/3.3.1.yaml",
        "patches/signatures/3.0.0.txt",
        "pipelines/report/record.avsc",
    } <= set(zipfile.ZipFile(io.BytesIO(staged[wheel])).namelist())
    assert b"GroupByVersion" in staged["pipeline.pb"]
    # The mock runs nothing, and a job that leaves no summary has not finished.
    assert (status, "did not finish" in capsys.readouterr().err) == (3, True)
    assert Storage().store("gs://").files("gs://fleet/next") == []
