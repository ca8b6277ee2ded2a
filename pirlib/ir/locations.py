"""Turn a problem with an operation into a diagnostic that says where it is."""

from __future__ import annotations

from msgspec import structs

from pirlib.diagnostics.findings import Diagnostic, FormatError, Problem
from pirlib.ir.nodes import Block, Operation, Program


class Locator:
    """Knows each operation's place in the file. Most programs have no problem, so it looks only when asked."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._places: dict[Operation, tuple[str, int]] = {}

    def freeze(self) -> None:
        """Note the places now, because operations are about to move."""
        if not self._places:
            self._visit(self._program.block, "/program/regions/0/blocks/0")

    def inherit(self, op: Operation, origin: Operation) -> None:
        """Report a new operation at the place of the one that it stands for."""
        self.freeze()
        self._places[op] = self._places[origin]

    def at(self, op: Operation, finding: Problem | Diagnostic) -> Diagnostic:
        self.freeze()
        block, index = self._places[op]
        try:
            layer = op.layer
        except FormatError:
            layer = None
        diagnostic = finding.diagnostic() if isinstance(finding, Problem) else finding
        return structs.replace(diagnostic, operator=op.name, pointer=f"{block}/ops/{index}", layer=layer)

    def _visit(self, block: Block, pointer: str) -> None:
        for index, op in enumerate(block.ops):
            self._places[op] = pointer, index
            for r, region in enumerate(op.raw_regions or ()):
                for b, inner in enumerate(region.blocks):
                    self._visit(inner, f"{pointer}/ops/{index}/regions/{r}/blocks/{b}")
