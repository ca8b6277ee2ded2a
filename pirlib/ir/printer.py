"""Paddle's text form of a program."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count

from pirlib.ir.nodes import Block, Operand, Operation, Program, Value
from pirlib.ir.types import NULL_TYPE, Type

_INDENT = "    "


def print_program(program: Program) -> str:
    return "\n".join(["{", *_Printer().block(program.block, _INDENT), "}", ""])


class _Printer:
    """Values are numbered in the order in which they are printed, whatever their ids."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[str, Type]] = {}
        self._results = count()
        self._arguments = count()

    def block(self, block: Block, indent: str, *, is_loop: bool = False) -> Iterator[str]:
        for argument in block.kwargs:
            self._known[argument.id] = f"%kwarg_{argument.key}", argument.type
        for argument in block.args:
            self._known[argument.id] = f"%arg_{next(self._arguments)}", argument.type
        if block.args or block.kwargs or is_loop:
            names = (f"{self._known[argument.id][0]} {{}}" for argument in (*block.args, *block.kwargs))
            yield f"{indent.removeprefix(_INDENT)}^{', '.join(names)}"
        for op in block.ops:
            yield from self._operation(op, indent)

    def _operation(self, op: Operation, indent: str) -> Iterator[str]:
        operands = self._names(op.operands)
        operand_types = self._types(op.operands)
        for result in op.results:
            self._known[result.id] = f"%{next(self._results)}", result.type
        head = f'{indent}({", ".join(self._names(op.results))}) = "{op.name}"'
        attributes = {**op.output_attributes, **op.attributes}
        call = f"{head} ({', '.join(operands)}) {{{','.join(f'{n}:{attributes[n]}' for n in sorted(attributes))}}}"
        if not op.regions:
            yield f"{call} : ({operand_types}) -> {self._types(op.results)}"
            return
        if op.name == "pd_op.while":
            yield f"{head} (cond={''.join(operands[:1])}, inputs={', '.join(operands[1:])}) {{ "
        else:
            yield f"{call} -> {self._types(op.results)} {{"
        for index, region in enumerate(op.regions):
            if index:
                yield indent + ("} else {" if op.name == "pd_op.if" else "} {")
            for block in region.blocks:
                yield from self.block(block, indent + _INDENT, is_loop=op.name == "pd_op.while")
        yield indent + "}"

    def _lookup(self, use: Value | Operand) -> tuple[str, Type]:
        return self._known.get(use.id, ("<<NULL VALUE>>", NULL_TYPE))

    def _names(self, uses: Iterable[Value | Operand]) -> list[str]:
        return [self._lookup(use)[0] for use in uses]

    def _types(self, uses: Iterable[Value | Operand]) -> str:
        return ", ".join(str(self._lookup(use)[1]) for use in uses)
