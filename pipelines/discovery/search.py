"""Search the input a folder at a time. Each file comes out once: in a model, loose, or left behind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from msgspec import structs

from pipelines.archives.archive import suffix_of
from pipelines.discovery.contents import Contents, Reader, not_found
from pipelines.discovery.found import FoundModel, LeftBehind, LooseFile, Reason
from pipelines.discovery.lists import is_a_models_name, listed_folder, standing_for
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import PARALLEL_REQUESTS, Folder, has_unnamed_weights, map_requests
from pipelines.storage import Storage, paths, with_retries
from pipelines.storage.store import Entry, Kind
from pirlib.serde.sniff import HEAD_SIZE, sniff

T = TypeVar("T")
Found = FoundModel | LooseFile | LeftBehind

_MAX_FILES_BELOW_A_MODEL = 10_000
"""More is a data set, which is spread over the workers in place of travelling with one model."""


class Visit(NamedTuple, Generic[T]):
    found: list[T]
    subfolders: list[Folder]
    """Those that are still to be visited, by any worker."""


def walk(visit: Callable[[Folder], Visit[T]], folders: Iterable[Folder]) -> Iterator[T]:
    """Visit the folders and all below them."""
    pending = list(folders)
    while pending:
        batch = pending[-PARALLEL_REQUESTS:]
        del pending[-PARALLEL_REQUESTS:]
        for found, subfolders in map_requests(visit, batch, batch[0].root):
            yield from found
            pending += subfolders


def start_at(storage: Storage, path: str) -> Folder:
    """Return where to search for a job's input, which is a folder or one program."""
    if with_retries(lambda: storage.is_file(path)):
        root, name = paths.split(path)
        return Folder(root, named=(name,), is_shallow=True)
    return Folder(path)


def listed_again(storage: Storage, model: FoundModel) -> FoundModel:
    """Return the model with its files as they are now."""
    entries = model.entries
    now = storage.look_up(paths.join(model.root, model.folder), [entry.name for entry in entries])
    if model.name not in now:
        return not_found(model.root, model.path, f"{model.file(model.entry).path} has vanished")
    program, *companions = (
        structs.replace(now[entry.name], real_path=entry.real_path, lookalikes=entry.lookalikes)
        if entry.name in now
        else entry
        for entry in entries
        if entry.name in now or entry.kind is Kind.FOLDER
    )
    return model._replace(
        kind=sniff(storage.head(model.file(program), HEAD_SIZE)),
        entry=program,
        weights=model.weights if model.weights in now else None,
        companions=tuple(companions),
    )


