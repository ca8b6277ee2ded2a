"""How far the embedded runner is. Beam gives metrics only after a run, and copies each step, so counts go by file."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Gauge(NamedTuple):
    path: Path

    def advance(self, _: object) -> None:
        with self.path.open("ab") as file:
            file.write(b".")

    def read(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0


class Progress(NamedTuple):
    found: Gauge
    done: Gauge

    @staticmethod
    def kept_in(folder: str) -> Progress:
        return Progress(Gauge(Path(folder, "found")), Gauge(Path(folder, "done")))
