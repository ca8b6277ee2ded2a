"""What a cure costs when the model is served. `SERVED_MODEL` names the folder of a model from Paddle 3.0 to 3.2."""

import os
import shutil
import statistics
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pirlib
from tests.paddle.harness import HERE, paddle_python
from tests.support import CORPUS

ROUNDS = 40
# Whether glibc hands the heap back after each request differs by chance between processes, and can double their time.
KEEP_THE_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(2**32), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


@contextmanager
def server(release, program, *flags):
    """Yield a function that has a predictor answer one request, and returns its seconds."""
    command = [paddle_python(release), HERE / "inside" / "time_predictor.py", program, *flags]
    pipe, env = subprocess.PIPE, os.environ | KEEP_THE_HEAP
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, env=env) as process:

        def seconds():
            print(file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield seconds


def served(scratch):
    folder = Path(os.environ.get("SERVED_MODEL", CORPUS / "3.0.0" / "model_unet"))
    original = folder / "inference.json"
    cured = scratch / "inference.json"
    cured.write_bytes(pirlib.convert(original.read_bytes(), to="3.3.1").data)
    shutil.copyfile(folder / "inference.pdiparams", scratch / "inference.pdiparams")

    for threads in ("1", "2"):
        before, *others = medians(("3.2.2", original, threads), ("3.3.1", cured, threads), ("3.3.1", original, threads, "--no-onednn"))  # fmt: skip
        for label, seconds in zip(("cured", "with disable_mkldnn()"), others, strict=True):
            yield (
                f"{folder.name} in 3.3.1, {label}, threads: {threads}",
                f"{seconds * 1e3:.1f} ms",
                f"the original in 3.2.2: {before * 1e3:.1f} ms",
                f"{seconds / before:.2f}x the time",
            )


def medians(*setups):
    with ExitStack() as stack:
        servers = [stack.enter_context(server(*setup)) for setup in setups]
        # They take turns, so that a busy machine slows all alike. The first rounds only warm them up.
        rounds = [[seconds() for seconds in servers] for _ in range(ROUNDS + 3)][3:]
    return list(map(statistics.median, zip(*rounds, strict=True)))


BENCHMARKS = {"served": served}
