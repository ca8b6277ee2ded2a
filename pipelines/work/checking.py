"""Ask real Paddle about a converted model before it is published, and draw the consequences."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from msgspec import structs

from pipelines.discovery.companions import inputs_beside
from pipelines.discovery.patterns import Selection
from pipelines.real_paddle.interpreters import Interpreters
from pipelines.real_paddle.verifying import verify_with
from pipelines.report.proof import Proof, ProofResult
from pipelines.storage import Storage
from pipelines.work.tasks import Examined
from pirlib import Code, Severity
from pirlib.diagnostics.findings import Problem, merged
from pirlib.patch.catalog import Catalog
from pirlib.targets.target import Target

NOTHING_TO_RUN = Proof(ProofResult.NOT_RUN, "there is no converted model to run")


def verified(examined: Examined, python: str, target: Target) -> Examined:
    if examined.outcome.data is None:
        return examined
    release, objection, doubt = verify_with(python, examined.outcome.data, target)
    examined = _with_finding(examined._replace(verified_with=release), doubt)
    return _with_finding(examined, objection)


def proved(
    examined: Examined,
    target: Target,
    storage: Storage,
    interpreters: Interpreters,
    selections: Sequence[Selection],
    catalog: Catalog | None,
    waived: Collection[str],
    name: str,
) -> Examined:
    """`name` is the one under which the program will be published."""
    from pipelines.proving.prover import Prover, Subject  # Imports NumPy, which takes longer than one model does.

    model, outcome = examined.model, examined.outcome
    if outcome.data is None:
        return examined
    proof, problem = Prover(storage, interpreters, target, catalog).prove(
        Subject(examined.original, model, storage),
        Subject(outcome.data, model, storage, name),
        outcome.source_releases,
        inputs_beside(storage, model, selections),
    )
    if problem and proof.result is ProofResult.DIFFERS and not outcome.exact:
        problem = Problem(Code.MEASURED_DIFFERENCE, problem.message)
    if unused := proof.unused_arrays:
        message = f"the model takes no {unused[0]}" + (f", nor {len(unused) - 1:,} more" if unused[1:] else "")
        examined = _with_finding(examined, Problem(Code.INPUTS_UNUSED, message))
    is_accepted = proof.result is ProofResult.DIFFERS and Code.MEASURED_DIFFERENCE in waived
    return _with_finding(examined._replace(proof=proof), problem, is_accepted=is_accepted)


def _with_finding(examined: Examined, problem: Problem | None, *, is_accepted: bool = False) -> Examined:
    if problem is None:
        return examined
    if problem.code.severity is Severity.ERROR and not is_accepted:
        return examined.blocked(problem)
    diagnostics = merged([*examined.outcome.diagnostics, problem.diagnostic()])
    return examined._replace(outcome=structs.replace(examined.outcome, diagnostics=diagnostics))
