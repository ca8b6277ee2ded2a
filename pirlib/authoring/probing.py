"""Run one of the probes in an interpreter that has Paddle."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

from pirlib.diagnostics.findings import ConfigError


def run_probe(python: str, probe: str, *arguments: str, asked_for: str, needs: str = "Paddle") -> bytes:
    """Return what the module `probe` writes to the file that is its last argument."""
    script = Path(__file__).with_name(f"{probe}.py").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "answer.json")
        try:
            done = subprocess.run([python, "-", *arguments, output], input=script, capture_output=True, check=False)
        except OSError as error:
            raise ConfigError(f"cannot run {python}: {error.strerror}; name an interpreter that has {needs}") from error
        if done.returncode or not output.exists():
            reason = "".join(done.stderr.decode(errors="replace").strip().splitlines()[-1:])
            raise ConfigError(f"{python} gave no {asked_for} ({reason}); it needs a Linux x86-64 wheel of {needs}")
        return output.read_bytes()
