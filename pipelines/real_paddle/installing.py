"""Install each engine on first use, in a virtual environment of its own."""

from __future__ import annotations

import logging
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from pipelines.real_paddle.child import UnavailableError
from pipelines.real_paddle.engines import Engine

_READY = "ready"
"""Written last, so that an installation that broke off is made again."""

_log = logging.getLogger("pirfleet")


def cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.environ.get("PADDLE_ENVS") or f"{caches}/paddle-envs").expanduser().absolute()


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
            if not (home / _READY).exists():
                _install(engine, home, lock.fileno())
    except OSError as error:
        return error.strerror
    except subprocess.CalledProcessError as error:
        return "".join(error.output.strip().splitlines()[-1:]) or f"exit status {error.returncode}"
    return None


def _install(engine: Engine, home: Path, lock: int) -> None:
    _log.warning("Installing %s into %s; later runs will find it there.", engine.label, home)
    pip = [home / "bin" / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-input"]
    # pip would take what it finds on that path for installed.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    try:
        for command in ([sys.executable, "-m", "venv", "--clear", home], [*pip, *engine.pip_arguments]):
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
