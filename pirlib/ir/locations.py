"""Turn a problem with an operation into a finding that says where it is."""

from __future__ import annotations

from msgspec import structs

from pirlib.diagnostics.findings import Finding, FormatError, Problem
from pirlib.ir.nodes import Block, Operation, Program


class Locator:
    """Knows each operation's place in the file. Most programs have no problem, so it looks only when asked."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._positions: dict[Operation, tuple[str, int]] = {}

    def freeze(self) -> None:
        """Note the positions now, because operations are about to move."""
        if not self._positions:
            self._visit(self._program.block, "/program/regions/0/blocks/0")

    def inherit(self, op: Operation, origin: Operation) -> None:
        """Report a new operation at the place of the one that it stands for."""
        self.freeze()
        self._positions[op] = self._positions[origin]

    def at(self, op: Operation, what: Problem | Finding) -> Finding:
        self.freeze()
        block, index = self._positions[op]
        try:
            layer = op.layer
        except FormatError:
            layer = None
        finding = what.finding() if isinstance(what, Problem) else what
        return structs.replace(finding, operator=op.name, pointer=f"{block}/ops/{index}", layer=layer)

    def _visit(self, block: Block, pointer: str) -> None:
        for index, op in enumerate(block.ops):
            self._positions[op] = pointer, index
            for r, region in enumerate(op.raw_regions or ()):
                for b, inner in enumerate(region.blocks):
                    self._visit(inner, f"{pointer}/ops/{index}/regions/{r}/blocks/{b}")
