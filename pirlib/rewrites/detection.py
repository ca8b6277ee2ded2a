"""The operators of detectors."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import reduce
from itertools import zip_longest

from pirlib.ir.dtypes import DataType
from pirlib.ir.types import DYNAMIC, TensorType
from pirlib.rewriting.builder import Tensor
from pirlib.rewriting.formulas import (
    TO_THE_END,
    along,
    clipped,
    concatenated,
    counted,
    equals,
    expanded_as,
    filled_like,
    flattened,
    gathered,
    largest,
    listed,
    looped,
    reshaped,
    resized,
    size_of,
    sliced,
    spread,
    unsqueezed,
    where,
    zeros,
)
from pirlib.rewriting.matching import Match, require
from pirlib.rewriting.registry import condition, decomposes, rewrite, wrapper
from pirlib.rewriting.site import Site

_ANY_NUMBER = 2**24


@condition
def may_take_several_images(match: Match) -> bool:
    return match.input_shape(0)[0] != 1


@condition
def counts_its_rows(match: Match) -> bool:
    return bool(match.operand_named("rois_num").id)


@condition
def suppresses_polygons(match: Match) -> bool:
    return match.input_shape(0)[-1] not in (4, DYNAMIC)


@condition
def leaves_the_coordinates_open(match: Match) -> bool:
    return match.input_shape(0)[-1] == DYNAMIC


def _heap(site: Site, type: TensorType) -> Tensor:
    """Something for a loop to put rows behind. It starts with one that is no result, since consumers fear emptiness."""
    return zeros([site.integers([1]), *type.shape[1:]], type.dtype, site)


@rewrite
def suppressed_image_by_image(site: Site) -> list[Tensor]:
    require(not site.is_given(2), "its boxes are counted by image")
    boxes, scores = site.input(0), site.input(1)
    types = [
        TensorType.of(boxes.dtype, (DYNAMIC, 6)),
        TensorType.of(DataType.INT32, (DYNAMIC, 1)),
        TensorType.of(DataType.INT32, (DYNAMIC,)),
    ]

    def step(image: Tensor, *found: Tensor) -> list[Tensor]:
        rows, indices, count = site.emit_again([gathered(boxes, 0, image), gathered(scores, 0, image), None], types)
        indices = indices + (image * size_of(boxes, 1)).cast(indices.dtype)
        return [concatenated(pair) for pair in zip(found, (rows, indices, count), strict=True)]

    heaps = looped(size_of(boxes, 0), step, *(_heap(site, type) for type in types))
    return [sliced(heap, 0, 1, TO_THE_END) for heap in heaps]


@wrapper
def among_the_best_candidates(site: Site) -> list[Tensor]:
    """Paddle lets `nms_top_k` boxes of each class compete. To ONNX, that is how many may win."""
    require(not site.is_given(2), "its boxes are counted by image")
    boxes, scores = site.input(0), site.input(1)
    limits = {name: site[name] if site[name] >= 0 else _ANY_NUMBER for name in ("nms_top_k", "keep_top_k")}
    if not 0 <= scores.shape[2] <= limits["nms_top_k"] and site["nms_top_k"] >= 0:
        best, _ = largest(scores, size_of(scores, 2).at_most(limits["nms_top_k"]))
        least = sliced(best, 2, -1, TO_THE_END)
        scores = where(scores >= least, scores, filled_like(scores, site["score_threshold"] - 1))
    if site["background_label"] >= 0:  # paddle2onnx fails to drop that class.
        is_object = ~equals(along(counted(size_of(scores, 1)), 1, 3), site["background_label"])
        scores = where(expanded_as(is_object, scores), scores, filled_like(scores, site["score_threshold"] - 1))
    types = [result.type for result in site.op.results]
    if scores.shape[2] != DYNAMIC:
        return site.emit_again([boxes, scores, None], types, changes=site.typed(**limits, background_label=-1))
    # It looks the scores up by the declared number of boxes, so here they are looked up and ranked anew.
    changes = site.typed(nms_top_k=limits["nms_top_k"], keep_top_k=_ANY_NUMBER, background_label=-1)
    rows, indices, _ = site.emit_again([boxes, scores, None], types, changes=changes)
    labels = flattened(sliced(rows, 1, 0, 1), 0, 1)
    places = labels.cast(DataType.INT64) * size_of(scores, 2) + flattened(indices, 0, 1).cast(DataType.INT64)
    found = gathered(reshaped(scores, (DYNAMIC,)), 0, places)
    count = size_of(rows, 0).at_most(limits["keep_top_k"])
    _, kept = largest(found, count)
    kept = gathered(kept, 0, largest(-gathered(labels, 0, kept), count)[1])
    rows = concatenated([sliced(rows, 1, 0, 1), unsqueezed(found, [1]), sliced(rows, 1, 2, 6)], 1)
    return [gathered(rows, 0, kept), gathered(indices, 0, kept), count.cast(DataType.INT32)]


@rewrite
def aligned_image_by_image(site: Site) -> Tensor:
    """Each image gets one box more than it has, so that none is without."""
    require(site.is_given(2), "its boxes are counted by their LoD")
    x, boxes, counts = site.inputs()
    result = site.output_type()
    require(DYNAMIC not in result.shape[1:], "the number of its channels is not known")
    type = TensorType.of(result.dtype, resized(result.shape, 0, DYNAMIC))
    boxes = concatenated([boxes, site.constant(1, boxes.dtype, (1, 4))])

    def step(image: Tensor, first: Tensor, found: Tensor) -> list[Tensor]:
        count = gathered(counts, 0, image).cast(DataType.INT64)
        own = gathered(boxes, 0, counted(count + 1) + first)
        (cells,) = site.emit_again([gathered(x, 0, image), own, (count + 1).cast(DataType.INT32)], [type])
        return [first + count, sliced(concatenated([found, cells]), 0, 0, -1)]

    _, heap = looped(size_of(x, 0), step, site.constant(0, DataType.INT64, (1,)), _heap(site, type))
    return sliced(heap, 0, 1, TO_THE_END)


@condition
def deforms_in_groups_or_without_a_mask(match: Match) -> bool:
    return match["deformable_groups"] > 1 or not match.is_given(3)


@rewrite
def deformed_group_by_group(site: Site) -> Tensor:
    """Each group of channels has offsets of its own, and the convolution is the sum of theirs."""
    x, offsets, weight = map(site.input, range(3))
    groups = site["deformable_groups"]
    require(groups == 1 or site["groups"] == 1, "it convolves in groups too")
    channels, cells = weight.shape[1] // groups, weight.shape[2] * weight.shape[3]
    mask = site.optional_input(3) or filled_like(sliced(offsets, 1, 0, groups * cells), 1)

    def of_group(group: int) -> Tensor:
        parts = (x, channels), (offsets, 2 * cells), (weight, channels), (mask, cells)
        operands = [sliced(t, 1, group * size, (group + 1) * size) if groups > 1 else t for t, size in parts]
        return site.emit_again(operands, [site.output_type()], changes=site.typed(deformable_groups=1))[0]

    return reduce(Tensor.__add__, map(of_group, range(groups)))


@wrapper
def behind_a_scatter(site: Site) -> list[Tensor]:
    """paddle2onnx picks the lowest opset that the operators ask for. Adding zero to a row asks for 16."""
    x, boxes, counts = site.inputs()
    first = site.constant(0, DataType.INT64, (1, 1))
    counts = counts.then("scatter_nd_add", first, site.constant(0, counts.dtype, (1,)))
    return site.emit_again([x, boxes, counts], [site.output_type()])


@decomposes("prior_box")
def prior_boxes(site: Site) -> list[Tensor]:
    """Around the centre of each cell, a box of each size, as fractions of the image."""
    cells, image = site.inputs()
    halves = [half for width, height in _prior_sizes(site) for half in (-width / 2, -height / 2, width / 2, height / 2)]
    centres, spans = [], []
    for axis, step in ((3, site["step_w"]), (2, site["step_h"])):
        count, span = (size_of(x, axis).cast(cells.dtype) for x in (cells, image))
        places = counted(count).cast(cells.dtype) + site["offset"]
        centres.append(along(places * (step if site["step_w"] and site["step_h"] else span / count), axis - 2, 4))
        spans.append(span)
    across, down = centres
    grid = concatenated([spread(across, across + down), spread(down, across + down)] * 2, 3)
    boxes = (grid + listed(halves, cells.dtype, site, (len(halves) // 4, 4))) / concatenated(spans * 2)
    variances = filled_like(boxes, 0) + listed(site["variances"], cells.dtype, site)
    return [clipped(boxes, 0, 1) if site["clip"] else boxes, variances]


def _prior_sizes(site: Site) -> Iterator[tuple[float, float]]:
    ratios = [1.0]
    for ratio in site["aspect_ratios"]:
        if all(abs(ratio - known) >= 1e-6 for known in ratios):
            ratios += [ratio, 1 / ratio] if site["flip"] else [ratio]
    for least, most in zip_longest(site["min_sizes"], site["max_sizes"]):
        square, *oblong = ((least * math.sqrt(ratio), least / math.sqrt(ratio)) for ratio in ratios)
        larger = [(math.sqrt(least * most),) * 2] if most else []
        yield from [square, *larger, *oblong] if site["min_max_aspect_ratios_order"] else [square, *oblong, *larger]
