"""Normalisations, products and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pirlib.diagnostics.codes import Code
from pirlib.ir.dtypes import DataType
from pirlib.ir.floats import to_float32
from pirlib.ir.types import DYNAMIC
from pirlib.rewrites.forms import updates_its_statistics
from pirlib.rewrites.functions import real
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    along,
    flattened,
    in_full_precision,
    mean,
    moved,
    power,
    reshaped,
    squeezed,
    total,
    unflattened,
    unsqueezed,
)
from pirlib.rewriting.matching import require
from pirlib.rewriting.registry import decomposes, rewrite
from pirlib.rewriting.site import Site


def _standardised(x: Tensor, axes: Sequence[int], epsilon: float) -> Tensor:
    centred = x - mean(x, axes)
    return centred / (mean(centred * centred, axes) + epsilon).then("sqrt")


def _scaled_and_shifted(x: Tensor, axis: int, scale: Tensor | None, bias: Tensor | None) -> Tensor:
    scaled = x * along(scale, axis, x.rank) if scale else x
    return scaled + along(bias, axis, x.rank) if bias else scaled


def _channel_axis(x: Tensor, layout: str) -> int:
    return 1 if layout.startswith("NC") else x.rank - 1


@decomposes("instance_norm")
def instance_norm(site: Site) -> Tensor:
    x = real(site)
    require(x.rank > 2, "it has no axis to normalise over")
    standardised = _standardised(x, list(range(2, x.rank)), site["epsilon"])
    return _scaled_and_shifted(standardised, 1, site.optional_input(1), site.optional_input(2))


@decomposes("layer_norm")
def layer_norm(site: Site) -> Tensor:
    x = real(site)
    first = site["begin_norm_axis"]
    y = _standardised(x, list(range(first, x.rank)), site["epsilon"])
    scale, bias = (weight and reshaped(weight, x.shape[first:]) for weight in map(site.optional_input, (1, 2)))
    y = y * scale if scale else y
    return y + bias if bias else y


@decomposes("group_norm")
def group_norm(site: Site) -> Tensor:
    x = real(site)
    axis = _channel_axis(x, site["data_format"])
    grouped = unflattened(moved(x, axis, x.rank - 1), site["groups"], DYNAMIC)
    standardised = _standardised(grouped, [*range(1, x.rank - 1), x.rank], site["epsilon"])
    y = moved(flattened(standardised, x.rank - 1, x.rank), x.rank - 1, axis)
    return _scaled_and_shifted(y, axis, site.optional_input(1), site.optional_input(2))


@rewrite
def batch_norm(site: Site) -> Tensor:
    x = real(site)
    axis = _channel_axis(x, site["data_format"])
    if updates_its_statistics(site):
        require(_stored_statistics_go_unread(site), "it updates statistics that another operator reads")
        standardised = _standardised(x, [other for other in range(x.rank) if other != axis], site["epsilon"])
    else:
        centre, variance = (along(site.input(index), axis, x.rank) for index in (1, 2))
        standardised = (x - centre) / (variance + site["epsilon"]).then("sqrt")
    return _scaled_and_shifted(standardised, axis, site.optional_input(3), site.optional_input(4))


def _stored_statistics_go_unread(norm: Site) -> bool:
    readers = [reader for stored in norm.op.operands[1:3] for reader in norm.editor.graph.users(stored)]
    return all(
        each.op.name == norm.op.name and updates_its_statistics(each) for each in filter(None, map(norm.at, readers))
    )


@decomposes("affine_channel")
def affine_channel(site: Site) -> Tensor:
    x, scale, bias = site.inputs()
    return _scaled_and_shifted(x, _channel_axis(x, site["data_layout"]), scale, bias)


@decomposes("norm")
def normalised(site: Site) -> list[Tensor]:
    x = real(site)
    length = (total(x * x, [site["axis"]], keepdim=True) + site["epsilon"]).then("sqrt")
    return [x / length, length]


@decomposes("add_n")
def add_n(site: Site) -> Tensor:
    return reduce(Tensor.__add__, site.members(0))


@decomposes("dot")
def dot(site: Site) -> Tensor:
    x, y = site.inputs()
    return total(x * y, [-1], keepdim=False).cast(x.dtype)


@decomposes("mv")
def matrix_times_vector(site: Site) -> Tensor:
    x, vector = site.inputs()
    return squeezed(site.emit("matmul", [x, unsqueezed(vector, [1])], x.dtype, (x.shape[0], 1)), [1])


@decomposes("addmm")
def addmm(site: Site) -> Tensor:
    offset, x, y = site.inputs()
    return offset * float(site["beta"]) + site.emit("matmul", [x, y], x.dtype, site.output_type().shape) * float(
        site["alpha"]
    )


@decomposes("lp_pool2d")
def lp_pool(site: Site) -> Tensor:
    """An average that counts the padding is a sum, divided by the size of the window. Paddle's root is a float32."""
    order = site["norm_type"]
    height, width = site["kernel_size"]
    require(not (site["ceil_mode"] or site["adaptive"] or site["global_pooling"]), "its windows differ in size")
    x = real(site)
    if x.dtype is DataType.FLOAT64:
        site.warn(Code.RESULTS_DIFFER, "Paddle 3 takes its powers in float32, and the formula in float64")
    kept = {name: site[name] for name in ("strides", "paddings", "data_format", "padding_algorithm")}
    plain = {"ceil_mode": False, "exclusive": False, "pooling_type": "avg", "global_pooling": False, "adaptive": False}
    operands = [power(x, order), site.integers([height, width])]
    average = site.emit("pool2d", operands, x.dtype, site.output_type().shape, **kept, **plain)
    return power(average * (height * width), to_float32(1 / order))


