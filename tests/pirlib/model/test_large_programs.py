"""A large program takes memory in line with its size, and a large constant is still checked to its last number."""

import json
import tracemalloc
from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pirlib
from pirlib import Attribute, AttrKind, Code, DataType, FormatError
from pirlib.ir.abridging import abridged
from pirlib.ir.attributes import attribute_from_tree
from tests.benchmarks import fleets
from tests.benchmarks.programs import repeated, with_constant
from tests.support import codes, saved

MIDDLE = b'{"#":"0.a_f64","D":500.0}'


@cache
def program(name):
    return with_constant(20_000) if name == "constant" else repeated(fleets.architectures()["resnet50"], 2)


def peak_per_byte(work, data):
    work(saved("3.0.0/model_cnn"))  # Loads the patches.
    tracemalloc.start()
    try:
        outcome = work(data)
        return outcome.status, 1 + tracemalloc.get_traced_memory()[1] / len(data)
    finally:
        tracemalloc.stop()


SPELLINGS = {
    "compact": lambda data: data,
    "newline": lambda data: data + b"\n",
    "spaces": lambda data: data.replace(b'"D":', b'"D": '),
    "unknown key": lambda data: data.replace(b'"args":[]', b'"args":[],"note":1'),
}


@pytest.mark.parametrize(
    ("name", "spelling"),
    [*product(["operators", "constant"], ["compact", "newline", "spaces"]), ("constant", "unknown key")],
)
def test_converting_takes_at_most_six_times_the_size(name, spelling):
    status, factor = peak_per_byte(lambda data: pirlib.convert(data, to="3.3.1"), SPELLINGS[spelling](program(name)))
    assert status == "converted"
    assert factor <= 6


def test_auditing_a_constant_takes_at_most_six_times_the_size():
    status, factor = peak_per_byte(pirlib.audit, program("constant"))
    assert status == "audited"
    assert factor <= 6


def test_rewriting_a_constant_takes_at_most_six_times_the_size():
    halves = with_constant(20_000, dtype=DataType.FLOAT16, version=2)  # 3.0.0 has no kernel for them.
    status, factor = peak_per_byte(lambda data: pirlib.convert(data, to="3.0.0"), halves)
    assert status == "converted"
    assert factor <= 6


def test_the_numbers_of_a_constant_are_there_when_asked_for_and_survive_an_edit():
    data = with_constant(1000)
    loaded = pirlib.loads(data)
    (constant,) = loaded.walk()

    assert constant.attributes["values"] == Attribute.array(AttrKind.F64, range(1000))
    constant.attributes["dtype"] = Attribute(AttrKind.DTYPE, DataType.FLOAT64)
    assert pirlib.dumps(loaded) == data.replace(b"float32", b"float64")


@pytest.mark.parametrize(
    ("element", "code"),
    [
        (b'{"#":"0.a_f64","D":1e999}', Code.MALFORMED),
        (b'{"#":"0.a_f64","D":"1"}', Code.MALFORMED),
        (b'{"#":"0.a_f64"}', Code.MALFORMED),
        (b'{"#":"0.a_f65","D":1.0}', Code.MALFORMED),
        (b'{"#":"0.a_f64","VD":"NaN"}', Code.NAN_SPELLING),
        (b'{"#":"1.a_dtype","D":"float32"}', Code.WRONG_ATTRIBUTE_TYPE),
    ],
)
def test_one_faulty_element_of_a_constant_is_found(element, code):
    damaged = pirlib.loads(with_constant(1000).replace(MIDDLE, element))
    assert codes(pirlib.verify(damaged, release="3.0.0")) == [code]


def kinds_or_fault(text):
    try:
        return attribute_from_tree(json.loads(text)).label
    except FormatError:
        return "fault"


DIGITS = st.sampled_from(["1", "3.5", "9.9", "2147483648", "1999999999", "9" * 16, "8" + "9" * 18, "9" * 19, "9" * 40])
EXPONENTS = st.sampled_from(["", "e-320", "e+37", "e+38", "e+299"])
NUMBERS = st.builds("{}{}{}".format, st.sampled_from(["", "-"]), st.just("9.9"), EXPONENTS) | DIGITS
TAGS = st.sampled_from(["bool", "i32", "i64", "f32", "f64", "c64", "c128"])


@given(st.lists(st.tuples(TAGS, NUMBERS, st.sampled_from([1, 17, 300])), min_size=1, max_size=2))
def test_abridging_keeps_the_kinds_and_the_faults(runs):
    def element(tag, number):
        payload = {"bool": "true", "c64": f"[{number},0.0]", "c128": f"[0.0,{number}]"}.get(tag, number)
        return f'{{"#":"0.a_{tag}","D":{payload}}}'

    # Each run ends in a sound element, so a fault cannot survive merely as the last one.
    elements = [element(tag, each) for tag, number, count in runs for each in [number] * count + ["1"]]
    text = f'{{"#":"0.a_array","D":[{",".join(elements)}]}}'.encode()

    assert kinds_or_fault(abridged(text)) == kinds_or_fault(text)
