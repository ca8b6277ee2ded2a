"""Put programs through the running Paddle's verifier. Runs in Paddle's interpreter, without pirfleet.

Each line of input is the path of a program, and each line of output a JSON string: empty, or the objection.
"""

import importlib
import json
import os
import sys


def main() -> None:
    # Paddle prints freely, so the answers get a descriptor of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    paddle = importlib.import_module("paddle")
    for line in sys.stdin:
        objection = ""
        try:
            program = paddle.pir.Program()
            paddle.base.core.deserialize_pir_program(json.loads(line), program)
            paddle.pir.PassManager().run(program)
        except Exception as error:
            objection = f"Paddle {paddle.__version__} says: {' '.join(str(error).split())[-400:]}"
        print(json.dumps(objection), file=answers)


if __name__ == "__main__":
    main()
