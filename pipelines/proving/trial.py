"""Run two staged models on the same inputs, and weigh the evidence."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from pipelines.proving import comparing
from pipelines.proving.detections import with_ties_as_in
from pipelines.proving.interface import Interface
from pipelines.proving.reference import Reference, Run, on_drawn_inputs, on_given_inputs
from pipelines.real_paddle.child import Child, PaddleError
from pipelines.real_paddle.serving import Array, Feed, Server, megabytes_of
from pipelines.report.proof import Agreement, OutputEvidence, Proof, ProofResult
from pipelines.report.records import as_unicode
from pirlib import Code
from pirlib.diagnostics.findings import Problem

BASE_SECONDS = 30.0
"""What loading or one run may take, plus a second for each megabyte of the model and its given inputs."""
_SLOWDOWN = 10
"""The conversion may also take this many times as long as its original did."""
_MAX_SHARING_MEGABYTES = 0.1
"""What other models leave in a fork can hide a read of unwritten memory, and most of all what the original leaves.

A fresh fork costs a tenth of a second, which matters only to the smallest models.
"""
# A seed and a number of ulps. Each has its opposite, so that a value at the edge of a step crosses it in one.
_NUDGES = ((0, 8), (0, -8), (1, 8), (1, -8))
_WORST_FIRST = (Agreement.DIFFERS, Agreement.UNSTABLE, Agreement.ROUNDING)
_RESULTS = {Code.PROOF_DIFFERS: ProofResult.DIFFERS, Code.PROOF_FAILS: ProofResult.FAILS}

_Results = list[list[Array]]
"""For each run, its outputs."""


class Side(NamedTuple):
    program: Path
    child: Child
    runtime: str
    label: str


class Conclusion(NamedTuple):
    proof: Proof
    problem: Problem | None
    """Why it is not `same`."""


def concluded(evidence: Proof, problem: Problem | None) -> Conclusion:
    result = _RESULTS.get(problem.code, ProofResult.NOT_RUN) if problem else ProofResult.SAME
    reason = as_unicode(problem.message) if problem else None
    return Conclusion(structs.replace(evidence, result=result, reason=reason), problem)


def run_trial(
    original: Side, converted: Side, interface: Interface, given: list[Feed] | None, evidence: Proof
) -> Conclusion:
    """Add to the `evidence` so far. Small models share forks, so anything amiss is confirmed in a fresh one."""
    is_used = original.child.is_used or converted.child.is_used
    conclusion = _trial(original, converted, interface, given, evidence)
    if conclusion.problem is None or not is_used:
        return conclusion
    original.child.forget()
    converted.child.forget()
    return _trial(original, converted, interface, given, evidence)


def _trial(
    original: Side, converted: Side, interface: Interface, given: list[Feed] | None, evidence: Proof
) -> Conclusion:
    seconds = (
        BASE_SECONDS
        + megabytes_of(original.program)
        + sum(x.nbytes for feed in given or () for x in feed.values()) / 2**20
    )
    try:
        with Server(original.child, original.program, original.runtime, seconds) as server:
            reference = on_drawn_inputs(server, interface) if given is None else on_given_inputs(server, given)
            is_repeatable = reference.repeats_in(server)
    except PaddleError as error:
        return concluded(evidence, Problem(Code.UNPROVED_ORIGINAL_FAILS, f"on the original, {original.label} {error}"))
    shapes = [{name: list(array.shape) for name, array in run.feed.items()} for run in reference.runs]
    evidence = structs.replace(evidence, seed=reference.seed, input_shapes=shapes)
    if not is_repeatable:
        return concluded(evidence, Problem(Code.UNPROVED_RANDOM, "the original is random: its outputs do not repeat"))
    return _beside(reference, original, converted, interface, evidence, seconds + _SLOWDOWN * server.slowest)


def _beside(
    reference: Reference, original: Side, converted: Side, interface: Interface, evidence: Proof, seconds: float
) -> Conclusion:
    if len(reference.runs) == 1:  # A predictor can be right for its first request, and keep a trace of it.
        reference = reference._replace(runs=reference.runs * 2)
    if converted.child is original.child or megabytes_of(converted.program) > _MAX_SHARING_MEGABYTES:
        converted.child.forget()
    try:
        with Server(converted.child, converted.program, converted.runtime, seconds) as server:
            results = [server.run(run.feed) for run in reference.runs]
    except PaddleError as error:
        if reference.seed is not None and reference.has_empty_output:  # Runtimes fail on those in ways of their own.
            message = f"the drawn inputs leave an output empty, and there {converted.label} {error}"
            return concluded(evidence, Problem(Code.UNPROVED_NO_EVIDENCE, message))
        return concluded(evidence, Problem(Code.PROOF_FAILS, f"on the converted model, {converted.label} {error}"))
    if (count := len(results[0])) != len(reference.worths):
        message = f"the converted model has {count} outputs, and the original {len(reference.worths)}"
        return concluded(evidence, Problem(Code.PROOF_DIFFERS, message))

    results = _with_ties_settled(results, reference, interface)
    is_close = all(comparing.all_agree(got, run.outputs) for got, run in zip(results, reference.runs, strict=True))
    nudged = [] if is_close else _nudged_results(original, interface.weights, reference, seconds)
    nudged = [_with_ties_settled(each, reference, interface) for each in nudged]
    names = [*interface.outputs, *map(str, range(len(interface.outputs), count))][:count]
    verdicts = [
        _verdicts(got, run, [each[number] for each in nudged], is_drawn=reference.seed is not None)
        for number, (got, run) in enumerate(zip(results, reference.runs, strict=True))
    ]
    verdicts, worths = _of_stable_runs(verdicts, reference, interface)
    judged = list(map(_judged, names, zip(*verdicts, strict=True), worths))
    evidence = structs.replace(evidence, outputs=[output for output, _ in judged])
    return concluded(evidence, _problem(judged, converted))


def _with_ties_settled(results: _Results, reference: Reference, interface: Interface) -> _Results:
    pairs = zip(reference.runs, results, strict=True)
    return [with_ties_as_in(run.outputs, got) for run, got in pairs] if interface.detects else results


def _nudged_results(original: Side, weights: list[str], reference: Reference, seconds: float) -> list[_Results]:
    """Return the original's outputs for each nudge that it takes."""
    nudged = []
    for nudge in _NUDGES:
        server = Server(original.child, original.program, original.runtime, seconds, nudge=nudge, weights=weights)
        with server, suppress(PaddleError):
            nudged.append([server.run(run.feed) for run in reference.runs])
    return nudged


