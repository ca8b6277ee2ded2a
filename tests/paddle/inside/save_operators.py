"""Runs in Paddle's interpreter. Usage: save_operators.py FOLDER [OPERATOR ...]

Saves the variants of every case in `operator_cases`, or of these operators, with the outputs that the saved file gives
here. A variant has the same name and inputs in every release. One that this release cannot run is named, and left out.
"""

import collections
import dataclasses
import itertools
import os
import shutil
import signal
import sys
import zlib
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import paddle
from operator_cases import CASES
from operator_cases.arguments import DTYPE, Choice, Input, N, ordinary
from paddle.base import core

DTYPES = ("float32", "int32", "float64", "int64", "float16", "bfloat16", "complex64", "uint8", "int8", "bool")
WITH_ALL_CHOICES = ("float32", "int32")
CHOICES_OF_OTHER_DTYPES = 3
SIZES = (37, 3)
EXTREME_SIZES = (("float32", 1), ("float32", 700), ("float16", 700), ("bfloat16", 700))
EDGE_VALUES = (np.nan, np.inf, -np.inf, -0.0)
SECONDS_PER_VARIANT = 10
SEED = 2024  # Whoever runs a saved model seeds Paddle with the same number.
KERNELS = core._get_registered_phi_kernels("function")

Variant = collections.namedtuple("Variant", "name case arguments dtype size has_edge_values", defaults=[False])


def with_in_place_twins(cases):
    for case in cases:
        yield case
        has_operand = not case.call and isinstance(case.arguments[0], Input | Choice)
        if has_operand and hasattr(core.pir.ops, f"{case.operator}_"):
            yield dataclasses.replace(case, operator=f"{case.operator}_")


def dtypes_of(case):
    keys = [key for key in KERNELS.get(case.operator.rstrip("_"), []) if key.startswith("(CPU")]
    known = case.dtypes.split() or [key.rstrip(")").split()[-1] for key in keys] or DTYPES[:4]
    return [dtype for dtype in DTYPES if dtype in known]


def combinations_of(case):
    return list(itertools.product(*(a.options if isinstance(a, Choice) else [a] for a in case.arguments)))


def variants_of(case, number):
    """Two dtypes get every combination of the choices, and the others a few. The sizes take turns."""
    combinations = combinations_of(case)
    for dtype in dtypes_of(case):
        random = generator(f"{case.operator}{number}{dtype}")
        count = len(combinations) if dtype in WITH_ALL_CHOICES else CHOICES_OF_OTHER_DTYPES
        chosen = random.permutation(len(combinations))[:count].tolist()
        if len(chosen) == 1 and dtype in WITH_ALL_CHOICES:
            chosen *= len(SIZES)
        for index, size in zip(chosen, itertools.cycle(SIZES)):
            yield Variant(f"{case.operator}-{number}-{index}-{dtype}-{size}", case, combinations[index], dtype, size)


def extremes_of(case, number):
    """One variant for each extreme size, and a few with NaNs and infinities among their ordinary values."""
    random = generator(f"{case.operator}{number}")
    combinations = combinations_of(case)
    for turn, index in enumerate(random.permutation(len(combinations))[:CHOICES_OF_OTHER_DTYPES].tolist()):
        arguments = combinations[index]
        inputs = [argument for argument in arguments if isinstance(argument, Input)]
        name = f"{case.operator}-{number}-{index}"
        if turn == 0 and any(N in given.shape for given in inputs):
            for dtype, size in EXTREME_SIZES:
                if dtype in dtypes_of(case):
                    yield Variant(f"{name}-{dtype}-{size}", case, arguments, dtype, size)
        if "float32" in dtypes_of(case) and any(given.draw is ordinary for given in inputs):
            yield Variant(f"{name}-float32-with_nan", case, arguments, "float32", SIZES[0], has_edge_values=True)


def generator(name):
    return np.random.default_rng(zlib.crc32(name.encode()))


