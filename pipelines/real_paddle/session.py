"""`--verify-with`: ask a real Paddle, in a process of its own so that a crash costs one model."""

from __future__ import annotations

import atexit
import json
import signal
import subprocess
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from pirlib import ConfigError

_PATIENCE_SECONDS = 600


class PaddleVerifier:
    """Starts Paddle when it is first needed, and again only after a crash."""

    def __init__(self, python: str) -> None:
        self._command = [python, "-c", Path(__file__).with_name("child.py").read_text("utf-8")]
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def objection(self, program: bytes) -> str | None:
        with self._lock, tempfile.TemporaryDirectory(prefix="pirfleet-") as folder:
            file = Path(folder, "program.json")
            file.write_bytes(program)
            if answer := self._ask(str(file)):
                return str(json.loads(answer)) or None
            status = self._stop()
        cause = signal.Signals(-status).name if -status in list(signal.Signals) else f"exit status {status}"
        return f"Paddle's verifier crashed or hung on the program ({cause})"

    def _ask(self, path: str) -> bytes:
        self._process = self._process or subprocess.Popen(
            self._command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(path).encode() + b"\n")
        watchdog = threading.Timer(_PATIENCE_SECONDS, self._process.kill)
        watchdog.start()
        try:
            return bytes(self._process.stdout.readline())
        finally:
            watchdog.cancel()

    def _stop(self) -> int:
        process = self._process
        self._process = None
        if process is None:
            return 0
        try:
            process.communicate(timeout=2)
        except subprocess.TimeoutExpired:
            process.kill()
        return process.wait()


paddle_verifier = cache(PaddleVerifier)


def require_paddle(python: str) -> None:
    """Fail before the job starts if `python` has no Paddle, without paying for its import."""
    probe = "import importlib.util, sys; sys.exit(importlib.util.find_spec('paddle') is None)"
    try:
        missing = subprocess.run([python, "-c", probe], capture_output=True, check=False).returncode
    except OSError as error:
        raise ConfigError(f"cannot run {python}: {error.strerror}; name an interpreter that has Paddle") from error
    if missing:
        raise ConfigError(f"{python} has no Paddle; install the target release in it, or name another interpreter")
