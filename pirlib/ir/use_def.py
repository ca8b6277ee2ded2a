"""Who defines and who uses each value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from pirlib.ir.nodes import Block, Operand, Operation, Program, Value


class UseDef:
    """An index over all blocks of a program. Ask it about a result, a block argument or an operand."""

    def __init__(self, program: Program) -> None:
        self._values: dict[int, Value] = {}
        self._producers: dict[int, Operation] = {}
        self._users: dict[int, list[Operation]] = defaultdict(list)
        self._blocks: dict[Operation, Block] = {}
        self._parents: dict[Block, Operation] = {}
        self._add(program.block)

    def _add(self, block: Block) -> None:
        values = self._values
        producers = self._producers
        users = self._users
        values.update((argument.id, argument) for argument in (*block.args, *block.kwargs))
        self._blocks.update(dict.fromkeys(block.ops, block))
        nested: dict[Block, Operation] = {}
        for op in block.ops:
            results = op.raw_results
            if type(results) is Value:
                values[results.id] = results
                producers[results.id] = op
            elif type(results) is list:
                for result in results:
                    values[result.id] = result
                    producers[result.id] = op
            if op.raw_operands:
                for operand in op.raw_operands:
                    users[operand.id].append(op)
            if op.raw_regions:
                nested.update(dict.fromkeys(op.blocks(), op))
        self._parents.update(nested)
        for inner in nested:
            self._add(inner)

    def operations(self) -> Iterator[Operation]:
        """Yield every operation, block by block, each block before the ones nested in it."""
        return iter(self._blocks)

    def value(self, use: Value | Operand) -> Value | None:
        """Return the definition, with its type; None for an operand that was left out."""
        return self._values.get(use.id)

    def producer(self, use: Value | Operand) -> Operation | None:
        """Return the operation that has this result; None for a block argument."""
        return self._producers.get(use.id)

    def users(self, value: Value | Operand) -> list[Operation]:
        """Return the operations that read the value, each once, in the order of `operations`."""
        return list(dict.fromkeys(self._users.get(value.id, ())))

    def users_backwards(self, value: Value | Operand) -> Iterator[Operation]:
        """Yield the users from the last, once for each use. Stopping early costs nothing, however many there are."""
        return reversed(self._users.get(value.id, []))

    def is_read_only_by(self, value: Value | Operand, op: Operation) -> bool:
        users = self._users.get(value.id, [])
        return len(users) <= len(op.raw_operands or ()) and users.count(op) == len(users)

    def block(self, op: Operation) -> Block:
        """Return the block that holds `op`."""
        return self._blocks[op]

    def position(self, op: Operation) -> int:
        """Return the index of `op` in its block."""
        return self._positions[op]

    def parent(self, op: Operation) -> Operation | None:
        """Return the operation whose region holds `op`; None at the top level."""
        return self._parents.get(self._blocks[op])

    def fresh_id(self) -> int:
        """Return an id above all that the program defines or names."""
        return max([0, *self._values, *self._users]) + 1

    @cached_property
    def _positions(self) -> dict[Operation, int]:
        positions: dict[Operation, int] = {}
        for _, ops in groupby(self._blocks, self._blocks.__getitem__):
            positions.update((op, index) for index, op in enumerate(ops))
        return positions
