"""Run a program with NumPy as a given release would, and hold every result against its declared type."""

import numpy as np

from pirlib import VectorType
from tests.pirlib.rewrites.kernels import kernels_of


def evaluate(program, feed, release):
    """Return the fetched arrays, in the order of the program."""
    fetched = []
    kernels = kernels_of(release)
    values = {0: None}  # Id 0 is an operand that was left out.

    def bind(declared, arrays, owner):
        for value, array in zip(declared, arrays, strict=True):
            is_list = isinstance(value.type, VectorType)
            values[value.id] = array if is_list else as_declared(np.asarray(array), value.type, owner)

    def run_block(block):
        for op in block.ops:
            results = run_operator(op, [values[operand.id] for operand in op.operands])
            # A kernel may leave out what serves only gradients, and a yield has no results.
            bind(op.results[: len(results)], results[: len(op.results)], op)
        return results

    def run_operator(op, operands):
        attributes = {name: attribute.unwrap() for name, attribute in op.attributes.items()}
        match op.name.removeprefix("pd_op."):
            case "data" | "builtin.parameter":
                return [feed[attributes.get("name") or attributes["parameter_name"]]]
            case "fetch" | "cf.yield":
                fetched.extend(operands if op.results else ())
                return operands
            case "if":
                return run_block(list(op.blocks())[not operands[0]])
            case "while":
                return run_loop(op, *operands)
            case name:
                results = kernels[name](*operands, **attributes)
                return results if isinstance(results, tuple) else [results]

    def run_loop(op, goes_on, *carried):
        (body,) = op.blocks()
        while goes_on:
            bind(body.args, carried, op)
            goes_on, *carried = run_block(body)
        return carried

    with np.errstate(all="ignore"):
        run_block(program.block)
    return fetched


def as_declared(array, type, owner):
    """Paddle picks kernels and plans memory by the declared types, so a wrong one is a fault even if unused."""
    message = f"{owner.name} declares {type} and gives {array.dtype}{list(array.shape)}"
    assert (array.dtype.name, array.ndim) == (type.dtype.value, len(type.shape)), message
    assert all(declared in (-1, size) for declared, size in zip(type.shape, array.shape, strict=True)), message
    return array
