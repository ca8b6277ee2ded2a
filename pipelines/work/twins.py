"""One stem is one model. Where it has a program in each format, choose the one that stands for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pipelines.discovery.companions import model_files
from pipelines.discovery.found import FoundModel
from pipelines.discovery.programs import is_named_as_a_program, name_in
from pipelines.storage import Storage
from pipelines.storage.store import Joined
from pirlib import FormatError
from pirlib.model.legacy_files import joined_weights
from pirlib.model.reading import LEGACY_FOLDER_PROGRAM
from pirlib.serde.origin import checksum, mark_of
from pirlib.targets.target import Format


class Forms(NamedTuple):
    """The programs of one model."""

    current: list[FoundModel]
    stale: list[FoundModel] = []
    """Translations of an original that has changed since."""

    def source(self, format: Format) -> FoundModel:
        """The one in this format, or else another. A translation of a 1.x `__model__` comes before that."""
        return min(self.current, key=lambda model: (_format_of(model) is not format, _is_of_1x(model)))

    def with_the_others(self, source: FoundModel) -> FoundModel:
        """Let the source take along the files of the other forms, but nothing that is stale."""
        others = [entry for model in self.current if model is not source for entry in (model.entry, *model.companions)]
        others += [entry for model in self.stale for entry in model.companions if entry.name != model.weights]
        companions = {entry.name: entry for entry in (*source.companions, *others)}
        return source._replace(companions=tuple(companions.values()), stale=tuple(model.name for model in self.stale))


def by_stem(models: Sequence[FoundModel]) -> list[list[FoundModel]]:
    groups = defaultdict(list)
    for model in models:
        groups[name_in(Format.JSON, model.name) if is_named_as_a_program(model.name) else model.name].append(model)
    return [part for group in groups.values() for part in _apart_unless_twins(group)]


def _apart_unless_twins(group: list[FoundModel]) -> list[list[FoundModel]]:
    """`a.json` and `a.JSON` are two models, and a file that could not be listed has its own error."""
    are_twins = len({model.name.lower() for model in group}) == len(group) and not any(m.problem for m in group)
    return [group] if are_twins else [[model] for model in group]


def forms_of(group: list[FoundModel], read: Callable[[FoundModel], bytes], storage: Storage) -> Forms:
    if len(group) == 1:
        return Forms(group)
    contents = {model.name: read(model) for model in group}
    origins = {name: mark_of(data).origin for name, data in contents.items()}
    checksums = {name: checksum(data) for name, data in contents.items()}
    originals = [model for model in group if origins[model.name] is None]

    def is_stale(model: FoundModel) -> bool:
        if model in originals or not originals or checksums[model.name] in origins.values():
            return False
        origin = next((other for other in group if checksums[other.name] == origins[model.name]), None)
        if origin is None:
            return True
        return _is_of_1x(origin) and _has_other_weights(model, origin, contents[origin.name], storage)

    stale = list(filter(is_stale, group))
    return Forms([model for model in group if model not in stale], stale)


def _has_other_weights(translation: FoundModel, origin: FoundModel, program: bytes, storage: Storage) -> bool:
    """The translation of a 1.x folder has a copy of its weights, which can fall behind on its own."""
    copy = next((entry for entry in translation.companions if entry.name == translation.weights), None)
    try:
        names = joined_weights(program, model_files(storage, origin)[0])
    except FormatError:
        return False
    files = {entry.name: origin.file(entry) for entry in origin.companions}
    parts = Joined(tuple(files[name] for name in names))
    return bool(copy and names and not storage.holds(translation.file(copy), parts))


def _format_of(model: FoundModel) -> Format:
    return Format.JSON if model.name.lower().endswith(f".{Format.JSON}") else Format.PDMODEL


def _is_of_1x(model: FoundModel) -> bool:
    return model.name == LEGACY_FOLDER_PROGRAM
