"""Runs in Paddle's interpreter. Usage: list_passes.py PROGRAM RUNTIME

Builds a predictor that prints the program after each pass, under the pass's name.
"""

import sys
from pathlib import Path

import paddle


def main(program, runtime):
    config = paddle.inference.Config(program, str(Path(program).with_suffix(".pdiparams")))
    if runtime == "predictor-no-onednn":
        config.disable_mkldnn()
    config.switch_ir_debug(True)
    paddle.inference.create_predictor(config)


if __name__ == "__main__":
    main(*sys.argv[1:])
