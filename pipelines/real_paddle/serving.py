"""Run a model in a child, one request at a time."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipelines.real_paddle.child import Child, PaddleError, memory_limit

Array = NDArray[Any]
Feed = Mapping[str, Array]

_SHARE_OF_OUTPUTS = 64
"""Outputs may take one part in so many of a model's memory: those of several runs are held, and compared in float64."""
_MAX_IDLE_MEGABYTES = 8
"""Paddle keeps the memory that a model took, so the fork of a larger one ends with it."""


class LoadError(PaddleError):
    """The model did not even load, so no other inputs would help."""


class Server(ExitStack):
    """One model in a child. Its weights lie beside `program`, and `options` go to the runtime.

    Loading and each run may take `seconds`. A failure may spoil Paddle, so the next run gets a fresh fork.
    """

    def __init__(self, child: Child, program: Path, runtime: str, seconds: float, **options: object) -> None:
        super().__init__()
        self.slowest = 0.0
        self._child = child
        self._seconds = seconds
        self._scratch = self.enter_context(tempfile.TemporaryDirectory(prefix="pirfleet-"))
        self._model = {"program": str(program.absolute()), "runtime": runtime, "options": options}
        self.is_loaded = False
        self.enter_context(child.reserved())
        if megabytes_of(program) > _MAX_IDLE_MEGABYTES:
            self.callback(child.forget)

    def run(self, feed: Feed) -> list[Array]:
        """Raise `PaddleError` if the model fails."""
        inputs, outputs = (os.path.join(self._scratch, name) for name in ("inputs.npz", "outputs.npz"))
        np.savez(inputs, *feed.values())
        if not self.is_loaded:
            self._load()
        max_bytes = memory_limit() // _SHARE_OF_OUTPUTS
        self._ask("run", names=list(feed), inputs=inputs, outputs=outputs, max_bytes=max_bytes)
        with np.load(outputs) as arrays:
            return list(arrays.values())

    def _load(self) -> None:
        try:
            self._ask("load", scratch=self._scratch, **self._model)
        except PaddleError as error:
            raise LoadError(str(error)) from error
        self.is_loaded = True

    def _ask(self, verb: str, **arguments: object) -> None:
        began = time.monotonic()
        try:
            self._child.ask(verb, self._seconds, **arguments)
        except PaddleError:
            self.is_loaded = False
            self._child.forget()
            raise
        self.slowest = max(self.slowest, time.monotonic() - began)


def megabytes_of(program: Path) -> float:
    """With its weights."""
    return sum(path.stat().st_size for path in (program, program.with_suffix(".pdiparams")) if path.exists()) / 2**20
