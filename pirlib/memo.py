"""Caches that are bounded by the size of their keys."""

from __future__ import annotations

from collections.abc import Callable, Sized
from typing import TypeVar

K = TypeVar("K", bound=Sized)
V = TypeVar("V")

_BUDGET = 4 << 20
_ENTRY_OVERHEAD = 200


class BoundedDict(dict[K, V]):
    """Forgets everything when `remember` has filled it, and never holds a key that would fill it alone.

    `functools.lru_cache` bounds entries, not bytes, and one attribute can hold megabytes.
    """

    def __init__(self, weigh: Callable[[K], int] = len) -> None:
        super().__init__()
        self._weigh = weigh
        self._used = 0

    def remember(self, key: K, value: V) -> V:
        weight = self._weigh(key) + _ENTRY_OVERHEAD
        if weight > _BUDGET:
            return value
        if self._used + weight > _BUDGET:
            self.clear()
            self._used = 0
        self._used += weight
        self[key] = value
        return value


class Memo(BoundedDict[K, V]):
    """`memo[key]` is `compute(key)`, at the cost of one dict lookup when it was seen before."""

    def __init__(self, compute: Callable[[K], V], weigh: Callable[[K], int] = len) -> None:
        super().__init__(weigh)
        self._compute = compute

    def __missing__(self, key: K) -> V:
        return self.remember(key, self._compute(key))
