"""Search a tree of folders on many workers. Steps pass each other groups of packed folders."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput

from pipelines.discovery.contents import not_found
from pipelines.discovery.found import FoundModel, LeftBehind, LooseFile
from pipelines.discovery.lists import listed_folder, place_in
from pipelines.discovery.programs import Folder, map_requests
from pipelines.discovery.search import Search, Visit, start_at, walk
from pipelines.discovery.stale import StaleSearch
from pipelines.graph.packing import by_path, pack, packed, unpack
from pipelines.graph.working import by_unit
from pipelines.storage import paths

_FINDS_PER_BATCH = 512


def search(start: Any, root: str | None, searcher: Search) -> tuple[Any, Any, Any]:
    """Return the models, and packed, the loose files and what is left behind.

    `start` is a pipeline's beginning, or paths. The folders of the first two levels are dealt out to the workers.
    """
    if not isinstance(start, beam.PCollection):
        top = start | "Once" >> beam.Impulse() | "Top" >> _forking(_visit_root, root, searcher)
        found = [top.found]
    elif root is None:
        top = start | "Top" >> _forking(_visit_input, searcher)
        found = [top.found]
    else:
        placed = start | "Place" >> _forking(_place, root)
        top = placed.below | "ByFolder" >> beam.GroupByKey() | "Top" >> _forking(_visit_listed, root, searcher)
        found = [placed.found, top.found]
    middle = top.below | "Spread" >> beam.GroupByKey() | "Middle" >> _forking(_visit_group, searcher)
    rest = middle.below | "SpreadAgain" >> beam.GroupByKey() | "Rest" >> beam.FlatMap(_walk, searcher)
    sort = beam.FlatMap(_sort).with_output_types(FoundModel).with_outputs("loose", "left", main="models")
    result = [*found, middle.found, rest] | "Join" >> beam.Flatten() | "Sort" >> sort
    return result.models, result.loose, result.left


def _forking(step: Callable[..., Iterator[Any]], *arguments: Any) -> Any:
    return beam.FlatMap(step, *arguments).with_outputs("below", main="found")


def _visit_root(_: bytes, root: str, searcher: Search) -> Iterator[Any]:
    return _visit_input(root, searcher)


def _visit_input(path: Any, searcher: Search) -> Iterator[Any]:
    return _outputs([searcher.visit(start_at(searcher.storage, paths.normalised(os.fsdecode(path))))])


def _place(entry: Any, root: str) -> Iterator[Any]:
    text = os.fsdecode(entry)
    relative = place_in(root, text)
    if relative is None:
        yield pack([not_found(root, text, f"{text} lies outside the input {root}")])
    else:  # As bytes, because Beam's coder for text takes only UTF-8.
        yield TaggedOutput("below", (os.fsencode(paths.folder_of(relative)), os.fsencode(paths.name_of(relative))))


def _visit_listed(group: Any, root: str, searcher: Search) -> Iterator[Any]:
    folder, names = group
    return _outputs([searcher.visit(listed_folder(root, os.fsdecode(folder), map(os.fsdecode, names)))])


def _visit_group(group: Any, searcher: Search) -> Iterator[Any]:
    folders = list(unpack(group[1]))
    return _outputs(map_requests(searcher.visit, folders, folders[0].root))


def _walk(group: Any, searcher: Search) -> Iterator[Any]:
    return _batches(walk(searcher.visit, unpack(group[1])))


def _outputs(visits: list[Visit[Any]]) -> Iterator[Any]:
    yield from _batches(item for found, _ in visits for item in found)
    for below in packed((folder for _, subfolders in visits for folder in subfolders), by_path):
        yield TaggedOutput("below", below)


def _batches(found: Iterable[Any]) -> Iterator[bytes]:
    remaining = iter(found)
    while batch := list(islice(remaining, _FINDS_PER_BATCH)):
        yield pack(batch)


def _sort(batch: bytes) -> Iterator[Any]:
    found = list(unpack([batch]))
    yield from (item for item in found if isinstance(item, FoundModel))
    for loose in packed((item for item in found if isinstance(item, LooseFile)), by_unit):
        yield TaggedOutput("loose", loose)
    for left in packed((item for item in found if isinstance(item, LeftBehind)), by_path):
        yield TaggedOutput("left", left)


def search_output(pipeline: Any, root: str, searcher: StaleSearch) -> Any:
    """Return the stale models, packed."""
    top = pipeline | "Once" >> beam.Impulse() | "OutputTop" >> _forking(_visit_output, root, searcher)
    rest = top.below | "SpreadOutput" >> beam.GroupByKey() | "OutputRest" >> beam.FlatMap(_walk_output, searcher)
    return [top.found, rest] | "Stale" >> beam.Flatten()


def search_output_for(left: list[Any], root: str, searcher: StaleSearch) -> Any:
    return left | "Left" >> beam.Flatten() | "Deleted" >> beam.FlatMap(_deleted, root, searcher)


def _deleted(keyed: Any, root: str, searcher: StaleSearch) -> Iterator[Any]:
    return packed(searcher.among(unpack([keyed[1]]), root), by_path)


def _visit_output(_: bytes, root: str, searcher: StaleSearch) -> Iterator[Any]:
    stale, subfolders = searcher.visit(Folder(root))
    yield from packed(stale, by_path)
    yield from (TaggedOutput("below", below) for below in packed(subfolders, by_path))


def _walk_output(group: Any, searcher: StaleSearch) -> Iterator[Any]:
    return packed(walk(searcher.visit, unpack(group[1])), by_path)
