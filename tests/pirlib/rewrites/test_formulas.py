"""The shared formulas that change only a shape. No patch reaches them, so they are built on their own."""

import numpy as np
import pytest

import pirlib
from pirlib import DataType, Place
from pirlib.rewriting.builder import Builder
from pirlib.rewriting.formulas import flattened, sizes_of, squeezed, unsqueezed
from pirlib.targets.releases import shipped_releases
from tests.pirlib.rewrites.evaluator import evaluate
from tests.pirlib.rewrites.models import normal

X = normal(2, 1, 3, 4)
DECLARED = (-1, 1, 3, 4)


@pytest.mark.parametrize(
    ("formula", "answer", "shape"),
    [
        (lambda x: sizes_of(x, [3, 0]), np.array([4, 2]), (2,)),
        (lambda x: squeezed(x, [1]), X[:, 0], (-1, 3, 4)),
        (lambda x: unsqueezed(x, [0, 5]), X[None, ..., None], (1, -1, 1, 3, 4, 1)),
        (lambda x: flattened(x, 1, 2), X.reshape(2, 3, 4), (-1, 3, 4)),
        (lambda x: flattened(x, 2, 3), X.reshape(2, 1, 12), (-1, 1, 12)),
        (lambda x: flattened(x, 0, 2), X.reshape(6, 4), (-1, 4)),
        (lambda x: flattened(x, 2, 2), X, DECLARED),
    ],
)
def test_a_formula_gives_numpys_answer_and_declares_what_is_known(formula, answer, shape):
    builder = Builder(shipped_releases().oldest)
    float32 = DataType.FLOAT32
    y = formula(builder.emit("data", [], float32, DECLARED, name="x", shape=DECLARED, dtype=float32, place=Place()))
    builder.emit("fetch", [y], y.dtype, y.shape, name="y", col=0)

    (result,) = evaluate(pirlib.Program.of(builder.ops), {"x": X}, "3.0.0")

    np.testing.assert_array_equal(result, answer, strict=True)
    assert y.shape == shape
