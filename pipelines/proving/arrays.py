"""NumPy has no bfloat16, so Paddle hands its bits over as uint16, a dtype that no saved tensor has."""

from __future__ import annotations

import numpy as np

from pipelines.real_paddle.serving import Array
from pirlib import DataType


def as_stored(numbers: Array, dtype: DataType) -> Array:
    if dtype is DataType.BFLOAT16 and numbers.dtype != np.uint16:
        return np.asarray(numbers.astype(np.float32).view(np.uint32) >> 16, np.uint16)
    return numbers.astype(dtype.numpy_name, order="C")


def as_numbers(stored: Array) -> Array:
    """Return the values in a row, in the widest float of their kind."""
    row = stored.ravel()
    if row.dtype == np.uint16:
        row = (row.astype(np.uint32) << 16).view(np.float32)
    return row.astype(np.result_type(row.dtype, np.float64))
