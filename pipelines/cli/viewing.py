"""The verbs that look at models and codes: inspect, diff, explain and releases."""

from __future__ import annotations

import io
import math
import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from pipelines.cli.terminal import say, say_columns, warn
from pipelines.discovery.companions import model_files
from pipelines.discovery.found import FoundModel
from pipelines.discovery.naming import programs_at
from pipelines.discovery.programs import name_in
from pipelines.report.text import counted
from pipelines.storage import Storage, describe, paths
from pirlib import ConfigError, FormatError, ModelFiles, TensorType
from pirlib.model.reading import Reading, UntranslatableError, read_to_view
from pirlib.patch.catalog import catalog_from
from pirlib.serde.weights import Parameter, check_separate_weights, check_weights
from pirlib.targets.releases import Releases, shipped_releases
from pirlib.targets.target import Format, Target
from pirlib.views import explanations
from pirlib.views.differences import differences
from pirlib.views.inspection import overview


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"cannot read {describe(error)}; name a program file, such as inference.json") from error
    except FormatError as error:
        raise ConfigError(f"{file}: {error}. {error.problem.code.remedy}") from error
    except UntranslatableError as error:
        raise ConfigError(f"{file} cannot be translated: {'; '.join(str(error).splitlines())}") from error


class _Program(NamedTuple):
    label: str
    storage: Storage
    model: FoundModel | None
    """None for a pipe."""


def _programs_at(place: str, stack: ExitStack) -> list[_Program]:
    """For a model's folder or archive, return its program in each format that it has, `.json` first."""
    path = paths.normalised(place)
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        return [_Program(place, Storage(), None)]
    with _reading(place):
        storage, models = stack.enter_context(programs_at(Storage(), path))
    if any(model.problem for model in models):
        cause = next(model.problem.message for model in models if model.problem)
        raise ConfigError(f"cannot read {cause}; name a program file, such as inference.json")
    # An export's further methods, `model.<method>.json`, give way to its main program.
    models = [model for model in models if paths.stem(model.name) == model.export] or models
    if not models:
        raise ConfigError(f"{place} holds no program; name a program file, or a folder that has one directly in it")
    models.sort(key=lambda model: (not model.name.endswith(".json"), model.path))
    if len({(model.folder, name_in(Format.JSON, model.name)) for model in models}) > 1:
        examples = f"{models[0].path} and {models[1].path}"
        raise ConfigError(f"{place} holds {len(models):,} programs, such as {examples}; name one")
    return [_Program(_label(place, path, model), storage, model) for model in models]


def _label(place: str, path: str, model: FoundModel) -> str:
    if not model.root:  # In an archive, whose name its path begins with.
        return model.path
    return place if paths.join(model.root, model.path) == path else paths.join(place, model.name)


def _chosen(programs: Sequence[_Program], others: Sequence[_Program] = ()) -> _Program:
    """A translation lies beside a copy of its original, so prefer a program that the `others` do not have too."""
    shared = {paths.name_of(other.label) for other in others}
    chosen = min(programs, key=lambda program: paths.name_of(program.label) in shared)
    if len(programs) > 1:
        warn(f"pirfleet: the folder has the model in several forms; this is about {chosen.label}")
    return chosen


def _load(program: _Program) -> Reading:
    label, storage, model = program
    with _reading(label):
        files = model_files(storage, model)[0] if model else ModelFiles(label, None)
        return read_to_view(storage.read(model.file(model.entry).path if model else label), files, shipped_releases())


def inspect(arguments: Namespace) -> int:
    with ExitStack() as stack:
        chosen = _chosen(_programs_at(arguments.file, stack))
        program, _, legacy = _load(chosen)
        stack.enter_context(_reading(chosen.label))
        if arguments.ir:
            say(*str(program).removesuffix("\n").split("\n"))
            return 0
        found = overview(program)
        weights = _describe_weights(chosen, found.parameters)
    counts = sorted(found.operators.items(), key=lambda item: (-item[1], item[0]))
    sections = {
        "file version": [str(program.version)],
        "saved by": [", ".join(map(str, found.provenance.candidates)) or "no known release"]
        + [note.message for note in found.provenance.notes],
        "inputs": [f"{name}: {type}" for name, type in found.inputs],
        "outputs": [f"{name}: {type}" for name, type in found.outputs],
        "weights": [weights],
        "operators": [f"{found.operators.total():,} in all"] + [f"{count:>6,}  {name}" for name, count in counts],
    }
    if legacy:
        sections["file version"] = ["legacy, shown as its translation"]
        sections["saved by"] = legacy.releases or ["no known release"]
    rows = []
    for title, lines in sections.items():
        first, *rest = lines or ["none"]
        rows += [(title, first), *(("", line) for line in rest)]
    say_columns(rows)
    return 0


