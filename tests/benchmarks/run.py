"""Measure pirfleet beside Paddle 3.3.1, in one run. Usage: python -m tests.benchmarks.run [NAME ...]

Needs Linux, about 12 GB of scratch space and an hour. docs/measurements.md explains the rows.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from pathlib import Path

from tests.benchmarks import fleets, legacy, programs, registry, scale, served, stages
from tests.paddle.harness import paddle_python

PIRFLEET = Path(sys.executable).with_name("pirfleet")


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


@contextmanager
def engine_process(engine, scratch):
    """Yield a function that has the engine do one program, and returns the CPU seconds."""
    python = paddle_python("3.3.1") if engine == "paddle" else sys.executable
    command, pipe = [python, fleets.HERE / "loop.py", engine, tempfile.mkdtemp(dir=scratch)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:

        def seconds_for(path):
            print(path, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield seconds_for


def loop(engine, paths, scratch):
    with engine_process(engine, scratch) as seconds_for:
        return list(map(seconds_for, paths))


def start(mode, source, scratch, *flags):
    fresh = Path(tempfile.mkdtemp(dir=scratch))
    output = [fresh / "models"] if mode == "convert" else []
    command = [PIRFLEET, mode, source, *output, "--report", fresh / "report", "--allow=weights-missing", *flags]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def command(mode, source, scratch, *flags):
    assert start(mode, source, scratch, *flags).wait() == 0


def peak_megabytes(pid):
    """Sum the high-water marks of a process and its descendants."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        children = [c for task in Path(f"/proc/{pid}/task").iterdir() for c in (task / "children").read_text().split()]
        return int(status.split("VmHWM:")[1].split()[0]) / 1024 + sum(map(peak_megabytes, children))
    except (OSError, IndexError):
        return 0


def seconds_and_megabytes(mode, source, scratch):
    began, process, peak = time.perf_counter(), start(mode, source, scratch), 0
    while process.poll() is None:
        peak = max(peak, peak_megabytes(process.pid))
        time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - began, peak


def one_model(scratch):
    names = list(fleets.architectures())
    paths = fleets.write_fleet(scratch / "in", fleets.architectures(), 31 * len(names))
    rounds = [paths[first : first + len(names)] for first in range(0, len(paths), len(names))]
    # Paddle interns every name that it loads, and slows down as they pile up; repeating files spares it that.
    # The best of its distinct files would be the first, so those go by the median.
    rows = ("the same nine files", rounds[:1] * len(rounds), min), ("distinct files", rounds, statistics.median)
    for label, work, pick in rows:
        with engine_process("paddle", scratch) as theirs, engine_process("pirlib", scratch) as mine:
            # They take turns, so that a busy machine slows both alike. The first round only warms them up.
            timings = [[list(map(engine, files)) for engine in (theirs, mine)] for files in work][1:]
        paddle, ours = (
            statistics.geometric_mean(map(pick, zip(*engine, strict=True))) for engine in zip(*timings, strict=True)
        )
        yield (
            f"one model, {label}",
            f"{ours * 1e3:.2f} ms",
            f"Paddle {paddle * 1e3:.1f} ms",
            f"{paddle / ours:.1f}x faster",
        )


def fleet(scratch):
    paths = fleets.write_fleet(scratch / "in", fleets.architectures(), 5000)
    with ThreadPoolExecutor(2) as threads:
        paddle = timed(lambda: list(threads.map(lambda half: loop("paddle", half, scratch), (paths[::2], paths[1::2]))))
    ours, audit = (timed(command, mode, scratch / "in", scratch) for mode in ("convert", "audit"))
    yield "command, 5,000 programs", f"{ours:.1f} s", f"Paddle {paddle:.1f} s", f"{paddle / ours:.1f}x faster"
    yield "audit, 8 releases", f"{audit:.1f} s", f"convert {ours:.1f} s", f"{audit / ours:.2f}x the time"


def one_file(scratch):
    paths = fleets.write_fleet(scratch / "in", {"resnet50": fleets.architectures()["resnet50"]}, 11)
    work = (partial(loop, "paddle"), partial(command, "convert"), partial(command, "convert"))
    rounds = [list(map(timed, work, ([path], path, path.parent), repeat(scratch))) for path in paths]
    paddle, file, folder = map(statistics.median, zip(*rounds, strict=True))
    yield "command, one file", f"{file:.2f} s", f"Paddle {paddle:.2f} s", f"{paddle / file:.1f}x faster"
    yield "command, its folder", f"{folder:.2f} s", f"the file: {file:.2f} s", f"{folder / file:.2f}x the time"


def proof(scratch):
    """One worker. The smaller fleet pays for the start-up, which the difference between the two leaves out."""
    for release in ("3.0.0", "3.3.1"):
        paddle_python(release)
    counts = 10, 210
    for count in counts:
        fleets.write_small_fleet(scratch / str(count), count)

    def seconds_per_model(*flags):
        few, many = (timed(command, "convert", scratch / str(n), scratch, "--workers=1", *flags) for n in counts)
        return (many - few) / (counts[1] - counts[0])

    plain, proved = seconds_per_model(), seconds_per_model("--prove", "--fail-on=warning")
    yield "a small model, proved", f"{proved:.3f} s", f"not proved: {plain:.3f} s", f"{proved - plain:.2f} s more"


def long_program(scratch):
    paths = [fleets.write_long_program(scratch / str(n) / "inference.json", n) for n in (20_000, 200_000)]
    runs = [loop("pirlib", [fleets.SMALL / "inference.json", *paths], scratch)[1:] for _ in range(7)]
    short, long = map(statistics.median, zip(*runs, strict=True))
    yield "200,000 operators", f"{long:.2f} s", f"20,000: {short:.3f} s", f"{long / short:.1f}x the time"


def heavy_weights(scratch):
    models = (fleets.write_heavy_model(scratch / str(megabytes), megabytes) for megabytes in (4, 4096))
    light, heavy = (seconds_and_megabytes("convert", model, scratch)[1] for model in models)
    yield "4 GB of weights", f"{heavy:.0f} MB", f"4 MB: {light:.0f} MB", f"{heavy - light:.0f} MB more"


# A child's peak memory starts from its parent's, so `scale` comes while this process is still small.
BENCHMARKS = (
    scale.BENCHMARKS
    | {b.__name__: b for b in (one_model, fleet, one_file, proof, long_program, heavy_weights)}
    | stages.BENCHMARKS
    | programs.BENCHMARKS
    | registry.BENCHMARKS
    | legacy.BENCHMARKS
    | served.BENCHMARKS
)


def main(names):
    print("| Work | pirfleet | Baseline | Ratio |\n|---|---|---|---|")
    for name in names or BENCHMARKS:
        scratch = Path(tempfile.mkdtemp(prefix="pirfleet-benchmark-"))
        try:
            for row in BENCHMARKS[name](scratch):
                print(f"| {' | '.join(row)} |", flush=True)
        finally:
            shutil.rmtree(scratch)


if __name__ == "__main__":
    main(sys.argv[1:])
