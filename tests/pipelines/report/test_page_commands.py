"""The commands that a report's page is given. tests/browser copies and runs them."""

import shlex

import pytest

from pipelines import Job
from pipelines.cli.arguments import parse
from pipelines.cli.jobs import job_from_flags
from pipelines.discovery.patterns import Selection
from pipelines.report.render.commands import Invocation


def commands_of(job, *, is_whole=True):
    selection = Selection(job.include, job.exclude, job.include_hidden)
    invocation = Invocation.of(job.input, selection, job, job.report, is_whole=is_whole)
    return invocation.commands(job.targets[-1].name, is_one_file=False)


def job_of(command):
    return job_from_flags(parse(shlex.split(command)[1:]))


def test_the_command_for_a_fleet_is_the_same_job_with_another_report():
    fields = {
        "mode": "convert", "input": "/a b/it's", "output": "/out", "target": "3.2.2", "runtime": "executor",
        "source": "3.1.0", "exact": True, "only_needed": True, "patches": "/p", "verify_with": "/py", "prove": True,
        "paddle": {"3.2.2": "/a/py", "3.1.0": "/b/py"}, "include": ["a/*", "-b"], "exclude": ["*.npz"],
        "include_hidden": True, "max_program_mb": 900,
    }  # fmt: skip
    assert job_of(commands_of(Job(**fields)).fleet) == Job(**fields, report="/out-report")


def test_an_audits_commands_are_jobs_and_only_the_fleets_excludes_a_report_in_the_input():
    commands = commands_of(Job(mode="audit", input="/models", report="/models/report", source="3.1.0"))
    audit, convert, prove, fleet = map(job_of, commands)
    assert (audit.mode, audit.source, convert.output, convert.exclude) == ("audit", "3.1.0", "/models-3.3.1", ())
    assert (prove.prove, prove.dry_run, prove.only_needed) == (True, True, True)
    assert "report/index.html" in fleet.exclude


@pytest.mark.parametrize(
    ("input", "output"), [("gs://b/models", "gs://b/models-3.3.1"), ("gs://b", "models-3.3.1"), ("/", "models-3.3.1")]
)
def test_the_output_lies_beside_the_input_but_never_in_another_bucket(input, output):
    assert shlex.split(commands_of(Job(mode="audit", input=input)).convert)[2:4] == [input, output]


def test_no_command_is_given_where_it_would_take_other_files():
    assert commands_of(Job(mode="audit", input="/models"), is_whole=False).fleet is None
    assert commands_of(Job(mode="audit", input="/models\x1b[2J")) is None
