"""Actions on a whole operator: its name, its existence and its meaning."""

from __future__ import annotations

from typing import ClassVar

from msgspec import structs

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.rewrites.dtypes import through_wider_dtype
from pirlib.rewriting.editor import Editor, Refusal
from pirlib.rewriting.registry import MEANINGS, REWRITES
from pirlib.rewriting.site import Site
from pirlib.rewriting.steps import Action, Step
from pirlib.targets.release import Release
from pirlib.verifier.forms import Form, fits


class RenameOperator(Action, frozen=True):
    name: str
    new_name: str

    def apply(self, op: Operation, editor: Editor) -> bool:
        editor.rewire(op)
        op.name = self.new_name
        return True

    def inverse(self) -> Action:
        return RenameOperator(self.new_name, self.name)

    def selector(self, operator: str) -> str:
        return self.name

    def __str__(self) -> str:
        return f"rename to {self.new_name}"


class Crossing(Action, frozen=True):
    """An action that only makes sense between two given releases."""

    start: Release
    end: Release

    def site(self, op: Operation, editor: Editor) -> Site | None:
        """Rewrites rely on the signature, so a damaged operation is left for the verifier to report."""
        form = Form.untyped(op)
        return Site(op, editor, self.start, self.end) if fits(form, self.start) or fits(form, self.end) else None

    def inverse(self) -> Action:
        return structs.replace(self, start=self.end, end=self.start)


class Existence(Crossing, frozen=True):
    """An operator that only `home`, one of the two releases, has. Leaving home needs a rewrite."""

    home: Release
    rewrite: str | None
    reason: str | None

    def apply(self, op: Operation, editor: Editor) -> bool:
        if self.end is self.home or not (site := self.site(op, editor)):
            return False
        if self.rewrite is None:
            gone = f"removed in {self.end}" if self.start < self.end else f"new in {self.start}"
            raise Refusal(f"the operator is {gone} and has no rewrite: {self.reason}", Code.MISSING_OPERATOR)
        site.replace(REWRITES[self.rewrite](site))
        return True

    def __str__(self) -> str:
        return f"rewrite {self.rewrite}"


class Unsettled(Crossing, frozen=True):
    """An operator that has changed in a way for which there is no step."""

    reason: str

    def apply(self, op: Operation, editor: Editor) -> bool:
        raise Refusal(
            f"its change in {max(self.start, self.end)} needs a decision: {self.reason}", Code.UNDECIDED_CHANGE
        )

    def __str__(self) -> str:
        return "refuse"


class Meaning(Crossing, frozen=True):
    """An operator that computes something else in the two releases."""

    changes_meaning: ClassVar[bool] = True
    rewrite: str

    def apply(self, op: Operation, editor: Editor) -> bool:
        site = self.site(op, editor)
        return site is not None and MEANINGS[self.rewrite](site)

    def __str__(self) -> str:
        return f"rewrite {self.rewrite}"


class KernelGap(Crossing, frozen=True):
    """Dtypes for which the start release has a CPU kernel and the end release has none."""

    changes_meaning: ClassVar[bool] = True
    dtypes: frozenset[DataType]

    def apply(self, op: Operation, editor: Editor) -> bool:
        if self.dtypes.isdisjoint(editor.dtypes) or not (site := self.site(op, editor)):
            return False
        return through_wider_dtype(site, self.dtypes)

    def __str__(self) -> str:
        return "compute in a dtype that has a CPU kernel"


def kernel_gaps(start: Release, end: Release) -> list[Step]:
    """These steps follow from the signatures, so no patch lists them."""
    before, after = start.signatures, end.signatures
    shared = [name for name in before.differences(after) if name in before and name in after and after[name].cpu]
    lost = {name: before[name].cpu - after[name].cpu for name in shared}
    return [Step(name, KernelGap(start, end, dtypes), max(start, end).name) for name, dtypes in lost.items() if dtypes]
