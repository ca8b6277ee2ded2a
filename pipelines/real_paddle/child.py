"""Start a child process in another interpreter, and ask it things. `inside/server.py` describes the messages."""

from __future__ import annotations

import atexit
import errno
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from pirlib import ConfigError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
PADDLE = ("paddle",)

# Our folder is on the child's path only while `inside` is imported, so that it hides none of Paddle's modules.
_START = "import sys; sys.path[0] = sys.argv[1]; import inside.server as s; del sys.path[0]; s.main(sys.argv[2:])"
# A process with a pool of threads cannot be forked, and each worker has one core in any case.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_PATIENCE_SECONDS = 600
_ANSWERS_PER_FORK = 300
"""A fork's first model takes twice as long as the next, but Paddle never frees the names and types that it has seen."""


class UnavailableError(ConfigError):
    """A Paddle or consumer cannot be had. This says nothing about any model."""


class PaddleError(Exception):
    """Paddle raised or crashed. The message ends a sentence that begins with its name."""


class PaddleHangError(PaddleError):
    """Paddle ran over its time."""


class Child:
    """An interpreter that has imported `modules`. It starts when first needed, and ends with this process."""

    def __init__(self, python: str, modules: tuple[str, ...]) -> None:
        self._python = python
        self._modules = modules
        self._process: subprocess.Popen[bytes] | None = None
        self._versions: dict[str, str] = {}
        self._answers_of_fork = 0
        self._lock = threading.RLock()
        atexit.register(self._stop)

    @property
    def is_used(self) -> bool:
        """Whether the next request would meet a fork that has served others."""
        return self._answers_of_fork > 0

    def version(self) -> str:
        """Return that of the first module, or raise `UnavailableError`."""
        with self._lock:
            self._start()
            return self._versions[self._modules[0]]

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Keep other threads out, for requests that belong together."""
        with self._lock:
            if self._answers_of_fork > _ANSWERS_PER_FORK:
                self.forget()
            yield

    def ask(self, verb: str, seconds: float = _PATIENCE_SECONDS, **arguments: object) -> Any:
        """Return what a method of `inside.verbs.Verbs` does, or raise `PaddleError`."""
        with self._lock:
            self._start()
            request = {"verb": verb, "arguments": arguments, "seconds": seconds}
            if not self.is_used:
                request |= {"begins": True, "memory": memory_limit()}
            began = time.monotonic()
            answer = self._exchange(request)
            self._answers_of_fork = 0 if "ended" in answer else self._answers_of_fork + 1
        if "result" in answer:
            return answer["result"]
        if answer.get("errno") in (errno.ENOSPC, errno.EDQUOT):  # That is no fault of the model.
            raise OSError(answer["errno"], os.strerror(answer["errno"]), tempfile.gettempdir())
        if "error" in answer:
            raise PaddleError(f"says: {answer['error']}")
        if time.monotonic() - began >= seconds:
            raise PaddleHangError("ran over its time limit")
        raise PaddleError(f"crashed ({_ending(answer['ended'])})")

    def forget(self) -> None:
        """Let the next request find Paddle as it was just after its import."""
        with self._lock:
            if self.is_used:
                self._exchange({"verb": "end"})
                self._answers_of_fork = 0

    def _start(self) -> None:
        if self._process and self._process.poll() is None:
            return
        self._stop()
        name = "Paddle" if self._modules == PADDLE else self._modules[0]
        remedy = f"name an interpreter that has {name}"
        environment = {key: value for key, value in os.environ.items() if key != "FLAGS_enable_pir_api"}
        try:
            self._process = subprocess.Popen(
                [self._python, "-c", _START, str(Path(__file__).parent), *self._modules],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment | _ONE_THREAD,
                start_new_session=True,  # Ctrl-C is for us. It would look like the crash of a model.
            )
        except OSError as error:
            raise UnavailableError(f"cannot run {self._python}: {error.strerror}; {remedy}") from error
        greeting = self._exchange(None)
        if "result" not in greeting:
            self._stop()
            cause = greeting.get("error") or _ending(greeting["ended"])
            raise UnavailableError(f"{self._python} has no {name} that starts ({cause}); {remedy}")
        self._versions = greeting["result"]

    def _exchange(self, request: dict[str, Any] | None) -> dict[str, Any]:
        assert self._process and self._process.stdin and self._process.stdout
        try:
            if request:
                with suppress(BrokenPipeError):
                    self._process.stdin.write(json.dumps(request).encode() + b"\n")
                    self._process.stdin.flush()
            for line in self._process.stdout:
                with suppress(ValueError):  # A script that starts the interpreter may print too.
                    if isinstance(answer := json.loads(line), dict):
                        return answer
        except BaseException:  # Its late answer would be taken for that to the next request.
            self._stop()
            raise
        return {"ended": self._stop()}

    def _stop(self) -> int:
        process = self._process
        self._process = None
        self._answers_of_fork = 0
        if process is None:
            return 0
        try:
            process.communicate(timeout=2)  # It takes the end of its input for ours, and ends its fork.
        except subprocess.TimeoutExpired:
            process.kill()
        return process.wait()


_making = threading.Lock()
_make_once = cache(Child)


def child_in(python: str, modules: tuple[str, ...] = PADDLE) -> Child:
    """Return this process's one child for an interpreter."""
    with _making:
        return _make_once(python, modules)


def _ending(status: int) -> str:
    return signal.Signals(-status).name if -status in list(signal.Signals) else f"exit status {status}"


def memory_limit() -> int:
    """Half of what the machine or its container has, in bytes. The other workers need the rest."""
    if sys.platform == "win32":  # Nothing enforces it there.
        return sys.maxsize
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            sizes.append(int(Path(path).read_text("ascii")))
    return min(sizes) // 2
