"""Put one model into the output: other files first and the program last, so that it is whole or absent."""

from __future__ import annotations

import errno
import os
from typing import NamedTuple

from pipelines.fleet.discovery import FoundModel, stem
from pipelines.storage import Storage, paths


class Destination(NamedTuple):
    root: str
    program_name: str | None = None
    """A new name for a single program. The files of its stem follow it, and no others are copied."""

    def of(self, model: FoundModel, companion: str | None = None) -> str:
        """Return where the program goes, or one of its companions."""
        folder, program = paths.split(model.path)
        name = companion or self.program_name or program
        if companion and self.program_name:
            name = stem(self.program_name) + companion.removeprefix(stem(program))
        return paths.join(self.root, folder, name)

    def companions(self, model: FoundModel) -> list[str]:
        own = stem(paths.split(model.path)[1]) + "."
        return [name for name in model.companions if not self.program_name or name.startswith(own)]


def publish(storage: Storage, model: FoundModel, program: bytes | None, destination: Destination) -> None:
    """Safe to repeat: what is already right is left alone. Without `program`, the original file is copied."""
    original, target = paths.join(model.root, model.path), destination.of(model)
    is_replacement = storage.size(target) is not None
    _refuse_links(destination.root, model.path)
    if is_replacement and paths.resolved(target) == paths.resolved(original):
        raise OSError(errno.EEXIST, "a link makes this the input file itself, which is never overwritten", target)
    for name in destination.companions(model):
        source, copy = model.beside(name), destination.of(model, name)
        if storage.size(source) is None or storage.is_copy(copy, source):
            continue  # A broken link has nothing to copy.
        if is_replacement and name == model.weights:
            # The earlier program must never be seen beside weights that are not its own.
            storage.remove(target)
            is_replacement = False
        storage.copy(source, copy, destination.root)
    if program is None:
        if not storage.is_copy(target, original):
            storage.copy(original, target, destination.root)
    elif not (is_replacement and storage.holds(target, program)):
        storage.write(target, destination.root, program)


def _refuse_links(root: str, path: str) -> None:
    """A linked folder inside the output could lead anywhere, also into the input."""
    while not paths.scheme(root) and (path := paths.split(path)[0]):
        if os.path.islink(folder := paths.join(root, path)):
            raise OSError(errno.ELOOP, "the output holds a link here, and nothing is written through links", folder)
