"""The first generation of interpolations, which have one `scale` for all axes."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.legacy.to_pir.by_table import by_table
from pirlib.legacy.to_pir.call import Call, translates
from pirlib.rewriting.formulas import sizes_of
from pirlib.rewriting.matching import require

_SPATIAL_AXES = {
    "linear_interp": 1,
    "nearest_interp": 2,
    "bilinear_interp": 2,
    "bicubic_interp": 2,
    "trilinear_interp": 3,
}


@translates(*_SPATIAL_AXES)
def interpolate(op: Call) -> None:
    """They sample at `in / out`, and PIR's at `1 / scale`. The two agree only for a whole scale, so pass the size."""
    scale = op["scale"]
    count = _SPATIAL_AXES[op.type]
    if op.has("SizeTensor", "OutSize") or not (op.has("Scale") or scale > 0):
        op.ignore("Scale")
        by_table(op, scale=[], scale_tensor=None)
    elif not op.has("Scale") and scale.is_integer():
        by_table(op, scale=[scale] * count)
    else:
        x = op.input("X")
        require(x.rank == count + 2, f"it resizes {count} axes of a tensor of rank {x.rank}")
        first = 2 if op["data_layout"] == "NCHW" else 1
        sizes = sizes_of(x, range(first, first + count)).cast(DataType.FLOAT32)
        scaled = sizes * (op.input("Scale") if op.has("Scale") else scale)
        by_table(op, scale=[], scale_tensor=None, out_size=scaled.cast(DataType.INT32))
