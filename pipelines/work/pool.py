"""Spread a task over this machine's cores. The embedded runner has one thread, and these processes need no Beam."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import Connection

from pipelines.work.tasks import Output, Task
from pipelines.work.units import Unit
from pirlib import Code
from pirlib.diagnostics.findings import Problem

_MAX_BATCH = 32
_BATCHES_PER_WORKER = 4
_MAX_WORKERS_ON_WINDOWS = 61

_task: Task
"""In a worker, which is sent it once."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """A dead worker is replaced, and its units run again. Close the pool after use."""

    def __init__(self, task: Task, workers: int) -> None:
        self._task = task
        self._workers = min(workers, _MAX_WORKERS_ON_WINDOWS) if sys.platform == "win32" else workers
        self._pending: deque[tuple[list[Unit], Future[list[Output]]]] = deque()
        self._start()

    def map(self, units: Iterable[Unit]) -> Iterator[Output]:
        remaining = iter(units)
        submitted = 0
        # Batches start small, so that a few large models still spread over all workers.
        while batch := list(islice(remaining, min(1 + submitted // (8 * self._workers), _MAX_BATCH))):
            submitted += len(batch)
            self._pending.append((batch, self._submit(batch)))
            if len(self._pending) > _BATCHES_PER_WORKER * self._workers:
                yield from self._oldest()
        while self._pending:
            yield from self._oldest()

    def close(self) -> None:
        """End the workers at once, whatever they are doing."""
        self._lifeline.close()
        self._executor.shutdown(cancel_futures=True)
        self._scratch.cleanup()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        far_end, self._lifeline = context.Pipe(duplex=False)
        # A worker that is ended cannot clear up, and its temporary files may be copies of weights.
        self._scratch = tempfile.TemporaryDirectory(prefix="pirfleet-", ignore_cleanup_errors=True)
        arguments = self._task, far_end, self._scratch.name
        self._executor = ProcessPoolExecutor(self._workers, context, _start_worker, arguments)

    def _restart(self) -> None:
        self.close()
        self._start()
        self._executor.submit(_work, []).result()  # Workers that cannot even start end the run.

    def _submit(self, batch: list[Unit]) -> Future[list[Output]]:
        try:
            return self._executor.submit(_work, batch)
        except BrokenProcessPool as error:
            failed: Future[list[Output]] = Future()
            failed.set_exception(error)
            return failed

    def _oldest(self) -> list[Output]:
        with suppress(BrokenProcessPool):
            results = self._pending[0][1].result()
            self._pending.popleft()
            return results
        unfinished = [unit for batch, _ in self._pending for unit in batch]
        self._pending.clear()
        self._restart()
        return [result for unit in unfinished for result in self._alone(unit)]

    def _alone(self, unit: Unit) -> list[Output]:
        """With nothing else running, a second death can only be this unit's."""
        try:
            return self._submit([unit]).result()
        except BrokenProcessPool:
            self._restart()
            return self._task.failed(unit, Problem(Code.WORKER_DIED, "the worker process died on this model twice"))


def _start_worker(task: Task, lifeline: Connection, scratch: str) -> None:
    global _task
    _task = task
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()
    # A program is a tree of many small objects, and searching it for cycles is wasted. These processes are our own.
    gc.disable()
    gc.freeze()


def _exit_when_cut(lifeline: Connection) -> None:
    """The parent holds the other end, so this also ends a worker whose parent was killed."""
    lifeline.poll(None)
    os._exit(1)


def _work(units: list[Unit]) -> list[Output]:
    results = []
    for unit in units:
        results += _task(unit)
        gc.collect(0)  # Cheap: only what this unit left behind is young.
    return results
