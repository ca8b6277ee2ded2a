"""Legacy programs as files: those that Paddle 2.6 runs as they are, and those that we write."""

from __future__ import annotations

from typing import NamedTuple

from msgspec import structs

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import Finding, FormatError, Problem, errors, inexact
from pirlib.model.files import CheckedWeights, ModelFiles, check_parameters
from pirlib.model.outcome import Origin
from pirlib.model.reading import Legacy, UntranslatableError, is_legacy
from pirlib.model.stages import Model, adapt, load
from pirlib.patch.catalog import Catalog
from pirlib.serde.legacy_program import LegacyProgram
from pirlib.serde.origin import mark_of
from pirlib.targets.releases import Releases
from pirlib.targets.target import Runtime, Target
from pirlib.verifier.survey import Survey

_FIRST_OF_3X = 3_000_000


class Passthrough(NamedTuple):
    """A legacy program that is asked for in Paddle 2.6, or in the consumer that it was written for."""

    origin: Origin
    findings: list[Finding]
    of_weights: list[Finding]


def passthrough(data: bytes, files: ModelFiles | None, catalog: Catalog, target: Target) -> Passthrough | None:
    """Return None unless the file is best left as it is. Raise `FormatError` if it is a damaged legacy one."""
    if not target.is_legacy or not is_legacy(data, files and files.program_name):
        return None
    is_made_for_it = mark_of(data).target in (target.name, name_in_mark(target))
    if target.is_consumer and not is_made_for_it:
        return None
    from pirlib.legacy import read_export, table_of, trips_jit_load, undeclared_name  # Few runs need that package.

    program = read_export(data)
    if name := undeclared_name(program):
        raise FormatError(f"the legacy program is damaged: no block declares {name!r}", Code.LEGACY_DAMAGED)
    table = table_of(catalog.releases.folder)
    types = {op.type for block in program.blocks for op in block.ops}
    if (program.version or 0) >= _FIRST_OF_3X or types & table.amendments.without_kernel:
        return None
    unknown = Problem(Code.CUSTOM_OPERATOR, of_target="does not have the operator, so it must be one of your own")
    findings = [
        structs.replace(unknown.finding(), severity=Severity.WARNING, operator=type)
        for type in sorted(types - table.keys())
    ]
    is_tripping = not is_made_for_it and trips_jit_load(program)
    is_in_doubt = is_tripping or (not is_made_for_it and target.runtime is not Runtime.EXECUTOR)
    if is_in_doubt and (model := _translated(data, files, catalog, target)):
        risks = _risks(model, target)
        if (risks or is_tripping) and not _would_lose_its_scales(program, target) and _is_cured_exactly(model, target):
            return None
        findings += risks
    if is_tripping and target.runtime is Runtime.EXECUTOR:
        problem = Problem(Code.LEGACY_TRIPS_JIT_LOAD, of_target="may fail on it in `jit.load`, or reorder its outputs")
        findings.append(structs.replace(problem.finding(), is_a_risk=True))
    legacy = Legacy(program.version or 0, [])
    return Passthrough(
        Origin(None, legacy.releases, legacy.version), findings, check_parameters(program.parameters(), files).findings
    )


def name_in_mark(target: Target) -> str:
    """What was written for the default runtime is right in the others, but not the other way round."""
    return target.name if target.runtime in (None, Runtime.PREDICTOR) else f"{target.name}/{target.runtime}"


def _translated(data: bytes, files: ModelFiles | None, catalog: Catalog, target: Target) -> Model | None:
    """Return None unless the translation is sound, which the rules rely on."""
    try:
        model = load(data, files, catalog, None)
    except UntranslatableError:
        return None
    return None if errors(Survey(model.editor.program).findings(target.release)) else model


def _risks(model: Model, target: Target) -> list[Finding]:
    from pirlib.rules.lowering import predictor_faults

    hits = predictor_faults(model.matcher, model.catalog, target)
    return [model.finding_at(hit, model.editor.locator) for hit in hits]


def _would_lose_its_scales(program: LegacyProgram, target: Target) -> bool:
    """PaddleSlim notes them on the operators for int8 engines, and a translation has no place for them."""
    ops = (op for block in program.blocks for op in block.ops)
    return target.runtime is not Runtime.EXECUTOR and any("out_threshold" in op.attributes for op in ops)


def _is_cured_exactly(model: Model, target: Target) -> bool:
    findings = adapt(model, target).findings
    return not errors(findings) and not inexact(findings)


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
