"""What pirfleet wrote into an output, and from what. Each unit of work has a page, so workers need no lock.

Nothing depends on a page being there: without it, files are compared by content.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from pipelines.discovery.found import FoundModel
from pipelines.publishing.destination import Destination
from pipelines.storage import Storage, paths

LEDGER = f"{paths.OURS}-ledger"
WRITTEN = f"{LEDGER}/written"
CHECKED = f"{LEDGER}/checked"
"""The pages of a conversion in place. Its folder may be the output of another job."""


class Noted(Struct, frozen=True):
    """One file of the output, as it was left."""

    stamp: str | None
    mark: str
    """What stays when it is moved or gets another mode, and changes when somebody writes to it."""
    source: str | None = None
    """The checksum of a program, or the stamps of the files that it copies."""
    mode: int | None = None
    """That of its original."""
    link: str | None = None
    is_conversion: bool = False


class Page(Struct):
    version: Literal[1] = 1
    files: dict[str, Noted] = {}
    """By their paths in the output."""
    sources: dict[str, str | None] = {}
    """The stamps of the input's files."""
    request: str | None = None
    """A checksum of all else that decided the results."""
    results: Any = None


class Ledger(NamedTuple):
    storage: Storage
    destination: Destination

    def read(self, key: str) -> Page:
        try:
            return msgspec.convert(json.loads(self.storage.read(self._path(key))), Page)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError, ValueError):
            return Page()

    def write(self, key: str, page: Page) -> None:
        """The standard library's JSON can spell a name that is not UTF-8."""
        with suppress(OSError):  # The files are published, and the next run adopts them.
            self.storage.put(json.dumps(msgspec.to_builtins(page)).encode(), self._path(key), self.destination.root)

    def notes_on(self, path: str) -> Iterator[Noted]:
        """Ask each page that could know the file. It moves between them when its neighbours change."""
        folder, name = paths.split(path)
        stems = [paths.join(folder, f"{stem}.") for stem in accumulate(name.split(".")[:-1], "{}.{}".format)]
        for key in (path, *stems, *(f"{above}/" for above in ("", *paths.on_the_way(folder)))):
            if noted := self.read(key).files.get(path):
                yield noted

    def key_of(self, models: Sequence[FoundModel]) -> str:
        """An export's page is that of its stem, or of its folder if it has the folder's other files too."""
        first = models[0]
        if first.is_archive:
            return self.destination.path(first, first.name)
        if self.destination.new_name:
            return f"{paths.stem(self.destination.new_name)}."
        if all(entry.name.startswith(f"{first.export}.") for model in models for entry in model.entries):
            return paths.join(first.folder, f"{first.export}.")
        return f"{first.folder}/"

    def _path(self, key: str) -> str:
        section = CHECKED if self.destination.is_in_place else WRITTEN
        return paths.join(self.destination.root, section, hashlib.sha256(os.fsencode(key)).hexdigest()[:32])


def stamps_of(models: Sequence[FoundModel]) -> dict[str, str | None]:
    return {entry.name: entry.stamp for model in models for entry in model.entries}
