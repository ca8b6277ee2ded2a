"""Convert and audit fleets of models: jobs, their Beam pipeline and their reports.

The public interface is `__all__` here and in `pipelines.transforms`. Importing this package does not import Beam.
"""

from pipelines.jobs.errors import RunError
from pipelines.jobs.job import Job
from pipelines.jobs.job_file import load_job
from pipelines.jobs.one_proof import prove
from pipelines.jobs.running import run
from pipelines.report.proof import Proof
from pipelines.report.records import Record, read_records
from pipelines.report.summary import Summary
from pipelines.report.waivers import Waiver

__all__ = ["Job", "Proof", "Record", "RunError", "Summary", "Waiver", "load_job", "prove", "read_records", "run"]
