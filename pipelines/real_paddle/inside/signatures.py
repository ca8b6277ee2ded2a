"""Read the running Paddle's operator signatures.

The wheel ships no operator YAML, so this calls each operator's exported `GetOpInfo()` and reads the
C++ vectors that it returns. The offsets hold for libstdc++ on Linux x86-64.
"""

from __future__ import annotations

import ctypes
import json
import mmap
import re
import struct
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_SYMBOL = re.compile(rb"_ZN6paddle7dialect\d+(\w+?)9GetOpInfoB5cxx11Ev(?=\0)")
_OPERATOR = re.compile(rb"pd_op\.\w+(?=\0)")
_CLASS = re.compile(r"\s*(?:\w+_API\s+)?(\w+)")
_DECLARED_OPERATOR = re.compile(r'name\(\) \{\s*return "(pd_op\.[^"]+)"')
_DEFAULT_ARGUMENT = re.compile(r'(\w+)=("[^"]*"|\{[^}]*\}|[^,)]+)')
# Part of the signature: offset of its vector in the returned tuple, size of a record, offset of `optional`.
_VECTORS = {"inputs": (424, 72, 64), "attributes": (400, 96, None), "outputs": (376, 72, 64)}
_KERNEL_NAME = 88


def _words(address: int) -> tuple[int, ...]:
    return struct.unpack("<QQ", ctypes.string_at(address, 16))


def _string(address: int) -> str:
    return ctypes.string_at(*_words(address)).decode()


def _slots(address: int, size: int, optional_at: int | None) -> Iterator[tuple[str, str, bool]]:
    begin, end = _words(address)
    for record in range(begin, end, size):
        optional = optional_at is not None and ctypes.string_at(record + optional_at, 1) != b"\0"
        yield _string(record), _string(record + 32), optional


def _operator_classes(root: Path) -> dict[str, tuple[str, str]]:
    """Map each C++ class to its operator's name and its declaration."""
    classes = {}
    for header in (root / "include/paddle/fluid/pir/dialect/operator/ir").glob("*.h"):
        for body in header.read_text("utf-8").split("\nclass ")[1:]:
            if (cls := _CLASS.match(body)) and (operator := _DECLARED_OPERATOR.search(body)):
                classes[cls[1]] = operator[1], body
    return classes


def _classes_by_spelling(classes: Iterable[str], operators: Iterable[str]) -> dict[str, tuple[str, str]]:
    """`BatchNorm_SpOp` is the class of `pd_op.batch_norm_sp_`: the same letters, and a mark for working in place."""
    names = {(name.removeprefix("pd_op.").replace("_", ""), name.endswith("_")): name for name in operators}
    spellings = {cls: (cls.removesuffix("Op").replace("_", "").lower(), "_" in cls) for cls in classes}
    return {cls: (names[spelling], "") for cls, spelling in spellings.items() if spelling in names}


def _defaults(declaration: str, attributes: list[str]) -> dict[str, Any]:
    """Read default arguments from the `Build` functions. One that is an expression is left out."""
    defaults = {}
    for name, text in _DEFAULT_ARGUMENT.findall(declaration):
        if name in attributes and name != "place":  # The builder leaves the device open.
            with suppress(ValueError):
                defaults[name] = _literal(text)
    return defaults


def _literal(text: str) -> Any:
    if text.startswith("{"):
        return [_literal(item.strip()) for item in text[1:-1].split(",") if item.strip()]
    if text.startswith("phi::DataType::"):
        return text.rpartition(":")[2]
    if text.startswith('"') or text in ("true", "false"):
        return json.loads(text)
    number = text.rstrip("fL")
    return int(number) if number.lstrip("-").isdigit() else float(number)


def _cpu_dtypes(paddle: Any) -> dict[str, list[str]]:
    """Map each kernel to its dtypes, from keys such as "(CPU, Undefined(AnyLayout), float32)"."""
    registered = paddle.base.core._get_registered_phi_kernels
    return {
        kernel: [key.rstrip(")").rpartition(" ")[2] for key in keys if key.startswith("(CPU")]
        for kernel, keys in {**registered("structure"), **registered("function")}.items()
    }


def _signatures(root: Path, cpu_dtypes: dict[str, list[str]]) -> dict[str, Any]:
    path = root / "base/libpaddle.so"
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        symbols = {match[1].decode(): match[0].decode() for match in _SYMBOL.finditer(image)}
        operators = [match[0].decode() for match in _OPERATOR.finditer(image)]
    # The wheels before 3.0.0 declare few of their operators in headers.
    classes = _classes_by_spelling(symbols, operators) | _operator_classes(root)
    library = ctypes.CDLL(str(path))
    signatures = {}
    for cls in symbols.keys() & classes.keys():
        name, declaration = classes[cls]
        info = ctypes.create_string_buffer(4096)
        library[symbols[cls]](info)
        start = ctypes.addressof(info)
        slots = {
            part: list(_slots(start + at, size, optional_at)) for part, (at, size, optional_at) in _VECTORS.items()
        }
        cpu = cpu_dtypes.get(_string(start + _KERNEL_NAME), [])
        defaults = _defaults(declaration, [slot[0] for slot in slots["attributes"]])
        signatures[name] = {**slots, "cpu": cpu, "defaults": defaults}
    return signatures


def _file_version(paddle: Any) -> int:
    paddle.enable_static()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "empty.json")
        paddle.save(paddle.static.Program(), str(path))
        return int(json.loads(path.read_bytes())["base_code"]["version"])


def signatures(paddle: Any) -> dict[str, Any]:
    operators = _signatures(Path(paddle.__path__[0]), _cpu_dtypes(paddle))
    return {"release": paddle.__version__, "file_version": _file_version(paddle), "signatures": operators}
