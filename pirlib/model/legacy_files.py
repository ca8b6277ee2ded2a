"""Legacy programs as files: those that Paddle 2.6 runs as they are, and those that we write."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Finding, Problem
from pirlib.model.files import CheckedWeights, ModelFiles, check_parameters
from pirlib.model.outcome import Origin
from pirlib.model.reading import Legacy, is_legacy
from pirlib.serde.legacy_program import LegacyProgram
from pirlib.targets.releases import Releases
from pirlib.targets.target import Target

_FIRST_OF_3X = 3_000_000


class AtHome(NamedTuple):
    """A legacy program that is asked for in the release whose results are its reference."""

    origin: Origin
    findings: list[Finding]
    of_weights: list[Finding]


def at_home(data: bytes, files: ModelFiles | None, releases: Releases, target: Target) -> AtHome | None:
    """Return None unless the target runs the file as it is. Raise `FormatError` if it is a damaged legacy one."""
    if not target.is_legacy or target.is_consumer or not is_legacy(data, files and files.program_name):
        return None
    from pirlib.legacy import read_export, table_of  # Most runs need none of that package.

    program = read_export(data)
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
    return AtHome(
        Origin(None, legacy.releases, legacy.version), findings, check_parameters(program.parameters(), files).findings
    )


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
