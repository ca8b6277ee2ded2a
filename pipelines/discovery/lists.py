"""`--models`: a list of programs, in place of a search of the whole input."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Iterable

from pipelines.discovery.programs import Folder
from pipelines.storage import Storage, aliases, describe, paths, with_retries
from pirlib import ConfigError


def read_list(storage: Storage, path: str, root: str) -> list[str]:
    """Return the entries of a list, however an editor, a shell or a spreadsheet saved it."""
    try:
        data = with_retries(lambda: storage.read(path))
        text = data.decode(json.detect_encoding(data), "surrogateescape")
    except OSError as error:
        raise ConfigError(f"cannot read {describe(error)}; name a text file with one program a line") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not text; list one program a line, and save it as UTF-8") from error
    if "\0" in text:
        raise ConfigError(f"{path} is not text; list one program a line, and save it as UTF-8")
    lines = (line.strip().lstrip("\ufeff") for line in text.splitlines())
    entries = (line.strip("\"'").replace("\\", "/") for line in lines if not line.startswith("#"))
    return list(dict.fromkeys(_as_meant(entry, root) for entry in entries if entry))


def _as_meant(entry: str, root: str) -> str:
    """`find models` and `git diff` spell paths from the current folder, not from the input."""
    if paths.scheme(root) or os.path.lexists(os.path.join(root, entry)):
        return entry
    return paths.below(root, paths.normalised(os.path.abspath(entry))) or entry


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
