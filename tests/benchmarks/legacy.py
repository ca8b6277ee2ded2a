"""Time the conversion of legacy programs beside Paddle's own translator.

Run as a script, in either interpreter, it is one engine: it converts each path that it reads and prints the CPU time.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 31


def with_paddle(data, output):
    import paddle

    program = paddle.pir.translate_to_pir(paddle.base.core.ProgramDesc(data))
    paddle.base.core.serialize_pir_program(program, str(output), 1, True, False, True)


def with_pirlib(data, output):
    import pirlib

    output.write_bytes(pirlib.convert(data, to="3.3.1").data)


def start(python, engine):
    pipe = subprocess.PIPE
    command = [python, "-P", __file__, engine]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)


def seconds_for(engine, path):
    print(path, file=engine.stdin, flush=True)
    return float(engine.stdout.readline())


def legacy_model(scratch):
    from tests.legacy.samples import files_in
    from tests.paddle.harness import paddle_python

    with start(paddle_python("3.3.1"), "paddle") as theirs, start(sys.executable, "pirlib") as mine:
        for name, data in files_in("architectures").items():
            path = scratch / name
            path.write_bytes(data)
            # They take turns, so that a busy machine slows both alike. The first round only warms them up.
            timings = [(seconds_for(theirs, path), seconds_for(mine, path)) for _ in range(ROUNDS)][1:]
            paddle, ours = map(statistics.median, zip(*timings, strict=True))
            yield name, f"{ours * 1e3:.1f} ms", f"Paddle {paddle * 1e3:.1f} ms", f"{paddle / ours:.1f}x faster"


BENCHMARKS = {"legacy_model": legacy_model}

if __name__ == "__main__":
    convert = {"paddle": with_paddle, "pirlib": with_pirlib}[sys.argv[1]]
    for line in sys.stdin:
        source = Path(line.strip())
        began = time.process_time()
        convert(source.read_bytes(), source.with_suffix(f".{sys.argv[1]}.json"))
        print(time.process_time() - began, flush=True)
