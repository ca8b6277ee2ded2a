"""The IR: structs that are decoded straight from the JSON and encoded straight back.

Fields are declared in the order in which Paddle writes the keys. Those named `raw_*` hold the
file's form, and are pirlib's own business; the properties beside them are the interface.
Code that runs for every operation spells `bytes(raw)` as `b"" + raw`, at half the price.
"""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec import UNSET, Raw, Struct, UnsetType, field

from pirlib.ir import compact, dialects
from pirlib.ir.attribute_list import LAYER, Attributes, Entry, entries_of, read_entries, write_entries
from pirlib.ir.attributes import Attribute
from pirlib.ir.types import Type, parsed_types
from pirlib.ir.wire import Int64

if TYPE_CHECKING:
    from pirlib.ir.control_flow import IfOp, WhileOp
    from pirlib.ir.use_def import UseDef

ABSENT = Raw(b"")
UNKNOWN_KEYS = "\x7f"
"""Where keys that Paddle does not write are kept between loading and saving."""


class Node(Struct, kw_only=True, eq=False, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """Nodes compare and hash by identity. They form a tree, so the garbage collector may skip them."""

    raw_unknown: Raw = field(default=ABSENT, name=UNKNOWN_KEYS)


class Operand(Node):
    """A use of the value with this id. Id 0 is an optional input that was left out."""

    id: Int64 = field(name="%")


class Value(Node):
    """A result of an operation."""

    id: Int64 = field(name="%")
    raw_type: Raw = field(name="TT")

    @staticmethod
    def of(id: int, type: Type) -> Value:
        return Value(id, Raw(type.encode()))

    @property
    def type(self) -> Type:
        return parsed_types[b"" + self.raw_type]

    @type.setter
    def type(self, type: Type) -> None:
        self.raw_type = Raw(type.encode())

    def __repr__(self) -> str:
        return f"<{builtins.type(self).__name__} {self.id}: {self.type}>"


class BlockArgument(Value):
    """A value that a block receives. Only keyword arguments have a `key`."""

    id: Int64 = field(name="#")
    key: str | UnsetType = UNSET


class Operation(Node):
    """One operator, with its operands, results, attributes and regions."""

    raw_name: str = field(name="#")
    raw_attributes: Raw = field(default=ABSENT, name="A")
    raw_distributed: Raw = field(default=ABSENT, name="DA")
    raw_operands: list[Operand] | UnsetType = field(default=UNSET, name="I")
    raw_results: list[Value] | Value | UnsetType = field(default=UNSET, name="O")
    raw_output_attributes: Raw = field(default=ABSENT, name="OA")
    raw_layer: Raw = field(default=ABSENT, name="QA")
    raw_regions: list[Region] | UnsetType = field(default=UNSET, name="regions")

    @staticmethod
    def of(
        name: str,
        operands: Iterable[Value | Operand] = (),
        results: Iterable[Value] = (),
        attributes: Mapping[str, Attribute] | None = None,
        *,
        output_attributes: Mapping[str, Attribute] | None = None,
        regions: Iterable[Iterable[Block]] = (),
    ) -> Operation:
        """Make an operation that is in no block yet. Each region is given by its blocks."""
        op = Operation(
            dialects.tag_of(name),
            write_entries(entries_of(attributes or {})),
            raw_operands=[Operand(value.id) for value in operands],
            raw_results=list(results),
            raw_output_attributes=write_entries(entries_of(output_attributes)) if output_attributes else ABSENT,
            raw_regions=[Region("region", list(blocks)) for blocks in regions] or UNSET,
        )
        op._contract()
        return op

    @property
    def name(self) -> str:
        """The full name, such as `pd_op.relu`."""
        return dialects.names_by_tag[self.raw_name]

    @name.setter
    def name(self, name: str) -> None:
        self._expand()
        self.raw_name = dialects.tag_of(name)
        self._contract()

    @property
    def operands(self) -> tuple[Operand, ...]:
        return tuple(self.raw_operands or ())

    @operands.setter
    def operands(self, values: Iterable[Value | Operand]) -> None:
        self._expand()
        self.raw_operands = [value if isinstance(value, Operand) else Operand(value.id) for value in values]
        self._contract()

    @property
    def results(self) -> tuple[Value, ...]:
        results = self.raw_results
        if isinstance(results, list):  # Asked first, because a struct's metaclass makes a failing check slow.
            return tuple(results)
        return () if results is UNSET else (results,)

    @results.setter
    def results(self, values: Iterable[Value]) -> None:
        self._expand()
        self.raw_results = list(values)
        self._contract()

    @property
    def attributes(self) -> Attributes:
        return Attributes(self._entries, self._set_entries)

    @property
    def output_attributes(self) -> Attributes:
        """`stop_gradient` and `persistable`: arrays with one flag per result."""
        return Attributes(self._output_entries, self._set_output_entries)

    @property
    def layer(self) -> str | None:
        """The layer that emitted the operator, where the exporter recorded it."""
        layer = self.attributes.get(LAYER)
        return None if layer is None else str(layer.value)

    @property
    def regions(self) -> tuple[Region, ...]:
        return tuple(self.raw_regions or ())

    def blocks(self) -> Iterator[Block]:
        """Yield all blocks of all regions; an empty region yields nothing."""
        for region in self.regions:
            yield from region.blocks

    def as_if_op(self) -> IfOp:
        """View a `pd_op.if` by its parts; any other operator raises `TypeError`."""
        from pirlib.ir.control_flow import IfOp

        return IfOp(self)

    def as_while_op(self) -> WhileOp:
        """View a `pd_op.while` by its parts; any other operator raises `TypeError`."""
        from pirlib.ir.control_flow import WhileOp

        return WhileOp(self)

    def __repr__(self) -> str:
        return f"<Operation {self.name}>"

    def _entries(self) -> list[Entry]:
        if self.raw_name == compact.TAG:
            return compact.unpack(self.raw_attributes, self.raw_distributed, self.raw_layer)
        return read_entries(self.raw_attributes)

    def _output_entries(self) -> list[Entry]:
        if self.raw_name == compact.TAG:
            return compact.unpack_outputs(self.raw_output_attributes)
        return read_entries(self.raw_output_attributes)

    def _set_entries(self, entries: list[Entry]) -> None:
        self._expand()
        self.raw_attributes = write_entries(entries)
        self._contract()

    def _set_output_entries(self, entries: list[Entry]) -> None:
        self._expand()
        self.raw_output_attributes = write_entries(entries)
        self._contract()

    def _expand(self) -> None:
        """Turn a compact parameter into the long form, which takes any edit and which Paddle also reads."""
        if self.raw_name == compact.TAG:
            entries = self._entries()
            outputs = self._output_entries()
            self.raw_name = compact.LONG_TAG
            self.raw_attributes = write_entries(entries)
            self.raw_output_attributes = write_entries(outputs) if outputs else ABSENT
            self.raw_operands = []
            self.raw_results = list(self.results)
            self.raw_distributed = self.raw_layer = ABSENT

    def _contract(self) -> None:
        if self.raw_name != compact.LONG_TAG or self.operands or len(self.results) != 1:
            return
        if packed := compact.pack(self._entries(), self._output_entries()):
            self.raw_name = compact.TAG
            self.raw_operands = UNSET
            self.raw_results = self.results[0]
            self.raw_attributes, self.raw_distributed, outputs, self.raw_layer = packed
            self.raw_output_attributes = outputs or ABSENT


class Block(Node, kw_only=True):
    """Operations in the order in which they run. `ops` is a plain list: edit it to add or remove one."""

    label: str = field(name="#")
    args: list[BlockArgument]
    raw_kwargs: list[BlockArgument] | UnsetType = field(default=UNSET, name="kwargs")
    ops: list[Operation]

    @staticmethod
    def of(ops: Iterable[Operation], arguments: Iterable[Value] = ()) -> Block:
        return Block(label="block", args=[BlockArgument(a.id, a.raw_type) for a in arguments], ops=list(ops))

    @property
    def kwargs(self) -> tuple[BlockArgument, ...]:
        return tuple(self.raw_kwargs or ())

    def walk(self) -> Iterator[Operation]:
        """Yield every operation at any depth, each before the ones nested in it."""
        for op in self.ops:
            yield op
            if op.raw_regions:
                for block in op.blocks():
                    yield from block.walk()

    def __repr__(self) -> str:
        return f"<Block of {len(self.ops)} operations>"


class Region(Node):
    label: str = field(name="#")
    blocks: list[Block]


class Header(Node, kw_only=True):
    magic: str
    trainable: bool | UnsetType = UNSET
    version: int
    pirfleet_origin: str | UnsetType = UNSET
    """For a translation, the checksum of its legacy original."""


class Body(Node):
    regions: list[Region]


class Program(Node):
    """A saved program. `str` gives Paddle's text form."""

    raw_header: Header = field(name="base_code")
    raw_body: Body = field(name="program")

    @staticmethod
    def of(ops: Iterable[Operation], *, version: int = 0) -> Program:
        """Make a program whose top-level block holds `ops`."""
        block = Block(label="block_0", args=[], ops=list(ops))
        return Program(Header(magic="pir", trainable=True, version=version), Body([Region("region_0", [block])]))

    @property
    def version(self) -> int:
        """The file version: 1 to 4 from releases, 0 from nightly builds."""
        return self.raw_header.version

    @version.setter
    def version(self, version: int) -> None:
        self.raw_header.version = version

    @property
    def trainable(self) -> bool:
        return bool(self.raw_header.trainable)

    @property
    def block(self) -> Block:
        """The top-level block."""
        return self.raw_body.regions[0].blocks[0]

    def walk(self) -> Iterator[Operation]:
        """Yield every operation at any depth, each before the ones nested in it."""
        return self.block.walk()

    def blocks(self) -> Iterator[Block]:
        """Yield every block at any depth, the top-level one first."""
        pending = [self.block]
        while pending:
            block = pending.pop()
            yield block
            pending += reversed([inner for op in block.ops if op.raw_regions for inner in op.blocks()])

    def use_def(self) -> UseDef:
        """Index who defines and who uses each value. The index does not follow later edits."""
        from pirlib.ir.use_def import UseDef

        return UseDef(self)

    def __str__(self) -> str:
        from pirlib.ir.printer import print_program

        return print_program(self)

    def __repr__(self) -> str:
        return f"<Program of file version {self.version}>"
