"""Turn variables, which any operator may overwrite, into values, which are written once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain

from pirlib.diagnostics.codes import Code
from pirlib.diagnostics.findings import FormatError
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, CompoundType, Shape, TensorType, Type, is_possible_shape
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Refusal
from pirlib.serde.legacy_program import LegacyBlock, LegacyProgram, Variable, VariableType

_MAX_RANK = 9


class Scope:
    """The variables that the operator in hand can see, and the latest value of each."""

    def __init__(self, program: LegacyProgram) -> None:
        self.values: dict[Variable, Tensor] = {}
        self.placeholders: set[Tensor] = set()
        """The values that stand for "no value yet". Their dtype and shape say nothing."""
        self._blocks = program.blocks
        self.stored = {variable.name: variable for variable in program.stored_variables()}
        """The weights, in the order of their records."""
        self.names_read: set[str] = set()
        self._visible = program.blocks[0].variables | self.stored
        slots = [names for block in program.blocks for op in block.ops for names in op.outputs.values()]
        self._reused = {name for name, writes in Counter(chain.from_iterable(slots)).items() if writes > 1}
        self._free_writes: dict[int, list[str]] = {}

    def find(self, name: str) -> Variable | None:
        return self._visible.get(name)

    def variable(self, name: str) -> Variable:
        if name not in self._visible:
            raise FormatError(f"the legacy program is damaged: no block declares {name!r}", Code.LEGACY_DAMAGED)
        return self._visible[name]

    def read(self, name: str) -> Tensor:
        self.names_read.add(name)
        try:
            return self.values[self._visible[name]]
        except KeyError:
            raise Refusal(f"it reads {self.variable(name).name}, which nothing has written") from None

    def type_of(self, name: str) -> Type | None:
        """The type for a new value of a variable. One that is reused declares the sizes of just one of its values."""
        variable = self._visible.get(name)
        if variable is None:
            return None
        type = declared_type(variable)
        if name in self._reused and isinstance(type, TensorType):
            return of_any_size(type)
        return type

    def misdeclared(self, name: str) -> dict[DataType | None, DataType]:
        """Map the dtype that the variable declares to that of its value, if the two differ."""
        variable = self._visible.get(name)
        value = self.values.get(variable) if variable else None
        if not variable or not value or value.type is _in_pir(variable.type):
            return {}
        if value.dtype not in (variable.type.dtype, DataType.UNDEFINED):
            return {variable.type.dtype: value.dtype}
        return {}

    def changed_by(self, body: LegacyBlock) -> list[Variable]:
        """Return the visible variables to which the block, or one nested in it, gives new values."""
        return [self._visible[name] for name in self._written_outside(body) if name in self._visible]

    @contextmanager
    def inside(self, body: LegacyBlock) -> Iterator[None]:
        """See the block's own variables. Its writes to others are undone afterwards: a value stays in its region."""
        values = {variable: self.values.get(variable) for variable in self.changed_by(body)}
        own = {name: variable for name, variable in body.variables.items() if name not in self.stored}
        hidden = {name: self._visible[name] for name in own if name in self._visible}
        self._visible.update(own)
        try:
            yield
        finally:
            for name in own:
                del self._visible[name]
            self._visible.update(hidden)
            for variable, value in values.items():
                if value is None:
                    self.values.pop(variable, None)
                else:
                    self.values[variable] = value

    def _written_outside(self, block: LegacyBlock) -> list[str]:
        if block.index not in self._free_writes:
            names: list[str] = []
            for op in block.ops:
                if op.body is not None:
                    names += self._written_outside(self._blocks[op.body])
                else:
                    names += [name for slot in op.outputs.values() for name in slot]
            free = [name for name in dict.fromkeys(names) if name not in block.variables or name in self.stored]
            self._free_writes[block.index] = free
        return self._free_writes[block.index]


def declared_type(variable: Variable) -> Type:
    type = _in_pir(variable.type)
    if type is None:
        raise Refusal(f"{variable.name} is neither a dense tensor of a possible shape nor an array of such")
    return type


@lru_cache(maxsize=4096)
def _in_pir(type: VariableType) -> Type | None:
    if not (type.is_tensor or type.is_array) or type.dtype is None or not is_writable(type.shape):
        return None
    tensor = TensorType.of(type.dtype, type.shape)
    if type.is_tensor:
        return tensor
    return CompoundType("1.t_dense_tensor_array", (tensor.element, tensor.shape, tensor.layout))


def is_writable(shape: Shape) -> bool:
    return len(shape) <= _MAX_RANK and is_possible_shape(shape)


def of_any_size(type: TensorType) -> TensorType:
    return TensorType(type.element, (DYNAMIC,) * len(type.shape))
