"""Turn a file of either format into a program. A legacy one joins the line of releases at the oldest."""

from __future__ import annotations

from typing import NamedTuple

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import Finding, PirError, Problem
from pirlib.ir.nodes import Program
from pirlib.model.files import ModelFiles, stored_types
from pirlib.serde import codec
from pirlib.serde.repairs import read_repaired
from pirlib.serde.sniff import HEAD_SIZE, FileKind, sniff
from pirlib.targets.releases import Releases

LEGACY_FOLDER_PROGRAM = "__model__"
_NOT_OPENED = "the file is in the legacy format, which `load_inference_model` and `jit.load` do not open in Paddle 3"


class Legacy(NamedTuple):
    """What there is to know of a program that was translated."""

    version: int
    """The stamp: 2004002 for Paddle 2.4.2, and 0 if there is none or a build from source saved it."""
    findings: list[Finding]

    @property
    def releases(self) -> list[str]:
        """The release that saved it, if the stamp says so."""
        major, rest = divmod(self.version, 1_000_000)
        minor, patch = divmod(rest, 1000)
        return [f"{major}.{minor}.{patch}"] if major > 0 else []


class Reading(NamedTuple):
    program: Program
    defects: list[Problem]
    """What keeps every release from running the file. The program is free of them."""
    legacy: Legacy | None = None


class UntranslatableError(PirError):
    """A sound legacy program has blockers, which are the findings of `legacy`."""

    def __init__(self, legacy: Legacy) -> None:
        super().__init__("\n".join(str(blocker.worded("the target")) for blocker in legacy.findings))
        self.legacy = legacy


def is_legacy(data: bytes, file_name: str | None) -> bool:
    """The content decides. The name only says as what a file that is neither should be found damaged."""
    kind = sniff(data[:HEAD_SIZE])
    is_named_so = file_name is not None and file_name.lower().endswith((".pdmodel", LEGACY_FOLDER_PROGRAM))
    return kind is FileKind.LEGACY or (is_named_so and kind not in (FileKind.PROGRAM, FileKind.OTHER_JSON))


def read(data: bytes, files: ModelFiles | None, releases: Releases) -> Reading:
    """Raise `FormatError` if `data` is no program, and `UntranslatableError` if it cannot become one."""
    if not is_legacy(data, files and files.program_name):
        return Reading(*read_repaired(data))
    from pirlib.legacy import translate  # Most runs need none of its rules.

    translation = translate(data, releases, lambda parameters: stored_types(parameters, files))
    if translation.program is None:
        raise UntranslatableError(Legacy(translation.version or 0, translation.blockers))
    legacy = Legacy(translation.version or 0, translation.findings)
    return Reading(translation.program, [Problem(Code.LEGACY_MODEL, _NOT_OPENED)], legacy)


def read_to_view(data: bytes, files: ModelFiles, releases: Releases) -> Reading:
    """Like `read`, but a PIR program keeps its defects: the viewer is to see the file as it is."""
    return read(data, files, releases) if is_legacy(data, files.program_name) else Reading(codec.loads(data), [])
