"""The pirfleet command with a fault put in. Usage: faulty.py ARGUMENTS..., with FAULT, FAULT_AT and FAULT_MARK set.

The fault strikes when a file whose path contains FAULT_AT is about to get its final name. Worker processes
import this file again, so they have the fault too.
"""

import errno
import multiprocessing
import os
import signal
import sys

from pipelines.cli import main
from pipelines.storage.local import LocalStore

real_move = LocalStore.move


def first_time():
    try:
        os.close(os.open(os.environ["FAULT_MARK"], os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def faulty_move(store, source, path):
    if os.environ["FAULT_AT"] in path:
        driver = (multiprocessing.parent_process() or multiprocessing.current_process()).pid
        match os.environ["FAULT"]:
            case "kill":
                os.kill(driver, signal.SIGKILL)
                signal.pause()
            case "interrupt":
                os.kill(driver, signal.SIGINT)
                signal.pause()
            case "terminate" if first_time():
                os.kill(driver, signal.SIGTERM)
                signal.pause()
            case "worker dies once" if first_time():
                os.kill(os.getpid(), signal.SIGKILL)
            case "worker dies":
                os.kill(os.getpid(), signal.SIGKILL)
            case "disk full":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)
    real_move(store, source, path)


LocalStore.move = faulty_move

if __name__ == "__main__":
    sys.exit(main())