def drawn(argument, variant, random):
    shape = tuple(variant.size if size == N else size for size in argument.shape)
    dtype = argument.dtype or variant.dtype
    numbers = np.asarray(argument.draw(random, shape))
    if variant.has_edge_values and argument.draw is ordinary:
        numbers = np.where(random.random(shape) < 0.2, random.choice(EDGE_VALUES, shape), numbers)
    if dtype == "complex64":
        numbers = numbers + 0.5j * argument.draw(random, shape)
    elif dtype == "bfloat16":  # Paddle takes its bits as uint16.
        return np.asarray(numbers.astype("float32").view("uint32") >> 16, "uint16")
    elif dtype == "bool":
        numbers = numbers > 0
    elif dtype == "uint8":
        numbers = abs(numbers)
    return np.asarray(numbers, dtype)


def flattened(results):
    if isinstance(results, list | tuple):
        return [tensor for result in results for tensor in flattened(result)]
    return [results] if isinstance(results, paddle.pir.Value) and results.initialized() else []


def build(variant):
    """Add the variant to the current program. Return its feeds with their arrays, and its results."""
    random = generator(variant.name)
    feeds = []

    def realised(argument):
        if isinstance(argument, list):
            return [realised(member) for member in argument]
        if isinstance(argument, Input):
            array = drawn(argument, variant, random)
            feeds.append((paddle.static.data(f"x{len(feeds)}", array.shape, array.dtype.name), array))
            return feeds[-1][0]
        return getattr(paddle, variant.dtype) if argument is DTYPE else argument

    call = variant.case.call or getattr(core.pir.ops, variant.case.operator)
    results = call(*map(realised, variant.arguments))
    return feeds, flattened(results)[: variant.case.results]


def save(variant, folder):
    program = paddle.static.Program()
    with paddle.static.program_guard(program, paddle.static.Program()):
        feeds, results = build(variant)
    arrays = {feed.name: array for feed, array in feeds}
    prefix = str(folder / "inference")
    executor = paddle.static.Executor(paddle.CPUPlace())
    with paddle.static.scope_guard(paddle.static.Scope()):
        paddle.static.save_inference_model(prefix, [feed for feed, _ in feeds], results, executor, program=program)
        if variant.case.is_training:
            clear_is_test(folder / "inference.json")
        loaded, names, fetches = paddle.static.load_inference_model(prefix, executor)
        paddle.seed(SEED)
        outputs = executor.run(loaded, {name: arrays[name].copy() for name in names}, fetches, return_numpy=False)
        expected = {f"out_{index}": np.array(output) for index, output in enumerate(outputs)}
    np.savez(folder / "io.npz", **{f"in_{name}": arrays[name] for name in names}, **expected)


def clear_is_test(path):
    path.write_text(path.read_text().replace('"D":true},"N":"is_test"', '"D":false},"N":"is_test"'))


def skip(variant, root, reason):
    shutil.rmtree(root / variant.name, ignore_errors=True)
    print("skipped", variant.name, " ".join(str(reason).split())[-300:], sep="\t", flush=True)


def save_in_fork(variants, root):
    """Return the variants that are left after a crash."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        for variant in variants:
            os.write(writer, b".")
            signal.alarm(SECONDS_PER_VARIANT)
            try:
                save(variant, root / variant.name)
            except Exception as error:  # Paddle raises every kind for what a release does not take.
                skip(variant, root, error)
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        started = len(pipe.read())
    if os.waitpid(child, 0)[1]:
        skip(variants[started - 1], root, "Paddle crashed")
    return variants[started:]


def main(folder, *operators):
    paddle.enable_static()
    paddle.disable_signal_handler()
    numbers = collections.defaultdict(itertools.count)
    for case in with_in_place_twins(CASES):
        if not operators or case.operator in operators:
            number = next(numbers[case.operator])
            variants = [*variants_of(case, number), *extremes_of(case, number)]
            while variants:
                variants = save_in_fork(variants, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
