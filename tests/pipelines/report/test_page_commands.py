"""The commands that a report's page is given. tests/browser copies and runs them."""

import shlex
from unittest.mock import MagicMock

import pytest

from pipelines import Job
from pipelines.cli.arguments import parse
from pipelines.cli.jobs import job_from_flags
from pipelines.discovery.patterns import Selection
from pipelines.real_paddle import learning
from pipelines.report.render.commands import Invocation
from pipelines.report.render.steps import Action, Step
from pirlib.authoring import extraction
from pirlib.authoring.extraction import Wheel
from pirlib.targets.releases import shipped_releases

CONVERSIONS = (Action.CONVERT, Action.PROVE, Action.MEASURE, Action.CONVERT_ALL)
JOBS = (Action.AUDIT, *CONVERSIONS)


def command_of(job, action, *, target=None, is_whole=True):
    selection = Selection(job.include, job.exclude, job.include_hidden)
    invocation = Invocation.of(job.input, selection, job, job.report, is_whole=is_whole)
    return invocation.command(Step("", action, target or job.targets[-1].name), is_one_file=False)


def job_of(command):
    return job_from_flags(parse(shlex.split(command)[1:]))


def test_the_command_for_a_fleet_is_the_same_job_with_another_report():
    fields = {
        "mode": "convert", "input": "/a b/it's", "output": "/out", "target": "3.2.2", "runtime": "executor",
        "source": "3.1.0", "exact": True, "only_needed": True, "patches": "/p", "verify_with": "/py", "prove": True,
        "paddle": {"3.2.2": "/a/py", "3.1.0": "/b/py"}, "include": ["a/*", "-b"], "exclude": ["*.npz"],
        "include_hidden": True, "max_program_mb": 900,
    }  # fmt: skip
    assert job_of(command_of(Job(**fields), Action.CONVERT_ALL)) == Job(**fields, report="/out-report")


def test_an_audits_commands_are_jobs_and_only_the_fleets_excludes_a_report_in_the_input():
    job = Job(mode="audit", input="/models", report="/models/report", source="3.1.0")
    audit, convert, prove, measure, fleet = (job_of(command_of(job, action)) for action in JOBS)
    assert (measure.prove, measure.dry_run, measure.exact, measure.only_needed) == (True, True, False, False)
    assert (audit.mode, audit.source, convert.output, convert.exclude) == ("audit", "3.1.0", "/models-3.3.1", ())
    assert (prove.prove, prove.dry_run, prove.only_needed) == (True, True, True)
    assert "report/index.html" in fleet.exclude


@pytest.mark.parametrize(
    ("input", "output"), [("gs://b/models", "gs://b/models-3.3.1"), ("gs://b", "models-3.3.1"), ("/", "models-3.3.1")]
)
def test_the_output_lies_beside_the_input_but_never_in_another_bucket(input, output):
    assert shlex.split(command_of(Job(mode="audit", input=input), Action.CONVERT))[2:4] == [input, output]


def test_no_command_is_given_where_it_would_take_other_files():
    assert command_of(Job(mode="audit", input="/models"), Action.CONVERT_ALL, is_whole=False) is None
    assert command_of(Job(mode="audit", input="/models\x1b[2J"), Action.CONVERT) is None


@pytest.mark.parametrize("action", CONVERSIONS)
def test_a_conversion_for_onnx_stays_one_with_its_interpreter(action):
    job = Job(mode="convert", input="/in", output="/out", target="onnx", paddle={"onnx": "/py"})
    again = job_of(command_of(job, action))
    assert (again.writes_onnx, again.paddle) == (True, job.paddle)


@pytest.mark.parametrize(("target", "writes_onnx"), [("paddle2onnx-2.1", True), ("3.3.1", False)])
def test_an_audit_for_onnx_leads_to_onnx_files_only_in_that_target(target, writes_onnx):
    job = Job(mode="audit", input="/in", target=["3.3.1", "onnx"])
    assert job_of(command_of(job, Action.CONVERT, target=target)).writes_onnx == writes_onnx


@pytest.fixture
def later_paddle(monkeypatch):
    """Any interpreter has a release with the signatures of the newest."""
    wheel = Wheel("3.4.0", 5, shipped_releases().newest.signatures)
    monkeypatch.setattr(learning, "Interpreters", MagicMock())
    monkeypatch.setattr(extraction, "wheel_from", lambda answer: wheel)
    yield {"3.4.0": "/later/python"}
    learning._with_release.cache_clear()


@pytest.mark.parametrize("target", ["3.3.1", "3.4.0"])
@pytest.mark.parametrize("action", JOBS)
def test_the_commands_of_an_audit_keep_the_interpreter_of_a_learnt_release(later_paddle, action, target):
    job = Job(mode="audit", input="/in", target=["3.3.1", "3.4.0"], paddle=later_paddle)
    again = job_of(command_of(job, action, target=target))
    assert ([one.name for one in again.targets], again.paddle) == ([target], ("3.4.0=/later/python",))


@pytest.mark.parametrize("target", ["3.3.1", "3.4.0"])
@pytest.mark.parametrize("action", CONVERSIONS)
def test_the_commands_of_a_conversion_name_interpreters_only_with_the_proof_that_takes_them(
    later_paddle, action, target
):
    job = Job(
        mode="convert", input="/in", output="/out", target=target, paddle={target: "/py"}, prove=target == "3.3.1"
    )
    again = job_of(command_of(job, action))
    assert (again.prove, again.paddle) == (True, (f"{target}=/py",))
