"""A number that Paddle cannot have written is a finding: never a pass, and never a traceback."""

import io
import struct

import pytest

import pirlib
from pirlib import Attribute, AttrKind, Code, DataType, ModelFiles, TensorType
from tests.support import codes, edited, saved, with_attribute

CNN = saved("3.0.0/model_cnn")


def verdicts(data, files=None):
    """What `convert` and `audit` both say."""
    outcomes = pirlib.convert(data, to="3.3.1", files=files), pirlib.audit(data, files=files)
    return {(outcome.status, *set(codes(outcome.diagnostics, "error"))) for outcome in outcomes}


def float32(*shape):
    return TensorType.of(DataType.FLOAT32, shape)


def with_extra_attribute(tag, payload):
    return CNN.replace(b'"#":"1.add","A":[', b'"#":"1.add","A":[{"AT":{"#":"%b","D":%b},"N":"x"},' % (tag, payload), 1)


@pytest.mark.parametrize(
    ("tag", "possible", "impossible"),
    [
        (b"0.a_i32", b"2147483647", b"2147483648"),
        (b"0.a_i32", b"-2147483648", b"-2147483649"),
        (b"0.a_i32", b"1e9", b"1e10"),
        (b"0.a_i64", b"9223372036854775807", b"9223372036854775808"),
        (b"0.a_index", b"-9223372036854775808", b"-9223372036854775809"),
        (b"0.a_f32", b"3.4028235e38", b"3.4028236e38"),
        (b"0.a_f64", b"1e308", b"1e309"),
        (b"0.a_f64", b"1" + b"0" * 308, b"1" + b"0" * 309),
        (b"0.a_i64", b"1", b"9" * 5000),
        (b"0.a_c64", b"[0.0,-3e38]", b"[0.0,-4e38]"),
        (b"0.a_array", b'[{"#":"0.a_i32","D":1}]', b'[{"#":"0.a_i32","D":4294967297}]'),
        (b"1.a_intarray", b"[9223372036854775807]", b"[9223372036854775808]"),
        (b"1.a_place", b'[2,7,""]', b'[2,4294967297,""]'),
        (b"1.a_scalar", b'["int32",-2147483648]', b'["int32",2147483648]'),
        (b"1.a_scalar", b'["uint8",255]', b'["uint8",-1]'),
        (b"1.a_scalar", b'["float32",3e38]', b'["float32",4e38]'),
        (b"1.a_scalar", b'["float64",1e308]', b'["float64",1%b]' % (b"0" * 309)),
    ],
    ids=lambda text: text[:24].decode(),
)
def test_an_attribute_must_fit_its_type(tag, possible, impossible):
    assert verdicts(with_extra_attribute(tag, possible)) == {("converted",), ("audited",)}
    assert verdicts(with_extra_attribute(tag, impossible)) == {("invalid", Code.MALFORMED)}


def test_a_number_is_not_made_possible_by_widening_its_attribute():
    strides = b'{"#":"0.a_i32","D":2}]},"N":"strides"'
    assert verdicts(CNN.replace(strides, strides.replace(b":2}", b":4294967298}"))) == {("invalid", Code.MALFORMED)}


@pytest.mark.parametrize("rest", [b'[%d],"NCHW",[],0' % 10**30, b'[7],"NCHW",[],-1', b'[7],"NCHW",[[-1]],0'])
def test_the_numbers_of_a_type_must_fit_their_fields(rest):
    damaged = saved("3.0.0/round_halves").replace(b'[7],"NCHW",[],0', rest)
    assert verdicts(damaged) == {("invalid", Code.MALFORMED)}


@pytest.mark.parametrize("shape", [(-7,), (2**62, 2), (-1, 2**32, 2**32)], ids=str)
@pytest.mark.parametrize("operator", ["pd_op.data", "builtin.parameter"])
def test_an_input_or_a_parameter_must_have_a_possible_shape(operator, shape):
    damaged = edited("3.0.0/model_cnn", operator, lambda op: setattr(op.results[0], "type", float32(*shape)))
    assert verdicts(damaged) == {("invalid", Code.MALFORMED)}


def test_the_shape_attribute_of_an_input_must_be_possible_too():
    damaged = with_attribute("3.0.0/model_cnn", "pd_op.data", "shape", Attribute(AttrKind.INTARRAY, (-7, 3)))
    assert verdicts(damaged) == {("invalid", Code.MALFORMED)}


def test_a_negative_size_that_paddle_inferred_is_no_fault():
    assert b"[-2]" in saved("3.0.0/model_unet")
    assert verdicts(saved("3.0.0/model_unet")) == {("converted",), ("audited",)}


@pytest.mark.parametrize(("before", "after"), [(b'"%":1,', b'"%%":%d,' % 2**63), (b'"A":[0,', b'"A":[4294967296,')])
def test_ids_and_flags_must_fit_their_fields(before, after):
    assert verdicts(CNN.replace(before, after)) == {("invalid", Code.MALFORMED)}


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def record(*sizes, lod=b""):
    descriptor = b"\x08\x05" + b"".join(b"\x10" + varint(size) for size in sizes)
    return struct.pack("<IQ", 0, bool(lod)) + lod + struct.pack("<Ii", 0, len(descriptor)) + descriptor


def check_first_record(header, data_size=0):
    """Hold one record against a parameter that leaves its two sizes open."""
    program = pirlib.loads(CNN)
    parameter = next(op for op in program.walk() if op.name == "builtin.parameter")
    parameter.results[0].type = float32(-1, -1)
    program.block.ops = [parameter]
    return verdicts(pirlib.dumps(program), ModelFiles("inference.json", lambda: io.BytesIO(header + bytes(data_size))))


def test_a_sound_record_passes():
    assert check_first_record(record(2, 3, lod=struct.pack("<3Q", 16, 0, 2)), 24) == {("converted",), ("audited",)}


@pytest.mark.parametrize(
    ("header", "code"),
    [
        (record(2**64 - 1, 0), Code.WEIGHTS_MISMATCH),
        (record(2**64 - 7, 0), Code.WEIGHTS_MISMATCH),
        (record(2**64, 0), Code.WEIGHTS_MISMATCH),
        (record(2**900, 0), Code.WEIGHTS_MISMATCH),
        (record(2**40, 2**40), Code.WEIGHTS_MISMATCH),
        (record(2**31, 2**31), Code.WEIGHTS_CUT_SHORT),
        (record(0, 0, lod=struct.pack("<Q", 3) + bytes(3)), Code.WEIGHTS_MISMATCH),
        (record(0, 0, lod=struct.pack("<Q", 2**64 - 8)), Code.WEIGHTS_CUT_SHORT),
    ],
    ids=range(8),
)
def test_a_header_of_the_weights_must_describe_a_possible_tensor(header, code):
    assert check_first_record(header) == {("invalid", code)}
