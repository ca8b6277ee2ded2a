"""A detector ranks its rows by score. Where two scores nearly tie, rounding decides which comes first, or is kept."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pipelines.real_paddle.serving import Array

_SCORE = 1
_LEAST_COLUMNS = 6
"""A label, a score and a box."""
_NEARLY = 1e-4


def _table(outputs: Sequence[Array]) -> int | None:
    tables = (i for i, x in enumerate(outputs) if x.ndim == 2 and x.shape[1] >= _LEAST_COLUMNS and x.dtype.kind == "f")
    return next(tables, None)


def _tied(scores: Array) -> Array:
    """`scores` fall. The last may tie with one that was cut off."""
    is_close = np.isclose(scores[1:], scores[:-1], _NEARLY, 0)
    return np.append(is_close, True) | np.insert(is_close, 0, False) if len(scores) else is_close


def has_mostly_ties(outputs: Sequence[Array]) -> bool:
    table = _table(outputs)
    scores = np.sort(outputs[table][:, _SCORE])[::-1] if table is not None else np.zeros(0)
    return bool(2 * _tied(scores)[:-1].sum() > len(scores))


def with_ties_as_in(want: Sequence[Array], got: Sequence[Array]) -> list[Array]:
    """Return `got`, with the original's rows wherever a tie explains the difference, in all outputs with rows."""
    table = _table(want)
    if table is None or [x.shape for x in got] != [x.shape for x in want]:
        return list(got)
    ours, theirs = (np.argsort(-outputs[table][:, _SCORE], kind="stable") for outputs in (got, want))
    scores = want[table][theirs, _SCORE]
    is_tied = _tied(scores)
    has_traded = not np.array_equal(got[table][ours[is_tied], 0], want[table][theirs[is_tied], 0])
    is_in_place = np.array_equal(ours[~is_tied], theirs[~is_tied])  # Only another label moves the rows between.
    if not np.allclose(got[table][ours, _SCORE], scores, _NEARLY, 0) or not (is_in_place or has_traded):
        return list(got)
    results = [x.copy() for x in got]
    for result, new, old in zip(results, got, want, strict=True):
        if old.shape[:1] == scores.shape and old.dtype == new.dtype:
            result[theirs] = new[ours]
            result[theirs[is_tied]] = old[theirs[is_tied]]
    return results
