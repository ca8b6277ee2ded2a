"""Paddle 2 goes by what the weights hold, and Paddle 3 by what the program declares."""

import io
import struct
from functools import partial

import pytest

import pirlib
from pirlib.serde.weights import Parameter, check_weights
from tests.support import ODD_FILES, codes

INT8 = ODD_FILES / "int8-weights-declared-float"
OPEN = ODD_FILES / "buffer-of-an-open-size"


def converted(case, to="3.3.1", *, with_weights=True, **options):
    files = pirlib.ModelFiles("inference.pdmodel", partial(open, case / "inference.pdiparams", "rb"))
    return pirlib.convert(
        (case / "inference.pdmodel").read_bytes(), to=to, files=files if with_weights else None, **options
    )


def parameters(data):
    ops = [op for op in pirlib.loads(data).walk() if op.name == "builtin.parameter"]
    return {op.attributes["parameter_name"].value: str(op.results[0].type) for op in ops}


@pytest.mark.parametrize(
    ("case", "name", "type"), [(INT8, "linear_0.w_0", "tensor<4x4xi8>"), (OPEN, "eager_tmp_0", "tensor<1x8x4xf32>")]
)
def test_a_translation_declares_what_the_weights_hold(case, name, type):
    outcome = converted(case)
    assert (outcome.exact, outcome.at_risk, codes(outcome.diagnostics, "warning")) == (True, False, [])
    assert parameters(outcome.data)[name] == type


def test_int8_weights_are_sound_for_paddle_2():
    outcome = converted(INT8, "2.6", runtime="executor")
    assert (outcome.result, outcome.diagnostics) == ("ready", [])


def test_without_the_weights_the_doubt_is_reported():
    assert not converted(INT8, with_weights=False, exact=False).exact
    outcome = converted(OPEN, with_weights=False)
    assert (outcome.at_risk, codes(outcome.diagnostics, "warning")) == (True, ["predictor-open-parameter"])


@pytest.mark.parametrize(("declared", "fits"), [((4,), True), ((1, 4), True), ((4, 1), False), ((2, 2), False)])
def test_scales_may_be_stored_as_a_row(declared, fits):
    descriptor = bytes([8, 5, 16, 1, 16, 4])
    record = struct.pack("<IQIi", 0, 0, 0, len(descriptor)) + descriptor + bytes(16)
    parameter = Parameter("scale", pirlib.TensorType.of(pirlib.DataType.FLOAT32, declared))
    assert (check_weights(io.BytesIO(record), [parameter]) is None) == fits
