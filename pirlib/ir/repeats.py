"""Which values of a program are computed by the same expression."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pirlib.ir.attribute_list import without_layer
from pirlib.ir.nodes import Operand, Program


class Repeats:
    """Value numbering: two results are the same if their operators, attributes and operands are."""

    def __init__(self, program: Program) -> None:
        self._first: dict[int, int] = {}
        self._later: dict[int, list[int]] = defaultdict(list)
        seen: dict[object, int] = {}
        for op in program.walk():
            if op.raw_regions:
                continue
            operands = [self._first.get(operand.id, operand.id) for operand in op.raw_operands or ()]
            expression = op.raw_name, without_layer(op.raw_attributes), *operands
            for index, result in enumerate(op.results):
                if (first := seen.setdefault((expression, index), result.id)) != result.id:
                    self._first[result.id] = first
                    self._later[first].append(result.id)

    def of(self, operand: Operand) -> Iterator[Operand]:
        """Yield all that are the same as this one, itself included, the last first."""
        first = self._first.get(operand.id, operand.id)
        yield from map(Operand, reversed(self._later.get(first, ())))
        yield Operand(first)
