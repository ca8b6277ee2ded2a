"""Keep a second job on this machine, or on a shared disk, out of a folder. The lock ends with its process."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

if sys.platform == "win32":

    @contextmanager
    def locked(path: str) -> Iterator[None]:
        """Raise `BlockingIOError` if another process has the lock."""
        try:
            descriptor = os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError as error:
            raise BlockingIOError from error
        try:
            yield
        finally:
            os.close(descriptor)

else:
    import fcntl

    @contextmanager
    def locked(path: str) -> Iterator[None]:
        """Raise `BlockingIOError` if another process has the lock."""
        with open(path, "ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise
            except OSError:
                pass  # Some network file systems have no locks, and a job must still run there.
            if not os.fstat(file.fileno()).st_nlink:  # Its last holder removed it just now.
                raise BlockingIOError
            try:
                yield
            finally:
                with suppress(OSError):
                    os.remove(path)
