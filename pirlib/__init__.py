"""Read, edit, verify, convert and audit saved PaddlePaddle PIR programs, without Paddle.

The names in `__all__` are the whole public interface; the modules behind them may change.
"""

from pirlib.diagnostics.codes import Code, Severity
from pirlib.diagnostics.findings import ConfigError, Diagnostic, FormatError, PatchError, PirError
from pirlib.diagnostics.results import Result
from pirlib.ir.attributes import Attribute, AttrKind, Place
from pirlib.ir.dtypes import DataType
from pirlib.ir.nodes import Block, Operand, Operation, Program, Region, Value
from pirlib.ir.types import TensorType, Type, VectorType
from pirlib.model.auditing import audit
from pirlib.model.conversion import convert
from pirlib.model.files import ModelFiles
from pirlib.model.outcome import Cell, Outcome, Status, Verdict
from pirlib.patch.chain import apply_patches
from pirlib.rewriting.editor import Change
from pirlib.serde.codec import dumps, loads
from pirlib.verifier import verify

__all__ = [
    "AttrKind", "Attribute", "Block", "Cell", "Change", "Code", "ConfigError", "DataType", "Diagnostic",
    "FormatError", "ModelFiles", "Operand", "Operation", "Outcome", "PatchError", "PirError", "Place", "Program",
    "Region", "Result", "Severity", "Status", "TensorType", "Type", "Value", "VectorType", "Verdict",
    "apply_patches", "audit", "convert", "dumps", "loads", "verify",
]  # fmt: skip
