"""Import Paddle once, then answer requests in forks of this process, so that a crash costs no second import.

Each message is a line of JSON. The parent sends a request and waits for one of:

    {"result": ...}    the verb's answer; at the start, the version of each module
    {"error": "..."}   the verb raised; with "errno" if the system did
    {"ended": status}  the fork is gone, because it was asked to `end` or because it died

A request with `"begins": true` gets a new fork, which serves the ones after it too.
"""

from __future__ import annotations

import faulthandler
import gc
import importlib
import json
import os
import re
import select
import signal
import sys
import zlib  # noqa: F401 - Imported after Paddle 2.6, it binds to the copy in there, and crashes.
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from .verbs import Verbs

_IMPORT_SECONDS = 600
_MAX_MESSAGE = 400
_PADDLES_CAUSE = re.compile(r"\([A-Z]\w+\) .*|^\w+Error: .*")
_SCRATCH_FOLDER = re.compile(r"[^\s'\"(]*pirfleet-\w{8}[/\\]")
_SOURCE_LOCATION = re.compile(r"\(at \S+:\d+\)|(Exception from|Check '.*' failed at) \S+:\d+:")


def main(modules: list[str]) -> None:
    # Paddle prints freely, so the answers get a descriptor of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    greeting = _attempt(_import, {"modules": modules}, _IMPORT_SECONDS)
    print(json.dumps(greeting), file=answers)
    gc.freeze()  # A collection in a fork would copy every page of Paddle's objects.
    for request in map(json.loads, sys.stdin):
        if request.get("begins"):  # Any other was meant for a fork that has died.
            print(json.dumps({"ended": _serve_apart(request, answers)}), file=answers)
    os._exit(0)  # Paddle takes long to shut down.


def _import(modules: list[str]) -> dict[str, str]:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # OpenVINO then sends none.
    return {name: str(importlib.import_module(name).__version__) for name in modules}


def _serve(request: dict[str, Any], answers: IO[str]) -> None:
    verbs = Verbs()
    while request["verb"] != "end":
        answer = _attempt(getattr(verbs, request["verb"]), request["arguments"], request["seconds"])
        print(json.dumps(answer), file=answers)
        request = json.loads(sys.stdin.readline())


def _attempt(verb: Any, arguments: dict[str, Any], seconds: float) -> dict[str, Any]:
    faulthandler.dump_traceback_later(seconds, exit=True)  # Unlike a signal handler, this ends a loop in C++.
    try:
        return {"result": verb(**arguments)}
    except Exception as error:
        return {"error": _cause(error), "errno": getattr(error, "errno", None)}
    finally:
        faulthandler.cancel_dump_traceback_later()


def _cause(error: Exception) -> str:
    """Paddle wraps one line that matters in call stacks and hints. Paths go, so that equal runs give equal words."""
    text = _SOURCE_LOCATION.sub("", _SCRATCH_FOLDER.sub("", str(error)))
    causes = [match[0] for line in text.splitlines() if (match := _PADDLES_CAUSE.search(line.strip()))]
    return " ".join((causes[-1] if causes else f"{type(error).__name__}: {text}").split())[:_MAX_MESSAGE]


if sys.platform == "win32":

    def _serve_apart(request: dict[str, Any], answers: IO[str]) -> int:
        """Windows cannot fork, so there a crash ends this process, and the parent starts another."""
        _serve(request, answers)
        return 0

else:
    import resource

    def _serve_apart(request: dict[str, Any], answers: IO[str]) -> int:
        """Return the fork's exit status, or the negative of its signal."""
        fork_is_gone, held_by_fork = os.pipe()
        pid = os.fork()
        if pid == 0:
            try:
                _confine(request["memory"])
                _serve(request, answers)
            finally:
                os._exit(0)
        os.close(held_by_fork)
        hang_ups = select.poll()
        for descriptor in (fork_is_gone, sys.stdin.fileno()):
            hang_ups.register(descriptor, select.POLLHUP)
        if fork_is_gone not in dict(hang_ups.poll()):  # The parent is, so nobody waits for the answer.
            os.kill(pid, signal.SIGKILL)
        os.close(fork_is_gone)
        status = os.waitpid(pid, 0)[1]
        return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    def _confine(memory: int) -> None:
        for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGBUS):
            signal.signal(number, signal.SIG_DFL)  # Paddle's handlers spend seconds on a stack trace.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
        with suppress(OSError):  # If the machine runs out all the same, Linux is to pick this process.
            Path("/proc/self/oom_score_adj").write_text("1000")
