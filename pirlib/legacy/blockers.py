"""How a translation says that it cannot go on with an operator."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Problem


class Blocker(Exception):  # noqa: N818
    """The file is sound, as far as we know, but this part of it has no translation."""

    def __init__(self, message: str, code: Code = Code.LEGACY_FORM) -> None:
        super().__init__(message)
        self.problem = Problem(code, message)


def require(condition: object, reason: str) -> None:
    """A rule's guard."""
    if not condition:
        raise Blocker(reason)
