"""Time the conversion of legacy programs beside Paddle's own translator.

Run as a script, in either interpreter, it is one engine: it converts each path that it reads and prints the CPU time.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 31


def with_paddle(source, output):
    """As paddle2onnx 2.1 translates a program without weights."""
    import paddle

    with paddle.pir_utils.OldIrGuard():
        legacy = paddle.load(str(source))
        program = paddle.pir.translate_to_pir(legacy.desc)
    with paddle.pir_utils.IrGuard():
        paddle.save(program, str(output))


def with_paddles_core(source, output):
    """The C++ translator and writer alone, without the Python program that `paddle.load` builds."""
    import paddle

    program = paddle.pir.translate_to_pir(paddle.base.core.ProgramDesc(source.read_bytes()))
    paddle.base.core.serialize_pir_program(program, str(output), 1, True, False, True)


def with_pirlib(source, output):
    import pirlib

    output.write_bytes(pirlib.convert(source.read_bytes(), to="3.3.1").data)


ENGINES = {"Paddle": with_paddle, "Paddle's core": with_paddles_core, "pirlib": with_pirlib}


def start(python, engine):
    pipe = subprocess.PIPE
    command = [python, "-P", __file__, engine]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)


def seconds_for(engine, path):
    print(path, file=engine.stdin, flush=True)
    return float(engine.stdout.readline())


def legacy_model(scratch):
    from tests.paddle.harness import paddle_python
    from tests.pirlib.legacy.samples import files_in

    for baseline in ("Paddle", "Paddle's core"):
        with start(paddle_python("3.3.1"), baseline) as theirs, start(sys.executable, "pirlib") as mine:
            for name, data in files_in("architectures").items():
                path = scratch / name
                path.write_bytes(data)
                # They take turns, so that a busy machine slows both alike. The first round only warms them up.
                timings = [(seconds_for(theirs, path), seconds_for(mine, path)) for _ in range(ROUNDS)][1:]
                paddle, ours = map(statistics.median, zip(*timings, strict=True))
                yield name, f"{ours * 1e3:.1f} ms", f"{baseline} {paddle * 1e3:.1f} ms", f"{paddle / ours:.1f}x faster"


BENCHMARKS = {"legacy_model": legacy_model}

if __name__ == "__main__":
    convert = ENGINES[sys.argv[1]]
    for line in sys.stdin:
        source = Path(line.strip())
        began = time.process_time()
        convert(source, source.with_suffix(".json"))
        print(time.process_time() - began, flush=True)
