"""Within one folder: which files are programs, which programs are one export, and which files are whose."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from pipelines.archives.archive import leafed_through, suffix_of
from pipelines.archives.members import ArchiveError, Member
from pipelines.archives.members import Format as ArchiveFormat
from pipelines.discovery.found import FoundModel
from pipelines.discovery.patterns import Selection
from pipelines.storage import Storage, describe, paths, with_retries
from pipelines.storage.store import Entry, File, Kind
from pirlib import Code
from pirlib.diagnostics.findings import Problem
from pirlib.model.reading import LEGACY_FOLDER_PROGRAM
from pirlib.serde.sniff import HEAD_SIZE, FileKind, sniff, stamped_version
from pirlib.targets.target import Format

T = TypeVar("T")
U = TypeVar("U")

PROGRAM_SUFFIXES = (".json", ".pdmodel")
WEIGHTS_SUFFIX = ".pdiparams"
SEPARATE_PARAMETERS = "__model__.json"
"""What Paddle calls a program that it saved with one file for each parameter."""
LEGACY_FOLDER_STEM = "inference"
"""The stem of the translation of a 1.x folder."""
PARALLEL_REQUESTS = 16

_FAILED_DOWNLOADS = (FileKind.EMPTY, FileKind.LFS_POINTER, FileKind.WEB_PAGE)
_USUAL_PROGRAMS = ("inference.json", "model.json", SEPARATE_PARAMETERS, LEGACY_FOLDER_PROGRAM)
_USUAL_COMPANIONS = re.compile(r"config|tokeni[sz]er|vocab|token|label|result|meta|index|summary")


class Folder(NamedTuple):
    """A folder that is still to be searched."""

    root: str
    path: str = ""
    named: tuple[str, ...] = ()
    """If any, only the models that these names stand for are wanted."""
    is_shallow: bool = False
    """One file was asked for. It is a program whatever it is called and holds, and subfolders are not wanted."""
    is_in_model: bool = False
    """It lies below a model, where a broken `.json` is far likelier data than a program."""
    trail: tuple[str, ...] = ()
    """The real folders from which links were taken to get here."""
    lookalikes: tuple[str, ...] = ()

    @property
    def location(self) -> str:
        return paths.join(self.root, self.path) or self.root


def has_usual_program(files: Iterable[Entry]) -> bool:
    return any(entry.name.lower() in _USUAL_PROGRAMS for entry in files)


def find_programs(storage: Storage, folder: Folder, files: Sequence[Entry], selection: Selection) -> list[FoundModel]:
    """Programs are told by content. A file that is excluded or is a stray is not opened, and goes by its name."""
    stems_with_weights = _weights_by_stem(files)
    named = set(folder.named)
    is_one_model = folder.is_in_model or has_usual_program(files)

    def examine(entry: Entry) -> FoundModel | None:
        model = FoundModel(folder.root, paths.join(folder.path, entry.name), entry=entry)
        name = model.name.lower()
        is_plain = is_named_as_a_program(name) and not name.startswith(".")
        is_typical = (
            name in _USUAL_PROGRAMS or name.endswith(".pdmodel") or paths.stem(entry.name) in stems_with_weights
        )
        expected = (entry.name in named and folder.is_shallow) or (is_plain and is_typical)
        if entry.kind is Kind.STRAY:
            cause = "no file can be named after this key" if paths.scheme(folder.root) else "the link leads nowhere"
            return _unreadable(model, f"{model.file(entry).path}: {cause}") if expected else None
        if selection.excludes(model.path):
            return model if expected else None
        possible = bool(is_plain or suffix_of(name)) and not is_one_model and not is_named_as_a_companion(name)
        return _examined(storage, model, expected=expected, possible=possible)

    candidates = [entry for entry in files if entry.name in named or _may_be_program(entry.name)]
    return [model for model in map_requests(examine, candidates, folder.root) if model]


def is_named_as_a_program(name: str) -> bool:
    return name.lower().endswith(PROGRAM_SUFFIXES) or name == LEGACY_FOLDER_PROGRAM


def is_named_as_a_companion(name: str) -> bool:
    return _USUAL_COMPANIONS.search(name.lower()) is not None


def may_be_legacy(model: FoundModel) -> bool:
    """Under a legacy name, pirlib can say what became of a file that is no program any more."""
    is_named_so = model.name.lower().endswith(".pdmodel") or model.name == LEGACY_FOLDER_PROGRAM
    return model.kind is FileKind.LEGACY or (model.kind is FileKind.UNKNOWN and is_named_so)


def name_in(format: Format, name: str) -> str:
    """Name a program's translation to a format."""
    return f"{LEGACY_FOLDER_STEM if name == LEGACY_FOLDER_PROGRAM else paths.stem(name)}.{format}"


def originals_of(name: str, written: Format) -> list[str]:
    """Name the input files that a program may stem from, in an output for which this format is written."""
    candidates = (*(paths.stem(name) + suffix for suffix in PROGRAM_SUFFIXES), LEGACY_FOLDER_PROGRAM)
    return list({name, *(original for original in candidates if name_in(written, original) == name)})


def has_unnamed_weights(model: FoundModel) -> bool:
    """Say whether its weights may be any of the files beside it."""
    return model.name in (SEPARATE_PARAMETERS, LEGACY_FOLDER_PROGRAM) and not model.weights


