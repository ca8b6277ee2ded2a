"""Operators that move elements without changing them."""

from __future__ import annotations

from pirlib.legacy.to_pir.by_table import by_table, integers
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.legacy.to_pir.formulas.arrays import is_array, joined
from pirlib.rewriting.formulas import flattened, sizes_of, squeezed, unsqueezed
from pirlib.rewriting.matching import require


@translates("flatten2")
def flatten_to_matrix(op: Call) -> None:
    x = op.input("X")
    axis = op["axis"]
    require(0 <= axis <= x.rank, f"axis {axis} is outside a tensor of rank {x.rank}")
    if axis == x.rank:
        x = unsqueezed(x, [axis])
    if axis == 0:
        x = unsqueezed(x, [0])
        axis = 1
    op.write("Out", flattened(flattened(x, axis, x.rank - 1), 0, axis - 1))


@translates("split")
def split(op: Call) -> None:
    if op["num"] > 0:
        op.ignore("sections")
        by_table(op, "split_with_num")
    else:
        by_table(op)


@translates("concat")
def concat(op: Call) -> None:
    if is_array(op.values("X")[0]):
        op.write("Out", joined(op, op.value("X"), op["axis"], use_stack=False)[0])
    else:
        by_table(op)


@translates("tril_triu")
def triangle(op: Call) -> None:
    by_table(op, "tril" if op["lower"] else "triu")


@translates("repeat_interleave")
def repeat_interleave(op: Call) -> None:
    if op.has("RepeatsTensor"):
        op.ignore("Repeats")
        by_table(op, "repeat_interleave_with_tensor_index", repeats=op.input("RepeatsTensor"))
    else:
        by_table(op)


@translates("unique")
def unique(op: Call) -> None:
    require(op["is_sorted"], "it keeps the order of first appearance, and PIR's operator always sorts")
    by_table(op)


@translates("pad2d")
def pad2d(op: Call) -> None:
    """As `pad3d` of depth one, which lists the last axis first and calls the mode `edge` otherwise."""
    x = op.input("X")
    require(x.rank == 4 and len(op["paddings"]) == 4, "it needs an image and four paddings")
    top, bottom, left, right = op["paddings"]
    depth, data_format = (2, "NCDHW") if op["data_format"] == "NCHW" else (1, "NDHWC")
    mode = "replicate" if op["mode"] == "edge" else op["mode"]
    shape = op.result_type().shape
    require(len(shape) == 4, "its result is no image")
    operands = [unsqueezed(x, [depth]), op.builder.integers([left, right, top, bottom, 0, 0])]
    attributes = {"mode": mode, "pad_value": op["pad_value"], "data_format": data_format}
    padded = op.builder.emit("pad3d", operands, x.dtype, (*shape[:depth], 1, *shape[depth:]), **attributes)
    op.write("Out", squeezed(padded, [depth]))


@translates("crop")
def crop(op: Call) -> None:
    x = op.input("X")
    if op.has("Y"):
        op.ignore("shape")
    shape = sizes_of(op.input("Y"), range(x.rank)) if op.has("Y") else integers(op, "shape")
    offsets = (
        integers(op, "offsets", "Offsets") if op.has("Offsets") or op["offsets"] else op.builder.integers([0] * x.rank)
    )
    op.write("Out", op.emit("crop", [x, shape, offsets]))
