"""Which values of a program are computed by the same expression."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator

from pirlib.ir import compact, dialects
from pirlib.ir.attribute_list import without_layer
from pirlib.ir.nodes import Operand, Operation, Program

COMMUTATIVE = frozenset(
    [f"pd_op.{name}" for name in ("add", "multiply", "maximum", "minimum", "equal", "not_equal")]
    + [f"pd_op.{kind}_{name}" for kind in ("logical", "bitwise") for name in ("and", "or", "xor")]
)
"""Paddle takes their operands in any order."""
_COMMUTATIVE_TAGS = frozenset(map(dialects.tag_of, COMMUTATIVE))


class Repeats:
    """Value numbering: two results are the same if their operators, attributes and operands are."""

    def __init__(self, program: Program) -> None:
        self._first: dict[int, int] = {}
        self._later: dict[int, list[int]] = defaultdict(list)
        self._by_expression: dict[Hashable, int] = {}
        first = self._first
        by_call: dict[Hashable, Operation] = {}
        shared: set[Hashable] = set()
        for op in program.walk():
            # A call is an operator with its operands. Few operations share one, and only those need a closer look.
            call: Hashable
            if op.raw_name == compact.TAG:
                call = b"" + op.raw_attributes  # It holds the parameter's name.
            elif not op.raw_regions:
                numbers = [first.get(operand.id, operand.id) for operand in op.raw_operands or ()]
                call = op.raw_name, *(sorted(numbers) if op.raw_name in _COMMUTATIVE_TAGS else numbers)
            else:
                continue
            if (earliest := by_call.setdefault(call, op)) is not op:
                if call not in shared:
                    shared.add(call)
                    self._number(earliest, call)
                self._number(op, call)

    def of(self, operand: Operand) -> Iterator[Operand]:
        """Yield all that are the same as this one, itself included, the last first."""
        first = self._first.get(operand.id, operand.id)
        yield from map(Operand, reversed(self._later.get(first, ())))
        yield Operand(first)

    def _number(self, op: Operation, call: Hashable) -> None:
        attributes = without_layer(op.raw_attributes).rstrip(b",]")  # An operator may have no layer at all.
        for index, result in enumerate(op.results):
            if (first := self._by_expression.setdefault((call, attributes, index), result.id)) != result.id:
                self._first[result.id] = first
                self._later[first].append(result.id)
