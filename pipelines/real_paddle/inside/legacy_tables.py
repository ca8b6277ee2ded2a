"""Read what the running Paddle knows of legacy operators."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

_NORMALIZER = "_ZN6paddle10translator16OpNameNormalizer8instanceEv"
# The layout of libstdc++ on x86-64, in bytes.
_MAP_SIZE = 56
_FIRST_NODE = 16
_NODE_KEY = 8
_NODE_VALUE = 40
_STRING_SIZE = 32


def definitions(paddle: Any) -> dict[str, Any]:
    """Each operator's slots, attributes and defaults, which Paddle 2 has."""
    core = paddle.base.core
    found = {}
    for encoded in core.get_all_op_protos():
        op = paddle.base.proto.framework_pb2.OpProto.FromString(bytes(encoded))
        found[op.type] = {
            "inputs": [(slot.name, slot.duplicable, slot.dispensable) for slot in op.inputs],
            "outputs": [(slot.name, slot.duplicable, slot.dispensable) for slot in op.outputs],
            "attributes": [(attribute.name, attribute.type, attribute.support_tensor) for attribute in op.attrs],
            "defaults": core.get_op_attrs_default_value(op.type.encode()),
            "extras": core.get_op_extra_attrs(op.type),
        }
    return found


def names(paddle: Any) -> dict[str, Any]:
    """The three maps of Paddle 3's own translator. No binding offers them, so they are read from its memory."""
    instance = ctypes.CDLL(str(Path(paddle.__file__).with_name("base") / "libpaddle.so"))[_NORMALIZER]
    instance.restype = ctypes.c_void_p
    maps = instance()
    return {
        "operators": _map(maps, _string),
        "arguments": _map(maps + _MAP_SIZE, lambda inner: _map(inner, _string)),
        "tensor_slots": _map(maps + 2 * _MAP_SIZE, lambda inner: _map(inner, _strings)),
    }


def _word(address: int) -> int:
    return ctypes.c_size_t.from_address(address).value


def _string(address: int) -> str:
    return ctypes.string_at(_word(address), _word(address + 8)).decode()


def _strings(address: int) -> list[str]:
    return [_string(item) for item in range(_word(address), _word(address + 8), _STRING_SIZE)]


def _map(address: int, read_value: Callable[[int], Any]) -> dict[str, Any]:
    found = {}
    node = _word(address + _FIRST_NODE)
    while node:
        found[_string(node + _NODE_KEY)] = read_value(node + _NODE_VALUE)
        node = _word(node)
    return found
