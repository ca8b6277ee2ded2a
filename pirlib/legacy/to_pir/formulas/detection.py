"""Detection heads."""

from __future__ import annotations

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.editor import Refusal
from pirlib.rewriting.formulas import concatenated, filled_like, sizes_of, where
from pirlib.rewriting.matching import require


@translates("multiclass_nms", "multiclass_nms2", "multiclass_nms3")
def multiclass_nms(op: Call) -> None:
    boxes = op.input("BBoxes")
    scores = op.input("Scores")
    require(boxes.rank == 3, f"the boxes have rank {boxes.rank}, not 3")
    if scores.rank == 2 and not op.has("RoisNum"):
        raise Refusal("without RoisNum, it reads the LoD of its input", Code.LEGACY_LOD)
    # A row is a label, a score and a box.
    width = DYNAMIC if boxes.shape[2] == DYNAMIC else boxes.shape[2] + 2
    types = [
        TensorType.of(boxes.dtype, (DYNAMIC, width)),
        TensorType.of(DataType.INT32, (DYNAMIC, 1)),
        TensorType.of(DataType.INT32, (DYNAMIC,)),
    ]
    operands = [boxes, scores, op.input("RoisNum") if op.has("RoisNum") else None]
    attributes = {name: op[name] for name in op.definition.attributes}
    rows, index, counts = op.builder.emit_many("multiclass_nms3", operands, types, **attributes)
    op.write("Out", _or_minus_one(rows) if op.type == "multiclass_nms" else rows)
    op.write("Index", index)
    op.write("NmsRoisNum", counts)


def _or_minus_one(rows: Tensor) -> Tensor:
    """The oldest form says "nothing found" with `[[-1]]`, and its callers test for that."""
    builder = rows.builder
    shape = sizes_of(rows, [0, 1])
    ones = filled_like(shape, 1)
    row_shape = builder.emit("maximum", [shape * builder.integers([0, 1]), ones], DataType.INT64, (2,))
    filler = [builder.constant(-1, rows.dtype, (1,)), row_shape]
    last_row = builder.emit("full_with_tensor", filler, rows.dtype, (1, rows.shape[1]), dtype=rows.dtype)
    operands = [
        concatenated([rows, last_row]),
        builder.integers([0, 0]),
        where(sizes_of(rows, [0, 0]) >= 1, shape, ones),
    ]
    attributes = {"axes": [0, 1], "infer_flags": [-1, -1], "decrease_axis": []}
    return builder.emit("slice", operands, rows.dtype, (DYNAMIC, DYNAMIC), **attributes)
