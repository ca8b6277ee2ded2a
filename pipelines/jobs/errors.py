"""The errors of a run that breaks off."""

from pirlib import PirError


class RunError(PirError):
    """The run did not finish. Running the same job again picks it up."""


class StillRunningError(RunError):
    """We lost sight of a remote job. It must end before the same job is run again."""
