"""The `pirfleet` command. Beam is imported only when a pipeline runs."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from pipelines.cli.arguments import parse
from pipelines.cli.terminal import say
from pipelines.jobs.errors import RunError
from pirlib import PirError

_BAD_USAGE, _UNFINISHED = 2, 3


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        status: int = arguments.command(arguments)
        sys.stdout.flush()
    except (RunError, KeyboardInterrupt) as error:
        cause = str(error) or "interrupted"
        say(
            f"pirfleet: the run did not finish: {cause}\nRun the same command again; finished work is kept.", sys.stderr
        )
        return _UNFINISHED
    except PirError as error:
        say(f"pirfleet: {error}", sys.stderr)
        return _BAD_USAGE
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status
