"""A registry of 400 real architectures with 4 GB of weights, against Paddle's own load and save, and against `cp`."""

import math
import operator
import os
import shutil
import statistics
import struct
import subprocess
import time
from pathlib import Path

import pirlib
from pirlib.serde.weights import stored_parameters
from tests.benchmarks import fleets
from tests.paddle.harness import paddle_python
from tests.support import PIRFLEET

ROUNDS = 5
REST = 6
"""Seconds. For five after files were deleted, ext4 is slow to make new ones."""
MIX = "squeezenet1_1", "shufflenet_v2_x1_0", "squeezenet1_1", "shufflenet_v2_x1_0", "mobilenet_v3_large"
LOAD_AND_SAVE = """
import sys, paddle
paddle.enable_static()
executor = paddle.static.Executor(paddle.CPUPlace())
for number, path in enumerate(sys.argv[2:]):
    with paddle.static.scope_guard(paddle.static.Scope()):
        program, _, fetches = paddle.static.load_inference_model(path.removesuffix(".json"), executor)
        feeds = [op.result(0) for op in program.global_block().ops if op.name() == "pd_op.data"]
        paddle.static.save_inference_model(f"{sys.argv[1]}/{number}/inference", feeds, fetches, executor, program=program)
"""


def varint(number):
    return bytes([number & 0x7F | 0x80]) + varint(number >> 7) if number > 0x7F else bytes([number])


def weights_for(program):
    records = []
    for _, type, _ in stored_parameters(pirlib.loads(program).walk()):
        descriptor = b"\x08" + varint(type.dtype.weights_code) + b"".join(b"\x10" + varint(n) for n in type.shape)
        data = b"\x3d" * (math.prod(type.shape) * type.dtype.itemsize)
        records += [struct.pack("<IQIi", 0, 0, 0, len(descriptor)), descriptor, data]
    return b"".join(records)


def seconds(*commands):
    """They run side by side, on a disk at rest."""
    os.sync()
    time.sleep(REST)
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    processes = [subprocess.Popen(command, **quiet) for command in commands]
    assert {process.wait() for process in processes} == {0}
    return time.perf_counter() - began


def write_registry(folder):
    programs = {f"{name}-{number}": fleets.architectures()[name] for number, name in enumerate(MIX)}
    if own := os.environ.get("REGISTRY_MODEL"):
        programs = {"own": Path(own).read_bytes()}
    paths = fleets.write_fleet(folder, programs, 400)
    weights = list(map(weights_for, programs.values()))
    for number, path in enumerate(paths):
        path.with_suffix(".pdiparams").write_bytes(weights[number % len(weights)])
    return paths


def link_if_weights(source, copy):
    (os.link if source.endswith(".pdiparams") else shutil.copy)(source, copy)


def one_round(scratch, paths):
    source, out = scratch / "in", scratch / "out"

    def convert(*places):
        return seconds([PIRFLEET, "convert", *places, "--workers=2", "--report", scratch / "report"])

    # These come before all that write the weights, since a virtual disk is slow to sync for a while after that.
    taken = {"with --link": convert(source, out, "--link")}
    shutil.rmtree(out)
    shutil.copytree(source, out, copy_function=link_if_weights)
    taken["in place"] = convert(out, "--in-place")
    shutil.rmtree(out)
    python = paddle_python("3.3.1")
    taken["Paddle"] = seconds(*([python, "-c", LOAD_AND_SAVE, out / str(half), *paths[half::2]] for half in (0, 1)))
    shutil.rmtree(out)
    taken["`cp -r`"] = seconds(["cp", "-r", source, out])
    shutil.rmtree(out)
    taken["a first run"], taken["a rerun"] = convert(source, out), convert(source, out)
    shutil.rmtree(out)
    taken["a first run, less start-up"] = taken["a first run"] - convert(scratch / "two", out)
    shutil.rmtree(out)
    return taken


def registry(scratch):
    """The machine's speed drifts, so each ratio is taken within a round."""
    paths = write_registry(scratch / "in")
    fleets.write_small_fleet(scratch / "two", 2)
    rounds = [one_round(scratch, paths) for _ in range(ROUNDS)]

    def compared(ours, theirs, ratio, unit):
        mine, other = (statistics.median(taken[name] for taken in rounds) for name in (ours, theirs))
        ratios = sorted(ratio(taken[ours], taken[theirs]) for taken in rounds)
        spread = f"{statistics.median(ratios):.1f}x {unit} ({ratios[0]:.1f} to {ratios[-1]:.1f})"
        return f"400 models, {ours}", f"{mine:.1f} s", f"{theirs} {other:.1f} s", spread

    for ours in "a first run", "a rerun", "with --link", "in place":
        yield compared(ours, "Paddle", lambda mine, other: other / mine, "faster")
    yield compared("a first run, less start-up", "`cp -r`", operator.truediv, "the time")


BENCHMARKS = {"registry": registry}
