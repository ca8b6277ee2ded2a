"""What each code means, and which code lies behind an error that Paddle printed."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from pirlib.diagnostics.codes import Code, Severity
from pirlib.hazards.rules import known_hazards
from pirlib.targets.releases import shipped_releases


class Explanation(NamedTuple):
    code: str
    severity: Severity
    cause: str
    remedy: str
    symptoms: tuple[str, ...]


@cache
def explanations() -> dict[str, Explanation]:
    """Every code, those of the hazards included."""
    codes = [Explanation(code.value, code.severity, code.cause, code.remedy, code.symptoms) for code in Code]
    known = known_hazards(shipped_releases())
    hazards = [Explanation(h.code, h.severity, h.cause, h.cure_or_remedy, h.symptoms) for h in known]
    return {explanation.code: explanation for explanation in codes + hazards}


def explain(text: str) -> list[Explanation]:
    """Look up a code, or a pasted error. The most specific match comes first."""
    known = explanations()
    pasted = " ".join(text.lower().split())
    if (code := pasted.replace("_", "-")) in known:
        return [known[code]]
    lengths = {e: max((len(s) for s in e.symptoms if s.lower() in pasted), default=0) for e in known.values()}
    return sorted((e for e, length in lengths.items() if length), key=lambda e: -lengths[e])
