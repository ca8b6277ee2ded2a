"""The verbs that run a job: convert, audit and run."""

from __future__ import annotations

import logging
from argparse import Namespace

from pipelines.cli.terminal import OutputError, progress_bar, say, show_summary, warn
from pipelines.jobs import undoing
from pipelines.jobs.job import Job
from pipelines.jobs.job_file import load_job
from pipelines.jobs.running import run_watched
from pipelines.publishing.originals import Outcome
from pipelines.report.text import counted


class _ToTheTerminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def job_from_flags(arguments: Namespace) -> Job:
    return Job(**{name: value for name, value in vars(arguments).items() if name != "command"})


def run_flags(arguments: Namespace) -> int:
    return _run(job_from_flags(arguments))


def run_file(arguments: Namespace) -> int:
    return _run(load_job(arguments.job, arguments.beam))


def undo(arguments: Namespace) -> int:
    files, originals, has_earlier = undoing.undo(arguments.folder, arguments.beam)
    restored, removed, changed, damaged = (files.get(outcome, []) for outcome in Outcome)
    say(f"Restored {counted(len(restored), 'file')}, and removed {len(removed):,}.")
    for path in changed:
        say(f"Left {path}, which has changed since the conversion.")
    for path in damaged:
        say(f"Left {path}: the ledger is damaged there.")
    if changed or damaged:
        say(f"The originals that remain are in {originals}. To give them up, delete that folder.")
    elif has_earlier:
        say("An earlier conversion remains. Run the same command again to undo that too.")
    return 1 if changed or damaged else 0


def _run(job: Job) -> int:
    _set_up_logging()
    summary = run_watched(job, progress_bar(job.mode))
    if summary is None:
        say("Beam built the pipeline and, as its options asked, did not run it.")
        return 0
    try:
        show_summary(summary, job)
    except OutputError as error:  # The report is written, and the exit status is its verdict.
        warn(f"pirfleet: {error}")
    return summary.exit_status


def _set_up_logging() -> None:
    ours = logging.getLogger("pirfleet")
    ours.setLevel(logging.INFO)
    ours.handlers = [_ToTheTerminal()]
    ours.propagate = False
    # Beam logs a traceback for each failure that it also raises, and we word those ourselves.
    for logger in ("apache_beam.runners.common", "apache_beam.runners.worker"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    # Without its gcp extra, importing Beam warns about BigQuery, which no job uses.
    logging.getLogger().addFilter(lambda record: "bigquery" not in record.pathname)
