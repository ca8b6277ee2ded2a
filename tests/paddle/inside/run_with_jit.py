"""Runs in Paddle's interpreter. Usage: run_with_jit.py FOLDER...

Prints the name of each case that `jit.load` does not serve with the outputs of its `io.npz`, in their order.
"""

import os
import sys
from pathlib import Path

import numpy as np
import paddle


def check(folder):
    io = np.load(folder / "io.npz")
    inputs = [paddle.to_tensor(io[name]) for name in io.files if name.startswith("in_")]
    outputs = paddle.utils.flatten(paddle.jit.load(str(folder / "inference"))(*inputs))
    assert len(inputs) + len(outputs) == len(io.files)
    for index, output in enumerate(outputs):
        np.testing.assert_allclose(output.numpy(), io[f"out_{index}"], rtol=1e-4, atol=1e-5, strict=True)


if __name__ == "__main__":
    for each in map(Path, sys.argv[1:]):
        if os.fork() == 0:  # Loading can crash.
            check(each)
            os._exit(0)
        if os.wait()[1]:
            print(each.name, flush=True)
