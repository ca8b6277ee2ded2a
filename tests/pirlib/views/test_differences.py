"""How `diff` pairs the operators of two programs."""

import random
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

import pirlib
from pirlib.views.alignment import matches
from pirlib.views.differences import differences
from tests.benchmarks.programs import repeated
from tests.support import saved

TEXTS = st.text("abc", max_size=20)


def longest_common(old, new):
    row = [0] * (len(new) + 1)
    for item in old:
        above, row = row, [0]
        for j, other in enumerate(new):
            row.append(above[j] + 1 if item == other else max(above[j + 1], row[j]))
    return row[-1]


@given(TEXTS, TEXTS, st.integers(1, 12))
def test_matches_pair_equal_items_in_order(old, new, times):
    old, new = old * times + new, new * times + old
    found = matches(old, new)
    assert all(old[i] == new[j] for i, j in found)
    assert all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(found))


@given(st.text("abc", max_size=7), TEXTS)
def test_few_edits_give_the_shortest_script(old, new):
    assert len(matches(old, new)) == longest_common(old, new)


def test_long_insertions_do_not_lose_the_thread():
    choose = random.Random(1).choices
    first, second, third, *inserted = (choose(range(12), k=300) for _ in range(5))
    old = first + second + third
    assert len(matches(old, first + inserted[0] + second + inserted[1] + third)) == len(old)


def test_edits_throughout_a_repetitive_sequence_leave_the_rest_matched():
    assert len(matches("abc" * 500, "abbcca" * 500)) == 1500


def test_the_work_grows_in_line_with_the_length():
    class Counted(str):
        comparisons = 0
        __hash__ = str.__hash__

        def __eq__(self, other):
            Counted.comparisons += 1
            return super().__eq__(other)

    def comparisons(times):
        Counted.comparisons = 0
        matches([*map(Counted, "abc" * times)], [*map(Counted, "abbcca" * times)])
        return Counted.comparisons

    assert comparisons(600) <= 12 * comparisons(60)


def test_a_rewrite_that_recurs_shows_as_the_same_lines_each_time():
    def signs(copies):
        old = repeated(saved("3.0.0/round_halves"), copies)
        lines = differences(pirlib.loads(old), pirlib.loads(pirlib.convert(old, to="3.3.1", runtime="executor").data))
        return [line.partition(" #")[0] for line in lines][1:]

    assert signs(40) == signs(1) * 40
