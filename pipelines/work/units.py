"""Sort what was found into units of work, so that no two workers ever write the same model."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipelines.discovery.found import FoundModel, LooseFile
from pipelines.discovery.programs import LEGACY_FOLDER_STEM
from pipelines.storage import paths
from pirlib.model.reading import LEGACY_FOLDER_PROGRAM


class Export(NamedTuple):
    """Programs that share a stem, and so may share weights: the methods of a model, or its two formats."""

    models: list[FoundModel]
    copies: dict[str, int]
    """By path, how often each came in. It is worked on once."""
    root: str
    rival: str | None = None
    """Another root that has an export under the same path."""


class Copy(NamedTuple):
    """One loose path, from each root that has it."""

    files: list[LooseFile]


Unit = Export | Copy


def items_of(unit: Unit) -> list[FoundModel] | list[LooseFile]:
    """Return what `units_of` makes this unit of again."""
    if isinstance(unit, Copy):
        return unit.files
    return [model for model in unit.models for _ in range(unit.copies[model.path])]


def unit_key(found: FoundModel | LooseFile) -> str:
    """All that could belong to one unit has one key."""
    folder, name = paths.split(found.path)
    return paths.join(folder, LEGACY_FOLDER_STEM if name == LEGACY_FOLDER_PROGRAM else name.partition(".")[0])


def units_of(found: Iterable[FoundModel | LooseFile]) -> Iterator[Unit]:
    exports: defaultdict[tuple[str, str], defaultdict[str, list[FoundModel]]] = defaultdict(lambda: defaultdict(list))
    loose: defaultdict[str, dict[str, LooseFile]] = defaultdict(dict)
    for item in found:
        if isinstance(item, LooseFile):
            loose[item.path][item.root] = item
        else:
            exports[item.folder, item.export or item.name][item.root].append(item)
    for by_root in exports.values():
        for root, models in by_root.items():
            distinct = {model.path: model for model in sorted(models, key=lambda model: model.path)}
            copies = Counter(model.path for model in models)
            rival = min(by_root.keys() - {root}, default=None)
            yield Export(list(distinct.values()), copies, root, rival)
    for files in loose.values():
        yield Copy([files[root] for root in sorted(files)])
