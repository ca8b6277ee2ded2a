"""Shorten the long arrays of numbers in attribute text, which is how constants are saved.

Whether attributes are sound, and of what kinds, does not depend on how many sound numbers an array holds. Judging
the abridged text spares parsing them, which takes over ten times the memory of their text.
"""

from __future__ import annotations

import hashlib
import re

from msgspec import Raw

from pirlib.ir.attributes import AttrKind
from pirlib.memo import BoundedDict

LONG = 2048
"""Attribute text of more bytes than this is worth abridging. Ordinary operators stay well below."""

# Only spellings that are certainly in range. Any other element stays in the text, for the parser to judge.
_DECIMAL = r"\d{1,16}(?:\.\d+)?|\d(?:\.\d+)?e-\d{1,3}"
_FLOAT32 = rf"-?(?:{_DECIMAL}|\d(?:\.\d+)?e\+?(?:[0-2]?\d|3[0-7])|3\.4028234663852886e\+38)"
_FLOAT64 = rf"-?(?:{_DECIMAL}|\d(?:\.\d+)?e\+?[0-2]?\d?\d|1\.7976931348623157e\+308)"
_NOT_FINITE = '"VD":"(?:-?INF|NAN)"'
_SOUND_PAYLOADS = {
    AttrKind.BOOL: '"D":(?:true|false)',
    AttrKind.I32: r'"D":-?1?\d{1,9}',
    AttrKind.I64: r'"D":-?[1-8]?\d{1,18}',
    AttrKind.F32: f'"D":{_FLOAT32}|{_NOT_FINITE}',
    AttrKind.F64: f'"D":{_FLOAT64}|{_NOT_FINITE}',
    AttrKind.C64: rf'"D":\[{_FLOAT32},{_FLOAT32}\]',
    AttrKind.C128: rf'"D":\[{_FLOAT64},{_FLOAT64}\]',
}


def _run_of(kind: AttrKind) -> str:
    """Match sound elements that another of their kind follows. The upper bound caps the matcher's own memory."""
    start = re.escape(f'{{"#":"{kind}",')
    element = rf"{start}(?:{_SOUND_PAYLOADS[kind]})\}},"
    # The first element stands alone, because a pattern that opens with a literal is searched for far faster.
    return rf"{element}(?:{element}){{15,255}}(?={start})"


_RUNS = "|".join(map(_run_of, _SOUND_PAYLOADS)).encode()
_by_digest: BoundedDict[bytes, bytes] = BoundedDict(lambda _: LONG)


def abridged(text: bytes | Raw) -> bytes:
    """Drop runs of sound numbers. Each array keeps its kinds, and every element that may be at fault."""
    # An audit asks once for each release. A digest remembers the answer without holding on to the constant.
    digest = hashlib.sha256(text).digest()
    short = _by_digest.get(digest) or re.sub(_RUNS, b"", text)
    if len(short) <= LONG and digest not in _by_digest:
        _by_digest.remember(digest, short)
    return short
