"""Runs in Paddle's interpreter. Usage: judge.py CHECK ANSWERS.json < PATHS_OF_PROGRAMS

Paddle can crash or hang on a file, so the checks run in a forked child that is replaced when it dies.
"""

import json
import os
import signal
import sys
from functools import partial
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import paddle

TOLERANCES = {"float16": (1e-2, 1e-3), "float32": (1e-4, 1e-5), "complex64": (1e-4, 1e-5), "float64": (1e-10, 1e-12)}
SECONDS_PER_MODEL = 15


def load(path):
    program = paddle.pir.Program()
    paddle.base.core.deserialize_pir_program(str(path), program)
    return program


def verify(path):
    paddle.pir.PassManager().run(load(path))
    return "ok"


def compared(path, compute):
    with np.load(path.with_name("io.npz")) as io:
        feed = {name.removeprefix("in_"): io[name] for name in io.files if name.startswith("in_")}
        wanted = [io[f"out_{index}"] for index in range(len(io.files) - len(feed))]
    paddle.seed(2024)
    for index, (got, want) in enumerate(zip(map(np.array, compute(feed)), wanted, strict=True)):
        if (got.shape, got.dtype) != (want.shape, want.dtype):
            return f"differs: output {index} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
        tolerance = TOLERANCES.get(want.dtype.name)
        if not (np.allclose(got, want, *tolerance, equal_nan=True) if tolerance else np.array_equal(got, want)):
            return f"differs: output {index} is {got.ravel()[:8]}, not {want.ravel()[:8]}"
    return "ok"


def run(path):
    verify(path)
    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    with paddle.static.scope_guard(paddle.static.Scope()):
        program, _, fetches = paddle.static.load_inference_model(str(path.with_suffix("")), executor)
        # Paddle refuses to convert a result that carries LoD, so NumPy does.
        return compared(path, lambda feed: executor.run(program, feed=feed, fetch_list=fetches, return_numpy=False))


def predict(path, workarounds=False):
    weights = path.with_suffix(".pdiparams")
    config = paddle.inference.Config(str(path), str(weights) if weights.exists() else "")
    if workarounds:
        config.disable_mkldnn()
        config.delete_pass("constant_folding_pass")
    predictor = paddle.inference.create_predictor(config)

    def serve(feed):
        for name, value in feed.items():
            predictor.get_input_handle(name).copy_from_cpu(value)
        predictor.run()

    def compute(feed):
        # A server has answered other requests before, and they must leave no trace.
        serve({name: np.array(np.flip(value), order="C") for name, value in feed.items()})
        serve(feed)
        return [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]

    return compared(path, compute)


CHECKS = {
    "verify": verify,
    "text": lambda path: str(load(path)),
    "run": run,
    "predict": predict,
    "predict-with-workarounds": partial(predict, workarounds=True),
}


def in_child(check, paths):
    """Return the verdicts on the first few paths: all, or those up to the one that killed the child."""
    read, write = os.pipe()
    if (pid := os.fork()) == 0:
        with os.fdopen(write, "w", buffering=1) as pipe:
            for path in paths:
                signal.alarm(SECONDS_PER_MODEL)
                try:
                    verdict = check(path)
                except Exception as error:
                    verdict = f"error: {' '.join(str(error).split())[-300:]}"
                print(json.dumps(verdict), file=pipe)
        os._exit(0)
    os.close(write)
    with os.fdopen(read) as pipe:
        verdicts = list(map(json.loads, pipe))
    status = os.waitpid(pid, 0)[1]
    return verdicts + [f"crash: signal {os.WTERMSIG(status)}"] * os.WIFSIGNALED(status)


def main(check, answers):
    paddle.disable_signal_handler()
    paths, verdicts = list(map(Path, sys.stdin.read().splitlines())), []
    while len(verdicts) < len(paths):
        verdicts += in_child(CHECKS[check], paths[len(verdicts) :][:100]) or ["crash: exit"]
    Path(answers).write_text(json.dumps(verdicts))


if __name__ == "__main__":
    main(*sys.argv[1:])
