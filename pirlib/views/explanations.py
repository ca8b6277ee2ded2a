"""What each code means, and which causes lie behind an error that Paddle printed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import ConfigError, unknown_name
from pirlib.diagnostics.known_errors import ERRORS_FOLDER, Cause, KnownError, failures_in, known_errors, squeezed
from pirlib.rules.hazards import Hazard, known_hazards
from pirlib.targets.releases import shipped_releases

_OUR_FINDING = re.compile(r"(?:error|warning|info)\[([a-z0-9-]+)\]")
_AUDIT_REPORTS_IT = "`pirfleet audit MODEL --to RELEASE` reports this code."
# As pip, Paddle's own summary and people write it. PaddleOCR and PaddleX have releases of the same numbers.
_PADDLE_VERSION = re.compile(
    r"(?i)\bpaddle(?:paddle)?(?:[-_]gpu)?(?:[ .]_*version_*)?[ \t:=-]{1,40}v?(\d\.\d\d?\.\d\d?)\b"
)


class Explanation(NamedTuple):
    name: str
    """A code; or a title, for a cause that no finding is about. Only a code has a severity."""
    severity: Severity | None
    cause: str
    remedy: str
    check: str = ""
    """How to tell this cause from others of the same error."""


@cache
def explanations() -> dict[str, Explanation]:
    """Every code, those of the hazards included."""
    codes = [Explanation(code.value, code.severity, code.cause, code.remedy) for code in Code]
    known = known_hazards(shipped_releases()).values()
    hazards = [Explanation(hazard.code, hazard.severity, hazard.cause, hazard.cure_or_remedy) for hazard in known]
    return {explanation.name: explanation for explanation in codes + hazards}


def explain(text: str) -> list[list[Explanation]]:
    """Look up a code, or the errors in a pasted text. Return the causes of each error in turn, the likeliest first."""
    known = explanations()
    pasted = squeezed(text)
    if (code := pasted.replace("_", "-")) in known:
        return [[known[code]]]
    named = dict.fromkeys(code for code in _OUR_FINDING.findall(pasted) if code in known)
    answers: dict[tuple[str, ...], list[Explanation]] = {}  # A message and its hint can be known apart.
    for failure in failures_in(pasted):
        for causes in _causes_in(failure):
            if not any(cause.name in named for cause in causes):  # Our own finding has settled that one.
                answers.setdefault(tuple(cause.cause for cause in causes), causes)
    errors = [*([known[code]] for code in named), *answers.values()]
    if errors and (release := _release_to_learn(text)):
        return [[_for_learnt(release, cause) for cause in causes] for causes in errors]
    return errors


def _release_to_learn(text: str) -> str | None:
    """Return the Paddle that a log names, if it names only one, and that is later than all that we know."""
    versions = set(_PADDLE_VERSION.findall(text))
    if len(versions) != 1:
        return None
    version: str = versions.pop()
    return version if shipped_releases().is_later(version) else None


def _for_learnt(release: str, explanation: Explanation) -> Explanation:
    """`--to` alone refuses a release that we do not know."""
    flags = f"--to {release} --paddle {release}=PYTHON"
    remedy, check = (words.replace("--to RELEASE", flags) for words in (explanation.remedy, explanation.check))
    if remedy != explanation.remedy and "PYTHON" not in explanation.remedy:
        remedy += " PYTHON is an interpreter that has that Paddle."
    return explanation._replace(remedy=remedy, check=check)


def _causes_in(failure: str) -> Iterator[list[Explanation]]:
    positions = {error: position for error in _errors() if (position := error.position_in(failure)) is not None}
    least = min((error.vagueness for error in positions), default=0)
    found = [error for error in positions if error.vagueness == least]
    for error in sorted(found, key=positions.__getitem__):
        yield list(map(_explained, error.causes_of(failure)))


def _explained(cause: Cause) -> Explanation:
    usual = explanations()[cause.code] if cause.code else Explanation(cause.title, None, "", "")
    return usual._replace(cause=cause.cause or usual.cause, remedy=cause.remedy or usual.remedy, check=cause.check)


@cache
def _errors() -> list[KnownError]:
    return with_symptoms(known_errors(), list(known_hazards(shipped_releases()).values()))


def with_symptoms(errors: Sequence[KnownError], hazards: Sequence[Hazard]) -> list[KnownError]:
    """Check the errors' codes, and add each hazard's symptoms: to an error that has that text, or else as a new one."""
    for cause in (cause for error in errors for cause in error.all_causes):
        if cause.code and cause.code not in explanations():
            raise ConfigError(f"{ERRORS_FOLDER}: {unknown_name('code', cause.code, explanations())}")
    merged = list(errors)
    for hazard in hazards:
        cause = Cause(hazard.code, check=_AUDIT_REPORTS_IT)
        for symptom in hazard.symptoms:
            same = [index for index, error in enumerate(merged) if error.position_in(squeezed(symptom)) is not None]
            if not same:
                merged.append(KnownError((cause,), texts=(symptom,)))
            for index in same:
                merged[index] = _with_cause(merged[index], cause)
    return merged


def _with_cause(error: KnownError, cause: Cause) -> KnownError:
    if any(known.code == cause.code for known in error.all_causes):
        return error
    causes = [structs.replace(known, check=known.check or _AUDIT_REPORTS_IT) for known in error.causes]
    return structs.replace(error, causes=(*causes, cause))
