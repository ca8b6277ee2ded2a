"""Convolutions and pooling."""

from __future__ import annotations

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewrites.movement import padded
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    TO_THE_END,
    concatenated,
    counted,
    extents,
    flattened,
    gathered,
    moved,
    product,
    reduced,
    reshaped,
    size_of,
    sliced,
    sliced_between,
    unsqueezed,
)
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, decomposes, rewrite
from pirlib.rewriting.site import Site

_LOWEST_FLOAT = -3.4028234663852886e38


@condition
def is_channels_last(match: Match) -> bool:
    return bool(match["data_format"].endswith("C"))


@rewrite
def channels_first(site: Site) -> Tensor:
    x = site.input(0)
    batch, *spatial, channels = site.output_type().shape
    layout = "NC" + site["data_format"][1:-1]
    return moved(site.again(moved(x, x.rank - 1, 1), (batch, channels, *spatial), data_format=layout), 1, x.rank - 1)


def _window(match: Match) -> list[int]:
    """The kernel's size, or for an adaptive pool the result's. It is empty if it is computed."""
    sizes: list[int] | None = (
        match["kernel_size"] if "kernel_size" in match.op.attributes else match.numbers("kernel_size")
    )
    return sizes or []


def _paddings(match: Match) -> list[tuple[int, int]]:
    """The explicit padding before and after each spatial axis."""
    amounts = match["paddings"]
    if "padding_algorithm" in match.op.attributes and match["padding_algorithm"] != "EXPLICIT":
        amounts = [0] * len(amounts)
    is_symmetric = len(amounts) == len(match.input_shape(0)) - 2
    return list(zip(amounts, amounts, strict=True) if is_symmetric else zip(amounts[::2], amounts[1::2], strict=True))


@condition
def adapts_to_one_line(match: Match) -> bool:
    sizes = _window(match)
    return bool(match["adaptive"] and 1 in sizes and set(sizes) != {1})


@condition
def adapts_unevenly(match: Match) -> bool:
    """Say whether the windows may overlap or differ in size."""
    sizes = _window(match)
    if not match["adaptive"] or set(sizes) == {1}:
        return False
    before = match.spatial(match.input_shape(0)) if "data_format" in match.op.attributes else match.input_shape(0)[2:]
    return not sizes or not all(size > 0 and size % count == 0 for size, count in zip(before, sizes, strict=True))


@rewrite
def window_by_window(site: Site) -> Tensor:
    """An adaptive pool, one axis after the other."""
    require(_window(site), "the size of its result is computed")
    x = site.input(0)
    is_average = "pooling_type" in site.op.attributes and site["pooling_type"] == "avg"
    first = 1 if "data_format" in site.op.attributes and is_channels_last(site) else 2
    for axis, count in enumerate(_window(site), first):
        windows = [_adaptive_window(x, axis, index, count) for index in range(count)]
        x = concatenated(
            [reduced("mean" if is_average else "max", window, [axis], keepdim=True) for window in windows], axis
        )
    return x


