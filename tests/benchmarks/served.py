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


@contextmanager
def server(release, program, *flags):
    """Yield a function that has a predictor answer one request, and returns its CPU seconds."""
    command = [paddle_python(release), HERE / "inside" / "time_predictor.py", program, *flags]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:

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

    setups = ("3.2.2", original), ("3.3.1", cured), ("3.3.1", original, "--no-onednn")
    with ExitStack() as stack:
        servers = [stack.enter_context(server(*setup)) for setup in setups]
        # They take turns, so that a busy machine slows all alike. The first rounds only warm them up.
        rounds = [[seconds() for seconds in servers] for _ in range(ROUNDS + 3)][3:]
    before, *others = map(statistics.median, zip(*rounds, strict=True))
    for label, seconds in zip(("cured", "with disable_mkldnn()"), others, strict=True):
        baseline = f"the original in 3.2.2: {before * 1e3:.1f} ms"
        yield (
            f"{folder.name} in 3.3.1, {label}",
            f"{seconds * 1e3:.1f} ms",
            baseline,
            f"{seconds / before:.2f}x the time",
        )


BENCHMARKS = {"served": served}
