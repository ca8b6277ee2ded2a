"""The words in which cases are written. Arguments are those of `paddle._C_ops`, in its order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import paddle

N = "N"
"""A size that is small in one variant of a case, and long enough for vector instructions in the next."""
DTYPE = object()
"""The dtype that a variant is about."""
CPU = paddle.CPUPlace()


@dataclass(frozen=True)
class Case:
    operator: str
    arguments: tuple
    call: Callable | None = None
    """What takes the arguments, if not the operator's own function."""
    results: int | None = None
    """How many results to keep. The others are scratch space, which no release defines."""
    dtypes: str = ""
    """Those to try, if not all that the operator has a CPU kernel for."""
    is_training: bool = False
    """Whether to clear `is_test`, which an export always sets. A translated legacy program can have it clear."""


@dataclass(frozen=True)
class Input:
    """A tensor to feed. `draw` takes a generator and the shape, and its numbers are cast to the variant's dtype."""

    shape: tuple
    draw: Callable
    dtype: str | None = None


@dataclass(frozen=True)
class Choice:
    options: tuple


def case(operators, *arguments, **options):
    return [Case(operator, arguments, **options) for operator in operators.split()]


def either(*options):
    return Choice(options)


BOTH = either(False, True)


def ordinary(random, shape):
    """Half of the values are multiples of 0.5, so that ties, halves, zero and the usual thresholds all occur."""
    return np.where(random.random(shape) < 0.5, random.integers(-7, 8, shape) / 2, random.normal(0, 2, shape))


def values(*shape, dtype=None):
    return Input(shape, ordinary, dtype)


def smooth(*shape, dtype=None):
    """No ties, for operators that leave their order open, and small enough to add up without much rounding."""
    return between(-1, 1, *shape, dtype=dtype)


def between(low, high, *shape, dtype=None):
    return Input(shape, lambda random, size: random.uniform(low, high, size), dtype)


def positive(*shape):
    return Input(shape, lambda random, size: abs(ordinary(random, size)) + 1)


def nonzero(*shape):
    return Input(shape, lambda random, size: (abs(ordinary(random, size)) + 1) * random.choice([-1, 1], size))


def below(limit, *shape, dtype="int64"):
    return Input(shape, lambda random, size: random.integers(0, limit, size), dtype)


def mask(*shape):
    return below(2, *shape, dtype="bool")


def given(numbers, dtype=None):
    return Input(np.shape(numbers), lambda *_: np.array(numbers), dtype)


def int64(numbers):
    return given(numbers, "int64")


def int32(numbers):
    return given(numbers, "int32")


X = values(4, N)
CUBE = values(3, 4, N)
IMAGES = values(2, 4, 7, 6)
