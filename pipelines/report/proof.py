"""The evidence that a record holds about one model. `record.avsc` describes the fields."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct


class ProofResult(StrEnum):
    SAME = "same"
    DIFFERS = "differs"
    FAILS = "fails"
    NOT_RUN = "not_run"
    """Nothing was shown, one way or the other."""


class Agreement(StrEnum):
    """How one output fared over all runs."""

    SAME = "same"
    ROUNDING = "rounding"
    """Beyond the tolerance, but no further than rounding moves the original's own."""
    DIFFERS = "differs"
    CONSTANT = "constant"
    NOT_FINITE = "not_finite"
    UNSTABLE = "unstable"
    """Beyond the tolerance, and rounding moves the original's so far that nothing can be told."""


class OutputEvidence(Struct, frozen=True, gc=False):
    name: str
    result: Agreement
    largest_difference: float | None


class Proof(Struct, frozen=True, gc=False):
    """What came of running an original and its conversion. Only the result `same` is a proof."""

    result: ProofResult
    reason: str | None = None
    source_release: str | None = None
    target_release: str | None = None
    runtime: str | None = None
    repaired: bool = False
    inputs_file: str | None = None
    seed: int | None = None
    input_shapes: list[dict[str, list[int]]] = []
    outputs: list[OutputEvidence] = []
    unused_arrays: list[str] = []

    def lines(self) -> Iterator[str]:
        """Put the evidence into words."""
        if self.reason:
            yield f"Not proved: {self.reason}."
        if not self.input_shapes:
            return
        original = "The repaired original" if self.repaired else "The original"
        yield f"{original} ran in {self.source_release} (executor), this in {self.target_release} ({self.runtime})."
        runs = [", ".join(f"{name} {shape}" for name, shape in shapes.items()) for shapes in self.input_shapes]
        yield f"Inputs from {self.inputs_file or f'seed {self.seed}'}: {'; '.join(runs)}."
        for output in self.outputs:
            difference = output.largest_difference
            measure = "" if difference is None else f", largest difference {difference:.2g}"
            yield f"{output.name}: {output.result.replace('_', ' ')}{measure}"
