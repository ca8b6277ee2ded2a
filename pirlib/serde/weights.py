"""Check weights against a program by their record headers, without reading the data."""

from __future__ import annotations

import math
import os
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import IO, NamedTuple

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import FormatError, Problem
from pirlib.ir import compact, dialects
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Operation
from pirlib.ir.types import DYNAMIC, TensorType, Type, is_possible_shape
from pirlib.memo import Memo
from pirlib.serde.sniff import LFS_PREFIX

_RECORD_START = struct.Struct("<IQ")  # version, number of LoD levels
_LOD_LEVEL = struct.Struct("<Q")  # its size in bytes, and each of its offsets
_TENSOR_START = struct.Struct("<Ii")  # version, length of the descriptor
_MAX_LOD_LEVELS = 64
_MAX_DESCRIPTOR = 256
_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_DTYPE_KEY = 0x08
_SIZE_KEY = 0x10
_DTYPES_BY_CODE = {dtype.weights_code: dtype for dtype in DataType}

HOLDERS = (dialects.PARAMETER, "pd_op.data")
"""The operators whose results can have a record in the weights file."""


class Parameter(NamedTuple):
    name: str
    type: Type
    may_be_int8: bool = False
    """Paddle 2.6 quantises a weight without changing its declaration."""


def stored_parameters(ops: Iterable[Operation]) -> list[Parameter]:
    """Return what the weights file must hold, in its order: the persistable values, sorted by name."""
    found = {name: Parameter(name, op.results[0].type) for op in ops if (name := stored_name(op)) is not None}
    return [found[name] for name in sorted(found)]


def stored_name(op: Operation) -> str | None:
    if op.raw_name == compact.TAG:
        # A parameter without flags comes from trainable=False, which saves the weights all the same.
        return None if bytes(op.raw_output_attributes).startswith(b"[0") else compact.read_head(op.raw_attributes)[3]
    if op.name not in HOLDERS or not op.results:
        return None
    is_parameter = op.name == dialects.PARAMETER
    persistable = op.output_attributes.get("persistable")
    name = op.attributes.get(compact.NAME if is_parameter else "name")
    stored = is_parameter if persistable is None else persistable.unwrap() == [True]
    return str(name.value) if stored and name else None


