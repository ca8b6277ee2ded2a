"""Float32 arithmetic, and floats spelled as Paddle's JSON writer spells them."""

from __future__ import annotations

import math
import struct
from fractions import Fraction
from functools import cache

_FLOAT32 = struct.Struct("<f")
_BITS32 = struct.Struct("<I")


def to_float32(value: float) -> float:
    """Round to the nearest float32; what is too large becomes infinite."""
    try:
        return float(_FLOAT32.unpack(_FLOAT32.pack(value))[0])
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def next_float32(value: float, steps: int) -> float:
    """Return the float32 that lies `steps` places above a positive one."""
    bits = _BITS32.unpack(_FLOAT32.pack(value))[0]
    return float(_FLOAT32.unpack(_BITS32.pack(bits + steps))[0])


def shortest_decimal(value: float) -> float:
    """Return what a user most likely typed to get this float32: 0.7 for 0.699999988."""
    for digits in range(1, 10):
        decimal = float(f"{value:.{digits}g}")
        if to_float32(decimal) == value:
            return decimal
    return value


def spell(value: float) -> str:
    """Write a finite float as Paddle does.

    Paddle's digits come from Grisu2 and differ from `repr` for about one float32 in 125.
    Matching them is what lets a round trip through another release restore the bytes.
    """
    sign = "-" if math.copysign(1, value) < 0 else ""
    if value == 0:
        return sign + "0.0"
    digits, exponent = _grisu2(abs(value))
    point = len(digits) + exponent
    if len(digits) <= point <= 15:
        return f"{sign}{digits.ljust(point, '0')}.0"
    if 0 < point <= 15:
        return f"{sign}{digits[:point]}.{digits[point:]}"
    if -4 < point <= 0:
        return f"{sign}0.{'0' * -point}{digits}"
    return f"{sign}{digits[0]}{'.' if digits[1:] else ''}{digits[1:]}e{point - 1:+03d}"


def _grisu2(value: float) -> tuple[str, int]:
    """Return digits and a decimal exponent that read back as the positive `value`."""
    exponent = max(math.frexp(value)[1] - 53, -1074)
    significand = int(math.ldexp(value, -exponent))
    lower_gap = 1 if significand == 1 << 52 and exponent > -1074 else 2
    # The midpoints to both neighbours, scaled so that the upper one fills 64 bits.
    shift = 64 - (4 * significand + 2).bit_length()
    decimal_shift, power, power_exponent = _power_of_ten(exponent - 2 - shift)
    low, exact, high = ((((4 * significand + gap) << shift) * power + (1 << 63)) >> 64 for gap in (-lower_gap, 0, 2))
    low += 1
    high -= 1
    one = 1 << -(exponent - 2 - shift + power_exponent + 64)

    for place in range(len(str(high // one)) - 1, -30, -1):
        magnify = 10 ** max(-place, 0)
        unit = one * 10 ** max(place, 0)
        digits, rest = divmod(high * magnify, unit)
        width = (high - low) * magnify
        distance = (high - exact) * magnify
        if rest <= width:
            break
    while rest + unit <= width and abs(rest + unit - distance) < abs(rest - distance):
        digits -= 1
        rest += unit
    return str(digits), place - decimal_shift


@cache
def _power_of_ten(binary_exponent: int) -> tuple[int, int, int]:
    """Pick the power of ten that Grisu2 scales by: k, then 10^k as a 64-bit significand and exponent."""
    for k in range(-300, 325, 8):
        exponent = math.floor(k * math.log2(10)) - 63
        if binary_exponent + exponent + 64 >= -60:
            break
    return k, round(Fraction(10) ** k / Fraction(2) ** exponent), exponent
