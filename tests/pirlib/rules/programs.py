"""Programs of one formula, and what becomes of them for a target."""

from typing import NamedTuple

import numpy as np

import pirlib
from pirlib import DataType, Program, TensorType, VectorType
from pirlib.model.stages import adapt, load
from pirlib.patch.catalog import shipped_catalog
from pirlib.rewriting.builder import Builder
from tests.pirlib.rewrites.evaluator import evaluate

CATALOG = shipped_catalog()


def program_for(formula, *arrays, dynamic=()):
    """Build what 3.0.0 would save. `formula` takes a tensor for each array, and gives one or a list."""
    builder = Builder(CATALOG.releases.oldest)
    inputs = []
    for index, array in enumerate(arrays):
        dtype = DataType(array.dtype.name)
        shape = tuple(-1 if axis in dynamic else size for axis, size in enumerate(array.shape))
        inputs += builder.emit_many(
            "data", [], [TensorType.of(dtype, shape)], name=f"x{index}", shape=shape, dtype=dtype
        )
    results = formula(*inputs)
    for column, result in enumerate(results if isinstance(results, list) else [results]):
        builder.fetch(result, f"y{column}", column)
    return pirlib.dumps(Program.of(builder.ops, version=1))


def lowered(data, target):
    """Return the program as it is before any translation, and the findings."""
    model = load(data, None, CATALOG, None)
    findings = adapt(model, CATALOG.releases.target(target)).findings
    return model.editor.program, findings


def results_for(target, formula, *arrays, dynamic=()):
    """Evaluate the lowered program, which must differ from the original and have no finding."""
    data = program_for(formula, *arrays, dynamic=dynamic)
    program, findings = lowered(data, target)
    assert (findings, pirlib.dumps(program) == data) == ([], False)
    return evaluate(program, {f"x{index}": array for index, array in enumerate(arrays)}, "3.0.0")


def drawn(*shape, dtype="float32"):
    return np.random.default_rng(0).uniform(-3, 3, shape).astype(dtype)


class Number(NamedTuple):
    """A constant operand of one element."""

    value: float
    dtype: str = "float32"


class Open(NamedTuple):
    """An input whose sizes are not declared."""

    array: np.ndarray
    axes: tuple[int, ...] | None = None


def type_of(array):
    if isinstance(array, Open):
        sizes = [size if array.axes and axis not in array.axes else -1 for axis, size in enumerate(array.array.shape)]
        return TensorType.of(DataType(array.array.dtype.name), tuple(sizes))
    if isinstance(array, list):
        return VectorType(tuple(map(type_of, array)))
    return TensorType.of(DataType(np.asarray(array).dtype.name), np.shape(array))


def one_call(operator, operands, *results, **attributes):
    """Return a program of one operator, and its feed. Arrays are inputs, lists integers, and tuples lists of tensors.

    The `results` give the types of those that are fetched.
    """
    builder, feed = Builder(CATALOG.releases.oldest), {}

    def operand(given):
        match given:
            case None:
                return None
            case Number(value, dtype):
                return builder.constant(value, DataType(dtype), (1,), on_cpu=True)
            case list():
                return builder.integers(given)
            case Open() | np.ndarray() | np.generic():
                name, type = f"x{len(feed)}", type_of(given)
                feed[name] = given.array if isinstance(given, Open) else np.asarray(given)
                return builder.emit("data", [], type.dtype, type.shape, name=name, shape=type.shape, dtype=type.dtype)
        return builder.combine(list(map(operand, given)))

    slots = builder.release.signatures[f"pd_op.{operator}"].outputs[len(results) :]
    spare = [type_of([results[0]] if slot.type == "tensor[]" else results[0]) for slot in slots]
    given = builder.emit_many(operator, list(map(operand, operands)), [*map(type_of, results), *spare], **attributes)
    fetched = [y for x in given[: len(results)] for y in (builder.split(x) if isinstance(x.type, VectorType) else [x])]
    for column, result in enumerate(fetched):
        builder.fetch(result, f"y{column}", column)
    return pirlib.dumps(Program.of(builder.ops, version=1)), feed
