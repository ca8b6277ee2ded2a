"""Before 3.1.1 many kernels take no empty tensor, and a model can make one from ordinary inputs."""

import pytest

import pirlib
from pirlib import Attribute, AttrKind, DataType, Place, TensorType
from tests.support import BOOL, RELEASES, op, program_of, source

OPEN = TensorType.of(DataType.FLOAT32, (-1,))
CPU = Attribute(AttrKind.PLACE, Place(1))


def selected(id, type=OPEN):
    return [source(90), source(91, BOOL), op("pd_op.masked_select", [90, 91], [(id, type)])]


def integers(id, *values):
    value, dtype = Attribute.array(AttrKind.I64, values), Attribute(AttrKind.DTYPE, DataType.INT64)
    type = TensorType.of(DataType.INT64, (len(values),))
    return op("pd_op.full_int_array", [], [(id, type)], value=value, dtype=dtype, place=CPU)


def inverse(operand):
    return op("pd_op.inverse", [operand], [50])


def warned_releases(*ops, version=4):
    outcome = pirlib.audit(pirlib.dumps(program_of(*ops, version=version)), runtime="executor")
    assert outcome.status == "audited"
    return [release for d in outcome.diagnostics if d.code == "empty-input-fails" for release in d.releases]


def test_a_tensor_that_is_declared_empty_is_a_hazard():
    assert warned_releases(source(1, TensorType.of(DataType.FLOAT32, (0, 2, 2))), inverse(1)) == ["3.0.0"]
    assert warned_releases(source(1, OPEN), inverse(1)) == []


def test_a_selection_is_followed_as_far_as_sizes_stay_open():
    assert warned_releases(*selected(1), op("pd_op.exp", [1], [(2, OPEN)]), inverse(2)) == ["3.0.0"]
    assert warned_releases(*selected(1), op("pd_op.numel", [1], [2]), inverse(2)) == []


def test_a_model_that_an_early_release_saved_loses_nothing_there():
    assert warned_releases(*selected(1), inverse(1), version=1) == []


@pytest.mark.parametrize(("shape", "releases"), [((-1, 2), RELEASES[:2]), ((0, 1), ()), ((), ())])
def test_a_reshape_minds_only_if_it_infers_a_size(shape, releases):
    assert warned_releases(*selected(1), integers(2, *shape), op("pd_op.reshape", [1, 2], [3])) == list(releases)
