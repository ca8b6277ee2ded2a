import numpy as np
import pytest

from pipelines.proving.comparing import all_agree
from pipelines.proving.detections import has_mostly_ties, with_ties_as_in

# A label, a score and a box. The second and the third nearly tie, and the last may tie with one that was cut off.
ROWS = np.array(
    [[0, 0.9, 1, 1, 5, 5], [1, 0.700001, 2, 2, 6, 6], [2, 0.7, 3, 3, 7, 7], [0, 0.5, 4, 4, 8, 8], [1, 0.2, 5, 5, 9, 9]],
    "float32",
)
MASKS = np.arange(5 * 4).reshape(5, 2, 2)


def changed(row, column, value):
    rows = ROWS.copy()
    rows[row, column] = value
    return [rows, MASKS]


@pytest.mark.parametrize(
    ("got", "is_same"),
    [
        ([ROWS[[0, 2, 1, 3, 4]], MASKS[[0, 2, 1, 3, 4]]], True),
        (changed(4, 2, 40), True),
        ([ROWS[[3, 1, 2, 0, 4]], MASKS[[3, 1, 2, 0, 4]]], False),
        ([ROWS, MASKS[[3, 1, 2, 0, 4]]], False),
        (changed(3, 2, 40), False),
        (changed(1, 1, 0.71), False),
    ],
    ids=["tied rows swap", "another last row", "other rows swap", "masks swap", "a box moves", "a score moves"],
)
def test_only_a_tie_excuses_another_row(got, is_same):
    assert all_agree(with_ties_as_in([ROWS, MASKS], got), [ROWS, MASKS]) is is_same


def test_scores_that_all_tie_would_excuse_anything():
    saturated = ROWS.copy()
    saturated[:, 1] = 1
    assert (has_mostly_ties([saturated]), has_mostly_ties([ROWS])) == (True, False)
