"""Backward slices as 3.0.0b2 reads them. The answers are what that release gives."""

import numpy as np

from pirlib import Attribute, AttrKind
from tests.pirlib.rewrites.models import Constant, Dynamic, call

X = np.arange(5, dtype="float32")
TAKEN = {
    (2**31 - 1, -1, -1): [4, 3, 2, 1, 0],
    (2, -1, -2): [2, 0],
    (4, -7, -1): [4, 3, 2, 1],
    (4, -100, -2): [4, 2],
    (-2, -5, -1): [3, 2, 1],
    (4, 2, -1): [4, 3],
    (1, -1, 2): [1, 3],
}


def from_the_beta(model):
    return model.between("3.0.0b2", "3.3.1")


def ways_to_give(bounds):
    yield [Constant(bound, "int64") for bound in bounds]
    yield [np.array([bound]) for bound in bounds]


def backward_slices():
    for bounds, taken in TAKEN.items():
        for operands in ways_to_give(bounds):
            for x in (X, Dynamic(X)):
                yield from_the_beta(call("strided_slice", [x, *operands], [Dynamic(X[taken])], axes=[0]))


def backward_assignments():
    def int64s(*values):
        return Attribute.array(AttrKind.I64, values)

    options = {"axes": int64s(0), "decrease_axes": int64s(), "none_axes": int64s(), "shape": int64s(1)}
    for bounds, written in (((2, -1, -1), [2, 1, 0]), ((2, -6, -1), [2, 1, 0]), ((2, 0, -1), [2, 1])):
        answer = np.where(np.isin(X, written), np.float32(9), X)
        for operands in ways_to_give(bounds):
            nine = Attribute.array(AttrKind.F64, [9.0])
            yield from_the_beta(call("set_value", [X, *operands], [answer], values=nine, **options))


FAMILIES = backward_slices, backward_assignments
