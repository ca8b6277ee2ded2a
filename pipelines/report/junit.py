"""`junit.xml`: one test case for each model."""

from __future__ import annotations

from typing import IO
from xml.etree import ElementTree

from pipelines.report.policy import Judged
from pipelines.report.text import printable
from pirlib import Status


class JUnit:
    def __init__(self, mode: str) -> None:
        self._suite = f"pirfleet.{mode}"
        self._cases: list[bytes] = []
        self._counts = {"failure": 0, "error": 0, "skipped": 0}

    def add(self, judged: Judged) -> None:
        record, failing = judged.record, judged.failing
        case = ElementTree.Element("testcase", classname=self._suite, name=printable(record.path))
        if failing or record.status is Status.SKIPPED:
            kind = "error" if record.status is Status.ERROR else "failure" if failing else "skipped"
            shown = failing or record.diagnostics
            outcome = ElementTree.SubElement(case, kind, type=shown[0].code, message=printable(shown[0].message))
            outcome.text = "\n".join(f"{printable(str(d))}\n  {printable(d.remedy)}" for d in shown)
            self._counts[kind] += 1
        self._cases.append(ElementTree.tostring(case, "unicode").encode() + b"\n")

    def write(self, stream: IO[bytes]) -> None:
        failures, errors, skipped = self._counts.values()
        totals = f'name="{self._suite}" tests="{len(self._cases)}" failures="{failures}" errors="{errors}"'
        head = (
            f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {totals}>\n<testsuite {totals} skipped="{skipped}">\n'
        )
        stream.write(b"".join([head.encode(), *self._cases, b"</testsuite>\n</testsuites>\n"]))
