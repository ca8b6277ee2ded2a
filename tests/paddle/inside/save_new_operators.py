"""Runs in Paddle 3.3.1. Usage: save_new_operators.py FOLDER

Saves models of new operators in nested blocks and with dynamic shapes. Their expected outputs come from NumPy.
"""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import _C_ops

RANDOM = np.random.default_rng(7)
ROWS, MATRIX, ROW = (RANDOM.normal(size=shape).astype("float32") for shape in ((3, 4, 5), (5, 5), (5,)))


def in_branch(body):
    return lambda x, *rest: paddle.static.nn.cond(x.max() > 0, lambda: body(x, *rest), lambda: body(x * 2, *rest))


def twice_in_loop(body):
    def loop(x, *rest):
        start = [paddle.zeros([1], "int64"), x]
        return paddle.static.nn.while_loop(lambda i, _: i < 2, lambda i, y: [i + 1, body(y, *rest)], start)[1]

    return loop


def cases():
    return {
        "range_of_integers": (
            lambda x: [paddle.range(7, -2, -3, dtype="int64"), paddle.range(0, 7, 2, dtype="int32"), -x],
            [ROW],
            [np.array([7, 4, 1, -2]), np.array([0, 2, 4, 6], "int32"), -ROW],
        ),
        "linear_in_loop": (
            twice_in_loop(lambda x, w, b: _C_ops.linear_v2(x, w, b, False)),
            [ROWS, MATRIX, ROW],
            [(ROWS @ MATRIX + ROW) @ MATRIX + ROW],
        ),
        "std_in_branch": (in_branch(lambda x: _C_ops.std(x, [0], False, True, 1.0)), [ROWS], [ROWS.std(0, ddof=1)]),
        "median_in_branch": (in_branch(lambda x: paddle.median(x, 0)), [ROWS], [np.median(ROWS, 0)]),
    }


def save(folder, model, inputs, outputs):
    program = paddle.static.Program()
    with paddle.static.program_guard(program, paddle.static.Program()):
        # The batch axis is dynamic.
        feeds = [paddle.static.data(f"x{i}", [-1, *x.shape[1:]] if i == 0 else x.shape) for i, x in enumerate(inputs)]
        results = model(*feeds)
    fetches = list(results) if isinstance(results, list | tuple) else [results]
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model(str(folder / "inference"), feeds, fetches, executor, program=program)
    arrays = {f"in_x{i}": x for i, x in enumerate(inputs)} | {f"out_{i}": y for i, y in enumerate(outputs)}
    np.savez(folder / "io.npz", **arrays)


if __name__ == "__main__":
    planned = cases()
    paddle.enable_static()
    for name, case in planned.items():
        save(Path(sys.argv[1], name), *case)
