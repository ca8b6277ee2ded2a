"""Patterns for paths, as `include`, `exclude` and waivers have them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from pipelines.storage import paths

_WILDCARD = re.compile(r"[*?\[]")


class Patterns:
    """`*` also crosses folders, a folder means all below it, and a path always matches itself.

    Each pattern is filed under text that a matching path must have, so a path is tried against few of many.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self._literals = {pattern.removeprefix("./").rstrip("/") for pattern in patterns}
        globs = {glob for text in self._literals if _WILDCARD.search(text) for glob in (text, text.replace("**/", ""))}
        popularity = Counter(clue for glob in globs for clue in _clues(glob))
        self._globs_by_clue = defaultdict(list)
        for glob in globs:
            rarest = min(_clues(glob), key=lambda clue: (popularity[clue], -len(clue)))
            self._globs_by_clue[rarest].append(glob)
        self._start_lengths = {len(clue) - 1 for clue in self._globs_by_clue if clue.startswith("/")}

    def __bool__(self) -> bool:
        return bool(self._literals)

    def match(self, path: str) -> bool:
        if not self._literals:
            return False
        parts = path.split("/")
        if any("/".join(parts[: depth + 1]) in self._literals for depth in range(len(parts))):
            return True
        clues = [*parts, *("/" + path[:length] for length in self._start_lengths)]
        globs = (glob for clue in clues for glob in self._globs_by_clue.get(clue, ()))
        return any(fnmatchcase(path, glob) or fnmatchcase(path, glob + "/*") for glob in globs)


def _clues(glob: str) -> Iterator[str]:
    """Yield how a match must start, marked with a slash, and the names that must be among its parts."""
    yield "/" + _WILDCARD.split(glob)[0]
    if "[" not in glob:
        yield from (part for part in glob.split("/") if not _WILDCARD.search(part))


class Selection:
    """Which part of the input to take."""

    def __init__(self, include: Iterable[str] = (), exclude: Iterable[str] = (), include_hidden: bool = False) -> None:
        self.include = tuple(include)
        self.exclude = tuple(exclude)
        self.include_hidden = include_hidden
        self._include = Patterns(self.include)
        self._exclude = Patterns(self.exclude)
        self._dotted = [part for glob in self.include for part in glob.split("/") if part.startswith(".")]

    def takes(self, path: str) -> bool:
        return (not self._include or self._include.match(path)) and not self.excludes(path)

    def reaches_into(self, archive: str) -> bool:
        """Say whether an `include` pattern could match a path inside it."""
        starts = (_WILDCARD.split(pattern.removeprefix("./"))[0] for pattern in self.include)
        is_possible = any(start.startswith(archive + "/") or (archive + "/").startswith(start) for start in starts)
        return is_possible and not self.excludes(archive)

    def excludes(self, path: str) -> bool:
        return self._exclude.match(path)

    def excludes_all_in(self, folder: str) -> bool:
        return self._exclude.match(folder + "/")

    def hides(self, path: str) -> bool:
        """What is hidden is taken only if an `include` pattern spells it with its dot."""
        name = paths.name_of(path)
        if self.include_hidden or not name.startswith("."):
            return False
        return not any(fnmatchcase(name, part) for part in self._dotted)
