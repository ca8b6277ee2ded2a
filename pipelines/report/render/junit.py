"""`junit.xml`: one test case for each model."""

from __future__ import annotations

import shutil
from collections import Counter
from contextlib import ExitStack
from html import escape
from tempfile import TemporaryFile
from typing import IO

from pipelines.report.policy import Judged
from pipelines.report.text import printable
from pipelines.version import VERSION
from pirlib import Result, Status


class JUnit(ExitStack):
    """The totals come first in the file, so the cases wait on disk."""

    def __init__(self, mode: str) -> None:
        super().__init__()
        self._suite = f"pirfleet.{mode}"
        self._cases = self.enter_context(TemporaryFile())  # noqa: SIM115
        self._counts: Counter[str | None] = Counter()

    def add(self, judged: Judged) -> None:
        kind = _kind(judged)
        self._counts[kind] += 1
        case = f'<testcase classname="{self._suite}" name="{_text(judged.record.path)}"'
        if kind is None:
            case += " />\n"
        else:
            shown = judged.failing or judged.record.diagnostics
            details = "\n".join(f"{_text(str(d))}\n  {_text(d.remedy)}" for d in shown)
            message = f"{judged.record.result.label}: {shown[0].message}"
            case += f'><{kind} type="{_text(shown[0].code)}" message="{_text(message)}">'
            case += f"{details}</{kind}></testcase>\n"
        self._cases.write(case.encode())

    def write(self, stream: IO[bytes]) -> None:
        counts = self._counts
        totals = (
            f'name="{self._suite}" tests="{counts.total()}" failures="{counts["failure"]}" errors="{counts["error"]}"'
        )
        stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
        stream.write(f"<!-- pirfleet {VERSION} -->\n".encode())  # A reader may take each child of a suite for a case.
        stream.write(f'<testsuites {totals}>\n<testsuite {totals} skipped="{counts["skipped"]}">\n'.encode())
        self._cases.seek(0)
        shutil.copyfileobj(self._cases, stream)
        stream.write(b"</testsuite>\n</testsuites>\n")


def _kind(judged: Judged) -> str | None:
    """A model passes only if it is ready, or if the run was a survey."""
    record = judged.record
    if judged.failing:
        return "error" if record.status is Status.ERROR else "failure"
    return None if record.result is Result.READY or record.survey else "skipped"


def _text(text: str) -> str:
    return escape(printable(text))
