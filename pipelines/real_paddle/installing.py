"""Install each engine on first use, in a virtual environment of its own."""

from __future__ import annotations

import logging
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from pipelines.real_paddle.child import PADDLE, UnavailableError
from pipelines.real_paddle.engines import Engine

_READY = "ready"
"""Written last, so that an installation that broke off is made again."""

_OURS = "made-by-pirfleet"
"""Written first. A folder without it is somebody's, and is never emptied."""
_TOO_OLD_PYTHON = 9
_PADDLES = ("paddlepaddle", "paddlepaddle-gpu")

_log = logging.getLogger("pirfleet")


def cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.environ.get("PADDLE_ENVS") or f"{caches}/paddle-envs").expanduser().absolute()


def own_python(engine: Engine) -> str | None:
    """Return the running interpreter if it has this release of Paddle."""
    for package in _PADDLES if engine.modules == PADDLE else ():
        with suppress(metadata.PackageNotFoundError):
            return sys.executable if engine.accepts(metadata.version(package)) else None
    return None


def installed_python(engine: Engine) -> str:
    """Return an interpreter that has the engine, or raise `UnavailableError`."""
    home = cache_folder() / engine.name
    if not (home / _READY).exists() and (cause := _install_once(engine, home)):
        remedy = f"name an interpreter that has it with --paddle {engine.name}=PYTHON"
        raise UnavailableError(f"{engine.label} could not be installed into {home} ({cause}); {remedy}")
    return str(home / "bin" / "python")


@cache
def _install_once(engine: Engine, home: Path) -> str | None:
    """Return why it failed. That is remembered, or each model of a fleet would wait for pip to fail again."""
    import fcntl  # Windows has none, and no proofs either.

    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        with open(f"{home}.lock", "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if (home / _READY).exists():
                return None
            if not (home / _OURS).exists() and any(home.glob("*")):
                return "that folder holds files which pirfleet did not put there"
            if not (python := _python_for(engine)):
                return f"it has wheels up to Python 3.{engine.newest_python}, and no such Python is on PATH"
            _install(engine, python, home, lock.fileno())
    except OSError as error:
        return error.strerror
    except subprocess.CalledProcessError as error:
        return "".join(error.output.strip().splitlines()[-1:]) or f"exit status {error.returncode}"
    return None


def _python_for(engine: Engine) -> str | None:
    if engine.newest_python is None or sys.version_info[1] <= engine.newest_python:
        return sys.executable
    found = filter(
        None, (shutil.which(f"python3.{minor}") for minor in range(engine.newest_python, _TOO_OLD_PYTHON, -1))
    )
    # A version manager has a stand-in on PATH for each Python, whether that is in use or not.
    return next(
        (path for path in found if not subprocess.run([path, "-V"], capture_output=True, check=False).returncode), None
    )


def _install(engine: Engine, python: str, home: Path, lock: int) -> None:
    _log.warning("Installing %s into %s; later runs will find it there.", engine.label, home)
    pip = [home / "bin" / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input"]
    # pip would take what it finds on that path for installed.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    (home / _OURS).touch()
    try:
        for command in ([python, "-m", "venv", home], [*pip, *engine.pip_arguments]):
            subprocess.run(
                list(map(str, command)),
                check=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                env=environment,
                pass_fds=[lock],  # A pip that outlives us keeps the next job out until it is done.
            )
    except subprocess.CalledProcessError:
        shutil.rmtree(home, ignore_errors=True)
        raise
    (home / _READY).touch()
