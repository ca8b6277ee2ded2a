"""Find the models in a folder tree: which files are programs, and which other files go with each."""

from __future__ import annotations

import re
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from typing import NamedTuple

from pipelines.storage import STAGING, Storage, paths, with_retries
from pipelines.storage.store import Folder
from pirlib.serde.sniff import HEAD_SIZE, FileKind, sniff, stamped_version

_PROGRAM_SUFFIXES = (".json", ".pdmodel")
_ARCHIVE_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".zip")
_WEIGHTS_SUFFIX = ".pdiparams"
_USUAL_PROGRAMS = ("inference.json", "model.json")
_USUAL_COMPANIONS = re.compile(r"config|tokeni[sz]er|vocab|token|label|result|meta|index|summary")
_PARALLEL_READS = 32


class FoundModel(NamedTuple):
    """A program, or a file that stands where one should. Beam moves these, never a model's bytes."""

    root: str
    path: str
    """Relative to `root`."""
    file_version: int | None = None
    kind: FileKind = FileKind.PROGRAM
    weights: str | None = None
    companions: tuple[str, ...] = ()
    """The names of the other files that are deployed with it, the weights among them."""
    error: str | None = None
    """Why it could not be read."""

    def beside(self, name: str) -> str:
        return paths.join(self.root, paths.split(self.path)[0], name)


class HiddenFolder(NamedTuple):
    path: str


class Selection(NamedTuple):
    """Which programs of the input to take. In a pattern `*` also crosses folders, and a folder means all below it."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include_hidden: bool = False
    skip_folders: tuple[str, ...] = ()
    """The job's own output, should a link in the input lead to it."""

    def takes(self, path: str) -> bool:
        return (not self.include or matches(path, self.include)) and not matches(path, self.exclude)

    def hides(self, folder: str) -> bool:
        """A hidden folder is entered only if an `include` pattern spells it with its dot."""
        name = paths.split(folder)[1]
        named = (part.startswith(".") and fnmatchcase(name, part) for glob in self.include for part in glob.split("/"))
        return name.startswith(".") and not self.include_hidden and not any(named)


def matches(path: str, patterns: Sequence[str]) -> bool:
    for pattern in (pattern.removeprefix("./").rstrip("/") for pattern in patterns):
        if paths.contains(pattern, path):
            return True
        for glob in (pattern, pattern.replace("**/", "")):
            if fnmatchcase(path, glob) or fnmatchcase(path, glob + "/*"):
                return True
    return False


def list_folders(storage: Storage, root: str, selection: Selection) -> Iterator[Folder | HiddenFolder]:
    hidden: list[HiddenFolder] = []
    # A folder that holds the whole input is not in its way.
    skipped = [f for f in map(paths.resolved, selection.skip_folders) if not paths.contains(f, paths.resolved(root))]

    def enter(folder: str, real_path: str) -> bool:
        if paths.split(folder)[1] == STAGING or any(paths.contains(other, real_path) for other in skipped):
            return False
        if selection.hides(folder):
            hidden.append(HiddenFolder(folder))
        return not selection.hides(folder)

    yield from with_retries(lambda: storage.walk(root, enter))
    yield from hidden


def single_model(storage: Storage, path: str) -> FoundModel:
    """A file that the user names is a program, whatever it is called and holds."""
    root, name = paths.split(path)
    folder = Folder("", tuple(with_retries(lambda: storage.store(root).files(root))))
    return next(model for model in models_in(storage, root, folder, named=name) if model.path == name)


def models_in(storage: Storage, root: str, folder: Folder, named: str | None = None) -> Iterator[FoundModel]:
    """Programs are told by content. Files of a program's stem go with it, and all others with every program."""
    if folder.error:
        yield FoundModel(root, folder.path or ".", error=f"cannot list the folder: {folder.error}")
        return
    weights = {stem(name): name for name in folder.files if name.lower().endswith(_WEIGHTS_SUFFIX)}

    is_one_model = any(name.lower() in _USUAL_PROGRAMS for name in folder.files)

    def examine(name: str) -> FoundModel | None:
        expected = name == named or name.lower() in _USUAL_PROGRAMS or stem(name) in weights
        possible = not is_one_model and not _USUAL_COMPANIONS.search(name.lower())
        return _examine(storage, FoundModel(root, paths.join(folder.path, name)), expected=expected, possible=possible)

    suffixes = _PROGRAM_SUFFIXES + _ARCHIVE_SUFFIXES
    names = [n for n in folder.files if n == named or (n.lower().endswith(suffixes) and not n.startswith("._"))]
    if paths.scheme(root) and len(names) > _PARALLEL_READS:
        with ThreadPoolExecutor(_PARALLEL_READS) as pool:
            examined = list(pool.map(examine, names))
    else:
        examined = list(map(examine, names))
    models = {name: model for name, model in zip(names, examined, strict=True) if model}

    stems = {stem(name) for name in models}
    companions = defaultdict(list)
    for name in folder.files:
        if name not in models:
            companions[_owner(name, stems)].append(name)
    for name, model in models.items():
        yield model._replace(weights=weights.get(stem(name)), companions=(*companions[stem(name)], *companions[None]))


def stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _owner(name: str, stems: set[str]) -> str | None:
    """Return the longest stem that begins the name: `a.b.pdiparams.info` goes with `a.b.json` before `a.json`."""
    while "." in name[1:]:
        if (name := stem(name)) in stems:
            return name
    return None


def _examine(storage: Storage, model: FoundModel, *, expected: bool, possible: bool) -> FoundModel | None:
    """Return None for a file that only lies beside models. The flags say if a program belongs under this name."""
    path, name = paths.join(model.root, model.path), paths.split(model.path)[1].lower()
    try:
        head = with_retries(lambda: storage.read(path, HEAD_SIZE))
        kind = sniff(head)
        if name.endswith(_ARCHIVE_SUFFIXES):
            is_model = expected or (kind is FileKind.ARCHIVE and with_retries(lambda: _archives_a_model(storage, path)))
        elif kind in (FileKind.PROGRAM, FileKind.LEGACY) or expected or name.endswith(".pdmodel"):
            is_model = True
        else:  # An empty file or an LFS pointer may have been a program.
            is_model = possible and kind is not FileKind.OTHER_JSON
    except OSError as error:
        return model._replace(error=describe(error))
    return model._replace(kind=kind, file_version=stamped_version(head)) if is_model else None


def _archives_a_model(storage: Storage, path: str) -> bool:
    def is_model_file(member: str) -> bool:
        return member.lower().endswith((_WEIGHTS_SUFFIX, ".pdmodel")) or paths.split(member)[1] in _USUAL_PROGRAMS

    with storage.open(path) as stream:
        try:
            if path.lower().endswith(".zip"):
                with zipfile.ZipFile(stream) as zipped:
                    return any(map(is_model_file, zipped.namelist()))
            with tarfile.open(fileobj=stream) as tarred:
                return any(is_model_file(member.name) for member in tarred)
        except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError):
            return False


def describe(error: OSError) -> str:
    path = error.filename2 or error.filename
    return f"{path}: {error.strerror}" if path and error.strerror else str(error)
