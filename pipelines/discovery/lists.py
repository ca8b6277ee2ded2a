"""`--models`: a list of files and folders, as `git diff --name-only` prints it, in place of the whole input."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from pipelines.archives.archive import suffix_of
from pipelines.discovery.found import FoundModel
from pipelines.discovery.programs import (
    WEIGHTS_SUFFIX,
    Folder,
    is_named_as_a_companion,
    is_named_as_a_program,
    owner_of,
)
from pipelines.storage import Storage, aliases, describe, paths, with_retries
from pirlib import ConfigError

_QUOTED_BY_GIT = re.compile(r'"([^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"')


def read_list(storage: Storage, path: str, root: str) -> list[str]:
    """Return the entries of a list, however an editor, a shell or a spreadsheet saved it."""
    try:
        data = with_retries(lambda: storage.read(path))
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    except OSError as error:
        raise ConfigError(f"cannot read {describe(error)}; name a text file with one path a line") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not text; list one path a line, and save it as UTF-8") from error
    if "\0" in text:
        raise ConfigError(f"{path} is not text; list one path a line, and save it as UTF-8")
    lines = (line.strip().lstrip("\ufeff") for line in text.splitlines())
    entries = (_as_meant(_unquoted(line), root) for line in lines if line and not line.startswith("#"))
    return list(dict.fromkeys(filter(None, entries)))


def _unquoted(line: str) -> str:
    """Git quotes an unusual name as C does. A path from Windows has no `/`, and seldom a byte in octal."""
    if _QUOTED_BY_GIT.fullmatch(line) and re.search(r"/|\\[23][0-7]{2}", line):
        return os.fsdecode(os.fsencode(line[1:-1]).decode("unicode_escape").encode("latin-1"))
    return line.strip("\"'").replace("\\", "/")


def _as_meant(entry: str, root: str) -> str | None:
    """`find` spells paths from the current folder, and Git from the top of the repository, with its other files."""
    if not entry or paths.scheme(root) or paths.scheme(entry) or os.path.lexists(os.path.join(root, entry)):
        return entry
    meanings = [os.path.abspath(os.path.join(base, entry)) for base in (Path.cwd(), *Path(root).parents)]
    for meaning in meanings:
        if (inside := paths.below(root, paths.normalised(meaning))) is not None:
            return inside or "."
    return None if place_in(root, entry) is not None and any(map(os.path.lexists, meanings)) else entry


def is_a_models_name(name: str) -> bool:
    return (is_named_as_a_program(name) and not is_named_as_a_companion(name)) or suffix_of(name) is not None


def standing_for(names: Collection[str], models: Sequence[FoundModel], *, alone: bool) -> list[FoundModel]:
    """Return the models of a folder that these names stand for. A program that is `alone` brings only its methods."""
    programs = [model for model in models if not model.is_archive]
    own_stems = {paths.stem(name) for name in names if name.endswith(".json")}
    named_exports = own_stems if alone else {m.export for m in programs if m.name in names and m.name.endswith(".json")}
    others = [] if alone else [name for name in set(names) - {m.name for m in models} if not name.startswith(".")]
    stems = {paths.stem(model.name): model.export for model in programs} | {m.export: m.export for m in programs}
    owners = {name: owner_of(name, stems) for name in others}
    exports = {stems[owner] for owner in owners.values() if owner}
    is_shared = any(not (o or WEIGHTS_SUFFIX in name or is_a_models_name(name)) for name, o in owners.items())

    def is_wanted(model: FoundModel) -> bool:
        is_method = model.export != paths.stem(model.name) if alone else model.name.endswith(".json")
        return is_shared or model.export in exports or (is_method and model.export in named_exports)

    return [model for model in models if model.name in names or (not model.is_archive and is_wanted(model))]


def place_in(root: str, entry: str) -> str | None:
    """Return an entry relative to `root`, or None if it lies elsewhere."""
    if paths.scheme(entry):
        return paths.below(root, entry.rstrip("/"))
    if os.path.isabs(entry):
        folder, name = paths.split(paths.normalised(entry))
        spelled = paths.below(root, paths.join(folder, name))
        if spelled is not None:
            return spelled
        relative = aliases.relative_to(folder, root)
        return None if relative is None else paths.join(relative, name)
    relative = posixpath.normpath(entry.replace(os.path.sep, "/"))
    if relative.split("/")[0] == "..":
        return None
    return "" if relative == "." else relative


def listed_folder(root: str, path: str, names: Iterable[str]) -> Folder:
    """Return the folder `path`, to be searched for these names. An empty name stands for all of it."""
    named = tuple(sorted(set(names)))
    real_root = paths.resolved(root)
    is_linked = paths.resolved(paths.join(root, path) or root) != (paths.join(real_root, path) or real_root)
    return Folder(root, path, () if "" in named else named, trail=(real_root,) if is_linked else ())
