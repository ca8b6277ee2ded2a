"""The verbs that look at models and codes: inspect, diff, explain and releases."""

from __future__ import annotations

import math
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

import pirlib
from pipelines.cli.terminal import say, say_columns
from pipelines.fleet.discovery import describe, single_model
from pipelines.storage import Storage, paths
from pirlib import ConfigError, FormatError, TensorType
from pirlib.serde.weights import Parameter, check_weights
from pirlib.targets.releases import shipped_releases
from pirlib.views import explanations
from pirlib.views.inspection import differences, overview


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"cannot read {describe(error)}; name a program file, such as inference.json") from error
    except FormatError as error:
        raise ConfigError(f"{file}: {error}. {error.problem.code.remedy}") from error


def _load(file: str) -> pirlib.Program:
    with _reading(file):
        return pirlib.loads(Storage().read(paths.normalised(file)))


def inspect(arguments: Namespace) -> int:
    program = _load(arguments.file)
    with _reading(arguments.file):
        if arguments.ir:
            say(str(program).removesuffix("\n"))
            return 0
        found = overview(program)
        weights = _describe_weights(paths.normalised(arguments.file), found.parameters)
    counts = sorted(found.operators.items(), key=lambda item: (-item[1], item[0]))
    sections = {
        "file version": [str(program.version)],
        "saved by": [", ".join(map(str, found.placement.candidates)) or "no known release"]
        + [note.message for note in found.placement.notes],
        "inputs": [f"{name}: {type}" for name, type in found.inputs],
        "outputs": [f"{name}: {type}" for name, type in found.outputs],
        "weights": [weights],
        "operators": [f"{found.operators.total():,} in all"] + [f"{count:>6,}  {name}" for name, count in counts],
    }
    say_columns(
        [(title * (i == 0), line) for title, lines in sections.items() for i, line in enumerate(lines or ["none"])]
    )
    return 0


def _describe_weights(path: str, parameters: list[Parameter]) -> str:
    if not parameters:
        return "none"
    tensors = [parameter.type for parameter in parameters if isinstance(parameter.type, TensorType)]
    size = sum(abs(math.prod(tensor.shape)) * tensor.dtype.itemsize for tensor in tensors)
    storage = Storage()
    model, state = single_model(storage, path), "the .pdiparams file is missing"
    if model.weights and storage.size(model.beside(model.weights)) is not None:
        with storage.open(model.beside(model.weights)) as stream:
            problem = check_weights(stream, parameters)
        state = problem.message if problem else f"{model.weights} matches"
    return f"{len(parameters):,} parameters, {size:,} bytes; {state}"


def diff(arguments: Namespace) -> int:
    old, new = _load(arguments.old), _load(arguments.new)
    with _reading(f"{arguments.old} or {arguments.new}"):
        lines = list(differences(old, new))
    for line in lines or ["The programs are the same."]:
        say_columns([(line,)])
    return int(bool(lines))


def explain(arguments: Namespace) -> int:
    text = sys.stdin.read() if arguments.text == ["-"] else " ".join(arguments.text)
    found = explanations.explain(text)
    if not found:
        raise ConfigError("that is no code of ours, and no Paddle error that we know; try `pirfleet audit MODEL`")
    say("\n\n".join(f"{e.code} ({e.severity})\n  Cause:  {e.cause}\n  Remedy: {e.remedy}" for e in found))
    return 0


def releases(_: Namespace) -> int:
    known = shipped_releases()
    rows = [("target", "file version", "operators")]
    rows += [(r.name, str(r.file_version), f"{len(r.signatures):,}") for r in known]
    rows += [(name, str(r.file_version), f"as {r}") for name, r in known.consumers.items()]
    say_columns(rows)
    return 0
