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

from pipelines.real_paddle.child import Child, PaddleError
from pipelines.real_paddle.memory import memory_limit

Array = NDArray[Any]
Feed = Mapping[str, Array]

_SHARE_OF_OUTPUTS = 64
"""Outputs may take one part in so many of a model's memory: those of several runs are held, and compared in float64."""


class LoadError(PaddleError):
    """The model did not even load, so no other inputs would help."""


class Server(ExitStack):
    """One model in a fresh fork. Its weights lie beside `program`, and `options` go to the runtime.

    Loading and each run may take `seconds`. After a failure the model is loaded anew, since Paddle may be spoilt.
    """

    def __init__(self, child: Child, program: Path, runtime: str, seconds: float, **options: object) -> None:
        super().__init__()
        self.slowest = 0.0
        self._child = child
        self._seconds = seconds
        self._scratch = self.enter_context(tempfile.TemporaryDirectory(prefix="pirfleet-"))
        self._model = {"program": str(program.absolute()), "runtime": runtime, "options": options}
        self._is_loaded = False
        self.enter_context(child.reserved())

    def run(self, feed: Feed) -> list[Array]:
        """Raise `PaddleError` if the model fails."""
        inputs, outputs = (os.path.join(self._scratch, name) for name in ("inputs.npz", "outputs.npz"))
        np.savez(inputs, *feed.values())
        if not self._is_loaded:
            self._load()
        self._is_loaded = False
        max_bytes = memory_limit() // _SHARE_OF_OUTPUTS
        self._ask("run", names=list(feed), inputs=inputs, outputs=outputs, max_bytes=max_bytes)
        self._is_loaded = True
        with np.load(outputs) as arrays:
            return list(arrays.values())

    def _load(self) -> None:
        self._child.forget()
        try:
            self._ask("load", scratch=self._scratch, **self._model)
        except PaddleError as error:
            raise LoadError(str(error)) from error

    def _ask(self, verb: str, **arguments: object) -> None:
        began = time.monotonic()
        self._child.ask(verb, self._seconds, **arguments)
        self.slowest = max(self.slowest, time.monotonic() - began)