class Search(NamedTuple):
    storage: Storage
    selection: Selection

    def visit(self, folder: Folder) -> Visit[Found]:
        contents = self._sorted(folder)
        if folder.named:
            return self._named_part(folder, contents)
        found: list[Found] = list(contents.left)
        for model in contents.models:
            found += self._selected(model)
        # The files that several programs share go wherever one of those does.
        is_wanted = any(self.selection.takes(model.path) for model in contents.models)
        for loose in _loose(folder, contents):
            is_taken = is_wanted or self.selection.takes(loose.path)
            found.append(loose if is_taken else LeftBehind(loose.path, Reason.EXCLUDED))
        return Visit(_each_once(found), contents.subfolders)

    def _named_part(self, folder: Folder, contents: Contents) -> Visit[Found]:
        """Take the models that the names stand for, and the subfolders that were named."""
        subfolders = [subfolder for subfolder in contents.subfolders if paths.name_of(subfolder.path) in folder.named]
        names = set(folder.named).difference(paths.name_of(subfolder.path) for subfolder in subfolders)
        models = standing_for(names, contents.models, alone=folder.is_shallow)
        gone = [name for name in contents.missing if is_a_models_name(name)]
        is_in_an_archive = any(map(suffix_of, folder.path.split("/")))
        if names and (is_in_an_archive or not gone) and not contents.models and not folder.is_shallow:
            models = self._models_above(folder)
            gone = [] if models else gone
        found = [item for model in models for item in self._selected(model)]
        if not any(isinstance(item, FoundModel) for item in found):
            found += [left for left in contents.left if paths.name_of(left.path) in names]
            is_wanted = not models and not folder.is_shallow
            loose = (file for file in _loose(folder, contents) if is_wanted and file.entry.name in names)
            found += [file for file in loose if self.selection.takes(file.path)]
        elif contents.models:
            found += [*_loose(folder, contents), *contents.left]
        for path in (paths.join(folder.path, name) for name in (gone if gone or models else contents.missing)):
            if folder.is_shallow:
                found.append(not_found(folder.root, path, f"{paths.join(folder.root, path)} does not exist"))
            elif self.selection.takes(path):
                found.append(LeftBehind(path, Reason.GONE))
        return Visit(_each_once(found), subfolders)

    def _models_above(self, folder: Folder) -> list[FoundModel]:
        """Return the export, or the archive, of which a folder without programs is a part."""
        for path in reversed(paths.on_the_way(folder.path)):
            contents = self._sorted(listed_folder(folder.root, paths.folder_of(path), [paths.name_of(path)]))
            if contents.models:
                return [m for m in contents.models if (m.path == path if m.is_archive else contents.is_one_export)]
        return []

    def _selected(self, model: FoundModel) -> Sequence[Found]:
        if self.selection.takes(model.path) or (model.is_archive and self.selection.reaches_into(model.path)):
            return [model]
        names = (model.name, *(entry.name for entry in model.companions))
        return [LeftBehind(paths.join(model.folder, name), Reason.EXCLUDED) for name in names]

    def _sorted(self, folder: Folder) -> Contents:
        """A folder that holds one export and no other program is that export's, with its subfolders."""
        contents = self._read(folder)
        owners = [model for model in contents.models if not model.is_archive]
        is_sole = len({model.export for model in owners}) == 1
        if not folder.is_shallow and is_sole and (below := self._without_programs(folder, contents.subfolders)):
            contents.others += below.others
            contents.left += below.left
            contents.subfolders = []
            contents.is_one_export = True
        elif not folder.is_shallow:
            owners = [model for model in owners if has_unnamed_weights(model)]
        if owners and contents.others:
            names = {model.name for model in owners}
            contents.models = [
                model._replace(companions=(*model.companions, *contents.others)) if model.name in names else model
                for model in contents.models
            ]
            contents.others = []
        return contents

    def _without_programs(self, top: Folder, subfolders: list[Folder]) -> Contents | None:
        """Return all that lies in the subfolders, named from `top`; or None as soon as a program does."""
        below = Contents()
        pending = list(subfolders)
        while pending:
            folder = pending.pop()
            contents = self._read(folder)
            if contents.models or len(below.others) + len(contents.others) > _MAX_FILES_BELOW_A_MODEL:
                return None
            for loose in _loose(folder, contents):
                below.others.append(structs.replace(loose.entry, name=loose.path[len(top.path) :].lstrip("/")))
            below.left += contents.left
            pending += contents.subfolders
        return below

    def _read(self, folder: Folder) -> Contents:
        return Reader(self.storage, self.selection).read(folder)


def _loose(folder: Folder, contents: Contents) -> list[LooseFile]:
    if contents.is_empty and folder.path and not folder.named:
        real_path = paths.resolved(folder.location) if folder.trail else ""
        return [
            LooseFile(folder.root, folder.path, Entry(paths.name_of(folder.path), Kind.FOLDER, real_path=real_path))
        ]
    return [LooseFile(folder.root, paths.join(folder.path, entry.name), entry) for entry in contents.others]


def _each_once(found: list[Found]) -> list[Found]:
    """Programs can share a file. It stays behind once, and only if none of them takes it."""
    left = {item.path: item for item in found if isinstance(item, LeftBehind)}
    if not left:
        return found
    taken: list[Found] = [item for item in found if not isinstance(item, LeftBehind)]
    for model in taken:
        if isinstance(model, FoundModel):
            for entry in model.companions:
                left.pop(paths.join(model.folder, entry.name), None)
    return [*taken, *left.values()]
