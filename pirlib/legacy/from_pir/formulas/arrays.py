"""Lists of values, which need no operator, and tensor arrays."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.legacy.from_pir.by_table import INT32_MAX, Draft
from pirlib.legacy.from_pir.source import PirCall, translates


@translates("builtin.combine")
def combine(op: PirCall) -> None:
    op.bind(op.op.results[0], [variable for operand in op.op.operands for variable in op.held_in(operand)])


@translates("builtin.split")
def split(op: PirCall) -> None:
    for result, variable in zip(op.op.results, op.held_in(op.op.operands[0]), strict=False):
        op.bind(result, [variable])


@translates("builtin.slice")
def member(op: PirCall) -> None:
    op.bind(op.op.results[0], op.held_in(op.op.operands[0])[op["index"] :][:1])


@translates("assign", "assign_array", "assign_out_", "share_data_")
def assign(op: PirCall) -> None:
    op.emitter.assign(op.held_in(op.op.operands[0])[0], op.output())


@translates("create_array")
def create_array(op: PirCall) -> None:
    """A variable of that kind starts empty."""
    op.output()


@translates("array_write_")
def array_write(op: PirCall) -> None:
    array = op.input("array")
    index = op.emitter.one_number(op.input("i"), DataType.INT64)
    op.emitter.emit("write_to_array", {"X": op.input("x"), "I": index}, {"Out": array})
    op.bind(op.op.results[0], [array])


@translates("array_read")
def array_read(op: PirCall) -> None:
    index = op.emitter.one_number(op.input("i"), DataType.INT64)
    op.emitter.emit("read_from_array", {"X": op.input("array"), "I": index}, {"Out": op.output()})


@translates("array_length")
def array_length(op: PirCall) -> None:
    op.emitter.emit("lod_array_length", {"X": op.held_in(op.op.operands[0])}, {"Out": op.output()})


@translates("array_to_tensor")
def array_to_tensor(op: PirCall) -> None:
    outputs = {"Out": op.output(0), "OutIndex": op.output(1)}
    attributes = {"axis": op["axis"], "use_stack": op["use_stack"]}
    op.emitter.emit("tensor_array_to_tensor", {"X": op.input("x")}, outputs, **attributes)


@translates("slice_array", "slice_array_dense")
def slice_array(op: PirCall) -> None:
    """The kind of its output tells the legacy operator whether to give one tensor or an array."""
    draft = Draft(op, "slice").integers("starts", "starts", "StartsTensorList", "StartsTensor")
    if op.name == "slice_array":
        draft.integers("ends", "ends", "EndsTensorList", "EndsTensor").finish(axes=[0], infer_flags=[-1])
    else:
        draft.finish(axes=[0], ends=[INT32_MAX], infer_flags=[-1], decrease_axis=[0])