@decomposes("max_pool2d_with_index", "max_pool3d_with_index")
def max_pool(site: Site) -> list[Tensor]:
    require(not site.is_used(1), "its indices are used")
    x = site.input(0)
    kept = {name: site[name] for name in ("strides", "paddings", "ceil_mode", "global_pooling", "adaptive")}
    plain = {"exclusive": True, "pooling_type": "max", "padding_algorithm": "EXPLICIT"}
    types = [site.output_type()]
    if x.rank == 4:
        return site.emit_many(
            "pool2d", [x, site.integers(site["kernel_size"])], types, data_format="NCHW", **kept, **plain
        )
    return site.emit_many("pool3d", [x], types, kernel_size=site["kernel_size"], data_format="NCDHW", **kept, **plain)


@rewrite
def linear(site: Site) -> list[Tensor]:
    x, weight, bias = site.inputs()
    result = site.output_type()
    product = site.emit("matmul", [x, weight], result.dtype, result.shape, transpose_y=site["transpose_weight"])
    return [product + bias]


@rewrite
def convolution_with_bias(site: Site) -> list[Tensor]:
    result = site.output_type()
    bias = site.optional_input(2)
    plain = "pd_op.depthwise_conv2d" if len(result.shape) == 4 else "pd_op.conv3d"
    (y,) = site.emit_again(site.op.operands[:2], [result], plain)
    if bias is None:
        return [y]
    channels = y.rank - 1 if site["data_format"].endswith("C") else 1
    return [y + reshaped(bias, tuple(DYNAMIC if axis == channels else 1 for axis in range(y.rank)))]


@rewrite
def rms_norm(site: Site) -> list[Tensor]:
    """The second result, `invvar`, serves only the gradient."""
    x = in_full_precision(site.input(0))
    scale = site.optional_input(1)
    normalised = site["normalized_shape"]
    require(0 < len(normalised) <= x.rank, "normalized_shape does not fit the tensor")
    y = x * (mean(x * x, range(x.rank - len(normalised), x.rank)) + site["epsilon"]).then("rsqrt")
    return [(y * scale.cast(y.dtype) if scale else y).cast(site.output_type().dtype)]


@decomposes("spectral_norm")
def spectral_norm(site: Site) -> Tensor:
    """The stored vectors stay as they are, so every request takes the same steps."""
    weight, left, right = site.inputs()
    epsilon: float = site["eps"]
    matrix = reshaped(moved(weight, site["dim"], 0), (weight.shape[site["dim"]], DYNAMIC))
    left, right = unsqueezed(left, [1]), unsqueezed(right, [0])

    def unit(x: Tensor) -> Tensor:
        return x / (total(x * x, [0, 1], keepdim=True).then("sqrt") + epsilon)

    for _ in range(site["power_iters"]):
        right = unit(total(matrix * left, [0], keepdim=True))
        left = unit(total(matrix * right, [1], keepdim=True))
    return weight / reshaped(total(left * matrix * right, [0, 1], keepdim=True), (1,))
