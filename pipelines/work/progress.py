"""How far the embedded runner is. Beam gives metrics only after a run, so the DoFns also count here."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Progress:
    found: int = 0
    done: int = 0


progress = Progress()