def check_weights(stream: IO[bytes], parameters: Sequence[Parameter]) -> Problem | None:
    """Walk the records, which Paddle matches to `parameters` by position alone. Return the first fault."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    head = stream.read(len(LFS_PREFIX))
    if head == LFS_PREFIX:
        return Problem(Code.WEIGHTS_LFS_POINTER, "the weights are a Git LFS pointer")
    if head.startswith(_PICKLE_STARTS):
        return Problem(Code.WEIGHTS_MISMATCH, "the weights file is a training checkpoint (.pdparams) that was renamed")
    offset = 0
    for name, declared, may_be_int8 in parameters:
        try:
            stored, offset = _record_at(stream, offset, size)
        except EOFError:
            offset = size + 1
        except FormatError as error:
            return Problem(Code.WEIGHTS_MISMATCH, f"the weights are damaged at byte {offset}, in {name}: {error}")
        else:
            if isinstance(declared, TensorType) and not _fits(stored, declared, may_be_int8):
                return Problem(
                    Code.WEIGHTS_MISMATCH, f"parameter {name} is a {declared}, but the weights hold {stored}"
                )
        if offset > size:
            return Problem(Code.WEIGHTS_CUT_SHORT, f"the weights are cut short at byte {size}, in parameter {name}")
    if offset < size:
        return Problem(Code.WEIGHTS_MISMATCH, f"the weights go on for {size - offset} bytes after the last parameter")
    return None


def check_separate_weights(
    open_parameter: Callable[[str], AbstractContextManager[IO[bytes]] | None], parameters: Sequence[Parameter]
) -> Problem | None:
    """Check an export of `separate_parameters=True`: one file for each parameter, under its name.

    `open_parameter` is called for every parameter, and gives None if there is no such file. Return the first
    error, or else the first warning.
    """
    problems = []
    for parameter in parameters:
        file = open_parameter(parameter.name)
        if file is None:
            problems.append(
                Problem(Code.WEIGHTS_MISSING, f"the weights are missing: there is no file {parameter.name}")
            )
            continue
        with file as stream:
            if problem := check_weights(stream, [parameter]):
                problems.append(Problem(problem.code, f"in the file {parameter.name}, {problem.message}"))
    errors = [problem for problem in problems if problem.code.severity is Severity.ERROR]
    return next(iter(errors or problems), None)


def stored_types(stream: IO[bytes]) -> Iterator[TensorType]:
    """Yield the type of each record, in a file that `check_weights` has passed."""
    size = stream.seek(0, os.SEEK_END)
    offset = 0
    while offset < size:
        stored, offset = _record_at(stream, offset, size)
        yield stored


def _fits(stored: TensorType, declared: TensorType, may_be_int8: bool) -> bool:
    if stored == declared:
        return True
    if stored.element != declared.element and not (may_be_int8 and stored.dtype is DataType.INT8):
        return False
    if stored.shape in (declared.shape, (1, *declared.shape)) or (stored.shape, declared.shape) == ((), (1,)):
        return True  # Weights from before 0-D tensors hold a scalar as [1], and a quantiser stores its scales as a row.
    return len(stored.shape) == len(declared.shape) and all(
        want < 0 or have == want for have, want in zip(stored.shape, declared.shape, strict=True)
    )


def _record_at(stream: IO[bytes], offset: int, size: int) -> tuple[TensorType, int]:
    """Return the type of a record, and where it ends."""
    stream.seek(offset)
    try:
        version, levels = _RECORD_START.unpack(stream.read(_RECORD_START.size))
        if version or levels > _MAX_LOD_LEVELS:
            raise FormatError("no tensor record starts there")
        offset += _RECORD_START.size
        for _ in range(levels):
            (level_size,) = _LOD_LEVEL.unpack(stream.read(_LOD_LEVEL.size))
            if level_size % _LOD_LEVEL.size:
                raise FormatError(f"a level of its LoD has {level_size} bytes, which is no whole number of offsets")
            offset = stream.seek(min(offset + _LOD_LEVEL.size + level_size, size))
        version, length = _TENSOR_START.unpack(stream.read(_TENSOR_START.size))
    except struct.error:
        raise EOFError from None
    if version or not 0 < length <= _MAX_DESCRIPTOR:
        raise FormatError("the tensor has no descriptor")
    if len(descriptor := stream.read(length)) < length:
        raise EOFError
    type, data_size = _descriptors[descriptor]
    return type, offset + _TENSOR_START.size + length + data_size


def _parse_descriptor(descriptor: bytes) -> tuple[TensorType, int]:
    """Return the type and the size of the data. A descriptor is a run of varints: key, value, key, value."""
    numbers = list(_varints(descriptor))
    match numbers[1::2]:
        case [code, *shape] if code in _DTYPES_BY_CODE and numbers[::2] == [_DTYPE_KEY, *(_SIZE_KEY for _ in shape)]:
            dtype = _DTYPES_BY_CODE[code]
        case _:
            raise FormatError("the tensor's descriptor is unreadable")
    if not is_possible_shape(shape) or DYNAMIC in shape:
        raise FormatError(f"no tensor has the shape {shape}")
    return TensorType.of(dtype, tuple(shape)), math.prod(shape) * dtype.itemsize


def _varints(data: bytes) -> Iterator[int]:
    """Yield protobuf's int64s: seven bits a byte, lowest first, in two's complement."""
    number = shift = 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if number >= 2**64 or shift > 70:
            raise FormatError("the tensor's descriptor holds a number of more than 64 bits")
        if byte < 0x80:
            yield number - 2**64 if number >= 2**63 else number
            number = shift = 0
    if shift:
        raise FormatError("the tensor's descriptor ends inside a number")


_descriptors: Memo[bytes, tuple[TensorType, int]] = Memo(_parse_descriptor)
