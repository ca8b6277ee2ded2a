"""The one word for how a model fares in a target, and which findings lead to it."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from enum import StrEnum

from pirlib.diagnostics.codes import Code, Severity


class Result(StrEnum):
    """From the best to the worst. A label reads well alone and after any number."""

    label: str
    meaning: str

    def __new__(cls, value: str, label: str, meaning: str) -> Result:
        result = str.__new__(cls, value)
        result._value_ = value
        result.label = label
        result.meaning = meaning
        return result

    READY = "ready", "ready", "runs there with the same outputs"
    NEEDS_CONVERSION = "needs_conversion", "needing conversion", "runs once converted"
    UNPROVED = "unproved", "not proved", "could not be run for a proof"
    NOT_EXACT = "not_exact", "not exact", "may give other outputs"
    NEEDS_WEIGHTS = "needs_weights", "needing weights", "has missing or damaged ones"
    AT_RISK = "at_risk", "at risk", "has a fault that no cure removes"
    UNKNOWN = "unknown", "unknown", "could not be judged"
    BLOCKED = "blocked", "blocked", "does not run"

    def is_worse_than(self, other: Result) -> bool:
        return _RANKS[self] > _RANKS[other]


_RANKS = {result: rank for rank, result in enumerate(Result)}

OUTPUTS_MAY_DIFFER = (
    Code.PRECISION_LOST, Code.RESULTS_DIFFER, Code.SIZE_MAY_DIFFER, Code.UNKNOWN_ATTRIBUTE, Code.LEGACY_UNTESTED,
    Code.LEGACY_UNKNOWN_ATTRIBUTE,
)  # fmt: skip
NO_WEIGHTS = (Code.WEIGHTS_MISSING, Code.WEIGHTS_LFS_POINTER)
NOT_CONVERTIBLE = (
    Code.ARCHIVED_MODEL, Code.MACOS_METADATA, Code.TRAINING_PROGRAM, Code.LEGACY_OPERATOR, Code.LEGACY_FORM,
    Code.LEGACY_LOD,
)  # fmt: skip
"""The file is sound, so a waiver has it copied as it is."""

_CODES_BY_RESULT: dict[Result, tuple[Code, ...]] = {
    Result.NEEDS_CONVERSION: (Code.NEEDS_CONVERSION, Code.LEGACY_MODEL),
    Result.UNPROVED: (
        Code.UNPROVED_NO_WEIGHTS, Code.UNPROVED_OPERATOR, Code.UNPROVED_BAD_INPUTS, Code.UNPROVED_ORIGINAL_FAILS,
        Code.UNPROVED_NO_EVIDENCE, Code.UNPROVED_RANDOM,
    ),
    Result.NOT_EXACT: (*OUTPUTS_MAY_DIFFER, Code.NOT_EXACT),
    Result.NEEDS_WEIGHTS: (*NO_WEIGHTS, Code.WEIGHTS_CUT_SHORT, Code.WEIGHTS_MISMATCH, Code.WEIGHTS_AMBIGUOUS),
    Result.UNKNOWN: (
        Code.UNKNOWN_OPERATOR, Code.TOO_NEW, Code.AMBIGUOUS_SOURCE, Code.STORAGE_ERROR, Code.MODEL_NOT_FOUND,
        Code.INPUT_CHANGED, Code.OUT_OF_MEMORY, Code.WORKER_DIED, Code.PADDLE_UNAVAILABLE, Code.INTERNAL_ERROR,
    ),
    Result.BLOCKED: NOT_CONVERTIBLE,
}  # fmt: skip
_RESULTS_BY_CODE: dict[str, Result] = {code: result for result, codes in _CODES_BY_RESULT.items() for code in codes}

_ALSO_WAIVED_BY: dict[str, Code] = {
    **dict.fromkeys(OUTPUTS_MAY_DIFFER, Code.NOT_EXACT),
    Code.PROOF_DIFFERS: Code.MEASURED_DIFFERENCE,
}


def result_for(code: str, severity: Severity) -> Result | None:
    """Return what a finding makes of its model, or None if it is only a remark."""
    return _RESULTS_BY_CODE.get(code, Result.BLOCKED if severity is Severity.ERROR else None)


def worst(results: Iterable[Result | None]) -> Result:
    return max(filter(None, results), key=_RANKS.__getitem__, default=Result.READY)


def is_waived(code: str, waived: Collection[str]) -> bool:
    return code in waived or _ALSO_WAIVED_BY.get(code, code) in waived
