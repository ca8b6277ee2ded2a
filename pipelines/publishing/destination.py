"""The output: where each file goes, and the folders on its way."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pipelines.discovery.found import FoundModel
from pipelines.storage import Storage, aliases, files_among, paths
from pipelines.storage.local import set_mode
from pirlib import ConfigError
from pirlib.targets.target import Format


class Destination(NamedTuple):
    root: str
    format: Format = Format.JSON
    """That of the programs which are written."""
    new_name: str | None = None
    """A name of its own for a single program. Its methods and weights follow it, and no other files are copied."""
    old_name: str = ""
    is_new: bool = False
    """The job makes `root`, which therefore gets the input's mode. One that was there keeps its own."""

    @staticmethod
    def of(storage: Storage, output: str, inputs: list[str], format: Format) -> Destination:
        """One program may be given a file name; any other output is a folder."""
        is_file_name = output.lower().endswith((".json", f".{format}")) and not os.path.isdir(output)
        if not (is_file_name and len(inputs) == 1 and storage.is_file(inputs[0])):
            return Destination(output, format, is_new=not paths.scheme(output) and not os.path.exists(output))
        folder, old_name = paths.split(inputs[0])
        root, new_name = paths.split(output)
        if not new_name.lower().endswith(f".{format}"):
            raise ConfigError(f"the target reads a .{format} file; name the output {paths.stem(new_name)}.{format}")
        if aliases.relative_to(root, folder) == "":
            for name in files_among(storage.entries(folder)):
                if name.lower().startswith(paths.stem(new_name).lower() + "."):
                    raise ConfigError(
                        f"{paths.join(root, name)} exists beside the input, and may be another model; "
                        "name a new file or folder"
                    )
        return Destination(root, format, new_name, old_name)

    def path(self, model: FoundModel, name: str) -> str:
        """Return where a file that is named from the model's folder goes, relative to `root`."""
        if self.new_name and name == self.old_name:
            return self.new_name
        if self.new_name and self.is_of_the_stem(name):
            return paths.stem(self.new_name) + name.removeprefix(paths.stem(self.old_name))
        return paths.join(model.folder, name)

    def is_of_the_stem(self, name: str) -> bool:
        return name.startswith(paths.stem(self.old_name) + ".")

    def holds(self, real_path: str) -> bool:
        """Say whether a link in the input has led into the output."""
        return bool(real_path) and not self.new_name and paths.contains(paths.resolved(self.root), real_path)

    def refuse_links(self, folder: str) -> None:
        """A linked folder inside the output could lead anywhere, also into the input."""
        if not paths.scheme(self.root):
            for path in (paths.join(self.root, part) for part in _on_the_way(folder)):
                if os.path.islink(path):
                    raise OSError(errno.ELOOP, "the output holds a link here, and nothing is written through it", path)

    def make_folder(self, folder: str, source_root: str) -> None:
        """Make a local folder and its parents, each with the mode that it has below `source_root`."""
        if paths.scheme(self.root):
            return
        os.makedirs(paths.join(self.root, folder), exist_ok=True)
        if not paths.scheme(source_root):
            for part in ["", *_on_the_way(folder)] if self.is_new else _on_the_way(folder):
                with suppress(FileNotFoundError):
                    _copy_folder_mode(paths.join(source_root, part), paths.join(self.root, part))


def refuse_overlap(input: str, output: str) -> None:
    if aliases.overlap(input, output):
        raise ConfigError(f"the output {output} overlaps the input {input}; name a folder beside it")


def _on_the_way(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = paths.folder_of(folder)


def _copy_folder_mode(source: str, path: str) -> None:
    """The owner must be able to publish into it again. A set-group-id bit is the output's own affair."""
    wanted = os.stat(source).st_mode & 0o777 | 0o700
    present = stat.S_IMODE(os.stat(path).st_mode)
    if present & 0o777 != wanted:
        set_mode(path, present & ~0o777 | wanted)
