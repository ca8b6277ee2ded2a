"""Spread a task over this machine's cores. The embedded runner has one thread, and these processes need no Beam."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import Connection

from pipelines.fleet.discovery import FoundModel
from pipelines.report.records import Record
from pipelines.work.tasks import Task
from pirlib import Code
from pirlib.diagnostics.findings import Problem

_BATCH = 32
_BATCHES_PER_WORKER = 4

_task: Task
_open_pools: weakref.WeakSet[Pool] = weakref.WeakSet()


class Pool:
    """Feed it models and take the records that are ready. A dead worker is replaced, and its models run again."""

    def __init__(self, task: Task, workers: int) -> None:
        self._task, self._workers = task, workers
        self._pending: deque[tuple[list[FoundModel], Future[list[Record]]]] = deque()
        self._start()
        _open_pools.add(self)

    def feed(self, models: Iterable[FoundModel]) -> Iterator[Record]:
        remaining = iter(models)
        while batch := list(islice(remaining, _BATCH)):
            self._pending.append((batch, self._submit(batch)))
            while self._pending and (
                self._pending[0][1].done() or len(self._pending) > _BATCHES_PER_WORKER * self._workers
            ):
                yield from self._oldest()

    def drain(self) -> Iterator[Record]:
        while self._pending:
            yield from self._oldest()

    def close(self) -> None:
        """End the workers at once, whatever they are doing."""
        self._lifeline.close()
        self._executor.shutdown(cancel_futures=True)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        far_end, self._lifeline = context.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(self._workers, context, _start_worker, (self._task, far_end))

    def _restart(self) -> None:
        self.close()
        self._start()
        self._executor.submit(_work, []).result()  # Workers that cannot even start end the run.

    def _submit(self, batch: list[FoundModel]) -> Future[list[Record]]:
        try:
            return self._executor.submit(_work, batch)
        except BrokenProcessPool as error:
            failed: Future[list[Record]] = Future()
            failed.set_exception(error)
            return failed

    def _oldest(self) -> list[Record]:
        with suppress(BrokenProcessPool):
            records = self._pending[0][1].result()
            self._pending.popleft()
            return records
        unfinished = [model for batch, _ in self._pending for model in batch]
        self._pending.clear()
        self._restart()
        return [self._alone(model) for model in unfinished]

    def _alone(self, model: FoundModel) -> Record:
        """With nothing else running, a second death can only be this model's."""
        try:
            return self._submit([model]).result()[0]
        except BrokenProcessPool:
            self._restart()
            return self._task.failed(model, Problem(Code.WORKER_DIED, "the worker process died on this model twice"))


def close_pools() -> None:
    """Beam does not tear a DoFn down when a run is interrupted."""
    for pool in list(_open_pools):
        pool.close()


def _start_worker(task: Task, lifeline: Connection) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()
    gc.freeze()


def _exit_when_cut(lifeline: Connection) -> None:
    """The parent holds the other end, so this also ends a worker whose parent was killed."""
    lifeline.poll(None)
    os._exit(1)


def _work(models: list[FoundModel]) -> list[Record]:
    return [_task(model) for model in models]