def _adaptive_window(x: Tensor, axis: int, index: int, count: int) -> Tensor:
    size = x.shape[axis]
    if count == 1:
        return x
    if size != DYNAMIC:
        return sliced(x, axis, index * size // count, ((index + 1) * size + count - 1) // count)
    length = size_of(x, axis)
    parts = x.builder.constant(count, DataType.INT64, (1,))
    start, end = (bound.then("floor_divide", parts) for bound in (length * index, length * (index + 1) + (count - 1)))
    return sliced_between(x, axis, start, end)


@condition
def may_average_beyond_the_padding(match: Match) -> bool:
    """Paddle counts as much padding after the tensor as there is before it."""
    if match["pooling_type"] != "avg" or match["exclusive"] or match["adaptive"]:
        return False
    if match["ceil_mode"] or not _pads_to_the_same_size(match):
        return bool(match["ceil_mode"]) or any(after > before for before, after in _paddings(match))
    axes = zip(match.spatial(match.input_shape(0)), _window(match), match["strides"], strict=False)
    return any(
        max(window - (size % stride or stride), 0) % 2
        for declared, window, stride in axes
        for size in (range(stride) if declared == DYNAMIC else [declared])
    )


@rewrite
def padded_first(site: Site) -> Tensor:
    """The padding that counts becomes a part of the tensor."""
    require(site["padding_algorithm"] != "SAME", "its padding depends on the input")
    x = site.input(0)
    uncounted = []
    for axis, (before, after) in enumerate(_paddings(site), 2):
        require(after >= before or not site["ceil_mode"], "it counts more padding than it has")
        x = padded(x, axis, before, min(before, after), 0)
        uncounted += [0, max(after - before, 0)]
    return site.again(x, paddings=uncounted if any(uncounted) else uncounted[::2], exclusive=True)


@condition
def pads_its_output(match: Match) -> bool:
    size = match["output_size"] if "output_size" in match.op.attributes else match.numbers("output_size")
    return any(match["output_padding"]) or size != []


@rewrite
def cropped_afterwards(site: Site) -> Tensor:
    """A transposed convolution without any padding, of whose result the wanted part is taken."""
    require(site["padding_algorithm"] != "SAME", "its padding depends on the input")
    x, weight = site.input(0), site.input(1)
    is_attribute = "output_size" in site.op.attributes
    sizes = site["output_size"] if is_attribute else site.numbers("output_size")
    shape = (*site.output_type().shape[:2], *[DYNAMIC] * (x.rank - 2))
    changes = site.typed(
        paddings=[0] * (x.rank - 2), output_padding=[], **({"output_size": []} if is_attribute else {})
    )
    operands = [x, weight] if is_attribute else [x, weight, site.integers([])]
    (y,) = site.emit_again(operands, [TensorType.of(x.dtype, shape)], changes=changes)
    for number, (before, after) in enumerate(_paddings(site)):
        if sizes is None:
            start, size = site.integers([before]), sliced(site.vector("output_size"), 0, number, number + 1)
            y = sliced_between(padded(y, number + 2, 0, site["strides"][number], 0), number + 2, start, start + size)
        elif sizes:
            y = sliced(padded(y, number + 2, 0, site["strides"][number], 0), number + 2, before, before + sizes[number])
        else:
            extra = site["output_padding"][number] if site["output_padding"] else 0
            y = sliced(
                padded(y, number + 2, 0, max(extra - after, 0), 0),
                number + 2,
                before,
                min(extra - after, 0) or TO_THE_END,
            )
    return y


def _pads_to_the_same_size(match: Match) -> bool:
    return bool(match["padding_algorithm"] == "SAME")


@condition
def strides_over_padded_pixels(convolution: Match) -> bool:
    is_pointwise = set(convolution.input_shape(1)[2:]) == {1}
    return is_pointwise and max(convolution["strides"]) > 1 and any(map(any, _paddings(convolution)))


@rewrite
def strided_afterwards(site: Site) -> Tensor:
    steps = site["strides"]
    batch, channels, *_ = site.output_type().shape
    dense = site.again(site.input(0), (batch, channels, *[DYNAMIC] * len(steps)), strides=[1] * len(steps))
    bounds = map(site.integers, ([0] * len(steps), [TO_THE_END] * len(steps), steps))
    axes = list(range(2, dense.rank))
    return site.emit("strided_slice", [dense, *bounds], dense.dtype, site.output_type().shape, axes=axes)


@condition
def dilates_in_vain(match: Match) -> bool:
    """With that padding, Paddle passes over the dilation."""
    return _pads_to_the_same_size(match) and set(match["dilations"]) != {1}


@rewrite
def undilated(site: Site) -> Tensor:
    return site.again(site.input(0), dilations=[1] * len(site["dilations"]))


@condition
def pads_a_whole_window(pool: Match) -> bool:
    """Of such a window, Paddle gives NaN or the lowest float, unless it counts the padding."""
    if pool["adaptive"] or pool["global_pooling"]:
        return False
    counts_it = pool["pooling_type"] == "avg" and not pool["exclusive"]
    sides = zip(_paddings(pool), _window(pool), strict=False)
    return any((after - before if counts_it else max(before, after)) >= size for (before, after), size in sides)


@rewrite
def padded_with_the_lowest_float(site: Site) -> Tensor:
    require(site["pooling_type"] == "max", "the average of nothing is NaN")
    x = site.input(0)
    for axis, (before, after) in enumerate(_paddings(site), 2):
        x = padded(x, axis, before, after, _LOWEST_FLOAT)
    return site.again(x, paddings=[0] * (x.rank - 2))


@condition
def may_start_a_window_outside(pool: Match) -> bool:
    """For `ceil_mode`, oneDNN gets `stride - 1` more padding at the end, unless Paddle reckons that it has enough.

    Paddle reckons with the padding above the image for its height, and with the padding below it for its width.
    """
    if not pool["ceil_mode"] or pool["adaptive"]:
        return False
    paddings = _paddings(pool)
    sides = zip(pool["strides"], paddings, paddings[0], _window(pool), strict=False)
    is_same = _pads_to_the_same_size(pool)
    return any(
        stride > 1 and (2 * reckoned > before + after or stride + (size // 2 if is_same else after) > size)
        for stride, (before, after), reckoned, size in sides
    )


@condition
def may_step_past_the_end(match: Match) -> bool:
    """Say whether the last window can lie wholly beyond the tensor, or the padding that is needed be negative."""
    if match["adaptive"] or match["global_pooling"] or not (match["ceil_mode"] or _pads_to_the_same_size(match)):
        return False
    sides = zip(match["strides"], _paddings(match), _window(match), strict=False)
    return any(stride + (0 if _pads_to_the_same_size(match) else after) > size for stride, (_, after), size in sides)


@decomposes("conv3d")
def with_depth_as_channels(site: Site) -> Tensor:
    """Each plane of the result is a 2-D convolution, over the planes that its window covers."""
    require(site["padding_algorithm"] != "SAME", "its padding depends on the input")
    x, weight = site.inputs()
    x = moved(x, 4, 1) if is_channels_last(site) else x
    (before, after), *around = _paddings(site)
    x = padded(x, 2, before, after, 0)
    depth, stride, dilation = weight.shape[2], site["strides"][0], site["dilations"][0]
    count = (size_of(x, 2) - (depth - 1) * dilation - 1) / stride + 1
    planes = unsqueezed(counted(count) * stride, [1]) + site.integers(list(range(0, depth * dilation, dilation)))
    batch, channels, height, width = extents(x, [0, 1, 3, 4])
    windows = reshaped(gathered(x, 2, reshaped(planes, (DYNAMIC,))), [batch, channels, count, depth, height, width])
    images = flattened(flattened(moved(windows, 2, 1), 2, 3), 0, 1)
    y = site.emit(
        "conv2d", [images, flattened(weight, 1, 2)], x.dtype, (DYNAMIC, weight.shape[0], DYNAMIC, DYNAMIC),
        strides=site["strides"][1:], dilations=site["dilations"][1:], paddings=[*around[0], *around[1]],
        groups=site["groups"], padding_algorithm="EXPLICIT", data_format="NCHW",
    )  # fmt: skip
    return moved(reshaped(y, [batch, count, *extents(y, [1, 2, 3])]), 2, 4 if is_channels_last(site) else 1)


@condition
def has_filters_of_any_size(match: Match) -> bool:
    return DYNAMIC in match.input_shape(1)


@rewrite
def pixel_by_pixel(site: Site) -> Tensor:
    """A convolution of 1 x 1 is a matrix product."""
    x, weight = site.inputs()
    is_plain = {*weight.shape[2:], *site["strides"], site["groups"]} == {1} and not any(map(any, _paddings(site)))
    require(is_plain, "its filters cover more than a pixel")
    y = product(flattened(weight, 1, 3), flattened(x, 2, 3))
    return reshaped(y, [*extents(y, [0, 1]), *extents(x, [2, 3])])
