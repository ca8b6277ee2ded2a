"""Convert and audit fleets of models: jobs, their Beam pipeline and their reports.

The public interface is `__all__` here and in `pipelines.transforms`. Importing this package does not import Beam.
"""

from pipelines.errors import RunError
from pipelines.job import Job
from pipelines.job_file import load_job
from pipelines.report.policy import Waiver
from pipelines.report.records import Record, read_records
from pipelines.report.summary import Summary
from pipelines.running import run

__all__ = ["Job", "Record", "RunError", "Summary", "Waiver", "load_job", "read_records", "run"]
