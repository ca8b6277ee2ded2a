"""Sort the entries of one folder: programs with their files, other files, subfolders, and what stays behind."""

from __future__ import annotations

import os
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import structs

from pipelines.discovery.found import FoundModel, LeftBehind, Reason
from pipelines.discovery.patterns import Selection
from pipelines.discovery.programs import (
    WEIGHTS_SUFFIX,
    Folder,
    find_programs,
    has_unnamed_weights,
    has_usual_program,
    with_own_files,
)
from pipelines.storage import Storage, describe, paths, with_retries
from pipelines.storage.store import Entry, Kind
from pirlib import Code
from pirlib.diagnostics.findings import Problem

INPUTS_FILE = ".inputs.npz"
INPUTS_FOLDER = ".inputs"


@dataclass
class Contents:
    models: list[FoundModel] = field(default_factory=list)
    others: list[Entry] = field(default_factory=list)
    """The files of no program's stem."""
    subfolders: list[Folder] = field(default_factory=list)
    left: list[LeftBehind] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """The names that were asked for, and are not there."""
    is_empty: bool = False
    is_one_export: bool = False
    """All that lies in it and below it goes with one export."""


def not_found(root: str, path: str, message: str) -> FoundModel:
    return FoundModel(root, path, problem=Problem(Code.MODEL_NOT_FOUND, message))


class Reader(NamedTuple):
    storage: Storage
    selection: Selection

    def read(self, folder: Folder) -> Contents:
        contents = self._read(folder)
        for subfolder in [each for each in contents.subfolders if each.trail and os.path.islink(each.location)]:
            is_outside = not paths.contains(paths.resolved(folder.root), paths.resolved(subfolder.location))
            if is_outside and not self._holds_a_model(subfolder):
                contents.subfolders.remove(subfolder)
                contents.left.append(LeftBehind(subfolder.path, Reason.OUTSIDE, is_folder=True))
        return contents

    def _holds_a_model(self, top: Folder) -> bool:
        """Among data, an empty `.json` is no program, and a folder that cannot be listed is none of our business."""
        pending = [top._replace(is_in_model=True)]
        while pending:
            contents = self._read(folder := pending.pop())
            if any(model.entry.name or folder.path == top.path for model in contents.models):
                return True
            pending += contents.subfolders
        return False

    def _read(self, folder: Folder) -> Contents:
        try:
            entries = self._entries(folder)
        except OSError as error:
            return _unlisted(folder, error)
        files = [entry for entry in entries if entry.kind in (Kind.FILE, Kind.STRAY)]
        models = find_programs(self.storage, folder, files, self.selection)
        # Weights that are named by mistake must still go with their program.
        programs = {model.entry.name for model in models if not model.name.endswith(WEIGHTS_SUFFIX)}
        contents = Contents(is_empty=not entries)
        usable = []
        is_in_model = folder.is_in_model or has_usual_program(files)
        for entry in entries:
            path = paths.join(folder.path, entry.name)
            is_folder = entry.kind is Kind.FOLDER
            if entry.name in programs or (is_folder and folder.is_shallow):
                continue
            if reason := self._reason_to_leave(folder, entry):
                contents.left.append(LeftBehind(path, reason, is_folder))
            elif is_folder:
                trail = (*folder.trail, paths.resolved(folder.location)) if entry.real_path else folder.trail
                contents.subfolders.append(Folder(folder.root, path, (), False, is_in_model, trail, entry.lookalikes))
            else:
                usable.append(entry)
        contents.models, others = with_own_files(models, usable)
        for entry in others:
            if self.selection.hides(entry.name):
                contents.left.append(LeftBehind(paths.join(folder.path, entry.name), Reason.HIDDEN))
            else:
                contents.others.append(entry)
        contents.models = [self._asked_for_alone(model, folder, contents) for model in contents.models]
        contents.missing = sorted(set(folder.named).difference(entry.name for entry in entries))
        return contents

    def _asked_for_alone(self, model: FoundModel, folder: Folder, contents: Contents) -> FoundModel:
        if has_unnamed_weights(model):
            is_excluded = any(left.reason is Reason.EXCLUDED for left in contents.left)
        else:
            is_excluded = self.selection.excludes(paths.stem(model.path) + WEIGHTS_SUFFIX)
        return model._replace(may_lack_weights=True) if folder.is_shallow or is_excluded else model

    def _entries(self, folder: Folder) -> list[Entry]:
        list_folder = self.storage.entries_if_any if folder.named else self.storage.entries
        listed = with_retries(lambda: list_folder(folder.location))
        entries = [entry for entry in listed if not entry.name.startswith(paths.OURS)]
        if folder.trail:
            real = paths.resolved(folder.location)
            entries = [structs.replace(e, real_path=e.real_path or paths.join(real, e.name)) for e in entries]
        lookalikes = self._lookalikes(folder, entries)
        if lookalikes or folder.lookalikes:
            entries = [structs.replace(e, lookalikes=lookalikes.get(e.name, folder.lookalikes)) for e in entries]
        return entries

    def _lookalikes(self, folder: Folder, entries: list[Entry]) -> dict[str, tuple[str, ...]]:
        """The default disks of macOS and Windows ignore case, and the first also how an accent is encoded."""
        groups = defaultdict(list)
        for entry in entries:
            groups[unicodedata.normalize("NFD", entry.name).casefold()].append(entry.name)
        pairs: dict[str, tuple[str, ...]] = {}
        for group in (group for group in groups.values() if len(group) > 1):
            taken = [name for name in group if not self.selection.excludes(paths.join(folder.path, name))]
            pairs |= {name: (name, taken[index - 1]) for index, name in enumerate(taken) if len(taken) > 1}
        return pairs

    def _reason_to_leave(self, folder: Folder, entry: Entry) -> Reason | None:
        path = paths.join(folder.path, entry.name)
        if entry.kind is not Kind.FOLDER:
            if self.selection.excludes(path):
                return Reason.EXCLUDED
            if entry.name.lower().endswith(INPUTS_FILE):
                return Reason.INPUTS
            return None if entry.kind is Kind.FILE else Reason.STRAY
        if self.selection.excludes_all_in(path):
            return Reason.EXCLUDED
        if self.selection.hides(path) and entry.name not in folder.named:
            return Reason.HIDDEN
        if entry.name.endswith(INPUTS_FOLDER):
            return Reason.INPUTS
        passed = (*folder.trail, paths.resolved(folder.location)) if entry.real_path else ()
        leads_back = any(paths.contains(entry.real_path, earlier) for earlier in passed)
        return Reason.STRAY if leads_back else None


def _unlisted(folder: Folder, error: OSError) -> Contents:
    if isinstance(error, FileNotFoundError) and not folder.path:
        return Contents([not_found(folder.root, folder.root, describe(error))])
    problem = Problem(Code.STORAGE_ERROR, f"cannot list the folder {describe(error)}")
    lost = [paths.join(folder.path, name) for name in folder.named] or [folder.path or "."]
    return Contents([FoundModel(folder.root, path, problem=problem) for path in lost])
