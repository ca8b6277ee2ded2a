"""LoD, which says where the sequences among a tensor's rows begin.

Paddle 3 hands it on through some kernels and not through others, and never through oneDNN's. So it is traced here
from variable to variable, and put back in front of each operator that reads it.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pirlib.diagnostics.codes import Code
from pirlib.legacy.table import Amendments
from pirlib.legacy.to_pir.scope import Scope
from pirlib.rewriting.builder import Builder, Tensor
from pirlib.rewriting.editor import Refusal
from pirlib.serde.legacy_program import LegacyOp

_ROWS = ("X", "Input", "Ids", "Emission", "Y")
"""The inputs whose LoD an operator reads or hands on; the first that has one counts."""
_NEEDING_NONE = ("im2sequence", "lod_reset")
_LENGTHS = ("Length", "InputLength")
"""With these, the rows are padded and have no LoD."""


class Sequences:
    def __init__(self, scope: Scope, amendments: Amendments, builder: Builder) -> None:
        self._scope = scope
        self._builder = builder
        self._making = amendments.making_sequences
        self._reading = amendments.keeping_sequences | amendments.making_sequences
        self._sources: dict[str, Tensor] = {}
        """By variable, the value that is sure to have its LoD."""

    def begin_at(self, name: str) -> None:
        self._sources[name] = self._scope.read(name)

    def has_lod(self, name: str) -> bool:
        return name in self._sources

    def with_its_lod(self, name: str) -> Tensor:
        value, source = self._scope.read(name), self._sources[name]
        # The operator insists on a `target_lod`, and then takes that of its second operand.
        return value if value is source else value.then("lod_reset", source, target_lod=[0, 1], append=False)

    @contextmanager
    def around(self, op: LegacyOp) -> Iterator[None]:
        """While the block translates the operator, its inputs have their LoD."""
        reads = op.type in self._reading and op.inputs.keys().isdisjoint(_LENGTHS)
        if not (reads or self._sources):
            yield
            return
        carriers = [name for slot in _ROWS for name in op.inputs.get(slot, ()) if name in self._sources]
        if carriers and "sub_block" in op.attributes:
            raise Refusal("a loop or a branch works on LoD sequences", Code.LEGACY_LOD)
        if reads and not carriers and op.type not in _NEEDING_NONE:
            raise Refusal("it reads a LoD whose origin is not known", Code.LEGACY_LOD)
        for name in carriers if reads else ():
            self._scope.values[self._scope.variable(name)] = self.with_its_lod(name)
        source = self._sources[carriers[0]] if carriers and op.type not in self._making else None
        yield
        for name in (name for names in op.outputs.values() for name in names):
            self._sources.pop(name, None)
            if source:
                self._sources[name] = source
        for name in op.outputs.get("Out") or op.outputs.get("Output") or ():
            if reads and op.type in self._making and op.type != "sequence_pool":
                self.begin_at(name)
