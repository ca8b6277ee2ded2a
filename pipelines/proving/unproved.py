"""The end of a proof that can show nothing."""

from __future__ import annotations

from pirlib import Code
from pirlib.diagnostics.findings import Problem


class UnprovedError(Exception):
    def __init__(self, code: Code, reason: str) -> None:
        super().__init__(reason)
        self.problem = Problem(code, reason)
