"""What the parent can ask for. Arguments and results are JSON; arrays travel in `.npz` files."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from . import legacy_tables, signatures


class Verbs:
    """One for each fork. It holds the model that was loaded last."""

    def verify(self, program: str) -> None:
        paddle = sys.modules["paddle"]
        if program.endswith(".json"):
            paddle.pir.PassManager().run(_deserialized(program))
            return
        description = paddle.base.core.ProgramDesc(Path(program).read_bytes())
        for block in map(description.block, range(description.num_blocks())):
            for index in range(block.op_size()):
                block.op(index).check_attrs()

    def text(self, program: str) -> str:
        return str(_deserialized(program))

    def signatures(self) -> dict[str, Any]:
        return signatures.signatures(sys.modules["paddle"])

    def legacy_definitions(self) -> dict[str, Any]:
        return legacy_tables.definitions(sys.modules["paddle"])

    def legacy_names(self) -> dict[str, Any]:
        return legacy_tables.names(sys.modules["paddle"])

    def export_onnx(self, program: str, output: str) -> int:
        """Return the opset, once ONNX Runtime has loaded the file."""
        from .runtimes import export_onnx, onnx

        os.chdir(os.path.dirname(output))  # Weights of more than 2 GB go to a file of their own there.
        export_onnx(Path(program), Path(output))
        if os.path.exists("external_data"):
            raise ValueError("the model is too large for one file")
        onnx(Path(output))
        return _opset(Path(output).read_bytes())

    def load(self, program: str, runtime: str, options: dict[str, Any], scratch: str) -> None:
        from .runtimes import RUNTIMES  # Needs NumPy, and an interpreter without Paddle is to be told just that.

        self._run: Any = None  # The earlier model goes first.
        os.chdir(scratch)  # For what a runtime writes.
        self._run = RUNTIMES[runtime](Path(program), **options)
        os.chdir(os.sep)

    def run(self, names: list[str], inputs: str, outputs: str, max_bytes: int) -> None:
        import numpy as np

        with np.load(inputs) as arrays:
            feed = {name: arrays[f"arr_{index}"] for index, name in enumerate(names)}
        results = self._run(feed)
        if any(result.dtype.hasobject for result in results):
            raise TypeError("an output is no dense tensor")
        if sum(result.nbytes for result in results) > max_bytes:
            raise MemoryError("the outputs are too large to compare")
        np.savez(outputs, *results)


def _deserialized(path: str) -> Any:
    paddle = sys.modules["paddle"]
    program = paddle.pir.Program()
    paddle.base.core.deserialize_pir_program(path, program)
    return program


def _opset(model: bytes) -> int:
    """Paddle brings protobuf, but not ONNX's schema. Field 8 lists the opsets, each with its version in field 2."""
    from google.protobuf import empty_pb2, unknown_fields

    def fields(message: bytes, number: int) -> list[Any]:
        found: Any = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
        return [field.data for field in found if field.field_number == number]

    return int(max(version for opset in fields(model, 8) for version in fields(opset, 2)))
