"""The error of a run that breaks off."""

from pirlib import PirError


class RunError(PirError):
    """The run did not finish. Running the same job again picks it up."""
