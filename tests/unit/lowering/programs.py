"""Programs of one formula, and what becomes of them for a target."""

import numpy as np

import pirlib
from pirlib import DataType, Program, TensorType
from pirlib.model.stages import adapt, load
from pirlib.patch.catalog import shipped_catalog
from pirlib.rewriting.builder import Builder
from tests.unit.rewrites.evaluator import evaluate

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
