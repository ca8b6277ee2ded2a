"""Rewrites of fused layers into the operators that older releases emit for them."""

from __future__ import annotations

from pirlib.ir.types import DYNAMIC
from pirlib.patch.rewrites.registry import replacement
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import in_full_precision, mean, reshaped
from pirlib.rewriting.matching import require
from pirlib.rewriting.site import Site


@replacement
def linear(site: Site) -> list[Tensor]:
    x, weight, bias = site.inputs()
    result = site.output_type()
    product = site.emit("matmul", [x, weight], result.dtype, result.shape, transpose_y=site["transpose_weight"])
    return [product + bias]


@replacement
def convolution_with_bias(site: Site) -> list[Tensor]:
    result = site.output_type()
    bias = site.optional_input(2)
    plain = "pd_op.depthwise_conv2d" if len(result.shape) == 4 else "pd_op.conv3d"
    (y,) = site.emit_again(site.op.operands[:2], [result], plain)
    if bias is None:
        return [y]
    channels = y.rank - 1 if site["data_format"].endswith("C") else 1
    return [y + reshaped(bias, tuple(DYNAMIC if axis == channels else 1 for axis in range(y.rank)))]


@replacement
def rms_norm(site: Site) -> list[Tensor]:
    """The second result, `invvar`, serves only the gradient."""
    x = in_full_precision(site.input(0))
    scale = site.optional_input(1)
    normalised = site["normalized_shape"]
    require(0 < len(normalised) <= x.rank, "normalized_shape does not fit the tensor")
    y = x * (mean(x * x, range(x.rank - len(normalised), x.rank)) + site["epsilon"]).then("rsqrt")
    return [(y * scale.cast(y.dtype) if scale else y).cast(site.output_type().dtype)]
