"""The `pirfleet` command. Beam is imported only when a pipeline runs."""

from __future__ import annotations

import atexit
import gc
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pipelines.cli.arguments import parse
from pipelines.cli.terminal import warn
from pipelines.jobs.errors import RunError, StillRunningError
from pirlib import PirError

_BAD_USAGE = 2
_UNFINISHED = 3


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    arguments = parse(sys.argv[1:] if argv is None else argv)
    atexit.register(gc.freeze)  # Taking Beam apart would hold up the exit by half a second.
    try:
        with _sigterm_as_ctrl_c():
            return int(arguments.command(arguments))
    except StillRunningError as error:
        warn(f"pirfleet: {error}.", "It may still be running. Stop it, or let it end, before you start another.")
        return _UNFINISHED
    except (RunError, KeyboardInterrupt) as error:
        cause = str(error) or "interrupted"
        warn(f"pirfleet: the run did not finish: {cause}", "Run the same command again; finished work is kept.")
        return _UNFINISHED
    except MemoryError:
        warn("pirfleet: out of memory; run it again with more")
        return _UNFINISHED
    except PirError as error:
        warn(f"pirfleet: {error}")
        return _BAD_USAGE


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # Only that one may handle signals.
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
