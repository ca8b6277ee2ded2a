"""Benchmarks of one large program: memory against its size, and CPU time at ten times the size.

Run as a module, it prints the peak memory of one verb on one file. Needs Linux.
"""

import gc
import statistics
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import pirlib
from pirlib import Attribute, AttrKind, DataType, Operation, Place, TensorType, Value
from pirlib.views.differences import differences
from tests.benchmarks import fleets

CORPUS = fleets.HERE.parent / "corpus"
VERBS = {"convert": lambda data: pirlib.convert(data, to="3.3.1"), "audit": pirlib.audit}
_MARKER = b'{"#":"0.a_f64","D":0.5}'


def repeated(data, copies):
    """Repeat a program without regions, with fresh value ids."""
    ops = []
    for _ in range(copies):
        offset = 2 * len(ops)
        for op in pirlib.loads(data).block.ops:
            for value in (*op.operands, *op.results):
                value.id += offset if value.id else 0
            ops.append(op)
    return pirlib.dumps(pirlib.Program.of(ops, version=pirlib.loads(data).version))


def with_constant(size, *, dtype=DataType.FLOAT32, version=1, first=0):
    """A program that is one constant of distinct numbers, as `paddle.to_tensor` saves it."""
    attributes = {
        "shape": Attribute.array(AttrKind.I32, [size]),
        "dtype": Attribute(AttrKind.DTYPE, dtype),
        "values": Attribute.array(AttrKind.F64, [0.5]),
        "place": Attribute(AttrKind.PLACE, Place()),
    }
    constant = Operation.of("pd_op.assign_value", [], [Value.of(1, TensorType.of(dtype, (size,)))], attributes)
    values = b",".join(b'{"#":"0.a_f64","D":%d.0}' % number for number in range(first, first + size))
    return pirlib.dumps(pirlib.Program.of([constant], version=version)).replace(_MARKER, values)


def in_place_chain(length):
    """Each `silu_` overwrites the result of the one before. Releases before 3.2.0 lack the operator."""
    tensor = TensorType.of(DataType.FLOAT32, (2,))
    values = [Value.of(id, tensor) for id in range(1, length + 2)]
    filled = {
        "shape": Attribute(AttrKind.INTARRAY, (2,)),
        "value": Attribute(AttrKind.F64, 1.0),
        "dtype": Attribute(AttrKind.DTYPE, DataType.FLOAT32),
        "place": Attribute(AttrKind.PLACE, Place()),
    }
    ops = [Operation.of("pd_op.full", [], values[:1], filled)]
    ops += [Operation.of("pd_op.silu_", [values[n]], [values[n + 1]]) for n in range(length)]
    return pirlib.dumps(pirlib.Program.of(ops, version=4))


def peak_bytes():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def print_peak_per_byte(verb, path):
    VERBS[verb]((fleets.SMALL / "inference.json").read_bytes())
    before = peak_bytes()
    data = Path(path).read_bytes()
    assert VERBS[verb](data).status in ("converted", "audited")
    print((peak_bytes() - before) / len(data))


def program_memory(scratch):
    operators = fleets.write_long_program(scratch / "long" / "inference.json", 50_000).read_bytes()
    constant = with_constant(1_000_000)
    for label, data in {
        "50,000 operators": operators,
        "50,000 operators and a final newline": operators + b"\n",
        "a constant of 1,000,000 numbers": constant,
        "the constant and a final newline": constant + b"\n",
    }.items():
        (scratch / "program.json").write_bytes(data)
        command = [sys.executable, "-m", "tests.benchmarks.programs"]
        peak = max(float(subprocess.check_output([*command, verb, scratch / "program.json"])) for verb in VERBS)
        megabytes = len(data) / 2**20
        yield f"memory, {label}", f"{peak * megabytes:.0f} MB", f"the file: {megabytes:.0f} MB", f"{peak:.1f}x the size"


def cpu_seconds(work, argument):
    gc.collect()
    start = time.process_time()
    work(argument)
    return time.process_time() - start


def growth(label, size, prepare, work):
    """The two sizes take turns, so that a busy machine slows both alike. Each counts with its median of five."""
    rounds = [[cpu_seconds(work, prepare(n)) for n in (size, 10 * size)] for _ in range(5)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    return label.format(10 * size), f"{large:.2f} s", f"{size:,}: {small:.3f} s", f"{large / small:.1f}x the time"


def program_growth(_scratch):
    @cache
    def before_and_after(copies):
        old = repeated((CORPUS / "3.0.0/round_halves/inference.json").read_bytes(), copies)
        return pirlib.loads(old), pirlib.loads(pirlib.convert(old, to="3.3.1", runtime="executor").data)

    def downgrade(data):
        assert pirlib.convert(data, to="3.0.0").status == "converted"

    firsts = iter(range(100))

    def new_constant(size):
        """No two are alike, so that no cache holds one."""
        return with_constant(size, first=1_000_000 + next(firsts))

    yield growth("diff, {:,} rewritten operators", 500, before_and_after, lambda pair: list(differences(*pair)))
    yield growth("a chain of {:,} in-place operators", 1000, in_place_chain, downgrade)
    for verb, work in VERBS.items():
        yield growth(verb + " a constant of {:,} numbers", 100_000, new_constant, work)


BENCHMARKS = {b.__name__: b for b in (program_memory, program_growth)}

if __name__ == "__main__":
    print_peak_per_byte(*sys.argv[1:])
