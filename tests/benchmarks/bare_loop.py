"""The least that converts a fleet: `pirlib.convert` and a copy, in one process. Usage: bare_loop.py INPUT OUTPUT"""

import shutil
import sys
from functools import partial
from pathlib import Path

import pirlib


def main(source, output):
    for program in source.rglob("inference.json"):
        weights = program.with_suffix(".pdiparams")
        files = pirlib.ModelFiles(program.name, partial(weights.open, "rb"))
        outcome = pirlib.convert(program.read_bytes(), to="3.3.1", files=files)
        folder = output / program.parent.relative_to(source)
        folder.mkdir(parents=True)
        (folder / program.name).write_bytes(outcome.data)
        shutil.copyfile(weights, folder / weights.name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
