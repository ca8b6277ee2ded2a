"""Quantisation. Scales of 127 and 7 put the halves among the values exactly between two levels."""

from .arguments import BOTH, Input, N, X, below, between, case, either, given, ordinary, positive, values


def _full_range(random, shape):
    numbers = ordinary(random, shape)
    numbers[0] = numbers[:, 0] = -127
    return numbers


VALUES = either(X, Input((4, N), _full_range))
WEIGHTS = either(values(4, 4), values(4, 4, 3, 3), Input((4, 4), _full_range))
LEVELS = Input((4, 4), lambda random, shape: random.integers(-127, 128, shape))
SCALE = either(given([127.0]), given([7.0]), given([1.3]))
BITS = either(8, 4)
ROUNDING = either(0, 1)
ONE = given([1.0])
ZERO = given([0.0])
FLOAT_ZERO = given([0.0], "float32")

CASES = [
    *case("fake_quantize_abs_max fake_quantize_dequantize_abs_max", VALUES, either(8, 4, 16), ROUNDING),
    *case("fake_channel_wise_quantize_abs_max", WEIGHTS, BITS, ROUNDING, either(0, 1), False, is_training=True),
    *case("fake_channel_wise_quantize_dequantize_abs_max", WEIGHTS, BITS, ROUNDING, either(0, 1)),
    *case("fake_quantize_moving_average_abs_max fake_quantize_dequantize_moving_average_abs_max", X, SCALE, ONE, ONE, 0.9, BITS, True, ROUNDING, results=1),
    *case("fake_quantize_moving_average_abs_max fake_quantize_dequantize_moving_average_abs_max", VALUES, ONE, ONE, ONE, 0.5, 8, False, ROUNDING, is_training=True),
    *case("fake_quantize_range_abs_max", X, SCALE, given([0], "int64"), 1, BITS, True, ROUNDING, results=1),
    *case("moving_average_abs_max_scale", X, ONE, ONE, 0.5, False, is_training=True),
    *case("fake_dequantize_max_abs", LEVELS, SCALE, either(127.0, 7.0)),
    *case("fake_channel_wise_dequantize_max_abs", LEVELS, [positive(4)], [8], either(0, 1), 1),
    *case("fake_channel_wise_dequantize_max_abs", LEVELS, [positive(4), positive(1)], [8, 4], 0, 1),
    *case("dequantize_abs_max", LEVELS, given([1.3], "float32"), 127.0),
    *case("dequantize_log", LEVELS, between(0, 1, 128, dtype="float32")),
    *case("quantize_linear", X, SCALE, either(ZERO, given([3.0])), ONE, ONE, -1, 8, -128, 127, ROUNDING, True, BOTH, results=1),
    *case("quantize_linear", X, SCALE, ZERO, ONE, ONE, -1, 4, either(-8, -7, 0), 7, ROUNDING, True, False, results=1),
    *case("quantize_linear", X, SCALE, ZERO, ONE, ONE, -1, 8, -448, 448, 0, True, False, results=1),
    *case("quantize_linear", X, SCALE, ZERO, ONE, ONE, -1, 8, -57344, 57344, 0, True, False, results=1),
    *case("quantize_linear", WEIGHTS, either(positive(4), given([127.0] * 4)), given([0.0] * 4), ONE, ONE, either(0, 1), 8, -128, 127, ROUNDING, True, False, results=1),
    *case("quantize_linear", VALUES, ONE, ZERO, ONE, ONE, -1, 8, -128, 127, ROUNDING, False, False, is_training=True),
    *case("dequantize_linear", LEVELS, given([1.3], "float32"), either(FLOAT_ZERO, given([3.0], "float32")), ONE, ONE, -1, BITS, -128, either(127, 448), 0, True, BOTH, results=1),
    *case("dequantize_linear", LEVELS, between(1, 3, 4, dtype="float32"), given([0.0] * 4, "float32"), ONE, ONE, either(0, 1), 8, -128, 127, 0, True, False, results=1),
    *case("weight_quantize", values(64, 64), either("weight_only_int8", "weight_only_int4", "llm.int8"), either(70, 80), either(-1, 64)),
    *case("lookup_table_dequant", values(4, 5), below(4, 3, 1), either(-1, 2)),
]  # fmt: skip
