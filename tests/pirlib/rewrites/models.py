"""Small models with known answers: one operator built by hand, or a model that real Paddle saved and ran."""

from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

import pirlib
from pirlib import Attribute, AttrKind, DataType, Operand, Operation, Place, TensorType, Value, VectorType
from tests.support import CORPUS, saved

FILE_VERSIONS = {"3.0.0b2": 1, "3.0.0": 1, "3.1.0": 2, "3.1.1": 2, "3.2.0": 3, "3.2.2": 3, "3.3.0": 4, "3.3.1": 4}
KINDS = {
    bool: AttrKind.BOOL,
    int: AttrKind.I32,
    float: AttrKind.F64,
    str: AttrKind.STR,
    tuple: AttrKind.INTARRAY,
    DataType: AttrKind.DTYPE,
    Place: AttrKind.PLACE,
}


@dataclass(frozen=True)
class Model:
    """A program, what it gives for `feed`, and what converting it must report."""

    name: str
    data: bytes
    feed: dict
    answers: list
    source: str
    target: str = "3.0.0"
    findings: tuple = ()
    keeps_operators: bool = False

    def upgraded(self):
        """The same program as 3.0.0 saves it, on its way to 3.3.1."""
        return self.between("3.0.0", "3.3.1")

    def between(self, source, target):
        program = pirlib.loads(self.data)
        program.version = FILE_VERSIONS[source]
        return replace(self, data=pirlib.dumps(program), source=source, target=target)

    def reports(self, *findings):
        """The conversion warns or refuses, so the answers are not promised."""
        return replace(self, findings=findings, answers=[])

    def left_alone(self):
        return replace(self, keeps_operators=True)

    def convert(self):
        return pirlib.convert(self.data, source=self.source, to=self.target, runtime="executor", exact=False)


def findings_of(outcome):
    """The codes, each once. Hazards of the predictor are no rewrite's business."""
    return tuple(dict.fromkeys(d.code for d in outcome.diagnostics if not d.code.startswith("predictor-")))


class Dynamic(NamedTuple):
    """An array whose declared type leaves these sizes open."""

    array: np.ndarray
    axes: tuple = (0,)


class Constant(NamedTuple):
    """An operand that a `full` gives, not a feed."""

    value: float
    dtype: str = "int32"


def normal(*shape, dtype="float32"):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def unused(dtype, *shape):
    """A result that nothing reads."""
    return TensorType.of(DataType(dtype), shape)


def from_corpus(case):
    source = case.split("/")[0]
    with np.load(CORPUS / case / "io.npz") as io:
        feed = {name.removeprefix("in_"): io[name] for name in io.files if name.startswith("in_")}
        answers = [io[f"out_{index}"] for index in range(len(io.files) - len(feed))]
    return Model(case, saved(case), feed, answers, source, "3.3.1" if source == "3.0.0" else "3.0.0")


def call(operator, inputs, outputs, /, **attributes):
    """Build a model of one operator, as 3.3.1 saves it. An input of None is left out, and a list is a vec."""
    ops, feed, answers = [], {}, []
    ids = count(1)

    def add(name, operands, types, /, **attributes):
        results = [Value.of(next(ids), type) for type in types]
        typed = {name: attribute(value) for name, value in attributes.items()}
        ops.append(Operation.of(f"pd_op.{name}", operands, results, typed))
        return results

    def operand(given):
        if given is None:
            return Operand(0)
        if isinstance(given, list):
            members = [operand(member) for member in given]
            vector = Value.of(next(ids), VectorType(tuple(member.type for member in members)))
            ops.append(Operation.of("builtin.combine", members, [vector]))
            return vector
        if isinstance(given, Constant):
            type = unused(given.dtype, 1)
            return add("full", [], [type], shape=(1,), value=float(given.value), dtype=type.dtype, place=Place(1))[0]
        name, type = f"x{len(feed)}", type_of(given)
        feed[name] = array_of(given)
        return add("data", [], [type], name=name, shape=type.shape, dtype=type.dtype, place=Place())[0]

    results = add(operator, [operand(given) for given in inputs], map(type_of, outputs), **attributes)
    for result, output in zip(results, outputs, strict=True):
        if not isinstance(output, TensorType):
            add("fetch", [result], [result.type], name=f"y{len(answers)}", col=len(answers))
            answers.append(array_of(output))
    return Model(operator, pirlib.dumps(pirlib.Program.of(ops, version=4)), feed, answers, "3.3.1")


def attribute(value):
    """A list is an array of int32; any other kind of array is given as an `Attribute`."""
    if isinstance(value, list):
        return Attribute.array(AttrKind.I32, value)
    return value if isinstance(value, Attribute) else Attribute(KINDS[type(value)], value)


def array_of(given):
    return np.asarray(given.array if isinstance(given, Dynamic) else given)


def type_of(given):
    if isinstance(given, TensorType):
        return given
    array = array_of(given)
    open_axes = given.axes if isinstance(given, Dynamic) else ()
    shape = tuple(-1 if axis in open_axes else size for axis, size in enumerate(array.shape))
    return TensorType.of(DataType(array.dtype.name), shape)
