"""Run jobs on temporary folders."""

import json
from typing import NamedTuple

import pipelines
from pipelines import Job, Record, Summary


class Ran(NamedTuple):
    summary: Summary
    records: dict[str, Record]

    @property
    def statuses(self):
        return {path: record.status for path, record in self.records.items()}


def run(home, mode="convert", **fields):
    """By default `home`/in goes to `home`/out, with the report in `home`/report, in this process."""
    defaults = {"input": home / "in", "report": home / "report", "workers": 1}
    job = Job(mode=mode, **defaults | ({"output": home / "out"} if mode == "convert" else {}) | fields)
    summary = pipelines.run(job)
    records = list(pipelines.read_records(job.report))
    assert len(records) == len({record.path for record in records}) == summary.models
    return Ran(summary, {record.path: record for record in records})


def summary_in(report):
    return json.loads((report / "summary.json").read_text())
