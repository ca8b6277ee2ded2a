"""One model's row of the compatibility matrix, from the file alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import structs

from pirlib.diagnostics.codes import Severity
from pirlib.diagnostics.findings import Diagnostic, Finding, FormatError, errors, folded, inexact, merged, worded
from pirlib.diagnostics.results import OUTPUTS_MAY_DIFFER, Result, worst
from pirlib.model.assessment import assess
from pirlib.model.files import ModelFiles, check_weights_file
from pirlib.model.legacy_files import passthrough
from pirlib.model.outcome import (
    Cell,
    Outcome,
    Status,
    Verdict,
    as_remarks,
    settled,
    untranslated,
    unusable,
    without_dead_ends,
)
from pirlib.model.reading import UntranslatableError
from pirlib.model.stages import Model, load
from pirlib.patch.catalog import CatalogLike, catalog_from
from pirlib.patch.chain import ChainLike, PatchChain, chain_from
from pirlib.targets.release import span
from pirlib.targets.target import Runtime, Target, named_together

_GRAVEST_FIRST = (Status.ERROR, Status.INVALID, Status.AUDITED, Status.BLOCKED)


def audit(
    data: bytes,
    *,
    to: Iterable[str] = (),
    source: str | None = None,
    exact: bool = True,
    files: ModelFiles | None = None,
    runtime: str = Runtime.PREDICTOR,
    patches: ChainLike = None,
    catalog: CatalogLike = None,
) -> Outcome:
    """Say how a model fares in each target of `to`, by default in all releases. Nothing is written.

    The arguments are those of `convert`. Without `exact`, a model whose outputs may differ can be ready.
    """
    catalog = catalog_from(catalog)
    chain = chain_from(patches)
    targets = catalog.releases.targets(to, runtime)
    claimed = catalog.releases.named(source) if source else None
    parts = []
    others = targets
    try:
        passing = {t: as_is for t in targets if not chain and (as_is := passthrough(data, files, catalog, t))}
        parts = [as_is.origin.of(_row({t: as_is.findings}, as_is.of_weights, str(t))) for t, as_is in passing.items()]
        if others := [target for target in targets if target not in passing]:
            parts.append(_audit(load(data, files, catalog, claimed), others, files, chain))
    except FormatError as error:
        parts.append(with_uniform_matrix(unusable(error.problem), others))
    except UntranslatableError as error:
        parts.append(with_uniform_matrix(untranslated(error.legacy), others))
    outcome = structs.replace(without_dead_ends(joined(parts, targets)), runtime=runtime)
    return as_remarks(outcome, () if exact else OUTPUTS_MAY_DIFFER)


def joined(parts: Sequence[Outcome], targets: Sequence[Target]) -> Outcome:
    """Make one row of audits for different targets. The last says where the model comes from."""
    if len(parts) == 1:
        return parts[0]
    cells = {cell.target: cell for part in parts for cell in part.matrix}
    diagnostics = [
        d
        if all(d in other.diagnostics for other in parts)
        else structs.replace(d, releases=d.releases or tuple(cell.target for cell in part.matrix))
        for part in parts
        for d in part.diagnostics
    ]
    outcome = structs.replace(
        parts[-1],
        status=min((part.status for part in parts), key=_GRAVEST_FIRST.index),
        exact=all(part.exact for part in parts),
        diagnostics=merged(dict.fromkeys(diagnostics)),
        matrix=[cells[target.name] for target in targets],
    )
    return settled(outcome)


def with_uniform_matrix(outcome: Outcome, targets: Sequence[Target]) -> Outcome:
    """For a model that could not be examined, or runs nowhere."""
    verdict = Verdict.UNKNOWN if outcome.result is Result.UNKNOWN else Verdict.BLOCKED
    codes = tuple(dict.fromkeys(d.code for d in outcome.diagnostics))
    matrix = [Cell(release=t.release_name, verdict=verdict, codes=codes, target=t.name) for t in targets]
    return settled(structs.replace(outcome, matrix=matrix))


def _audit(model: Model, targets: list[Target], files: ModelFiles | None, own_patches: PatchChain | None) -> Outcome:
    saver = f"Paddle {span(model.provenance.candidates[-1:])}"
    if errors(model.notes):
        outcome = with_uniform_matrix(Outcome(status=Status.AUDITED, diagnostics=worded(model.notes, saver)), targets)
        return model.origin.of(outcome)
    at_source, damage, by_target = assess(model, targets, own_patches)
    if damage:
        outcome = with_uniform_matrix(Outcome(status=Status.INVALID, diagnostics=worded(damage, saver)), targets)
    else:
        remarks = [f for f in at_source.findings(model.provenance.source) if f.severity is not Severity.ERROR]
        outcome = _row(by_target, model.notes + check_weights_file(at_source, files).findings + remarks, saver)
    return model.origin.of(structs.replace(outcome, patch_entries=sorted(model.editor.matched_entries)))


def _row(by_target: dict[Target, list[Finding]], everywhere: list[Finding], saver: str) -> Outcome:
    matrix = [_cell(target, findings) for target, findings in by_target.items()]
    return Outcome(
        status=Status.INVALID if errors(everywhere) else Status.AUDITED,
        exact=all(cell.exact for cell in matrix),
        diagnostics=merged([*worded(everywhere, saver), *_across_targets(by_target)]),
        matrix=matrix,
    )


def _cell(target: Target, findings: list[Finding]) -> Cell:
    results = {finding.result for finding in findings}
    if errors(findings):
        verdict = Verdict.UNKNOWN if worst(results) is Result.UNKNOWN else Verdict.BLOCKED
    else:
        verdict = Verdict.CONVERTIBLE if Result.NEEDS_CONVERSION in results else Verdict.AS_IS
    return Cell(
        release=target.release_name,
        verdict=verdict,
        exact=not inexact(findings),
        codes=tuple(dict.fromkeys(finding.code for finding in findings)),
        target=target.name,
        at_risk=Result.AT_RISK in results,
    )


def _across_targets(by_target: dict[Target, list[Finding]]) -> Iterator[Diagnostic]:
    """State once, with its targets, what several have in common."""
    shared: dict[Finding, list[Target]] = defaultdict(list)
    for target, findings in by_target.items():
        for finding in folded(findings):
            shared[finding].append(target)
    for finding, targets in shared.items():
        yield finding.worded(named_together(targets), tuple(target.name for target in targets))
