"""The output: where each file goes, and the folders on its way."""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pipelines.archives.archive import SUFFIXES, suffix_of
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
    generation: int = 0
    """For a conversion in place, its number in the ledger. `root` is then the input."""

    @staticmethod
    def of(storage: Storage, output: str, inputs: list[str], format: Format) -> Destination:
        """One program may be given a file name; any other output is a folder."""
        packing = suffix_of(inputs[0]) if len(inputs) == 1 else None
        suffixes = (".json", f".{format}", f".{Format.ONNX}", *(SUFFIXES if packing else ()))
        is_file_name = output.lower().endswith(suffixes) and not os.path.isdir(output)
        is_one_file = is_file_name and len(inputs) == 1 and storage.is_file(inputs[0])
        if is_file_name and output.lower().endswith(f".{Format.ONNX}") and not (is_one_file and format is Format.ONNX):
            raise ConfigError(f"{output} names an ONNX file; give `--to onnx`, and one program file as the input")
        if not is_one_file:
            return Destination(output, format, is_new=not paths.scheme(output) and not os.path.exists(output))
        folder, old_name = paths.split(inputs[0])
        root, new_name = paths.split(output)
        if packing and suffix_of(new_name) != packing:
            raise ConfigError(f"an archive stays of its kind; name a folder, or a file that ends in {packing}")
        if not packing and not new_name.lower().endswith(f".{format}"):
            raise ConfigError(f"the target reads a .{format} file; name the output {paths.stem(new_name)}.{format}")
        if not packing and format is not Format.ONNX and aliases.relative_to(root, folder) == "":
            for name in files_among(storage.entries(folder)):
                if name.lower().startswith(paths.stem(new_name).lower() + "."):
                    raise ConfigError(
                        f"{paths.join(root, name)} exists beside the input, and may be another model; "
                        "name a new file or folder"
                    )
        return Destination(root, format, new_name, old_name)

    @property
    def is_in_place(self) -> bool:
        return self.generation > 0

    @property
    def keeps_links(self) -> bool:
        return not self.new_name and not paths.scheme(self.root)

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
        is_mirror = not self.new_name and not self.is_in_place
        return is_mirror and bool(real_path) and paths.contains(paths.resolved(self.root), real_path)

    def refuse_links(self, folder: str) -> None:
        """A linked folder inside the output could lead anywhere, also into the input."""
        if not paths.scheme(self.root):
            for path in (paths.join(self.root, part) for part in paths.on_the_way(folder)):
                if os.path.islink(path):
                    raise OSError(errno.ELOOP, "this folder is a link, and nothing is written through it", path)

    def make_folder(self, folder: str, source_root: str) -> None:
        """Make a local folder and its parents, each new one with the mode that it has below `source_root`."""
        if paths.scheme(self.root):
            return
        if self.is_new:
            _copy_folder_mode(source_root, self.root)
        if not os.path.isdir(paths.join(self.root, folder)):
            self.refuse_links(folder)
            for part in paths.on_the_way(folder):
                with suppress(FileExistsError):
                    os.makedirs(paths.join(self.root, part))
                    _copy_folder_mode(paths.join(source_root, part), paths.join(self.root, part))

    def confuses(self, storage: Storage, one: str, other: str) -> bool:
        """Say whether the disk takes these two names for one."""
        if paths.scheme(self.root) or self.is_in_place:
            return False
        prefix = paths.join(self.root, paths.STAGING, paths.unique_name()[:8])
        storage.put(b"", prefix + one, self.root)
        try:
            return os.path.exists(prefix + other)
        finally:
            storage.discard(prefix + one)


def refuse_overlap(input: str, output: str) -> None:
    if aliases.overlap(input, output):
        raise ConfigError(f"the output {output} overlaps the input {input}; name a folder beside it")


def refuse_links_between(input: str, output: str) -> None:
    if paths.scheme(input) or paths.scheme(output):
        raise ConfigError("a bucket has no hard links, and copies within it stay on the server; leave out --link")
    existing = next(folder for folder in (Path(output), *Path(output).parents) if folder.exists())
    if os.path.exists(input) and existing.stat().st_dev != os.stat(input).st_dev:
        raise ConfigError(f"hard links cannot lead from {output} to {input}, on another file system; leave out --link")


def _copy_folder_mode(source: str, path: str) -> None:
    """The owner must be able to publish into it again. A set-group-id bit is the output's own affair."""
    with suppress(FileNotFoundError):  # The input may be a bucket.
        wanted = os.stat(source).st_mode & 0o777 | 0o700
        present = stat.S_IMODE(os.stat(path).st_mode)
        if present & 0o777 != wanted:
            set_mode(path, present & ~0o777 | wanted)