def _describe_weights(program: _Program, parameters: list[Parameter]) -> str:
    if not parameters:
        return "none"
    tensors = [parameter.type for parameter in parameters if isinstance(parameter.type, TensorType)]
    size = sum(abs(math.prod(tensor.shape)) * tensor.dtype.itemsize for tensor in tensors)
    return f"{len(parameters):,} parameters, {size:,} bytes; {_state_of_weights(program, parameters)}"


def _state_of_weights(program: _Program, parameters: list[Parameter]) -> str:
    _, storage, model = program
    if not model:
        return "a program from a pipe has no file of them"
    files, _ = model_files(storage, model)
    if files.open_weights:
        with files.open_weights() as stream:
            problem = check_weights(stream, parameters)
        return problem.message if problem else f"{model.weights} matches"
    if files.neighbours and files.open_parameter:
        from pirlib.legacy import find_weight_files  # Most models need none of that package.

        names, problem = find_weight_files(parameters, files.neighbours, files.open_parameter)
        return problem.message if problem else f"they match, in {counted(len(names), 'file')}"
    if files.open_parameter:
        problem = check_separate_weights(files.open_parameter, parameters)
        return problem.message if problem else "the file of each matches"
    return "the .pdiparams file is missing"


def diff(arguments: Namespace) -> int:
    with ExitStack() as stack:
        olds = _programs_at(arguments.old, stack)
        news = _programs_at(arguments.new, stack)
        old = _load(_chosen(olds, others=news))
        new = _load(_chosen(news, others=olds))
    with _reading(f"{arguments.old} or {arguments.new}"):
        lines = list(differences(old.program, new.program, across_formats=bool(old.legacy) != bool(new.legacy)))
    say(*lines or ["The programs are the same."])
    return int(bool(lines))


def explain(arguments: Namespace) -> int:
    text = _pasted() if arguments.text in ([], ["-"]) else " ".join(arguments.text)
    errors = explanations.explain(text)
    if not errors and os.path.isfile(text):
        raise ConfigError(f"{text} is a file; if it is a log, run `pirfleet explain < {shlex.quote(text)}`")
    if not errors:
        raise ConfigError(
            "that is no code of ours, and no Paddle error that we know; "
            "try the whole log with `pirfleet explain < LOG`, or `pirfleet audit MODEL`"
        )
    for number, causes in enumerate(errors):
        if number:
            say("", "The text also holds another error:", "")
        for rank, cause in enumerate(causes, 1):
            say(*_paragraph(cause, rank, len(causes)))
    return 0


def _pasted() -> str:
    if sys.stdin is None:  # The command was started with it closed.
        return ""
    if sys.stdin.isatty():
        warn("Paste the error. Then, on a new line, press Ctrl-D (on Windows, Ctrl-Z and Enter).")
    if isinstance(sys.stdin, io.TextIOWrapper):  # A log may quote the bytes of a damaged file.
        sys.stdin.reconfigure(errors="replace")
    try:
        return sys.stdin.read()
    except OSError as error:
        raise ConfigError(f"cannot read standard input: {error.strerror}") from error


def _paragraph(cause: explanations.Explanation, rank: int, count: int) -> list[str]:
    heading = f"{cause.name} ({cause.severity})" if cause.severity else cause.name
    if count == 1:
        return [heading, f"  Cause:  {cause.cause}", f"  Remedy: {cause.remedy}"]
    headings = [f"{heading}, the likeliest of {count} causes"] if rank == 1 else ["", f"{heading}, {rank} of {count}"]
    return [*headings, f"  Cause:  {cause.cause}", f"  Check:  {cause.check}", f"  Remedy: {cause.remedy}"]


def releases(arguments: Namespace) -> int:
    known = catalog_from(arguments.catalog).releases
    rows = [("target", "program", "operators")]
    targets = map(known.target, known.target_names)
    rows += [(target.name, _program_of(target), _operators_of(target, known)) for target in targets]
    say_columns(rows)
    return 0


def _program_of(target: Target) -> str:
    return f".{target.format}" if target.is_legacy else f".{target.format}, file version {target.file_version}"


def _operators_of(target: Target, known: Releases) -> str:
    from pirlib.rules.limits import limits_of  # The other verbs need none of it.

    if target.is_paddle3:
        return f"{len(target.release.signatures):,}"
    return f"{sum(map(limits_of(known, target).has, target.release.signatures)):,} of those of {target.release}"
