"""Search the input a folder at a time. Each file comes out once: in a model, loose, or left behind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from msgspec import structs

from pipelines.discovery.found import FoundModel, LeftBehind, LooseFile, Reason
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import (
    PARALLEL_REQUESTS,
    WEIGHTS_SUFFIX,
    Folder,
    find_programs,
    has_unnamed_weights,
    has_usual_program,
    map_requests,
    with_own_files,
)
from pipelines.storage import STAGING, Storage, describe, paths, with_retries
from pipelines.storage.store import Entry, Kind
from pirlib import Code
from pirlib.diagnostics.findings import Problem
from pirlib.serde.sniff import HEAD_SIZE, FileKind, sniff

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


def single_model(storage: Storage, path: str) -> FoundModel:
    folder = start_at(storage, path)
    found = Search(storage, Selection()).visit(folder).found
    return next(item for item in found if isinstance(item, FoundModel) and item.name in folder.named)


def listed_again(storage: Storage, model: FoundModel) -> FoundModel:
    """Return the model with its files as they are now."""
    entries = (model.entry, *model.companions)
    now = storage.look_up(paths.join(model.root, model.folder), [entry.name for entry in entries])
    if model.name not in now:
        return not_found(model.root, model.path, f"{model.file(model.entry).path} has vanished")
    program, *companions = (
        structs.replace(now[entry.name], real_path=entry.real_path) if entry.name in now else entry
        for entry in entries
        if entry.name in now or entry.kind is Kind.FOLDER
    )
    return model._replace(
        kind=sniff(storage.head(model.file(program), HEAD_SIZE)),
        entry=program,
        weights=model.weights if model.weights in now else None,
        companions=tuple(companions),
    )


def not_found(root: str, path: str, message: str) -> FoundModel:
    return FoundModel(root, path, problem=Problem(Code.MODEL_NOT_FOUND, message))


@dataclass
class _Contents:
    """One folder, sorted."""

    models: list[FoundModel] = field(default_factory=list)
    others: list[Entry] = field(default_factory=list)
    """The files of no program's stem."""
    subfolders: list[Folder] = field(default_factory=list)
    left: list[LeftBehind] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """The names that were asked for, and are not there."""
    is_empty: bool = False


