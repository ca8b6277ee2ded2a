"""Bring a record that version 0.1 stored up to today's fields."""

from __future__ import annotations

from typing import Any

from pirlib import Result, Severity, Verdict
from pirlib.diagnostics.results import result_for, worst

_RESULTS_BY_VERDICT = {Verdict.CONVERTIBLE: Result.NEEDS_CONVERSION, Verdict.UNKNOWN: Result.UNKNOWN}


def migrated(row: Any) -> Any:
    """The first reports name only releases, and none of that version holds results."""
    if "result" in row:
        return row
    row["target"] = row.get("target") or row.get("target_release")
    row = {"diagnostics": [], "matrix": []} | row
    row["survey"] = row["target"] is None
    for d in row["diagnostics"]:
        d["result"] = result_for(d["code"], Severity(d["severity"]))
    for cell in row["matrix"]:
        cell["target"] = cell.get("target") or cell["release"]
        here = [d for d in row["diagnostics"] if cell["target"] in (d["releases"] or [cell["target"]])]
        if cell["verdict"] == Verdict.AS_IS:  # A legacy model without a translation, in Paddle 2.
            here = [d for d in here if d["result"] is not Result.BLOCKED]
        cell["result"] = worst([_result_of(here, cell), _RESULTS_BY_VERDICT.get(cell["verdict"])])
    row["result"] = worst([_result_of(row["diagnostics"], row), *(cell["result"] for cell in row["matrix"])])
    return row


def _result_of(diagnostics: list[dict[str, Any]], fields: dict[str, Any]) -> Result:
    return worst([*(d["result"] for d in diagnostics), Result.AT_RISK if fields.get("at_risk") else None])
