"""The verbs that run a job: convert, audit and run."""

from __future__ import annotations

import logging
from argparse import Namespace

from pipelines.cli.terminal import progress_bar, say, show_summary
from pipelines.jobs.job import Job
from pipelines.jobs.job_file import load_job
from pipelines.jobs.running import run


def job_from_flags(arguments: Namespace) -> Job:
    return Job(**{name: value for name, value in vars(arguments).items() if name != "command"})


def run_flags(arguments: Namespace) -> int:
    return _run(job_from_flags(arguments))


def run_file(arguments: Namespace) -> int:
    return _run(load_job(arguments.job, arguments.beam))


def _run(job: Job) -> int:
    # Beam logs a traceback for each failure that it also raises, and we word those ourselves.
    for logger in ("apache_beam.runners.common", "apache_beam.runners.worker"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    # Without its gcp extra, importing Beam warns about BigQuery, which no job uses.
    logging.getLogger().addFilter(lambda record: "bigquery" not in record.getMessage().lower())
    with progress_bar(job.mode):
        summary = run(job)
    if summary is None:
        say("Beam built the pipeline and, as its options asked, did not run it.")
        return 0
    show_summary(summary, job)
    return summary.exit_status
