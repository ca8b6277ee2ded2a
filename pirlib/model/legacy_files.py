"""Legacy programs as files: those that Paddle 2.6 runs as they are, and those that we write."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Finding, FormatError, Problem
from pirlib.model.files import CheckedWeights, ModelFiles, check_parameters
from pirlib.model.outcome import Origin
from pirlib.model.reading import Legacy, is_legacy
from pirlib.serde.legacy_program import LegacyProgram
from pirlib.serde.origin import mark_of
from pirlib.targets.releases import Releases
from pirlib.targets.target import Target

_FIRST_OF_3X = 3_000_000


class Passthrough(NamedTuple):
    """A legacy program that is asked for in Paddle 2.6, or in the consumer that it was written for."""

    origin: Origin
    findings: list[Finding]
    of_weights: list[Finding]


def passthrough(data: bytes, files: ModelFiles | None, releases: Releases, target: Target) -> Passthrough | None:
    """Return None unless the target runs the file as it is. Raise `FormatError` if it is a damaged legacy one."""
    if not target.is_legacy or not is_legacy(data, files and files.program_name):
        return None
    if target.is_consumer and mark_of(data).target != target.name:
        return None
    from pirlib.legacy import read_export, table_of, undeclared_name  # Most runs need none of that package.

    program = read_export(data)
    if name := undeclared_name(program):
        raise FormatError(f"the legacy program is damaged: no block declares {name!r}", Code.LEGACY_DAMAGED)
    table = table_of(releases.folder)
    types = {op.type for block in program.blocks for op in block.ops}
    if (program.version or 0) >= _FIRST_OF_3X or types & table.amendments.without_kernel:
        return None
    unknown = Problem(Code.CUSTOM_OPERATOR, of_target="does not have the operator, so it must be one of your own")
    findings = [
        structs.replace(unknown.finding(), severity=Severity.WARNING, operator=type)
        for type in sorted(types - table.keys())
    ]
    legacy = Legacy(program.version or 0, [])
    return Passthrough(
        Origin(None, legacy.releases, legacy.version), findings, check_parameters(program.parameters(), files).findings
    )


def joined_weights(data: bytes, files: ModelFiles) -> list[str]:
    """Name the files of a 1.x folder that make its weights, in order."""
    from pirlib.legacy import read_export

    return check_parameters(read_export(data).parameters(), files).to_join


def encode(program: LegacyProgram) -> bytes:
    from pirlib.serde.legacy_writer import write_legacy  # Importing protobuf takes longer than most conversions.

    return write_legacy(program)


def verify_written(data: bytes, files: ModelFiles | None, releases: Releases) -> CheckedWeights:
    """Read a translation again, and hold it against the definitions of its operators and against the weights."""
    from pirlib.legacy import faults_of, read_export, table_of

    program = read_export(data)
    if fault := next(faults_of(program, table_of(releases.folder)), None):
        return CheckedWeights([Problem(Code.INTERNAL_ERROR, f"the translation is wrong: {fault}").finding()], [])
    return check_parameters(program.parameters(), files)