class _Verdict(NamedTuple):
    """On one output in one run."""

    agreement: Agreement
    distance: float | None
    difference: str


def _verdicts(results: list[Array], run: Run, nudged: _Results, *, is_drawn: bool) -> list[_Verdict]:
    verdicts = []
    for index, (result, want) in enumerate(zip(results, run.outputs, strict=True)):
        # A NaN for drawn inputs is the fault of our draw, and kernels differ in passing one on.
        got = comparing.with_nans_of(want, result) if is_drawn else result
        agreement, difference = Agreement.SAME, ""
        if not comparing.agrees(got, want):
            agreement = comparing.beside_noise(got, want, [outputs[index] for outputs in nudged])
            difference = comparing.described_difference(got, want)
        verdicts.append(_Verdict(agreement, comparing.largest_difference(got, want), difference))
    return verdicts


def _of_stable_runs(
    verdicts: list[list[_Verdict]], reference: Reference, interface: Interface
) -> tuple[list[list[_Verdict]], list[Agreement]]:
    """A draw that leaves the original at an edge shows nothing. It is left out, if the others are evidence enough."""
    agreements = [{verdict.agreement for verdict in of_run} for of_run in verdicts]
    counts = [Agreement.UNSTABLE not in each or Agreement.DIFFERS in each for each in agreements]
    if reference.seed is not None and not all(counts) and sum(counts) >= max(2, len(counts) / 2):
        rest = Reference.of(list(compress(reference.runs, counts)), reference.seed, detects=interface.detects)
        if rest.is_evidence:
            return list(compress(verdicts, counts)), rest.worths
    return verdicts, reference.worths


def _judged(name: str, verdicts: Sequence[_Verdict], worth: Agreement) -> tuple[OutputEvidence, str]:
    """Return how one output fared over all runs, and in what way it differs if it does."""
    faults = {verdict.agreement: f"output {name} {verdict.difference}" for verdict in reversed(verdicts)}
    worst = next((agreement for agreement in _WORST_FIRST if agreement in faults), worth)
    if worth is not Agreement.SAME and worst is not Agreement.DIFFERS:  # A worthless output can still convict.
        worst = worth
    known = [verdict.distance for verdict in verdicts if verdict.distance is not None]
    return OutputEvidence(name, worst, max(known) if len(known) == len(verdicts) else None), faults.get(worst, "")


def _problem(judged: Sequence[tuple[OutputEvidence, str]], converted: Side) -> Problem | None:
    faults = {output.result: fault for output, fault in reversed(judged)}
    if Agreement.DIFFERS in faults:
        return Problem(Code.PROOF_DIFFERS, f"in {converted.label}, {faults[Agreement.DIFFERS]}")
    if Agreement.UNSTABLE in faults:
        message = f"{faults[Agreement.UNSTABLE]}, but rounding alone moves the original as far"
        return Problem(Code.UNPROVED_RANDOM, message)
    if Agreement.SAME in faults or Agreement.ROUNDING in faults:
        return None
    kinds = " or ".join(sorted(agreement.replace("_", " ") for agreement in faults)) or "missing"
    return Problem(Code.UNPROVED_NO_EVIDENCE, f"the original's outputs are {kinds}, or nearly so, which proves nothing")
