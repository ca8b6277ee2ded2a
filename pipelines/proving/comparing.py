"""Hold one output against another."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from pipelines.proving.arrays import as_numbers
from pipelines.real_paddle.serving import Array
from pipelines.report.proof import Agreement

TOLERANCES = {
    "uint16": (5e-2, 1e-2),  # bfloat16
    "float16": (1e-2, 1e-3),
    "float32": (1e-4, 1e-5),
    "complex64": (1e-4, 1e-5),
    "float64": (1e-10, 1e-12),
    "complex128": (1e-10, 1e-12),
}
"""Relative and absolute, by dtype. Any other must be equal."""

_CLEARLY = 10
_ENOUGH_VALUES = 16
_NOISE_FACTOR = 4
_MOST = 0.9
_HALF = 0.5
_MIN_SLICE = 8
_MAX_NOISE = 0.0025
"""As a share of an output's usual size. Beyond it, a real fault could hide in the noise."""


def is_alike(got: Array, want: Array) -> bool:
    return (got.shape, got.dtype) == (want.shape, want.dtype)


def agrees(got: Array, want: Array) -> bool:
    return is_alike(got, want) and bool(_close(got, want).all())


def all_agree(got: Sequence[Array], want: Sequence[Array]) -> bool:
    return len(got) == len(want) and all(map(agrees, got, want))


def with_nans_of(want: Array, got: Array) -> Array:
    """Return `got`, but NaN wherever `want` is."""
    if not is_alike(got, want):
        return got
    return np.where(np.isnan(as_numbers(want)).reshape(want.shape), want, got)


def largest_difference(got: Array, want: Array) -> float | None:
    """Return None if no number says it: the types differ, or only one of two values is finite."""
    if not is_alike(got, want):
        return None
    largest = float(_distances(got, want).max(initial=0))
    return largest if np.isfinite(largest) else None


def described_difference(got: Array, want: Array) -> str:
    if not is_alike(got, want):
        return f"is {got.dtype.name}{list(got.shape)}, not {want.dtype.name}{list(want.shape)}"
    wrong = ~_close(got, want)
    distances = np.where(wrong, _distances(got, want), -1)
    worst = distances.argmax()
    values = _told_apart(*(x.ravel()[worst] if x.dtype.kind == "i" else as_numbers(x)[worst] for x in (got, want)))
    return f"differs in {wrong.sum():,} of {wrong.size:,} values, at worst by {distances[worst]:.2g}: {values}"


def _told_apart(got: np.generic, want: np.generic) -> str:
    short = f"{got:.7g}", f"{want:.7g}"
    return " in place of ".join(short if short[0] != short[1] else (str(got), str(want)))


def worth(runs: Sequence[Array]) -> Agreement:
    """Say what it would show if another model gave these values of one output too."""
    finite = np.concatenate([run.ravel()[np.isfinite(as_numbers(run))] for run in runs])
    if not finite.size:
        return Agreement.NOT_FINITE if any(run.size for run in runs) else Agreement.CONSTANT
    is_one_number = agrees(finite, np.full_like(finite, finite[0]))
    if finite.size == 1:  # It has nothing to vary against. Zero is what a dead network gives.
        is_one_number = agrees(finite, np.zeros_like(finite))
    pairs = [(one, other) for one, other in combinations(runs, 2) if is_alike(one, other)]
    ignores_inputs = bool(pairs) and all(agrees(one, other) for one, other in pairs)
    return Agreement.CONSTANT if is_one_number or ignores_inputs else Agreement.SAME


def is_thin(runs: Sequence[Array]) -> bool:
    """Say whether other values of the inputs clearly move only a few elements, which any model might give alike."""
    pairs = [(one, other) for one, other in combinations(runs, 2) if is_alike(one, other)]
    if not pairs:
        return False
    relative, absolute = TOLERANCES.get(runs[0].dtype.name, (0, 0))
    with np.errstate(all="ignore"):
        stays = [
            np.isclose(as_numbers(one), as_numbers(other), _CLEARLY * relative, _CLEARLY * absolute, equal_nan=True)
            for one, other in pairs
        ]
    return max(int((~each).sum()) for each in stays) < min(_ENOUGH_VALUES, stays[0].size // _ENOUGH_VALUES)


def beside_noise(got: Array, want: Array, nudged: Sequence[Array]) -> Agreement:
    """Judge a difference by `nudged`: what the original gives when its numbers are moved as rounding moves them.

    A value may be off by a multiple of its own noise, as where an argmax flips, or of the noise around it. A kernel
    also rounds what no nudge reaches, such as coordinates, so a small value has the tolerance of a usual one.
    """
    alike = [run for run in nudged if is_alike(run, want)]
    if not is_alike(got, want):
        return Agreement.UNSTABLE if got.dtype == want.dtype and len(alike) < len(nudged) else Agreement.DIFFERS
    noise = np.max([_distances(run, want) for run in (want, *alike)], axis=0)
    sizes = np.abs(np.nan_to_num(as_numbers(want), posinf=0, neginf=0))
    relative, _ = TOLERANCES.get(want.dtype.name, (0, 0))
    usual = np.maximum(_usual(noise, want.shape, _MOST), relative * _usual(sizes, want.shape, _HALF))
    if not ((_distances(got, want) <= _NOISE_FACTOR * np.maximum(noise, usual)) | _close(got, want)).all():
        return Agreement.DIFFERS
    is_stable = np.quantile(noise, _MOST, method="higher") <= _MAX_NOISE * np.quantile(sizes, _MOST)
    return Agreement.ROUNDING if is_stable else Agreement.UNSTABLE


def _usual(values: Array, shape: tuple[int, ...], quantile: float) -> Array:
    """For each value, the least quantile of a slice that holds it: a score must not borrow from the boxes beside it."""
    grid = values.reshape(shape)
    usual = np.full(shape, np.quantile(values, quantile, method="higher"))
    for axis, slices in enumerate(shape):
        if values.size >= slices * _MIN_SLICE:
            others = tuple(other for other in range(len(shape)) if other != axis)
            usual = np.minimum(usual, np.quantile(grid, quantile, others, method="higher", keepdims=True))
    return usual.ravel()


def _close(got: Array, want: Array) -> Array:
    if want.dtype.name not in TOLERANCES:
        return np.asarray(got.ravel() == want.ravel())
    with np.errstate(all="ignore"):
        return np.isclose(as_numbers(got), as_numbers(want), *TOLERANCES[want.dtype.name], equal_nan=True)


def _distances(got: Array, want: Array) -> Array:
    """Equal infinities and two NaNs are at no distance, and a NaN is infinitely far from all else."""
    ours, theirs = as_numbers(got), as_numbers(want)
    with np.errstate(all="ignore"):
        distances = np.nan_to_num(np.abs(ours - theirs), nan=np.inf, posinf=np.inf)
    if want.dtype.kind == "i":  # Large integers can differ and be the same float.
        return np.where(got.ravel() == want.ravel(), 0, np.maximum(distances, 1))
    return np.where((ours == theirs) | (np.isnan(ours) & np.isnan(theirs)), 0, distances)
