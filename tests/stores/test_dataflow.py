"""Dataflow without an account: validation, staging and submission against a mock on loopback."""

import io
import json
import os
import pickle
import signal
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from apache_beam.internal.gcp import auth
from google.cloud.dataflow_v1beta3 import JobState

from pipelines import transforms
from pipelines.cli import main
from pipelines.graph.runner import Runner
from tests.stores.objects import download
from tests.support import ROOT

JOB = str(ROOT / "examples" / "dataflow.yaml")
OFFLINE = ["--no_auth", "--experiments=disable_logging_submission_environment"]


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    # Beam's stager ignores --no_auth.
    monkeypatch.setattr(auth, "get_service_credentials", lambda _options: None)


@pytest.fixture
def service():
    """Takes a job and says that it is done. If told to, it lets the job run, and stops our process instead."""
    mock = SimpleNamespace(jobs=[], requested=[], state="JOB_STATE_DONE", signal=None, refuses_to_cancel=False)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            mock.jobs.append(self.body())
            self.answer()

        def do_PUT(self):
            mock.requested.append(JobState(self.body()["requestedState"]).name)
            mock.state = "JOB_STATE_CANCELLED"
            self.answer(403 if mock.refuses_to_cancel else 200)

        def do_GET(self):
            if mock.signal:
                os.kill(os.getpid(), mock.signal)
                mock.signal = None
            self.answer()

        def body(self):
            return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

        def answer(self, status=200):
            job = {key: mock.jobs[0][key] for key in ("name", "clientRequestId")} | {
                "id": "j-17",
                "currentState": mock.state,
            }
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({} if "/messages" in self.path or status != 200 else job).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mock.options = [*OFFLINE, f"--dataflow_endpoint=http://localhost:{server.server_port}"]
        yield mock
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
    status = main(["run", JOB, "--", *service.options, "--staging_location=gs://fleet/stage"])

    (job,) = service.jobs
    staged = {path.rpartition("/")[2]: data for path, data in download("gs://fleet/stage").items()}
    (wheel,) = (name for name in staged if name.endswith(".whl"))
    assert wheel in [package["name"] for package in job["environment"]["workerPools"][0]["packages"]]
    assert {
        "pirlib/model/conversion.py",
        "patches/3.3.1.yaml",
        "patches/signatures/3.0.0.txt",
        "pipelines/report/record.avsc",
    } <= set(zipfile.ZipFile(io.BytesIO(staged[wheel])).namelist())
    for transform in (b"FindModels", b"ByVersion", b"ConvertModels", b"WriteReport"):
        assert transform in staged["pipeline.pb"]
    # The mock runs nothing, and a job that leaves no summary has not finished.
    assert (status, "did not finish" in capsys.readouterr().err) == (3, True)
    assert download("gs://fleet/next") == {}


def test_our_wheel_is_staged_beside_others_and_requires_the_client_for_s3(service, tmp_path):
    (other := tmp_path / "pirfleet-jobs/mine-1-py3-none-any.whl").parent.mkdir()
    other.write_bytes(b"mine")
    dataflow = ["--runner=DataflowRunner", "--project=p", "--region=us-central1", "--temp_location=gs://fleet/tmp"]
    staging = ["--staging_location=gs://fleet/stage-s3", f"--extra_package={other}"]

    main(["audit", "s3://fleet/in", "--report", "gs://fleet/r", "--", *dataflow, *staging, *service.options])

    wheels = {
        path.rpartition("/")[2][:4]: data
        for path, data in download("gs://fleet/stage-s3").items()
        if path.endswith(".whl")
    }
    ours = zipfile.ZipFile(io.BytesIO(wheels["pirf"]))
    (metadata,) = (name for name in ours.namelist() if name.endswith("METADATA"))
    assert (wheels["mine"], b"Requires-Dist: boto3" in ours.read(metadata)) == (b"mine", True)


@pytest.mark.parametrize(
    ("stop", "refuses", "advice"),
    [(signal.SIGINT, False, "is being cancelled"), (signal.SIGTERM, True, "may still be running")],
)
def test_an_interruption_cancels_the_job_or_says_that_it_goes_on(service, capsys, stop, refuses, advice):
    service.state = "JOB_STATE_RUNNING"
    service.signal = stop
    service.refuses_to_cancel = refuses

    status = main(["run", JOB, "--", *service.options])

    text = capsys.readouterr().err
    assert (status, service.requested) == (3, ["JOB_STATE_CANCELLED"])
    assert ("Submitted job j-17" in text, advice in text, "same command again" in text) == (True, True, not refuses)


def test_impersonation_stays_with_the_launcher():
    runner = Runner.named("DataflowRunner", {"impersonate_service_account": "launcher@example.com", "project": "p"})
    storages = runner.launcher_storage(), runner.worker_storage()
    assert [b"launcher@" in pickle.dumps(storage) for storage in storages] == [True, False]


def test_a_template_freezes_no_date(service, capsys, monkeypatch):
    template = [*service.options, "--template_location=gs://fleet/templates/t"]
    assert (main(["run", JOB, "--", *template]), "keep today's date in its report" in capsys.readouterr().err) == (
        2,
        True,
    )

    days, real_report = [], transforms.report
    monkeypatch.setattr(transforms, "report", lambda *arguments: days.append(arguments[-1]) or real_report(*arguments))
    dataflow = ["--runner=DataflowRunner", "--project=p", "--region=us-central1", "--temp_location=gs://fleet/tmp"]
    assert main(["audit", "gs://fleet/in", "--report", "gs://fleet/r", "--", *dataflow, *template]) == 0
    assert (days, list(download("gs://fleet/templates"))) == ([None], ["t"])
