"""Inputs for the benchmarks. No two programs are alike, so no cache can hold a whole one."""

import re
import struct
import tarfile
from functools import cache
from pathlib import Path

import pirlib

HERE = Path(__file__).parent
SMALL = HERE.parent / "corpus" / "3.0.0" / "model_cnn"


@cache
def architectures():
    """Nine real architectures as Paddle 3.0.0 saved them, without weights."""
    with tarfile.open(HERE / "architectures.tar.xz") as archive:
        return {Path(member.name).stem: archive.extractfile(member).read() for member in archive}


def distinct(program, number):
    """Give every parameter and every layer a name of its own; the order of the weights stays."""
    program = re.sub(rb'("A":\[\d,\d,\d,")', rb"\1m%d_" % number, program)
    return program.replace(b'"D":"/', b'"D":"/m%d/' % number)


def write_fleet(folder, programs, count, weights=None):
    paths = []
    for number in range(count):
        name = list(programs)[number % len(programs)]
        path = folder / f"{number // 1000}" / f"{name}-{number}" / "inference.json"
        path.parent.mkdir(parents=True)
        path.write_bytes(distinct(programs[name], number))
        if weights:
            path.with_suffix(".pdiparams").write_bytes(weights)
        paths.append(path)
    return paths


def write_small_fleet(folder, count):
    programs = {"cnn": (SMALL / "inference.json").read_bytes()}
    return write_fleet(folder, programs, count, (SMALL / "inference.pdiparams").read_bytes())


def write_long_program(path, operators):
    """Repeat ResNet-50, with fresh value ids, until the program has this many operators."""
    ops = []
    while len(ops) < operators:
        offset = 2 * len(ops)
        for op in pirlib.loads(distinct(architectures()["resnet50"], offset)).block.ops:
            for value in (*op.operands, *op.results):
                value.id += offset if value.id else 0
            ops.append(op)
    path.parent.mkdir(parents=True)
    path.write_bytes(pirlib.dumps(pirlib.Program.of(ops[:operators], version=1)))
    return path


def write_heavy_model(folder, megabytes):
    """One float32 parameter of this size."""
    shape = (megabytes, 512, 512)
    program = pirlib.loads((SMALL / "inference.json").read_bytes())
    program.block.ops = [next(op for op in program.walk() if op.name == "builtin.parameter")]
    program.block.ops[0].results[0].type = pirlib.TensorType.of(pirlib.DataType.FLOAT32, shape)
    descriptor = b"\x08\x05" + b"".join(bytes([0x10, size & 0x7F | 0x80, size >> 7]) for size in shape)
    folder.mkdir(parents=True)
    (folder / "inference.json").write_bytes(pirlib.dumps(program))
    with (folder / "inference.pdiparams").open("wb") as weights:
        weights.write(struct.pack("<IQIi", 0, 0, 0, len(descriptor)) + descriptor)
        for _ in range(megabytes):
            weights.write(b"\x3f" * 2**20)
    return folder
