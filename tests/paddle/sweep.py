"""Look for silent changes: save every operator in each of two releases, convert it for the other, and run it there.

Usage: python -m tests.paddle.sweep FOLDER RELEASE RELEASE [OPERATOR ...]

Prints each model that is not right, and adds the operators that ran in both releases to patches/compared.txt.
A release that FOLDER already has a folder for is not saved again. The exit status is 1 if a model is wrong.
"""

import collections
import shutil
import subprocess
import sys
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import pirlib
from pirlib.authoring.comparisons import record_compared
from tests.paddle.harness import HERE, in_paddle, paddle_python
from tests.support import codes, operator_names


class Grade(StrEnum):
    RIGHT = "right"
    DECLARED = "declared"
    """It differs, and the conversion said that it may."""
    NOTED = "noted"
    """It differs on NaNs or infinities, and the conversion said that it may."""
    REFUSED = "refused"
    UNREPEATABLE = "unrepeatable"
    """The release that saved it does not give the same outputs twice."""
    WRONG = "wrong"


class Result(NamedTuple):
    program: Path
    grade: Grade
    detail: str
    compared: frozenset[str] = frozenset()
    """The operators that ran in both releases."""


def save(folder, release, operators=()):
    """What the release cannot run is listed in a file beside the models."""
    folder.mkdir(parents=True)
    with (folder / "skipped.tsv").open("w") as skipped:
        command = [paddle_python(release), HERE / "inside" / "save_operators.py", folder, *operators]
        subprocess.run(command, check=True, stdout=skipped, stderr=subprocess.DEVNULL)


def moved(program, source, target, scratch):
    """Convert one model, and judge it in the target."""
    data = program.read_bytes()
    outcome = pirlib.convert(data, to=target, source=source, runtime="executor", exact=False)
    if outcome.data is None:
        grade = Grade.REFUSED if outcome.status == "blocked" else Grade.WRONG
        return Result(program, grade, " ".join(codes(outcome.diagnostics, "error")))
    converted = shutil.copytree(program.parent, scratch / program.parent.name, dirs_exist_ok=True) / program.name
    converted.write_bytes(outcome.data)
    verdict = _verdict(target, converted)
    in_both = frozenset(operator_names(data)) & frozenset(operator_names(outcome.data))
    if verdict == "ok":
        return Result(program, Grade.RIGHT, "", in_both)
    if verdict.startswith("differs") and not outcome.exact:
        return Result(program, Grade.DECLARED, verdict, in_both)
    is_noted = program.parent.name.endswith("with_nan") and "nan-handling-changes" in codes(outcome.diagnostics)
    if verdict.startswith("differs") and is_noted:
        return Result(program, Grade.NOTED, verdict, in_both)
    return Result(program, Grade.WRONG if _verdict(source, program) == "ok" else Grade.UNREPEATABLE, verdict)


def _verdict(release, program):
    return in_paddle(release, "run", [program])[program]


def sweep(folder, releases, operators=()):
    """Yield a result for each model of each of the two releases."""
    for source, target in (releases, releases[::-1]):
        if not (folder / source).exists():
            save(folder / source, source, operators)
        for program in sorted((folder / source).glob("*/inference.json")):
            if not operators or program.parent.name.partition("-")[0] in operators:
                yield moved(program, source, target, folder / f"{source}-for-{target}")


def main(folder, first, second, *operators):
    counts = collections.Counter()
    compared = set()
    for result in sweep(Path(folder), (first, second), operators):
        counts[result.grade] += 1
        compared |= result.compared
        if result.grade is not Grade.RIGHT:
            print(result.grade, result.program.parent.relative_to(folder), result.detail, sep="\t", flush=True)
    record_compared(compared)
    print(", ".join(f"{counts[grade]} {grade}" for grade in Grade))
    return 1 if counts[Grade.WRONG] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
