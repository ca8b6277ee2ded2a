"""From what pirlib made of a program to the files that it brings into the output."""

from __future__ import annotations

from pipelines.discovery.programs import WEIGHTS_SUFFIX, name_in
from pipelines.publishing.destination import Destination
from pipelines.publishing.objections import not_ours
from pipelines.publishing.publisher import PublishPlan, usual_weights
from pipelines.storage import Storage, paths
from pipelines.work.tasks import Examined
from pirlib import Code, Status
from pirlib.diagnostics.findings import Problem
from pirlib.diagnostics.results import NO_WEIGHTS
from pirlib.model.reading import LEGACY_FOLDER_PROGRAM
from pirlib.serde.origin import mark_of
from pirlib.serde.sniff import FileKind
from pirlib.targets.target import Format


def is_accepted(examined: Examined) -> bool:
    return examined.outcome.data is not None or examined.outcome.status is Status.SKIPPED


def written_name(examined: Examined, destination: Destination) -> str:
    name = examined.model.name
    return name_in(destination.format, name) if _goes_beside(examined, destination) else name


def plan_for(examined: Examined, destination: Destination) -> PublishPlan:
    """A translation goes beside its original, and reads the weights of its own stem."""
    model, outcome = examined.model, examined.outcome
    if outcome.data is None:
        return PublishPlan(model, {}, () if model.kind is FileKind.ARCHIVE else [usual_weights(model)])
    name = written_name(examined, destination)
    if destination.format is Format.ONNX:
        return PublishPlan(model, {name: outcome.data}, converts=True)
    weights = usual_weights(model) if paths.stem(name) == paths.stem(model.name) else paths.stem(name) + WEIGHTS_SUFFIX
    needs = set(examined.needs)
    if any(d.code in NO_WEIGHTS for d in outcome.diagnostics):
        needs.add(weights)
    companions = {entry.name: entry for entry in model.companions}
    parts = [companions[part] for part in _weight_files(examined)]
    joined = {weights: parts} if parts and weights not in companions else {}
    return PublishPlan(model, {name: outcome.data}, needs, joined, converts=outcome.status is Status.CONVERTED)


def unless_it_overwrites(examined: Examined, destination: Destination) -> Examined:
    """Block a model whose translation would take the name of another file of the input."""
    model = examined.model
    if not _goes_beside(examined, destination) or destination.format is Format.ONNX:
        return examined
    translation = name_in(destination.format, model.name)
    if translation == model.name and examined.outcome.legacy_version is not None:
        message = "it is a legacy program under the name of a PIR one, so Paddle cannot open it"
        remedy = f"Rename it back to {name_in(Format.PDMODEL, model.name)}, and run again."
        return examined.blocked(Problem(Code.PATH_CLASH, message), remedy)
    weights = paths.stem(translation) + WEIGHTS_SUFFIX
    needed = [translation] if _weight_files(examined) in ([], [weights]) else [translation, weights]
    taken = [entry.name for entry in model.companions if entry.name.lower() in map(str.lower, needed)]
    if not taken:
        return examined
    remedy = f"Give the model a folder of its own, or convert it alone: `pirfleet convert FILE OUT/{translation}`."
    clash = Problem(Code.PATH_CLASH, f"its translation needs the name of the input's {taken[0]}")
    return examined.blocked(clash, remedy)


def _goes_beside(examined: Examined, destination: Destination) -> bool:
    """Say whether the result is a second file. One that is given a name of its own is written under that alone."""
    was_legacy = examined.outcome.legacy_version is not None
    needs_a_name = was_legacy != (destination.format is Format.PDMODEL) or examined.model.name == LEGACY_FOLDER_PROGRAM
    needs_a_name |= destination.format is Format.ONNX
    return needs_a_name and examined.outcome.status is Status.CONVERTED and not destination.new_name


def _weight_files(examined: Examined) -> list[str]:
    model = examined.model
    return [model.weights] if model.weights else list(examined.outcome.weight_files)


def unless_it_displaces_an_export(examined: Examined, storage: Storage) -> Examined:
    """Block a model beside which somebody has an ONNX file of their own under the same name."""
    model = examined.model
    name = name_in(Format.ONNX, model.name)
    rivals = (model.file(entry).path for entry in model.companions if entry.name.lower() == name.lower())
    if examined.outcome.data is None or all(mark_of(storage.read(path)).origin for path in rivals):
        return examined
    return examined.blocked(not_ours(paths.join(model.folder, name)))
