"""Models for the operators that compute something else from one release on, with the same signature."""

import numpy as np

from pirlib import Attribute, AttrKind, Code
from tests.unit.rewrites.models import Constant, Dynamic, call, normal, unused


def traces():
    x = normal(3, 4, 2)
    for offset, first, second in ((1, 1, 0), (-1, -1, 1), (1, 0, 1), (1, -3, 2), (0, 2, 0)):
        options = {"offset": offset, "axis1": first, "axis2": second}
        later = call("trace", [x], [np.trace(x, offset, first, second)], **options)
        earlier = call("trace", [x], [np.trace(x, offset, *sorted((first % 3, second % 3)))], **options).upgraded()
        is_affected = offset and first % 3 > second % 3
        yield from (model if is_affected else model.left_alone() for model in (later, earlier))
    square, one = normal(3, 3), np.float32(1)
    yield call("trace_grad", [square, one], [np.eye(3, k=-1, dtype="float32")], offset=1, axis1=1, axis2=0)


def hardshrinks():
    for dtype in ("float32", "float64"):
        for threshold in (0.5, 0.0):
            x = np.array([-1, -0.5, np.nextafter(np.array(0.5, dtype), 0), 0, 0.5, 0.50000006], dtype)
            gradient = np.full_like(x, 3)
            option = {"threshold": Attribute(AttrKind.F32, threshold)}
            for operator, operands in (("hardshrink", [x]), ("hardshrink_grad", [x, gradient])):
                yield call(operator, operands, [operands[-1] * (abs(x) >= threshold)], **option)
                yield call(operator, operands, [operands[-1] * (abs(x) > threshold)], **option).upgraded()
    x = normal(3)
    yield call("hardshrink", [x], [x], threshold=Attribute(AttrKind.F32, -1.0)).left_alone()


def least_squares():
    def fitted(x, driver, residuals):
        matrix = x.array if isinstance(x, Dynamic) else x
        y = normal(len(matrix), 2, dtype="float64")
        solution, sums, _, values = np.linalg.lstsq(matrix, y)
        results = [solution, residuals(sums), unused("int32"), unused("float64", len(values))]
        return call("lstsq", [x, y, Constant(0, "float64")], results, driver=driver)

    def empty(_):
        return Dynamic(np.zeros(0))

    tall, wide = normal(6, 3, dtype="float64"), normal(2, 3, dtype="float64")
    for driver in ("gelsy", "gelsd"):
        yield fitted(tall, driver, Dynamic).upgraded()
        yield fitted(Dynamic(tall), driver, Dynamic).upgraded().reports(Code.RESULTS_DIFFER).left_alone()
        yield fitted(wide, driver, empty).left_alone()
    yield fitted(tall, "gelsy", empty)
    yield fitted(Dynamic(tall), "gelsy", empty)
    yield fitted(tall, "gelsd", Dynamic).reports(Code.RESULTS_DIFFER).left_alone()
    yield fitted(tall, "gels", Dynamic).left_alone()
    yield fitted(tall, "gelsy", lambda _: unused("float64", -1)).left_alone()


def integer_means():
    def put(dtype, answer, reduce="mean", *, include_self=True):
        operands = [np.array([-1, 5, -7]).astype(dtype), np.array([0, 0, 1]), np.array([-1, -2, 2]).astype(dtype)]
        options = {"axis": 0, "reduce": reduce, "include_self": include_self}
        return call("put_along_axis", operands, [np.array(answer, dtype)], **options)

    for dtype in ("int32", "int64"):
        yield put(dtype, [-2, 3, -7])
        yield put(dtype, [-1, 3, -7]).upgraded()
        yield put(dtype, [-2, 2, -7], include_self=False)
        yield put(dtype, [-1, 2, -7], include_self=False).upgraded()
    yield put("int32", [-4, 7, -7], "add").left_alone()
    yield put("float32", [-4 / 3, 3.5, -7]).left_alone()


def median_indices():
    x, options = np.array([1, 1, 2], "float32"), {"axis": (), "keepdim": False, "mode": "min"}
    yield call("nanmedian", [x], [x[0], np.array(0)], **options).reports(Code.RESULTS_DIFFER).left_alone()
    yield call("nanmedian", [x], [x[0], unused("int64")], **options).left_alone()


def corrected_kernels():
    ones = np.ones((4096, 2), "float16")
    summed = call("reduce_as", [ones, ones[0]], [np.full(2, 4096, "float16")])
    yield summed.between("3.1.0", "3.0.0")
    yield summed.between("3.0.0", "3.1.0").reports(Code.RESULTS_DIFFER).left_alone()
    yield summed.between("3.3.1", "3.1.0").reports(Code.RESULTS_DIFFER).left_alone()

    derivative = call("gammaln_grad", [np.float32([-0.5]), np.float32([2])], [np.float32([2 * 0.03648997])])
    yield derivative.between("3.1.0", "3.0.0")
    yield derivative.between("3.0.0", "3.1.0").reports(Code.RESULTS_DIFFER).left_alone()


FAMILIES = (traces, hardshrinks, least_squares, integer_means, median_indices, corrected_kernels)
