"""`--to onnx`: have paddle2onnx export the program that was made for it."""

from __future__ import annotations

import tempfile
from pathlib import Path

from msgspec import structs

import pirlib
from pipelines.real_paddle.child import PaddleError
from pipelines.real_paddle.engines import engine_named
from pipelines.real_paddle.interpreters import Interpreters
from pipelines.storage import Storage
from pipelines.work.tasks import Examined
from pirlib import Change, Code, Status
from pirlib.diagnostics.findings import Problem
from pirlib.rewriting.editor import EVERY_OPERATOR
from pirlib.serde.origin import Mark, checksum, marked_protobuf
from pirlib.targets.target import ONNX, Target


def exported(examined: Examined, target: Target, storage: Storage, interpreters: Interpreters) -> Examined:
    """The outcome's data becomes the ONNX file, which holds the weights too."""
    from pipelines.proving.interface import UnprovedError  # These import NumPy, which most runs do without.
    from pipelines.proving.staging import fetched, staged, weight_files

    model, outcome = examined.model, examined.outcome
    if outcome.data is None:
        return examined
    child = interpreters.child(engine_named(target.name))
    with tempfile.TemporaryDirectory(prefix="pirfleet-") as scratch, child.reserved():
        result = Path(scratch, "model.onnx")
        try:
            weights = fetched(
                storage, weight_files(storage, model, pirlib.loads(outcome.data)), Path(scratch, "joined")
            )
            child.forget()  # paddle2onnx numbers its names on from one model to the next.
            opset = child.ask("export_onnx", program=str(staged(outcome.data, weights, result)), output=str(result))
        except UnprovedError as error:
            return examined.blocked(Problem(Code.ONNX_NOT_WRITTEN, error.problem.message), Code.WEIGHTS_MISSING.remedy)
        except PaddleError as error:
            return examined.blocked(Problem(Code.ONNX_NOT_WRITTEN, f"paddle2onnx {error}"))
        finally:
            child.forget()
        data = marked_protobuf(result.read_bytes(), Mark(checksum(examined.original), ONNX))
    changes = [*outcome.changes, Change(target.name, EVERY_OPERATOR, f"export to ONNX at opset {opset}")]
    outcome = structs.replace(outcome, status=Status.CONVERTED, data=data, changes=changes)
    return examined._replace(outcome=outcome, onnx_opset=opset)
