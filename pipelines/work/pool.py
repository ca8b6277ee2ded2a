"""Spread a task over this machine's cores. The embedded runner has one thread, and these processes need no Beam."""

from __future__ import annotations

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from glob import glob
from itertools import islice
from multiprocessing.connection import Connection
from typing import cast

from pipelines.work.tasks import Output, Task
from pipelines.work.units import Unit
from pirlib import Code
from pirlib.diagnostics.findings import Problem

_MAX_BATCH = 32
_BATCHES_PER_WORKER = 4
_MAX_WORKERS_ON_WINDOWS = 61

_early: ContextVar[list[_Workers] | None] = ContextVar("early", default=None)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _may_fork() -> bool:
    """A fork need not import us again, but it is safe only while there is one thread."""
    return sys.platform == "linux" and len(glob("/proc/self/task/*")) == 1


class _Workers:
    def __init__(self, count: int) -> None:
        context = multiprocessing.get_context("fork" if _may_fork() else "spawn")
        far_end, self._lifeline = context.Pipe(duplex=False)
        # A worker that is ended cannot clear up, and its temporary files may be copies of weights.
        self._scratch = tempfile.TemporaryDirectory(prefix="pirfleet-", ignore_cleanup_errors=True)
        count = min(count, _MAX_WORKERS_ON_WINDOWS) if sys.platform == "win32" else count
        self.executor = ProcessPoolExecutor(
            count, context, _start_worker, (far_end, self._lifeline, self._scratch.name)
        )

    def close(self) -> None:
        """End them at once, whatever they are doing."""
        self._lifeline.close()
        self.executor.shutdown(cancel_futures=True)
        self._scratch.cleanup()


@contextmanager
def started_early(count: int) -> Iterator[None]:
    """Let the workers of this thread's next pool start now, before Beam brings threads."""
    with closing(_Workers(count)) as workers:
        workers.executor.submit(int)  # The first job starts them.
        token = _early.set([workers])
        try:
            yield
        finally:
            _early.reset(token)


class Pool:
    """A dead worker is replaced, and its units run again. Close the pool after use."""

    def __init__(self, task: Task, count: int) -> None:
        self._task = task
        self._pickled = pickle.dumps(task)
        self._count = count
        self._pending: deque[tuple[list[Unit], Future[list[Output]]]] = deque()
        self._workers = early.pop() if (early := _early.get()) else _Workers(count)

    def map(self, units: Iterable[Unit]) -> Iterator[Output]:
        remaining = iter(units)
        submitted = 0
        # Batches start small, so that a few large models spread over all workers, and all end at about one time.
        while batch := list(islice(remaining, min(1 + submitted // (32 * self._count), _MAX_BATCH))):
            submitted += len(batch)
            self._pending.append((batch, self._submit(batch)))
            if len(self._pending) > _BATCHES_PER_WORKER * self._count:
                yield from self._oldest()
        while self._pending:
            yield from self._oldest()

    def close(self) -> None:
        self._workers.close()

    def _restart(self) -> None:
        self.close()
        self._workers = _Workers(self._count)
        self._submit([]).result()  # Workers that cannot even start end the run.

    def _submit(self, batch: list[Unit]) -> Future[list[Output]]:
        try:
            return self._workers.executor.submit(_work, self._pickled, batch)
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


def _start_worker(lifeline: Connection, parents_end: Connection, scratch: str) -> None:
    parents_end.close()
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()
    # A program is a tree of many small objects, and searching it for cycles is wasted. These processes are our own.
    gc.disable()
    gc.freeze()


def _exit_when_cut(lifeline: Connection) -> None:
    """The parent holds the other end, so this also ends a worker whose parent was killed."""
    lifeline.poll(None)
    os._exit(1)


@lru_cache(1)
def _unpickled(task: bytes) -> Task:
    return cast(Task, pickle.loads(task))


def _work(task: bytes, units: list[Unit]) -> list[Output]:
    results = []
    for unit in units:
        results += _unpickled(task)(unit)
        gc.collect(0)  # Cheap: only what this unit left behind is young.
    return results
