import numpy as np
import pytest

from pipelines.proving.arrays import as_stored
from pipelines.proving.comparing import agrees, beside_noise, described_difference, largest_difference, worth
from pirlib import DataType

NAN, INF = np.nan, np.inf


def f32(*values):
    return np.array(values, "float32")


def bf16(*values):
    return as_stored(f32(*values), DataType.BFLOAT16)


@pytest.mark.parametrize(
    ("got", "want", "is_close", "largest"),
    [
        (f32(1000.0625, NAN, INF), f32(1000, NAN, INF), True, 0.0625),
        (f32(1000.25), f32(1000), False, 0.25),
        (np.array([1 + 2**-20]), np.array([1.0]), False, 2**-20),
        (bf16(1 + 2**-7), bf16(1), True, 2**-7),
        (bf16(-1), bf16(1), False, 2),
        (np.array([3 + 4j]), np.array([0j]), False, 5),
        (np.array([2**62 + 1]), np.array([2**62]), False, 1),
        (np.array([0], "uint8"), np.array([255], "uint8"), False, 255),
        (np.array(True), np.array(False), False, 1),
        (f32(), f32(), True, 0),
        (f32(1), f32(NAN), False, None),
        (f32(-INF), f32(INF), False, None),
        (f32(1), np.array(1, "float32"), False, None),
        (f32(1), np.array([1.0]), False, None),
    ],
)
def test_values_are_compared_by_the_tolerance_of_their_dtype(got, want, is_close, largest):
    assert (agrees(got, want), largest_difference(got, want)) == (is_close, largest)


def test_a_difference_is_described_by_its_worst_value():
    assert (
        described_difference(f32(1, 5, 2), f32(1, 2, 3)) == "differs in 2 of 3 values, at worst by 3: 5 in place of 2"
    )
    assert described_difference(f32(1), np.zeros((1, 1))) == "is float32[1], not float64[1, 1]"


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([f32(1, 2)], "same"),
        ([f32(0.7)], "same"),
        ([f32(1), f32(2)], "same"),
        ([f32(1, -INF), f32(2, -INF)], "same"),
        ([f32(1), f32(1, 2)], "same"),
        ([f32(0)], "constant"),
        ([f32(3, 3)], "constant"),
        ([f32(1e-9, 2e-9), f32(3e-9, 0)], "constant"),
        ([f32(1, 2), f32(1, 2, 1, 2), f32(1, 2)], "constant"),
        ([f32(), f32()], "constant"),
        ([f32(NAN, INF), f32(NAN, NAN)], "not_finite"),
    ],
)
def test_only_finite_outputs_that_vary_are_evidence(runs, expected):
    assert worth(runs) == expected


def test_a_difference_is_rounding_only_as_far_as_the_original_moves_too():
    random = np.random.default_rng(0)
    want = (1000 * random.standard_normal(5000)).astype("float32")

    def moved(by):
        return (want + by * random.standard_normal(want.shape)).astype("float32")

    nudged = [moved(0.01) for _ in range(4)]
    one_wrong = moved(0.01)
    one_wrong[7] += 1
    assert [beside_noise(got, want, nudged) for got in (moved(0.01), moved(0.2), one_wrong)] == ["rounding", "differs", "differs"]  # fmt: skip
    assert beside_noise(moved(100), want, [moved(100) for _ in range(4)]) == "unstable"
    assert [beside_noise(moved(by), want, []) for by in (0.01, 1)] == ["rounding", "differs"]


def test_large_values_lend_no_allowance_to_small_ones_of_another_kind():
    random = np.random.default_rng(0)
    detections = (random.random((100, 5)) * [1, 600, 600, 600, 600]).astype("float32")
    masked = (random.random((32, 32)) + np.triu(np.full((32, 32), -1e9), 1)).astype("float32")
    for want in (detections, masked):
        got = want + np.float32(0.002) * (np.abs(want) < 1)
        assert beside_noise(got, want, [np.where(want > 0, want * np.float32(1 + 1e-6), want)]) == "differs"


def test_a_label_may_flip_only_where_the_originals_does():
    want = np.arange(50)
    flipped, other = np.where(want == 3, 9, want), np.where(want == 4, 9, want)
    assert [beside_noise(got, want, [want, flipped]) for got in (flipped, other)] == ["rounding", "differs"]


def test_another_shape_differs_unless_the_originals_changes_too():
    assert [beside_noise(f32(1), f32(1, 2), [nudged]) for nudged in (f32(1, 2), f32(2))] == ["differs", "unstable"]


@pytest.mark.parametrize(("got", "want"), [(-0.18418041, -0.18418042), (2**60 + 1, 2**60)])
def test_two_values_that_differ_never_read_the_same(got, want):
    assert described_difference(np.array([got]), np.array([want])).endswith(f": {got} in place of {want}")
