"""Views that name the parts of `if` and `while`."""

from __future__ import annotations

from typing import ClassVar

from pirlib.diagnostics.findings import FormatError
from pirlib.ir.nodes import Block, Operand, Operation


class _View:
    operator: ClassVar[str]

    def __init__(self, op: Operation) -> None:
        if op.name != self.operator:
            raise TypeError(f"{op.name} is not a {self.operator}")
        self.op = op

    def cond(self) -> Operand:
        if not self.op.operands:
            raise FormatError(f"{self.operator} has no condition")
        return self.op.operands[0]

    def _block(self, region: int) -> Block:
        regions = self.op.regions
        if region >= len(regions) or not regions[region].blocks:
            raise FormatError(f"{self.operator} has no block in region {region}")
        return regions[region].blocks[0]


class IfOp(_View):
    operator = "pd_op.if"

    def true_block(self) -> Block:
        return self._block(0)

    def false_block(self) -> Block:
        """The else branch. An `if` without results may have none, which raises `FormatError`."""
        return self._block(1)


class WhileOp(_View):
    operator = "pd_op.while"

    def inputs(self) -> tuple[Operand, ...]:
        """The first values of the loop variables."""
        return self.op.operands[1:]

    def body(self) -> Block:
        """The loop body; its arguments are the loop variables."""
        return self._block(0)