def with_own_files(models: Sequence[FoundModel], files: Sequence[Entry]) -> tuple[list[FoundModel], list[Entry]]:
    """Give each program its export, and those of the other `files` that have its stem. Return the rest, too."""
    archives = [model._replace(export=f"{model.name}/") for model in models if model.is_archive]
    models = [model for model in models if not model.is_archive]
    weights = _weights_by_stem(files)
    stems = {paths.stem(model.name) for model in models}
    exports = [_export_of(model, stems, weights) for model in models]
    owners = stems.union(exports)
    owned = defaultdict(list)
    for entry in files:
        owned[owner_of(entry.name, owners)].append(entry)
    versions: dict[str, int] = {}
    for model, export in zip(models, exports, strict=True):
        if model.file_version is not None:
            versions[export] = max(model.file_version, versions.get(export, model.file_version))
    completed = []
    for model, export in zip(models, exports, strict=True):
        stem = paths.stem(model.name)
        companions = owned[stem] if export in stems else owned[stem] + owned[export]
        rivals = (e.name for e in owned[stem] if e.name.lower() == f"{stem}{WEIGHTS_SUFFIX}".lower())
        rival = next((name for name in rivals if name != weights.get(stem)), None)
        model = model._replace(export=export, export_version=versions.get(export), companions=tuple(companions))
        completed.append(model._replace(weights=weights.get(stem), rival_weights=rival))
    return completed + archives, owned[None]


def map_requests(request: Callable[[T], U], items: Sequence[T], root: str) -> list[U]:
    """A bucket makes each caller wait, so it is asked by several threads at once."""
    if not paths.scheme(root) or len(items) < 2:
        return list(map(request, items))
    with ThreadPoolExecutor(PARALLEL_REQUESTS) as threads:
        return list(threads.map(request, items))


def _may_be_program(name: str) -> bool:
    return (is_named_as_a_program(name) or suffix_of(name) is not None) and not name.startswith("._")


def _weights_by_stem(files: Iterable[Entry]) -> dict[str, str]:
    return {paths.stem(entry.name): entry.name for entry in files if entry.name.lower().endswith(WEIGHTS_SUFFIX)}


def _export_of(model: FoundModel, stems: Collection[str], weights: Mapping[str, str]) -> str:
    """`jit.save` writes further methods as `model.<method>.json`, with weights of their own or `model.pdiparams`."""
    if model.name == LEGACY_FOLDER_PROGRAM and LEGACY_FOLDER_STEM in stems:
        return LEGACY_FOLDER_STEM
    stem = paths.stem(model.name)
    base = paths.stem(stem)
    is_program = model.name.endswith(".json") and (model.kind is FileKind.PROGRAM or stem in weights)
    is_method = base in stems or (base in weights and stem not in weights)
    return base if is_program and is_method else stem


def owner_of(name: str, stems: Collection[str]) -> str | None:
    """Return the longest stem that begins the name: `a.b.pdiparams.info` goes with `a.b.json` before `a.json`."""
    while "." in name[1:]:
        if (name := paths.stem(name)) in stems:
            return name
    return None


def _examined(storage: Storage, model: FoundModel, *, expected: bool, possible: bool) -> FoundModel | None:
    """Return None for a file that only lies beside models. The flags say if a program belongs under this name."""
    file = model.file(model.entry)
    try:
        head = with_retries(lambda: storage.head(file, HEAD_SIZE))
        kind = sniff(head)
        if kind is FileKind.UNKNOWN and suffix_of(model.name) and may_hold_a_model(storage, file, if_damaged=False):
            kind = FileKind.ARCHIVE  # The oldest kind of tar has no mark.
        if expected:
            is_model = True
        elif suffix_of(model.name) and kind is FileKind.ARCHIVE:
            is_model = with_retries(lambda: may_hold_a_model(storage, file, if_damaged=possible))
        elif suffix_of(model.name):
            is_model = possible and kind in _FAILED_DOWNLOADS
        else:  # An empty file or an LFS pointer may have been a program.
            is_model = kind in (FileKind.PROGRAM, FileKind.LEGACY) or (possible and kind is not FileKind.OTHER_JSON)
    except OSError as error:
        return _unreadable(model, describe(error)) if expected or possible else None
    return model._replace(kind=kind, file_version=stamped_version(head)) if is_model else None


def _unreadable(model: FoundModel, why: str) -> FoundModel:
    return model._replace(problem=Problem(Code.STORAGE_ERROR, why))


def may_hold_a_model(storage: Storage, file: File, *, if_damaged: bool) -> bool:
    """Most archives of a model show it in their first members."""
    try:
        with leafed_through(storage, file) as archive:
            return any(_tells_of_a_model(member, archive) for member in archive.members() if member.kind is Kind.FILE)
    except ArchiveError:
        return if_damaged


def _tells_of_a_model(member: Member, archive: ArchiveFormat) -> bool:
    name = paths.name_of(member.name.replace("\\", "/")).lower()
    if name.endswith((WEIGHTS_SUFFIX, ".pdmodel")) or name in _USUAL_PROGRAMS or suffix_of(name):
        return True
    if not name.endswith(".json") or member.link is not None:
        return False
    with archive.open(member) as stream:
        return sniff(stream.read(HEAD_SIZE)) is FileKind.PROGRAM
