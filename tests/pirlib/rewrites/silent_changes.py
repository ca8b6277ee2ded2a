"""Models for the operators that compute something else from one release on, with the same signature."""

import numpy as np

from pirlib import Attribute, AttrKind, Code, DataType, Place
from tests.pirlib.rewrites.models import Constant, Dynamic, call, normal, unused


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
    yield call("nanmedian", [x], [x[0], np.array(0)], **options).reports(Code.TIE_ORDER_CHANGES).left_alone()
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


def sums_of_halves():
    def summed(x, answer):
        return call("sum", [x, Constant(0, "int64")], [answer], dtype=DataType(answer.dtype.name), keepdim=False)

    fractions, ones = np.full((4, 2), 0.75, "float16"), np.ones((4096, 2), "float16")
    yield summed(fractions, np.array([3, 3])).between("3.1.0", "3.0.0")
    yield summed(fractions, np.array([0, 0])).between("3.0.0", "3.1.0")
    yield summed(fractions, np.float32([3, 3])).left_alone()
    yield summed(fractions.astype("float32"), np.array([0, 0])).left_alone()
    yield summed(ones, np.float16([4096, 4096])).between("3.1.0", "3.0.0")
    yield summed(ones, ones[0]).between("3.0.0", "3.1.0").reports(Code.RESULTS_DIFFER).left_alone()

    terms = [np.float16([2048]), np.float16([1]), np.float16([1]), np.float16([-2048])]
    added = call("add_n", [terms], [np.float16([2])])
    yield added.between("3.1.1", "3.1.0")
    yield added.between("3.1.0", "3.1.1").reports(Code.RESULTS_DIFFER).left_alone()
    yield call("add_n", [[normal(3)] * 2], [normal(3) * 2]).left_alone()


def float16_constants():
    """Each operator rounds only if float16 lacks the number, or if it computes."""
    x, index = np.ones((2, 2), "float16"), np.zeros(1, "int64")

    def writing(value):
        number = Attribute(AttrKind.F32, value)
        yield call("fill", [x, Constant(value, "float32")], [unused("float16", 2, 2)])
        yield call("fill_diagonal", [x], [unused("float16", 2, 2)], value=number, offset=0, wrap=False)
        yield call("diag", [x[0]], [unused("float16", 2, 2)], offset=0, padding_value=number)
        options = {"shape": [1], "dtype": DataType.FLOAT16, "values": Attribute.array(AttrKind.F64, [value])}
        yield call("assign_value", [], [unused("float16", 1)], place=Place(), **options).between("3.2.0", "3.1.1")

    def computing(computes):
        yield call("index_put", [x, [index], x[0]], [unused("float16", 2, 2)], accumulate=computes)
        mode = "downgrade_in_infer" if computes else "upscale_in_train"
        results = [unused("float16", 2, 2), unused("uint8", 2, 2)]
        yield call(
            "dropout", [x, None, Constant(0.1, "float32")], results, is_test=True, mode=mode, seed=0, fix_seed=False
        )

    yield from (model.left_alone() for model in (*writing(0.5), *computing(False)))
    yield from (model.reports(Code.RESULTS_DIFFER).left_alone() for model in (*writing(1.7), *computing(True)))

    results = [unused("int8", 2, 2), unused("float16", 2)]
    quantised = call("weight_quantize", [x], results, algo="weight_only_int8", arch=80, group_size=-1)
    yield quantised.reports(Code.RESULTS_DIFFER).left_alone()


def next_floats():
    """Only the neighbours of infinity differ by more than the tolerance."""
    column, row = np.float32([[np.inf], [-np.inf]]), np.float32([0, np.inf, -np.inf])
    answer = np.nextafter(column, row)
    yield call("nextafter", [column, row], [answer])
    yield call("nextafter", [Dynamic(column), Dynamic(row)], [Dynamic(answer, (0, 1))])
    yield call("nextafter", [row, row], [row]).left_alone()
    by_number = call("nextafter", [row, row[0]], [np.nextafter(row, row[0])])
    yield by_number
    yield by_number.upgraded().reports(Code.RESULTS_DIFFER).left_alone()


def steps():
    row, rows = np.float32([-2, 0, 3]), np.float32([[5, -1, 0], [0, 7, -4]])
    yield call("heaviside", [row, rows], [np.heaviside(row, rows)])
    yield call("heaviside", [row, rows], [np.heaviside(rows, row)]).upgraded()
    yield call("heaviside", [rows, row], [np.heaviside(rows, row)]).left_alone()


def best_paths():
    def decoded(tags, *, has_ends=False):
        potentials, transitions = np.zeros((1, 3, tags), "float32"), np.full((tags, tags), -9, "float32")
        potentials[0, [0, 1, 2], [1, 0, 1]] = 2
        operands = [Dynamic(potentials, (0, 1)), transitions, np.array([3])]
        results = [np.float32([-12]), np.array([[1, 0, 1]])]
        return call("viterbi_decode", operands, results, include_bos_eos_tag=has_ends)

    yield decoded(2)
    yield decoded(3).left_alone()
    yield decoded(2, has_ends=True).reports(Code.NO_REWRITE)


def exclusive_sums():
    x = np.int8([1, 2, 3])
    exclusive = call("cumsum", [x, Constant(0)], [x], flatten=False, exclusive=True, reverse=False)
    yield exclusive.reports(Code.NO_REWRITE)


FAMILIES = (
    traces, hardshrinks, least_squares, integer_means, median_indices, corrected_kernels, sums_of_halves,
    float16_constants, next_floats, steps, best_paths, exclusive_sums,
)  # fmt: skip
