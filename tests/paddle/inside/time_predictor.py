"""Runs in Paddle's interpreter. Usage: time_predictor.py PROGRAM THREADS [--no-onednn]

Answers one request for each line of input, and prints its seconds on the clock.
A dynamic batch is 1, and any other dynamic axis is 640.
"""

import os
import sys
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = sys.argv[2]

import numpy as np
import paddle


def input_shapes(path):
    program = paddle.pir.Program()
    paddle.base.core.deserialize_pir_program(path, program)
    return {op.attrs()["name"]: op.result(0).shape for op in program.global_block().ops if op.name() == "pd_op.data"}


def main(program, threads, *flags):
    config = paddle.inference.Config(program, str(Path(program).with_suffix(".pdiparams")))
    config.set_cpu_math_library_num_threads(int(threads))
    if "--no-onednn" in flags:
        config.disable_mkldnn()
    predictor = paddle.inference.create_predictor(config)
    random = np.random.default_rng(0)
    feed = {}
    for name, declared in input_shapes(program).items():
        shape = [size if size > 0 else 640 if axis else 1 for axis, size in enumerate(declared)]
        feed[name] = random.standard_normal(shape, "float32")
    for _ in sys.stdin:
        start = time.perf_counter()
        for name, value in feed.items():
            predictor.get_input_handle(name).copy_from_cpu(value)
        predictor.run()
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
