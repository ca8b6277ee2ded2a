"""Rewrites of fused layers into the operators that older releases emit for them."""

from __future__ import annotations

from pirlib.ir.types import DYNAMIC
from pirlib.rewriting.builder import Site, Tensor, require
from pirlib.rewriting.formulas import in_full_precision, mean, reshaped


def linear(site: Site) -> list[Tensor]:
    x, weight, bias = site.inputs()
    result, transposed = site.output_type(), site["transpose_weight"]
    product = site.emit("matmul", [x, weight], result.dtype, result.shape, transpose_x=False, transpose_y=transposed)
    return [product + bias]


def convolution_with_bias(site: Site) -> list[Tensor]:
    result, bias = site.output_type(), site.optional_input(2)
    plain = "pd_op.depthwise_conv2d" if len(result.shape) == 4 else "pd_op.conv3d"
    (y,) = site.emit_again(site.op.operands[:2], [result], plain)
    if bias is None:
        return [y]
    channels = y.rank - 1 if site["data_format"].endswith("C") else 1
    return [y + reshaped(bias, tuple(DYNAMIC if axis == channels else 1 for axis in range(y.rank)))]


def rms_norm(site: Site) -> list[Tensor]:
    """The second result, `invvar`, serves only the gradient."""
    x, scale, normalised = in_full_precision(site.input(0)), site.optional_input(1), site["normalized_shape"]
    require(0 < len(normalised) <= x.rank, "normalized_shape does not fit the tensor")
    y = x * (mean(x * x, range(x.rank - len(normalised), x.rank)) + site["epsilon"]).then("rsqrt")
    return [(y * scale.cast(y.dtype) if scale else y).cast(site.output_type().dtype)]