class Search(NamedTuple):
    storage: Storage
    selection: Selection

    def visit(self, folder: Folder) -> Visit[Found]:
        contents = self._read(folder)
        self._attach_others(folder, contents)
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

    def _named_part(self, folder: Folder, contents: _Contents) -> Visit[Found]:
        """Take the programs that were named with their methods, and the subfolders that were named."""
        named = set(folder.named)
        exports = {paths.stem(name) for name in named if name.endswith(".json")}
        found: list[Found] = []
        for model in contents.models:
            if model.name in named or (model.export in exports and model.export != paths.stem(model.name)):
                found += self._selected(model)
        if any(isinstance(item, FoundModel) for item in found):
            found += [*_loose(folder, contents), *contents.left]
        else:
            found += [left for left in contents.left if paths.name_of(left.path) in named]
        for name in contents.missing:
            path = paths.join(folder.path, name)
            found += self._selected(not_found(folder.root, path, f"{paths.join(folder.root, path)} does not exist"))
        subfolders = [subfolder for subfolder in contents.subfolders if paths.name_of(subfolder.path) in named]
        return Visit(_each_once(found), subfolders)

    def _selected(self, model: FoundModel) -> Sequence[Found]:
        if self.selection.takes(model.path):
            return [model]
        names = (model.name, *(entry.name for entry in model.companions))
        return [LeftBehind(paths.join(model.folder, name), Reason.EXCLUDED) for name in names]

    def _attach_others(self, folder: Folder, contents: _Contents) -> None:
        """A folder that holds one export and no other program is that export's, with its subfolders."""
        owners = [model for model in contents.models if model.kind is not FileKind.ARCHIVE] or contents.models
        is_sole = len({model.export for model in owners}) == 1
        if folder.is_shallow:
            owners = contents.models
        elif is_sole and (below := self._without_programs(folder, contents.subfolders)):
            contents.others += below.others
            contents.left += below.left
            contents.subfolders = []
        else:
            owners = [model for model in owners if has_unnamed_weights(model)]
        if owners and contents.others:
            names = {model.name for model in owners}
            contents.models = [
                model._replace(companions=(*model.companions, *contents.others)) if model.name in names else model
                for model in contents.models
            ]
            contents.others = []

    def _without_programs(self, top: Folder, subfolders: list[Folder]) -> _Contents | None:
        """Return all that lies in the subfolders, named from `top`; or None as soon as a program does."""
        below = _Contents()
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

    def _read(self, folder: Folder) -> _Contents:
        try:
            entries = self._entries(folder)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not folder.path:
                return _Contents([not_found(folder.root, folder.root, describe(error))])
            problem = Problem(Code.STORAGE_ERROR, f"cannot list the folder {describe(error)}")
            lost = [paths.join(folder.path, name) for name in folder.named] or [folder.path or "."]
            return _Contents([FoundModel(folder.root, path, problem=problem) for path in lost])
        files = [entry for entry in entries if entry.kind in (Kind.FILE, Kind.STRAY)]
        models = find_programs(self.storage, folder, files, self.selection)
        # Weights that a list names by mistake must still go with their program.
        programs = {model.entry.name for model in models if not model.name.endswith(WEIGHTS_SUFFIX)}
        contents = _Contents(is_empty=not entries)
        usable = []
        is_in_model = folder.is_in_model or has_usual_program(files)
        for entry in entries:
            path = paths.join(folder.path, entry.name)
            if entry.name in programs:
                continue
            if entry.kind is Kind.FOLDER and (entry.name == STAGING or folder.is_shallow):
                continue
            if reason := self._reason_to_leave(folder, entry):
                contents.left.append(LeftBehind(path, reason))
            elif entry.kind is Kind.FOLDER:
                trail = (*folder.trail, paths.resolved(folder.location)) if entry.real_path else folder.trail
                contents.subfolders.append(Folder(folder.root, path, is_in_model=is_in_model, trail=trail))
            else:
                usable.append(entry)
        contents.models, contents.others = with_own_files(models, usable)
        contents.models = [self._asked_for_alone(model, folder, contents) for model in contents.models]
        contents.missing = sorted(set(folder.named).difference(entry.name for entry in entries))
        return contents

    def _asked_for_alone(self, model: FoundModel, folder: Folder, contents: _Contents) -> FoundModel:
        if has_unnamed_weights(model):
            is_excluded = any(left.reason is Reason.EXCLUDED for left in contents.left)
        else:
            is_excluded = self.selection.excludes(paths.stem(model.path) + WEIGHTS_SUFFIX)
        return model._replace(may_lack_weights=True) if folder.is_shallow or is_excluded else model

    def _entries(self, folder: Folder) -> list[Entry]:
        list_folder = self.storage.entries_if_any if folder.named else self.storage.entries
        entries = with_retries(lambda: list_folder(folder.location))
        if not folder.trail:
            return entries
        real = paths.resolved(folder.location)
        return [structs.replace(entry, real_path=entry.real_path or paths.join(real, entry.name)) for entry in entries]

    def _reason_to_leave(self, folder: Folder, entry: Entry) -> Reason | None:
        path = paths.join(folder.path, entry.name)
        if entry.kind is not Kind.FOLDER:
            if self.selection.excludes(path):
                return Reason.EXCLUDED
            return None if entry.kind is Kind.FILE else Reason.STRAY
        if self.selection.excludes_all_in(path):
            return Reason.EXCLUDED
        if self.selection.hides(path) and entry.name not in folder.named:
            return Reason.HIDDEN
        passed = (*folder.trail, paths.resolved(folder.location)) if entry.real_path else ()
        leads_back = any(paths.contains(entry.real_path, earlier) for earlier in passed)
        return Reason.STRAY if leads_back else None


def _loose(folder: Folder, contents: _Contents) -> list[LooseFile]:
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
