"""Run jobs on temporary folders."""

import json
from typing import NamedTuple
from unittest.mock import patch

import pipelines
from pipelines import Job, Record, Summary
from pipelines.jobs import running
from pipelines.jobs.running import run_here
from tests.support import codes


class Ran(NamedTuple):
    summary: Summary
    records: dict[str, Record]

    @property
    def statuses(self):
        return {path: record.status for path, record in self.records.items()}

    @property
    def errors(self):
        found = {path: codes(record.diagnostics, "error") for path, record in self.records.items()}
        return {path: errors for path, errors in found.items() if errors}

    @property
    def left_behind(self):
        return {reason: left.paths for reason, left in self.summary.left_behind.items()}

    @property
    def moved(self):
        return {change: paths for change, paths in self.summary.baseline.items() if paths}


def run(home, mode="convert", **fields):
    """By default `home`/in goes to `home`/out, with the report in `home`/report, on Beam in this process."""
    with patch.object(running, "_FEW_FILES", -1):  # A folder with one model would need no pipeline.
        return _ran(pipelines.run, home, mode, fields)


def run_steps(home, mode="convert", **fields):
    """The same steps without Beam, which takes a second to build a pipeline. It reads no list."""
    return _ran(run_here, home, mode, fields)


def _ran(runner, home, mode, fields):
    defaults = {"input": home / "in", "report": home / "report", "workers": 1}
    job = Job(mode=mode, **defaults | ({"output": home / "out"} if mode == "convert" else {}) | fields)
    summary = runner(job)
    records = list(pipelines.read_records(job.report))
    assert len(records) == len({record.path for record in records}) == summary.models
    return Ran(summary, {record.path: record for record in records})


def summary_in(report):
    return json.loads((report / "summary.json").read_text())


def write_files(folder, files):
    """None makes an empty folder, as `tree` gives it."""
    for name, data in files.items():
        (folder / name if data is None else (folder / name).parent).mkdir(parents=True, exist_ok=True)
        if data is not None:
            (folder / name).write_bytes(data)
