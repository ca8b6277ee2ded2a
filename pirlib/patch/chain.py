"""A user's patches: a Paddle-style folder in which `N.yaml` leads to file version N."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import structs

from pirlib.diagnostics.findings import ConfigError, PatchError, errors, worded
from pirlib.ir.nodes import Program
from pirlib.patch.language import Context, compile_patch
from pirlib.rewriting.editor import EVERY_OPERATOR, Editor
from pirlib.rewriting.steps import Step, apply_steps
from pirlib.targets.releases import shipped_releases
from pirlib.yaml_source import parse_yaml, read_file

DEVELOPMENT = 0


class PatchChain:
    """The compiled patches of a folder. It pickles as their text, so it reaches workers that lack the folder."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = dict(files)
        self.steps: dict[int, list[Step]] = {}
        for path, text in sorted(files.items()):
            name = os.path.basename(path)
            if not (match := re.fullmatch(r"(\d{1,9})\.ya?ml", name, re.IGNORECASE)):
                raise ConfigError(f"{path}: name a patch N.yaml, after the file version that it leads to")
            if int(match[1]) in self.steps:
                raise ConfigError(f"{path}: there is another patch for version {int(match[1])}; keep one")
            steps = compile_patch(parse_yaml(text, path), Context(name, shipped_releases().newest))
            self.steps[int(match[1])] = [structs.replace(step, entry=_entry(step)) for step in steps]

    @staticmethod
    def read(folder: str | os.PathLike[str]) -> PatchChain:
        """Compile every patch in `folder`; a mistake in any raises `ConfigError` with its file and line."""
        if not Path(folder).is_dir():
            raise ConfigError(f"{folder} is not a folder; name the one that holds your N.yaml patches")
        paths = [p for p in Path(folder).iterdir() if p.suffix.lower() in (".yaml", ".yml") and p.name[0] != "."]
        return PatchChain({str(path): read_file(path) for path in paths})

    @property
    def names(self) -> set[str]:
        """The files' names, by which changes refer to them."""
        return set(map(os.path.basename, self._files))

    def __len__(self) -> int:
        return len(self.steps)

    def __reduce__(self) -> tuple[type[PatchChain], tuple[dict[str, bytes]]]:
        return PatchChain, (self._files,)

    def versions_up(self, file_version: int, to_version: int) -> list[int]:
        """Select as Paddle does, which applies the file's own version again."""
        if file_version == to_version:
            return []
        if to_version == DEVELOPMENT:
            later = [n for n in sorted(self.steps) if n >= file_version]
            return [*later, DEVELOPMENT] if DEVELOPMENT in self.steps else later
        return [n for n in sorted(self.steps) if file_version <= n <= to_version]

    def versions_down(self, file_version: int, to_version: int) -> list[int]:
        """Name the patches that lead from `to_version` to `file_version`, last first. Paddle has no such thing."""
        return [n for n in sorted(self.steps, reverse=True) if to_version < n <= file_version]

    def upgrade(self, file_version: int, to_version: int) -> list[Step]:
        return [step for version in self.versions_up(file_version, to_version) for step in self.steps[version]]


ChainLike = PatchChain | str | os.PathLike[str] | None


def chain_from(given: ChainLike) -> PatchChain | None:
    return given if given is None or isinstance(given, PatchChain) else PatchChain.read(given)


def _entry(step: Step) -> str:
    return f"{os.path.basename(step.written_at)} {step.operator}".removesuffix(f" {EVERY_OPERATOR}")


def apply_patches(program: Program, folder: str | os.PathLike[str], *, to_version: int) -> None:
    """Apply a folder of `N.yaml` patches in place, and stamp the program with `to_version`.

    Version 0 means development: all later patches, then `0.yaml`. A newer program is left alone, as in Paddle.
    A bad patch file raises `ConfigError`. A step that does not fit raises `PatchError`, and nothing is changed.
    """
    if to_version < 0:
        raise ConfigError(f"to_version is {to_version}; use a file version, or 0 for development")
    steps = PatchChain.read(folder).upgrade(program.version, to_version)
    editor = Editor(program)
    apply_steps(steps, editor)
    if errors(editor.findings):
        diagnostics = worded(editor.findings, f"file version {to_version}")
        editor.rollback()
        raise PatchError(diagnostics)
    if to_version == DEVELOPMENT or to_version > program.version:
        program.version = to_version
