"""Time one engine on some programs, one after the other. Usage: loop.py paddle|pirlib OUTPUT_DIR < PATHS

Prints the CPU seconds that each took, as soon as it is done.
"""

import os
import sys
import time


def paddle_engine():
    import paddle

    def work(source, target):
        program = paddle.pir.Program()
        paddle.base.core.deserialize_pir_program(source, program)
        paddle.pir.PassManager().run(program)
        paddle.base.core.serialize_pir_program(program, target, True, False, True)

    return work


def pirlib_engine():
    import pirlib

    def work(source, target):
        with open(source, "rb") as file:
            data = file.read()
        outcome = pirlib.convert(data, to="3.3.1", files=pirlib.ModelFiles(os.path.basename(source), None))
        assert outcome.status == "converted", outcome.diagnostics
        with open(target, "wb") as file:
            file.write(outcome.data)

    return work


def main(engine, output):
    work = {"paddle": paddle_engine, "pirlib": pirlib_engine}[engine]()
    for index, line in enumerate(sys.stdin):
        start = time.process_time()
        work(line.rstrip("\n"), os.path.join(output, f"{os.getpid()}-{index}.json"))
        print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
