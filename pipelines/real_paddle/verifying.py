"""`--verify-with`: put a written program through a real Paddle's verifier."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import NamedTuple

from pipelines.real_paddle.child import PaddleError, child_in
from pirlib import Code
from pirlib.diagnostics.findings import Problem
from pirlib.targets.target import Target


class Verification(NamedTuple):
    release: str
    """That of the Paddle that was asked."""
    objection: Problem | None
    doubt: Problem | None


def verify_with(python: str, program: bytes, target: Target) -> Verification:
    child = child_in(python)
    release = child.version()
    expected = target.release_name
    doubt = Problem(Code.OTHER_PADDLE_ASKED, f"Paddle {release} was asked, but the program is for Paddle {expected}")
    objection = None
    with tempfile.TemporaryDirectory(prefix="pirfleet-") as folder, child.reserved():
        file = Path(folder, f"program.{target.format}")
        file.write_bytes(program)
        try:
            child.ask("verify", program=str(file))
        except PaddleError as error:
            objection = Problem(Code.PADDLE_REJECTED, f"Paddle {release} {error}")
    return Verification(release, objection, None if release == expected else doubt)
