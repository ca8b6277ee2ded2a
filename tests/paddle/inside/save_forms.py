"""Runs in Paddle's interpreter. Usage: save_forms.py FOLDER FIRST_SEED COUNT [DTYPE [NAME...]]

Saves each operator that a consumer reads, or that we decompose, COUNT times with attributes, ranks and dynamic axes
drawn at random, and with the executor's outputs. A consumer seldom lacks an operator; it mistakes one of its forms.
The DTYPE `embedded` is float32, with the operator between layers that a predictor fuses or gives to oneDNN.
"""

import os
import shutil
import signal
import sys
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import paddle as P  # noqa: N812
from drawn_operands import case, into_onednn, maybe, rng, x
from operator_forms import FORMS


def save(form, seed, dtype, folder):
    rng.seed(seed)
    np.random.seed(rng.getrandbits(32))
    P.seed(0)
    is_embedded = dtype == "embedded"
    case.update(
        feed={}, inputs=[], dtype="float32" if is_embedded else dtype, is_dynamic=maybe(), is_embedded=is_embedded
    )
    program, startup = P.static.Program(), P.static.Program()
    with P.static.program_guard(program, startup):
        results = list(map(into_onednn, P.utils.flatten(form())))
        if not case["inputs"]:  # An export needs an input.
            results.append(-x(2, dtype="float32"))
    executor = P.static.Executor(P.CPUPlace())
    executor.run(startup)
    P.static.save_inference_model(str(folder / "inference"), case["inputs"], results, executor, program=program)
    program, _, fetches = P.static.load_inference_model(str(folder / "inference"), executor)
    outputs = executor.run(program, feed=case["feed"], fetch_list=fetches)
    if all(output.size and np.isfinite(output).all() for output in outputs):
        feed = {f"in_{name}": data for name, data in case["feed"].items()}
        np.savez(folder / "io.npz", **feed, **{f"out_{i}": output for i, output in enumerate(outputs)})


def main(folder, first, count, dtype="float32", *names):
    P.enable_static()
    for name in names or FORMS:
        for seed in range(int(first), int(first) + int(count)):
            case_folder = Path(folder, f"{name}-{dtype}-{seed}")
            if os.fork() == 0:  # Not every draw fits together, and some crash or hang Paddle.
                try:
                    signal.alarm(20)
                    save(FORMS[name], f"{name} {seed}", dtype, case_folder)
                finally:
                    os._exit(0)
            os.wait()
            if not (case_folder / "io.npz").exists():
                shutil.rmtree(case_folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
